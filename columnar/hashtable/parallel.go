package hashtable

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// Workers runs the steps of building a shared structure.
type Workers struct {
	Count int
	// Run calls work for each part from 0 to parts, side by side, and waits for them all.
	Run func(parts int, work func(w Worker) error) error
}

// Worker is what one part has to work with.
type Worker struct {
	Part int
	Mem  *columnar.Lease
	Poll func() error
}

// batches calls visit for the rows from from to to, in pieces.
func (w Worker) batches(from, to int, visit func(from, n int)) error {
	for ; from < to; from += columnar.BatchRows {
		if err := w.Poll(); err != nil {
			return err
		}
		visit(from, min(columnar.BatchRows, to-from))
	}
	return nil
}

// byRows shares n rows among the workers. open returns a part's function for its pieces.
func (ws Workers) byRows(n int, open func(Worker) func(from, n int)) error {
	// More parts than workers, so that one which falls behind holds up little.
	parts := 8*ws.Count - 7
	step := share(n, parts, columnar.BatchRows)
	return ws.Run(parts, func(w Worker) error {
		return w.batches(w.Part*step, min(n, (w.Part+1)*step), open(w))
	})
}

// byTarget shares the targets from 0 to size among the workers, in multiples of 64. Each
// goes through all rows, which SIMD makes cheap, and is shown those whose target is its own,
// so all write without locks and in row order. targets gives a piece's targets; a negative one is nobody's.
func byTarget[T int32 | int64](ws Workers, n, size int, open func(Worker) targetWork[T]) error {
	step := share(size, ws.Count, 64)
	return ws.Run(ws.Count, func(w Worker) error {
		lo, hi := w.Part*step, min(size, (w.Part+1)*step)
		if lo >= hi {
			return nil
		}
		work := open(w)
		if err := w.batches(lo, hi, work.clear); err != nil {
			return err
		}
		mask := columnar.Alloc[uint64](w.Mem, columnar.Words(min(n, columnar.BatchRows)))
		var rows []int32
		return w.batches(0, n, func(from, n int) {
			targets := work.targets(from, n)
			kernel.InRange(mask, targets, T(lo), T(hi-1))
			rows = columnar.Positions(w.Mem, rows, mask, n)
			work.write(from, rows, targets)
		})
	})
}

type targetWork[T int32 | int64] struct {
	clear   func(from, n int) // some targets, before any is written
	targets func(from, n int) []T
	write   func(from int, rows []int32, targets []T)
}

// share is the size of each of so many parts of n, rounded up to a multiple of unit.
func share(n, parts, unit int) int { return ((n+parts-1)/parts + unit - 1) / unit * unit }
