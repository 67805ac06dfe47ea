package aggregate

import "github.com/volleysql/volley/columnar"

// Groups assigns each row of a batch to a group.
type Groups struct {
	IDs   []int32
	Count int // how many groups there are so far; each has been given a row
}

// Call is one task's state for one aggregate call. It keeps NULLs and filtered rows from the
// accumulator, and remembers which groups that left empty.
type Call struct {
	overload *Overload
	acc      Accumulator
	mem      *columnar.Lease
	groups   int
	// filled marks the groups that got a row. It is nil while they all did, which keeps it
	// off the path of data without NULLs.
	filled columnar.Bitmap

	mask   columnar.Bitmap
	rows   []int32
	ids    []int32
	inputs []columnar.Scratch
	flat   []*columnar.Vector
}

// NewCall returns a call with no groups.
func NewCall(o *Overload, mem *columnar.Lease) *Call {
	return &Call{overload: o, acc: o.New(mem), mem: mem, inputs: columnar.NewScratches(mem, max(len(o.Params), len(o.State)))}
}

// Reset forgets every group.
func (c *Call) Reset() {
	columnar.Free(c.mem, c.filled)
	c.groups, c.filled = 0, nil
	c.acc.Resize(0)
}

// Update folds in the rows of args whose bit in keep is set. A nil keep has all bits.
func (c *Call) Update(groups Groups, args []*columnar.Vector, keep columnar.Bitmap) error {
	nullable := args
	if c.overload.Is(SeesNulls) {
		nullable = nil
	}
	if c.overload.Is(CountsRows) {
		args = nil // only their validity matters
	}
	ids, args := c.admit(groups, args, nullable, keep)
	if len(ids) == 0 {
		return nil
	}
	if whole, ok := c.acc.(Whole); ok && groups.Count == 1 {
		return whole.UpdateAll(0, len(ids), args)
	}
	return c.acc.Update(ids, args)
}

// Merge folds in states that Export wrote.
func (c *Call) Merge(groups Groups, states []*columnar.Vector) error {
	ids, states := c.admit(groups, states, states[:1], nil)
	if len(ids) == 0 {
		return nil
	}
	return c.acc.(Partial).Merge(ids, states)
}

// admit returns the groups and flat values of the rows that keep has and that are NULL in none of nullable.
func (c *Call) admit(groups Groups, vectors, nullable []*columnar.Vector, keep columnar.Bitmap) ([]int32, []*columnar.Vector) {
	ids := groups.IDs
	rows := c.survivors(len(ids), nullable, keep)
	if rows != nil && groups.Count == 1 {
		ids = ids[:len(rows)]
	} else if rows != nil {
		c.ids = columnar.Reuse(c.mem, c.ids, len(rows))
		columnar.Gather(c.ids, ids, rows)
		ids = c.ids
	}
	if !c.overload.Is(ZeroWhenEmpty) && (rows != nil || c.filled != nil) {
		c.track(groups.Count)
		c.markFilled(ids, groups.Count)
	}
	if c.resize(groups.Count); len(ids) == 0 {
		return nil, nil
	}
	c.flat = c.flat[:0]
	for i, v := range vectors {
		c.flat = append(c.flat, c.inputs[i].Flat(v, rows))
	}
	return ids, c.flat
}

// survivors lists the rows to fold in, or returns nil if that is all n of them.
func (c *Call) survivors(n int, nullable []*columnar.Vector, keep columnar.Bitmap) []int32 {
	sparse := keep != nil
	for _, v := range nullable {
		sparse = sparse || v.Valid != nil
	}
	if !sparse {
		return nil
	}
	c.mask = columnar.Reuse(c.mem, c.mask, columnar.Words(n))
	c.mask.CopyBits(0, keep, 0, n)
	for _, v := range nullable {
		c.mask.And(v.Valid)
	}
	if c.rows = columnar.Positions(c.mem, c.rows, c.mask, n); len(c.rows) == n {
		return nil
	}
	return c.rows
}

func (c *Call) markFilled(ids []int32, groups int) {
	if groups <= 8*len(ids) && c.filled.Count(groups) == groups {
		return // a few groups soon all have a row
	}
	for _, id := range ids {
		c.filled.Set(int(id))
	}
}

// track makes filled cover the given number of groups, the new ones empty.
func (c *Call) track(groups int) {
	if c.filled == nil {
		c.filled = columnar.Extend(c.mem, columnar.Alloc[uint64](c.mem, 1)[:0], columnar.Words(c.groups), ^uint64(0))
		c.filled.ClearTail(c.groups)
	}
	c.filled = columnar.Extend(c.mem, c.filled, columnar.Words(groups), 0)
}

func (c *Call) resize(groups int) {
	if groups > c.groups {
		c.acc.Resize(groups)
		c.groups = groups
	}
}

// Cover adds empty groups until there are this many.
func (c *Call) Cover(groups int) {
	if groups > c.groups && !c.overload.Is(ZeroWhenEmpty) {
		c.track(groups)
	}
	c.resize(groups)
}

// Export writes the states of n groups. The first column is NULL for an empty group.
func (c *Call) Export(out []columnar.Scratch, from, n int) error {
	err := c.acc.(Partial).Export(out, from, n)
	c.markEmpty(&out[0], from, n)
	return err
}

// Result writes the values of n groups.
func (c *Call) Result(out *columnar.Scratch, from, n int) error {
	err := c.acc.Result(out, from, n)
	c.markEmpty(out, from, n)
	return err
}

func (c *Call) markEmpty(out *columnar.Scratch, from, n int) {
	if c.filled != nil {
		c.mask = columnar.Reuse(c.mem, c.mask, columnar.Words(n))
		c.mask.CopyBits(0, c.filled, from, n)
		out.Nullable().And(c.mask)
	}
}

// resized is s with one element per group, the new ones set to empty.
func resized[T columnar.Element](mem *columnar.Lease, s []T, groups int, empty T) []T {
	return columnar.Extend(mem, s[:min(len(s), groups)], groups, empty)
}

// emit resets out to a copy of values, which are in the form of t.
func emit[T columnar.Element](out *columnar.Scratch, t columnar.Type, values []T) {
	copy(columnar.Values[T](out.Reset(t, t.Form(), len(values))), values)
}
