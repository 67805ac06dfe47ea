package function

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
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
	convert, exactUpTo := castToFloats[float64], int64(1<<53)
	if c.to == columnar.TypeFloat {
		convert, exactUpTo = castToFloats[float32], 1<<24
	}
	return Overload{Traits: AnyWidth | Monotonic | Infallible, Open: func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
		operand := columnar.NewScratch(mem)
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			convert(out.Float64s(), operand.Widen(args[0], nil), exactUpTo)
			return nil
		}, nil
	}}
}

// castToFloats divides decimals by their unit in the precision of F. One with more digits
// than F holds has its whole part converted on its own, which loses less.
func castToFloats[F float32 | float64](result []float64, in *columnar.Vector, exactUpTo int64) {
	unit := columnar.Pow10(int(in.Type.Scale))
	divisor := F(unit.Float64())
	convert := func(x columnar.Int128) float64 {
		if n := x.Int64(); x.IsInt64() && -exactUpTo <= n && n <= exactUpTo {
			return float64(F(n) / divisor)
		}
		whole, fraction := x.QuoRem(unit)
		return float64(castToFloat[F](whole) + castToFloat[F](fraction)/divisor)
	}
	switch {
	case in.Form == columnar.FormInt128:
		for i, x := range in.Int128s() {
			result[i] = convert(x)
		}
	case in.Type.Scale == 0:
		for i, x := range in.Int64s()[:len(result)] {
			result[i] = float64(F(x))
		}
	case in.Bounds().Within(columnar.Between(-exactUpTo, exactUpTo)):
		for i, x := range in.Int64s()[:len(result)] {
			result[i] = float64(F(x) / divisor)
		}
	default:
		for i, x := range in.Int64s() {
			result[i] = convert(columnar.Wide(x))
		}
	}
}

func castToFloat[F float32 | float64](x columnar.Int128) F {
	if x.IsInt64() {
		return F(x.Int64())
	}
	return F(x.Float64())
}
