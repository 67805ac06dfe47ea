package physical

import (
	"cmp"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/planner/logical"
)

// aggregateCall puts FILTER, DISTINCT and ORDER BY in front of a call's state. The last two
// see each row as its group's number followed by the call's inputs.
type aggregateCall struct {
	*logical.AggregateCall
	mem   *columnar.Lease
	width int // of its inputs
	state *aggregate.Call
	out   []columnar.Scratch

	seen *hashtable.Groups // for DISTINCT
	held *columnar.Block   // for ORDER BY, until replay
	text *columnar.Arena   // of held

	numbers     *columnar.Scratch
	row         []*columnar.Vector
	keep, first columnar.Bitmap
}

func newAggregateCall(mem *columnar.Lease, call *logical.AggregateCall) *aggregateCall {
	types := append([]columnar.Type{columnar.TypeInteger}, typesOf(call.Inputs())...)
	c := &aggregateCall{
		AggregateCall: call, mem: mem, width: len(types) - 1, state: aggregate.NewCall(call.Func, mem),
		out: columnar.NewScratches(mem, max(len(call.Func.State), 1)), numbers: columnar.NewScratch(mem),
	}
	if c.Distinct {
		c.seen = hashtable.NewGroups(mem, types[:len(types)-len(c.OrderBy)], 0)
	}
	if len(c.OrderBy) > 0 {
		c.text = columnar.NewArena(mem)
		c.held = columnar.NewBlock(types, mem, c.text)
	}
	return c
}

func (c *aggregateCall) numbered(ids []int32, inputs []*columnar.Vector) []*columnar.Vector {
	kernel.Widen(c.numbers.Reset(columnar.TypeInteger, columnar.FormInt64, len(ids)).Int64s(), ids)
	c.row = append(append(c.row[:0], &c.numbers.Vector), inputs...)
	return c.row
}

func (c *aggregateCall) update(groups aggregate.Groups, inputs []*columnar.Vector) error {
	if c.held == nil {
		return c.fold(groups, inputs)
	}
	batch := columnar.Batch{Len: len(groups.IDs)}
	for _, v := range c.numbered(groups.IDs, inputs) {
		batch.Cols = append(batch.Cols, columnar.Column{Vec: v})
	}
	c.held.Append(&batch)
	return nil
}

// replay folds in the rows that were held, in the call's order.
func (c *aggregateCall) replay(groups int, poll func() error) error {
	if c.held == nil || c.held.Len == 0 {
		return nil
	}
	positions := make([]int, len(c.OrderBy))
	for i := range positions {
		positions[i] = c.held.Width() - len(positions) + i
	}
	mem := c.mem.Pool().Lease()
	defer mem.Release()
	sorted, err := order.NewSorter(mem, orderKeys(c.OrderBy, positions)).Sort(c.held, poll)
	c.state.Cover(groups)
	taken, ids := columnar.NewScratches(mem, 1+c.width-len(positions)), columnar.Alloc[int32](mem, columnar.BatchRows)
	inputs := make([]*columnar.Vector, len(taken))
	for ; len(sorted) > 0 && err == nil; sorted = sorted[inputs[0].Len:] {
		for i := range taken {
			inputs[i] = taken[i].Take(c.held.Column(i), sorted[:min(len(sorted), columnar.BatchRows)])
		}
		kernel.Narrow(ids, inputs[0].Int64s())
		err = cmp.Or(c.fold(aggregate.Groups{IDs: ids[:inputs[0].Len], Count: groups}, inputs[1:]), poll())
	}
	return err
}

// fold takes the arguments and, if there is one, the FILTER's value.
func (c *aggregateCall) fold(groups aggregate.Groups, inputs []*columnar.Vector) error {
	var keep columnar.Bitmap
	if c.Filter != nil {
		c.keep = expr.TrueRows(c.mem, c.keep, inputs[len(c.Args)])
		keep = c.keep
	}
	if c.seen != nil {
		_, fresh := c.seen.Assign(c.numbered(groups.IDs, inputs))
		c.first = columnar.Reuse(c.mem, c.first, columnar.Words(len(groups.IDs)))
		clear(c.first)
		for _, row := range fresh {
			c.first.Set(int(row))
		}
		c.first.And(keep)
		keep = c.first
	}
	return c.state.Update(groups, inputs[:len(c.Args)], keep)
}

func (c *aggregateCall) export(from, n int) ([]columnar.Scratch, error) {
	return c.out, c.state.Export(c.out, from, n)
}

func (c *aggregateCall) result(from, n int) ([]columnar.Scratch, error) {
	return c.out[:1], c.state.Result(&c.out[0], from, n)
}

func (c *aggregateCall) reset() {
	c.state.Reset()
	if c.seen != nil {
		c.seen.Reset()
	}
	if c.held != nil {
		c.held.Reset()
		c.text.Reset()
	}
}
