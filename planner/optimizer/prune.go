package optimizer

import (
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// pruneColumns removes what defines a column that nothing uses. Every use of a column is
// visited before its definition, so one growing set serves the whole plan.
func (o *optimizer) pruneColumns() {
	var p pruner
	p.use(o.plan.Cols...)
	o.plan.Node = p.prune(o.plan.Node)
	for i := range o.plan.Scalars {
		scalar := &o.plan.Scalars[i]
		p.use(scalar.Cols...)
		scalar.Node = p.prune(scalar.Node)
	}
	plans, _ := o.plan.SharedPlans()
	for _, shared := range plans {
		shared.Node = p.prune(shared.Node)
	}
}

type pruner struct{ used expr.ColumnSet }

func (p *pruner) use(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Walk(func(node *expr.Expr) {
			if node.Op == expr.OpColumn {
				p.used.Add(node.ID)
			}
		})
	}
}

// keep returns the items whose counterpart in cols is used.
func keep[T any](p *pruner, cols []*expr.Expr, items []T) (kept []T) {
	for i, c := range cols {
		if p.used.Has(c.ID) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func (p *pruner) prune(n logical.Node) logical.Node {
	trimmed, gone := p.trim(n)
	if gone {
		return p.prune(trimmed)
	}
	p.use(logical.Exprs(trimmed)...)
	if j, ok := trimmed.(*logical.Join); ok {
		right := p.prune(j.Right) // first, since it may use the left's columns
		return logical.WithInputs(j, p.prune(j.Left), right)
	}
	return logical.MapInputs(trimmed, p.prune)
}

// trim drops n's unused columns. If nothing of n is left, it returns its input and true.
func (p *pruner) trim(n logical.Node) (trimmed logical.Node, gone bool) {
	defined := logical.Defines(n)
	cols := keep(p, defined, defined)
	switch n := n.(type) {
	case *logical.Scan:
		return &logical.Scan{Name: n.Name, Source: n.Source, Cols: cols, Fields: keep(p, defined, n.Fields), Cached: n.Cached}, false
	case *logical.SharedScan:
		from := keep(p, defined, n.From)
		p.use(from...)
		return &logical.SharedScan{Shared: n.Shared, Cols: cols, From: from}, false
	case *logical.Compute:
		if len(cols) == 0 {
			return n.Input, true
		}
		return &logical.Compute{Input: n.Input, Cols: cols, Exprs: keep(p, defined, n.Exprs)}, false
	case *logical.Window:
		if len(cols) == 0 {
			return n.Input, true
		}
		return &logical.Window{Input: n.Input, Partition: n.Partition, Order: n.Order, Calls: keep(p, defined, n.Calls)}, false
	case *logical.Aggregate:
		calls := keep(p, defined[len(n.Keys):], n.Calls)
		if len(calls)+len(n.Keys) == 0 {
			return logical.OneRow(), true
		}
		return &logical.Aggregate{Input: n.Input, KeyCols: n.KeyCols, Keys: n.Keys, Calls: calls}, false
	case *logical.Union:
		union := &logical.Union{Cols: cols}
		for _, b := range n.Branches {
			union.Branches = append(union.Branches, logical.Relation{Node: b.Node, Cols: keep(p, defined, b.Cols)})
		}
		return union, false
	case *logical.Join:
		if n.Kind == logical.Mark && len(cols) == 0 {
			return n.Left, true
		}
	}
	return n, false
}
