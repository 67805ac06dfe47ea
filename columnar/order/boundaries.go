package order

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// Boundaries marks each position in order, a list of rows of block, whose row differs from
// the one before in any of the given columns, and the first. NULL equals NULL. The bitmap has no
// bits past the last position, and is the caller's to free from mem.
func Boundaries(mem *columnar.Lease, block *columnar.Block, order []int32, columns []int, poll func() error) (columnar.Bitmap, error) {
	changes := columnar.Zeroed[uint64](mem, columnar.Words(len(order)))
	if len(order) == 0 {
		return changes, nil
	}
	temporary := mem.Pool().Lease()
	defer temporary.Release()
	size := min(len(order), columnar.BatchRows)
	scratch, rows := columnar.NewScratch(temporary), columnar.Alloc[int32](temporary, size+1)
	values := columnar.Alloc[int64](temporary, size+1)
	pace := pacer{poll: poll}
	for _, column := range columns {
		for from, to := range pace.steps(len(order), size) {
			rows = append(append(rows[:0], order[max(from-1, 0)]), order[from:to]...)
			v := scratch.Flat(block.Column(column), rows)
			markChanges(changes[from/64:columnar.Words(to)], v, values[:v.Len])
		}
	}
	if pace.err != nil {
		columnar.Free(mem, changes)
		return nil, pace.err
	}
	changes[0] |= 1
	columnar.Bitmap(changes).ClearTail(len(order))
	return changes, nil
}

// markChanges sets bit i of changes if rows i and i+1 of v differ. It may overwrite v, values
// and the bits past the last.
func markChanges(changes columnar.Bitmap, v *columnar.Vector, values []int64) {
	var buffer [columnar.BatchRows / 64]uint64
	mark := func() {
		kernel.Equal(buffer[:], values[1:], values)
		for w := range changes {
			changes[w] |= ^buffer[w]
		}
	}
	if v.Valid != nil {
		Key{}.encode(values, v, partNull)
		mark()
	}
	if v.Form != columnar.FormString {
		for _, p := range exactParts(v.Form) {
			Key{}.encode(values, v, p)
			coverNulls(values, v.Valid, 0)
			mark()
		}
		return
	}
	views := v.Strings()
	coverNulls(views, v.Valid, columnar.String{})
	for i := range len(views) - 1 {
		if !views[i].Equal(&views[i+1]) {
			changes.Set(i)
		}
	}
}
