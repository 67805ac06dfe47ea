package band

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/order"
)

// scale maps values to int64s that compare with those of one column's values as they do.
// Integers and floats have such ordinals of their own. Wider values are placed among the
// column's: at an odd number if they are there, and otherwise at the even one between.
type scale struct{ sorted *columnar.Vector }

func newScale(mem *columnar.Lease, poll func() error, v *columnar.Vector) (*scale, error) {
	if v.Type.Form().Size(1) == 8 {
		return &scale{}, nil
	}
	scratch := mem.Pool().Lease()
	defer scratch.Release()
	// The slots of NULLs hold some value, which may as well have a place.
	all, block := *v, columnar.NewBlock([]columnar.Type{v.Type}, scratch, nil)
	all.Valid = nil
	block.Append(&columnar.Batch{Len: v.Len, Cols: []columnar.Column{{Vec: &all}}})
	rows, err := order.NewSorter(scratch, []order.Key{{}}).Sort(block, poll)
	if err != nil {
		return nil, err
	}
	return &scale{columnar.NewScratch(mem).Full(&all, rows)}, nil
}

// ordinals maps v, which is in the form of its type.
func (s *scale) ordinals(out []int64, v *columnar.Vector) {
	switch v.Form {
	case columnar.FormInt64:
		copy(out, v.Int64s())
	case columnar.FormFloat64:
		for i, f := range v.Float64s() {
			out[i] = columnar.FloatKey(f)
		}
	case columnar.FormInt128:
		place(out, v, s.sorted, columnar.Int128.Compare)
	case columnar.FormInterval:
		place(out, v, s.sorted, func(a, b columnar.Interval) int { return a.Span().Compare(b.Span()) })
	default:
		place(out, v, s.sorted, func(a, b columnar.String) int { return a.Compare(&b) })
	}
}

func place[T columnar.Element](out []int64, v, sorted *columnar.Vector, compare func(a, b T) int) {
	known := columnar.Values[T](sorted)
	for i, value := range columnar.Values[T](v) {
		at, found := slices.BinarySearchFunc(known, value, compare)
		out[i] = int64(2*at + columnar.Count(found))
	}
}
