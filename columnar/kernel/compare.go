package kernel

// InRange marks the rows with lo <= v[i] <= hi. It requires lo <= hi.
func InRange[T Int](mask []uint64, v []T, lo, hi T) {
	mask = maskFor(mask, len(v))
	// Values below lo wrap around, so one unsigned comparison tests both ends.
	base, span := uint64(lo), uint64(hi)-uint64(lo)
	for w := range mask {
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
	for w := range mask {
		var word uint64
		rows := block(v, w)
		for i := len(rows) - 1; i >= 0; i-- {
			word = word*2 + bit(lo <= rows[i])&bit(rows[i] <= hi)
		}
		mask[w] = word
	}
}

// Less marks the rows with a[i] < b[i].
func Less[T Int](mask []uint64, a, b []T) {
	mask, b = maskFor(mask, len(a)), first(b, len(a))
	for w := range mask {
		var word uint64
		x := block(a, w)
		y := block(b, w)[:len(x)]
		for i := len(x) - 1; i >= 0; i-- {
			word = word*2 + bit(x[i] < y[i])
		}
		mask[w] = word
	}
}

// Equal marks the rows with a[i] == b[i].
func Equal[T Int](mask []uint64, a, b []T) {
	mask, b = maskFor(mask, len(a)), first(b, len(a))
	for w := range mask {
		var word uint64
		x := block(a, w)
		y := block(b, w)[:len(x)]
		for i := len(x) - 1; i >= 0; i-- {
			word = word*2 + bit(x[i] == y[i])
		}
		mask[w] = word
	}
}
