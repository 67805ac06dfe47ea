package kernel

import "math/bits"

// Positions writes the numbers of the marked rows to out, in order, and
// returns their count. It requires len(out) >= 64*len(mask), and may overwrite
// any of those elements.
func Positions(out []int32, mask []uint64) int {
	out = first(out, blockRows*len(mask))
	n := 0
	for w, word := range mask {
		for ; word != 0; word &= word - 1 {
			out[n] = int32(w*blockRows + bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}

// Widen sets out[i] to v[i].
func Widen[T Int](out []int64, v []T) {
	out = first(out, len(v))
	for i, x := range v {
		out[i] = int64(x)
	}
}

// Narrow sets out[i] to the low bits of v[i].
func Narrow[T Int](out []T, v []int64) {
	out = first(out, len(v))
	for i, x := range v {
		out[i] = T(x)
	}
}

// Gather sets out[i] to v[rows[i]]. It panics if a row is outside v.
func Gather[T Int](out []int64, v []T, rows []int32) {
	out = first(out, len(rows))
	for i, row := range rows {
		out[i] = int64(v[row])
	}
}
