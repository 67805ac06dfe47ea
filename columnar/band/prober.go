package band

import (
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
)

// Prober finds the matches of batches in an index, for one task.
type Prober struct {
	index    *Index
	mem      *columnar.Lease
	maxPairs int
	nearest  bool
	byKey    *hashtable.Prober
	flat     *columnar.Scratch

	live           []int32 // the probe rows that have more to look at
	from, to       []int32 // by probe row: the positions that are left
	floors         []int64 // by probe row: the least leaf that matches
	ordinals       []int64
	probes, builds []int32
}

// NewProber returns a prober that gives up to maxPairs matches at a time, which is no fewer
// than a batch has rows. With nearest, there is one bound and a row matches only what is closest to it.
func (x *Index) NewProber(mem *columnar.Lease, maxPairs int, nearest bool) *Prober {
	return &Prober{index: x, mem: mem, maxPairs: maxPairs, nearest: nearest, byKey: x.table.NewProber(mem, maxPairs), flat: columnar.NewScratch(mem)}
}

// Start begins on n rows, given their equality keys followed by a value for each bound.
func (p *Prober) Start(vectors []*columnar.Vector, n int) {
	x, keys := p.index, len(vectors)-len(p.index.bounds)
	p.from, p.to, p.live = columnar.Reuse(p.mem, p.from, n), columnar.Reuse(p.mem, p.to, n), columnar.Reuse(p.mem, p.live, n)[:0]
	p.ordinals, p.floors = columnar.Reuse(p.mem, p.ordinals, n), columnar.Reuse(p.mem, p.floors, n)
	for p.byKey.Start(vectors[:keys], n); !p.byKey.Done(); {
		rows, firsts := p.byKey.NextFirst()
		for i, row := range rows {
			p.from[row], p.to[row] = x.start[firsts[i]], x.end[firsts[i]]
		}
		p.live = append(p.live, rows...)
	}
	for i, bound := range x.bounds {
		v := vectors[keys+i]
		x.scales[bound.Column].ordinals(p.ordinals, p.flat.Full(v, nil))
		for _, row := range p.live {
			p.narrow(row, bound)
			if v.IsNull(int(row)) {
				p.to[row] = 0
			}
		}
		p.live = slices.DeleteFunc(p.live, p.exhausted)
	}
}

func (p *Prober) exhausted(row int32) bool { return p.from[row] >= p.to[row] }

// narrow applies one bound to one row.
func (p *Prober) narrow(row int32, bound Bound) {
	value, inclusive := p.ordinals[row], bound.Relation.Holds(0)
	if bound.Column == 1 {
		if !bound.isLower() {
			value = ^value
		}
		p.floors[row] = value + int64(columnar.Count(!inclusive))
		if !inclusive && value == math.MaxInt64 {
			p.to[row] = 0
		}
		return
	}
	// The border is before the rows that equal the value, or after them.
	values := p.index.values[p.from[row]:p.to[row]]
	border := len(values)
	if after := bound.isLower() != inclusive; !after || value < math.MaxInt64 {
		border, _ = slices.BinarySearch(values, value+int64(columnar.Count(after)))
	}
	at := p.from[row] + int32(border)
	switch {
	case bound.isLower() && p.nearest:
		p.from[row], p.to[row] = at, min(at+1, p.to[row])
	case bound.isLower():
		p.from[row] = at
	case p.nearest:
		p.from[row], p.to[row] = max(at-1, p.from[row]), at
	default:
		p.to[row] = at
	}
}

// Done reports whether every match has been returned.
func (p *Prober) Done() bool { return len(p.live) == 0 }

// Next returns more matches, perhaps none, as rows of the batch and of the table. Each live
// row gets an equal share, so that a caller who wants only one match is not shown many.
func (p *Prober) Next() (probes, builds []int32) {
	x, share := p.index, p.maxPairs/len(p.live)
	probes, builds = columnar.Reuse(p.mem, p.probes, p.maxPairs)[:0], columnar.Reuse(p.mem, p.builds, p.maxPairs)[:0]
	for _, row := range p.live {
		at, to := p.from[row], p.to[row]
		for left := share; left > 0 && at < to; left, at = left-1, at+1 {
			if x.maxima != nil {
				if at = x.seek(at, p.floors[row]); at >= to {
					break
				}
			}
			probes, builds = append(probes, row), append(builds, x.rows[at])
		}
		p.from[row] = at
	}
	p.live, p.probes, p.builds = slices.DeleteFunc(p.live, p.exhausted), probes, builds
	return probes, builds
}

// Retire stops looking for the matches of the rows that are set in done.
func (p *Prober) Retire(done columnar.Bitmap) {
	p.live = slices.DeleteFunc(p.live, func(row int32) bool { return done.Get(int(row)) })
}
