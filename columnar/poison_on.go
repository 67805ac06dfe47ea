//go:build race

package columnar

// poisonFreed makes a use after free show as garbage, since the race detector does not
// watch mapped memory.
const poisonFreed = true
