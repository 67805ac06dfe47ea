//go:build unix

package kernel

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns a copy of v that ends at an unreadable page, so that a routine
// which strays past the end crashes the test.
func fenced[T any](t *testing.T, v []T) []T {
	if len(v) == 0 {
		return nil
	}
	size, page := len(v)*int(unsafe.Sizeof(v[0])), os.Getpagesize()
	end := (size + page - 1) / page * page
	region, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(region); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(region[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	out := unsafe.Slice((*T)(unsafe.Pointer(&region[end-size])), len(v))
	copy(out, v)
	return out
}
