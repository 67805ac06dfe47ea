package function

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// An operator is a type, and each has its own array length, so that a generic kernel is
// compiled to one call-free loop per operator.
type (
	opAdd       [1]byte
	opSubtract  [2]byte
	opMultiply  [3]byte
	opDivide    [4]byte // of floats; of exact numbers, the quotient rounded toward zero
	opRemainder [5]byte
)

type operator interface {
	opAdd | opSubtract | opMultiply | opDivide | opRemainder
}

func symbol[O operator]() string {
	var op O
	return [...]string{"", "+", "-", "*", "//", "%"}[len(op)]
}

func arithmetic() []Scalar {
	return []Scalar{
		{
			Name: "+", Aliases: []string{"add"}, Usage: "x + y", Doc: "Adds numbers, days to a date, or an interval to a time.",
			Resolve: orTemporal("+", numeric[opAdd]),
		},
		{
			Name: "-", Aliases: []string{"subtract"}, Usage: "x - y, -x", Doc: "Subtracts or negates numbers, times or intervals.",
			Resolve: orTemporal("-", numeric[opSubtract]),
		},
		{
			Name: "*", Aliases: []string{"multiply"}, Usage: "x * y", Doc: "Multiplies numbers, or an interval by a number.",
			Resolve: orTemporal("*", numeric[opMultiply]),
		},
		{Name: "/", Usage: "x / y", Doc: "Divides numbers in floating point, or an interval by a number.", Resolve: orTemporal("/", division)},
		{
			Name: "//", Aliases: []string{"divide"}, Usage: "x // y", Doc: "Divides integers, rounding toward zero.",
			Resolve: orTemporal("//", numeric[opDivide]),
		},
		{
			Name: "%", Aliases: []string{"mod"}, Usage: "x % y", Doc: "The remainder of a division, with the sign of x.",
			Resolve: orTemporal("%", numeric[opRemainder]),
		},
	}
}

// orTemporal resolves an operator on numbers by their common type, and otherwise as one on times.
func orTemporal(op string, onNumbers func(common columnar.Type, args []Arg) (*Overload, error)) func(*Env, []Arg) (*Overload, error) {
	return func(env *Env, args []Arg) (*Overload, error) {
		if len(args) != 2 && (len(args) != 1 || op != "+" && op != "-") {
			return nil, nil
		}
		common, ok := Common(args...)
		if common == columnar.TypeNull {
			common = columnar.TypeBigInt
		}
		if !ok || !common.IsNumeric() {
			return cheapest(temporalOperators(env, op), args), nil
		}
		for _, arg := range args {
			switch {
			case arg.Type == columnar.TypeBoolean, arg.Type == columnar.TypeVarchar && common.IsInteger():
				return nil, nil
			case arg.Type == columnar.TypeVarchar:
				common = columnar.TypeDouble
			}
		}
		return onNumbers(common, args)
	}
}

func division(common columnar.Type, _ []Arg) (*Overload, error) {
	if !common.IsFloat() {
		common = columnar.TypeDouble
	}
	return floatOperator[opDivide](common), nil
}

func numeric[O operator](t columnar.Type, args []Arg) (*Overload, error) {
	var op O
	switch {
	case len(args) == 1:
		return sign(t, len(op) == len(opSubtract{})), nil
	case t.IsFloat():
		return floatOperator[O](t), nil
	case t.Kind != columnar.KindDecimal:
		return exactOperator[O](t, t, t), nil
	}
	switch len(op) {
	case len(opDivide{}):
		return division(t, args)
	case len(opRemainder{}):
		return exactOperator[O](t, t, t), nil
	case len(opMultiply{}):
		return decimalProduct(orElse(args[0].Type, t), orElse(args[1].Type, t))
	}
	sum := columnar.Decimal(min(t.Digits()+1, columnar.MaxPrecision), int(t.Scale))
	return exactOperator[O](t, t, sum), nil
}

func orElse(t, ifNull columnar.Type) columnar.Type {
	if t == columnar.TypeNull {
		return ifNull
	}
	return t
}

func decimalProduct(a, b columnar.Type) (*Overload, error) {
	digits, scale := a.Digits()+b.Digits(), int(a.Scale+b.Scale)
	if scale > columnar.MaxPrecision {
		return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos,
			"%s * %s needs %d decimal places and the most is %d; cast to DOUBLE or to fewer places", a, b, scale, columnar.MaxPrecision)
	}
	if max(a.Digits(), b.Digits(), scale+1) <= columnar.Int64Precision {
		digits = min(digits, columnar.Int64Precision)
	}
	return exactOperator[opMultiply](a, b, columnar.Decimal(min(digits, columnar.MaxPrecision), scale)), nil
}

// sign is unary plus or minus.
func sign(t columnar.Type, negate bool) *Overload {
	o := &Overload{Params: types(t), Result: t, Traits: Infallible}
	switch {
	case !negate:
		o.Traits |= Relabel
	case t.IsFloat():
		o.Kernel = unary(func(x float64) float64 { return -x })
	default:
		o.Traits = AnyWidth
		o.Open = func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
			subtract, zero := newExact[opSubtract](mem, t), columnar.NewScratch(mem)
			return func(out *columnar.Scratch, args []*columnar.Vector) error {
				return subtract.apply(out, zero.Repeat(columnar.IntValue(t, 0), out.Len), args[0])
			}, nil
		}
	}
	return o
}

func floatOperator[O operator](t columnar.Type) *Overload {
	return &Overload{Params: types(t, t), Result: t, Traits: Infallible, Kernel: floatKernel[O]}
}

func floatKernel[O operator](out *columnar.Scratch, args []*columnar.Vector) error {
	var op O
	result := out.Float64s()
	a, b := args[0].Float64s()[:len(result)], args[1].Float64s()[:len(result)]
	for i := range result {
		switch len(op) {
		case len(opAdd{}):
			result[i] = a[i] + b[i]
		case len(opSubtract{}):
			result[i] = a[i] - b[i]
		case len(opMultiply{}):
			result[i] = a[i] * b[i]
		case len(opDivide{}):
			result[i] = a[i] / b[i]
		default:
			result[i] = math.Mod(a[i], b[i])
		}
	}
	if out.Type == columnar.TypeFloat {
		// A double has over twice a float's digits, so rounding twice is as good as once.
		for i, x := range result {
			result[i] = float64(float32(x))
		}
	}
	return nil
}
