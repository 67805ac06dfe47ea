package table

import (
	"sync"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
)

// sharedDictionary is the one dictionary of a text column, which keeps joins and groups on
// codes from segment to segment. It only grows, so each snapshot reads a prefix of it and old
// segments never need new codes.
type sharedDictionary struct {
	mu      sync.Mutex
	strings interner // on the Go heap, where growth leaves earlier prefixes intact
	current atomic.Pointer[columnar.Dictionary]
}

// prefix is a dictionary that borrows its entries. A pointer to the embedded dictionary keeps
// the whole struct alive, and so the entries' bytes.
type prefix struct {
	columnar.Dictionary
	bytes *columnar.Arena
}

func newSharedDictionary() *sharedDictionary {
	return &sharedDictionary{strings: newInterner(new(columnar.Lease))}
}

// fewEntries is how many new strings are worth coding even if none of them repeats: the
// names in a small table repeat once it is joined to a large one.
const fewEntries = 1 << 10

// absorb returns the shared code of each entry, adding those that are new. It returns nil
// if they do not fit, or are too many for the given number of rows to be repeating them.
func (d *sharedDictionary) absorb(entries []columnar.String, rows int64) []int16 {
	d.mu.Lock()
	defer d.mu.Unlock()
	codes := make([]int16, len(entries))
	missing, text := 0, 0
	for i := range entries {
		codes[i] = int16(d.strings.find(&entries[i], hashString(&entries[i])))
		if codes[i] >= 0 {
			continue
		}
		missing, text = missing+1, text+entries[i].Len()
		if !d.strings.hasRoom(missing, text) || missing > fewEntries && !repeats(missing, rows) {
			return nil
		}
	}
	if missing == 0 {
		return codes
	}
	for i := range entries {
		if codes[i] < 0 {
			code, _ := d.strings.intern(&entries[i])
			codes[i] = int16(code)
		}
	}
	n := d.strings.len()
	p := &prefix{columnar.Dictionary{Entries: d.strings.entries[:n:n]}, d.strings.arena}
	d.current.Store(&p.Dictionary)
	return codes
}

func repeats(entries int, rows int64) bool { return 2*int64(entries) <= rows }

// admit readies the new ones among segments for a snapshot. Each dictionary of their own gives
// way to the shared one if it can, stays if its entries repeat, and is otherwise spelled out.
func (l *lineage) admit(segments []*segment) {
	var rows int64
	for _, s := range segments {
		if !s.admitted {
			rows += int64(s.rows)
		}
	}
	work := workspace{mem: l.pool.Lease()}
	work.scratch = *columnar.NewScratch(work.mem)
	defer work.mem.Release()
	for _, s := range segments {
		if s.admitted {
			continue
		}
		s.admitted = true
		for i, c := range s.columns {
			if c.admitted {
				continue
			}
			if c.admitted = true; c.vec.Dict == nil {
				continue
			}
			if codes := l.shared[i].absorb(c.vec.Dict.Entries, rows); codes != nil {
				c.recode(&c.mem, codes)
			} else if !repeats(len(c.vec.Dict.Entries), int64(s.rows)) {
				c.spellOut(&c.mem, &work)
			}
		}
	}
}

// recode replaces each code i in c with the shared code codes[i].
func (c *chunk) recode(mem *columnar.Lease, codes []int16) {
	bounds, same := columnar.Between(int64(codes[0]), int64(codes[0])), true
	for i, code := range codes {
		bounds = bounds.Union(columnar.Between(int64(code), int64(code)))
		same = same && int(code) == i
	}
	old, v := c.vec, &c.vec
	c.shared, v.Dict, v.Range, v.Form = true, nil, bounds, narrowest(bounds)
	switch {
	case same:
	case v.Form == columnar.FormInt8: // distinct codes that fit a byte were as few before
		remap(columnar.Values[int8](v), columnar.Values[int8](&old), codes)
	case old.Form == columnar.FormInt16:
		remap(columnar.Values[int16](v), columnar.Values[int16](&old), codes)
	default:
		v.Data = columnar.Alloc[byte](mem, v.Form.Size(v.Len))
		remap(columnar.Values[int16](v), columnar.Values[int8](&old), codes)
		columnar.Free(mem, old.Data)
	}
}

func remap[To, From int8 | int16](out []To, in []From, codes []int16) {
	out = out[:len(in)]
	for i, code := range in {
		out[i] = To(codes[code])
	}
}

// spellOut replaces c's codes with plain text.
func (c *chunk) spellOut(mem *columnar.Lease, work *workspace) {
	var text plainText
	work.expand(&text, work.scratch.Widen(&c.vec, nil).Int64s(), c.vec.Dict.Entries, c.vec.Valid)
	columnar.Free(mem, c.vec.Data)
	c.storePlain(mem, &text)
	columnar.Free(work.mem, text.offsets)
	columnar.Free(work.mem, text.bytes)
}
