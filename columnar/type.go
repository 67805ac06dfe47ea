package columnar

import "fmt"

// Kind is a family of SQL types.
type Kind uint8

// The kinds, with the numeric ones in the order in which they widen.
const (
	KindNull Kind = iota // the type of a bare NULL
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInteger
	KindBigInt
	KindHugeInt
	KindDecimal // an integer count of 10^-Scale
	KindFloat   // held as the float64 of the same value
	KindDouble
	KindVarchar // valid UTF-8
	KindBlob
	KindDate        // days since 1970-01-01
	KindTime        // microseconds since midnight
	KindTimestamp   // microseconds since 1970-01-01 00:00:00
	KindTimestampTZ // the same, in UTC
	KindInterval
	KindUUID // 128 bits with the top one flipped, so that signed order is byte order
)

var kindNames = [...]string{
	"NULL", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL", "FLOAT", "DOUBLE",
	"VARCHAR", "BLOB", "DATE", "TIME", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "INTERVAL", "UUID",
}

func (k Kind) String() string { return kindNames[k] }

// Type is a SQL type. Types compare with ==.
type Type struct {
	Kind             Kind
	Precision, Scale uint8 // of a DECIMAL
}

// The types that have no parameters.
var (
	TypeNull        = Type{Kind: KindNull}
	TypeBoolean     = Type{Kind: KindBoolean}
	TypeTinyInt     = Type{Kind: KindTinyInt}
	TypeSmallInt    = Type{Kind: KindSmallInt}
	TypeInteger     = Type{Kind: KindInteger}
	TypeBigInt      = Type{Kind: KindBigInt}
	TypeHugeInt     = Type{Kind: KindHugeInt}
	TypeFloat       = Type{Kind: KindFloat}
	TypeDouble      = Type{Kind: KindDouble}
	TypeVarchar     = Type{Kind: KindVarchar}
	TypeBlob        = Type{Kind: KindBlob}
	TypeDate        = Type{Kind: KindDate}
	TypeTime        = Type{Kind: KindTime}
	TypeTimestamp   = Type{Kind: KindTimestamp}
	TypeTimestampTZ = Type{Kind: KindTimestampTZ}
	TypeInterval    = Type{Kind: KindInterval}
	TypeUUID        = Type{Kind: KindUUID}
)

// The most digits that a DECIMAL can have, and the most that always fit an int64.
const (
	MaxPrecision   = 38
	Int64Precision = 18
)

// Decimal is the type DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

func (t Type) String() string {
	if t.Kind == KindDecimal {
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	}
	return t.Kind.String()
}

// IsInteger reports whether t is one of TINYINT to HUGEINT.
func (t Type) IsInteger() bool { return KindTinyInt <= t.Kind && t.Kind <= KindHugeInt }

// IsExact reports whether t is an integer or a DECIMAL.
func (t Type) IsExact() bool { return KindTinyInt <= t.Kind && t.Kind <= KindDecimal }

// IsFloat reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloat() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether t is a number.
func (t Type) IsNumeric() bool { return t.IsExact() || t.IsFloat() }

// Digits is how many decimal digits an exact type may need.
func (t Type) Digits() int {
	if t.Kind == KindDecimal {
		return int(t.Precision)
	}
	return [...]int{KindBoolean: 1, KindTinyInt: 3, KindSmallInt: 5, KindInteger: 10, KindBigInt: 19, KindHugeInt: 38}[t.Kind]
}

// Limits are the least and greatest integer that a type of an integer form may hold.
func (t Type) Limits() (lo, hi Int128) {
	switch t.Kind {
	case KindBoolean:
		return Int128{}, Wide(1)
	case KindTinyInt:
		hi = Wide(1<<7 - 1)
	case KindSmallInt:
		hi = Wide(1<<15 - 1)
	case KindInteger, KindDate:
		hi = Wide(1<<31 - 1)
	case KindDecimal:
		hi = Pow10(int(t.Precision)).Sub(Wide(1))
		return hi.Neg(), hi
	case KindHugeInt, KindUUID:
		hi = Int128{Lo: 1<<64 - 1, Hi: 1<<63 - 1}
	default:
		hi = Wide(1<<63 - 1)
	}
	return hi.Neg().Sub(Wide(1)), hi
}

// Form is the flat form that holds every value of t. A vector of a type whose form is
// FormInt128 may be in any narrower integer form while its values fit.
func (t Type) Form() Form {
	switch t.Kind {
	case KindFloat, KindDouble:
		return FormFloat64
	case KindVarchar, KindBlob:
		return FormString
	case KindInterval:
		return FormInterval
	case KindHugeInt, KindUUID:
		return FormInt128
	case KindDecimal:
		if t.Precision > Int64Precision {
			return FormInt128
		}
	}
	return FormInt64
}

// Form is the physical layout of a vector's values.
type Form uint8

// The forms. Those before FormInt64 are narrow: they hold integers that widen to int64.
const (
	FormBits Form = iota // a Bitmap, for booleans
	FormInt8
	FormInt16
	FormInt32
	FormInt64
	FormInt128
	FormFloat64
	FormString
	FormInterval
)

// Size is the number of bytes that n values take.
func (f Form) Size(n int) int {
	if f == FormBits {
		return 8 * Words(n)
	}
	return n * int([...]uint8{0, 1, 2, 4, 8, 16, 8, 16, 16}[f])
}

// Field is a named column of a table, file or result.
type Field struct {
	Name string
	Type Type
}
