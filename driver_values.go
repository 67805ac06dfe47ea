package volley

import (
	"database/sql/driver"
	"slices"
	"time"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/columnar/calendar"
)

// converter turns Arrow columns into driver values, with a few allocations for a column and none for a row.
type converter struct {
	text []byte
	ends []int32
}

func (c *converter) convert(out []driver.Value, t columnar.Type, column arrow.Array) {
	isNull := arrowio.Nulls(column)
	switch a := column.(type) {
	case *array.Boolean:
		for i := range out {
			out[i] = a.Value(i)
		}
	case *array.Int8:
		box(out, widen(a.Int8Values()))
	case *array.Int16:
		box(out, widen(a.Int16Values()))
	case *array.Int32:
		box(out, widen(a.Int32Values()))
	case *array.Int64:
		box(out, a.Int64Values())
	case *array.Float32:
		box(out, a.Float32Values())
	case *array.Float64:
		box(out, a.Float64Values())
	case *array.String:
		box(out, collect(len(out), a.Value))
	case *array.Binary:
		box(out, collect(len(out), func(row int) []byte { return slices.Clip(a.Value(row)) }))
	case *array.Date32:
		times(out, a.Date32Values(), calendar.InfiniteDate, midnight)
	case *array.Timestamp:
		times(out, a.TimestampValues(), calendar.InfiniteInstant, instant)
	default:
		if t.Kind == columnar.KindDecimal {
			t.Precision = t.Scale + 1 // room for a whole digit gives 0.5, where a cast may give .5
		}
		box(out, c.texts(len(out), arrowio.NewFormatter(t, column), isNull))
	}
	for row := 0; isNull != nil && row < len(out); row++ {
		if isNull(row) {
			out[row] = nil
		}
	}
}

func widen[T int8 | int16 | int32](narrow []T) []int64 {
	wide := make([]int64, len(narrow))
	for i, x := range narrow {
		wide[i] = int64(x)
	}
	return wide
}

func collect[T any](n int, value func(row int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

const secondsPerDay = calendar.MicrosPerDay / calendar.MicrosPerSecond

func midnight(date arrow.Date32) time.Time { return time.Unix(int64(date)*secondsPerDay, 0).UTC() }

func instant(t arrow.Timestamp) time.Time { return time.UnixMicro(int64(t)).UTC() }

// times gives the infinities as text, so that scanning one into a time.Time is an error.
func times[T arrow.Date32 | arrow.Timestamp](out []driver.Value, values []T, infinity T, convert func(T) time.Time) {
	box(out, collect(len(out), func(row int) time.Time { return convert(values[row]) }))
	for i, x := range values {
		switch x {
		case infinity:
			out[i] = "infinity"
		case -infinity:
			out[i] = "-infinity"
		}
	}
}

// texts prints n rows into pieces of one string.
func (c *converter) texts(n int, format arrowio.Formatter, isNull func(row int) bool) []string {
	c.text, c.ends = c.text[:0], append(c.ends[:0], 0)
	for row := range n {
		if isNull == nil || !isNull(row) {
			c.text = format(c.text, row)
		}
		c.ends = append(c.ends, int32(len(c.text)))
	}
	all := string(c.text)
	return collect(n, func(row int) string { return all[c.ends[row]:c.ends[row+1]] })
}

// box is out[i] = values[i] without the allocation for each: an interface is a type and a pointer
// to an unchanging value, and here it points into values, which must therefore never change.
// That is so for these types, which are not themselves pointers.
func box[T int64 | float32 | float64 | string | []byte | time.Time](out []driver.Value, values []T) {
	type words struct{ typ, value unsafe.Pointer }
	var zero T
	model := driver.Value(zero)
	typ := (*words)(unsafe.Pointer(&model)).typ
	for i := range out {
		*(*words)(unsafe.Pointer(&out[i])) = words{typ, unsafe.Pointer(&values[i])}
	}
}
