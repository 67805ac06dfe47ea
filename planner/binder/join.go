package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

var joinKinds = [...]logical.JoinKind{
	sql.InnerJoin: logical.Inner, sql.CrossJoin: logical.Inner, sql.LeftJoin: logical.Left, sql.RightJoin: logical.Left,
	sql.FullJoin: logical.Full, sql.SemiJoin: logical.Semi, sql.AntiJoin: logical.Anti,
}

func (b *binder) aliasedJoin(j *sql.Join, s *scope) (table, error) {
	t, err := b.join(j, s)
	if err != nil || j.Alias.Name.Name == "" {
		return t, err
	}
	r := relation{Relation: logical.Relation{Node: t.node}}
	for _, c := range t.columns {
		if !c.merged {
			r.Cols, r.names = append(r.Cols, c.col), append(r.names, c.name)
		}
	}
	return b.aliased(r, "", j.Alias)
}

func (b *binder) join(j *sql.Join, s *scope) (table, error) {
	if j.AsOf && j.Kind != sql.InnerJoin && j.Kind != sql.LeftJoin {
		return table{}, b.unsupported(j, "an ASOF JOIN that is not INNER or LEFT")
	}
	left, err := b.table(j.Left, s)
	if err != nil {
		return left, err
	}
	// Any subquery on the right may refer to the left, whether or not it says LATERAL.
	right, err := b.table(j.Right, &scope{parent: s, columns: left.columns})
	if err != nil {
		return right, err
	}
	join := &logical.Join{Kind: joinKinds[j.Kind], Left: left.node, Right: right.node, Pos: b.pos(j)}
	join.Dependent = logical.Free(right.node).Overlaps(logical.Outputs(left.node))
	if join.Dependent && (j.Kind == sql.RightJoin || j.Kind == sql.FullJoin) {
		return left, b.errorf(sqlerr.Invalid, j, "the right side of a RIGHT or FULL JOIN cannot refer to the left")
	}
	if j.Kind == sql.RightJoin {
		join.Left, join.Right = join.Right, join.Left
	}
	if j.AsOf {
		join.Kind = logical.Left
	}
	t := table{join, slices.Concat(left.columns, right.columns)}
	switch {
	case j.On != nil:
		t.node, err = b.on(join, j.On, b.newBlock(s, t.columns))
	case j.Kind != sql.CrossJoin:
		t, err = b.using(join, j, left.columns, right.columns)
	}
	if j.AsOf && err == nil {
		t.node, err = b.asOf(join, j)
	}
	if !join.Kind.KeepsRight() {
		t.columns = left.columns
	}
	return t, err
}

func (b *binder) on(join *logical.Join, on sql.Expr, k *block) (logical.Node, error) {
	condition, err := k.plainCondition(on, "ON")
	if err != nil {
		return nil, err
	}
	if join.Kind == logical.Inner {
		return k.filter(join, condition), nil
	}
	// Any other join needs its condition whole, so each subquery is computed on one side.
	used, left, right := k.reach(condition), logical.Outputs(join.Left), logical.Outputs(join.Right)
	var onLeft, onRight []*expr.Expr
	for _, s := range k.subqueries {
		switch uses := k.reach(s.cols...); {
		case !used.Overlaps(s.defines):
		case !uses.Overlaps(right):
			onLeft = append(onLeft, s.cols...)
		case !uses.Overlaps(left):
			onRight = append(onRight, s.cols...)
		case join.Kind == logical.Full:
			return k.fullJoinByPairs(join, condition, on)
		default:
			join.Right, join.Dependent = k.filter(join.Right, condition), true
			return join, nil
		}
	}
	operands := k.reach(onRight...)
	onLeft = slices.DeleteFunc(onLeft, func(c *expr.Expr) bool { return operands.Has(c.ID) })
	join.Left, join.Right, join.Conds = k.attach(join.Left, onLeft...), k.attach(join.Right, onRight...), condition.Operands(expr.OpAnd)
	return join, nil
}

// fullJoinByPairs serves a condition that cannot be computed from either side alone. It finds
// the distinct values for which that holds, and joins each side to them.
func (k *block) fullJoinByPairs(join *logical.Join, condition *expr.Expr, at sql.Node) (logical.Node, error) {
	matches, volatile := k.filter(&logical.Join{Left: join.Left, Right: join.Right}, condition), false
	if logical.Walk(matches, func(n logical.Node) { volatile = volatile || logical.IsVolatile(logical.Exprs(n)...) }); volatile {
		return nil, k.unsupported(at, "a FULL JOIN with both a volatile function and a subquery that refers to its two sides")
	}
	used := k.reach(condition)
	unused := func(c *expr.Expr) bool { return !used.Has(c.ID) }
	left, right := slices.DeleteFunc(slices.Clone(join.Left.Columns()), unused), slices.DeleteFunc(slices.Clone(join.Right.Columns()), unused)
	pairs := k.plan.Distinct(k.plan.Clone(k.plan.Project(matches, slices.Concat(left, right, []*expr.Expr{expr.True}))))
	found := pairs.Cols[len(left)+len(right)]
	join.Left = &logical.Join{Kind: logical.Left, Left: join.Left, Right: pairs.Node, Conds: logical.Pairwise(function.Same, left, pairs.Cols)}
	join.Conds = append(logical.Pairwise(function.Same, right, pairs.Cols[len(left):]), found)
	return join, nil
}

// using joins on equal names, and has one column for each pair where the left one stood.
func (b *binder) using(join *logical.Join, j *sql.Join, left, right []scopeColumn) (table, error) {
	names := j.Using
	for _, c := range left {
		if j.Natural && !c.merged && slices.ContainsFunc(right, func(r scopeColumn) bool { return !r.merged && strings.EqualFold(r.name, c.name) }) {
			names = append(names, sql.Ident{Place: j.Place, Name: c.name})
		}
	}
	if len(names) == 0 {
		return table{}, b.errorf(sqlerr.Invalid, j, "NATURAL JOIN found no column in common")
	}
	t, merged := table{node: join}, map[int]scopeColumn{}
	left, right = slices.Clone(left), slices.Clone(right)
	for _, name := range names {
		l, err := b.usingColumn(left, name, "left")
		if err != nil {
			return t, err
		}
		r, err := b.usingColumn(right, name, "right")
		if err != nil {
			return t, err
		}
		pair, err := b.unify([]*expr.Expr{left[l].col, right[r].col}, function.Comparable, "USING", name)
		if err != nil {
			return t, err
		}
		join.Conds = append(join.Conds, expr.Compare(function.Equal, pair[0], pair[1]))
		right[r].merged = true
		switch j.Kind {
		case sql.RightJoin:
			merged[l] = scopeColumn{name: left[l].name, col: right[r].col}
		case sql.FullJoin:
			either := b.plan.Project(t.node, []*expr.Expr{expr.Coalesce(pair...)})
			t.node, merged[l] = either.Node, scopeColumn{name: left[l].name, col: either.Cols[0]}
		}
	}
	for i, c := range left {
		if replacement, ok := merged[i]; ok {
			t.columns, c.merged = append(t.columns, replacement), true
		}
		t.columns = append(t.columns, c)
	}
	t.columns = append(t.columns, right...)
	return t, nil
}

func (b *binder) usingColumn(columns []scopeColumn, name sql.Ident, side string) (int, error) {
	at, err := b.find(columns, name, "", name.Name)
	switch {
	case err != nil:
		return 0, err
	case at < 0:
		return 0, b.errorf(sqlerr.Name, name, "no column %q on the %s of the join", name.Name, side)
	}
	return at, b.checkReadable(columns[at].col)
}
