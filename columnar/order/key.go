// Package order puts rows in SQL's order: [Sorter] sorts a block, [Splitter] cuts rows into
// ranges that tasks sort apart, [TopN] keeps the first few, and [Boundaries] finds where
// sorted keys change.
//
// All of them work on normalised keys: each key column becomes a few parts, most of them
// integers that order as the rows do, and a part is looked at only for the rows that earlier
// parts left tied. Rows that tie on every key keep their input order.
//
// Nothing here starts a goroutine. Long work calls the given poll function, which may be nil,
// every few tens of thousands of rows, and stops with the error that it returns.
package order

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
)

// Key is a column to order by. NullsFirst holds whichever the direction.
type Key struct {
	Column                 int
	Descending, NullsFirst bool
}

// part is one aspect of a key's value.
type part uint8

const (
	partNull part = iota // whether it is NULL
	partLead             // 64 bits that never contradict the order, and settle it for 64-bit forms
	partHigh             // the halves of a 128-bit integer, or of an interval's span
	partLow
	partText // the bytes of a string, which are not encoded as integers
)

// exactParts lists what settles the order of two values of the given flat form, if neither is NULL.
func exactParts(form columnar.Form) []part {
	switch form {
	case columnar.FormString:
		return textParts
	case columnar.FormInt128, columnar.FormInterval:
		return wideParts
	}
	return wordParts
}

var (
	textParts = []part{partText}
	wideParts = []part{partHigh, partLow}
	wordParts = []part{partLead}
)

// encode sets out to one part of each row of v, which is flat, as integers that ascend in k's
// order. It takes no notice of NULLs but in partNull, and of strings nothing else.
func (k Key) encode(out []int64, v *columnar.Vector, p part) {
	out = out[:v.Len]
	flip := k.flip()
	switch {
	case p == partNull:
		for i := range out {
			out[i] = int64(columnar.Count(v.IsNull(i) != k.NullsFirst))
		}
	case v.Form == columnar.FormFloat64:
		for i, f := range v.Float64s() {
			out[i] = columnar.FloatKey(f) ^ flip
		}
	case v.Form == columnar.FormInt128:
		for i, x := range v.Int128s() {
			out[i] = p.of(x) ^ flip
		}
	case v.Form == columnar.FormInterval:
		for i, x := range v.Intervals() {
			out[i] = p.of(x.Span()) ^ flip
		}
	case p == partLead:
		for i, x := range v.Int64s() {
			out[i] = x ^ flip
		}
	default:
		for i, x := range v.Int64s() {
			out[i] = p.of(columnar.Wide(x)) ^ flip
		}
	}
}

// flip is what to XOR with an integer that ascends with the value, so that it ascends in k's order.
func (k Key) flip() int64 { return -int64(columnar.Count(k.Descending)) }

func (p part) of(x columnar.Int128) int64 {
	switch p {
	case partHigh:
		return x.Hi
	case partLow:
		return x.Int64() ^ math.MinInt64
	}
	return x.Clamp64()
}

// coverNulls sets the elements that are not valid to cover.
func coverNulls[T columnar.Element](values []T, valid columnar.Bitmap, cover T) {
	for w, word := range valid {
		for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
			if row := 64*w + bits.TrailingZeros64(nulls); row < len(values) {
				values[row] = cover
			}
		}
	}
}

// wordAt is the eight bytes of b from offset on, padded with zeros, as a number that sorts as they do.
func wordAt(b []byte, offset int) uint64 {
	switch rest := len(b) - offset; {
	case rest >= 8:
		return binary.BigEndian.Uint64(b[offset:])
	case len(b) >= 8:
		return binary.BigEndian.Uint64(b[len(b)-8:]) << (8 * uint(8-rest))
	}
	var word uint64
	for i, c := range b[offset:] {
		word |= uint64(c) << (56 - 8*uint(i))
	}
	return word
}

// sharedLen is the length of the longest common prefix of a and b.
func sharedLen(a, b []byte) int {
	n := min(len(a), len(b))
	if bytes.Equal(a[:n], b[:n]) {
		return n
	}
	for at := 0; ; at += 8 {
		if diff := wordAt(a, at) ^ wordAt(b, at); diff != 0 {
			return at + bits.LeadingZeros64(diff)/8
		}
	}
}
