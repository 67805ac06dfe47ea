package logical

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/window"
)

// Plan is a whole query.
type Plan struct {
	Relation
	Names []string // of the result's columns
	// Scalars are the uncorrelated scalar subqueries, each of one column. The value of
	// Scalars[i] is the deferred constant i.
	Scalars []Relation
	Env     *function.Env

	columns int
}

// Fields describes the result.
func (p *Plan) Fields() []columnar.Field {
	fields := make([]columnar.Field, len(p.Cols))
	for i, c := range p.Cols {
		fields[i] = columnar.Field{Name: p.Names[i], Type: c.Type}
	}
	return fields
}

// ColumnCount is how many columns have been made.
func (p *Plan) ColumnCount() int { return p.columns }

// NewColumn makes a column that is like no other in the plan.
func (p *Plan) NewColumn(name string, t columnar.Type) *expr.Expr {
	p.columns++
	return expr.Column(expr.ColumnID(p.columns-1), name, t)
}

// ColumnFor makes a column to hold e.
func (p *Plan) ColumnFor(e *expr.Expr) *expr.Expr {
	return p.NewColumn(brief([]*expr.Expr{e}), e.Type)
}

// ColumnsFor makes a column for each expression.
func (p *Plan) ColumnsFor(exprs []*expr.Expr) []*expr.Expr { return each(exprs, p.ColumnFor) }

// Project makes each expression a column of input, computing those that are not one yet.
func (p *Plan) Project(input Node, exprs []*expr.Expr) Relation {
	have, compute := Outputs(input), &Compute{Input: input}
	var made expr.Map[*expr.Expr]
	cols := each(exprs, func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn && have.Has(e.ID) {
			return e
		}
		col, ok := made.Get(e)
		if !ok {
			col = p.ColumnFor(e)
			made.Put(e, col)
			compute.Cols, compute.Exprs = append(compute.Cols, col), append(compute.Exprs, e)
		}
		return col
	})
	if len(compute.Cols) == 0 {
		return Relation{input, cols}
	}
	return Relation{compute, cols}
}

// Distinct has each distinct row of r once. r has at least one column.
func (p *Plan) Distinct(r Relation) Relation {
	cols := p.ColumnsFor(r.Cols)
	return Relation{&Aggregate{Input: r.Node, KeyCols: cols, Keys: r.Cols}, cols}
}

// NumberRows adds a column that counts from one within each partition.
func (p *Plan) NumberRows(input Node, partition []*expr.Expr, order []SortKey) (Node, *expr.Expr) {
	f, _ := window.Resolve("row_number", nil) // it takes no arguments, so this cannot fail
	call := WindowCall{Col: p.NewColumn("row_number()", f.Result), Spec: &window.Spec{Func: f, Frame: window.DefaultFrame}}
	return &Window{Input: input, Partition: partition, Order: order, Calls: []WindowCall{call}}, call.Col
}

// CallAggregate calls a built-in aggregate that is known to take the arguments as they are.
func (p *Plan) CallAggregate(name string, args ...*expr.Expr) AggregateCall {
	types := make([]function.Arg, len(args))
	for i, arg := range args {
		types[i].Type = arg.Type
	}
	f, err := aggregate.Resolve(name, types)
	if err != nil {
		panic(err)
	}
	call := AggregateCall{Func: f, Args: args}
	call.Col = p.NewColumn(call.String(), f.Result)
	return call
}

// Clone copies r, with new columns for all that it defines.
func (p *Plan) Clone(r Relation) Relation {
	renamed := map[expr.ColumnID]*expr.Expr{}
	Walk(r.Node, func(n Node) {
		for _, c := range Defines(n) {
			renamed[c.ID] = p.NewColumn(c.Name, c.Type)
		}
	})
	rename := Substituting(renamed)
	return Relation{MapTree(r.Node, rename), rename.All(r.Cols)}
}

// Share returns a function that makes readers of r, each with columns of its own. They share
// one computation, unless r depends on its surroundings.
func (p *Plan) Share(name string, r Relation) func() Relation {
	if !IsClosed(r.Node) {
		return func() Relation { return p.Clone(r) }
	}
	shared := &Shared{Name: name, Node: r.Node}
	return func() Relation {
		cols := p.ColumnsFor(r.Cols)
		return Relation{&SharedScan{Shared: shared, Cols: cols, From: r.Cols}, cols}
	}
}

// OneRow is a row without columns.
func OneRow() Node { return &Values{Rows: make([][]*expr.Expr, 1)} }

// Where filters input, if there are conditions.
func Where(input Node, conds ...*expr.Expr) Node {
	if len(conds) == 0 {
		return input
	}
	return &Filter{Input: input, Conds: conds}
}

// Pairwise compares each of a with its counterpart in b.
func Pairwise(r function.Relation, a, b []*expr.Expr) []*expr.Expr {
	conds := make([]*expr.Expr, len(a))
	for i := range a {
		conds[i] = expr.Compare(r, a[i], b[i])
	}
	return conds
}

// BigInt is a BIGINT constant.
func BigInt(x int64) *expr.Expr { return expr.Const(columnar.IntValue(columnar.TypeBigInt, x)) }
