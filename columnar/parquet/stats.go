package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
)

// SplitStats is what the footer says of a column in a row group, as far as it is safe to prune by.
func (f *File) SplitStats(split, column int) columnar.Stats {
	c := &f.columns[column]
	if c.refusal != nil {
		return columnar.Stats{}
	}
	rows, stored := f.footer.RowGroups[split].Rows, &f.chunk(split, c).Meta.V.Stats
	s := columnar.Stats{
		NoNulls:  !c.optional || stored.Nulls.Valid && stored.Nulls.V == 0,
		AllNulls: c.optional && stored.Nulls.Valid && stored.Nulls.V == rows && rows > 0,
		Distinct: min(max(stored.Distinct, 0), rows),
	}
	if s.AllNulls {
		return s
	}
	lo, hi := f.storedBounds(c, stored)
	least, leastOK := c.bound(lo)
	greatest, greatestOK := c.bound(hi)
	if !leastOK || !greatestOK || least.Compare(greatest) > 0 {
		return s
	}
	if c.typ.IsFloat() && (!stored.NaNs.Valid || stored.NaNs.V != 0) {
		greatest.Float = math.NaN() // writers leave NaN, the highest float in SQL, out of their bounds
	}
	s.Bounded, s.Min, s.Max = true, least, greatest
	return s
}

// storedBounds picks the pair of bounds that is known to be in the type's order, if there is one.
func (f *File) storedBounds(c *column, s *statistics) (lo, hi []byte) {
	declared := c.leaf < len(f.footer.Orders)
	if declared {
		if order := f.footer.Orders[c.leaf]; !order.OfType.Valid && (!order.IEEE754.Valid || !c.typ.IsFloat()) {
			return nil, nil
		}
	}
	switch {
	case c.order == signedOrder && (s.Min == nil || s.Max == nil):
		return s.SignedMin, s.SignedMax
	case c.order == signedOrder:
		return s.Min, s.Max
	case c.typ.Kind == columnar.KindDecimal && strings.HasPrefix(f.footer.CreatedBy, "parquet-cpp version"):
		return nil, nil // this writer declared the right order but compared such decimals wrongly
	case c.order == typeOrder && declared:
		return s.Min, s.Max
	}
	return nil, nil
}

// bound decodes a stored bound and reports whether it is usable. A string's may have been
// shortened, but is a bound still.
func (c *column) bound(stored []byte) (columnar.Value, bool) {
	switch {
	case stored == nil:
		return columnar.Value{}, false
	case c.form == columnar.FormString:
		return columnar.Value{Type: c.typ, Text: string(stored)}, c.checkText(stored) == nil
	case c.physical == format.Boolean && len(stored) == 1:
		return columnar.BoolValue(stored[0] != 0), true
	case c.hasVaryingDecimals():
		var extended [decimalSize]byte
		if len(stored) == 0 || !signExtend(&extended, stored) {
			return columnar.Value{}, false
		}
		stored = extended[:]
	}
	one := columnar.Vector{Type: c.typ, Form: c.form, Len: 1, Data: make([]byte, c.form.Size(1))}
	plain := plainValues{&c.layout, stored}
	if c.physical == format.Boolean || len(stored) != c.width || plain.read(one.Data, 1) != nil {
		return columnar.Value{}, false
	}
	_, err := c.measure(one.Data)
	value := one.Value(0)
	return value, err == nil && !math.IsNaN(value.Float)
}

// Stats merges the statistics of the row groups.
func (f *File) Stats(column int) columnar.Stats {
	rows := columnar.RowCount(f)
	if f.columns[column].refusal != nil || rows == 0 {
		return columnar.Stats{}
	}
	all := columnar.Stats{NoNulls: true, AllNulls: true}
	largest, ascending := 0, true
	for split := range f.Splits() {
		if f.SplitRows(split) == 0 {
			continue
		}
		if f.SplitRows(split) > f.SplitRows(largest) {
			largest = split
		}
		s := f.SplitStats(split, column)
		switch {
		case s.AllNulls:
		case all.AllNulls: // these are the first values
			all.Bounded, all.Min, all.Max = s.Bounded, s.Min, s.Max
		case all.Bounded && s.Bounded:
			ascending = ascending && all.Max.Compare(s.Min) <= 0 && all.Max.Compare(s.Max) < 0
			if s.Min.Compare(all.Min) < 0 {
				all.Min = s.Min
			}
			if s.Max.Compare(all.Max) > 0 {
				all.Max = s.Max
			}
		default:
			all.Bounded, all.Min, all.Max = false, columnar.Value{}, columnar.Value{}
		}
		all.NoNulls, all.AllNulls = all.NoNulls && s.NoNulls, all.AllNulls && s.AllNulls
	}
	// One row group has seen most values, unless they seldom repeat or each group has its own.
	sampled := int64(f.SplitRows(largest))
	if all.Distinct = f.distinct(largest, column); all.Distinct > sampled/2 || ascending && all.Bounded {
		all.Distinct = int64(float64(all.Distinct) / float64(sampled) * float64(rows))
	}
	return all
}

// distinct is the number of distinct values in a chunk, or zero if that is not cheap to learn.
func (f *File) distinct(split, column int) int64 {
	if counted := f.SplitStats(split, column).Distinct; counted > 0 {
		return counted
	}
	chunk := f.chunk(split, &f.columns[column])
	coded := false
	for _, pages := range chunk.Meta.V.PageEncodings {
		if pages.PageType != format.DictionaryPage {
			if coded = isDictionary(pages.Encoding); !coded {
				break
			}
		}
	}
	// A damaged header is left for the scan to report.
	pages := pageReader{file: f, mem: new(columnar.Lease), thrift: newThriftDecoder()}
	if !coded || pages.start(chunk) != nil || pages.advance() != nil {
		return 0
	}
	return int64(min(max(int(pages.header.Dictionary.V.NumValues), 0), f.SplitRows(split)))
}
