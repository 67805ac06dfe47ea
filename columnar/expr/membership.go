package expr

import (
	"cmp"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

const (
	bitmapSpan = 1 << 18 // a set of integers up to this far apart becomes a bitmap
	shortList  = 8       // a set up to this long is scanned, not searched
)

// membership is IN with a list of constants.
type membership struct {
	arg       *node
	set       *columnar.Vector // sorted
	bitmap    columnar.Bitmap
	base      int64
	flat, out *columnar.Scratch
}

func newMembership(f *frame, e *Expr) *membership {
	m := &membership{arg: f.compile(e.Args[0]), flat: columnar.NewScratch(f.mem), out: columnar.NewScratch(f.mem)}
	t, first, last := e.Args[0].Type, e.Set[0].Int.Int64(), e.Set[len(e.Set)-1].Int.Int64()
	if span := columnar.Between(first, last).Span(); t.Form() == columnar.FormInt64 && span < bitmapSpan {
		m.base, m.bitmap = first, columnar.Zeroed[uint64](f.mem, columnar.Words(int(span)+1))
		for _, v := range e.Set {
			m.bitmap.Set(int(v.Int.Int64() - first))
		}
		return m
	}
	set := columnar.NewScratch(f.mem)
	m.set = set.FromValues(t, e.Set)
	return m
}

func (m *membership) compute() (*columnar.Vector, error) {
	v, err := m.arg.eval()
	if err != nil {
		return nil, err
	}
	out := m.out.Reset(columnar.TypeBoolean, columnar.FormBits, v.Len)
	out.Valid = v.Valid
	mask := out.Bits()
	if m.bitmap == nil || v.Form == columnar.FormBits {
		v = m.flat.Full(v, nil)
	}
	switch {
	case m.bitmap != nil:
		function.InBitmap(mask, v, m.base, m.bitmap)
	case v.Form == columnar.FormInt64:
		set := m.set.Int64s()
		for i, x := range v.Int64s() {
			_, found := slices.BinarySearch(set, x)
			mask.Put(i, found)
		}
	case v.Form == columnar.FormFloat64:
		search(mask, v, m.set, func(a, b float64) int { return cmp.Compare(columnar.FloatKey(a), columnar.FloatKey(b)) })
	case v.Form == columnar.FormInt128:
		search(mask, v, m.set, columnar.Int128.Compare)
	case v.Form == columnar.FormInterval:
		search(mask, v, m.set, func(a, b columnar.Interval) int { return a.Span().Compare(b.Span()) })
	default:
		searchStrings(mask, v.Strings(), m.set.Strings())
	}
	return out, nil
}

func search[T columnar.Element](mask columnar.Bitmap, v, sorted *columnar.Vector, compare func(a, b T) int) {
	set := columnar.Values[T](sorted)
	for i, x := range columnar.Values[T](v) {
		_, found := slices.BinarySearchFunc(set, x, compare)
		mask.Put(i, found)
	}
}

func searchStrings(mask columnar.Bitmap, values, sorted []columnar.String) {
	for i := range values {
		x, set := &values[i], sorted
		for len(set) > shortList {
			if half := len(set) / 2; x.Compare(&set[half]) < 0 {
				set = set[:half]
			} else {
				set = set[half:]
			}
		}
		matches := 0
		for j := range set {
			matches += columnar.Count(x.Equal(&set[j]))
		}
		mask.Put(i, matches > 0)
	}
}
