package logical

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
)

func same(e *expr.Expr) *expr.Expr { return e }

// Walk calls visit for n and every node beneath it. It does not enter shared plans.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
}

// WithInputs is n over other inputs.
func WithInputs(n Node, inputs ...Node) Node {
	if slices.Equal(inputs, n.Inputs()) {
		return n
	}
	return n.Rebuild(inputs, same)
}

// MapInputs applies f to each input. It returns n itself if none changed.
func MapInputs(n Node, f func(Node) Node) Node { return WithInputs(n, each(n.Inputs(), f)...) }

// Rewrite applies f to every node, inputs first.
func Rewrite(n Node, f func(Node) Node) Node {
	return f(MapInputs(n, func(input Node) Node { return Rewrite(input, f) }))
}

// MapTree applies f to every expression in and beneath n.
func MapTree(n Node, f Mapper) Node {
	return n.Rebuild(each(n.Inputs(), func(input Node) Node { return MapTree(input, f) }), f)
}

// Substituting replaces the columns that are in with.
func Substituting(with map[expr.ColumnID]*expr.Expr) Mapper {
	return func(e *expr.Expr) *expr.Expr { return e.Substitute(with) }
}

// Binding maps each of cols to its counterpart in exprs.
func Binding(cols, exprs []*expr.Expr) map[expr.ColumnID]*expr.Expr {
	with := make(map[expr.ColumnID]*expr.Expr, len(cols))
	for i, c := range cols {
		with[c.ID] = exprs[i]
	}
	return with
}

// Exprs lists the expressions that n holds, the columns that it defines among them.
func Exprs(n Node) []*expr.Expr {
	var exprs []*expr.Expr
	n.Rebuild(n.Inputs(), func(e *expr.Expr) *expr.Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// Outputs is the set of n's columns.
func Outputs(n Node) (set expr.ColumnSet) {
	for _, c := range n.Columns() {
		set.Add(c.ID)
	}
	return set
}

// Defines lists the columns that come into being at n.
func Defines(n Node) []*expr.Expr {
	switch n := n.(type) {
	case *Filter, *Sort, *Limit:
		return nil
	case *Compute:
		return n.Cols
	case *Series:
		return []*expr.Expr{n.Col}
	case *Join:
		if n.Kind == Mark {
			return []*expr.Expr{n.Mark}
		}
		return nil
	case *Window:
		cols := make([]*expr.Expr, len(n.Calls))
		for i, c := range n.Calls {
			cols[i] = c.Col
		}
		return cols
	}
	return n.Columns()
}

// Uses is the set of columns that n itself reads.
func Uses(n Node) expr.ColumnSet {
	return expr.ColumnsOf(Exprs(n)...).Minus(expr.ColumnsOf(Defines(n)...))
}

// Free is the set of columns that n or a node beneath it takes from outside.
func Free(n Node) expr.ColumnSet {
	var held, defined []*expr.Expr
	Walk(n, func(n Node) {
		held, defined = append(held, Exprs(n)...), append(defined, Defines(n)...)
	})
	return expr.ColumnsOf(held...).Minus(expr.ColumnsOf(defined...))
}

// IsClosed reports whether n can be computed on its own.
func IsClosed(n Node) bool { return Free(n).Len() == 0 && !ReadsWorkTable(n) }

// ReadsWorkTable reports whether n reads the work table of a Recursive above it.
func ReadsWorkTable(n Node) bool {
	own, reads := map[*WorkTable]bool{}, false
	Walk(n, func(n Node) {
		switch n := n.(type) {
		case *Recursive:
			own[n.Table] = true
		case *WorkScan:
			reads = reads || !own[n.Table]
		case *SharedScan:
			reads = reads || n.Shared.InRecursion
		}
	})
	return reads
}

// IsVolatile reports whether any of the expressions is.
func IsVolatile(exprs ...*expr.Expr) bool { return slices.ContainsFunc(exprs, (*expr.Expr).Volatile) }

// Equijoin splits the conditions of a join into equalities between its sides, with the left
// side's operand first, and the rest.
func Equijoin(conds []*expr.Expr, left, right expr.ColumnSet) (keys, rest []*expr.Expr) {
	return Comparisons(conds, left, right, func(r function.Relation) bool { return r == function.Equal || r == function.Same })
}

// Comparisons is Equijoin for any relations.
func Comparisons(conds []*expr.Expr, left, right expr.ColumnSet, wanted func(function.Relation) bool) (found, rest []*expr.Expr) {
	for _, c := range conds {
		if r := c.Relation(); wanted(r) && !c.Volatile() {
			a, b := expr.ColumnsOf(c.Args[0]), expr.ColumnsOf(c.Args[1])
			switch {
			case a.Len() == 0 || b.Len() == 0:
			case a.Within(left) && b.Within(right):
				found = append(found, c)
				continue
			case b.Within(left) && a.Within(right):
				found = append(found, expr.Compare(r.Flip(), c.Args[1], c.Args[0]))
				continue
			}
		}
		rest = append(rest, c)
	}
	return found, rest
}

// SharedScans calls visit for each reader of a shared plan in a tree.
func SharedScans(root Node, visit func(*SharedScan)) {
	Walk(root, func(n Node) {
		if s, ok := n.(*SharedScan); ok {
			visit(s)
		}
	})
}

// SharedPlans lists the shared plans, each after all that read it, and their readers.
func (p *Plan) SharedPlans() (plans []*Shared, readers map[*Shared][]*SharedScan) {
	readers = map[*Shared][]*SharedScan{}
	var visit func(*SharedScan)
	visit = func(s *SharedScan) {
		if readers[s.Shared] = append(readers[s.Shared], s); len(readers[s.Shared]) == 1 {
			SharedScans(s.Shared.Node, visit)
			plans = append(plans, s.Shared)
		}
	}
	SharedScans(p.Node, visit)
	for _, scalar := range p.Scalars {
		SharedScans(scalar.Node, visit)
	}
	slices.Reverse(plans)
	return plans, readers
}

// HasOneRowAtMost reports whether that follows from n's shape.
func HasOneRowAtMost(n Node) bool {
	switch n := n.(type) {
	case *Aggregate:
		return len(n.Keys) == 0
	case *Limit:
		return n.Count <= 1
	case *Values:
		return len(n.Rows) <= 1
	case *Filter, *Compute, *Sort:
		return HasOneRowAtMost(n.Inputs()[0])
	}
	return false
}

// Inequalities is Equijoin for <, <=, > and >=.
func Inequalities(conds []*expr.Expr, left, right expr.ColumnSet) (bounds, rest []*expr.Expr) {
	return Comparisons(conds, left, right, func(r function.Relation) bool { return r.Holds(-1) != r.Holds(1) })
}

// HasOneRow reports whether n's shape says that it has exactly one.
func HasOneRow(n Node) bool {
	switch n := n.(type) {
	case *Aggregate:
		return len(n.Keys) == 0
	case *Values:
		return len(n.Rows) == 1
	}
	return false
}
