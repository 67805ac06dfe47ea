package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/logical"
)

// maxNullableMembers is the longest row for which IN is split by where its NULLs are.
const maxNullableMembers = 4

// longChain is the number of rows per key from which comparing with them all is costly.
const longChain = 32

// reduceQuantified keeps EXISTS, IN and ANY from comparing every pair of rows.
func (o *optimizer) reduceQuantified(root logical.Node) logical.Node {
	return logical.Rewrite(root, func(n logical.Node) logical.Node {
		j, ok := n.(*logical.Join)
		if !ok || j.Kind.KeepsRight() {
			return n
		}
		left, right := logical.Outputs(j.Left), logical.Outputs(j.Right)
		keys, rest := logical.Equijoin(j.Conds, left, right)
		if j.Test != nil {
			members, others := logical.Equijoin(j.Test.Operands(expr.OpAnd), left, right)
			if len(rest)+len(others) == 0 && len(keys)+len(members) > 1 && len(members) <= maxNullableMembers && all(members, isEquality) {
				return o.splitByNulls(j, keys, members)
			}
			rest = append(rest, j.Test)
		}
		bounds, others := logical.Comparisons(rest, left, right, func(r function.Relation) bool { return r.Holds(-1) || r.Holds(1) })
		if len(bounds) != 1 || len(others) > 0 || bounds[0].Args[1].Fallible() {
			return n
		}
		// Most rows differ from the first that they meet, so <> needs this only for long chains.
		if rows := o.estimates.Rows(j.Right); bounds[0].Relation() == function.NotEqual && rows < longChain*o.estimates.Groups(rightOperands(keys), rows) {
			return n
		}
		return o.keepExtremes(*j, keys, bounds[0])
	})
}

// keepExtremes reduces the right side to its extreme values per key, and one NULL if it has
// any: x < y holds for some y exactly when it holds for the greatest, and x <> y is x < y OR x > y.
func (o *optimizer) keepExtremes(j logical.Join, keys []*expr.Expr, bound *expr.Expr) logical.Node {
	r, value := bound.Relation(), bound.Args[1]
	agg := &logical.Aggregate{Input: j.Right, Keys: append(rightOperands(keys), expr.IsNull(value))}
	agg.KeyCols = o.plan.ColumnsFor(agg.Keys)
	var either []*expr.Expr
	for order, name := range []string{"max", "min"} {
		if r.Holds(2*order - 1) {
			extreme := o.plan.CallAggregate(name, value)
			agg.Calls, either = append(agg.Calls, extreme), append(either, expr.Compare(r, bound.Args[0], extreme.Col))
		}
	}
	j.Right, j.Conds = agg, against(keys, agg.KeyCols)
	if j.Test != nil {
		j.Test = expr.Or(either...)
	} else {
		j.Conds = append(j.Conds, expr.Or(either...))
	}
	return &j
}

func rightOperands(comparisons []*expr.Expr) []*expr.Expr {
	return logical.Mapper(func(c *expr.Expr) *expr.Expr { return c.Args[1] }).All(comparisons)
}

// against is the comparisons with other right operands.
func against(comparisons, operands []*expr.Expr) []*expr.Expr {
	changed := make([]*expr.Expr, len(comparisons))
	for i, c := range comparisons {
		changed[i] = expr.Compare(c.Relation(), c.Args[0], operands[i])
	}
	return changed
}

// splitByNulls answers a three-valued IN with hash joins. A row's test is not FALSE when each
// member is equal or has a NULL on one side. There is a join for each choice of the members
// that are equal; it needs of the others only whether they are NULL, which leaves few rows per key.
func (o *optimizer) splitByNulls(j *logical.Join, keys, members []*expr.Expr) logical.Node {
	read := o.plan.Share("subquery", o.plan.Project(j.Right, rightOperands(slices.Concat(keys, members))))
	node, marks := j.Left, []*expr.Expr(nil)
	for unequal := range 1 << len(members) {
		r := read()
		r.Cols = slices.Clone(r.Cols)
		for i := range members {
			if col := &r.Cols[len(keys)+i]; unequal>>i&1 != 0 {
				*col = expr.IsNull(*col)
			}
		}
		if unequal != 0 {
			r = o.plan.Distinct(r)
		}
		conds := against(keys, r.Cols)
		for i, m := range members {
			if col := r.Cols[len(keys)+i]; unequal>>i&1 != 0 {
				conds = append(conds, expr.Or(expr.IsNull(m.Args[0]), col))
			} else {
				conds = append(conds, expr.Compare(function.Equal, m.Args[0], col))
			}
		}
		marks = append(marks, o.plan.NewColumn("match", columnar.TypeBoolean))
		node = &logical.Join{Kind: logical.Mark, Left: node, Right: r.Node, Conds: conds, Mark: marks[unequal]}
	}
	mark := expr.Or(marks[0], expr.And(expr.Or(marks[1:]...), expr.Null(columnar.TypeBoolean)))
	return &logical.Compute{Input: node, Cols: []*expr.Expr{j.Mark}, Exprs: []*expr.Expr{mark}}
}

func isEquality(c *expr.Expr) bool { return c.Relation() == function.Equal }
