package order

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// minSurplus is the fewest rows beyond the n wanted that are worth a sort to get rid of.
const minSurplus = 128

// TopN keeps the first n rows, in the order of some keys, of all that are pushed.
//
// It gathers rows until it has twice too many, then sorts them and keeps n. The last of these
// is the bound that later rows must precede to be copied at all. Each sort discards at least
// half of what it sorts, so the work is linear in whatever order rows arrive.
type TopN struct {
	mem         *columnar.Lease
	keys        []Key
	n           int
	kept, spare rowStore
	sorter      *Sorter
	bound       bounds
	assigner    *Assigner
	selector    *columnar.Selector
	places      []int32
	mask        columnar.Bitmap
	batch       columnar.Batch
}

// rowStore is a block and the bytes of its strings.
type rowStore struct {
	*columnar.Block
	arena *columnar.Arena
}

func newRowStore(mem *columnar.Lease, types []columnar.Type) rowStore {
	arena := columnar.NewArena(mem)
	return rowStore{columnar.NewBlock(types, mem, arena), arena}
}

// NewTopN returns an empty TopN for rows of the given types. n may be zero, or far more than will come.
func NewTopN(mem *columnar.Lease, types []columnar.Type, keys []Key, n int) *TopN {
	t := &TopN{
		mem: mem, keys: keys, n: n,
		kept: newRowStore(mem, types), spare: newRowStore(mem, types),
		sorter: NewSorter(mem, keys), selector: columnar.NewSelector(mem),
		batch: columnar.Batch{Cols: make([]columnar.Column, len(types))},
	}
	t.assigner = newAssigner(mem, &t.bound)
	return t
}

// Push copies the rows of in that may be among the first n.
func (t *TopN) Push(in *columnar.Batch, poll func() error) error {
	if t.n == 0 {
		return nil
	}
	if t.bound.count > 0 {
		t.places, t.mask = columnar.Reuse(t.mem, t.places, in.Len), columnar.Reuse(t.mem, t.mask, columnar.Words(in.Len))
		t.assigner.Assign(in, t.places)
		kernel.InRange(t.mask, t.places, 0, 0)
		if in = t.selector.Where(in, t.mask); in == nil {
			return nil
		}
	}
	t.kept.Append(in)
	if t.kept.Len-t.n < max(t.n, minSurplus) {
		return nil
	}
	return t.prune(poll)
}

// prune keeps only the first n rows, and makes the last of them the bound.
func (t *TopN) prune(poll func() error) error {
	order, err := t.sorter.Sort(t.kept.Block, poll)
	if err != nil {
		return err
	}
	t.spare.Reset()
	t.spare.arena.Reset()
	pace := pacer{poll: poll}
	for from, to := range pace.steps(t.n, columnar.BatchRows) {
		t.batch.Len = to - from
		for i := range t.batch.Cols {
			t.batch.Cols[i] = columnar.Column{Vec: t.kept.Column(i), Rows: order[from:to]}
		}
		t.spare.Append(&t.batch)
	}
	if pace.err != nil {
		return pace.err
	}
	t.kept, t.spare = t.spare, t.kept
	t.bound.set(&t.assigner.scratch, t.keys, t.keyColumn, []int32{int32(t.n - 1)})
	return nil
}

func (t *TopN) keyColumn(key int) *columnar.Vector { return t.kept.Column(t.keys[key].Column) }

// Bound returns a value of the first key, perhaps NULL, such that no row that comes after it in
// order can enter the result. It reports false until there is one.
func (t *TopN) Bound() (columnar.Value, bool) {
	if len(t.bound.levels) == 0 {
		return columnar.Value{}, false
	}
	return t.keyColumn(0).Value(t.n - 1), true
}

// Result returns a block, and the numbers of its rows that are the first n, in order.
// Both are valid until the next call of Push or Result.
func (t *TopN) Result(poll func() error) (*columnar.Block, []int32, error) {
	order, err := t.sorter.Sort(t.kept.Block, poll)
	if err != nil {
		return nil, nil, err
	}
	return t.kept.Block, order[:min(t.n, len(order))], nil
}
