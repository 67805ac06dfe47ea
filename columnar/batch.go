package columnar

import "github.com/volleysql/volley/columnar/kernel"

// BatchRows is the most rows in a batch: enough to hide the cost of dispatch, and few enough
// for a pipeline's vectors to stay in cache.
const BatchRows = 2048

// Column is a vector and the rows of it that a batch holds, in the batch's order.
type Column struct {
	Vec  *Vector
	Rows []int32 // nil when the batch holds all of Vec
	// Lasting says that Vec, a column of a join's table, stays as it is while the task runs,
	// so Rows may be kept in place of values.
	Lasting bool
}

// Batch is Len rows, never none, of some columns. Columns that came the same way share
// one Rows slice.
type Batch struct {
	Len  int
	Cols []Column
}

// Consumer takes a batch, which it may read but not change, and only until it returns.
type Consumer func(*Batch) error

// Selector picks rows of batches without touching their values.
type Selector struct {
	mem      *Lease
	out      Batch
	composed []composition
	rows     []int32
}

// composition is one row list of the input, and what it became.
type composition struct {
	from *int32
	rows []int32
}

// NewSelector returns a selector that takes its memory from mem.
func NewSelector(mem *Lease) *Selector { return &Selector{mem: mem} }

// Select returns the batch of the given rows of in, or of all when rows is nil. It is valid
// while in and rows are, until the next call. The caller may append columns to it.
func (s *Selector) Select(in *Batch, rows []int32) *Batch {
	s.out.Cols = append(s.out.Cols[:0], in.Cols...)
	s.out.Len = in.Len
	if rows == nil {
		return &s.out
	}
	s.out.Len = len(rows)
	used := 0
	for i := range s.out.Cols {
		c := &s.out.Cols[i]
		if c.Rows == nil {
			c.Rows = rows
			continue
		}
		at := 0
		for at < used && s.composed[at].from != &c.Rows[0] {
			at++
		}
		if at == used {
			if used++; used > len(s.composed) {
				s.composed = append(s.composed, composition{})
			}
			s.composed[at] = composition{&c.Rows[0], Reuse(s.mem, s.composed[at].rows, len(rows))}
			Gather(s.composed[at].rows, c.Rows, rows)
		}
		c.Rows = s.composed[at].rows
	}
	return &s.out
}

// Where returns the batch of the rows of in whose bit is set, or nil if there are none.
// It clears the mask's tail.
func (s *Selector) Where(in *Batch, mask Bitmap) *Batch {
	switch mask.Count(in.Len) {
	case 0:
		return nil
	case in.Len:
		return s.Select(in, nil)
	}
	s.rows = Positions(s.mem, s.rows, mask, in.Len)
	return s.Select(in, s.rows)
}

// Positions lists which of the first n bits of mask are set, reusing buffer. It clears the mask's tail.
func Positions(mem *Lease, buffer []int32, mask Bitmap, n int) []int32 {
	mask = mask[:Words(n)]
	mask.ClearTail(n)
	buffer = Reuse(mem, buffer, 64*len(mask))
	return buffer[:kernel.Positions(buffer, mask)]
}

var sequence = func() (rows [BatchRows]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// Sequence is the rows from, from+1, … up to to, which is at most BatchRows. It must not be changed.
func Sequence(from, to int) []int32 { return sequence[from:to:to] }
