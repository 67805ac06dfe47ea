package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// Target is a column that a statement writes.
type Target struct {
	columnar.Field
	Default sql.Expr // nil for NULL
}

// Table finds the table that a statement is to change.
func Table(c Context, name sql.TableName) (*catalog.Entry, error) {
	b := newBinder(c)
	entry, err := b.lookup(name)
	if err == nil && entry.View != nil {
		return nil, b.errorf(sqlerr.Invalid, name, "%q is a view, which cannot be changed", entry.Name)
	}
	return entry, err
}

// Insert binds the rows that an INSERT adds, with every column of the table in its order.
func Insert(c Context, insert *sql.Insert, into *catalog.Entry) (*logical.Plan, error) {
	b := newBinder(c)
	var all []Target
	for _, f := range into.Data.Fields() {
		all = append(all, Target{Field: f})
	}
	targets, err := b.targets(insert, all, into.Name)
	if err != nil {
		return nil, err
	}
	source, err := b.insertSource(insert, targets)
	if err != nil {
		return nil, err
	}
	k, r := b.newBlock(&scope{}, nil), relation{}
	row, err := mapAll(all, func(t Target) (*expr.Expr, error) {
		r.names = append(r.names, t.Name)
		if at := slices.Index(targets, t); at >= 0 {
			return b.cast(source.Cols[at], t.Type, insert)
		}
		return k.assigned(&sql.Default{Place: insert.Place}, t)
	})
	if err != nil {
		return nil, err
	}
	r.Relation = b.plan.Project(source.Node, row)
	return b.finish(r)
}

func (b *binder) targets(insert *sql.Insert, all []Target, table string) ([]Target, error) {
	switch {
	case insert.Source == nil:
		return nil, nil
	case len(insert.Columns) == 0:
		return all, nil
	}
	var targets []Target
	for _, name := range insert.Columns {
		at := slices.IndexFunc(all, func(t Target) bool { return strings.EqualFold(t.Name, name.Name) })
		switch {
		case at < 0:
			return nil, b.errorf(sqlerr.Name, name, "no column %q in %q", name.Name, table)
		case slices.Contains(targets, all[at]):
			return nil, b.errorf(sqlerr.Name, name, "column %q is named twice", name.Name)
		}
		targets = append(targets, all[at])
	}
	return targets, nil
}

func (b *binder) insertSource(insert *sql.Insert, targets []Target) (r relation, err error) {
	q := insert.Source
	if q == nil {
		return relation{Relation: logical.Relation{Node: logical.OneRow()}}, nil
	}
	width := 0
	// Bare VALUES go straight to their columns' types, not first to a common one that may round them.
	if v, ok := q.Body.(*sql.Values); ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		if width = len(v.Rows[0]); width == len(targets) {
			return b.values(v, &scope{}, targets)
		}
	} else if r, err = b.query(q, &scope{}); err != nil {
		return r, err
	} else if width = len(r.Cols); width == len(targets) {
		return r, b.checkReadable(r.Cols...)
	}
	return r, b.errorf(sqlerr.Invalid, q, "INSERT has %d values for %d columns", width, len(targets))
}

// assigned binds a value that is to be stored in a column, or the word DEFAULT.
func (k *block) assigned(e sql.Expr, t Target) (*expr.Expr, error) {
	value := e
	if _, ok := e.(*sql.Default); ok {
		if value = t.Default; value == nil {
			return expr.Null(t.Type), nil
		}
	}
	bound, err := k.plain(value, "a stored value")
	if err != nil {
		return nil, err
	}
	return k.cast(bound, t.Type, e)
}
