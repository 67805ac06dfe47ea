package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
)

// source is a list of items to fold: rows of arguments, or exported states.
type source struct {
	columns  []*columnar.Vector
	rows     []int32  // each item's row in columns; nil if that is its number
	repeats  *repeats // if set, an item is skipped when its range has had its value
	isStates bool
}

// feeder folds ranges of items into groups, whole batches at a time however short the ranges.
type feeder struct {
	sheet  *sheet
	call   *aggregate.Call
	groups int

	ids, items []int32
	inputs     []columnar.Scratch
	flat       []*columnar.Vector
	out        []columnar.Scratch
	states     []*columnar.Vector // those of out
}

func newFeeder(s *sheet, o *aggregate.Overload) *feeder {
	f := &feeder{
		sheet: s, call: aggregate.NewCall(o, s.mem),
		ids: columnar.Alloc[int32](s.mem, columnar.BatchRows), items: columnar.Alloc[int32](s.mem, columnar.BatchRows),
		inputs: columnar.NewScratches(s.mem, max(len(o.Params), len(o.State))), out: columnar.NewScratches(s.mem, max(len(o.State), 1)),
	}
	for i := range o.State {
		f.states = append(f.states, &f.out[i].Vector)
	}
	return f
}

// begin starts again with that many groups, each of which must be given an item.
func (f *feeder) begin(groups int) {
	f.call.Reset()
	f.groups = groups
}

// feed folds range i of the source's items, which may be empty, into group i.
func (f *feeder) feed(src source, ranges spans) error {
	ids, items, n := f.ids[:columnar.BatchRows], f.items[:columnar.BatchRows], 0
	for group, lo := range ranges.lo {
		for item, hi := lo, ranges.hi[group]; item < hi; item++ {
			ids[n], items[n] = int32(group), item
			if n++; n == columnar.BatchRows {
				if err := f.flush(src, ranges, n); err != nil {
					return err
				}
				n = 0
			}
		}
	}
	return f.flush(src, ranges, n)
}

func (f *feeder) flush(src source, ranges spans, n int) error {
	if err := f.sheet.spend(n); err != nil {
		return err
	}
	ids, items := f.ids[:n], f.items[:n]
	if src.repeats != nil {
		n = 0
		for i, item := range items {
			group := ids[i]
			ids[n], items[n] = group, item
			n += columnar.Count(src.repeats.previous[item] < ranges.lo[group])
		}
		ids, items = ids[:n], items[:n]
	}
	if n == 0 {
		return nil
	}
	if src.rows != nil {
		columnar.Gather(items, src.rows, items)
	}
	f.flat = f.flat[:0]
	for i, v := range src.columns {
		f.flat = append(f.flat, f.inputs[i].Flat(v, items))
	}
	groups := aggregate.Groups{IDs: ids, Count: f.groups}
	if src.isStates {
		return f.call.Merge(groups, f.flat)
	}
	return f.call.Update(groups, f.flat, nil)
}

// result returns the value of each group.
func (f *feeder) result() (*columnar.Vector, error) {
	return &f.out[0].Vector, f.call.Result(&f.out[0], 0, f.groups)
}

// export returns the state of each group.
func (f *feeder) export() (source, error) {
	return source{columns: f.states, isStates: true}, f.call.Export(f.out, 0, f.groups)
}

// finish returns the value of each of some states.
func (f *feeder) finish(states ...*columnar.Vector) (*columnar.Vector, error) {
	f.begin(states[0].Len)
	f.flat = append(f.flat[:0], states...)
	if err := f.call.Merge(aggregate.Groups{IDs: columnar.Sequence(0, f.groups), Count: f.groups}, f.flat); err != nil {
		return nil, err
	}
	return f.result()
}
