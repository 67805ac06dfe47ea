package function

import (
	"maps"
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

var typeSpellings = map[columnar.Kind][]string{
	columnar.KindBoolean:  {"boolean", "bool", "logical"},
	columnar.KindTinyInt:  {"tinyint", "int1"},
	columnar.KindSmallInt: {"smallint", "int2", "int16", "short"},
	columnar.KindInteger:  {"integer", "int", "int4", "int32", "integral", "signed"},
	columnar.KindBigInt:   {"bigint", "int8", "int64", "long", "oid"},
	columnar.KindHugeInt:  {"hugeint", "int128"},
	columnar.KindDecimal:  {"decimal", "dec", "numeric"},
	columnar.KindFloat:    {"float", "float4", "real"},
	columnar.KindDouble:   {"double", "double precision", "float8"},
	columnar.KindVarchar: {
		"varchar", "text", "string", "char", "character", "bpchar", "nvarchar", "nchar", "char varying", "character varying",
		"nchar varying", "national char", "national character", "national char varying", "national character varying",
	},
	columnar.KindBlob:        {"blob", "bytea", "binary", "varbinary"},
	columnar.KindDate:        {"date"},
	columnar.KindTime:        {"time", "time without time zone"},
	columnar.KindTimestamp:   {"timestamp", "datetime", "timestamp_us", "timestamp_ntz", "timestamp without time zone"},
	columnar.KindTimestampTZ: {"timestamptz", "timestamp_ltz", "timestamp with time zone"},
	columnar.KindInterval:    {"interval"},
	columnar.KindUUID:        {"uuid", "guid"},
}

var unsupportedTypes = []string{
	"utinyint", "usmallint", "uinteger", "ubigint", "uhugeint", "uint8", "uint16", "uint32", "uint64", "uint128",
	"bignum", "varint", "bit", "bit varying", "bitstring", "timetz", "time with time zone", "time_ns",
	"timestamp_s", "timestamp_ms", "timestamp_ns", "timestamptz_ns",
	"array", "list", "map", "struct", "row", "tuple", "union", "enum", "json", "variant", "geometry",
}

// ParseType is the type with a lower-case name and the numbers that follow it in brackets.
func ParseType(name string, modifiers []int) (columnar.Type, error) {
	for kind, spellings := range typeSpellings {
		if slices.Contains(spellings, name) {
			return modifiedType(columnar.Type{Kind: kind}, name, modifiers)
		}
	}
	if slices.Contains(unsupportedTypes, name) || strings.HasSuffix(name, "]") {
		return columnar.Type{}, sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "the type %s is not supported", strings.ToUpper(name))
	}
	known := slices.Concat(slices.Collect(maps.Values(typeSpellings))...)
	slices.Sort(known)
	return columnar.Type{}, sqlerr.Errorf(sqlerr.Name, sqlerr.NoPos, "no type %q%s", name, sqlerr.Suggest(name, known))
}

func modifiedType(t columnar.Type, name string, modifiers []int) (columnar.Type, error) {
	const floatBits, doubleBits = 24, 53
	switch {
	case t.Kind == columnar.KindDecimal:
		return decimalType(modifiers)
	case len(modifiers) == 0, len(modifiers) == 1 && t == columnar.TypeVarchar: // a length limits nothing
		return t, nil
	case len(modifiers) == 1 && name == "float":
		if bits := modifiers[0]; bits < 1 || bits > doubleBits {
			return t, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "FLOAT has 1 to %d bits of precision, not %d", doubleBits, bits)
		} else if bits > floatBits {
			return columnar.TypeDouble, nil
		}
		return t, nil
	case len(modifiers) == 1 && t == columnar.TypeTimestamp:
		if places := modifiers[0]; places < 4 || places > 6 {
			return t, sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "the type TIMESTAMP(%d) is not supported; TIMESTAMP has microseconds", places)
		}
		return t, nil
	}
	return t, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "too many numbers in brackets after the type %s", strings.ToUpper(name))
}

func decimalType(modifiers []int) (columnar.Type, error) {
	precision, scale := 18, 3
	if len(modifiers) > 0 {
		precision, scale = modifiers[0], 0
	}
	if len(modifiers) > 1 {
		scale = modifiers[1]
	}
	if len(modifiers) > 2 || precision < 1 || precision > columnar.MaxPrecision || scale < 0 || scale > precision {
		return columnar.Type{}, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos,
			"DECIMAL takes a precision from 1 to %d and a scale no greater, not %v", columnar.MaxPrecision, modifiers)
	}
	return columnar.Decimal(precision, scale), nil
}
