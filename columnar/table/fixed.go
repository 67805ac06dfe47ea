package table

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// fixedEncoder gathers a column of any type but text.
type fixedEncoder struct {
	values columnar.Builder
	work   *workspace
}

func (e *fixedEncoder) append(col columnar.Column, _ int) bool {
	e.values.Append(col.Vec, col.Rows)
	return true
}

func (e *fixedEncoder) text() int { return 0 }

func (e *fixedEncoder) seal(c *chunk, mem *columnar.Lease) {
	v := e.values.Vector()
	c.setValidity(mem, v.Valid)
	switch v.Form {
	case columnar.FormInt64:
		coverNulls(v.Int64s(), c)
		e.sealInts(c, mem, v.Int64s())
	case columnar.FormFloat64:
		coverNulls(v.Float64s(), c)
		e.sealFloats(c, mem, v.Float64s())
	case columnar.FormInterval:
		coverNulls(v.Intervals(), c)
		e.sealIntervals(c, mem, v.Intervals())
	default:
		coverNulls(v.Int128s(), c)
		e.sealInt128s(c, mem, v.Int128s())
	}
	e.values.Reset()
}

// coverNulls fills the slots of c's NULLs with a value that occurs, so that what is measured
// of all slots is true of the values.
func coverNulls[T columnar.Element](values []T, c *chunk) {
	valid := c.vec.Valid
	if valid == nil {
		return
	}
	if c.stats.AllNulls {
		clear(values)
		return
	}
	first := slices.IndexFunc(valid, func(word uint64) bool { return word != 0 })
	cover := values[64*first+bits.TrailingZeros64(valid[first])]
	for w, word := range valid {
		for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
			if row := 64*w + bits.TrailingZeros64(nulls); row < len(values) {
				values[row] = cover
			}
		}
	}
}

func (e *fixedEncoder) sealInts(c *chunk, mem *columnar.Lease, values []int64) {
	bounds := columnar.Between(kernel.MinMax(values))
	c.storeInts(mem, values, bounds)
	c.setStats(columnar.IntValue(c.vec.Type, bounds.Min), columnar.IntValue(c.vec.Type, bounds.Max), trendOf(values))
	c.sketch = e.work.sketchInts(mem, values, bounds)
}

// narrowest is the smallest form that holds every integer in r.
func narrowest(r columnar.Range) columnar.Form {
	switch {
	case r.Within(columnar.Between(math.MinInt8, math.MaxInt8)):
		return columnar.FormInt8
	case r.Within(columnar.Between(math.MinInt16, math.MaxInt16)):
		return columnar.FormInt16
	case r.Within(columnar.Between(math.MinInt32, math.MaxInt32)):
		return columnar.FormInt32
	}
	return columnar.FormInt64
}

func (c *chunk) storeInts(mem *columnar.Lease, values []int64, bounds columnar.Range) {
	v := &c.vec
	v.Form, v.Range = narrowest(bounds), bounds
	v.Data = columnar.Alloc[byte](mem, v.Form.Size(v.Len))
	switch v.Form {
	case columnar.FormInt8:
		kernel.Narrow(columnar.Values[int8](v), values)
	case columnar.FormInt16:
		kernel.Narrow(columnar.Values[int16](v), values)
	case columnar.FormInt32:
		kernel.Narrow(columnar.Values[int32](v), values)
	default:
		copy(v.Int64s(), values)
	}
}

func (e *fixedEncoder) sealFloats(c *chunk, mem *columnar.Lease, values []float64) {
	c.vec.Form, c.vec.Data = columnar.FormFloat64, columnar.Reinterpret[byte](clone(mem, values))
	keys := columnar.Reinterpret[int64](values)
	for i, f := range values {
		keys[i] = columnar.FloatKey(f)
	}
	bounds := columnar.Between(kernel.MinMax(keys))
	c.setStats(floatOfKey(c.vec.Type, bounds.Min), floatOfKey(c.vec.Type, bounds.Max), trendOf(keys))
	c.sketch = e.work.sketchInts(mem, keys, bounds)
}

// floatOfKey undoes columnar.FloatKey.
func floatOfKey(t columnar.Type, key int64) columnar.Value {
	if key < 0 {
		return columnar.Value{Type: t, Float: -math.Float64frombits(uint64(-key))}
	}
	return columnar.Value{Type: t, Float: math.Float64frombits(uint64(key))}
}

func (e *fixedEncoder) sealIntervals(c *chunk, mem *columnar.Lease, values []columnar.Interval) {
	stored := clone(mem, values)
	c.vec.Form, c.vec.Data = columnar.FormInterval, columnar.Reinterpret[byte](stored)
	spans := columnar.Reinterpret[columnar.Int128](values)
	for i, v := range stored {
		spans[i] = v.Span()
	}
	e.measureWide(c, mem, spans)
}

func (e *fixedEncoder) sealInt128s(c *chunk, mem *columnar.Lease, values []columnar.Int128) {
	if slices.ContainsFunc(values, func(x columnar.Int128) bool { return !x.IsInt64() }) {
		c.vec.Form, c.vec.Data = columnar.FormInt128, columnar.Reinterpret[byte](clone(mem, values))
		e.measureWide(c, mem, values)
		return
	}
	ints := columnar.Reinterpret[int64](values)[:len(values)]
	for i, x := range values {
		ints[i] = x.Int64()
	}
	e.sealInts(c, mem, ints)
}

// measureWide gives c, whose values are stored and compare as keys do, its statistics. It overwrites keys.
func (e *fixedEncoder) measureWide(c *chunk, mem *columnar.Lease, keys []columnar.Int128) {
	least, greatest, t := 0, 0, alwaysRises
	for i := 1; i < len(keys); i++ {
		t = min(t, trend(keys[i].Compare(keys[i-1])))
		if keys[i].Less(keys[least]) {
			least = i
		} else if keys[greatest].Less(keys[i]) {
			greatest = i
		}
	}
	slots := c.vec
	slots.Valid = nil // a NULL's slot may be the first to hold a bound
	c.setStats(slots.Value(least), slots.Value(greatest), t)

	// A value that fits 64 bits folds to itself, since other segments may hold it in that form.
	folded := columnar.Reinterpret[int64](keys)[:len(keys)]
	for i, x := range keys {
		folded[i] = x.Int64() ^ int64(kernel.Hash(uint64(x.Hi^x.Int64()>>63)))
	}
	c.sketch = e.work.sketchInts(mem, folded, columnar.Between(kernel.MinMax(folded)))
}

// trend is the least result of comparing each row with the one before.
type trend int

const (
	falls trend = iota - 1
	neverFalls
	alwaysRises
)

func trendOf[T kernel.Int](values []T) trend {
	var buffer [columnar.BatchRows / 64]uint64
	mask, t := columnar.Bitmap(buffer[:]), alwaysRises
	for from := 1; from < len(values); from += columnar.BatchRows {
		rows := values[from:min(from+columnar.BatchRows, len(values))]
		if kernel.Less(mask, rows, values[from-1:]); mask.Count(len(rows)) > 0 {
			return falls
		}
		if kernel.Equal(mask, rows, values[from-1:]); mask.Count(len(rows)) > 0 {
			t = neverFalls
		}
	}
	return t
}
