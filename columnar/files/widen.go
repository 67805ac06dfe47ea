package files

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

// widen is the narrowest type that holds the values of two. It is stricter than SQL's
// coercion, which rounds to FLOAT and reads timestamps in the session's zone. A DOUBLE holds
// only some of the exact numbers, so those are checked as they are read.
func widen(a, b columnar.Type) (columnar.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a == columnar.TypeNull, a.IsInteger() && b.IsInteger(), a == columnar.TypeDate && b == columnar.TypeTimestamp:
		return b, true
	case a.IsNumeric() && b.IsFloat():
		return columnar.TypeDouble, true
	case a.IsExact() && b.IsExact():
		scale := int(max(a.Scale, b.Scale))
		digits := max(a.Digits()-int(a.Scale), b.Digits()-int(b.Scale)) + scale
		return columnar.Decimal(digits, scale), digits <= columnar.MaxPrecision
	}
	return columnar.Type{}, false
}

// widens reports whether values of one type are converted to another. If a column's type does
// not allow for a file's, then that file has only NULLs in it.
func widens(from, to columnar.Type) bool {
	common, ok := widen(from, to)
	return ok && common == to && from != columnar.TypeNull
}

// cast converts e to a type that it widens to.
func cast(e *expr.Expr, to columnar.Type) (*expr.Expr, error) {
	overload, err := function.Cast(&function.Env{Zone: time.UTC}, e.Type, to, false)
	if err != nil {
		return nil, err
	}
	return expr.Call(overload, sqlerr.NoPos, e), nil
}

// widenValue reports false if the value would change.
func widenValue(v columnar.Value, to columnar.Type) (columnar.Value, bool) {
	if v.Type == to {
		return v, true
	}
	e, err := cast(expr.Const(v), to)
	if err != nil || mayRound(v.Type, to) && !fitsDouble(v.Int, v.Type) {
		return v, false
	}
	wide, err := expr.Evaluate(e)
	return wide, err == nil
}

// A DOUBLE tells apart all decimals of so many digits, and all integers up to this size.
const (
	doubleDigits   = 15
	doubleIntegers = 1 << 53
)

func mayRound(from, to columnar.Type) bool {
	return from.IsExact() && to.IsFloat() && from.Digits() > doubleDigits
}

// fitsDouble reports whether the exact number that is held as x reads the same as a DOUBLE.
func fitsDouble(x columnar.Int128, t columnar.Type) bool {
	if t.Scale == 0 {
		return !x.Less(columnar.Wide(-doubleIntegers)) && !columnar.Wide(doubleIntegers).Less(x)
	}
	limit, size := columnar.Pow10(doubleDigits), x.Abs()
	for zeros := t.Scale; zeros > 0 && !size.Less(limit); zeros-- {
		var last columnar.Int128
		if size, last = size.QuoRem(columnar.Wide(10)); last != columnar.Wide(0) {
			return false
		}
	}
	return size.Less(limit)
}

// widenStats restates the statistics of a file's column in the set's type.
func widenStats(s columnar.Stats, from, to columnar.Type) columnar.Stats {
	switch {
	case from == to:
		return s
	case !widens(from, to):
		return columnar.Stats{AllNulls: true}
	case s.Bounded:
		lo, loFits := widenValue(s.Min, to)
		hi, hiFits := widenValue(s.Max, to)
		s.Bounded, s.Min, s.Max = loFits && hiFits, lo, hi
	}
	return s
}
