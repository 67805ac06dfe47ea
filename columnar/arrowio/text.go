package arrowio

import (
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

// Formatter adds the text of one row, which is not NULL, to dst.
type Formatter func(dst []byte, row int) []byte

// NewFormatter prints an exported column of type t as a cast to VARCHAR would in UTC.
func NewFormatter(t columnar.Type, column arrow.Array) Formatter {
	return NewFormatterIn(time.UTC, t, column)
}

// NewFormatterIn is NewFormatter for any time zone.
func NewFormatterIn(zone *time.Location, t columnar.Type, column arrow.Array) Formatter {
	switch a := column.(type) {
	case *array.Boolean:
		return func(dst []byte, row int) []byte { return literal.AppendBool(dst, a.Value(row)) }
	case *array.Int8:
		return integers(a.Int8Values(), literal.AppendInt)
	case *array.Int16:
		return integers(a.Int16Values(), literal.AppendInt)
	case *array.Int32:
		return integers(a.Int32Values(), literal.AppendInt)
	case *array.Int64:
		return integers(a.Int64Values(), literal.AppendInt)
	case *array.Decimal128:
		return func(dst []byte, row int) []byte {
			x := a.Value(row)
			return literal.AppendDecimal(dst, columnar.Int128{Lo: x.LowBits(), Hi: x.HighBits()}, t)
		}
	case *array.Float32:
		return func(dst []byte, row int) []byte { return literal.AppendFloat(dst, float64(a.Value(row))) }
	case *array.Float64:
		return func(dst []byte, row int) []byte { return literal.AppendDouble(dst, a.Value(row)) }
	case *array.String:
		return func(dst []byte, row int) []byte { return append(dst, a.Value(row)...) }
	case *array.Binary:
		return func(dst []byte, row int) []byte { return literal.AppendBlob(dst, a.Value(row)) }
	case *array.Date32:
		return integers(a.Date32Values(), literal.AppendDate)
	case *array.Time64:
		return integers(a.Time64Values(), literal.AppendTime)
	case *array.Timestamp:
		if t == columnar.TypeTimestamp {
			return integers(a.TimestampValues(), literal.AppendTimestamp)
		}
		return func(dst []byte, row int) []byte { return literal.AppendTimestampTZ(dst, int64(a.Value(row)), zone) }
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte {
			x := a.Value(row)
			return literal.AppendInterval(dst, columnar.Interval{Months: x.Months, Days: x.Days, Micros: x.Nanoseconds / nanosPerMicro})
		}
	case *array.FixedSizeBinary:
		return func(dst []byte, row int) []byte {
			return literal.AppendUUID(dst, literal.UUIDFromBytes([16]byte(a.Value(row))))
		}
	}
	return func(dst []byte, row int) []byte { return append(dst, column.ValueStr(row)...) }
}

func integers[T ~int8 | ~int16 | ~int32 | ~int64](values []T, add func([]byte, int64) []byte) Formatter {
	return func(dst []byte, row int) []byte { return add(dst, int64(values[row])) }
}

// Nulls returns a test for the NULLs of an exported column, or nil if it has none. An array's
// own IsNull will not do: it is false throughout a column of the type NULL.
func Nulls(column arrow.Array) func(row int) bool {
	switch column.NullN() {
	case 0:
		return nil
	case column.Len():
		return func(int) bool { return true }
	}
	return column.IsNull
}
