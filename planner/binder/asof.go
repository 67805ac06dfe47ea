package binder

import (
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// asOf makes a bound left join match only the nearest row, by its one inequality. With USING,
// that is on the last column.
func (b *binder) asOf(join *logical.Join, j *sql.Join) (logical.Node, error) {
	left, right := logical.Outputs(join.Left), logical.Outputs(join.Right)
	if j.On == nil {
		last := &join.Conds[len(join.Conds)-1]
		*last = expr.Compare(function.GreaterOrEqual, (*last).Args[0], (*last).Args[1])
	}
	keys, rest := logical.Equijoin(join.Conds, left, right)
	nearest, others := logical.Inequalities(rest, left, right)
	switch {
	case join.Dependent:
		return nil, b.unsupported(j, "a lateral ASOF JOIN")
	case len(nearest) != 1:
		return nil, b.errorf(sqlerr.Invalid, j, "ASOF JOIN needs exactly one inequality between its sides, not %d", len(nearest))
	case len(others) > 0:
		return nil, b.unsupported(j, "an ASOF JOIN condition besides equalities and one inequality between its sides")
	}
	join.Kind, join.Conds, join.Test = logical.AsOf, keys, nearest[0]
	if j.Kind != sql.InnerJoin {
		return join, nil
	}
	marked := b.plan.Project(join.Right, []*expr.Expr{expr.True})
	join.Right = marked.Node
	return logical.Where(join, marked.Cols[0]), nil
}
