package kernel

// MinMax returns the least and the greatest value of v, which is not empty.
func MinMax(v []int64) (lo, hi int64) {
	lo, hi = v[0], v[0]
	done := minMaxSIMD(variant[int64](), len(v), addr(v), &lo, &hi)
	least, greatest := lo, hi // copies, which can stay in registers
	for _, x := range v[done:] {
		least, greatest = min(least, x), max(greatest, x)
	}
	return least, greatest
}

// Sum returns the sum of v, wrapping on overflow.
func Sum(v []int64) int64 {
	var blocks, sum int64
	done := sumSIMD(variant[int64](), len(v), addr(v), &blocks)
	for _, x := range v[done:] {
		sum += x
	}
	return blocks + sum
}

// Add sets out[i] to a[i] + b[i], wrapping on overflow. out may be a or b.
func Add(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i := addSIMD(variant[int64](), len(a), addr(out), addr(a), addr(b)); i < uint(len(a)); i++ {
		out[i] = a[i] + b[i]
	}
}

// Sub sets out[i] to a[i] - b[i], wrapping on overflow. out may be a or b.
func Sub(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i := subSIMD(variant[int64](), len(a), addr(out), addr(a), addr(b)); i < uint(len(a)); i++ {
		out[i] = a[i] - b[i]
	}
}

// Mul sets out[i] to a[i] * b[i], wrapping on overflow. out may be a or b.
func Mul(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i := mulSIMD(variant[int64](), len(a), addr(out), addr(a), addr(b)); i < uint(len(a)); i++ {
		out[i] = a[i] * b[i]
	}
}

// Affine sets out[i] to a[i]*mul + add, wrapping on overflow. out may be a.
func Affine(out, a []int64, mul, add int64) {
	out = first(out, len(a))
	for i := affineSIMD(variant[int64](), len(a), addr(out), addr(a), mul, add); i < uint(len(a)); i++ {
		out[i] = a[i]*mul + add
	}
}

// MulAdd adds a[i]*mul + add to out[i], wrapping on overflow. out may be a.
func MulAdd(out, a []int64, mul, add int64) {
	out = first(out, len(a))
	for i := mulAddSIMD(variant[int64](), len(a), addr(out), addr(a), mul, add); i < uint(len(a)); i++ {
		out[i] += a[i]*mul + add
	}
}
