package window

import (
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
)

// index appends to the results the value of each of a batch's distinct frames, none of which is
// empty, without reading them through. It may instead leave them all to a more general method.
type index func(frames spans) (done bool, err error)

// aggregation evaluates an aggregate call.
type aggregation struct {
	*sheet
	function *Function
	overload *aggregate.Overload
	inputs   []int
	args     []*columnar.Vector // the block's columns for the parameters
	members  subset
	repeats  *repeats // set if a value is to count once in each frame
	framer   *framer
	feeder   *feeder

	indexes []func() (index, error) // best first; each is built when it is first asked for
	// allowance is how many members per row may be read again before an index is cheaper.
	allowance int
	reach     int32 // the end of the furthest frame so far

	last    [2]int32 // the latest frame that was not empty
	latest  int      // where results has its value
	slots   []int32  // the same for each row of the batch
	results *columnar.Builder
	arena   *columnar.Arena
	scratch *columnar.Scratch
}

func openAggregate(s *sheet, call Call) (evaluator, error) {
	o := call.Func.aggregate
	a := &aggregation{
		sheet: s, function: call.Func, inputs: call.Inputs, overload: o, feeder: newFeeder(s, o),
		slots: s.buffer(), arena: columnar.NewArena(s.mem), scratch: columnar.NewScratch(s.mem),
	}
	a.results = columnar.NewBuilder(o.Result, s.mem, a.arena)
	for _, column := range call.Inputs[:len(o.Params)] {
		a.args = append(a.args, s.block.Column(column))
	}
	err := a.findMembers(call)
	if err != nil {
		return nil, err
	}
	a.chooseIndexes()
	a.framer, err = newFramer(s, call, a.members)
	return a.evaluate, err
}

// findMembers leaves out the rows that no frame counts.
func (a *aggregation) findMembers(call Call) error {
	var required []int
	if !a.overload.Is(aggregate.SeesNulls) {
		required = call.Inputs[:len(a.args)]
	}
	keep := a.notNull(required)
	var err error
	if call.Filtered {
		if keep, err = a.whereTrue(keep, call.Inputs[len(a.args)]); err != nil {
			return err
		}
	}
	if a.members, err = a.subset(keep); err != nil || !call.Distinct || len(a.args) == 0 || a.overload.Is(aggregate.IgnoresDuplicates) {
		return err
	}
	repeats, err := a.findRepeats()
	if err != nil || call.Frame.Start != UnboundedPreceding {
		a.repeats = repeats
		return err
	}
	// What is repeated in the partition is repeated in every frame that holds it.
	keep = a.orAll(keep)
	if err := a.dropRepeats(keep, repeats); err != nil {
		return err
	}
	a.members, err = a.subset(keep)
	return err
}

// chooseIndexes lists what can stand in for reading frames through, if anything can.
func (a *aggregation) chooseIndexes() {
	add := func(build func() (index, error)) { a.indexes = append(a.indexes, sync.OnceValues(build)) }
	name := a.overload.Name
	var form columnar.Form
	if len(a.args) > 0 {
		form = a.args[0].Form
	}
	total, extreme := name == "sum" || name == "avg", name == "min" || name == "max"
	exactTotal := total && a.args[0].Type.IsExact()
	switch distinct := a.repeats != nil; {
	case distinct && (name == "count" || exactTotal && form == columnar.FormInt64):
		add(a.newDistinctTotals)
	case distinct:
	case name == "count":
		a.allowance = -1
		add(a.newCounts)
	case exactTotal:
		add(a.newPrefixSums)
	case form == columnar.FormFloat64 && (total || extreme):
		add(a.newFloatStacks)
		add(a.newTree)
	case form == columnar.FormInt64 && extreme && a.args[0].Dict == nil:
		add(a.newIntStacks)
		add(a.newTree)
	case name == "mode":
		add(a.newModes)
	case a.function.quantile != ratio{}:
		a.allowance = 16
		add(a.newQuantiles)
	case len(a.overload.State) > 0:
		a.allowance = fanout
		add(a.newTree)
	}
}

func (a *aggregation) evaluate() (columnar.Column, error) {
	frames, err := a.framer.frames()
	if err != nil {
		return columnar.Column{}, err
	}
	slots := a.slots[:len(a.rows)]
	frames, carried, empty := a.condense(frames, slots)
	// The value of a frame that goes on from the last batch takes the first slot.
	var value columnar.Value
	if carried {
		value = a.results.Vector().Value(a.latest)
	}
	a.results.Reset()
	a.arena.Reset()
	if carried {
		a.results.Append(a.scratch.Repeat(value, 1), nil)
	}
	if err := a.fold(frames); err != nil {
		return columnar.Column{}, err
	}
	out := a.results.Vector()
	if a.latest = out.Len - 1; out.Len == 0 {
		a.last = [2]int32{}
	}
	if out.Len == len(slots) {
		return columnar.Column{Vec: out}, nil
	}
	if empty {
		for i, slot := range slots {
			if slot < 0 {
				slots[i] = int32(out.Len)
			}
		}
		a.results.Append(a.scratch.Repeat(columnar.Value{Type: out.Type, Null: !a.overload.Is(aggregate.ZeroWhenEmpty)}, 1), nil)
	}
	return columnar.Column{Vec: out, Rows: slots}, nil
}

// condense drops, in place, the frames that are empty or the same as the one before. It sets
// each row's slot to the number of its frame, or to -1 if that is empty.
func (a *aggregation) condense(frames spans, slots []int32) (distinct spans, carried, empty bool) {
	last, count, slot := a.last, 0, int32(-1)
	for i, lo := range frames.lo {
		switch frame := [2]int32{lo, frames.hi[i]}; {
		case lo == frame[end]:
			slots[i], empty = -1, true
			continue
		case frame != last:
			frames.lo[count], frames.hi[count], last = lo, frame[end], frame
			count++
			slot++
		case slot < 0:
			slot, carried = 0, true
		}
		slots[i] = slot
	}
	a.last = last
	return frames.slice(0, count), carried, empty
}

// fold appends the value of each frame to the results.
func (a *aggregation) fold(frames spans) error {
	if len(frames.lo) == 0 {
		return nil
	}
	again, reach := 0, a.reach
	for i, hi := range frames.hi {
		again += int(max(min(hi, reach)-frames.lo[i], 0))
		reach = max(reach, hi)
	}
	if a.reach = reach; again <= a.allowance*len(a.rows) {
		return a.foldDirectly(a.arguments(), frames)
	}
	for _, build := range a.indexes {
		lookUp, err := build()
		if err != nil {
			return err
		}
		if done, err := lookUp(frames); done || err != nil {
			return err
		}
	}
	return a.foldDirectly(a.arguments(), frames)
}

// foldDirectly gives the accumulator every item of every frame. It takes few wide frames at
// a time, because an accumulator may keep all that it is given.
func (a *aggregation) foldDirectly(src source, frames spans) error {
	for len(frames.lo) > 0 {
		count := 0
		for width := 0; count < len(frames.lo) && width < pollRows; count++ {
			width += int(frames.hi[count] - frames.lo[count])
		}
		a.feeder.begin(count)
		if err := a.feeder.feed(src, frames.slice(0, count)); err != nil {
			return err
		}
		if _, err := a.deliver(a.feeder.result()); err != nil {
			return err
		}
		frames = frames.slice(count, len(frames.lo))
	}
	return nil
}

// deliver appends values to the results, unless computing them failed.
func (a *aggregation) deliver(values *columnar.Vector, err error) (done bool, _ error) {
	if err == nil {
		a.results.Append(values, nil)
	}
	return err == nil, err
}

// arguments is the source whose items are the members.
func (a *aggregation) arguments() source {
	return source{columns: a.args, rows: a.members.rows, repeats: a.repeats}
}

// eachArgument shows the members' first argument to do, flat and a part at a time.
func (a *aggregation) eachArgument(do func(from int, v *columnar.Vector)) error {
	return a.steps(len(a.members.rows), columnar.BatchRows, func(from, to int) error {
		do(from, a.scratch.Flat(a.args[0], a.members.rows[from:to]))
		return nil
	})
}

// memberValues copies the members' first argument, whose form T matches.
func memberValues[T columnar.Element](a *aggregation) ([]T, error) {
	values := columnar.Alloc[T](a.mem, len(a.members.rows))
	return values, a.eachArgument(func(from int, v *columnar.Vector) { copy(values[from:], columnar.Values[T](v)) })
}
