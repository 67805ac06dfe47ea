package physical

import (
	"fmt"
	"maps"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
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
	node *logical.Recursive
	rows *columnar.Block
	seen *hashtable.Groups // if it is DISTINCT; rows is then its keys
}

func (q *Query) recursive(n *logical.Recursive) stream {
	estimate := func() float64 { return q.estimates.Rows(n) }
	base := q.newExchange(q.relation(n.Base), fixed(fmt.Sprintf("first rows of %q", n.Table.Name)), estimate)
	r := &recursion{Query: q, node: n, rows: columnar.NewBlock(typesOf(n.Cols), base.mem, columnar.NewArena(base.mem))}
	if n.Distinct {
		r.seen = hashtable.NewGroups(base.mem, typesOf(n.Cols), 0)
		r.rows = r.seen.Keys()
	}
	base.finish = func() error { return r.run(base) }
	return stream{n.Cols, []*exchange{base}, func(g grain) *RDD {
		label := fixed(fmt.Sprintf("Repeat the step of %q until it adds no rows", n.Table.Name))
		return q.readRows(label, []*columnar.Block{r.rows}, 0, max(r.rows.Len, base.rows), g, base)
	}}
}

func (r *recursion) run(base *exchange) error {
	name := r.node.Table.Name
	for last, round := base, 0; ; round++ {
		before := r.rows.Len
		if err := r.add(last); err != nil || r.rows.Len == before {
			return err
		}
		if round == maxRecursions || r.rows.Len > maxRecursiveRows {
			return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos,
				"recursive CTE %q did not end within %d steps and %d rows", name, maxRecursions, maxRecursiveRows)
		}
		if last != base {
			r.release(last)
		}
		r.work[r.node.Table] = workRows{r.rows, before, r.rows.Len}
		known := maps.Clone(r.shared)
		last = r.newExchange(r.relation(r.node.Step), fixed("next rows"), nil)
		if err := r.await(last); err != nil {
			return err
		}
		r.forgetShared(known)
	}
}

// forgetShared drops the shared plans that this round computed from its own rows.
func (r *recursion) forgetShared(known map[*logical.Shared]*sharedRows) {
	for plan, rows := range r.shared {
		if known[plan] == nil && plan.InRecursion {
			r.release(rows.exchange)
			delete(r.shared, plan)
		}
	}
}

// add appends an exchange's rows, or those of them that are new.
func (r *recursion) add(e *exchange) error {
	return r.workers(e.rows).Run(1, func(w hashtable.Worker) error {
		reader, keys := columnar.NewBlockReader(w.Mem, r.rows.Width(), r.BatchRows), make([]*columnar.Vector, r.rows.Width())
		for _, block := range e.blocks() {
			err := reader.Read(block, 0, block.Len, func(b *columnar.Batch) error {
				if r.seen == nil {
					r.rows.Append(b)
					return w.Poll()
				}
				for i, c := range b.Cols {
					keys[i] = c.Vec
				}
				r.seen.Assign(keys)
				return w.Poll()
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// workRows is what the last round of a recursion added.
type workRows struct {
	block    *columnar.Block
	from, to int
}

func (q *Query) workScan(n *logical.WorkScan) stream {
	rows := q.work[n.Table]
	return stream{cols: n.Cols, lineage: func(g grain) *RDD {
		return q.readRows(fixed("Read the last step's rows"), []*columnar.Block{rows.block}, rows.from, rows.to, g)
	}}
}
