package parquet

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"
)

// The scheduler retries a task by the system's error, so the messages around it must not hide it.
func TestSystemErrorsKeepTheirIdentity(t *testing.T) {
	for _, errno := range []error{syscall.EIO, syscall.EINTR} {
		err := locate(withoutPath(&fs.PathError{Op: "read", Path: "x", Err: errno}), "column %q", "a")
		if !errors.Is(err, errno) {
			t.Errorf("%v does not wrap %v", err, errno)
		}
	}
}
