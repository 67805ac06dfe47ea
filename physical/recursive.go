package physical

import (
	"cmp"
	"fmt"
	"maps"
	"math"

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

// recursionBlockRows is the size from which a block is left as it is, so that no append copies much.
const recursionBlockRows = 1 << 16

// recursion is a recursive CTE's rows so far. Its step is planned and run afresh for each
// round, within the query loop.
type recursion struct {
	*Query
	node   *logical.Recursive
	arena  *columnar.Arena
	blocks []*columnar.Block
	rows   int
	seen   []*hashtable.Groups // by bucket, if it is DISTINCT
	steps  int
	wanted int       // rows, after which it may stop
	last   *exchange // the step that EXPLAIN shows
}

func (q *Query) recursive(n *logical.Recursive, d demand) stream {
	r := &recursion{Query: q, node: n, wanted: cmp.Or(d.first, math.MaxInt), arena: columnar.NewArena(q.mem), seen: make([]*hashtable.Groups, q.buckets())}
	base := r.planRows(n.Base, "first")
	base.finish = func() error { return r.run(base) }
	return stream{n.Cols, []*exchange{base}, func(g grain) *RDD {
		reads := []*exchange{base}
		if q.mode == planning {
			q.work[n.Table], r.rows = workRows{to: 1}, int(min(q.estimates.Rows(n), maxRecursiveRows))
			r.last = r.planRows(n.Step, "next")
			_ = q.await(r.last) // nothing runs, so nothing fails
		}
		if r.last != nil {
			reads = append(reads, r.last)
		}
		label := fixed(fmt.Sprintf("Repeat the step of %q until it adds no rows", n.Table.Name))
		rdd := q.readRows(label, held(r.blocks), 0, r.rows, g, reads...)
		return q.decided(rdd, func() string { return "ended after " + countOf(r.steps, "step") + ", of which the last is shown" })
	}}
}

func (r *recursion) planRows(from logical.Relation, which string) *exchange {
	in, estimate := r.relation(from), func() float64 { return r.estimates.Rows(from.Node) }
	if !r.node.Distinct {
		return r.newExchange(in, fixed(fmt.Sprintf("%s rows of %q", which, r.node.Table.Name)), estimate)
	}
	return r.hashExchange(in, firstPositions(len(in.cols)), estimate)
}

func (r *recursion) run(base *exchange) error {
	before := 0
	err := r.add(base)
	for ; err == nil && r.rows > before && r.rows < r.wanted; r.steps++ {
		if r.steps == maxRecursions || r.rows > maxRecursiveRows {
			return sqlerr.Errorf(sqlerr.Limit, r.node.Table.Pos,
				"recursive CTE %q did not end within %d steps and %d rows", r.node.Table.Name, maxRecursions, maxRecursiveRows)
		}
		r.work[r.node.Table], before = workRows{r.blocks, before, r.rows}, r.rows
		err = r.step()
	}
	return err
}

// step runs one round, and frees all that it made.
func (r *recursion) step() error {
	known, first, before := maps.Clone(r.shared), len(r.private), r.rows
	next := r.planRows(r.node.Step, "next")
	if err := r.await(next); err != nil {
		return err
	}
	// A stage that was skipped may still be stopping, and it reads the rows that are about to move.
	for _, e := range r.private[first:] {
		if e.waiter != nil {
			_ = e.waiter.Wait() // await has seen any error that matters
		}
	}
	err := r.add(next)
	if r.mode == analyzing && r.rows == before {
		r.last = next
	}
	for _, e := range r.private[first:] {
		if r.last == nil {
			r.release(e)
		}
	}
	r.private = r.private[:first]
	for plan, e := range r.shared {
		if known[plan] == nil && plan.InRecursion {
			delete(r.shared, plan)
			if r.last == nil {
				r.release(e)
			}
		}
	}
	return err
}

// add runs a task that appends an exchange's rows, or those of them that are new.
func (r *recursion) add(e *exchange) error {
	if e.rows == 0 {
		return nil
	}
	rdd := dagscheduler.NewRDD[*columnar.Batch](fixed("Append"), 1, nil, e.shuffle)
	return dagscheduler.ForEach(r.group, rdd, func(task *dagscheduler.Task) error {
		outputs, err := r.fetchBuckets(task, e)
		if err != nil {
			return err
		}
		if !r.node.Distinct {
			return r.pushRows(task, blocksOf(outputs), 0, e.rows, r.append)
		}
		selector, keys := columnar.NewSelector(task.Mem), make([]*columnar.Vector, len(r.node.Cols))
		for bucket := 0; bucket < len(r.seen) && err == nil; bucket++ {
			err = r.pushRows(task, unit{from: bucket, to: bucket + 1}.blocks(outputs), 0, e.rows, func(b *columnar.Batch) error {
				if r.seen[bucket] == nil {
					r.seen[bucket] = hashtable.NewGroups(r.mem, typesOf(r.node.Cols), 0)
				}
				if _, fresh := r.seen[bucket].Assign(vectorsOf(keys, b)); len(fresh) > 0 {
					return r.append(selector.Select(b, fresh))
				}
				return nil
			})
		}
		return err
	}).Wait()
}

func (r *recursion) append(b *columnar.Batch) error {
	if n := len(r.blocks); n == 0 || r.blocks[n-1].Len >= recursionBlockRows {
		r.blocks = append(r.blocks, columnar.NewBlock(typesOf(r.node.Cols), r.mem, r.arena))
	}
	r.blocks[len(r.blocks)-1].Append(b)
	r.rows += b.Len
	return nil
}

// held fetches blocks that the query itself holds.
func held(blocks []*columnar.Block) func(*dagscheduler.Task) ([]*columnar.Block, error) {
	return func(*dagscheduler.Task) ([]*columnar.Block, error) { return blocks, nil }
}

// workRows is what the last round of a recursion added.
type workRows struct {
	blocks   []*columnar.Block
	from, to int
}

func (q *Query) workScan(n *logical.WorkScan) stream {
	rows := q.work[n.Table]
	return stream{cols: n.Cols, lineage: func(g grain) *RDD {
		return q.readRows(fixed("Read the last step's rows"), held(rows.blocks), rows.from, rows.to, g)
	}}
}
