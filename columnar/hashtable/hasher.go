// Package hashtable finds rows by key, a batch at a time: [Groups] numbers distinct keys,
// a [JoinTable] lists the rows that have a key, and a [KeyFilter] tells which keys may be there.
//
// All reduce a row's key to one 64-bit word. Where the columns' ranges allow, the word is the
// key itself, packed, and often an index into an array. Otherwise it is a hash, and the few
// candidates that it finds are checked column by column.
package hashtable

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
)

const nullHash = 0x5bd1e9955bd1e995

// stringSeed differs between processes, so that nobody can prepare colliding strings.
var stringSeed = rand.Uint64()

// Hasher hashes rows for one task. A hash depends on the values alone, never on their forms.
type Hasher struct {
	mem          *columnar.Lease
	hashes, part []uint64
	flat         *columnar.Scratch
	dictionaries []entryHashes // by column
}

type entryHashes struct {
	dict   *columnar.Dictionary
	met    int // rows of dict so far
	hashes []uint64
}

// NewHasher returns a hasher for keys of the given number of columns.
func NewHasher(mem *columnar.Lease, columns int) *Hasher {
	return &Hasher{mem: mem, flat: columnar.NewScratch(mem), dictionaries: make([]entryHashes, columns)}
}

// Hash returns the hashes of n rows, valid until the next call.
func (h *Hasher) Hash(keys []*columnar.Vector, n int) []uint64 {
	h.hashes = columnar.Reuse(h.mem, h.hashes, n)
	if len(keys) == 0 {
		clear(h.hashes)
	}
	for i, v := range keys {
		switch {
		case i == 0:
			h.column(h.hashes, v, i)
		case v.Form <= columnar.FormInt64 && v.Dict == nil && v.Valid == nil:
			kernel.CombineInts(h.hashes, h.flat.Widen(v, nil).Int64s())
		default:
			h.part = columnar.Reuse(h.mem, h.part, n)
			h.column(h.part, v, i)
			for row, part := range h.part {
				h.hashes[row] = kernel.Combine(h.hashes[row], part)
			}
		}
	}
	return h.hashes
}

func (h *Hasher) column(out []uint64, v *columnar.Vector, position int) {
	if entries := h.entryHashes(v, position); entries != nil {
		for i, code := range h.flat.Widen(v, nil).Int64s() {
			out[i] = entries[code]
		}
	} else {
		hashFlat(out, h.flat.Flat(v, nil))
	}
	replaceNulls(out, v.Valid, nullHash)
}

// entryHashes returns the hashes of v's dictionary, once that is less work than hashing rows.
func (h *Hasher) entryHashes(v *columnar.Vector, position int) []uint64 {
	if v.Dict == nil {
		return nil
	}
	e := &h.dictionaries[position]
	if e.dict != v.Dict {
		*e = entryHashes{dict: v.Dict, hashes: e.hashes[:0]}
	}
	if e.met += v.Len; e.met < len(v.Dict.Entries) {
		return nil
	}
	if len(e.hashes) == 0 {
		e.hashes = columnar.Reuse(h.mem, e.hashes, len(v.Dict.Entries))
		hashStrings(e.hashes, v.Dict.Entries)
	}
	return e.hashes
}

func hashFlat(out []uint64, v *columnar.Vector) {
	switch v.Form {
	case columnar.FormInt64:
		kernel.HashInts(out, v.Int64s())
	case columnar.FormInt128:
		for i, x := range v.Int128s() {
			out[i] = hashWide(x)
		}
	case columnar.FormFloat64:
		for i, f := range v.Float64s() {
			out[i] = kernel.Hash(uint64(columnar.FloatKey(f)))
		}
	case columnar.FormString:
		hashStrings(out, v.Strings())
	default:
		for i, x := range v.Intervals() {
			out[i] = hashWide(x.Span())
		}
	}
}

// hashWide agrees with the hash of an int64 for the values that fit one, since Hash(0) is 0.
func hashWide(x columnar.Int128) uint64 {
	return kernel.Hash(x.Lo ^ kernel.Hash(uint64(x.Hi^x.Int64()>>63)))
}

func hashStrings(out []uint64, values []columnar.String) {
	out = out[:len(values)]
	for i := range values {
		if s := &values[i]; s.IsInline() {
			head, tail := s.Words()
			out[i] = kernel.Hash(kernel.Hash(head^stringSeed) + tail)
		} else {
			out[i] = xxh3.HashSeed(s.Bytes(), stringSeed)
		}
	}
}

// replaceNulls sets the elements of the rows that valid lacks to with.
func replaceNulls[T int64 | uint64](values []T, valid columnar.Bitmap, with T) {
	if valid == nil {
		return
	}
	for i, x := range values {
		values[i] = with ^ (with^x)&-T(valid.Bit(i))
	}
}

// matcher checks that rows which share a hash share their keys. NULLs equal each other.
type matcher struct {
	mem         *columnar.Lease
	compare     []function.Kernel
	left, right *columnar.Scratch
	result      *columnar.Scratch
	equal       columnar.Bitmap
	operands    [2]*columnar.Vector
}

func newMatcher(mem *columnar.Lease, columns int) *matcher {
	s := columnar.NewScratches(mem, 3)
	m := &matcher{mem: mem, left: &s[0], right: &s[1], result: &s[2]}
	for range columns {
		m.compare = append(m.compare, function.Comparer(mem, function.Same, nil))
	}
	return m
}

// match marks each i for which row aRows[i] of a equals row bRows[i] of b. Nil aRows are all.
func (m *matcher) match(a []*columnar.Vector, aRows []int32, b []*columnar.Vector, bRows []int32) columnar.Bitmap {
	m.equal = columnar.Reuse(m.mem, m.equal, columnar.Words(len(bRows)))
	m.equal.Fill()
	for i, compare := range m.compare {
		m.operands = [2]*columnar.Vector{m.left.Flat(a[i], aRows), m.right.Flat(b[i], bRows)}
		m.result.Reset(columnar.TypeBoolean, columnar.FormBits, len(bRows))
		_ = compare(m.result, m.operands[:]) // comparisons are infallible
		m.equal.And(m.result.Bits())
	}
	return m.equal
}
