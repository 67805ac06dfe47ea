package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// simplifyAggregates applies the rules for single aggregates.
func (o *optimizer) simplifyAggregates(root logical.Node) logical.Node {
	for _, rewrite := range []func(*logical.Aggregate) logical.Node{o.shareCounts, o.groupDistinct} {
		root = logical.Rewrite(root, func(n logical.Node) logical.Node {
			if agg, ok := n.(*logical.Aggregate); ok {
				return rewrite(agg)
			}
			return n
		})
	}
	return root
}

// shareCounts makes one count(*) of all the counts of values that are never NULL.
func (o *optimizer) shareCounts(n *logical.Aggregate) logical.Node {
	counts, others := split(n.Calls, func(c logical.AggregateCall) bool {
		return c.Func.Is(aggregate.CountsRows) && !c.Distinct && c.Filter == nil &&
			all(c.Args, func(arg *expr.Expr) bool { return o.neverNull(arg, n.Input) })
	})
	if all(counts, func(c logical.AggregateCall) bool { return len(c.Args) == 0 }) {
		return n
	}
	shared := o.plan.CallAggregate("count")
	out := &logical.Compute{Input: &logical.Aggregate{Input: n.Input, KeyCols: n.KeyCols, Keys: n.Keys, Calls: append(others, shared)}}
	for _, c := range counts {
		out.Cols, out.Exprs = append(out.Cols, c.Col), append(out.Exprs, shared.Col)
	}
	return out
}

// groupDistinct removes duplicates by grouping on the arguments first, which spreads the
// work over all tasks however few groups there are. The DISTINCT calls must have the same
// arguments, and the others must roll up.
func (o *optimizer) groupDistinct(n *logical.Aggregate) logical.Node {
	unique, plain := split(n.Calls, func(c logical.AggregateCall) bool { return c.Distinct })
	if len(unique) == 0 || !all(plain, logical.AggregateCall.CanRollUp) || !all(unique, func(c logical.AggregateCall) bool {
		return c.Filter == nil && !c.Func.Is(aggregate.OrderMatters) && slices.EqualFunc(c.Args, unique[0].Args, (*expr.Expr).Equal)
	}) {
		return n
	}
	inner := &logical.Aggregate{Input: n.Input, Keys: slices.Concat(n.Keys, unique[0].Args)}
	inner.KeyCols = o.plan.ColumnsFor(inner.Keys)
	outer := &logical.Aggregate{Input: inner, KeyCols: n.KeyCols, Keys: inner.KeyCols[:len(n.Keys)]}
	for _, c := range unique {
		c.Distinct, c.Args = false, inner.KeyCols[len(n.Keys):]
		outer.Calls = append(outer.Calls, c)
	}
	return o.rollUp(plain, inner, outer)
}

// rollUp computes calls in two steps, adding them to inner and their roll-ups to outer, and
// returns outer with the calls' own columns.
func (o *optimizer) rollUp(calls []logical.AggregateCall, inner, outer *logical.Aggregate) logical.Node {
	if len(calls) == 0 {
		return outer
	}
	out := &logical.Compute{Input: outer}
	for _, c := range calls {
		partial := c
		partial.Col = o.plan.ColumnFor(c.Col)
		total, result := o.plan.RollUp(c, partial.Col)
		inner.Calls, outer.Calls = append(inner.Calls, partial), append(outer.Calls, total)
		out.Cols, out.Exprs = append(out.Cols, c.Col), append(out.Exprs, result)
	}
	return out
}
