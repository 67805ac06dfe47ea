package columnar

import (
	"cmp"
	"slices"
	"sync"

	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	regionSize   = 64 << 20 // address space is mapped in regions of at least this size
	spareRegions = 4        // wholly free regions kept, because fresh pages are slow
	cacheLine    = 64
	poisonByte   = 0xDB
)

// Pool hands out memory from outside the Go heap, where the collector's headroom does not
// double it. It takes the lowest gap that fits, so the same warm pages serve again and again.
// The zero value is an empty pool. It is safe for concurrent use.
type Pool struct {
	// Allocated, if set before the first use, is called after each allocation. It may release other leases.
	Allocated func()

	mu      sync.Mutex
	regions []*region
	inUse   int64
}

type region struct {
	memory []byte
	gaps   []gap // in address order, never touching
	free   int
	widest int // no gap is larger, so a crowded region is passed over quickly
}

type gap struct{ start, size int }

// piece is one allocation.
type piece struct {
	region *region
	gap
}

func (p piece) bytes() []byte { return p.region.memory[p.start : p.start+p.size] }

// InUse is the number of bytes that leases hold.
func (p *Pool) InUse() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.inUse
}

// Trim gives every wholly free region back to the system.
func (p *Pool) Trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trim(0)
}

func (p *Pool) trim(spare int) {
	p.regions = slices.DeleteFunc(p.regions, func(r *region) bool {
		if r.free < len(r.memory) {
			return false
		}
		if r.free <= spare {
			spare -= r.free
			return false
		}
		unmapMemory(r.memory)
		return true
	})
}

func (p *Pool) take(size int) piece {
	// The spare line keeps buffers of equal, round sizes from sharing cache sets.
	size = (size + 2*cacheLine - 1) &^ (cacheLine - 1)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.regions {
		if taken, ok := r.take(size); ok {
			p.inUse += int64(size)
			return taken
		}
	}
	memory, err := mapMemory(max(size, regionSize))
	if err != nil {
		// Every kernel would need an error path for this; the task boundary recovers it instead.
		panic(sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos, "out of memory: the system refused %d more bytes: %w", size, err))
	}
	r := &region{memory: memory, gaps: []gap{{0, len(memory)}}, free: len(memory), widest: len(memory)}
	p.regions = append(p.regions, r)
	p.inUse += int64(size)
	taken, _ := r.take(size)
	return taken
}

func (r *region) take(size int) (piece, bool) {
	if r.widest < size {
		return piece{}, false
	}
	for i := range r.gaps {
		g := &r.gaps[i]
		if g.size < size {
			continue
		}
		taken := piece{r, gap{g.start, size}}
		g.start, g.size = g.start+size, g.size-size
		if g.size == 0 {
			r.gaps = slices.Delete(r.gaps, i, i+1)
		}
		r.free -= size
		return taken, true
	}
	r.widest = size - 1
	return piece{}, false
}

func (p *Pool) put(freed piece) {
	if poisonFreed {
		b := freed.bytes()
		b[0] = poisonByte
		for n := 1; n < len(b); n *= 2 {
			copy(b[n:], b[:n])
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r, g := freed.region, freed.gap
	p.inUse -= int64(g.size)
	r.free += g.size
	from, _ := slices.BinarySearchFunc(r.gaps, g, func(a, b gap) int { return cmp.Compare(a.start, b.start) })
	to := from
	if to < len(r.gaps) && g.start+g.size == r.gaps[to].start {
		g.size += r.gaps[to].size
		to++
	}
	if from > 0 && r.gaps[from-1].start+r.gaps[from-1].size == g.start {
		from--
		g = gap{r.gaps[from].start, r.gaps[from].size + g.size}
	}
	r.gaps, r.widest = slices.Replace(r.gaps, from, to, g), max(r.widest, g.size)
	if r.free == len(r.memory) {
		p.trim(spareRegions * regionSize)
	}
}
