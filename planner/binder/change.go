package binder

import (
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// Change binds an UPDATE or, when it sets nothing, a DELETE. The plan has a row for each change,
// perhaps several for one row of the table: the row's number, then the new values of the
// columns that are returned.
func Change(c Context, u *sql.Update, target *catalog.Entry) (plan *logical.Plan, columns []int, err error) {
	names := make([]sql.Ident, len(u.Set))
	for i, a := range u.Set {
		names[i] = a.Column
	}
	if len(names) > 0 {
		if columns, err = distinctColumns(target, names); err != nil {
			return nil, nil, err
		}
	}
	b := newBinder(c)
	rows, number, err := b.rowsToChange(u, target)
	if err != nil {
		return nil, nil, err
	}
	k := b.newBlock(&scope{}, rows.columns)
	k.grouping.inputs = logical.Outputs(rows.node)
	if u.Where != nil {
		where, err := k.plainCondition(u.Where, "WHERE")
		if err != nil {
			return nil, nil, err
		}
		rows.node = k.filter(rows.node, where)
	}
	r, values := relation{names: []string{number.Name}}, []*expr.Expr{number}
	for i, a := range u.Set {
		value, err := k.assigned(a.Value, target.Columns[columns[i]])
		if err != nil {
			return nil, nil, err
		}
		values, r.names = append(values, value), append(r.names, a.Column.Name)
	}
	r.Relation = k.project(rows.node, values)
	plan, err = b.finish(r)
	return plan, columns, err
}

// rowsToChange pairs the target's rows with those of FROM. Their numbers are in no scope.
func (b *binder) rowsToChange(u *sql.Update, target *catalog.Entry) (rows table, number *expr.Expr, err error) {
	r, n := b.scan(target.Name, target.Data.Numbered()), len(target.Columns)
	number, r.Cols, r.names = r.Cols[n], r.Cols[:n], r.names[:n]
	if rows, err = b.aliased(r, u.Table.Name, u.Table.Alias); err != nil || u.From == nil {
		return rows, number, err
	}
	others, err := b.table(u.From, &scope{})
	join := &logical.Join{Kind: logical.Inner, Left: rows.node, Right: others.node, Pos: b.pos(u.From)}
	return table{node: join, columns: append(rows.columns, others.columns...)}, number, err
}
