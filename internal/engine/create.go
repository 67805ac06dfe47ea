package engine

import (
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// checkParameters refuses them in what is stored, and so would outlive their values.
func checkParameters(p sql.Parsed) error {
	what := "a DEFAULT"
	switch node := p.Statement.(type) {
	case *sql.CreateView:
		what = "a view"
	case *sql.AddColumn:
	case *sql.CreateTable:
		if node.Query != nil {
			return nil
		}
	default:
		return nil
	}
	if p.Params > 0 {
		return sqlerr.Errorf(sqlerr.Invalid, p.Statement.Position(), "%s cannot have parameters", what)
	}
	return nil
}

// startEntry sets the edit to a new entry, which the caller fills in. It returns nil if there
// is nothing to do.
func (st *statement) startEntry(c sql.Create, kind string) (*catalog.Entry, error) {
	temporary := c.Temporary || strings.EqualFold(c.Name.Schema, catalog.TemporarySchema)
	switch old := st.Catalog.Find(c.Name.Name, temporary); {
	case !catalog.IsSchema(c.Name.Schema):
		return nil, sqlerr.Errorf(sqlerr.Name, c.Name.Pos, "no schema %q", c.Name.Schema)
	case old == nil || c.OrReplace && old.Kind() == kind:
		st.edit = catalog.Edit{Old: old, New: &catalog.Entry{Name: c.Name.Name, Temporary: temporary}}
		return st.edit.New, nil
	case c.IfNotExists:
		return nil, nil
	default:
		return nil, alreadyExists(old, c.Name)
	}
}

func alreadyExists(e *catalog.Entry, at sql.Node) error {
	return sqlerr.Errorf(sqlerr.Name, at.Position(), "%s %q already exists", e.Kind(), e.Name)
}

func (st *statement) createView(c *sql.CreateView) error {
	entry, err := st.startEntry(c.Create, "view")
	if entry == nil {
		return err
	}
	entry.View = c
	return binder.CheckView(st.Context, c)
}

func (st *statement) createTable(c *sql.CreateTable) error {
	entry, err := st.startEntry(c.Create, "table")
	if entry == nil {
		return err
	}
	if c.Query != nil {
		return st.createTableAs(entry, c)
	}
	columns, keys, err := binder.Define(st.Context, c)
	if err != nil {
		return err
	}
	fields := make([]columnar.Field, len(columns))
	for i, column := range columns {
		fields[i] = column.Field
	}
	entry.Columns, entry.Data = columns, st.hold(table.New(st.db.pool, fields, keys...))
	return nil
}

func (st *statement) createTableAs(entry *catalog.Entry, c *sql.CreateTable) error {
	plan, err := binder.TableQuery(st.Context, c)
	if err != nil {
		return err
	}
	fields := plan.Fields()
	for _, f := range fields {
		entry.Columns = append(entry.Columns, catalog.Column{Field: f})
	}
	entry.Data, err = st.appendRows(st.hold(table.New(st.db.pool, fields)), plan)
	return err
}

func (st *statement) drop(d *sql.Drop) error {
	kind, old := "table", st.Catalog.Resolve(d.Name)
	if d.View {
		kind = "view"
	}
	switch {
	case old == nil && d.IfExists:
		return nil
	case old == nil:
		return st.noEntry(kind, d.Name)
	case old.Kind() != kind:
		return sqlerr.Errorf(sqlerr.Invalid, d.Name.Pos, "%q is a %s, not a %s", old.Name, old.Kind(), kind)
	}
	st.edit.Old = old
	return nil
}

func (st *statement) noEntry(kind string, name sql.TableName) error {
	if !catalog.IsSchema(name.Schema) {
		return sqlerr.Errorf(sqlerr.Name, name.Pos, "no schema %q", name.Schema)
	}
	return sqlerr.Errorf(sqlerr.Name, name.Pos, "no %s %q%s", kind, name.Name, sqlerr.Suggest(name.Name, st.Catalog.Names()))
}
