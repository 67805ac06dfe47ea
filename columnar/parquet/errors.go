package parquet

import (
	"errors"
	"fmt"

	"github.com/volleysql/volley/internal/sqlerr"
)

// maxBuffer is the most bytes in a footer, a page or the decoded values of a page.
const maxBuffer = 1<<31 - 1 - padding

func damaged(format string, args ...any) error {
	return sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, format, args...)
}

func unsupported(format string, args ...any) error {
	return sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, format+" is not supported", args...)
}

func errValuesEnd() error { return damaged("a page holds fewer values than it claims") }

// locate says where err arose. An error from the system or a library becomes a File error.
func locate(err error, place string, args ...any) error {
	kind := sqlerr.File
	if own, ok := errors.AsType[*sqlerr.Error](err); ok {
		kind = own.Kind
	}
	return sqlerr.Errorf(kind, sqlerr.NoPos, "cannot read %s: %w", fmt.Sprintf(place, args...), err)
}

func (f *File) fileError(err error) error { return locate(err, "Parquet file %q", f.path) }
