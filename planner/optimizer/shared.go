package optimizer

import (
	"cmp"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// inlineShared puts a shared plan with a single reader in that reader's place.
func (o *optimizer) inlineShared() {
	plans, readers := o.plan.SharedPlans()
	if len(plans) == 0 {
		return
	}
	eachRoot(func(_ *optimizer, root logical.Node) logical.Node {
		return logical.Rewrite(root, func(n logical.Node) logical.Node {
			s, ok := n.(*logical.SharedScan)
			if !ok || len(readers[s.Shared]) > 1 {
				return n
			}
			return renamed(s.Shared.Node, s.From, s.Cols)
		})
	})(o)
}

// renamed is n with its columns from known as to. It renames them where they are defined,
// so that no node comes between n and those above it.
func renamed(n logical.Node, from, to []*expr.Expr) logical.Node {
	with, copies := map[expr.ColumnID]*expr.Expr{}, &logical.Compute{}
	for i, c := range from {
		if first := with[c.ID]; first != nil {
			copies.Cols, copies.Exprs = append(copies.Cols, to[i]), append(copies.Exprs, first)
		} else {
			with[c.ID] = to[i]
		}
	}
	copies.Input = logical.MapTree(n, logical.Substituting(with))
	if len(copies.Cols) == 0 {
		return copies.Input
	}
	return copies
}

// filterShared keeps out of a shared plan the rows that every one of its readers rejects.
func (o *optimizer) filterShared() {
	plans, _ := o.plan.SharedPlans()
	wanted := map[*logical.Shared][]*expr.Expr{}
	collect := func(root logical.Node) {
		filters := map[logical.Node]*expr.Expr{}
		logical.Walk(root, func(n logical.Node) {
			switch n := n.(type) {
			case *logical.Filter:
				safe, _ := split(n.Conds, func(c *expr.Expr) bool { return !c.Fallible() && !c.Volatile() && !c.HasDeferred() })
				filters[n.Input] = expr.And(safe...)
			case *logical.SharedScan:
				condition := cmp.Or(filters[n], expr.True)
				wanted[n.Shared] = append(wanted[n.Shared], condition.Substitute(logical.Binding(n.Cols, n.From)))
			}
		})
	}
	if len(plans) == 0 {
		return
	}
	collect(o.plan.Node)
	for _, scalar := range o.plan.Scalars {
		collect(scalar.Node)
	}
	for _, shared := range plans {
		either := o.simplified(expr.Or(wanted[shared]...))
		// The part on any one column may go further down than the whole can.
		conds := []*expr.Expr{either}
		for _, c := range shared.Node.Columns() {
			if expr.ColumnsOf(either).Has(c.ID) {
				conds = append(conds, weaken(either, expr.ColumnsOf(c)))
			}
		}
		shared.Node = o.push(shared.Node, conjuncts(conds))
		collect(shared.Node)
	}
}
