package physical

import (
	"fmt"
	"slices"
	"sort"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/physical/explain"
	"github.com/volleysql/volley/planner/logical"
)

// demand is what the operators above a node ask of it.
type demand struct {
	columns expr.ColumnSet
	filters []runtimeFilter // that it may apply, since what they reject is dropped above
	first   int             // if not zero, only so many leading rows are read
}

// plus also asks for the columns that the expressions use, and for all rows.
func (d demand) plus(exprs ...*expr.Expr) demand {
	return demand{columns: d.columns.Union(expr.ColumnsOf(exprs...)), filters: d.filters}
}

// relation plans a stream of exactly r's columns, in their order.
func (q *Query) relation(r logical.Relation, filters ...runtimeFilter) stream {
	return q.project(q.stream(r.Node, demand{columns: expr.ColumnsOf(r.Cols...), filters: filters}), r.Cols, r.Cols)
}

// stream plans n. The stream has at least those demanded columns that n has.
func (q *Query) stream(n logical.Node, d demand) stream {
	q.volatile = q.volatile || logical.IsVolatile(logical.Exprs(n)...)
	s := q.operator(n, d)
	if lineage := s.lineage; q.mode != running {
		s.lineage = func(g grain) *RDD {
			return q.annotate(lineage(g), func(op *explain.Operator) { op.EstimatedRows = int64(min(q.estimates.Rows(n), 1<<62)) })
		}
	}
	return s
}

func (q *Query) operator(n logical.Node, d demand) stream {
	switch n := n.(type) {
	case *logical.Scan:
		return q.scan(n, nil, d)
	case *logical.Values:
		return q.values(n)
	case *logical.Filter:
		if scan, ok := n.Input.(*logical.Scan); ok {
			return q.scan(scan, n.Conds, d)
		}
		return q.filter(q.stream(n.Input, d.plus(n.Conds...)), n.Conds)
	case *logical.Compute:
		exprs := where(n.Cols, d.columns, n.Exprs)
		below := d.plus(exprs...)
		below.filters, below.first = slices.Concat(d.filters, translate(d.filters, n.Cols, n.Exprs)), d.first
		in := q.stream(n.Input, below)
		kept := among(in.cols, d.columns)
		return q.project(in, slices.Concat(kept, among(n.Cols, d.columns)), slices.Concat(kept, exprs))
	case *logical.Series:
		return q.series(n, d)
	case *logical.Join:
		return q.join(n, d)
	case *logical.Aggregate:
		return q.aggregate(n, d)
	case *logical.Window:
		return q.window(n, d)
	case *logical.Sort:
		return q.sort(n, d)
	case *logical.Limit:
		return q.limit(n, d)
	case *logical.Union:
		return q.union(n, d)
	case *logical.SharedScan:
		return q.sharedScan(n, d)
	case *logical.Recursive:
		return q.recursive(n, d)
	case *logical.WorkScan:
		return q.workScan(n)
	}
	panic(fmt.Sprintf("no operator for %T", n))
}

func (q *Query) values(n *logical.Values) stream {
	needs := q.scalarsIn(slices.Concat(n.Rows...))
	label := func() string { return "Values: " + countOf(len(n.Rows), "row") }
	compute := func(task *dagscheduler.Task, _ int, push func(*columnar.Batch) error) error {
		vectors, out := columnar.NewScratches(task.Mem, len(n.Cols)), columnar.Batch{Cols: make([]columnar.Column, len(n.Cols))}
		values := make([]columnar.Value, min(len(n.Rows), q.BatchRows))
		for rows := range slices.Chunk(n.Rows, q.BatchRows) {
			for i, c := range n.Cols {
				for j, row := range rows {
					var err error
					if values[j], err = expr.Evaluate(q.constants(row[i : i+1])[0]); err != nil {
						return err
					}
				}
				out.Cols[i].Vec = vectors[i].FromValues(c.Type, values[:len(rows)])
			}
			out.Len = len(rows)
			if err := polling(task, push)(&out); err != nil {
				return err
			}
		}
		return nil
	}
	return stream{n.Cols, needs, func(grain) *RDD { return q.newRDD(label, 1, compute, needs) }}
}

// polling is push for a source, which must see whether its task is to stop or yield.
func polling(task *dagscheduler.Task, push columnar.Consumer) columnar.Consumer {
	return func(b *columnar.Batch) error {
		if err := task.Poll(); err != nil {
			return err
		}
		return push(b)
	}
}

func (q *Query) union(n *logical.Union, d demand) stream {
	out := stream{cols: among(n.Cols, d.columns)}
	var branches []stream
	for _, b := range n.Branches {
		branch := q.relation(logical.Relation{Node: b.Node, Cols: where(n.Cols, d.columns, b.Cols)}, translate(d.filters, n.Cols, b.Cols)...)
		branches, out.needs = append(branches, branch), append(out.needs, branch.needs...)
	}
	out.lineage = func(g grain) *RDD {
		parents, starts := make([]*RDD, len(branches)), make([]int, len(branches)+1)
		for i, b := range branches {
			parents[i] = b.lineage(g)
			starts[i+1] = starts[i] + parents[i].Partitions()
		}
		return q.newRDD(fixed("Union"), starts[len(parents)], func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
			at := sort.SearchInts(starts, partition+1) - 1
			return parents[at].Compute(task, partition-starts[at], push)
		}, nil, parents...)
	}
	return out
}

// tinyRows is the size of a source that costs less to finish in one task than to exchange.
const tinyRows = 512

// isTiny reports whether n is certain to be one partition of a few rows. A plain EXPLAIN does
// not look, and shows the stages that the query has when its tables grow.
func (q *Query) isTiny(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Scan:
		return q.mode != planning && q.Partitions == 0 && n.Source.Splits() <= tinyRows && columnar.RowCount(n.Source) <= tinyRows
	case *logical.Filter, *logical.Compute, *logical.Aggregate:
		return q.isTiny(n.Inputs()[0])
	}
	return false
}

// inPlace adds the step that would follow an exchange to a tiny stream itself.
func (q *Query) inPlace(in stream, s step) stream {
	out := q.then(in, s)
	lineage := out.lineage
	out.lineage = func(g grain) *RDD { return q.decided(lineage(g), fixed("so few rows need no exchange")) }
	return out
}
