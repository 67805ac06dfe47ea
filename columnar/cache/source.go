package cache

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/table"
)

// Source returns the rows, which stay valid until release is called. A missing part is read from
// the split of origin that has its number. The source is nil if all parts are missing.
func (cp *Copy) Source(origin columnar.Source) (source columnar.Source, release func()) {
	cp.cache.mu.Lock()
	defer cp.cache.mu.Unlock()
	if !slices.ContainsFunc(cp.parts, func(part *table.Table) bool { return part != nil }) {
		return nil, nil
	}
	if cp.joined == nil {
		cp.joined = cp.blank.Concat(cp.parts)
	}
	cp.joined.Retain()
	if !slices.Contains(cp.parts, nil) {
		return cp.joined, cp.joined.Release
	}
	p, next := &partial{Source: origin, sides: [...]columnar.Source{origin, cp.joined}}, 0
	for i, part := range cp.parts {
		if part == nil {
			p.splits = append(p.splits, place{inOrigin, i})
			continue
		}
		for range part.Splits() {
			p.splits, next = append(p.splits, place{inMemory, next}), next+1
		}
	}
	return p, cp.joined.Release
}

// partial is a source with some of its splits replaced by copies.
type partial struct {
	columnar.Source
	sides  [2]columnar.Source
	splits []place
}

const (
	inOrigin = iota
	inMemory
)

type place struct{ side, split int }

func (p *partial) Splits() int { return len(p.splits) }

func (p *partial) SplitRows(split int) int {
	at := p.splits[split]
	return p.sides[at.side].SplitRows(at.split)
}

func (p *partial) SplitStats(split, column int) columnar.Stats {
	at := p.splits[split]
	return p.sides[at.side].SplitStats(at.split, column)
}

func (p *partial) Open(mem *columnar.Lease) columnar.Reader {
	return &partialReader{splits: p.splits, sides: [...]columnar.Reader{p.sides[inOrigin].Open(mem), p.sides[inMemory].Open(mem)}}
}

type partialReader struct {
	columnar.Reader // the side that has the current split
	sides           [2]columnar.Reader
	splits          []place
}

func (r *partialReader) Seek(split int) error {
	r.Reader = r.sides[r.splits[split].side]
	return r.Reader.Seek(r.splits[split].split)
}

func (r *partialReader) Close() {
	for _, side := range r.sides {
		side.Close()
	}
}
