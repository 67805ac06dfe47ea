package order

import (
	"bytes"
	"math"

	"github.com/volleysql/volley/columnar"
)

// bounds is a few sorted rows, normalised so that others can be placed among them.
// It is only read once set.
type bounds struct {
	count  int
	levels []level
	arena  *columnar.Arena
	// ends has, for each bound, the end of the run of bounds that tie with it on every key.
	ends []int32
}

// level is one part of one key of the bounds.
type level struct {
	key      Key
	part     part
	hasNulls bool
	values   []int64           // for every part but partText
	views    []columnar.String // for partText; empty for NULL
	stem     []byte            // for the partLead of text: what every bound starts with
	ends     []int32           // as bounds.ends, for ties on the levels before this one
}

// set makes the bounds a copy of the given rows, which are in order and at least one. Key i is
// read from column(i).
func (b *bounds) set(scratch *columnar.Scratch, keys []Key, column func(key int) *columnar.Vector, rows []int32) {
	mem := scratch.Lease()
	if b.arena == nil {
		b.arena = columnar.NewArena(mem)
	}
	b.arena.Reset()
	b.count = len(rows)
	b.ends = columnar.Extend(mem, b.ends[:0], b.count, int32(b.count))
	at := 0
	for i, key := range keys {
		v := scratch.Flat(column(i), rows)
		// The lead comes first and has NULLs at its far end, so that it alone places most rows.
		parts := []part{partLead, partNull}
		if exact := exactParts(v.Type.Form()); exact[0] != partLead {
			parts = append(parts, exact...)
		}
		for _, p := range parts {
			if at == len(b.levels) {
				b.levels = append(b.levels, level{key: key, part: p})
			}
			l := &b.levels[at]
			l.ends = columnar.Reuse(mem, l.ends, b.count)
			copy(l.ends, b.ends)
			l.set(mem, v)
			b.arena.Adopt(l.views)
			l.splitTies(b.ends)
			at++
		}
	}
}

func (l *level) set(mem *columnar.Lease, v *columnar.Vector) {
	l.hasNulls = v.Valid != nil && v.Valid.Count(v.Len) < v.Len
	if l.part == partText {
		l.views = columnar.Reuse(mem, l.views, v.Len)
		copy(l.views, v.Strings())
		coverNulls(l.views, v.Valid, columnar.String{})
		return
	}
	if l.part == partLead && v.Form == columnar.FormString {
		l.findStem(mem, v)
	}
	l.values = columnar.Reuse(mem, l.values, v.Len)
	l.encode(l.values, v)
}

func (l *level) findStem(mem *columnar.Lease, v *columnar.Vector) {
	var stem []byte
	found := false
	for i := range v.Len {
		switch text := v.Strings()[i].Bytes(); {
		case v.IsNull(i):
		case found:
			stem = stem[:sharedLen(stem, text)]
		default:
			stem, found = text, true
		}
	}
	l.stem = columnar.Reuse(mem, l.stem, len(stem))
	copy(l.stem, stem)
}

// splitTies cuts the runs in ends where this level tells bounds apart.
func (l *level) splitTies(ends []int32) {
	for i := len(ends) - 2; i >= 0; i-- {
		if l.part == partText && l.views[i].Equal(&l.views[i+1]) || l.part != partText && l.values[i] == l.values[i+1] {
			ends[i] = min(ends[i], ends[i+1])
		} else {
			ends[i] = int32(i + 1)
		}
	}
}

// encode sets out to what the rows of v, which is flat, have at this level.
func (l *level) encode(out []int64, v *columnar.Vector) {
	if l.part == partLead && v.Form == columnar.FormString {
		l.encodeText(out, v.Strings())
	} else {
		l.key.encode(out, v, l.part)
	}
	if l.part != partNull {
		coverNulls(out, v.Valid, math.MaxInt64^-int64(columnar.Count(l.key.NullsFirst)))
	}
}

// encodeText takes the eight bytes after the stem. A string without the stem is beyond all
// the bounds, on one side or the other.
func (l *level) encodeText(out []int64, views []columnar.String) {
	stem, flip := l.stem, l.key.flip()
	// A view's prefix often shows that it lacks the stem, without a look at its bytes.
	mask := ^uint32(math.MaxUint32 >> (8 * min(len(stem), 4)))
	prefix := uint32(wordAt(stem, 0) >> 32)
	for i := range views {
		side := columnar.Count(views[i].Prefix()&mask > prefix) - columnar.Count(views[i].Prefix()&mask < prefix)
		if side == 0 && len(stem) > 0 {
			text := views[i].Bytes()
			side = bytes.Compare(text[:min(len(text), len(stem))], stem)
		}
		if side == 0 {
			out[i] = int64(wordAt(views[i].Bytes(), len(stem))) ^ math.MinInt64 ^ flip
		} else {
			out[i] = math.MaxInt64 ^ int64(side>>1) ^ flip
		}
	}
}
