package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// Target is a column that a statement writes.
type Target = catalog.Column

// Table finds the table that a statement is to change.
func Table(c Context, name sql.TableName) (*catalog.Entry, error) {
	b := &binder{Context: c}
	entry, err := b.lookup(name)
	if err == nil && entry.View != nil {
		return nil, b.errorf(sqlerr.Invalid, name, "%q is a view, which cannot be changed", entry.Name)
	}
	return entry, err
}

// Column finds a column of a table.
func Column(of *catalog.Entry, name sql.Ident) (int, error) {
	if at := of.Column(name.Name); at >= 0 {
		return at, nil
	}
	var names []string
	for _, c := range of.Columns {
		names = append(names, c.Name)
	}
	return 0, sqlerr.Errorf(sqlerr.Name, name.Pos, "no column %q in %q%s", name.Name, of.Name, sqlerr.Suggest(name.Name, names))
}

// distinctColumns finds columns of a table, none of which may be named twice.
func distinctColumns(of *catalog.Entry, names []sql.Ident) ([]int, error) {
	columns := make([]int, 0, len(names))
	for _, name := range names {
		at, err := Column(of, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, at) {
			return nil, sqlerr.Errorf(sqlerr.Name, name.Pos, "column %q is named twice", name.Name)
		}
		columns = append(columns, at)
	}
	return columns, nil
}

// Insert binds the rows that an INSERT adds, with every column of the table in its order.
// Bare VALUES without subqueries give a plan that is one [logical.Values].
func Insert(c Context, insert *sql.Insert, into *catalog.Entry) (*logical.Plan, error) {
	named, err := distinctColumns(into, insert.Columns)
	if err != nil {
		return nil, err
	}
	b := newBinder(c)
	if len(named) == 0 && insert.Source != nil {
		for i := range into.Columns {
			named = append(named, i)
		}
	}
	var r relation
	switch q := insert.Source; {
	case q == nil:
		r, err = b.insertValues(&sql.Values{Place: insert.Place, Rows: make([][]sql.Expr, 1)}, named, into)
	case isBareValues(q):
		r, err = b.insertValues(q.Body.(*sql.Values), named, into)
	default:
		r, err = b.insertQuery(q, named, into)
	}
	if err != nil {
		return nil, err
	}
	return b.finish(r)
}

func isBareValues(q *sql.Query) bool {
	_, ok := q.Body.(*sql.Values)
	return ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil
}

// insertValues takes values straight to their columns' types, not first to a common one that may round them.
func (b *binder) insertValues(v *sql.Values, named []int, into *catalog.Entry) (relation, error) {
	if err := b.checkWidth(v, len(v.Rows[0]), named); err != nil {
		return relation{}, err
	}
	if len(named) < len(into.Columns) || !slices.IsSorted(named) {
		written, absent := v.Rows, []sql.Expr{&sql.Default{Place: v.Place}}
		v = &sql.Values{Place: v.Place}
		for _, values := range written {
			row := slices.Repeat(absent, len(into.Columns))
			for i, at := range named {
				row[at] = values[i]
			}
			v.Rows = append(v.Rows, row)
		}
	}
	return b.values(v, &scope{}, into.Columns)
}

func (b *binder) insertQuery(q *sql.Query, named []int, into *catalog.Entry) (relation, error) {
	source, err := b.query(q, &scope{})
	if err == nil {
		err = b.checkWidth(q, len(source.Cols), named)
	}
	if err == nil {
		err = b.checkReadable(source.Cols...)
	}
	k, r := b.newBlock(&scope{}, nil), relation{}
	row := make([]*expr.Expr, len(into.Columns))
	for i := 0; i < len(row) && err == nil; i++ {
		r.names = append(r.names, into.Columns[i].Name)
		if at := slices.Index(named, i); at >= 0 {
			row[i], err = b.cast(source.Cols[at], into.Columns[i].Type, q)
		} else {
			row[i], err = k.assigned(&sql.Default{Place: q.Place}, into.Columns[i])
		}
	}
	if err == nil {
		r.Relation = b.plan.Project(source.Node, row)
	}
	return r, err
}

func (b *binder) checkWidth(at sql.Node, values int, named []int) error {
	if values != len(named) {
		return b.errorf(sqlerr.Invalid, at, "INSERT has %d values for %d columns", values, len(named))
	}
	return nil
}

// assigned binds a value that is to be stored in a column, or the word DEFAULT.
func (k *block) assigned(e sql.Expr, t Target) (bound *expr.Expr, err error) {
	switch _, isDefault := e.(*sql.Default); {
	case !isDefault:
		bound, err = k.plain(e, "a stored value")
	case t.Default == nil:
		return expr.Null(t.Type), nil
	default:
		bound, err = k.defaultOf(t, e)
	}
	if err != nil {
		return nil, err
	}
	return k.cast(bound, t.Type, e)
}

// defaultOf binds a column's default. Its text is not the statement's, so its errors point at use.
func (b *binder) defaultOf(t Target, use sql.Node) (*expr.Expr, error) {
	bound, err := b.standalone(t.Default, "a DEFAULT")
	if err != nil || bound.Op == expr.OpConst {
		return bound, sqlerr.Move(err, use.Position())
	}
	return bound.Rewrite(func(e *expr.Expr) *expr.Expr {
		moved := *e
		moved.Pos = use.Position()
		return &moved
	}), nil
}
