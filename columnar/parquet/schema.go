package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
)

// column is a top-level column: how the file stores it and what Volley makes of it.
type column struct {
	name     string
	refusal  error // why it cannot be read
	leaf     int   // its place among a row group's chunks
	optional bool
	physical format.Type
	layout
}

// layout says how PLAIN values become the data of a vector.
type layout struct {
	typ  columnar.Type
	form columnar.Form
	// width is the size of one value, or zero if each has its length before it. Booleans and
	// decimals of varying length are given a width when their page is loaded.
	width   int
	convert converter      // nil if the bytes are already in the form
	legal   columnar.Range // known if FormInt64 can hold values that the type cannot
	order   sortOrder
}

// sortOrder is how a type's statistics are ordered.
type sortOrder uint8

const (
	noOrder     sortOrder = iota
	signedOrder           // as the physical number, on which all writers agree
	typeOrder             // by the logical type, which early writers ignored
)

// readSchema returns the children of the schema's root, and the number of leaves below it.
func readSchema(schema []schemaElement) (columns []column, leaves int, err error) {
	if len(schema) == 0 || schema[0].Children <= 0 {
		return nil, 0, damaged("the schema has no columns")
	}
	rest := schema[1:]
	for range schema[0].Children {
		first, subtree := leaves, rest
		for pending := int64(1); pending > 0; rest = rest[1:] {
			if len(rest) == 0 || rest[0].Children < 0 {
				return nil, 0, damaged("the schema lacks columns that it claims")
			}
			pending += int64(rest[0].Children) - 1
			leaves += columnar.Count(rest[0].isLeaf())
		}
		columns = append(columns, newColumn(&subtree[0], first))
	}
	if len(rest) > 0 {
		return nil, 0, damaged("the schema has columns outside its root")
	}
	return columns, leaves, nil
}

func (e *schemaElement) isLeaf() bool { return e.Children == 0 && e.Physical.Valid }

func newColumn(e *schemaElement, leaf int) column {
	c := column{name: e.Name, leaf: leaf, optional: e.Repetition == format.Optional, physical: e.Physical.V}
	switch {
	case !e.isLeaf() || e.Repetition == format.Repeated:
		c.refusal = unsupported("its nested type, %s,", e.nestedName())
	case !c.optional && e.Repetition != format.Required:
		c.refusal = damaged("it is neither required, optional nor repeated")
	default:
		c.layout, c.refusal = e.layout()
	}
	return c
}

func (e *schemaElement) nestedName() string {
	switch e.annotation().(type) {
	case *format.ListType:
		return "LIST"
	case *format.MapType:
		return "MAP"
	case *format.VariantType:
		return "VARIANT"
	}
	if e.Repetition == format.Repeated {
		return "LIST"
	}
	return "STRUCT"
}

// intervalType is the one converted type that has no logical type.
type intervalType struct{}

func (intervalType) FieldID() int16 { return 9 }
func (intervalType) String() string { return "INTERVAL" }

var (
	millis = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros = format.TimeUnit{Value: &format.MicroSeconds{}}

	logicalOfConverted = map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.UTF8:            &format.StringType{},
		deprecated.Map:             &format.MapType{},
		deprecated.MapKeyValue:     &format.MapType{},
		deprecated.List:            &format.ListType{},
		deprecated.Enum:            &format.EnumType{},
		deprecated.Date:            &format.DateType{},
		deprecated.TimeMillis:      &format.TimeType{Unit: millis},
		deprecated.TimeMicros:      &format.TimeType{Unit: micros},
		deprecated.TimestampMillis: &format.TimestampType{Unit: millis},
		deprecated.TimestampMicros: &format.TimestampType{Unit: micros},
		deprecated.Uint8:           &format.IntType{BitWidth: 8},
		deprecated.Uint16:          &format.IntType{BitWidth: 16},
		deprecated.Uint32:          &format.IntType{BitWidth: 32},
		deprecated.Uint64:          &format.IntType{BitWidth: 64},
		deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true},
		deprecated.Int16:           &format.IntType{BitWidth: 16, IsSigned: true},
		deprecated.Int32:           &format.IntType{BitWidth: 32, IsSigned: true},
		deprecated.Int64:           &format.IntType{BitWidth: 64, IsSigned: true},
		deprecated.Json:            &format.JsonType{},
		deprecated.Bson:            &format.BsonType{},
		deprecated.Interval:        intervalType{},
	}
)

// annotation is the element's logical type, however it is written, or nil.
func (e *schemaElement) annotation() format.LogicalTypeValue {
	switch {
	case e.Logical.V.Value != nil || !e.Converted.Valid:
		return e.Logical.V.Value
	case e.Converted.V == deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale, Precision: e.Precision}
	}
	return logicalOfConverted[e.Converted.V]
}

func (e *schemaElement) layout() (layout, error) {
	stored, err := e.physicalLayout()
	if err != nil {
		return layout{}, err
	}
	annotation := e.annotation()
	if annotation == nil {
		if e.Logical.Valid || e.Converted.Valid {
			stored.order = noOrder // a type from the future, readable as what it is stored as
		}
		return stored, nil
	}
	l, ok := stored.annotated(annotation)
	if !ok {
		return layout{}, unsupported("its type, %s stored as %s,", annotation, e.Physical.V)
	}
	return l, nil
}

func (e *schemaElement) physicalLayout() (layout, error) {
	switch e.Physical.V {
	case format.Boolean:
		return layout{typ: columnar.TypeBoolean, form: columnar.FormInt32, width: 4, order: signedOrder}, nil
	case format.Int32:
		return layout{typ: columnar.TypeInteger, form: columnar.FormInt32, width: 4, order: signedOrder}, nil
	case format.Int64:
		return layout{typ: columnar.TypeBigInt, form: columnar.FormInt64, width: 8, order: signedOrder}, nil
	case format.Int96:
		return layout{width: int96Size}.as(columnar.TypeTimestamp, fromInt96), nil
	case format.Float:
		return layout{width: 4, order: signedOrder}.as(columnar.TypeFloat, fromFloat32), nil
	case format.Double:
		return layout{width: 8, order: signedOrder}.as(columnar.TypeDouble, nil), nil
	case format.ByteArray:
		return layout{order: typeOrder}.as(columnar.TypeBlob, nil), nil
	case format.FixedLenByteArray:
		if e.Length <= 0 {
			return layout{}, damaged("its values claim a length of %d", e.Length)
		}
		return layout{width: int(e.Length), order: typeOrder}.as(columnar.TypeBlob, fromFixedBytes), nil
	}
	return layout{}, unsupported("its physical type, number %d,", int32(e.Physical.V))
}

// as is l converted to the flat form of t.
func (l layout) as(t columnar.Type, convert converter) layout {
	l.typ, l.form, l.convert = t, t.Form(), convert
	return l
}

// narrowedTo is l, a layout of INT32 or INT64, read as the integers of type t.
func (l layout) narrowedTo(t columnar.Type) layout {
	if l.form == columnar.FormInt32 {
		l.form, l.convert = columnar.FormInt64, fromInt32
	}
	lo, hi := t.Limits()
	l.typ, l.legal = t, columnar.Between(lo.Clamp64(), hi.Clamp64())
	return l
}

// annotated gives a physical layout its logical type, and reports whether they go together.
func (l layout) annotated(annotation format.LogicalTypeValue) (layout, bool) {
	isBytes := l.typ == columnar.TypeBlob
	switch a := annotation.(type) {
	case *format.NullType:
		return l, true
	case *format.StringType, *format.EnumType, *format.JsonType:
		l.typ = columnar.TypeVarchar
		return l, isBytes
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		l.order = noOrder
		return l, isBytes
	case *format.UUIDType:
		return l.as(columnar.TypeUUID, fromUUID), isBytes && l.width == 16
	case *format.Float16Type:
		return l.as(columnar.TypeFloat, fromFloat16), isBytes && l.width == 2
	case intervalType:
		l.order = noOrder
		return l.as(columnar.TypeInterval, fromInterval), isBytes && l.width == intervalSize
	case *format.DateType:
		ok := l.typ == columnar.TypeInteger
		l.typ = columnar.TypeDate
		return l, ok
	case *format.IntType:
		return l.integer(a)
	case *format.DecimalType:
		return l.decimal(int(a.Precision), int(a.Scale))
	case *format.TimeType:
		l.legal = columnar.Between(0, columnar.MicrosPerDay)
		return l.clock(columnar.TypeTime, a.Unit)
	case *format.TimestampType:
		if a.IsAdjustedToUTC {
			return l.clock(columnar.TypeTimestampTZ, a.Unit)
		}
		return l.clock(columnar.TypeTimestamp, a.Unit)
	}
	return l, false
}

// integer reads an unsigned integer as the next wider signed type.
func (l layout) integer(a *format.IntType) (layout, bool) {
	ok := l.typ == columnar.TypeInteger && a.BitWidth <= 32 || l.typ == columnar.TypeBigInt && a.BitWidth == 64
	if !a.IsSigned {
		l.order = typeOrder
	}
	switch *a {
	case format.IntType{BitWidth: 8, IsSigned: true}:
		return l.narrowedTo(columnar.TypeTinyInt), ok
	case format.IntType{BitWidth: 16, IsSigned: true}, format.IntType{BitWidth: 8}:
		return l.narrowedTo(columnar.TypeSmallInt), ok
	case format.IntType{BitWidth: 32, IsSigned: true}, format.IntType{BitWidth: 64, IsSigned: true}, format.IntType{BitWidth: 16}:
		return l, ok
	case format.IntType{BitWidth: 32}:
		return l.as(columnar.TypeBigInt, fromUint32), ok
	case format.IntType{BitWidth: 64}:
		return l.as(columnar.TypeHugeInt, fromUint64), ok
	}
	return l, false
}

func (l layout) decimal(precision, scale int) (layout, bool) {
	if precision < 1 || precision > columnar.MaxPrecision || scale < 0 || scale > precision {
		return l, false
	}
	t := columnar.Decimal(precision, scale)
	if l.typ != columnar.TypeBlob {
		return l.narrowedTo(t), l.typ.IsInteger()
	}
	if l.width == 0 {
		l.width = decimalSize
	}
	return l.as(t, fromBigEndian), true
}

func (l layout) clock(t columnar.Type, unit format.TimeUnit) (layout, bool) {
	if unit.Value == nil {
		return l, false
	}
	switch unit.Value.Duration() {
	case time.Millisecond:
		return l.as(t, fromMillis), l.typ.IsInteger()
	case time.Microsecond:
		return l.as(t, nil), l.typ == columnar.TypeBigInt
	}
	return l.as(t, fromNanos), l.typ == columnar.TypeBigInt
}
