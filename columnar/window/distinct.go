package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
)

// repeats links the members that have equal arguments.
type repeats struct {
	previous []int32 // -1 for the first of its value
	next     []int32 // the number of members for the last
}

// identify numbers the distinct values that n rows have in some columns. With nil rows, they are the first n.
func (s *sheet) identify(columns []*columnar.Vector, rows []int32, n int) (ids []int32, distinct int, err error) {
	temporary := s.mem.Pool().Lease()
	defer temporary.Release()
	types, keys := make([]columnar.Type, len(columns)), make([]*columnar.Vector, len(columns))
	for i, v := range columns {
		types[i] = v.Type
	}
	groups, scratches := hashtable.NewGroups(temporary, types, n), columnar.NewScratches(temporary, len(columns))
	ids = columnar.Alloc[int32](s.mem, n)
	err = s.steps(n, columnar.BatchRows, func(from, to int) error {
		for i, v := range columns {
			if rows == nil {
				keys[i] = scratches[i].Window(v, from, to-from)
			} else {
				keys[i] = scratches[i].Take(v, rows[from:to])
			}
		}
		assigned, _ := groups.Assign(keys)
		copy(ids[from:to], assigned)
		return nil
	})
	return ids, groups.Len(), err
}

func (a *aggregation) findRepeats() (*repeats, error) {
	ids, distinct, err := a.identify(a.args, a.members.rows, len(a.members.rows))
	defer columnar.Free(a.mem, ids)
	if err != nil {
		return nil, err
	}
	return a.link(ids, distinct)
}

func (s *sheet) link(ids []int32, distinct int) (*repeats, error) {
	n := len(ids)
	r := &repeats{columnar.Alloc[int32](s.mem, n), columnar.Alloc[int32](s.mem, n)}
	latest := columnar.Extend[int32](s.mem, nil, distinct, -1)
	defer columnar.Free(s.mem, latest)
	return r, s.steps(n, pollRows, func(from, to int) error {
		for m := from; m < to; m++ {
			previous := latest[ids[m]]
			r.previous[m], r.next[m], latest[ids[m]] = previous, int32(n), int32(m)
			if previous >= 0 {
				r.next[previous] = int32(m)
			}
		}
		return nil
	})
}

// dropRepeats clears, in keep, the members whose value came earlier in their partition.
func (a *aggregation) dropRepeats(keep columnar.Bitmap, r *repeats) error {
	firsts, member := a.buffer(), 0
	return a.steps(a.block.Len, len(firsts), func(from, to int) error {
		a.partitions.edges(firsts[:to-from], int32(from), start)
		a.members.narrow(firsts[:to-from])
		for i, row := range a.order[from:to] {
			if keep.Get(int(row)) {
				keep.Put(int(row), r.previous[member] < firsts[i])
				member++
			}
		}
		return nil
	})
}

// slider moves a range of members from frame to frame, one member at a time, at the cost of the
// distance. It tells of each change once lo and hi have taken it in.
type slider struct {
	sheet  *sheet
	lo, hi int32
	change func(member int32, enters bool)
}

func (s *slider) moveTo(lo, hi int32) error {
	for s.lo != lo || s.hi != hi {
		var member int32
		enters := false
		switch {
		case s.lo == s.hi && (s.lo < lo || s.lo > hi):
			s.lo, s.hi = lo, lo
			continue
		case s.lo < lo:
			member = s.lo
			s.lo++
		case s.hi > hi:
			s.hi--
			member = s.hi
		case s.hi < hi:
			member, enters = s.hi, true
			s.hi++
		default:
			s.lo--
			member, enters = s.lo, true
		}
		s.change(member, enters)
		if err := s.sheet.spend(1); err != nil {
			return err
		}
	}
	return nil
}

// newDistinctTotals slides the count of distinct values, and their sum if they are 64-bit integers.
func (a *aggregation) newDistinctTotals() (index, error) {
	var (
		values []int64
		err    error
		count  int64
		sum    columnar.Int128
	)
	if a.overload.Name != "count" {
		values, err = memberValues[int64](a)
	}
	s := &slider{sheet: a.sheet}
	s.change = func(member int32, enters bool) {
		if a.repeats.previous[member] >= s.lo || a.repeats.next[member] < s.hi {
			return
		}
		sign := choose[int64](enters, 1, -1)
		if count += sign; values != nil {
			sum = sum.Add(columnar.Mul64(sign, values[member]))
		}
	}
	out := columnar.NewScratches(a.mem, 2)
	return func(frames spans) (bool, error) {
		sums := out[0].Reset(a.overload.State[0], columnar.FormInt128, len(frames.lo)).Int128s()
		counts := out[1].Reset(columnar.TypeBigInt, columnar.FormInt64, len(frames.lo)).Int64s()
		for i, lo := range frames.lo {
			if err := s.moveTo(lo, frames.hi[i]); err != nil {
				return false, err
			}
			sums[i], counts[i] = sum, count
		}
		if values == nil {
			return a.deliver(&out[1].Vector, nil)
		}
		return a.total(compact(&out[0].Vector), &out[1].Vector)
	}, err
}
