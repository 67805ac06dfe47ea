package logical

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
)

// Inputs implements Node.
func (n *Scan) Inputs() []Node { return nil }

// Columns implements Node.
func (n *Scan) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *Scan) Rebuild(_ []Node, f Mapper) Node {
	return &Scan{n.Name, n.Source, f.All(n.Cols), n.Fields, n.Cached}
}

// Inputs implements Node.
func (n *Values) Inputs() []Node { return nil }

// Columns implements Node.
func (n *Values) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *Values) Rebuild(_ []Node, f Mapper) Node {
	return &Values{f.All(n.Cols), each(n.Rows, f.All)}
}

// Inputs implements Node.
func (n *Filter) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Filter) Columns() []*expr.Expr { return n.Input.Columns() }

// Rebuild implements Node.
func (n *Filter) Rebuild(in []Node, f Mapper) Node {
	return &Filter{in[0], f.All(n.Conds)}
}

// Inputs implements Node.
func (n *Compute) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Compute) Columns() []*expr.Expr { return appendColumns(nil, n) }

// Rebuild implements Node.
func (n *Compute) Rebuild(in []Node, f Mapper) Node {
	return &Compute{in[0], f.All(n.Cols), f.All(n.Exprs)}
}

// Inputs implements Node.
func (n *Join) Inputs() []Node { return []Node{n.Left, n.Right} }

// Columns implements Node.
func (n *Join) Columns() []*expr.Expr { return appendColumns(nil, n) }

// Rebuild implements Node.
func (n *Join) Rebuild(in []Node, f Mapper) Node {
	return &Join{n.Kind, in[0], in[1], f.All(n.Conds), f.one(n.Mark), f.one(n.Test), n.Dependent, n.Pos}
}

// Inputs implements Node.
func (n *Aggregate) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Aggregate) Columns() []*expr.Expr {
	cols := slices.Clone(n.KeyCols)
	for _, c := range n.Calls {
		cols = append(cols, c.Col)
	}
	return cols
}

// Rebuild implements Node.
func (n *Aggregate) Rebuild(in []Node, f Mapper) Node {
	return &Aggregate{in[0], f.All(n.KeyCols), f.All(n.Keys), each(n.Calls, func(c AggregateCall) AggregateCall {
		return AggregateCall{f(c.Col), c.Func, f.All(c.Args), c.Distinct, f.one(c.Filter), f.keys(c.OrderBy), c.Pos}
	})}
}

// Inputs implements Node.
func (n *Window) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Window) Columns() []*expr.Expr { return appendColumns(nil, n) }

// Rebuild implements Node.
func (n *Window) Rebuild(in []Node, f Mapper) Node {
	return &Window{in[0], f.All(n.Partition), f.keys(n.Order), each(n.Calls, func(c WindowCall) WindowCall {
		return WindowCall{f(c.Col), c.Spec, f.All(c.Args)}
	})}
}

// Inputs implements Node.
func (n *Sort) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Sort) Columns() []*expr.Expr { return n.Input.Columns() }

// Rebuild implements Node.
func (n *Sort) Rebuild(in []Node, f Mapper) Node {
	return &Sort{in[0], f.keys(n.Keys)}
}

// Inputs implements Node.
func (n *Limit) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Limit) Columns() []*expr.Expr { return n.Input.Columns() }

// Rebuild implements Node.
func (n *Limit) Rebuild(in []Node, _ Mapper) Node {
	return &Limit{in[0], n.Count, n.Offset}
}

// Inputs implements Node.
func (n *Union) Inputs() []Node {
	inputs := make([]Node, len(n.Branches))
	for i, b := range n.Branches {
		inputs[i] = b.Node
	}
	return inputs
}

// Columns implements Node.
func (n *Union) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *Union) Rebuild(in []Node, f Mapper) Node {
	branches := make([]Relation, len(in))
	for i, b := range n.Branches {
		branches[i] = Relation{in[i], f.All(b.Cols)}
	}
	return &Union{branches, f.All(n.Cols)}
}

// Inputs implements Node.
func (n *SharedScan) Inputs() []Node { return nil }

// Columns implements Node.
func (n *SharedScan) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *SharedScan) Rebuild(_ []Node, f Mapper) Node {
	return &SharedScan{n.Shared, f.All(n.Cols), n.From}
}

// Inputs implements Node.
func (n *Recursive) Inputs() []Node { return []Node{n.Base.Node, n.Step.Node} }

// Columns implements Node.
func (n *Recursive) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *Recursive) Rebuild(in []Node, f Mapper) Node {
	return &Recursive{Relation{in[0], f.All(n.Base.Cols)}, Relation{in[1], f.All(n.Step.Cols)}, f.All(n.Cols), n.Distinct, n.Table}
}

// Inputs implements Node.
func (n *WorkScan) Inputs() []Node { return nil }

// Columns implements Node.
func (n *WorkScan) Columns() []*expr.Expr { return n.Cols }

// Rebuild implements Node.
func (n *WorkScan) Rebuild(_ []Node, f Mapper) Node {
	return &WorkScan{n.Table, f.All(n.Cols)}
}

// Inputs implements Node.
func (n *Series) Inputs() []Node { return []Node{n.Input} }

// Columns implements Node.
func (n *Series) Columns() []*expr.Expr { return appendColumns(nil, n) }

// Rebuild implements Node.
func (n *Series) Rebuild(in []Node, f Mapper) Node {
	return &Series{in[0], n.Name, f.All(n.Args), f(n.Col)}
}

// appendColumns lists the columns of a node that passes on those of its inputs, in one slice
// however long the chain.
func appendColumns(cols []*expr.Expr, n Node) []*expr.Expr {
	switch n := n.(type) {
	case *Join:
		cols = appendColumns(cols, n.Left)
		if n.Kind.KeepsRight() {
			return appendColumns(cols, n.Right)
		}
	case *Compute, *Window, *Series, *Filter, *Sort, *Limit:
		cols = appendColumns(cols, n.Inputs()[0])
	}
	return append(cols, Defines(n)...)
}
