package kernel

import "math/bits"

// bytePositions lists the set bits of each byte.
var bytePositions = func() (table [256][8]byte) {
	for b := range table {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[b][i] = byte(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

// Positions writes the numbers of the marked rows to out, in order, and
// returns their count. It requires len(out) >= 64*len(mask), and may overwrite
// any of those elements.
func Positions(out []int32, mask []uint64) int {
	out = first(out, blockRows*len(mask))
	var count int
	if positionsSIMD(variant[int64](), len(out), addr(out), addr(mask), &bytePositions[0][0], &count) > 0 {
		return count
	}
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
	for i := widenSIMD(variant[T](), len(v), addr(out), addr(v)); i < uint(len(v)); i++ {
		out[i] = int64(v[i])
	}
}

// Narrow sets out[i] to the low bits of v[i].
func Narrow[T Int](out []T, v []int64) {
	out = first(out, len(v))
	for i := narrowSIMD(variant[T](), len(v), addr(out), addr(v)); i < uint(len(v)); i++ {
		out[i] = T(v[i])
	}
}

// Gather sets out[i] to v[rows[i]]. It panics if a row is outside v. It has no
// vector routine because gather instructions measure no faster than this loop.
func Gather[T Int](out []int64, v []T, rows []int32) {
	out = first(out, len(rows))
	i := 0
	for ; i < len(rows)-3; i += 4 {
		o, r := out[i:i+4:i+4], rows[i:i+4:i+4]
		o[0], o[1], o[2], o[3] = int64(v[r[0]]), int64(v[r[1]]), int64(v[r[2]]), int64(v[r[3]])
	}
	for ; i < len(rows); i++ {
		out[i] = int64(v[rows[i]])
	}
}
