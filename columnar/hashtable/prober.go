package hashtable

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// fewRows is the number of live rows below which a pass over them costs more than it overlaps.
const fewRows = 4

// Prober finds the matches of batches in a join table, for one task. It works in passes over
// the whole batch, without branches on the data, so that cache misses overlap.
type Prober struct {
	table    *JoinTable
	mem      *columnar.Lease
	maxPairs int
	hasher   *Hasher
	matcher  *matcher
	widened  *columnar.Scratch

	keys           []*columnar.Vector
	words          []uint64 // by probe row
	packed         []uint64
	mask, inside   columnar.Bitmap
	live, links    []int32 // the probe rows that have more to look at, and where each goes on
	probes, builds []int32
	kept           []int32
}

// NewProber returns a prober that gives up to maxPairs matches at a time, which is no fewer than a batch has rows.
func (t *JoinTable) NewProber(mem *columnar.Lease, maxPairs int) *Prober {
	p := &Prober{table: t, mem: mem, maxPairs: maxPairs, widened: columnar.NewScratch(mem)}
	if t.lanes == nil {
		p.hasher, p.matcher = NewHasher(mem, len(t.keys)), newMatcher(mem, len(t.keys))
	}
	return p
}

// Start begins on n rows. It borrows keys until their matches have been read.
func (p *Prober) Start(keys []*columnar.Vector, n int) {
	p.keys = keys
	p.findSlots(keys, n)
	live, links, heads, found := p.live, p.links[:len(p.live)], p.table.heads, 0
	for i, row := range live {
		head := heads[links[i]]
		live[found], links[found] = row, head
		found += columnar.Count(head != 0)
	}
	p.live, p.links = live[:found], links[:found]
}

// findSlots leaves the rows that may match in p.live, and their slots in p.links.
func (p *Prober) findSlots(keys []*columnar.Vector, n int) {
	t := p.table
	p.mask = columnar.Reuse(p.mem, p.mask, columnar.Words(n))
	p.mask.Fill()
	for i, v := range keys {
		if t.lanes != nil || !t.nullSafe[i] {
			p.mask.And(v.Valid)
		}
	}
	if t.lanes == nil {
		p.words = p.hasher.Hash(keys, n)
	} else {
		p.pack(keys, n)
	}
	p.live = columnar.Positions(p.mem, p.live, p.mask, n)
	p.links = columnar.Reuse(p.mem, p.links, len(p.live))
	words, slots := p.words, p.links[:len(p.live)]
	switch t.layout {
	case direct:
		for i, row := range p.live {
			slots[i] = int32(words[row])
		}
	case ranked:
		bitmap, ranks := t.filters[0].bitmap, t.ranks
		for i, row := range p.live {
			w := words[row]
			slots[i] = ranks[w>>6] + int32(bits.OnesCount64(bitmap[w>>6]&(1<<(w&63)-1)))
		}
	case hashed:
		shift := t.shift & 63
		for i, row := range p.live {
			slots[i] = int32(words[row] * golden >> shift)
		}
	}
}

// pack makes the rows' words, and masks out those that the table cannot have.
func (p *Prober) pack(keys []*columnar.Vector, n int) {
	t := p.table
	p.packed, p.inside = columnar.Reuse(p.mem, p.packed, n), columnar.Reuse(p.mem, p.inside, len(p.mask))
	p.words = p.packed
	if len(keys) == 0 {
		clear(p.words)
	}
	for i, v := range keys {
		values, l := p.widened.Widen(v, nil).Int64s(), t.lanes[i]
		if t.layout == ranked {
			kernel.InBitmap(p.inside, values, l.Min, t.filters[0].bitmap)
		} else {
			kernel.InRange(p.inside, values, l.Min, l.Max)
		}
		p.mask.And(p.inside)
		l.pack(p.words, values, i == 0)
	}
}

// Done reports whether every match has been returned.
func (p *Prober) Done() bool { return len(p.live) == 0 }

// Next returns more matches, perhaps none, as rows of the batch and of the table. They are
// valid until the next call.
func (p *Prober) Next() (probes, builds []int32) {
	if p.table.KeepsOrder() {
		probes, builds = p.live, p.links
		for i := range builds {
			builds[i]--
		}
		p.live = p.live[:0]
		return probes, builds
	}
	p.probes, p.builds = p.probes[:0], p.builds[:0]
	if len(p.live) <= fewRows {
		p.walk()
		return p.verify()
	}
	for steps := 0; len(p.probes)+len(p.live) <= p.maxPairs && steps < p.maxPairs && len(p.live) > fewRows; steps++ {
		p.step()
	}
	return p.verify()
}

// NextFirst is Next for a caller that wants one match per row. Rows with equal keys get the same one.
func (p *Prober) NextFirst() (probes, builds []int32) {
	if p.table.KeepsOrder() {
		return p.Next()
	}
	p.probes, p.builds = p.probes[:0], p.builds[:0]
	p.step()
	probes, builds = p.verify()
	clear(p.mask)
	for _, row := range probes {
		p.mask.Set(int(row))
	}
	p.Retire(p.mask)
	return probes, builds
}

// Retire stops looking for the matches of the rows that are set in done.
func (p *Prober) Retire(done columnar.Bitmap) {
	live, links, left := p.live, p.links[:len(p.live)], 0
	for i, row := range live {
		live[left], links[left] = row, links[i]
		left += 1 - int(done.Bit(int(row)))
	}
	p.live, p.links = live[:left], links[:left]
}

// step moves every live row one link down its chain, and appends the pairs whose words agree.
func (p *Prober) step() {
	t, found := p.table, len(p.probes)
	live, links := p.live, p.links[:len(p.live)]
	probes, builds := columnar.Grow(p.mem, p.probes, found+len(live)), columnar.Grow(p.mem, p.builds, found+len(live))
	next, stored, words, left := t.next, t.words, p.words, 0
	for i, row := range live {
		at := links[i] - 1
		probes[found], builds[found] = row, at
		if stored == nil {
			found++
		} else {
			found += columnar.Count(stored[at] == words[row])
		}
		link := next[at]
		live[left], links[left] = row, link
		left += columnar.Count(link != 0)
	}
	p.live, p.links, p.probes, p.builds = live[:left], links[:left], probes[:found], builds[:found]
}

// walk follows each live row's chain by itself, for its share of the pairs.
func (p *Prober) walk() {
	t, share := p.table, p.maxPairs/len(p.live)
	probes, builds := columnar.Reuse(p.mem, p.probes, min(p.maxPairs, len(p.live)*t.rows)), columnar.Reuse(p.mem, p.builds, min(p.maxPairs, len(p.live)*t.rows))
	found, left := 0, 0
	for i, row := range p.live {
		link := p.links[i]
		for steps := 0; link != 0 && steps < share; steps++ {
			probes[found], builds[found] = row, link-1
			found += columnar.Count(t.words == nil || t.words[link-1] == p.words[row])
			link = t.next[link-1]
		}
		p.live[left], p.links[left] = row, link
		left += columnar.Count(link != 0)
	}
	p.live, p.links, p.probes, p.builds = p.live[:left], p.links[:left], probes[:found], builds[:found]
}

// verify drops the pairs that share only a hash.
func (p *Prober) verify() (probes, builds []int32) {
	n := len(p.probes)
	if p.matcher == nil || n == 0 {
		return p.probes, p.builds
	}
	if equal := p.matcher.match(p.keys, p.probes, p.table.keys, p.builds); equal.Count(n) < n {
		p.kept = columnar.Positions(p.mem, p.kept, equal, n)
		columnar.Gather(p.probes, p.probes, p.kept)
		columnar.Gather(p.builds, p.builds, p.kept)
		n = len(p.kept)
	}
	return p.probes[:n], p.builds[:n]
}
