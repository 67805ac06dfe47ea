package aggregate

import "github.com/volleysql/volley/columnar"

// collection is most of an accumulator that needs all of a group's values at once. It appends
// them as they come, and sorts them by group, in one pass, when the first result is wanted.
type collection struct {
	mem    *columnar.Lease
	arena  *columnar.Arena
	values *columnar.Builder
	owners []int32 // each value's group; empty while all belong to the first
	groups int

	arranged columnar.Vector
	buffer   []byte
	ends     []int64 // where each group's values end in arranged; empty while that is stale
}

func newCollection(mem *columnar.Lease, t columnar.Type) *collection {
	arena := columnar.NewArena(mem)
	return &collection{mem: mem, arena: arena, values: columnar.NewBuilder(t, mem, arena)}
}

func (c *collection) Resize(groups int) {
	if c.groups, c.ends = groups, c.ends[:0]; groups == 0 {
		c.values.Reset()
		c.arena.Reset()
		c.owners = c.owners[:0]
	}
}

func (c *collection) Update(groups []int32, args []*columnar.Vector) error {
	if had := c.values.Vector().Len; c.groups > 1 {
		c.owners = columnar.Grow(c.mem, columnar.Extend(c.mem, c.owners, had, 0), had+len(groups))
		copy(c.owners[had:], groups)
	}
	c.values.Append(args[0], nil)
	c.ends = c.ends[:0]
	return nil
}

// arrange brings each group's values together, in the order in which they came.
func (c *collection) arrange() *columnar.Vector {
	if len(c.ends) > 0 {
		return &c.arranged
	}
	all := c.values.Vector()
	c.arranged = *all
	if len(c.owners) == 0 {
		c.ends = columnar.Extend(c.mem, c.ends, c.groups, int64(all.Len))
		return &c.arranged
	}
	c.ends = columnar.Extend(c.mem, c.ends, c.groups, 0)
	for _, g := range c.owners {
		c.ends[g]++
	}
	start := int64(0)
	for g, count := range c.ends {
		c.ends[g], start = start, start+count
	}
	c.buffer = columnar.Reuse(c.mem, c.buffer, len(all.Data))
	if c.arranged.Data = c.buffer; all.Form.Size(1) == 8 {
		distribute[uint64](c, all)
	} else {
		distribute[[2]uint64](c, all)
	}
	return &c.arranged
}

// distribute advances each element of c.ends from its group's start to its end.
func distribute[T columnar.Element](c *collection, all *columnar.Vector) {
	arranged, values, next := columnar.Values[T](&c.arranged), columnar.Values[T](all), c.ends
	for i, g := range c.owners {
		arranged[next[g]] = values[i]
		next[g]++
	}
}

// members are the values of one group, after arrange.
func members[T columnar.Element](c *collection, group int) []T {
	start := int64(0)
	if group > 0 {
		start = c.ends[group-1]
	}
	return columnar.Values[T](&c.arranged)[start:c.ends[group]]
}
