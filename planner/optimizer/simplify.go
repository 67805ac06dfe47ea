package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// simplify brings expressions to the forms that other rules and the kernels look for. Each
// step holds in three-valued logic.
func (o *optimizer) simplify(n logical.Node) logical.Node { return logical.MapTree(n, o.simplified) }

func (o *optimizer) simplified(e *expr.Expr) *expr.Expr { return e.Rewrite(o.simplifyNode) }

func (o *optimizer) simplifyNode(e *expr.Expr) *expr.Expr {
	switch e = expr.Fold(e); {
	case e.Op == expr.OpAnd:
		return connective(e, expr.True, expr.False)
	case e.Op == expr.OpOr:
		return factor(connective(e, expr.False, expr.True))
	case e.IsNot():
		return o.negate(e.Args[0])
	case e.Op == expr.OpCall && !e.Func.Is(function.SeesNulls) && slices.ContainsFunc(e.Args, (*expr.Expr).IsNull):
		return expr.Null(e.Type)
	case e.Relation() != 0:
		return o.comparison(e)
	}
	return e
}

// connective drops the operands of an AND or OR that change nothing.
func connective(e, neutral, decisive *expr.Expr) *expr.Expr {
	if slices.ContainsFunc(e.Args, decisive.Equal) {
		return decisive
	}
	args := distinct(slices.DeleteFunc(slices.Clone(e.Args), neutral.Equal))
	if len(args) == len(e.Args) {
		return e
	}
	return e.WithArgs(args)
}

// factor turns (a AND b) OR (a AND c) into a AND (b OR c), where a may be a join's condition.
// An a that can fail stays where it is, behind whatever guards it.
func factor(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr {
		return e
	}
	common := slices.DeleteFunc(slices.Clone(e.Args[0].Operands(expr.OpAnd)), (*expr.Expr).Fallible)
	for _, arg := range e.Args[1:] {
		common, _ = split(common, func(c *expr.Expr) bool { return slices.ContainsFunc(arg.Operands(expr.OpAnd), c.Equal) })
	}
	if len(common) == 0 {
		return e
	}
	var rests []*expr.Expr
	for _, arg := range e.Args {
		_, rest := split(arg.Operands(expr.OpAnd), func(c *expr.Expr) bool { return slices.ContainsFunc(common, c.Equal) })
		if len(rest) == 0 {
			return expr.And(common...)
		}
		rests = append(rests, expr.And(rest...))
	}
	return expr.And(append(common, expr.Or(rests...))...)
}

// negate moves a NOT inward. Comparisons can be turned round because NaN is ordered like any value.
func (o *optimizer) negate(e *expr.Expr) *expr.Expr {
	switch r := e.Relation(); {
	case e.IsNot():
		return e.Args[0]
	case e.Op == expr.OpAnd:
		return expr.Or(logical.Mapper(o.negate).All(e.Args)...)
	case e.Op == expr.OpOr:
		return expr.And(logical.Mapper(o.negate).All(e.Args)...)
	case r != 0 && r != function.Same:
		return expr.Compare(r.Negate(), e.Args[0], e.Args[1])
	}
	return expr.Fold(expr.Not(e))
}

// comparison puts a constant on the right, and casts it in place of the other side where it can.
func (o *optimizer) comparison(e *expr.Expr) *expr.Expr {
	a, b := e.Args[0], e.Args[1]
	if expr.ColumnsOf(a).Len() == 0 && expr.ColumnsOf(b).Len() > 0 {
		a, b = b, a
		e = expr.Compare(e.Relation().Flip(), a, b)
	}
	if b.Op != expr.OpConst || a.Op != expr.OpCall || a.Func.Name != function.CastName || !keepsValuesApart(a.Args[0].Type, a.Type) {
		return e
	}
	// The cast is strictly increasing, so if the constant is the image of a value, comparing
	// with that value is the same.
	back, err := function.Cast(o.plan.Env, a.Type, a.Args[0].Type, true)
	if err != nil {
		return e
	}
	original := expr.Fold(expr.Call(back, sqlerr.NoPos, b))
	if original.Op != expr.OpConst || !expr.Fold(a.WithArgs([]*expr.Expr{original})).Equal(b) {
		return e
	}
	return expr.Compare(e.Relation(), a.Args[0], original)
}

// keepsValuesApart reports whether a cast maps different values to different ones, in order.
func keepsValuesApart(from, to columnar.Type) bool {
	const doubleDigits = 15
	switch {
	case from.IsExact() && to.IsExact():
		return from.Scale <= to.Scale && from.Digits()-int(from.Scale) < to.Digits()-int(to.Scale)+columnar.Count(to.Kind == columnar.KindDecimal)
	case from.IsExact() && to == columnar.TypeDouble:
		return from.Digits() <= doubleDigits
	}
	return from == columnar.TypeDate && to == columnar.TypeTimestamp
}
