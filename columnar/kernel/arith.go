package kernel

// MinMax returns the least and the greatest value of v, which is not empty.
func MinMax(v []int64) (lo, hi int64) {
	lo, hi = v[0], v[0]
	for _, x := range v {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// Sum returns the sum of v, wrapping on overflow.
func Sum(v []int64) int64 {
	var sum int64
	for _, x := range v {
		sum += x
	}
	return sum
}

// Add sets out[i] to a[i] + b[i], wrapping on overflow. out may be a or b.
func Add(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i, x := range a {
		out[i] = x + b[i]
	}
}

// Sub sets out[i] to a[i] - b[i], wrapping on overflow. out may be a or b.
func Sub(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i, x := range a {
		out[i] = x - b[i]
	}
}

// Mul sets out[i] to a[i] * b[i], wrapping on overflow. out may be a or b.
func Mul(out, a, b []int64) {
	out, b = first(out, len(a)), first(b, len(a))
	for i, x := range a {
		out[i] = x * b[i]
	}
}

// Affine sets out[i] to a[i]*mul + add, wrapping on overflow. out may be a.
func Affine(out, a []int64, mul, add int64) {
	out = first(out, len(a))
	for i, x := range a {
		out[i] = x*mul + add
	}
}

// MulAdd adds a[i]*mul + add to out[i], wrapping on overflow. out may be a.
func MulAdd(out, a []int64, mul, add int64) {
	out = first(out, len(a))
	for i, x := range a {
		out[i] += x*mul + add
	}
}
