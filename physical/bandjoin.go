package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar/band"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// longChain is the number of rows per key from which sorting them beats testing them all.
const longChain = 16

// inequalities are the conditions of a join that an order on its build side can answer.
type inequalities struct {
	bounds  []band.Bound
	columns []*expr.Expr // of the build side: one or two
	values  []*expr.Expr // of the probe side, by bound
}

// findInequalities picks among the residual conditions, which are still tested on the pairs that they find.
func (j *hashJoin) findInequalities(build, probe expr.ColumnSet) (found inequalities) {
	conds := j.residual
	if j.node.Kind == logical.AsOf {
		conds = []*expr.Expr{j.node.Test}
	}
	oriented, others := logical.Inequalities(conds, build, probe)
	// An operand that can fail is computed ahead of the other conditions, so none of those may be its guard.
	oriented = slices.DeleteFunc(oriented, func(c *expr.Expr) bool {
		return mayBeGuarded(c.Args[0], build, others) || mayBeGuarded(c.Args[1], probe, others)
	})
	// A column that is bounded from both sides narrows the most, so it gives the order.
	uses := func(c *expr.Expr) (n int) {
		for _, other := range oriented {
			if other.Args[0].Equal(c.Args[0]) {
				n++
			}
		}
		return n
	}
	for _, c := range slices.SortedStableFunc(slices.Values(oriented), func(a, b *expr.Expr) int { return uses(b) - uses(a) }) {
		column := slices.IndexFunc(found.columns, c.Args[0].Equal)
		if column < 0 && len(found.columns) < 2 {
			column, found.columns = len(found.columns), append(found.columns, c.Args[0])
		} else if column != 0 {
			continue
		}
		found.bounds, found.values = append(found.bounds, band.Bound{Column: column, Relation: c.Relation()}), append(found.values, c.Args[1])
	}
	return found
}

// mayBeGuarded reports whether e can fail and a condition is about its columns, or about its side alone.
func mayBeGuarded(e *expr.Expr, side expr.ColumnSet, conds []*expr.Expr) bool {
	return e.Fallible() && slices.ContainsFunc(conds, func(c *expr.Expr) bool {
		cols := expr.ColumnsOf(c)
		return cols.Within(side) || cols.Overlaps(expr.ColumnsOf(e))
	})
}

// wantsOrder decides by the measured length of the table's chains.
func (j *hashJoin) wantsOrder(t *joinTable) bool {
	always := j.node.Kind == logical.AsOf || j.Partitions > 0 // the second so that small tests reach the index
	return len(j.band.bounds) > 0 && t.rows > 0 && (always || t.rows > longChain*t.index.Chains())
}
