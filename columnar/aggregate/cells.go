package aggregate

import "github.com/volleysql/volley/columnar"

// cells holds one value of any type for each group, at first NULL. It owns its strings.
type cells struct {
	typ   columnar.Type
	mem   *columnar.Lease
	words []uint64 // the values, in the form of typ
	valid columnar.Bitmap
	wide  *columnar.Scratch

	live, spare *columnar.Arena
	copied      int // bytes in live
	survived    int // of those, how many the last compaction found in use
}

func newCells(mem *columnar.Lease, t columnar.Type) *cells {
	return &cells{typ: t, mem: mem, wide: columnar.NewScratch(mem), live: columnar.NewArena(mem), spare: columnar.NewArena(mem)}
}

func cellValues[T columnar.Element](c *cells) []T { return columnar.Reinterpret[T](c.words) }

func (c *cells) width() int { return c.typ.Form().Size(1) / 8 }

func (c *cells) resize(groups int) {
	c.words = resized(c.mem, c.words, groups*c.width(), 0)
	c.valid = resized(c.mem, c.valid, columnar.Words(groups), 0)
	if groups == 0 {
		c.live.Reset()
		c.copied, c.survived = 0, 0
	}
}

// store puts each of the given rows of v, in turn, in the cell of its group.
func (c *cells) store(groups []int32, v *columnar.Vector, rows []int32) {
	v = c.wide.Full(v, nil)
	if c.width() == 1 {
		storeRows(cellValues[uint64](c), groups, columnar.Values[uint64](v), rows)
	} else {
		storeRows(cellValues[[2]uint64](c), groups, columnar.Values[[2]uint64](v), rows)
	}
	for _, row := range rows {
		c.valid.Put(int(groups[row]), !v.IsNull(int(row)))
	}
	c.adopt(groups, v, rows)
}

func storeRows[T columnar.Element](cells []T, groups []int32, values []T, rows []int32) {
	for _, row := range rows {
		cells[groups[row]] = values[row]
	}
}

// adopt copies the bytes of those of the rows of v that cells still point to.
func (c *cells) adopt(groups []int32, v *columnar.Vector, rows []int32) {
	if v.Form != columnar.FormString || v.Pinned {
		return
	}
	held, views := cellValues[columnar.String](c), v.Strings()
	for _, row := range rows {
		if g := groups[row]; held[g] == views[row] && !held[g].IsInline() {
			c.live.Adopt(held[g : g+1])
			c.copied += held[g].Len()
		}
	}
	// Replaced strings are reclaimed once they outweigh the cost of moving the others.
	const slack = 64 << 10
	if c.copied > 2*c.survived+columnar.FormString.Size(len(held))+slack {
		c.spare.Reset()
		c.spare.Adopt(held)
		c.live, c.spare, c.survived = c.spare, c.live, 0
		for _, s := range held {
			c.survived += s.Len()
		}
		c.copied = c.survived
	}
}

func (c *cells) emit(out *columnar.Scratch, from, n int) {
	copy(columnar.Reinterpret[uint64](out.Reset(c.typ, c.typ.Form(), n).Data), c.words[from*c.width():])
	out.Nullable().CopyBits(0, c.valid, from, n)
	out.DropFullValidity()
}
