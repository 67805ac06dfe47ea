package physical

import (
	"fmt"
	"maps"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// The limits at which a recursive CTE is taken to have no end.
const (
	maxRecursions    = 100_000
	maxRecursiveRows = 1 << 28
)

// recursion is a recursive CTE's rows so far. Its step is planned and run afresh for each
// round, within the query loop.
type recursion struct {
	*Query
	node   *logical.Recursive
	rows   *columnar.Block
	reader *columnar.BlockReader
	last   *exchange // the step that EXPLAIN shows
	steps  int
	seen   *hashtable.Groups // if it is DISTINCT; rows is then its keys
}

func (q *Query) recursive(n *logical.Recursive) stream {
	estimate := func() float64 { return q.estimates.Rows(n) }
	base := q.newExchange(q.relation(n.Base), fixed(fmt.Sprintf("first rows of %q", n.Table.Name)), estimate)
	r := &recursion{Query: q, node: n, rows: columnar.NewBlock(typesOf(n.Cols), q.mem, columnar.NewArena(q.mem))}
	r.reader = columnar.NewBlockReader(q.mem, len(n.Cols), q.BatchRows)
	if n.Distinct {
		r.seen = hashtable.NewGroups(q.mem, typesOf(n.Cols), 0)
		r.rows = r.seen.Keys()
	}
	base.finish = func() error { return r.run(base) }
	return stream{n.Cols, []*exchange{base}, func(g grain) *RDD {
		label := fixed(fmt.Sprintf("Repeat the step of %q until it adds no rows", n.Table.Name))
		rows, reads := r.rows.Len, []*exchange{base}
		if q.mode == planning {
			q.work[n.Table], rows = workRows{r.rows, 0, 1}, base.rows
			r.last = r.planStep()
			_ = q.await(r.last) // nothing runs, so nothing fails
		}
		if r.last != nil {
			reads = append(reads, r.last)
		}
		rdd := q.readRows(label, only(r.rows), 0, rows, g, reads...)
		return q.decided(rdd, func() string { return "ended after " + countOf(r.steps, "step") + ", of which the last is shown" })
	}}
}

func (r *recursion) run(base *exchange) error {
	before := 0
	err := r.add(base)
	for ; err == nil && r.rows.Len > before; r.steps++ {
		if r.steps == maxRecursions || r.rows.Len > maxRecursiveRows {
			return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos,
				"recursive CTE %q did not end within %d steps and %d rows", r.node.Table.Name, maxRecursions, maxRecursiveRows)
		}
		r.work[r.node.Table], before = workRows{r.rows, before, r.rows.Len}, r.rows.Len
		err = r.step()
	}
	return err
}

func (r *recursion) planStep() *exchange {
	step := r.node.Step
	return r.newExchange(r.relation(step), fixed(fmt.Sprintf("next rows of %q", r.node.Table.Name)), func() float64 { return r.estimates.Rows(step.Node) })
}

// step runs one round, and frees all that it made.
func (r *recursion) step() error {
	known, first := maps.Clone(r.shared), len(r.private)
	next := r.planStep()
	if err := r.await(next); err != nil {
		return err
	}
	// A stage that was skipped may still be stopping, and it reads the rows that are about to move.
	for _, e := range r.private[first:] {
		if e.waiter != nil {
			_ = e.waiter.Wait() // await has seen any error that matters
		}
	}
	before := r.rows.Len
	err := r.add(next)
	if r.mode == analyzing && r.rows.Len == before {
		r.last = next
		return err
	}
	for _, e := range r.private[first:] {
		r.release(e)
	}
	r.private = r.private[:first]
	for plan, e := range r.shared {
		if known[plan] == nil && plan.InRecursion {
			r.release(e)
			delete(r.shared, plan)
		}
	}
	return err
}

// add appends an exchange's rows, or those of them that are new.
func (r *recursion) add(e *exchange) error {
	keys := make([]*columnar.Vector, r.rows.Width())
	consume := func(b *columnar.Batch) error {
		if r.seen == nil {
			r.rows.Append(b)
			return r.group.Err()
		}
		for i, c := range b.Cols {
			keys[i] = c.Vec
		}
		r.seen.Assign(keys)
		return r.group.Err()
	}
	return r.withOutputs(e, func(outputs []*output) error {
		for _, block := range blocksOf(outputs) {
			if err := r.reader.Read(block, 0, block.Len, consume); err != nil {
				return err
			}
		}
		return nil
	})
}

func only(block *columnar.Block) func(*dagscheduler.Task) ([]*columnar.Block, error) {
	return func(*dagscheduler.Task) ([]*columnar.Block, error) { return []*columnar.Block{block}, nil }
}

// workRows is what the last round of a recursion added.
type workRows struct {
	block    *columnar.Block
	from, to int
}

func (q *Query) workScan(n *logical.WorkScan) stream {
	rows := q.work[n.Table]
	return stream{cols: n.Cols, lineage: func(g grain) *RDD {
		return q.readRows(fixed("Read the last step's rows"), only(rows.block), rows.from, rows.to, g)
	}}
}
