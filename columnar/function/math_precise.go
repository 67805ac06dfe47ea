package function

import "math"

// Package math's Pow, Log10 and Log2 can be several units in the last place off, which shows:
// its Log10(1000) is below 3. These work in about 64 bits and round once.

// doubleDouble is the unevaluated sum of a number and a much smaller one.
type doubleDouble struct{ hi, lo float64 }

var (
	preciseLn2       = doubleDouble{0.6931471805599453, 2.3190468138462996e-17}
	preciseLog2E     = doubleDouble{1.4426950408889634, 2.0355273740931033e-17}
	preciseLog10E    = doubleDouble{0.4342944819032518, 1.098319650216765e-17}
	preciseTwoThirds = doubleDouble{0.6666666666666666, 3.700743415417188e-17}
)

func (a doubleDouble) plus(b doubleDouble) doubleDouble {
	hi := a.hi + b.hi
	fromB := hi - a.hi
	return doubleDouble{hi, (a.hi - (hi - fromB)) + (b.hi - fromB) + a.lo + b.lo}
}

func (a doubleDouble) times(b doubleDouble) doubleDouble {
	hi := float64(a.hi * b.hi)
	return doubleDouble{hi, math.FMA(a.hi, b.hi, -hi) + (a.hi*b.lo + a.lo*b.hi)}
}

// preciseLn takes a positive, finite x, and sums ln m = 2(s + s³/3 + s⁵/5 + …) for s = (m-1)/(m+1).
func preciseLn(x float64) doubleDouble {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	divisor := doubleDouble{hi: m}.plus(doubleDouble{hi: 1})
	s := doubleDouble{hi: (m - 1) / divisor.hi}
	s.lo = (math.FMA(-s.hi, divisor.hi, m-1) - s.hi*divisor.lo) / divisor.hi
	square := s.times(s)
	z := square.hi
	z2 := z * z
	z4 := z2 * z2
	tail := z * (2.0/5 + z*(2.0/7) + z2*(2.0/9+z*(2.0/11)) + z4*(2.0/13+z*(2.0/15)+z2*(2.0/17+z*(2.0/19))+z4*(2.0/21+z*(2.0/23)+z2*(2.0/25))))
	series := preciseTwoThirds.plus(doubleDouble{hi: tail}).times(square).plus(doubleDouble{hi: 2}).times(s)
	return preciseLn2.times(doubleDouble{hi: float64(exponent)}).plus(series)
}

func scaledLn(x float64, factor doubleDouble) float64 {
	if !(x > 0) || x > math.MaxFloat64 {
		return math.Log(x)
	}
	product := preciseLn(x).times(factor)
	return product.hi + product.lo
}

func preciseLog10(x float64) float64 { return scaledLn(x, preciseLog10E) }
func preciseLog2(x float64) float64  { return scaledLn(x, preciseLog2E) }

func precisePow(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	if x == 0 || !isFiniteFloat(x) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	want := preciseLn(math.Abs(x)).times(doubleDouble{hi: y})
	const normalRange = 708
	if !(math.Abs(want.hi) < normalRange) {
		return math.Pow(x, y)
	}
	guess := math.Exp(want.hi)
	got := preciseLn(guess)
	power := math.FMA(guess, (want.hi-got.hi)+(want.lo-got.lo), guess)
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -power
	}
	return power
}
