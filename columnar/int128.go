package columnar

import (
	"cmp"
	"math/big"
	"math/bits"
)

// Int128 is a signed integer, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Wide extends x to 128 bits.
func Wide(x int64) Int128 { return Int128{uint64(x), x >> 63} }

var powersOfTen = func() (p [MaxPrecision + 1]Int128) {
	p[0] = Wide(1)
	for i := 1; i < len(p); i++ {
		p[i], _ = p[i-1].MulChecked(Wide(10))
	}
	return p
}()

// Pow10 is 10^n, for n up to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// IsInt64 reports whether a fits an int64.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 is the low 64 bits of a.
func (a Int128) Int64() int64 { return int64(a.Lo) }

// Clamp64 is the int64 nearest to a.
func (a Int128) Clamp64() int64 {
	if a.IsInt64() {
		return a.Int64()
	}
	return a.Hi>>63 ^ (1<<63 - 1)
}

// Add is a+b, wrapping.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{lo, int64(hi)}
}

// Sub is a-b, wrapping.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{lo, int64(hi)}
}

// Neg is -a, wrapping.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs is |a|. The least value maps to itself, which is right when read as unsigned.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// AddChecked is a+b and whether it fits.
func (a Int128) AddChecked(b Int128) (Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// SubChecked is a-b and whether it fits.
func (a Int128) SubChecked(b Int128) (Int128, bool) {
	diff := a.Sub(b)
	return diff, (a.Hi^b.Hi)&(a.Hi^diff.Hi) >= 0
}

// Mul64 is the exact product of two int64s.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{lo, int64(hi) - a>>63&b - b>>63&a}
}

// MulChecked is a*b and whether it fits.
func (a Int128) MulChecked(b Int128) (Int128, bool) {
	if a.IsInt64() && b.IsInt64() {
		return Mul64(a.Int64(), b.Int64()), true
	}
	x, y := a.Abs(), b.Abs()
	if y.Hi != 0 {
		x, y = y, x
	}
	carry, lo := bits.Mul64(x.Lo, y.Lo)
	lost, hi := bits.Mul64(uint64(x.Hi), y.Lo)
	hi, over := bits.Add64(hi, carry, 0)
	fits := y.Hi == 0 && lost|over == 0
	product := Int128{lo, int64(hi)}
	if a.Hi^b.Hi < 0 {
		product = product.Neg()
		return product, fits && (product.Hi < 0 || product == Int128{})
	}
	return product, fits && product.Hi >= 0
}

// QuoRem is a/b rounded toward zero, and the remainder. b must not be zero.
func (a Int128) QuoRem(b Int128) (quo, rem Int128) {
	x, y := a.Abs(), b.Abs()
	if y.Hi == 0 {
		quo.Hi = int64(uint64(x.Hi) / y.Lo)
		quo.Lo, rem.Lo = bits.Div64(uint64(x.Hi)%y.Lo, x.Lo, y.Lo)
	} else {
		// Dividing by y's top 64 bits gives the quotient or one more.
		shift := uint(bits.LeadingZeros64(uint64(y.Hi)))
		top := uint64(y.Hi)<<shift | y.Lo>>(64-shift)
		q, _ := bits.Div64(uint64(x.Hi)>>1, x.Lo>>1|uint64(x.Hi)<<63, top)
		q = max(q>>(63-shift), 1) - 1
		hi, lo := bits.Mul64(y.Lo, q)
		rem = x.Sub(Int128{lo, int64(hi + uint64(y.Hi)*q)})
		if uint64(rem.Hi) > uint64(y.Hi) || rem.Hi == y.Hi && rem.Lo >= y.Lo {
			q, rem = q+1, rem.Sub(y)
		}
		quo.Lo = q
	}
	if a.Hi^b.Hi < 0 {
		quo = quo.Neg()
	}
	if a.Hi < 0 {
		rem = rem.Neg()
	}
	return quo, rem
}

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Compare is -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Float64 is the float nearest to a.
func (a Int128) Float64() float64 {
	if a.IsInt64() {
		return float64(a.Int64())
	}
	x := a.Abs()
	shift := uint(bits.Len64(uint64(x.Hi)))
	top := uint64(x.Hi)<<(64-shift) | x.Lo>>shift
	if x.Lo<<(64-shift) != 0 {
		top |= 1 // the dropped bits decide a tie
	}
	f := float64(top)
	if shift > 0 {
		f *= 2 * float64(uint64(1)<<(shift-1))
	}
	if a.Hi < 0 {
		return -f
	}
	return f
}

// Big is a as a big.Int.
func (a Int128) Big() *big.Int {
	hi := big.NewInt(a.Hi)
	return hi.Add(hi.Lsh(hi, 64), new(big.Int).SetUint64(a.Lo))
}

func (a Int128) String() string { return a.Big().String() }
