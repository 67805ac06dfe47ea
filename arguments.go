package volley

import (
	"database/sql/driver"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/sql"
)

// bind deals the arguments out to the statements' parameters. Every one must be used.
func bind(statements []sql.Parsed, args []driver.NamedValue) ([][]columnar.Value, error) {
	positional, named, err := convertArguments(args)
	if err != nil {
		return nil, err
	}
	bound, unused, needed := make([][]columnar.Value, len(statements)), maps.Clone(named), 0
	for i, statement := range statements {
		if statement.ParamNames == nil {
			if needed += statement.Params; needed <= len(positional) {
				bound[i] = positional[needed-statement.Params : needed : needed]
			}
		}
		for _, name := range statement.ParamNames {
			value, ok := named[strings.ToLower(name)]
			if !ok {
				return nil, errorf(InvalidError, "no argument is named %q, as the parameter $%s needs", name, name)
			}
			bound[i] = append(bound[i], value)
			delete(unused, strings.ToLower(name))
		}
	}
	if len(unused) > 0 {
		name := slices.Sorted(maps.Keys(unused))[0]
		return nil, errorf(InvalidError, "an argument is named %q, but there is no parameter $%s", name, name)
	}
	if needed != len(positional) {
		return nil, errorf(InvalidError, "wrong number of arguments: the SQL takes %d by position, but got %d", needed, len(positional))
	}
	return bound, nil
}

// convertArguments keys the named arguments by their names in lower case.
func convertArguments(args []driver.NamedValue) (positional []columnar.Value, named map[string]columnar.Value, err error) {
	positional = make([]columnar.Value, 0, len(args))
	for _, arg := range args {
		value, err := sqlValue(arg.Value)
		if err != nil {
			label := strconv.Itoa(arg.Ordinal)
			if arg.Name != "" {
				label = strconv.Quote(arg.Name)
			}
			return nil, nil, errorf(DataError, "argument %s: %w", label, err)
		}
		if arg.Name == "" {
			positional = append(positional, value)
			continue
		}
		name := strings.ToLower(arg.Name)
		if _, taken := named[name]; taken {
			return nil, nil, errorf(InvalidError, "two arguments are named %q", arg.Name)
		}
		if named == nil {
			named = map[string]columnar.Value{}
		}
		named[name] = value
	}
	return positional, named, nil
}

var null = columnar.NullValue(columnar.TypeNull)

func sqlValue(arg any) (columnar.Value, error) {
	if v := reflect.ValueOf(arg); v.Kind() == reflect.Pointer && v.IsNil() {
		if _, ok := arg.(driver.Valuer); !ok {
			return null, nil
		}
	}
	switch x := arg.(type) {
	case nil:
		return null, nil
	case bool:
		return columnar.BoolValue(x), nil
	case int64:
		return columnar.IntValue(columnar.TypeBigInt, x), nil
	case float32:
		return columnar.Value{Type: columnar.TypeFloat, Float: float64(x)}, nil
	case float64:
		return columnar.DoubleValue(x), nil
	case string:
		if !utf8.ValidString(x) {
			return null, errorf(DataError, "the string is not valid UTF-8; pass bytes as []byte")
		}
		return columnar.TextValue(x), nil
	case []byte:
		return columnar.Value{Type: columnar.TypeBlob, Null: x == nil, Text: string(x)}, nil
	case time.Time:
		return instantValue(x)
	case time.Duration:
		return columnar.Value{Type: columnar.TypeInterval, Interval: columnar.Interval{Micros: x.Microseconds()}}, nil
	case *big.Int:
		return hugeValue(x)
	}
	return indirectValue(arg)
}

// indirectValue converts Valuers, pointers, and the types that are defined on basic ones.
func indirectValue(arg any) (columnar.Value, error) {
	_, isValuer := arg.(driver.Valuer)
	switch v := reflect.ValueOf(arg); {
	case isValuer:
	case v.Kind() == reflect.Pointer:
		return sqlValue(v.Elem().Interface())
	case v.CanUint() && int64(v.Uint()) < 0:
		return columnar.Value{Type: columnar.TypeHugeInt, Int: columnar.Int128{Lo: v.Uint()}}, nil
	}
	basic, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return null, err
	}
	if reflect.TypeOf(basic) == reflect.TypeOf(arg) {
		// database/sql passes its decimal interface through, and that would never become basic.
		return null, errorf(DataError, "unsupported type %T", arg)
	}
	return sqlValue(basic)
}

func instantValue(t time.Time) (columnar.Value, error) {
	clock := calendar.FloorMod(t.Unix(), secondsPerDay)*calendar.MicrosPerSecond + int64(t.Nanosecond())/int64(time.Microsecond)
	micros, ok := calendar.Join(calendar.FloorDiv(t.Unix(), secondsPerDay), clock)
	if !ok {
		return null, errorf(DataError, "the year %d is out of range for a timestamp", t.Year())
	}
	return columnar.IntValue(columnar.TypeTimestampTZ, micros), nil
}

func hugeValue(x *big.Int) (columnar.Value, error) {
	n, ok := literal.ParseInt128(x.String())
	if !ok {
		return null, errorf(DataError, "%v is out of range for HUGEINT", x)
	}
	return columnar.Value{Type: columnar.TypeHugeInt, Int: n}, nil
}
