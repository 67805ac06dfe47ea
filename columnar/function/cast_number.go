package function

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/columnar/literal"
)

// number casts between numbers. A BOOLEAN counts as the integer 0 or 1.
func (c caster) number() Overload {
	switch {
	case c.to == columnar.TypeBoolean:
		return Overload{Traits: Infallible, Kernel: castToTruth}
	case !c.from.IsFloat() && !c.to.IsFloat():
		return c.exactToExact()
	case !c.from.IsFloat():
		return c.exactToFloat()
	case c.to == columnar.TypeDouble:
		return Overload{Traits: relabelling}
	case c.to == columnar.TypeFloat:
		return Overload{Traits: Monotonic, Kernel: castEach(c, func(x *float64) (float64, bool) {
			narrow := float64(float32(*x))
			return narrow, math.IsInf(narrow, 0) == math.IsInf(*x, 0)
		})}
	case c.to.IsInteger():
		return Overload{Traits: Monotonic, Kernel: castEachExact(c, func(x *float64) (columnar.Int128, bool) {
			return castWholeFloat(math.RoundToEven(*x))
		})}
	}
	factor := columnar.Pow10(int(c.to.Scale)).Float64()
	return Overload{Traits: Monotonic, Kernel: castEachExact(c, func(x *float64) (columnar.Int128, bool) {
		return castWholeFloat(math.Round(*x * factor))
	})}
}

func castToTruth(out *columnar.Scratch, args []*columnar.Vector) error {
	switch in, result := args[0], out.Bits(); in.Form {
	case columnar.FormFloat64:
		kernel.FloatInRange(result, in.Float64s(), 0, 0)
	case columnar.FormInt128:
		for i, x := range in.Int128s() {
			result.Put(i, x == columnar.Int128{})
		}
	default:
		InRange(result, in, 0, 0)
	}
	out.Bits().Invert()
	return nil
}

// castWholeFloat converts a float that has no fraction.
func castWholeFloat(x float64) (columnar.Int128, bool) {
	size := math.Abs(x)
	if size < 1<<63 {
		return columnar.Wide(int64(x)), true
	}
	high := math.Floor(size / (1 << 64))
	wide := columnar.Int128{Hi: int64(high), Lo: uint64(size - high*(1<<64))}
	if x < 0 {
		wide = wide.Neg()
	}
	return wide, size < 1<<127
}

// rescaling moves the decimal point of exact numbers, rounding half away from zero.
type rescaling struct {
	factor columnar.Int128
	down   bool
	lo, hi columnar.Int128 // the limits of the result
}

func (r *rescaling) value(x columnar.Int128) (columnar.Int128, bool) {
	fits := true
	if r.down {
		quotient, remainder := x.QuoRem(r.factor)
		if size := remainder.Abs(); !size.Less(r.factor.Sub(size)) {
			quotient = quotient.Add(columnar.Wide(x.Hi>>63 | 1))
		}
		x = quotient
	} else {
		x, fits = x.MulChecked(r.factor)
	}
	return x, fits && !x.Less(r.lo) && !r.hi.Less(x)
}

// narrow rescales a vector of FormInt64 without checks, if its bounds prove that safe.
func (r *rescaling) narrow(out *columnar.Scratch, in *columnar.Vector) bool {
	bounds := in.Bounds()
	lo, loFits := r.value(columnar.Wide(bounds.Min))
	hi, hiFits := r.value(columnar.Wide(bounds.Max))
	if !loFits || !hiFits || !lo.IsInt64() || !hi.IsInt64() || !r.factor.IsInt64() {
		return false
	}
	out.Reset(out.Type, columnar.FormInt64, out.Len).Range = columnar.Between(lo.Int64(), hi.Int64())
	result, factor := out.Int64s(), r.factor.Lo
	if !r.down {
		kernel.Affine(result, in.Int64s(), int64(factor), 0)
		return true
	}
	for i, x := range in.Int64s() {
		sign := x >> 63
		result[i] = int64((uint64(x^sign-sign)+factor/2)/factor) ^ sign - sign
	}
	return true
}

func (c caster) exactToExact() Overload {
	places := int(c.to.Scale) - int(c.from.Scale)
	r := &rescaling{factor: columnar.Pow10(max(places, -places)), down: places < 0}
	r.lo, r.hi = c.to.Limits()
	least, greatest := c.from.Limits()
	_, leastFits := r.value(least)
	_, greatestFits := r.value(greatest)
	traits := AnyWidth | Monotonic
	if leastFits && greatestFits {
		if places == 0 && c.from != columnar.TypeBoolean {
			return Overload{Traits: relabelling}
		}
		traits |= Infallible
		c.try = true // only the slot of a NULL can be out of range
	}
	checked := castEachExact(c, func(x *columnar.Int128) (columnar.Int128, bool) { return r.value(*x) })
	return Overload{Traits: traits, Open: func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
		operand, wide := columnar.NewScratch(mem), make([]*columnar.Vector, 1)
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			if args[0].Form <= columnar.FormInt64 && r.narrow(out, operand.Widen(args[0], nil)) {
				return nil
			}
			wide[0] = operand.Wide(args[0], nil)
			return checked(out, wide)
		}, nil
	}}
}

func (c caster) exactToFloat() Overload {
	if c.to == columnar.TypeFloat {
		return castToNearest[float32](c.from, 1<<24, 10, literal.ParseFloat)
	}
	return castToNearest[float64](c.from, 1<<53, 22, literal.ParseDouble)
}

// castToNearest gives each exact number the F nearest to it. An F holds every integer up to
// exactUpTo and every power of ten up to exactPlaces, and one division of two such is rounded right.
func castToNearest[F float32 | float64](from columnar.Type, exactUpTo int64, exactPlaces uint8, parse func(string) (float64, bool)) Overload {
	unit := columnar.Pow10(int(from.Scale))
	return Overload{Traits: AnyWidth | Monotonic | Infallible, Open: func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
		operand, digits, view := columnar.NewScratch(mem), []byte(nil), new(columnar.String)
		nearest := func(x columnar.Int128) float64 {
			if size := x.Abs(); size.Hi|unit.Hi == 0 {
				return math.Copysign(nearestRatio[F](size.Lo, unit.Lo), float64(x.Hi))
			}
			digits = literal.AppendDecimal(digits[:0], x, from)
			*view = columnar.View(digits)
			f, _ := parse(view.Text())
			return f
		}
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			switch in, result := operand.Widen(args[0], nil), out.Float64s(); {
			case in.Form == columnar.FormInt128:
				for i, x := range in.Int128s() {
					result[i] = nearest(x)
				}
			case from.Scale == 0:
				for i, x := range in.Int64s()[:len(result)] {
					result[i] = float64(F(x))
				}
			case from.Scale <= exactPlaces && in.Bounds().Within(columnar.Between(-exactUpTo, exactUpTo)):
				divisor := F(unit.Float64())
				for i, x := range in.Int64s()[:len(result)] {
					result[i] = float64(F(x) / divisor)
				}
			default:
				for i, x := range in.Int64s() {
					result[i] = nearest(columnar.Wide(x))
				}
			}
			return nil
		}, nil
	}}
}

// nearestRatio is the F nearest to a/b. It rounds a quotient of at least 63 bits.
func nearestRatio[F float32 | float64](a, b uint64) float64 {
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	quotient, remainder := bits.Div64(a>>1, a<<63, b)
	quotient |= min(remainder, 1) // what is left over decides a tie
	const exponentBias, fractionBits = 1023, 52
	return float64(F(quotient)) * math.Float64frombits(uint64(exponentBias+bShift-aShift-63)<<fractionBits)
}
