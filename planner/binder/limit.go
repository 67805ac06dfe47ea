package binder

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// limit applies LIMIT and OFFSET. If a subquery gives either, the rows are numbered and filtered.
func (b *binder) limit(input logical.Node, q *sql.Query, s *scope) (logical.Node, error) {
	count, err := b.rowCount(q.Limit, s, "LIMIT", logical.NoLimit)
	if err != nil {
		return nil, err
	}
	offset, err := b.rowCount(q.Offset, s, "OFFSET", 0)
	if err != nil {
		return nil, err
	}
	if count.Op == expr.OpConst && offset.Op == expr.OpConst {
		return &logical.Limit{Input: input, Count: min(count.Value.Int.Int64(), logical.NoLimit), Offset: min(offset.Value.Int.Int64(), logical.NoLimit)}, nil
	}
	numbered, number := b.plan.NumberRows(input, nil, nil)
	place, err := b.call("-", q, number, offset)
	if err != nil {
		return nil, err
	}
	return logical.Where(numbered, expr.Compare(function.Greater, number, offset), expr.Compare(function.LessOrEqual, place, count)), nil
}

// rowCount binds a count that is not negative. It is a constant unless it has a subquery.
func (b *binder) rowCount(e sql.Expr, s *scope, clause string, absent int64) (*expr.Expr, error) {
	if e == nil {
		return logical.BigInt(absent), nil
	}
	k := b.newBlock(s, nil)
	count, err := k.plain(e, clause)
	if err == nil {
		count, err = b.cast(count, columnar.TypeBigInt, e)
	}
	switch {
	case err != nil:
		return nil, err
	case expr.ColumnsOf(count).Len() > 0:
		return nil, b.unsupported(e, "a column, or a subquery that is not a plain value, in "+clause)
	}
	negative := expr.Fail(columnar.TypeBigInt, b.errorf(sqlerr.Invalid, e, "%s cannot be negative", clause))
	count = expr.Case(expr.Compare(function.Less, count, logical.BigInt(0)), negative, expr.Coalesce(count, logical.BigInt(absent)))
	if count.HasDeferred() {
		return count, nil
	}
	value, err := expr.Evaluate(count)
	return expr.Const(value), err
}
