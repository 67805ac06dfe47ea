package columnar

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapMemory(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

// unmapMemory can fail only for memory that mapMemory did not return.
func unmapMemory(memory []byte) {
	_ = windows.VirtualFree(uintptr(addressOf(memory)), 0, windows.MEM_RELEASE)
}
