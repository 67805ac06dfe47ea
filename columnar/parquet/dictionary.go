package parquet

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// maxSharedDictionary is the most bytes of strings and views that are copied to the Go heap
// to be handed on with their codes. Strings from a larger dictionary are looked up.
const maxSharedDictionary = 4 << 20

// dictionary is the values that a chunk's codes stand for, in the column's form.
type dictionary struct {
	form    columnar.Form
	size    int // entries, none if the chunk has no dictionary
	entries buffer
	text    buffer // behind the entries, if they are strings that are not shared
	bounds  columnar.Range
	shared  *columnar.Dictionary
}

func (d *dictionary) forget() { d.size, d.shared, d.bounds = 0, nil, columnar.Range{} }

// load decodes n PLAIN values.
func (d *dictionary) load(mem *columnar.Lease, l *layout, plain []byte, n int) error {
	leastWidth := l.width
	if leastWidth == 0 {
		leastWidth = 4
	}
	if n > len(plain)/leastWidth {
		return errValuesEnd()
	}
	share := l.form == columnar.FormString && len(plain)+l.form.Size(n) <= maxSharedDictionary
	if l.form == columnar.FormString && !share {
		plain = append(d.text.resize(mem, len(plain))[:0], plain...)
	}
	values := plainValues{l, plain}
	if err := values.read(d.entries.resize(mem, l.form.Size(n)), n); err != nil || n == 0 {
		return err
	}
	d.form, d.size = l.form, n
	switch {
	case share:
		d.shared = columnar.NewDictionary(columnar.Reinterpret[columnar.String](d.entries))
		copy(columnar.Reinterpret[columnar.String](d.entries), d.shared.Entries)
	case l.form == columnar.FormInt32:
		ints := columnar.Reinterpret[int32](d.entries)
		d.bounds = columnar.Between(int64(slices.Min(ints)), int64(slices.Max(ints)))
	case l.form == columnar.FormInt64:
		d.bounds = columnar.Between(kernel.MinMax(columnar.Reinterpret[int64](d.entries)))
	}
	if l.legal.Known && !d.bounds.Within(l.legal) {
		return l.errOutOfRange()
	}
	return nil
}

// check returns an error unless every code has an entry. It overwrites mask.
func (d *dictionary) check(codes []int32, mask columnar.Bitmap) error {
	if d.size > 0 {
		if kernel.InRange(mask, codes, 0, int32(d.size-1)); mask.Count(len(codes)) == len(codes) {
			return nil
		}
	}
	return damaged("a code lies outside the dictionary of %d values", d.size)
}

// lookUp writes the values for s to the batch's data, given the batch's codes.
func (d *dictionary) lookUp(data []byte, codes []int32, s stretch) {
	switch d.form.Size(1) {
	case 4:
		lookUp[int32](data, d.entries, codes, s)
	case 8:
		lookUp[int64](data, d.entries, codes, s)
	default:
		lookUp[[2]uint64](data, d.entries, codes, s)
	}
}

func lookUp[T int32 | int64 | [2]uint64](data, entries []byte, codes []int32, s stretch) {
	out, values := columnar.Reinterpret[T](data), columnar.Reinterpret[T](entries)
	if s.wantsUnder(2) {
		for _, row := range s.wanted {
			out[row] = values[codes[row]]
		}
		return
	}
	out, codes = out[s.at:s.end()], codes[s.at:s.end()]
	i := 0
	for ; i+8 <= len(codes); i += 8 { // the compiler does not unroll
		o, c := (*[8]T)(out[i:i+8]), (*[8]int32)(codes[i:i+8])
		o[0], o[1], o[2], o[3] = values[c[0]], values[c[1]], values[c[2]], values[c[3]]
		o[4], o[5], o[6], o[7] = values[c[4]], values[c[5]], values[c[6]], values[c[7]]
	}
	columnar.Gather(out[i:], values, codes[i:])
}
