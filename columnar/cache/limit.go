package cache

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"

	"github.com/pbnjay/memory"
)

// assumedMemory stands in where the system does not say how much it has.
const assumedMemory = 2 << 30

// DefaultLimit is half of the memory that the process may use, which leaves the rest to the Go heap and to others.
func DefaultLimit() int64 { return min(machineMemory(), debug.SetMemoryLimit(-1)) / 2 }

var machineMemory = sync.OnceValue(func() int64 {
	total := int64(memory.TotalMemory())
	if total <= 0 {
		total = assumedMemory
	}
	// A container's limit. Where there is none, the file is absent or holds no number.
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			total = min(total, limit)
		}
	}
	return total
})
