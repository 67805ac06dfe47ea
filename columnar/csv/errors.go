package csv

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/volleysql/volley/internal/sqlerr"
)

var errChanged = errors.New("it changed while it was being read; run the query again")

func invalid(format string, args ...any) error {
	return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, format, args...)
}

// fault is something wrong at a place in a file.
type fault struct {
	kind    sqlerr.Kind
	line    int // from the start of a piece, and from zero, until the piece's own line is added
	column  string
	message string
}

// faultAt describes a fault at an offset of a piece.
func faultAt(kind sqlerr.Kind, piece []byte, offset int, format string, args ...any) *fault {
	return &fault{kind: kind, line: countLines(piece[:offset]), message: fmt.Sprintf(format, args...)}
}

// in names the column.
func (f *fault) in(column string) *fault {
	f.column = column
	return f
}

// report makes the error for a fault in a piece that starts on the given line.
func (f *fault) report(path string, firstLine int) error {
	place := fmt.Sprintf("line %d", firstLine+f.line)
	if f.column != "" {
		place += fmt.Sprintf(", column %q", f.column)
	}
	return sqlerr.Errorf(f.kind, sqlerr.NoPos, "cannot read CSV file %q, %s: %s", path, place, f.message)
}

// fileError names the file. An error from the system or a library becomes a File error.
func fileError(path string, err error) error {
	kind := sqlerr.File
	if own, ok := errors.AsType[*sqlerr.Error](err); ok {
		kind = own.Kind
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return sqlerr.Errorf(kind, sqlerr.NoPos, "cannot read CSV file %q: %w", path, err)
}
