// Package window computes SQL window functions over one block of rows.
//
// [Compute] sorts the block once and then works a batch at a time, in sorted order. A row's
// place in that order is its position, and partitions, peer groups and frames are all ranges
// of positions. Nothing is done per partition, so millions of tiny ones cost what one huge
// one does.
//
// Rows that a call skips, for NULLs or FILTER, are left out once, and frames become ranges of
// the remaining members. An aggregate folds each distinct frame directly while frames hardly
// overlap. When they do, it builds the best index that it has: prefix sums, two stacks, a
// tree of partial states, a sliding tally or a wavelet matrix.
package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Unit is what a frame's offsets count.
type Unit uint8

// The units.
const (
	Rows   Unit = iota
	Range       // the distance between values of the order key
	Groups      // groups of peers, which are rows that tie on the order keys
)

func (u Unit) String() string { return [...]string{"ROWS", "RANGE", "GROUPS"}[u] }

// BoundKind says where one end of a frame lies.
type BoundKind uint8

// The kinds of bound, from first to last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

func (k BoundKind) String() string {
	return [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[k]
}

// HasOffset reports whether a bound of this kind takes an input column.
func (k BoundKind) HasOffset() bool { return k == Preceding || k == Following }

// Frame is the rows of its partition that a row's aggregate or nth value is taken from.
type Frame struct {
	Unit       Unit
	Start, End BoundKind
}

// DefaultFrame is the frame of a window that names none: all rows up to the last peer.
var DefaultFrame = Frame{Range, UnboundedPreceding, CurrentRow}

// Spec is a window function call, apart from its inputs, partition and order.
type Spec struct {
	Func                            *Function
	Frame                           Frame
	IgnoreNulls, Distinct, Filtered bool
}

// Check refuses the modifiers that the function does not take.
func (s *Spec) Check() error {
	var modifier string
	switch {
	case s.IgnoreNulls && !s.Func.picks:
		modifier = "IGNORE NULLS"
	case s.Distinct && s.Func.aggregate == nil:
		modifier = "DISTINCT"
	case s.Filtered && s.Func.aggregate == nil:
		modifier = "FILTER"
	default:
		return nil
	}
	return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the window function %s does not take %s", s.Func.Name, modifier)
}

// Call is a Spec applied to columns of a block.
type Call struct {
	*Spec
	// Inputs lists one column for each of Func.Params; then the FILTER condition, if
	// Filtered; then one for Frame.Start and one for Frame.End, each only if it HasOffset.
	// For Rows and Groups, a bound's column is its BIGINT offset. For Range it is the value
	// of the single order key at which the bound lies, in that key's type. A negative
	// offset is an error. So is a NULL one for Rows; otherwise NULL means the current row's peers.
	Inputs []int
}

// evaluator returns a call's values for the current batch. They are valid until the next.
type evaluator func() (columnar.Column, error)

// Compute pushes the rows of block, grouped by the partition columns and within those in the
// order of keys, in batches of at most batchRows. Their columns are the block's and then one
// per call. Rows that tie keep their input order. poll may be nil; its error stops the work.
// All memory is drawn from mem's pool and given back before Compute returns.
func Compute(mem *columnar.Lease, block *columnar.Block, partition []int, keys []order.Key, calls []Call,
	batchRows int, poll func() error, push columnar.Consumer,
) error {
	if block.Len == 0 {
		return nil
	}
	work := mem.Pool().Lease()
	defer work.Release()
	s, err := newSheet(work, block, partition, keys, poll)
	if err != nil {
		return err
	}
	evaluators := make([]evaluator, len(calls))
	for i, call := range calls {
		if err := call.Check(); err != nil {
			return err
		}
		if evaluators[i], err = call.Func.open(s, call); err != nil {
			return err
		}
	}
	var out columnar.Batch
	return s.steps(block.Len, min(batchRows, columnar.BatchRows), func(from, to int) error {
		s.from, s.rows = int32(from), s.order[from:to]
		out.Len, out.Cols = to-from, out.Cols[:0]
		for i := range block.Width() {
			out.Cols = append(out.Cols, columnar.Column{Vec: block.Column(i), Rows: s.rows})
		}
		for _, evaluate := range evaluators {
			column, err := evaluate()
			if err != nil {
				return err
			}
			out.Cols = append(out.Cols, column)
		}
		return push(&out)
	})
}
