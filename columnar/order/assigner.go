package order

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// Assigner places rows among bounds. It is for one goroutine.
type Assigner struct {
	bounds  *bounds
	mem     *columnar.Lease
	scratch columnar.Scratch
	values  []int64
	mask    columnar.Bitmap
	tied    []int32
	rows    []int32
}

func newAssigner(mem *columnar.Lease, b *bounds) *Assigner {
	return &Assigner{bounds: b, mem: mem, scratch: *columnar.NewScratch(mem)}
}

// Assign sets out[i] to the partition of row i, which is the number of bounds that it does not precede.
func (a *Assigner) Assign(in *columnar.Batch, out []int32) {
	b := a.bounds
	out = out[:in.Len]
	for i := range out {
		out[i] = int32(b.count)
	}
	if len(b.levels) == 0 {
		return
	}
	// While a row is tied, out has the first of the bounds that it ties with.
	tied := a.searchLead(in, out)
	for i := 1; i < len(b.levels) && len(tied) > 0; i++ {
		l := &b.levels[i]
		col := in.Cols[l.key.Column]
		if l.part == partNull && !l.hasNulls && col.Vec.Valid == nil {
			continue
		}
		rows := tied
		if col.Rows != nil {
			a.rows = columnar.Reuse(a.mem, a.rows, len(tied))
			rows = a.rows
			columnar.Gather(rows, col.Rows, tied)
		}
		if v := a.scratch.Flat(col.Vec, rows); l.part == partText {
			tied = l.searchText(out, tied, v)
		} else {
			l.encode(a.values[:len(tied)], v)
			tied = l.search(out, tied, a.values)
		}
	}
	for _, row := range tied {
		out[row] = b.ends[out[row]]
	}
}

// searchLead places every row by the first level, and returns those that tie with a bound.
// One vector compare disposes of the rows past the last bound, which for a top-N is most.
func (a *Assigner) searchLead(in *columnar.Batch, out []int32) []int32 {
	l := &a.bounds.levels[0]
	col := in.Cols[l.key.Column]
	a.values, a.mask = columnar.Reuse(a.mem, a.values, in.Len), columnar.Reuse(a.mem, a.mask, columnar.Words(in.Len))
	values := a.values
	l.encode(values, a.scratch.Flat(col.Vec, col.Rows))
	kernel.InRange(a.mask, values, math.MinInt64, l.values[len(l.values)-1])
	a.tied = columnar.Positions(a.mem, a.tied, a.mask, in.Len)
	// Every row starts with all the bounds, so rows can take each step together and overlap their loads.
	a.rows = columnar.Reuse(a.mem, a.rows, len(a.tied))
	places := a.rows
	for i, row := range a.tied {
		values[i], places[i] = values[row], 0
	}
	for n := len(l.values); n > 1; n -= n / 2 {
		advance(places, values, l.values, int32(n/2))
	}
	for i, row := range a.tied {
		out[row] = places[i]
	}
	return l.settle(out, a.tied, values)
}

// advance takes one step of a binary search for each value. Inlined, it would run out of registers.
//
//go:noinline
func advance(places []int32, values, bounds []int64, step int32) {
	values, bounds = values[:len(places)], bounds[step-1:]
	for i, at := range places {
		places[i] = at + step&-int32(columnar.Count(bounds[at] < values[i]))
	}
}

// search moves each tied row, whose value is values[i], to the first of its bounds that is not
// less. It returns, in tied's memory, the rows that are equal to that bound.
func (l *level) search(out, tied []int32, values []int64) []int32 {
	for i, row := range tied {
		at := out[row]
		for n := l.ends[at] - at; n > 1; n -= n / 2 {
			at += n / 2 & -int32(columnar.Count(l.values[at+n/2-1] < values[i]))
		}
		out[row] = at
	}
	return l.settle(out, tied, values)
}

// settle ends a search that has left each row one bound to compare with.
func (l *level) settle(out, tied []int32, values []int64) []int32 {
	bounds, still := l.values, 0
	for i, row := range tied {
		x, at := values[i], out[row]
		out[row], tied[still] = at+int32(columnar.Count(bounds[at] < x)), row
		still += columnar.Count(bounds[at] == x)
	}
	return tied[:still]
}

// searchText is search for the strings of v.
func (l *level) searchText(out, tied []int32, v *columnar.Vector) []int32 {
	views, sign, still := v.Strings(), int(l.key.flip()|1), 0
	for i, row := range tied {
		at, end := out[row], l.ends[out[row]]
		equal := v.IsNull(i) || views[i].Equal(&l.views[at])
		for settled := equal; !settled && at < end; {
			middle := (at + end) / 2
			if side := sign * l.views[middle].Compare(&views[i]); side < 0 {
				at = middle + 1
			} else {
				end, equal = middle, side == 0
			}
		}
		out[row], tied[still] = at, row
		still += columnar.Count(equal)
	}
	return tied[:still]
}
