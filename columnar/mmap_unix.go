//go:build unix

package columnar

import "golang.org/x/sys/unix"

func mapMemory(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		preferHugePages(memory)
	}
	return memory, err
}

// unmapMemory can fail only for memory that mapMemory did not return.
func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }
