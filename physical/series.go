package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/series"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// series repeats each row for the values of its own range or generate_series.
func (q *Query) series(n *logical.Series, d demand) stream {
	in := q.stream(n.Input, d.plus(n.Args...))
	label := func() string { return "Expand by " + n.Name + "(" + expr.Join(n.Args, ", ") + ")" }
	return q.then(in, step{label, append(slices.Clip(in.cols), n.Col), n.Args, func(task *dagscheduler.Task, push columnar.Consumer) operator {
		evaluator, selector := q.evaluator(task, in.cols, n.Args), columnar.NewSelector(task.Mem)
		expander := series.NewExpander(task.Mem, n.Name, typesOf(n.Args), q.BatchRows)
		var args []*columnar.Vector
		push = polling(task, push)
		return operator{consume: func(b *columnar.Batch) (err error) {
			if args, err = evaluator.EvalAll(b, args[:0]); err != nil {
				return err
			}
			return expander.Expand(args, func(values *columnar.Vector, rows []int32) error {
				out := selector.Select(b, rows)
				out.Cols = append(out.Cols, columnar.Column{Vec: values})
				return push(out)
			})
		}}
	}})
}
