package function

import (
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

func mathFunctions() []Scalar {
	return slices.Concat(signFunctions(), roundingFunctions(), realFunctions(), floatTests(), integerFunctions())
}

func signFunctions() []Scalar {
	return []Scalar{
		{Name: "abs", Aliases: []string{"@"}, Usage: "abs(x)", Doc: "The absolute value.", Resolve: ofOneNumber(absOverload)},
		{Name: "sign", Usage: "sign(x)", Doc: "-1, 0 or 1 as x is negative, zero or positive.", Resolve: ofOneNumber(signumOverload)},
	}
}

func ofOneNumber(overload func(columnar.Type) Overload) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		if len(args) == 1 {
			if t, ok := numberType(args[0]); ok {
				return new(overload(t)), nil
			}
		}
		return nil, nil
	}
}

func absOverload(t columnar.Type) Overload {
	switch {
	case t.IsFloat():
		return neverFailing(func(out *columnar.Scratch, args []*columnar.Vector) error {
			result := out.Float64s()
			for i, x := range args[0].Float64s() {
				result[i] = math.Abs(x)
			}
			return nil
		}, t, t)
	case t.Kind == columnar.KindDecimal:
		return neverFailing(absExact, t, t)
	}
	least, _ := t.Limits()
	return mayFail(func(out *columnar.Scratch, args []*columnar.Vector) error {
		v := args[0]
		if v.Form == columnar.FormInt128 && slices.Contains(v.Int128s(), least) ||
			v.Form == columnar.FormInt64 && v.Bounds().Min <= least.Int64() && slices.Contains(v.Int64s(), least.Int64()) {
			return badArgument("overflow: abs(%s) does not fit %s; cast to a wider type", least, t)
		}
		return absExact(out, args)
	}, t, t)
}

func absExact(out *columnar.Scratch, args []*columnar.Vector) error {
	if out.Form == columnar.FormInt128 {
		return unary(columnar.Int128.Abs)(out, args)
	}
	result := out.Int64s()
	for i, x := range args[0].Int64s() {
		result[i] = max(x, -x)
	}
	return nil
}

func signumOverload(t columnar.Type) Overload {
	k := unary(signum[int64])
	switch t.Form() {
	case columnar.FormFloat64:
		k = unary(signum[float64])
	case columnar.FormInt128:
		k = unary(func(x columnar.Int128) int64 { return signum(x.Clamp64()) })
	}
	return neverFailing(k, columnar.TypeTinyInt, t)
}

func signum[T int64 | float64](x T) int64 {
	return int64(columnar.Count(x > 0) - columnar.Count(x < 0))
}

// realFunctions never fail: outside their domains they give NaN or an infinity.
func realFunctions() []Scalar {
	double, float := columnar.TypeDouble, columnar.TypeFloat
	ofX := func(name, doc string, f func(float64) float64) Scalar {
		return Scalar{Name: name, Usage: name + "(x)", Doc: doc, Overloads: []Overload{neverFailing(unary(f), double, double)}}
	}
	ofTwo := func(f func(x, y float64) float64) []Overload {
		return []Overload{neverFailing(binary(f), double, double, double)}
	}
	return []Scalar{
		{Name: "pow", Aliases: []string{"power", "^", "**"}, Usage: "pow(x, y), x ^ y", Doc: "x to the power of y.", Overloads: ofTwo(precisePow)},
		ofX("sqrt", "The square root.", math.Sqrt),
		ofX("cbrt", "The cube root.", math.Cbrt),
		ofX("exp", "e to the power of x.", math.Exp),
		ofX("ln", "The natural logarithm.", math.Log),
		ofX("log2", "The logarithm to base 2.", preciseLog2),
		ofX("log10", "The logarithm to base 10.", preciseLog10),
		{
			Name: "log", Usage: "log([base, ]x)", Doc: "The logarithm to a base, by default 10.",
			Overloads: append(ofTwo(func(base, x float64) float64 { return preciseLog10(x) / preciseLog10(base) }), neverFailing(unary(preciseLog10), double, double)),
		},
		ofX("sin", "The sine of an angle in radians.", math.Sin),
		ofX("cos", "The cosine of an angle in radians.", math.Cos),
		ofX("tan", "The tangent of an angle in radians.", math.Tan),
		ofX("cot", "The cotangent of an angle in radians.", func(x float64) float64 { return 1 / math.Tan(x) }),
		ofX("asin", "The inverse sine, in radians.", math.Asin),
		ofX("acos", "The inverse cosine, in radians.", arcCosine),
		ofX("atan", "The inverse tangent, in radians.", math.Atan),
		{Name: "atan2", Usage: "atan2(y, x)", Doc: "The angle of the point (x, y), in radians.", Overloads: ofTwo(math.Atan2)},
		ofX("sinh", "The hyperbolic sine.", math.Sinh),
		ofX("cosh", "The hyperbolic cosine.", math.Cosh),
		ofX("tanh", "The hyperbolic tangent.", math.Tanh),
		ofX("asinh", "The inverse hyperbolic sine.", math.Asinh),
		ofX("acosh", "The inverse hyperbolic cosine.", math.Acosh),
		ofX("atanh", "The inverse hyperbolic tangent.", math.Atanh),
		ofX("degrees", "Radians as degrees.", func(x float64) float64 { return x * (180 / math.Pi) }),
		ofX("radians", "Degrees as radians.", func(x float64) float64 { return x * (math.Pi / 180) }),
		ofX("gamma", "The gamma function, which is (x-1)! for whole numbers.", math.Gamma),
		ofX("lgamma", "The natural logarithm of the gamma function's size.", logGamma),
		ofX("even", "Rounds away from zero to an even number.", func(x float64) float64 { return math.Copysign(2*math.Ceil(math.Ceil(math.Abs(x))/2), x) }),
		{Name: "fdiv", Usage: "fdiv(x, y)", Doc: "The quotient rounded down.", Overloads: ofTwo(func(x, y float64) float64 { return math.Floor(x / y) })},
		{
			Name: "fmod", Usage: "fmod(x, y)", Doc: "The remainder of fdiv, with the sign of y.",
			Overloads: ofTwo(func(x, y float64) float64 { return x - float64(y*math.Floor(x/y)) }),
		},
		{
			Name: "nextafter", Usage: "nextafter(x, y)", Doc: "The next floating-point number after x in the direction of y.",
			Overloads: append(ofTwo(math.Nextafter), neverFailing(binary(func(x, y float64) float64 {
				return float64(math.Nextafter32(float32(x), float32(y)))
			}), float, float, float)),
		},
		{Name: "pi", Usage: "pi()", Doc: "The number π.", Overloads: []Overload{neverFailing(rowValue(func(*argRow) float64 { return math.Pi }), double)}},
	}
}

// arcCosine keeps the digits near 1 that math.Acos loses, which distances on a sphere depend on.
func arcCosine(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

func logGamma(x float64) float64 {
	if math.IsInf(x, -1) {
		return -x
	}
	logarithm, _ := math.Lgamma(x)
	return logarithm
}

func floatTests() []Scalar {
	ofDouble := func(test func(float64) bool) []Overload {
		return []Overload{neverFailing(valueTest(test), columnar.TypeBoolean, columnar.TypeDouble)}
	}
	infinite := func(want bool, test func(float64) bool) []Overload {
		ofInstant := valueTest(func(x int64) bool { return calendar.IsFinite(x) != want })
		return append(ofDouble(test),
			neverFailing(valueTest(func(x int64) bool { return calendar.IsFiniteDate(x) != want }), columnar.TypeBoolean, columnar.TypeDate),
			neverFailing(ofInstant, columnar.TypeBoolean, columnar.TypeTimestamp),
			neverFailing(ofInstant, columnar.TypeBoolean, columnar.TypeTimestampTZ))
	}
	return []Scalar{
		{Name: "isnan", Usage: "isnan(x)", Doc: "Whether x is NaN.", Overloads: ofDouble(math.IsNaN)},
		{Name: "isinf", Usage: "isinf(x)", Doc: "Whether a number, date or timestamp is infinite.", Overloads: infinite(true, func(x float64) bool { return math.IsInf(x, 0) })},
		{Name: "isfinite", Usage: "isfinite(x)", Doc: "Whether a number, date or timestamp is neither infinite nor NaN.", Overloads: infinite(false, isFiniteFloat)},
		{Name: "signbit", Usage: "signbit(x)", Doc: "Whether the sign of x is minus, as it is in -0.0.", Overloads: ofDouble(math.Signbit)},
	}
}

func valueTest[T int64 | float64](test func(T) bool) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		mask := out.Bits()
		for i, x := range columnar.Values[T](args[0]) {
			mask.Put(i, test(x))
		}
		return nil
	}
}
