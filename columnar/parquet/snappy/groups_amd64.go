//go:build !purego

package snappy

import "github.com/volleysql/volley/columnar/kernel"

// canGroup follows the kernels' level, which heeds both the processor and VOLLEY_SIMD.
func canGroup() bool { return kernel.CurrentLevel() >= kernel.AVX512 }

// repeats has, for each offset, the shuffle that repeats that many leading bytes. Row zero changes nothing.
//
//nolint:unused // the assembly reads it
var repeats = func() (rows [64][64]byte) {
	for offset := range rows {
		for i := range rows[offset] {
			rows[offset][i] = byte(i)
			if offset > 0 {
				rows[offset][i] %= byte(offset)
			}
		}
	}
	return rows
}()

// decodeGroups decodes up to sixteen elements at a time, from block[read] to out[written].
// It stops before an element that is a long literal, near the end of either slice or in a group
// with a bad offset, so at least one is left. It may overwrite the part of out still to come.
//
//go:noescape
func decodeGroups(out, block []byte, written, read int) (newWritten, newRead int)
