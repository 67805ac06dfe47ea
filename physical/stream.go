package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/physical/explain"
)

// stream is a pipeline that has been planned but not yet made an RDD.
type stream struct {
	cols []*expr.Expr
	// needs are the exchanges that must be ready before lineage is called, which happens once.
	needs   []*exchange
	lineage func(grain) *RDD
}

// grain is how finely a stage's work is cut.
type grain uint8

const (
	coarse grain = iota // a few tasks per thread, so that each gathers much before an exchange
	medium              // more, for a consumer that may need only the first few
	fine                // many small tasks, for a consumer that takes rows in order
)

const (
	tasksPerThread = 2
	leastTaskRows  = 1 << 12
	fineTaskRows   = 1 << 16
	mostTasks      = 1 << 14
)

// tasks is how many partitions so many rows are cut into.
func (q *Query) tasks(rows int, g grain) int {
	if q.Partitions > 0 {
		return q.Partitions
	}
	tasks := 1
	if q.Threads > 1 {
		tasks = max(min(rows/leastTaskRows, tasksPerThread*q.Threads), 1)
	}
	most := [...]int{coarse: tasks, medium: 8 * tasks, fine: mostTasks}[g]
	return min(max(tasks, rows/fineTaskRows), most)
}

// scaled shrinks a threshold in rows along with the batch size.
func (q *Query) scaled(rows int) int { return max(rows/columnar.BatchRows*q.BatchRows, 1) }

// operator is one task's state: consume takes its input, and finish, if not nil, follows the last batch.
type operator struct {
	consume columnar.Consumer
	finish  func() error
	expect  func(rows int) // if not nil, is told how many rows come before finish, where that is known
}

func (op operator) end() error {
	if op.finish == nil {
		return nil
	}
	return op.finish()
}

// step is an operator that works on each partition of a stream by itself.
type step struct {
	label func() string
	cols  []*expr.Expr
	exprs []*expr.Expr // that it evaluates
	open  func(task *dagscheduler.Task, push columnar.Consumer) operator
}

// then adds a step to a stream.
func (q *Query) then(in stream, s step) stream {
	needs := q.scalarsIn(s.exprs)
	return stream{s.cols, slices.Concat(in.needs, needs), func(g grain) *RDD {
		parent := in.lineage(g)
		return q.newRDD(s.label, parent.Partitions(), func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
			op := s.open(task, push)
			if err := parent.Compute(task, partition, op.consume); err != nil {
				return err
			}
			return op.end()
		}, needs, parent)
	}}
}

// newRDD makes every RDD of a query, and measures them for EXPLAIN.
func (q *Query) newRDD(label func() string, partitions int, compute dagscheduler.Compute[*columnar.Batch], reads []*exchange, parents ...*RDD) *RDD {
	var deps []dagscheduler.Dependency
	for _, parent := range parents {
		deps = append(deps, parent)
	}
	for _, e := range reads {
		if !e.skipped {
			deps = append(deps, e.shuffle)
		}
	}
	var n *note
	if q.mode != running {
		n = &note{Operator: explain.Operator{EstimatedRows: -1}, runs: map[int]measurement{}}
		compute = n.measuring(compute)
	}
	rdd := dagscheduler.NewRDD(label, partitions, compute, deps...)
	if q.volatile {
		rdd = rdd.With(dagscheduler.Irreplaceable)
	}
	if n != nil {
		q.notes[dagscheduler.Identity(rdd)] = n
	}
	return rdd
}

// project computes exprs as the columns cols. Those that are columns already pass through untouched.
func (q *Query) project(in stream, cols, exprs []*expr.Expr) stream {
	if slices.EqualFunc(in.cols, exprs, (*expr.Expr).Equal) {
		in.cols = cols
		return in
	}
	layout, sources := expr.LayoutOf(in.cols), make([]int, len(exprs)) // negative for a computed one
	var computed []*expr.Expr
	for i, e := range exprs {
		sources[i] = layout[e.ID]
		if e.Op != expr.OpColumn {
			sources[i], computed = ^len(computed), append(computed, e)
		}
	}
	label := func() string {
		if len(computed) == 0 {
			return ""
		}
		return "Compute " + expr.Join(computed, ", ")
	}
	return q.then(in, step{label, cols, computed, func(task *dagscheduler.Task, push columnar.Consumer) operator {
		evaluator, out := q.evaluator(task, in.cols, computed), columnar.Batch{Cols: make([]columnar.Column, len(cols))}
		var values []*columnar.Vector
		return operator{consume: func(b *columnar.Batch) (err error) {
			if values, err = evaluator.EvalAll(b, values[:0]); err != nil {
				return err
			}
			for i, at := range sources {
				if at < 0 {
					out.Cols[i] = columnar.Column{Vec: values[^at]}
				} else {
					out.Cols[i] = b.Cols[at]
				}
			}
			out.Len = b.Len
			return push(&out)
		}}
	}})
}

// withColumns narrows a stream to its needed columns, followed by those of exprs that are not
// among them. It also returns where each of exprs is.
func (q *Query) withColumns(in stream, needed expr.ColumnSet, exprs []*expr.Expr) (stream, []int) {
	cols := among(in.cols, needed)
	values, positions := slices.Clone(cols), make([]int, len(exprs))
	var placed expr.Map[int]
	for i, c := range cols {
		placed.Put(c, i)
	}
	for i, e := range exprs {
		at, ok := placed.Get(e)
		if !ok {
			at = len(cols)
			placed.Put(e, at)
			cols, values = append(cols, q.plan.ColumnFor(e)), append(values, e)
		}
		positions[i] = at
	}
	return q.project(in, cols, values), positions
}

func (q *Query) filter(in stream, conds []*expr.Expr) stream {
	label := func() string { return "Filter " + expr.And(conds...).String() }
	return q.then(in, step{label, in.cols, conds, func(task *dagscheduler.Task, push columnar.Consumer) operator {
		filter, selector := expr.NewFilter(task.Mem, expr.LayoutOf(in.cols), q.constants(conds), nil), columnar.NewSelector(task.Mem)
		return operator{consume: func(b *columnar.Batch) error {
			count, rows, err := filter.Rows(b)
			if count == 0 {
				return err
			}
			return push(selector.Select(b, rows))
		}}
	}})
}

// among is the columns that are in the set.
func among(cols []*expr.Expr, set expr.ColumnSet) []*expr.Expr { return where(cols, set, cols) }

// where is the items whose counterpart in cols is in the set.
func where[T any](cols []*expr.Expr, set expr.ColumnSet, items []T) (kept []T) {
	for i, c := range cols {
		if set.Has(c.ID) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func typesOf(exprs []*expr.Expr) []columnar.Type {
	types := make([]columnar.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type
	}
	return types
}
