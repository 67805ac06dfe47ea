package physical

import (
	"fmt"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// scalar is an uncorrelated subquery whose value later stages take as a constant.
type scalar struct {
	exchange *exchange
	value    *expr.Expr
}

// scalarsIn lists the exchanges of the scalar subqueries in exprs, and plans those that are new.
func (q *Query) scalarsIn(exprs []*expr.Expr) (needs []*exchange) {
	for _, e := range exprs {
		if !e.HasDeferred() {
			continue
		}
		e.Walk(func(node *expr.Expr) {
			if node.Op != expr.OpDeferred {
				return
			}
			if q.scalars[node.ID] == nil {
				q.scalars[node.ID] = q.newScalar(node)
			}
			needs = append(needs, q.scalars[node.ID].exchange)
		})
	}
	return needs
}

func (q *Query) newScalar(deferred *expr.Expr) *scalar {
	r := q.plan.Scalars[deferred.ID]
	if !logical.HasOneRowAtMost(r.Node) {
		r.Node = &logical.Limit{Input: r.Node, Count: 2}
	}
	e := q.newLasting(func() *exchange {
		return q.newExchange(q.relation(r), func() string { return "the value of " + deferred.String() }, func() float64 { return 1 })
	})
	s := &scalar{exchange: e, value: expr.Null(deferred.Type)}
	e.finish = func() error {
		if e.rows > 1 {
			s.value = expr.Fail(deferred.Type, errManyRows(deferred.Pos)) // only if a row needs the value
			return nil
		}
		return q.withOutputs(e, func(outputs []*output) error {
			for _, block := range blocksOf(outputs) {
				s.value = expr.Const(block.Column(0).Value(0))
			}
			return nil
		})
	}
	return s
}

// sharedScan reads a plan that is computed once for all its readers.
func (q *Query) sharedScan(n *logical.SharedScan, d demand) stream {
	e, name := q.shared[n.Shared], n.Shared.Name
	if e == nil {
		r := logical.Relation{Node: n.Shared.Node, Cols: among(n.Shared.Node.Columns(), q.sharedColumns())}
		e = q.newLasting(func() *exchange {
			return q.newExchange(q.relation(r), fixed(fmt.Sprintf("shared rows of %q", name)), func() float64 { return q.estimates.Rows(r.Node) })
		})
		q.shared[n.Shared] = e
	}
	return q.project(q.read(fixed(fmt.Sprintf("Read %q", name)), e), among(n.Cols, d.columns), where(n.Cols, d.columns, n.From))
}

// sharedColumns is the columns of shared plans that any reader has.
func (q *Query) sharedColumns() expr.ColumnSet {
	if q.sharedRead == nil {
		var from []*expr.Expr
		_, readers := q.plan.SharedPlans()
		for _, scans := range readers {
			for _, scan := range scans {
				from = append(from, scan.From...)
			}
		}
		q.sharedRead = expr.ColumnsOf(from...)
	}
	return q.sharedRead
}
