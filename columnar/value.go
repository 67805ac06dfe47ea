package columnar

import (
	"cmp"
	"math"
	"strings"
)

// Value is one SQL value: a constant, a parameter or a statistic. Only the field for its
// type's form is set.
type Value struct {
	Type     Type
	Null     bool
	Int      Int128
	Float    float64
	Text     string
	Interval Interval
}

// NullValue is the NULL of type t.
func NullValue(t Type) Value { return Value{Type: t, Null: true} }

// IntValue is the value of type t that is held as the integer x.
func IntValue(t Type, x int64) Value { return Value{Type: t, Int: Wide(x)} }

// BoolValue is TRUE or FALSE.
func BoolValue(b bool) Value { return IntValue(TypeBoolean, int64(Count(b))) }

// DoubleValue is a DOUBLE.
func DoubleValue(f float64) Value { return Value{Type: TypeDouble, Float: f} }

// TextValue is a VARCHAR.
func TextValue(s string) Value { return Value{Type: TypeVarchar, Text: s} }

// Compare orders two values of one type that are not NULL.
func (v Value) Compare(w Value) int {
	switch v.Type.Form() {
	case FormFloat64:
		return cmp.Compare(FloatKey(v.Float), FloatKey(w.Float))
	case FormString:
		return strings.Compare(v.Text, w.Text)
	case FormInterval:
		return v.Interval.Span().Compare(w.Interval.Span())
	}
	return v.Int.Compare(w.Int)
}

// FloatKey maps floats to integers that are equal and ordered as SQL has the floats:
// -0.0 equals 0.0, and all NaNs are equal and above infinity.
func FloatKey(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	b := int64(math.Float64bits(f))
	sign := b >> 63
	return (b&math.MaxInt64 ^ sign) - sign
}
