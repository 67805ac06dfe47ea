package function

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// roundingMode says which way a number goes when it loses digits.
type roundingMode uint8

const (
	roundHalfAway roundingMode = iota
	roundHalfEven
	roundTowardZero
	roundDown
	roundUp
)

func roundingFunctions() []Scalar {
	return []Scalar{
		{
			Name: "round", Usage: "round(x[, places])", Resolve: roundHalfAway.resolve,
			Doc: "Rounds to a number of decimal places, which may be negative. Halves go away from zero.",
		},
		{
			Name: "round_even", Aliases: []string{"roundbankers"}, Usage: "round_even(x[, places])", Resolve: roundHalfEven.resolve,
			Doc: "Rounds like round, but halves go to the even neighbour.",
		},
		{Name: "trunc", Usage: "trunc(x[, places])", Doc: "Rounds toward zero.", Resolve: roundTowardZero.resolve},
		{Name: "floor", Usage: "floor(x)", Doc: "Rounds down to a whole number.", Resolve: roundDown.resolve},
		{Name: "ceil", Aliases: []string{"ceiling"}, Usage: "ceil(x)", Doc: "Rounds up to a whole number.", Resolve: roundUp.resolve},
	}
}

// numberType is the type in which a function of any number takes arg.
func numberType(arg Arg) (columnar.Type, bool) {
	switch {
	case arg.Type == columnar.TypeNull:
		return columnar.TypeBigInt, true
	case isStringLiteral(arg):
		return columnar.TypeDouble, true
	}
	return arg.Type, arg.Type.IsNumeric()
}

func (m roundingMode) resolve(_ *Env, args []Arg) (*Overload, error) {
	if len(args) != 1 && (len(args) != 2 || m >= roundDown || !CanCoerce(args[1], columnar.TypeInteger)) {
		return nil, nil
	}
	t, ok := numberType(args[0])
	if !ok {
		return nil, nil
	}
	if t.IsInteger() && m >= roundDown {
		t = columnar.TypeDouble
	}
	o := neverFailing(m.exactKernel, t, types(t, columnar.TypeInteger)[:len(args)]...)
	if t.IsFloat() {
		o.Kernel = m.floatKernel
		return &o, nil
	}
	places, known := int64(0), true
	if len(args) == 2 {
		if known = args[1].Const != nil && args[1].Type != columnar.TypeVarchar; known {
			places = args[1].Const.Int.Int64()
		}
	}
	// Rounding to tens may carry into a new digit. A DECIMAL that sheds decimal places has room for it.
	mayGrow := m != roundTowardZero && t.Scale == 0 && (!known || places < 0)
	if t.Kind == columnar.KindDecimal {
		if !known {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "a DECIMAL is rounded to a constant integer number of places; cast it to DOUBLE for one that varies")
		}
		o.Result.Scale = uint8(min(max(places, 0), int64(t.Scale)))
		if mayGrow && t.Precision < columnar.MaxPrecision {
			o.Result.Precision += uint8(columnar.Count(-places <= int64(t.Precision)))
			mayGrow = false
		}
	}
	if mayGrow {
		o.Traits = 0
	} else if known && places >= 0 && o.Result.Form() == columnar.FormInt64 {
		o.Kernel = m.dropDigits(columnar.Pow10(int(t.Scale - o.Result.Scale)).Int64())
	}
	return &o, nil
}

// awayFromZero says whether an inexact quotient moves off its truncated value. half is the
// remainder's size compared with half the divisor.
func (m roundingMode) awayFromZero(negative, odd bool, half int) bool {
	switch m {
	case roundHalfAway:
		return half >= 0
	case roundHalfEven:
		return half > 0 || half == 0 && odd
	}
	return m == roundDown && negative || m == roundUp && !negative
}

// dropDigits divides numbers of at most 18 digits by a power of ten.
func (m roundingMode) dropDigits(unit int64) Kernel {
	// Adding a bias to the magnitude turns each mode into truncation.
	var bias [2]int64 // for positive and negative numbers
	switch m {
	case roundHalfAway, roundHalfEven:
		bias = [2]int64{unit / 2, -unit / 2}
	case roundDown:
		bias[1] = 1 - unit
	case roundUp:
		bias[0] = unit - 1
	}
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result := out.Int64s()
		for i, x := range args[0].Int64s() {
			x += bias[uint64(x)>>63]
			q := x / unit
			if m == roundHalfEven && unit > 1 && q*unit == x {
				q -= q % 2
			}
			result[i] = q
		}
		return nil
	}
}

func (m roundingMode) exactKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	lo, hi := out.Type.Limits()
	scale := int64(args[0].Type.Scale)
	for i := range out.Len {
		x, places := exactAt(args[0], i), int64(0)
		if len(args) > 1 {
			places = min(args[1].Int64s()[i], scale)
		}
		if scale-places > columnar.MaxPrecision {
			putExact(out, i, columnar.Int128{})
			continue
		}
		unit := columnar.Pow10(int(scale - places))
		q, rest := x.QuoRem(unit)
		if rest = rest.Abs(); rest != (columnar.Int128{}) && m.awayFromZero(x.Hi < 0, q.Lo&1 != 0, rest.Compare(unit.Sub(rest))) {
			q = q.Add(columnar.Wide(x.Hi>>63 | 1))
		}
		q, fits := q.MulChecked(columnar.Pow10(int(max(-places, 0))))
		// The slot of a NULL, which an infallible overload is shown, may hold anything.
		if (!fits || q.Less(lo) || hi.Less(q)) && !args[0].IsNull(i) && !args[len(args)-1].IsNull(i) {
			return badArgument("overflow: %s, once rounded, does not fit %s", literal.Format(args[0].Value(i)), out.Type)
		}
		putExact(out, i, q)
	}
	return nil
}

// exactAt reads from a vector of FormInt64 or FormInt128.
func exactAt(v *columnar.Vector, row int) columnar.Int128 {
	if v.Form == columnar.FormInt128 {
		return v.Int128s()[row]
	}
	return columnar.Wide(v.Int64s()[row])
}

func putExact(out *columnar.Scratch, row int, x columnar.Int128) {
	if out.Form == columnar.FormInt128 {
		out.Int128s()[row] = x
	} else {
		out.Int64s()[row] = x.Int64()
	}
}

func (m roundingMode) whole(x float64) float64 {
	switch m {
	case roundHalfAway:
		// The largest double below a half does not carry 0.49999999999999994 up, and needs no branch.
		return math.Trunc(x + math.Copysign(0.49999999999999994, x))
	case roundHalfEven:
		return math.RoundToEven(x)
	case roundTowardZero:
		return math.Trunc(x)
	case roundDown:
		return math.Floor(x)
	}
	return math.Ceil(x)
}

func (m roundingMode) floatKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	result, values := out.Float64s(), args[0].Float64s()
	if len(args) == 1 {
		for i, x := range values {
			result[i] = m.whole(x)
		}
		return nil
	}
	for i, places := range args[1].Int64s() {
		x, unit := values[i], math.Pow10(int(max(places, -places)))
		var rounded float64
		if places >= 0 {
			rounded = m.whole(float64(x*unit)) / unit
		} else {
			rounded = m.whole(x/unit) * unit
		}
		if out.Type == columnar.TypeFloat {
			rounded = float64(float32(rounded))
		}
		switch {
		case isFiniteFloat(rounded):
			result[i] = rounded
		case places < 0 && m != roundTowardZero && isFiniteFloat(x):
			result[i] = 0
		default:
			result[i] = x
		}
	}
	return nil
}

func isFiniteFloat(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
