// Package parquet reads Parquet files as a [columnar.Source] whose splits are row groups.
//
// Opening a file reads its footer alone. A reader then holds one page of each column that
// it is asked for, and passes over the pages of skipped rows by their headers.
//
// Values take one of two paths out of a page. PLAIN values are used where they lie, or
// converted if their layout is not Volley's. Dictionary codes are handed on as codes for
// strings and looked up for other types. Every other encoding is rewritten as PLAIN when
// its page is loaded.
//
// Nothing in a file is trusted. Sizes are checked before memory is taken for them, codes
// against their dictionary and values against their type. The footer's statistics serve
// only to prune and to plan: a vector's Range comes from the values themselves.
package parquet

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/volleysql/volley/columnar"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 4 + len(magic) // the footer's length, then the magic
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	path    string
	handle  *os.File
	dataEnd int64 // where the footer starts
	footer  footer
	version Version
	columns []column
	fields  []columnar.Field
}

// Open reads the footer of the file at path.
func Open(path string) (*File, error) {
	f := &File{path: path}
	var err error
	if f.handle, err = os.Open(path); err != nil {
		return nil, f.fileError(withoutPath(err))
	}
	if err := f.readFooter(); err != nil {
		_ = f.Close() // the first failure is the one to report
		return nil, f.fileError(err)
	}
	return f, nil
}

// Close closes the file, which its readers must be done with.
func (f *File) Close() error {
	if err := f.handle.Close(); err != nil {
		return f.fileError(withoutPath(err))
	}
	return nil
}

// Fields lists the top-level columns. One that has a ColumnError is of TypeNull.
func (f *File) Fields() []columnar.Field { return f.fields }

// ColumnError says why column i cannot be read, or is nil if it can.
func (f *File) ColumnError(i int) error {
	if c := &f.columns[i]; c.refusal != nil {
		return locate(c.refusal, "column %q of Parquet file %q", c.name, f.path)
	}
	return nil
}

// Splits is the number of row groups.
func (f *File) Splits() int { return len(f.footer.RowGroups) }

// SplitRows is the number of rows in a row group, which may be none.
func (f *File) SplitRows(split int) int { return int(f.footer.RowGroups[split].Rows) }

// Resident is false, because reading one row decompresses its whole page.
func (f *File) Resident() bool { return false }

func (f *File) chunk(split int, c *column) *columnChunk {
	return &f.footer.RowGroups[split].Chunks[c.leaf]
}

func (f *File) readAt(b []byte, offset int64) error {
	_, err := f.handle.ReadAt(b, offset)
	if errors.Is(err, io.EOF) {
		return damaged("the file ends before byte %d", offset+int64(len(b)))
	}
	return withoutPath(err)
}

// withoutPath keeps a message from naming the file twice.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (f *File) readFooter() error {
	encoded, err := f.encodedFooter()
	if err != nil {
		return err
	}
	f.version.footer = maphash.Bytes(footerSeed, encoded)
	if _, err := newThriftDecoder().decode(encoded, &f.footer); err != nil {
		return damaged("the footer is damaged: %w", err)
	}
	var leaves int
	if f.columns, leaves, err = readSchema(f.footer.Schema); err != nil {
		return err
	}
	f.fields = make([]columnar.Field, len(f.columns))
	for i := range f.columns {
		f.fields[i] = columnar.Field{Name: f.columns[i].name, Type: f.columns[i].typ}
	}
	return f.checkRowGroups(leaves)
}

func (f *File) encodedFooter() ([]byte, error) {
	f.version.opened = time.Now()
	info, err := f.handle.Stat()
	switch f.version.info = info; {
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, damaged("it is a directory")
	case info.Size() < int64(len(magic)+trailerSize):
		return nil, damaged("it has %d bytes, too few for a Parquet file", info.Size())
	}
	var trailer [trailerSize]byte
	end := info.Size() - int64(trailerSize)
	if err := f.readAt(trailer[:], end); err != nil {
		return nil, err
	}
	switch string(trailer[4:]) {
	case magic:
	case encryptedMagic:
		return nil, unsupported("encryption")
	default:
		return nil, damaged("it does not end in %s, so it is cut short or is not Parquet", magic)
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	if f.dataEnd = end - size; f.dataEnd < int64(len(magic)) || size > maxBuffer {
		return nil, damaged("the footer claims %d of the file's %d bytes", size, info.Size())
	}
	encoded := make([]byte, size)
	return encoded, f.readAt(encoded, f.dataEnd)
}

// checkRowGroups checks the row counts at once, since a query may use them and read no column.
func (f *File) checkRowGroups(leaves int) error {
	var total int64
	for i, group := range f.footer.RowGroups {
		if len(group.Chunks) != leaves {
			return damaged("row group %d has %d columns, but the schema has %d", i, len(group.Chunks), leaves)
		}
		if group.Rows < 0 || group.Rows > math.MaxInt-total {
			return damaged("row group %d claims %d rows", i, group.Rows)
		}
		total += group.Rows
		for j := range f.columns {
			c := &f.columns[j]
			if c.refusal != nil {
				continue
			}
			if meta := &f.chunk(i, c).Meta; meta.Valid && meta.V.Values != group.Rows {
				return damaged("row group %d has %d rows, but its column %q has %d", i, group.Rows, c.name, meta.V.Values)
			}
		}
	}
	return nil
}
