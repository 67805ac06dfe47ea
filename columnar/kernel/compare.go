package kernel

import "math"

// InRange marks the rows with lo <= v[i] <= hi. It requires lo <= hi.
func InRange[T Int](mask []uint64, v []T, lo, hi T) {
	mask = maskFor(mask, len(v))
	// Values below lo wrap around, so one unsigned comparison tests both ends.
	base, span := uint64(lo), uint64(hi)-uint64(lo)
	done := inRangeSIMD(variant[T](), len(v), addr(mask), addr(v), base, span)
	for w := done / blockRows; w < uint(len(mask)); w++ {
		var word uint64
		rows := block(v, w)
		for i := len(rows) - 1; i >= 0; i-- {
			word = word*2 + bit(uint64(rows[i])-base <= span)
		}
		mask[w] = word
	}
}

// FloatInRange marks the rows with lo <= v[i] <= hi. NaN is never in range.
func FloatInRange(mask []uint64, v []float64, lo, hi float64) {
	mask = maskFor(mask, len(v))
	done := floatInRangeSIMD(variant[int64](), len(v), addr(mask), addr(v), math.Float64bits(lo), math.Float64bits(hi))
	for w := done / blockRows; w < uint(len(mask)); w++ {
		var word uint64
		rows := block(v, w)
		for i := len(rows) - 1; i >= 0; i-- {
			word = word*2 + bit(lo <= rows[i])&bit(rows[i] <= hi)
		}
		mask[w] = word
	}
}

// Less marks the rows with a[i] < b[i].
func Less[T Int](mask []uint64, a, b []T) { comparePairs[opLess](mask, a, b) }

// Equal marks the rows with a[i] == b[i].
func Equal[T Int](mask []uint64, a, b []T) { comparePairs[opEqual](mask, a, b) }

// Each array length is a shape of its own, so each gets a loop of its own.
type (
	opLess  [1]byte
	opEqual [2]byte
)

func comparePairs[O opLess | opEqual, T Int](mask []uint64, a, b []T) {
	var op O
	mask, b = maskFor(mask, len(a)), first(b, len(a))
	var done uint
	if len(op) == len(opLess{}) {
		done = lessSIMD(variant[T](), len(a), addr(mask), addr(a), addr(b))
	} else {
		done = equalSIMD(variant[T](), len(a), addr(mask), addr(a), addr(b))
	}
	for w := done / blockRows; w < uint(len(mask)); w++ {
		var word uint64
		x := block(a, w)
		y := block(b, w)[:len(x)]
		for i := len(x) - 1; i >= 0; i-- {
			if len(op) == len(opLess{}) {
				word = word*2 + bit(x[i] < y[i])
			} else {
				word = word*2 + bit(x[i] == y[i])
			}
		}
		mask[w] = word
	}
}
