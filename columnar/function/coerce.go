package function

import "github.com/volleysql/volley/columnar"

const impossible = 1 << 30

// castCost ranks the casts that happen without being asked for. They keep the value, apart
// from the rounding of a float.
func castCost(arg Arg, to columnar.Type) int {
	from := arg.Type
	switch {
	case from == to:
		return 0
	case from.Kind == columnar.KindNull:
		return preference(to)
	case isStringLiteral(arg):
		return 100 + preference(to)
	case literalFits(arg, to):
		return 1 + columnar.Count(to.Kind < from.Kind)*preference(to)
	case from.IsExact() && to.Kind == columnar.KindDecimal:
		if from.Scale <= to.Scale && wholeDigits(from) <= wholeDigits(to) {
			return preference(to)
		}
	case from.IsNumeric() && to.IsNumeric() && from.Kind < to.Kind,
		isInstant(from) && isInstant(to) && from.Kind < to.Kind:
		return preference(to)
	}
	return impossible
}

// preference breaks ties between targets in favour of the everyday types.
func preference(t columnar.Type) int {
	switch t.Kind {
	case columnar.KindBigInt:
		return 11
	case columnar.KindInteger:
		return 12
	case columnar.KindHugeInt:
		return 13
	case columnar.KindDouble:
		return 14
	case columnar.KindTimestamp, columnar.KindVarchar:
		return 15
	}
	return 20
}

// CanCoerce reports whether arg becomes a value of type to without an explicit cast.
func CanCoerce(arg Arg, to columnar.Type) bool { return castCost(arg, to) < impossible }

func isStringLiteral(arg Arg) bool { return arg.Literal && arg.Type == columnar.TypeVarchar }

func isInstant(t columnar.Type) bool {
	return t == columnar.TypeDate || t == columnar.TypeTimestamp || t == columnar.TypeTimestampTZ
}

func literalFits(arg Arg, to columnar.Type) bool {
	if !arg.Literal || !arg.Type.IsInteger() || !to.IsInteger() {
		return false
	}
	lo, hi := to.Limits()
	return !arg.Const.Int.Less(lo) && !hi.Less(arg.Const.Int)
}

func wholeDigits(t columnar.Type) int { return t.Digits() - int(t.Scale) }

// Common is the type in which values of all the args can stand side by side, as the
// branches of a CASE do. It reports false if there is none.
func Common(args ...Arg) (columnar.Type, bool) {
	common := Arg{Type: columnar.TypeNull}
	for _, arg := range args {
		var ok bool
		if common, ok = meet(common, arg); !ok {
			return columnar.Type{}, false
		}
	}
	return common.Type, true
}

func meet(a, b Arg) (Arg, bool) {
	if a.Type.Kind > b.Type.Kind {
		a, b = b, a
	}
	switch x, y := a.Type, b.Type; {
	case x.Kind == columnar.KindNull:
		return b, true
	case isStringLiteral(a) && isStringLiteral(b):
		return a, true
	case isStringLiteral(a), x == columnar.TypeBoolean && y.IsInteger():
		return Arg{Type: y}, true
	case x == y, isStringLiteral(b), !a.Literal && literalFits(b, x):
		return Arg{Type: x}, true
	case x.IsExact() && y.Kind == columnar.KindDecimal:
		// Past 38 digits the scale is kept: a value that then does not fit is an error, not rounded.
		scale := int(max(x.Scale, y.Scale))
		return Arg{Type: columnar.Decimal(min(max(wholeDigits(x), wholeDigits(y))+scale, columnar.MaxPrecision), scale)}, true
	}
	return Arg{Type: b.Type}, CanCoerce(a, b.Type)
}

// Comparable is the type in which the args are compared. Beyond Common, it lets text be
// read as the other side's type and a BOOLEAN as a number.
func Comparable(args ...Arg) (columnar.Type, bool) {
	if t, ok := Common(args...); ok {
		return t, true
	}
	loose := make([]Arg, len(args))
	for i, arg := range args {
		switch loose[i] = arg; arg.Type {
		case columnar.TypeVarchar:
			loose[i].Literal = true
		case columnar.TypeBoolean:
			loose[i].Type = columnar.TypeTinyInt
		}
	}
	return Common(loose...)
}
