package volley

import (
	"database/sql/driver"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
)

var _ interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeLength
	driver.RowsColumnTypeNullable
	driver.RowsColumnTypePrecisionScale
	driver.RowsColumnTypeScanType
} = (*driverRows)(nil)

// driverRows turns a record at a time into Go values, a column at a time.
type driverRows struct {
	result    *Result
	values    []driver.Value // of the current record, column after column
	row, rows int
	converter converter
}

// newRows waits for the first record, so that a query that fails outright fails in Query.
func newRows(result *Result) (driver.Rows, error) {
	r := &driverRows{result: result}
	if err := r.load(); err != nil && !errors.Is(err, io.EOF) {
		result.close()
		return nil, err
	}
	return r, nil
}

func (r *driverRows) load() error {
	record, err := r.result.Next()
	if err != nil {
		return err
	}
	r.row, r.rows = 0, int(record.NumRows())
	size := r.rows * len(r.result.Fields)
	r.values = slices.Grow(r.values[:0], size)[:size]
	for i, column := range record.Columns() {
		r.converter.convert(r.values[i*r.rows:][:r.rows], r.result.Fields[i].Type, column)
	}
	return nil
}

func (r *driverRows) Next(dest []driver.Value) error {
	for r.row == r.rows {
		if err := r.load(); err != nil {
			return err
		}
	}
	for i := range dest {
		dest[i] = r.values[i*r.rows+r.row]
	}
	r.row++
	return nil
}

func (r *driverRows) Close() error {
	r.result.close()
	return nil
}

func (r *driverRows) Columns() []string {
	names := make([]string, len(r.result.Fields))
	for i, field := range r.result.Fields {
		names[i] = field.Name
	}
	return names
}

// ColumnTypeDatabaseTypeName leaves out a DECIMAL's parameters, as database/sql asks.
func (r *driverRows) ColumnTypeDatabaseTypeName(i int) string {
	return r.result.Fields[i].Type.Kind.String()
}

func (r *driverRows) ColumnTypeLength(i int) (length int64, ok bool) {
	if r.result.Fields[i].Type.Form() != columnar.FormString {
		return 0, false
	}
	return math.MaxInt64, true
}

// ColumnTypeNullable does not know: a result's fields do not say whether NULL can occur.
func (*driverRows) ColumnTypeNullable(int) (nullable, ok bool) { return true, false }

func (r *driverRows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.result.Fields[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == columnar.KindDecimal
}

func (r *driverRows) ColumnTypeScanType(i int) reflect.Type {
	switch r.result.Fields[i].Type.Kind {
	case columnar.KindNull:
		return reflect.TypeFor[any]()
	case columnar.KindBoolean:
		return reflect.TypeFor[bool]()
	case columnar.KindTinyInt, columnar.KindSmallInt, columnar.KindInteger, columnar.KindBigInt:
		return reflect.TypeFor[int64]()
	case columnar.KindFloat:
		return reflect.TypeFor[float32]()
	case columnar.KindDouble:
		return reflect.TypeFor[float64]()
	case columnar.KindBlob:
		return reflect.TypeFor[[]byte]()
	case columnar.KindDate, columnar.KindTimestamp, columnar.KindTimestampTZ:
		return reflect.TypeFor[time.Time]()
	}
	return reflect.TypeFor[string]()
}
