package order

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// field is one part of one key, for every row of a block.
type field struct {
	values []int64 // ascending in the key's order
	base   int64   // the least of values
	bits   int     // the width of the greatest, less base

	isText bool
	views  []columnar.String // empty for NULL
	flip   int64
}

// pack puts width bits of each row's value, from bit drop up, into its word at bit shift.
// It clears the bits of the word that keep lacks.
func (f *field) pack(words []int64, drop, width, shift uint, rowMask, keep int64) {
	values, base, mask := f.values, f.base, uint64(1)<<width-1
	for i, w := range words {
		words[i] = w&keep | int64(uint64(values[w&rowMask]-base)>>(drop&63)&mask)<<(shift&63)
	}
}

// lengthBits hold how many bytes of a slice a string has, or one more if it goes on.
const lengthBits = 3

// textSlice is the bytes of a text field that one round packs: padded with zeros, and then
// their number, which tells padding from real zeros. The zero value is no slice.
type textSlice struct {
	offset, bytes int
	shift         uint
	flip          int64
}

// newTextSlice returns the longest slice that fits the free bits above the row number.
func newTextSlice(f *field, offset, free int, rowBits uint) textSlice {
	bytes := min((free-lengthBits)/8, 1<<lengthBits-2)
	width := 8*bytes + lengthBits
	return textSlice{offset, bytes, rowBits + uint(free-width), f.flip & (1<<width - 1)}
}

func (t textSlice) pack(words []int64, views []columnar.String, rowMask, keep int64) {
	for i, w := range words {
		b := views[w&rowMask].Bytes()
		key := int64(wordAt(b, t.offset)>>(uint(64-8*t.bytes)&63))<<lengthBits | int64(min(len(b)-t.offset, t.bytes+1))
		words[i] = w&keep | (key^t.flip)<<(t.shift&63)
	}
}

// ends reports whether the string that was packed into word ends within the slice.
func (t textSlice) ends(word int64) bool {
	return t.bytes > 0 && int((word>>t.shift^t.flip)&(1<<lengthBits-1)) <= t.bytes
}

// normalise makes the fields of block's keys, leaving out those that are the same in every row.
func (s *Sorter) normalise(block *columnar.Block) {
	s.fields = s.fields[:0]
	for i, key := range s.keys {
		v := block.Column(key.Column)
		present := 0 // a row that is not NULL
		if v.Valid != nil {
			word := max(0, slices.IndexFunc(v.Valid, func(w uint64) bool { return w != 0 }))
			if present = 64*word + bits.TrailingZeros64(v.Valid[word]); present >= v.Len || v.IsNull(present) {
				continue
			}
			s.addInts(v, -1, func(out []int64, rows *columnar.Vector) { key.encode(out, rows, partNull) })
		}
		switch {
		case v.Dict != nil && (v.Dict == s.ranks[i].dict || len(v.Dict.Entries) <= v.Len):
			ranks, flip := s.rank(&s.ranks[i], v.Dict), key.flip()
			s.addInts(v, present, func(out []int64, rows *columnar.Vector) {
				for i, code := range rows.Int64s() {
					out[i] = int64(ranks[code]) ^ flip
				}
			})
		case v.Type.Form() == columnar.FormString:
			s.addText(v, key)
		default:
			for _, p := range exactParts(v.Form) {
				s.addInts(v, present, func(out []int64, rows *columnar.Vector) { key.encode(out, rows, p) })
			}
		}
	}
}

// addField appends a field that still has the buffers of an earlier sort.
func (s *Sorter) addField() *field {
	s.fields = slices.Grow(s.fields, 1)[:len(s.fields)+1]
	return &s.fields[len(s.fields)-1]
}

// addInts adds the field that encode makes of v. Unless present is negative, NULLs take the
// value of that row, so that they tie and do not widen the range.
func (s *Sorter) addInts(v *columnar.Vector, present int, encode func(out []int64, rows *columnar.Vector)) {
	f := s.addField()
	f.isText, f.values = false, columnar.Reuse(s.mem, f.values, v.Len)
	covered := present >= 0 && v.Valid != nil
	var cover int64
	if covered {
		encode(f.values[:1], s.scratch.Window(v, present, 1))
		cover = f.values[0]
	}
	bounds := columnar.Between(math.MaxInt64, math.MinInt64)
	for from, to := range s.steps(v.Len, columnar.BatchRows) {
		out, rows := f.values[from:to], s.scratch.Window(v, from, to-from)
		if encode(out, rows); covered {
			coverNulls(out, rows.Valid, cover)
		}
		bounds = bounds.Union(columnar.Between(kernel.MinMax(out)))
	}
	if f.base, f.bits = bounds.Min, bits.Len64(bounds.Span()); f.bits == 0 {
		s.fields = s.fields[:len(s.fields)-1]
	}
}

func (s *Sorter) addText(v *columnar.Vector, key Key) {
	f := s.addField()
	f.isText, f.flip, f.views = true, key.flip(), columnar.Reuse(s.mem, f.views, v.Len)
	for from, to := range s.steps(v.Len, columnar.BatchRows) {
		out, rows := f.views[from:to], s.scratch.Window(v, from, to-from)
		if v.Dict == nil {
			copy(out, rows.Strings())
		} else {
			for i, code := range rows.Int64s() {
				out[i] = v.Dict.Entries[code]
			}
		}
		coverNulls(out, rows.Valid, columnar.String{})
	}
}

// ranking is the place in order of each entry of a dictionary. Equal entries have one rank.
type ranking struct {
	dict    *columnar.Dictionary
	ranks   []int32
	entries *columnar.Block
	sorter  *Sorter
}

// rank returns the ranks of dict's entries, which r remembers.
func (s *Sorter) rank(r *ranking, dict *columnar.Dictionary) []int32 {
	if r.dict == dict {
		return r.ranks
	}
	if r.sorter == nil {
		r.entries = columnar.NewBlock([]columnar.Type{columnar.TypeBlob}, s.mem, nil)
		r.sorter = NewSorter(s.mem, []Key{{}})
	}
	entries := dict.Entries
	r.dict, r.ranks = nil, columnar.Reuse(s.mem, r.ranks, len(entries))
	r.entries.Reset()
	r.entries.Append(&columnar.Batch{Len: len(entries), Cols: []columnar.Column{{Vec: &columnar.Vector{
		Type: columnar.TypeBlob, Form: columnar.FormString, Len: len(entries), Data: columnar.Reinterpret[byte](entries),
	}}}})
	var order []int32
	if s.err == nil {
		order, s.err = r.sorter.Sort(r.entries, s.poll)
	}
	var rank int32
	for i, code := range order {
		if i > 0 && !entries[code].Equal(&entries[order[i-1]]) {
			rank++
		}
		r.ranks[code] = rank
	}
	if s.err == nil {
		r.dict = dict
	}
	return r.ranks
}
