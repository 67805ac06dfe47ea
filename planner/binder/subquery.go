package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// pendingSubquery is a join that defines cols, and has yet to be given its left side. Where
// that is, before or after grouping, depends on the clause that uses them.
type pendingSubquery struct {
	cols    []*expr.Expr
	defines expr.ColumnSet // of cols
	join    *logical.Join
	uses    expr.ColumnSet // from outside the subquery
}

// subqueryOnce lets a subquery in GROUP BY be the one that the select list has, so that the
// two are seen to be equal.
func (k *block) subqueryOnce(e *sql.Subquery) (*expr.Expr, error) {
	if k.grouping.binding {
		if bound := findWritten(k.selected, e); bound != nil {
			return bound, nil
		}
	}
	bound, err := k.subquery(e)
	if err == nil && slices.ContainsFunc(k.items, func(it *item) bool { return it.binding }) {
		k.selected = append(k.selected, spelling{e, bound})
	}
	return bound, err
}

func (k *block) subquery(e *sql.Subquery) (*expr.Expr, error) {
	var left []*expr.Expr
	var err error
	if e.Left != nil {
		if left, err = k.exprs(items(e.Left)); err != nil {
			return nil, err
		}
	}
	r, err := k.query(e.Query, k.scope)
	if err == nil && e.Kind != sql.ExistsSubquery {
		err = k.checkReadable(r.Cols...)
	}
	if err != nil {
		return nil, err
	}
	join := &logical.Join{Kind: logical.Mark, Right: r.Node, Pos: k.pos(e)}
	switch e.Kind {
	case sql.ScalarSubquery:
		if len(r.Cols) != 1 {
			return nil, k.errorf(sqlerr.Invalid, e, "a subquery used as a value must have one column, not %d", len(r.Cols))
		}
		if logical.IsClosed(r.Node) {
			return k.deferred(r.Relation, e), nil
		}
		join.Kind = logical.Single
		return k.correlatedValue(r.Cols[0], join), nil
	case sql.ExistsSubquery:
		if logical.IsClosed(r.Node) {
			count := k.plan.CallAggregate("count")
			first := &logical.Aggregate{Input: &logical.Limit{Input: r.Node, Count: 1}, Calls: []logical.AggregateCall{count}}
			return expr.Compare(function.Greater, k.deferred(logical.Relation{Node: first, Cols: first.Columns()}, e), logical.BigInt(0)), nil
		}
	default:
		if join.Test, err = k.compareLists(e.Op, left, r.Cols, e); err != nil {
			return nil, err
		}
	}
	join.Mark = k.plan.NewColumn("match", columnar.TypeBoolean)
	k.await(join, join.Mark)
	if e.Kind != sql.AllSubquery {
		return join.Mark, nil
	}
	// A comparison holds for all rows when there is none for which it fails.
	join.Test = expr.Not(join.Test)
	return expr.Not(join.Mark), nil
}

// correlatedValue moves what a one-row subquery computes last out into the expression around
// it, where a CASE can keep it from the rows that do not take its branch.
func (k *block) correlatedValue(value *expr.Expr, join *logical.Join) *expr.Expr {
	top, ok := join.Right.(*logical.Compute)
	if !ok || !logical.HasOneRow(top.Input) {
		k.await(join, value)
		return value
	}
	join.Right = top.Input
	k.await(join, top.Input.Columns()...)
	return value.Substitute(logical.Binding(top.Cols, top.Exprs))
}

func (b *binder) deferred(r logical.Relation, at sql.Node) *expr.Expr {
	b.plan.Scalars = append(b.plan.Scalars, r)
	return expr.Deferred(len(b.plan.Scalars)-1, r.Cols[0].Type, b.pos(at))
}

func (k *block) await(join *logical.Join, cols ...*expr.Expr) {
	s := &pendingSubquery{cols: cols, defines: expr.ColumnsOf(cols...), join: join}
	s.findUses()
	k.subqueries = append(k.subqueries, s)
}

func (s *pendingSubquery) findUses() {
	s.uses = logical.Free(s.join.Right).Union(expr.ColumnsOf(s.join.Test).Minus(logical.Outputs(s.join.Right)))
}

// reach is the columns that the expressions use, directly or through subqueries.
func (k *block) reach(exprs ...*expr.Expr) expr.ColumnSet {
	used := expr.ColumnsOf(exprs...)
	// A subquery's operand was bound before it, so one pass from the last finds them all.
	for _, s := range slices.Backward(k.subqueries) {
		if used.Overlaps(s.defines) {
			used = used.Union(s.uses)
		}
	}
	return used
}

// attach joins to input the subqueries that the expressions use and that it lacks.
func (k *block) attach(input logical.Node, exprs ...*expr.Expr) logical.Node {
	if len(k.subqueries) == 0 {
		return input
	}
	used, have := k.reach(exprs...), logical.Outputs(input)
	for _, s := range k.subqueries {
		if used.Overlaps(s.defines) && !have.Overlaps(s.defines) {
			join := *s.join
			join.Left, join.Dependent = input, logical.Free(join.Right).Overlaps(have)
			input, have = &join, logical.Outputs(&join)
		}
	}
	return input
}

// filter applies a condition. Its parts without subqueries go first, so that subqueries are
// computed for fewer rows.
func (k *block) filter(input logical.Node, condition *expr.Expr) logical.Node {
	var pending expr.ColumnSet
	for _, s := range k.subqueries {
		pending = pending.Union(s.defines)
	}
	var plain, rest []*expr.Expr
	for _, c := range condition.Operands(expr.OpAnd) {
		if expr.ColumnsOf(c).Overlaps(pending) {
			rest = append(rest, c)
		} else {
			plain = append(plain, c)
		}
	}
	input = logical.Where(input, plain...)
	for _, c := range rest {
		input = logical.Where(k.attach(input, c), c)
	}
	return input
}

// project makes the expressions columns of input.
func (k *block) project(input logical.Node, exprs []*expr.Expr) logical.Relation {
	return k.plan.Project(k.attach(input, exprs...), exprs)
}
