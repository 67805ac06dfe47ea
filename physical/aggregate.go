package physical

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// aggregate plans a GROUP BY. Where the calls can be merged, each map task first aggregates
// its own rows. Otherwise the rows themselves go through the exchange.
func (q *Query) aggregate(n *logical.Aggregate, d demand) stream {
	in := q.stream(n.Input, demand{columns: logical.Uses(n), filters: translate(d.filters, n.KeyCols, n.Keys)})
	inputs := slices.Clone(n.Keys)
	for _, c := range n.Calls {
		inputs = append(inputs, c.Inputs()...)
	}
	final := step{label: describeAggregate("Aggregate", n), cols: n.Columns()}
	if q.isTiny(n) {
		final.exprs, final.open = inputs, q.wholeAggregate(n, in.cols, inputs)
		return q.inPlace(in, final)
	}
	estimate := func() float64 { return q.estimates.Rows(n) }
	if slices.ContainsFunc(n.Calls, func(c logical.AggregateCall) bool { return len(c.Func.State) == 0 || c.Distinct || len(c.OrderBy) > 0 }) {
		in = q.project(in, q.plan.ColumnsFor(inputs), inputs)
		estimate = func() float64 { return q.estimates.Rows(n.Input) }
		final.open = q.finalAggregate(n, in.cols, (*aggregator).update)
	} else {
		in = q.partialAggregate(n, in, inputs)
		final.open = q.finalAggregate(n, in.cols, (*aggregator).merge)
	}
	e := q.hashExchange(in, firstPositions(len(n.Keys)), estimate)
	return stream{final.cols, []*exchange{e}, func(g grain) *RDD { return q.reduce(e, final, g) }}
}

func describeAggregate(title string, n *logical.Aggregate) func() string {
	return func() string {
		var calls []string
		for _, c := range n.Calls {
			calls = append(calls, c.String())
		}
		text := strings.TrimSpace(title + " " + strings.Join(calls, ", "))
		if len(n.Keys) > 0 {
			text += " by " + expr.Join(n.Keys, ", ")
		}
		return text
	}
}

func (q *Query) finalAggregate(n *logical.Aggregate, cols []*expr.Expr, fold func(*aggregator, []*columnar.Vector, int) error) func(*dagscheduler.Task, columnar.Consumer) operator {
	return func(task *dagscheduler.Task, push columnar.Consumer) operator {
		a, vectors := q.newAggregator(task, typesOf(n.Keys), n.Calls, 0, push), make([]*columnar.Vector, len(cols))
		consume := func(b *columnar.Batch) error { return fold(a, vectorsOf(vectors, b), b.Len) }
		return operator{consume: consume, finish: a.emitResults}
	}
}

func (q *Query) wholeAggregate(n *logical.Aggregate, cols, inputs []*expr.Expr) func(*dagscheduler.Task, columnar.Consumer) operator {
	return func(task *dagscheduler.Task, push columnar.Consumer) operator {
		a, evaluator := q.newAggregator(task, typesOf(n.Keys), n.Calls, 0, push), q.evaluator(task, cols, inputs)
		var vectors []*columnar.Vector
		return operator{finish: a.emitResults, consume: func(b *columnar.Batch) (err error) {
			if vectors, err = evaluator.EvalAll(b, vectors[:0]); err != nil {
				return err
			}
			return a.update(vectors, b.Len)
		}}
	}
}
