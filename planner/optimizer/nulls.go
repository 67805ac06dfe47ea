package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/logical"
)

// isNullWhen reports whether e is NULL whenever all of cols are.
func isNullWhen(e *expr.Expr, cols expr.ColumnSet) bool {
	isNull := func(arg *expr.Expr) bool { return isNullWhen(arg, cols) }
	switch e.Op {
	case expr.OpColumn:
		return cols.Has(e.ID)
	case expr.OpIn:
		return isNull(e.Args[0])
	case expr.OpCall:
		return !e.Func.Is(function.SeesNulls) && slices.ContainsFunc(e.Args, isNull)
	case expr.OpAnd, expr.OpOr, expr.OpCoalesce:
		return all(e.Args, isNull)
	}
	return e.IsNull()
}

// rejectsNulls reports whether a condition cannot be TRUE when all of cols are NULL.
func rejectsNulls(c *expr.Expr, cols expr.ColumnSet) bool {
	rejects := func(arg *expr.Expr) bool { return rejectsNulls(arg, cols) }
	switch {
	case c.Op == expr.OpAnd:
		return slices.ContainsFunc(c.Args, rejects)
	case c.Op == expr.OpOr:
		return all(c.Args, rejects)
	case c.IsNot() && c.Args[0].IsNullTest():
		return isNullWhen(c.Args[0].Args[0], cols)
	}
	return isNullWhen(c, cols)
}

// neverNull reports whether e is certain to have a value in every row of n.
func (o *optimizer) neverNull(e *expr.Expr, n logical.Node) bool {
	switch e = e.Unlabel(); {
	case e.Op == expr.OpColumn:
		return o.columnNeverNull(e, n)
	case e.Op == expr.OpAnd || e.Op == expr.OpOr || e.Relation() != 0 || e.IsNot():
		return all(e.Args, func(arg *expr.Expr) bool { return o.neverNull(arg, n) })
	}
	return e.Op == expr.OpConst && !e.IsNull()
}

func (o *optimizer) columnNeverNull(col *expr.Expr, n logical.Node) bool {
	at := slices.IndexFunc(logical.Defines(n), col.Equal)
	switch n := n.(type) {
	case *logical.Scan:
		return at >= 0 && o.estimates.Stats(n.Source, n.Fields[at]).NoNulls
	case *logical.SharedScan:
		return at >= 0 && o.neverNull(n.From[at], n.Shared.Node)
	case *logical.Aggregate:
		if at >= len(n.Keys) {
			return n.Calls[at-len(n.Keys)].Func.Is(aggregate.ZeroWhenEmpty)
		}
		return at >= 0 && o.neverNull(n.Keys[at], n.Input)
	case *logical.Compute:
		if at >= 0 {
			return o.neverNull(n.Exprs[at], n.Input)
		}
	case *logical.Filter:
		if rejectsNulls(expr.And(n.Conds...), expr.ColumnsOf(col)) {
			return true
		}
	case *logical.Join:
		return n.Kind != logical.Full && (o.columnNeverNull(col, n.Left) || n.Kind == logical.Inner && o.columnNeverNull(col, n.Right))
	case *logical.Sort, *logical.Limit, *logical.Window:
	default:
		return false
	}
	return o.columnNeverNull(col, n.Inputs()[0])
}
