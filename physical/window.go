package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/window"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// window brings each window partition to one task, which takes a few buckets at a time.
func (q *Query) window(n *logical.Window, d demand) stream {
	exprs := slices.Concat(n.Partition, keyExprs(n.Order))
	for _, c := range n.Calls {
		exprs = append(exprs, c.Args...)
	}
	below := demand{columns: d.columns, filters: translate(d.filters, n.Partition, n.Partition)}.plus(exprs...)
	in, positions := q.withColumns(q.stream(n.Input, below), d.columns, exprs)
	partition, keys := positions[:len(n.Partition)], orderKeys(n.Order, positions[len(n.Partition):])
	positions = positions[len(partition)+len(keys):]
	calls := make([]window.Call, len(n.Calls))
	for i, c := range n.Calls {
		calls[i], positions = window.Call{Spec: c.Spec, Inputs: positions[:len(c.Args)]}, positions[len(c.Args):]
	}
	compute := step{label: func() string { return describeWindow(n) }, open: func(task *dagscheduler.Task, push columnar.Consumer) operator {
		return collecting(columnar.NewBlock(typesOf(in.cols), task.Mem, nil), func(block *columnar.Block) error {
			return window.Compute(task.Mem, block, partition, keys, calls, q.BatchRows, task.Poll, push)
		})
	}}
	e := q.hashExchange(in, partition, func() float64 { return q.estimates.Rows(n.Input) })
	return stream{slices.Concat(in.cols, logical.Defines(n)), []*exchange{e}, func(g grain) *RDD {
		return q.reduce(e, compute, g)
	}}
}

func describeWindow(n *logical.Window) string {
	text := "Window " + expr.Join(logical.Defines(n), ", ")
	if len(n.Partition) > 0 {
		text += " partition by " + expr.Join(n.Partition, ", ")
	}
	if len(n.Order) > 0 {
		text += " order by " + describeKeys(n.Order)
	}
	return text
}
