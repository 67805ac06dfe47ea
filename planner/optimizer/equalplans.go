package optimizer

import (
	"fmt"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// shareEqualPlans computes once the subplans that are written twice, as if they were one CTE.
// It takes only those that end in an exchange anyway, so keeping their rows costs nothing new.
func (o *optimizer) shareEqualPlans() {
	var candidates []logical.Node
	eachRoot(func(_ *optimizer, root logical.Node) logical.Node {
		logical.Walk(root, func(n logical.Node) {
			switch n.(type) {
			case *logical.Aggregate, *logical.Window, *logical.Limit:
				candidates = append(candidates, n)
			}
		})
		return root
	})(o)
	if len(candidates) < 2 {
		return
	}
	type copies struct {
		count  int
		shared *logical.Shared
		cols   []*expr.Expr
	}
	var byShape expr.Map[*copies]
	copiesOf := map[logical.Node]*copies{}
	for _, n := range candidates {
		if !logical.IsClosed(n) {
			continue
		}
		shape := shapeOf(n, map[expr.ColumnID]*expr.Expr{})
		c, ok := byShape.Get(shape)
		if !ok {
			c = &copies{}
			byShape.Put(shape, c)
		}
		c.count, copiesOf[n] = c.count+1, c
	}
	var replace func(logical.Node) logical.Node
	replace = func(n logical.Node) logical.Node {
		c := copiesOf[n]
		if c == nil || c.count == 1 {
			return logical.MapInputs(n, replace)
		}
		if c.shared == nil {
			own := o.plan.Clone(logical.Relation{Node: logical.MapInputs(n, replace), Cols: n.Columns()})
			c.shared, c.cols = &logical.Shared{Name: "repeated subquery", Node: own.Node}, own.Cols
		}
		return &logical.SharedScan{Shared: c.shared, Cols: n.Columns(), From: c.cols}
	}
	eachRoot(func(_ *optimizer, root logical.Node) logical.Node { return replace(root) })(o)
}

// shapeOf writes a plan as an expression, with columns numbered in the order of their
// definition. Two plans whose shapes are equal have the same rows; a volatile one equals no other.
func shapeOf(n logical.Node, numbered map[expr.ColumnID]*expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for _, input := range n.Inputs() {
		args = append(args, shapeOf(input, numbered))
	}
	for _, c := range logical.Defines(n) {
		numbered[c.ID] = expr.Column(expr.ColumnID(len(numbered)), "", c.Type)
	}
	args = append(args, logical.Substituting(numbered).All(logical.Exprs(n))...)
	return expr.Call(&function.Overload{Name: fmt.Sprintf("%T %s", n, settings(n))}, sqlerr.NoPos, args...)
}

// settings writes all that a node holds besides expressions, and how those are grouped.
func settings(n logical.Node) (text string) {
	switch n := n.(type) {
	case *logical.Scan:
		return fmt.Sprintf("%T %q %v", n.Source, n.Name, n.Fields)
	case *logical.Values:
		return fmt.Sprint(len(n.Rows))
	case *logical.Join:
		return fmt.Sprint(n.Kind, len(n.Conds))
	case *logical.Limit:
		return fmt.Sprint(n.Count, n.Offset)
	case *logical.Sort:
		return directions(n.Keys)
	case *logical.SharedScan:
		return fmt.Sprintf("%p %v", n.Shared, idsOf(n.From))
	case *logical.Aggregate:
		for _, c := range n.Calls {
			text += fmt.Sprintln(c.Func.Name, c.Func.Constants, len(c.Args), c.Distinct, c.Filter != nil, directions(c.OrderBy))
		}
		return fmt.Sprint(len(n.Keys), text)
	case *logical.Window:
		for _, c := range n.Calls {
			text += fmt.Sprintln(c.Spec.Func.Name, c.Spec.Func.Constants, len(c.Args), c.Spec.Frame, c.Spec.IgnoreNulls, c.Spec.Distinct, c.Spec.Filtered)
		}
		return fmt.Sprint(len(n.Partition), directions(n.Order), text)
	case *logical.Filter, *logical.Compute, *logical.Union:
		return ""
	}
	return fmt.Sprintf("%p", n)
}

func directions(keys []logical.SortKey) (text string) {
	for _, k := range keys {
		text += fmt.Sprint(k.Descending, k.NullsFirst, ";")
	}
	return text
}

func idsOf(cols []*expr.Expr) (ids []expr.ColumnID) {
	for _, c := range cols {
		ids = append(ids, c.ID)
	}
	return ids
}
