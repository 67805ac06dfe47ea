package columnar

import "golang.org/x/sys/unix"

// preferHugePages cuts page faults and TLB misses. It is only advice, so a refusal is fine.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
