package parquet

import (
	"github.com/volleysql/volley/columnar"
)

// reader reads the columns of one row group after another.
type reader struct {
	file     *File
	mem      *columnar.Lease
	split    int
	columns  []*columnReader // made when first read
	thrift   thriftDecoder
	expander expander
}

// Open returns a reader for one goroutine, which takes its memory from mem.
func (f *File) Open(mem *columnar.Lease) columnar.Reader {
	return &reader{file: f, mem: mem, columns: make([]*columnReader, len(f.columns)), thrift: newThriftDecoder()}
}

func (r *reader) Seek(split int) error {
	r.split = split
	for _, c := range r.columns {
		if c != nil {
			c.cursor.started = false
		}
	}
	return nil
}

func (r *reader) Read(column, from, n int, wanted []int32) (*columnar.Vector, error) {
	col := &r.file.columns[column]
	if r.columns[column] == nil {
		if err := r.file.ColumnError(column); err != nil {
			return nil, err
		}
		r.columns[column] = newColumnReader(col, pageReader{file: r.file, mem: r.mem, thrift: r.thrift, expander: &r.expander})
	}
	c := r.columns[column]
	v, err := c.read(r.file.chunk(r.split, col), from, stretch{n: n, wanted: wanted})
	if err != nil {
		c.cursor.started = false // it stopped halfway
		return nil, locate(err, "column %q in row group %d of Parquet file %q", col.name, r.split, r.file.path)
	}
	return v, nil
}

// Close has nothing to free: all the reader's memory is its lease's or the collector's.
func (r *reader) Close() {}
