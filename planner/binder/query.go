package binder

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

func (b *binder) query(q *sql.Query, s *scope) (r relation, err error) {
	if b.plan.ColumnCount() > maxColumns {
		return r, b.errorf(sqlerr.Limit, q, "the query expands to more than %d columns", maxColumns)
	}
	if s, err = b.with(q, s); err != nil {
		return r, err
	}
	if sel, ok := q.Body.(*sql.Select); ok {
		r, err = b.selectBlock(sel, q.OrderBy, s)
	} else if r, err = b.body(q.Body, s); err == nil && len(q.OrderBy) > 0 {
		r, err = b.sorted(r, byPosition(q.OrderBy, r.names, q.Body), s)
	}
	if err != nil || q.Limit == nil && q.Offset == nil {
		return r, err
	}
	r.Node, err = b.limit(r.Node, q, s)
	return r, err
}

func (b *binder) body(body sql.QueryBody, s *scope) (relation, error) {
	switch body := body.(type) {
	case *sql.Select:
		return b.selectBlock(body, nil, s)
	case *sql.Values:
		return b.values(body, s, nil)
	case *sql.SetOperation:
		return b.setOperation(body, s)
	}
	return b.query(body.(*sql.Query), s)
}

// sorted orders a result that is not a SELECT's, by expressions of its columns.
func (b *binder) sorted(r relation, orderBy []sql.OrderItem, s *scope) (relation, error) {
	k := b.newBlock(s, r.scopeColumns(""))
	for i, c := range r.Cols {
		k.items = append(k.items, &item{name: r.names[i], bound: c})
	}
	order, err := k.orderBy(orderBy)
	if err != nil {
		return r, err
	}
	for _, key := range order {
		if err := k.forbidAggregates("the ORDER BY of a set operation", key.Expr); err != nil {
			return r, err
		}
	}
	r.Relation = k.assemble(r.Node, clauses{outputs: r.Cols, having: expr.True, qualify: expr.True, order: order}, false)
	return r, nil
}

// byPosition turns into its position each key that is not a name of the result, but is an item
// or alias of one of a set operation's SELECTs.
func byPosition(orderBy []sql.OrderItem, names []string, body sql.QueryBody) []sql.OrderItem {
	orderBy = slices.Clone(orderBy)
	for i, o := range orderBy {
		name := ""
		switch e := o.Expr.(type) {
		case *sql.Literal, nil:
			continue
		case *sql.ColumnRef:
			_, name = splitName(e.Parts)
			if len(e.Parts) == 1 && slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
				continue
			}
		}
		at := itemPosition(body, func(it sql.SelectItem) bool {
			ref, isRef := it.Expr.(*sql.ColumnRef)
			return sql.Alike(it.Expr, o.Expr) ||
				name != "" && (strings.EqualFold(it.Alias.Name, name) || isRef && len(ref.Parts) == 1 && strings.EqualFold(ref.Parts[0], name))
		})
		if at >= 0 {
			orderBy[i].Expr = &sql.Literal{Place: sql.Place{Pos: o.Expr.Position()}, Kind: sql.IntegerLiteral, Text: strconv.Itoa(at + 1)}
		}
	}
	return orderBy
}

// itemPosition is the index of a matching item in the leftmost SELECT that has one before any star, or -1.
func itemPosition(body sql.QueryBody, matches func(sql.SelectItem) bool) int {
	for pending := []sql.QueryBody{body}; len(pending) > 0; {
		body, pending = pending[len(pending)-1], pending[:len(pending)-1]
		switch body := body.(type) {
		case *sql.SetOperation:
			pending = append(pending, body.Right, body.Left)
		case *sql.Query:
			pending = append(pending, body.Body)
		case *sql.Select:
			for at, it := range body.Items {
				if _, isStar := it.Expr.(*sql.Star); isStar {
					break
				} else if matches(it) {
					return at
				}
			}
		}
	}
	return -1
}

// values binds a VALUES list. Without targets, each column gets the type that its values have in common.
func (b *binder) values(v *sql.Values, s *scope, targets []Target) (relation, error) {
	k := b.newBlock(s, nil)
	rows, err := mapAll(v.Rows, func(row []sql.Expr) (bound []*expr.Expr, err error) {
		bound = make([]*expr.Expr, len(row))
		for i := 0; i < len(row) && err == nil; i++ {
			if targets == nil {
				bound[i], err = k.plain(row[i], "VALUES")
			} else {
				bound[i], err = k.assigned(row[i], targets[i])
			}
		}
		return bound, err
	})
	if err != nil {
		return relation{}, err
	}
	var r relation
	for i := range rows[0] {
		if err := b.unifyColumn(rows, i, "a column of VALUES", v); err != nil {
			return r, err
		}
		r.names = append(r.names, fmt.Sprint("col", i))
		r.Cols = append(r.Cols, b.plan.NewColumn(r.names[i], rows[0][i].Type))
	}
	if r.Node = (&logical.Values{Cols: r.Cols, Rows: rows}); len(k.subqueries) > 0 || logical.Free(r.Node).Len() > 0 {
		union := &logical.Union{Cols: r.Cols}
		for _, row := range rows {
			union.Branches = append(union.Branches, k.project(logical.OneRow(), row))
		}
		r.Node = union
	}
	return r, nil
}

// unifyColumn casts expression i of every row to one type, in place.
func (b *binder) unifyColumn(rows [][]*expr.Expr, i int, what string, at sql.Node) error {
	column := make([]*expr.Expr, len(rows))
	for j, row := range rows {
		column[j] = row[i]
	}
	column, err := b.unify(column, commonOrText, what, at)
	for j, e := range column {
		rows[j][i] = e
	}
	return err
}

// setOperation binds a chain of set operations without recursing along it.
func (b *binder) setOperation(top *sql.SetOperation, s *scope) (relation, error) {
	chain := []*sql.SetOperation{top}
	for left, ok := top.Left.(*sql.SetOperation); ok; left, ok = left.Left.(*sql.SetOperation) {
		chain = append(chain, left)
	}
	first, err := b.body(chain[len(chain)-1].Left, s)
	if err != nil {
		return first, err
	}
	operands, steps := []logical.Relation{first.Relation}, 0
	for i, op := range slices.Backward(chain) {
		right, err := b.body(op.Right, s)
		if err != nil {
			return right, err
		}
		// A run of unions is one union, if it removes duplicates wherever one of them does.
		operands = append(operands, right.Relation)
		if i > 0 && op.Op == sql.Union && chain[i-1].Op == sql.Union && (op.All || !chain[i-1].All) {
			continue
		}
		if steps++; steps > sql.MaxDepth {
			return first, b.errorf(sqlerr.Limit, op, "set operations nest more than %d deep", sql.MaxDepth)
		}
		if operands, err = b.align(operands, op); err != nil {
			return first, err
		}
		operands = []logical.Relation{b.combine(op, operands)}
	}
	return relation{operands[0], first.names}, nil
}

// align casts the operands' columns to common types.
func (b *binder) align(operands []logical.Relation, at sql.Node) ([]logical.Relation, error) {
	rows := make([][]*expr.Expr, len(operands))
	for i, r := range operands {
		rows[i] = slices.Clone(r.Cols)
		if len(r.Cols) != len(rows[0]) {
			return nil, b.errorf(sqlerr.Invalid, at, "the sides of a set operation have %d and %d columns", len(rows[0]), len(r.Cols))
		}
		if err := b.checkReadable(r.Cols...); err != nil {
			return nil, err
		}
	}
	for i := range rows[0] {
		if err := b.unifyColumn(rows, i, fmt.Sprintf("column %d of a set operation", i+1), at); err != nil {
			return nil, err
		}
	}
	aligned := make([]logical.Relation, len(operands))
	for i, r := range operands {
		aligned[i] = b.plan.Project(r.Node, rows[i])
	}
	return aligned, nil
}

func (b *binder) combine(op *sql.SetOperation, operands []logical.Relation) logical.Relation {
	var r logical.Relation
	if op.Op == sql.Union {
		r.Cols = b.plan.ColumnsFor(operands[0].Cols)
		r.Node = &logical.Union{Branches: operands, Cols: r.Cols}
	} else {
		left, right := operands[0], operands[1]
		join := &logical.Join{Kind: logical.Semi, Left: left.Node, Right: right.Node, Conds: logical.Pairwise(function.Same, left.Cols, right.Cols)}
		if op.Op == sql.Except {
			join.Kind = logical.Anti
		}
		if op.All {
			// Numbering the copies of each row lets them pair off one to one.
			var leftCopy, rightCopy *expr.Expr
			join.Left, leftCopy = b.plan.NumberRows(left.Node, left.Cols, nil)
			join.Right, rightCopy = b.plan.NumberRows(right.Node, right.Cols, nil)
			join.Conds = append(join.Conds, expr.Compare(function.Equal, leftCopy, rightCopy))
		}
		r = logical.Relation{Node: join, Cols: left.Cols}
	}
	if op.All {
		return r
	}
	return b.plan.Distinct(r)
}
