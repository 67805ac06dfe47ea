package engine

import (
	"slices"

	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// alter lets change work on a copy of a table's entry, and makes that the edit.
func (st *statement) alter(a sql.Alter, change func(*catalog.Entry) error) error {
	if a.IfTableExists && st.Catalog.Resolve(a.Table) == nil {
		return nil
	}
	old, err := binder.Table(st.Context, a.Table)
	if err != nil {
		return err
	}
	next := *old
	next.Columns = slices.Clone(old.Columns)
	if err = change(&next); next.Data != old.Data {
		st.edit = catalog.Edit{Old: old, New: &next}
	}
	return err
}

func columnExists(e *catalog.Entry, name sql.Ident) error {
	return sqlerr.Errorf(sqlerr.Name, name.Pos, "table %q already has a column %q", e.Name, name.Name)
}

// addColumn adds a column of NULLs, and then updates it to its default.
func (st *statement) addColumn(e *catalog.Entry, add *sql.AddColumn) error {
	switch name := add.Column.Name; {
	case e.Column(name.Name) < 0:
	case add.IfNotExists:
		return nil
	default:
		return columnExists(e, name)
	}
	column, err := binder.DefineColumn(st.Context, add.Column)
	if err != nil {
		return err
	}
	e.Columns, e.Data = append(e.Columns, column), st.hold(e.Data.With(column.Field))
	if column.Default != nil {
		set := sql.Assignment{Column: add.Column.Name, Value: &sql.Default{Place: sql.Place{Pos: column.Default.Position()}}}
		if e.Data, _, err = st.patchRows(e, &sql.Update{Table: &sql.TableRef{TableName: add.Table}, Set: []sql.Assignment{set}}); err != nil {
			return err
		}
	}
	return checkNulls(e)
}

func (st *statement) dropColumn(e *catalog.Entry, drop *sql.DropColumn) error {
	at, err := binder.Column(e, drop.Column)
	switch {
	case err != nil && drop.IfExists:
		return nil
	case err != nil:
		return err
	case len(e.Columns) == 1:
		return sqlerr.Errorf(sqlerr.Invalid, drop.Column.Pos, "cannot drop %q, the only column of table %q", drop.Column.Name, e.Name)
	}
	for _, key := range e.Data.Keys() {
		if slices.Contains(key.Columns, at) {
			return sqlerr.Errorf(sqlerr.Invalid, drop.Column.Pos, "cannot drop column %q: it is in the %s of table %q", drop.Column.Name, constraintName(key), e.Name)
		}
	}
	e.Columns, e.Data = slices.Delete(e.Columns, at, at+1), st.hold(e.Data.Without(at))
	return nil
}

func (st *statement) renameColumn(e *catalog.Entry, rename *sql.RenameColumn) error {
	at, err := binder.Column(e, rename.Column)
	if err != nil {
		return err
	}
	if other := e.Column(rename.To.Name); other >= 0 && other != at {
		return columnExists(e, rename.To)
	}
	e.Columns[at].Name, e.Data = rename.To.Name, st.hold(e.Data.WithName(at, rename.To.Name))
	return nil
}

// renameTable renames a view as well.
func (st *statement) renameTable(rename *sql.RenameTable) error {
	old := st.Catalog.Resolve(rename.Table)
	switch {
	case old == nil && rename.IfTableExists:
		return nil
	case old == nil:
		return st.noEntry("table", rename.Table)
	}
	if other := st.Catalog.Find(rename.To.Name, old.Temporary); other != nil && other != old {
		return alreadyExists(other, rename.To)
	}
	next := *old
	next.Name, st.edit = rename.To.Name, catalog.Edit{Old: old, New: &next}
	return nil
}
