// Package physical runs a logical plan as a lineage of RDDs over batches.
//
// The plan is first cut into streams, which are pipelines of operators, and exchanges, where
// a stream's rows are kept for those after it. Then comes the query loop: every exchange whose
// inputs are ready is submitted as a map-only job, and the RDDs that read it are built only
// when it has finished, from its exact size and keys. So a join's layout, the filters that it
// passes to scans, and each stage's number of tasks come from facts.
//
// An operator is a function that opens private state for one task and returns the consumer of
// its input. It borrows each batch until it returns, and all its memory is the task's.
package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/estimate"
	"github.com/volleysql/volley/planner/logical"
)

// RDD is a lineage of batches.
type RDD = dagscheduler.RDD[*columnar.Batch]

// Config is the resources and sizes that a query runs with.
type Config struct {
	Pool      *columnar.Pool
	Threads   int
	BatchRows int
	// Partitions, if not zero, is how many tasks every stage gets however little there is to
	// do. With a small BatchRows it takes small tests down the paths of large data.
	Partitions int
}

// maxJobs is how many exchanges of one query may run at once.
const maxJobs = 32

// Query is one run of a plan. Apart from its tasks, only one goroutine may use it.
type Query struct {
	Config
	group     *dagscheduler.Group
	plan      *logical.Plan
	estimates *estimate.Estimator
	mode      mode

	scalars    []*scalar
	shared     map[*logical.Shared]*exchange
	topBounds  map[*logical.Scan]*topBound
	work       map[*logical.WorkTable]workRows
	sharedRead expr.ColumnSet // see sharedColumns

	volatile bool        // some expression is, so no stage may be computed twice
	private  []*exchange // those planned so far that have one reader, in order

	mem     *columnar.Lease    // of what the query loop itself keeps
	live    map[*exchange]bool // that may hold memory
	running map[*dagscheduler.Waiter]*exchange
	settled chan *dagscheduler.Waiter
	round   int

	// For EXPLAIN.
	notes     map[dagscheduler.Dependency]*note
	exchanges map[dagscheduler.Dependency]*exchange
	skipped   []string
}

type mode uint8

const (
	running   mode = iota
	planning       // estimates stand in for facts, and nothing runs
	analyzing      // rows are counted
)

// NewQuery prepares to run a plan as jobs of the group. The caller must Close it.
func NewQuery(c Config, group *dagscheduler.Group, plan *logical.Plan, estimates *estimate.Estimator) *Query {
	return &Query{
		Config: c, group: group, plan: plan, estimates: estimates, scalars: make([]*scalar, len(plan.Scalars)),
		shared: map[*logical.Shared]*exchange{}, work: map[*logical.WorkTable]workRows{},
		topBounds: map[*logical.Scan]*topBound{},
		mem:       c.Pool.Lease(), live: map[*exchange]bool{}, running: map[*dagscheduler.Waiter]*exchange{},
	}
}

// Lineage runs every stage but the last, and returns the RDD of the result, in many small
// partitions whose order is the rows'. It may be called once.
func (q *Query) Lineage() (*RDD, error) {
	result := q.relation(q.plan.Relation)
	for _, need := range result.needs {
		need.readers++
	}
	if err := q.await(result.needs...); err != nil {
		return nil, err
	}
	return result.lineage(fine), nil
}

// Close stops the query's own jobs and frees its memory. Jobs over its lineage must have settled.
func (q *Query) Close() {
	for w := range q.running {
		w.Cancel()
	}
	for w := range q.running {
		_ = w.Wait() // it was cancelled, or failed after the error that is being reported
	}
	for e := range q.live {
		q.release(e)
	}
	clear(q.running)
	q.mem.Release()
}

// release frees an exchange for good.
func (q *Query) release(e *exchange) {
	if q.live[e] {
		delete(q.live, e)
		e.shuffle.Release()
	}
}

// await is the query loop. It returns when the exchanges are ready to be read.
func (q *Query) await(exchanges ...*exchange) error {
	for {
		q.round++
		progress := false
		for _, e := range exchanges {
			moved, err := q.advance(e)
			if err != nil {
				return err
			}
			progress = progress || moved
		}
		if allReady(exchanges) {
			return nil
		}
		if progress {
			continue
		}
		if err := q.awaitJob(); err != nil {
			return err
		}
	}
}

func (q *Query) awaitJob() error {
	if len(q.running) == 0 {
		panic("the query loop has nothing to wait for")
	}
	var w *dagscheduler.Waiter
	select {
	case w = <-q.settled:
	case <-q.group.Done():
		return q.group.Err()
	}
	e := q.running[w]
	delete(q.running, w)
	if e.skipped {
		return nil
	}
	e.state = mapped
	return w.Wait()
}

func allReady(exchanges []*exchange) bool {
	return !slices.ContainsFunc(exchanges, func(e *exchange) bool { return e.state != ready })
}

// advance takes e, and the exchanges that it waits for, as far as they can go without waiting.
func (q *Query) advance(e *exchange) (moved bool, err error) {
	if e.round == q.round {
		return false, nil
	}
	switch e.round = q.round; e.state {
	case planned:
		for _, need := range e.input.needs {
			needMoved, err := q.advance(need)
			if err != nil {
				return false, err
			}
			moved = moved || needMoved
		}
		// What finished just now may have made e needless.
		if e.state == planned && allReady(e.input.needs) && len(q.running) < maxJobs {
			return true, q.submit(e)
		}
	case mapped:
		e.state = finishing
		if err := q.measure(e); err != nil {
			return false, err
		}
		e.state = ready
		return true, nil
	}
	return moved, nil
}

// constants replaces the scalar subqueries in exprs, which have been computed, with their values.
func (q *Query) constants(exprs []*expr.Expr) []*expr.Expr {
	if q.mode == planning || !slices.ContainsFunc(exprs, (*expr.Expr).HasDeferred) {
		return exprs
	}
	return logical.Mapper(func(e *expr.Expr) *expr.Expr {
		return e.Rewrite(func(node *expr.Expr) *expr.Expr {
			if node.Op == expr.OpDeferred {
				return q.scalars[node.ID].value
			}
			return expr.Fold(node)
		})
	}).All(exprs)
}

func (q *Query) evaluator(task *dagscheduler.Task, cols, exprs []*expr.Expr) *expr.Evaluator {
	return expr.NewEvaluator(task.Mem, expr.LayoutOf(cols), q.constants(exprs)...)
}
