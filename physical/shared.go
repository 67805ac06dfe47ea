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
	e := q.newExchange(q.relation(r), func() string { return "the value of " + deferred.String() }, func() float64 { return 1 })
	s := &scalar{exchange: e, value: expr.Null(deferred.Type)}
	e.lasting, e.finish = true, func() error {
		if e.rows > 1 {
			return errManyRows(deferred.Pos)
		}
		if e.rows == 1 {
			s.value = expr.Const(e.blocks()[0].Column(0).Value(0))
		}
		return nil
	}
	return s
}

// sharedRows is a plan that is computed once for several readers.
type sharedRows struct {
	exchange *exchange
	cols     []*expr.Expr
}

func (q *Query) sharedScan(n *logical.SharedScan, d demand) stream {
	s := q.shared[n.Shared]
	if s == nil {
		node := n.Shared.Node
		s = &sharedRows{cols: among(node.Columns(), q.sharedColumns())}
		s.exchange = q.newExchange(q.relation(logical.Relation{Node: node, Cols: s.cols}),
			fixed(fmt.Sprintf("shared rows of %q", n.Shared.Name)), func() float64 { return q.estimates.Rows(node) })
		s.exchange.lasting, q.shared[n.Shared] = true, s
	}
	e := s.exchange
	all := stream{s.cols, []*exchange{e}, func(g grain) *RDD {
		return q.readRows(fixed(fmt.Sprintf("Read %q", n.Shared.Name)), e.blocks(), 0, e.rows, g, e)
	}}
	return q.project(all, among(n.Cols, d.columns), where(n.Cols, d.columns, n.From))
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
