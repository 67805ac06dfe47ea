package hashtable

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

const (
	smallDomain = 1 << 12 // packed words up to this many always index an array
	largeDomain = 1 << 21 // and up to this many when there are rows enough to pay for clearing it
)

// Groups numbers the distinct keys of the rows that it is shown, from zero, and keeps each
// key's first occurrence. NULLs are equal. It is for one task.
//
// It starts by packing keys into words. When a batch falls outside the packing it lays out
// a wider one, and when none fits it hashes from then on. The numbers never change.
type Groups struct {
	mem      *columnar.Lease
	expected int // rows
	arena    *columnar.Arena
	keys     *columnar.Block
	stored   []*columnar.Vector
	index    wordIndex

	lanes   []lane
	domain  int // of the packed words if they index an array, else zero
	texts   []*textCodes
	digits  []*columnar.Vector
	widened []columnar.Scratch

	hasher  *Hasher // not nil once packing has been given up
	matcher *matcher

	words      []uint64
	nulled     []int64
	ids, fresh []int32
	batch      columnar.Batch
}

// NewGroups returns an empty table for keys of at least one column, which expects about that many rows.
func NewGroups(mem *columnar.Lease, types []columnar.Type, expectedRows int) *Groups {
	n := len(types)
	g := &Groups{
		mem: mem, expected: expectedRows, arena: columnar.NewArena(mem), index: wordIndex{mem: mem},
		lanes: make([]lane, n), texts: make([]*textCodes, n), digits: make([]*columnar.Vector, n),
		widened: columnar.NewScratches(mem, n), batch: columnar.Batch{Cols: make([]columnar.Column, n)},
	}
	g.keys = columnar.NewBlock(types, mem, g.arena)
	for i := range types {
		g.stored = append(g.stored, g.keys.Column(i))
	}
	return g
}

// Len is the number of groups.
func (g *Groups) Len() int { return g.keys.Len }

// Keys holds each group's key.
func (g *Groups) Keys() *columnar.Block { return g.keys }

// IsDirect reports whether keys index an array, which bounds the number of groups.
func (g *Groups) IsDirect() bool { return g.index.direct }

// Reset forgets every group.
func (g *Groups) Reset() {
	if g.Len() == 0 {
		return
	}
	g.keys.Reset()
	g.arena.Reset()
	if g.index.direct {
		for _, w := range g.index.words {
			g.index.slots[w] = 0
		}
		g.index.words = g.index.words[:0]
	} else {
		g.index.reset(0)
	}
}

// Assign returns each row's group, and the rows that began new groups, in the groups' order. Both
// are valid until the next call.
func (g *Groups) Assign(keys []*columnar.Vector) (ids, fresh []int32) {
	n := keys[0].Len
	if g.hasher == nil {
		g.fitLanes(keys)
	}
	g.ids = columnar.Reuse(g.mem, g.ids, n)
	g.fresh = columnar.Reuse(g.mem, g.fresh, n)
	if g.hasher != nil {
		return g.ids, g.assignByHash(keys)
	}
	fresh = g.index.assign(g.ids, g.pack(n), g.fresh)
	g.store(keys, fresh)
	return g.ids, fresh
}

func (g *Groups) store(keys []*columnar.Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	for i, v := range keys {
		g.batch.Cols[i] = columnar.Column{Vec: v, Rows: rows}
	}
	g.batch.Len = len(rows)
	g.keys.Append(&g.batch)
}

// fitLanes leaves the keys in g.digits and a packing that holds them, or switches to hashing.
func (g *Groups) fitLanes(keys []*columnar.Vector) {
	for _, v := range keys {
		if v.Form > columnar.FormInt64 {
			g.switchToHashing()
			return
		}
	}
	g.readDigits(keys)
	fit := true
	for i, v := range g.digits {
		if r := v.Bounds(); !r.Within(g.lanes[i].Range) {
			g.lanes[i].cover(r)
			fit = false
		}
	}
	if fit {
		return
	}
	domain, ok := layLanes(g.lanes, 1)
	if !ok {
		g.switchToHashing()
		return
	}
	g.domain = 0
	if domain <= smallDomain || domain <= min(largeDomain, 4*uint64(g.expected)) {
		g.domain = int(domain)
	}
	g.reindex(func(stored []*columnar.Vector) {
		g.readDigits(stored)
		g.index.assign(g.ids, g.pack(stored[0].Len), g.fresh)
	})
	g.readDigits(keys)
}

func (g *Groups) switchToHashing() {
	g.hasher, g.matcher, g.domain = NewHasher(g.mem, len(g.stored)), newMatcher(g.mem, len(g.stored)), 0
	g.reindex(func(stored []*columnar.Vector) {
		// The stored keys differ, so a word that is not new has collided. Each must get
		// the next number, so they go in one by one.
		words := g.hasher.Hash(stored, stored[0].Len)
		for i := range words {
			for len(g.index.assign(g.ids, words[i:i+1], g.fresh)) == 0 {
				words[i] = nextWord(words[i])
			}
		}
	})
}

// reindex empties the index and shows it the stored keys again, in order.
func (g *Groups) reindex(insert func([]*columnar.Vector)) {
	g.index.reset(g.domain)
	if g.Len() == 0 {
		return
	}
	g.ids, g.fresh = columnar.Reuse(g.mem, g.ids, columnar.BatchRows), columnar.Reuse(g.mem, g.fresh, columnar.BatchRows)
	windows, part := columnar.NewScratches(g.mem, len(g.stored)), make([]*columnar.Vector, len(g.stored))
	for from := 0; from < g.Len(); from += columnar.BatchRows {
		for i, v := range g.stored {
			part[i] = windows[i].Window(v, from, min(columnar.BatchRows, g.Len()-from))
		}
		insert(part)
	}
}

func (g *Groups) readDigits(keys []*columnar.Vector) {
	for i, v := range keys {
		if v.Type.Form() != columnar.FormString {
			g.digits[i] = g.widened[i].Widen(v, nil)
			continue
		}
		if g.texts[i] == nil {
			g.texts[i] = newTextCodes(g.mem, v.Type)
		}
		g.digits[i] = g.texts[i].number(v)
	}
}

// pack makes words of g.digits. NULL is the digit after a lane's last.
func (g *Groups) pack(n int) []uint64 {
	g.words = columnar.Reuse(g.mem, g.words, n)
	for i, v := range g.digits {
		values := v.Int64s()
		if v.Valid != nil {
			g.nulled = columnar.Reuse(g.mem, g.nulled, n)
			copy(g.nulled, values)
			values = g.nulled
			replaceNulls(values, v.Valid, g.lanes[i].Max+1)
		}
		g.lanes[i].pack(g.words, values, i == 0)
	}
	return g.words
}

// assignByHash takes a row's hash for its key, and then checks. A row that turns out to have
// another key's word tries the next in a sequence that all rows with its key follow.
func (g *Groups) assignByHash(keys []*columnar.Vector) []int32 {
	n := keys[0].Len
	words, added := g.hasher.Hash(keys, n), 0
	for {
		fresh := g.index.assign(g.ids, words, g.fresh[added:])
		g.store(keys, fresh)
		added += len(fresh)
		equal := g.matcher.match(keys, nil, g.stored, g.ids)
		if equal.Count(n) == n {
			return g.fresh[:added]
		}
		for i, w := range words {
			if !equal.Get(i) {
				words[i] = nextWord(w)
			}
		}
	}
}

func nextWord(w uint64) uint64 { return kernel.Hash(w + 1) }
