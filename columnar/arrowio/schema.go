// Package arrowio hands Volley's batches to the outside as Arrow records.
//
// Every SQL type has its standard Arrow layout. Three values keep their bits although they lie
// outside what Arrow's type promises: an infinite date or timestamp is the greatest integer or
// its negation, TIME '24:00:00' is a whole day, and a HUGEINT may have 39 digits.
package arrowio

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
)

// TypeKey is the key in a field's metadata that names its SQL type, where the Arrow type does not tell it.
const TypeKey = "volley:type"

var arrowTypes = [...]arrow.DataType{
	columnar.KindNull:        arrow.Null,
	columnar.KindBoolean:     arrow.FixedWidthTypes.Boolean,
	columnar.KindTinyInt:     arrow.PrimitiveTypes.Int8,
	columnar.KindSmallInt:    arrow.PrimitiveTypes.Int16,
	columnar.KindInteger:     arrow.PrimitiveTypes.Int32,
	columnar.KindBigInt:      arrow.PrimitiveTypes.Int64,
	columnar.KindHugeInt:     &arrow.Decimal128Type{Precision: columnar.MaxPrecision},
	columnar.KindFloat:       arrow.PrimitiveTypes.Float32,
	columnar.KindDouble:      arrow.PrimitiveTypes.Float64,
	columnar.KindVarchar:     arrow.BinaryTypes.String,
	columnar.KindBlob:        arrow.BinaryTypes.Binary,
	columnar.KindDate:        arrow.FixedWidthTypes.Date32,
	columnar.KindTime:        arrow.FixedWidthTypes.Time64us,
	columnar.KindTimestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
	columnar.KindTimestampTZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	columnar.KindInterval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
	columnar.KindUUID:        &arrow.FixedSizeBinaryType{ByteWidth: 16},
}

// Schema describes the records that an Exporter of these fields makes.
func Schema(fields []columnar.Field) *arrow.Schema {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		out[i] = arrow.Field{Name: f.Name, Type: arrowTypes[f.Type.Kind], Nullable: true}
		switch f.Type.Kind {
		case columnar.KindDecimal:
			out[i].Type = &arrow.Decimal128Type{Precision: int32(f.Type.Precision), Scale: int32(f.Type.Scale)}
		case columnar.KindHugeInt, columnar.KindUUID:
			out[i].Metadata = arrow.NewMetadata([]string{TypeKey}, []string{f.Type.String()})
		}
	}
	return arrow.NewSchema(out, nil)
}
