package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	storage "github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// Define binds the columns and keys that a CREATE TABLE lists.
func Define(c Context, create *sql.CreateTable) ([]catalog.Column, []storage.Key, error) {
	entry := &catalog.Entry{Name: create.Name.Name}
	for _, def := range create.Columns {
		if entry.Column(def.Name.Name) >= 0 {
			return nil, nil, sqlerr.Errorf(sqlerr.Name, def.Name.Pos, "column %q is declared twice", def.Name.Name)
		}
		column, err := DefineColumn(c, def)
		if err != nil {
			return nil, nil, err
		}
		entry.Columns = append(entry.Columns, column)
	}
	var keys []storage.Key
	for _, key := range create.Keys {
		columns, err := distinctColumns(entry, key.Columns)
		if err != nil {
			return nil, nil, err
		}
		if key.Primary && slices.ContainsFunc(keys, func(k storage.Key) bool { return k.Primary }) {
			return nil, nil, sqlerr.Errorf(sqlerr.Invalid, key.Pos, "table %q has more than one primary key", entry.Name)
		}
		for _, at := range columns {
			entry.Columns[at].NotNull = entry.Columns[at].NotNull || key.Primary
		}
		keys = append(keys, storage.Key{Columns: columns, Primary: key.Primary})
	}
	return entry.Columns, keys, nil
}

// DefineColumn binds the definition of a column.
func DefineColumn(c Context, def sql.ColumnDef) (catalog.Column, error) {
	t, err := function.ParseType(def.Type.Name, def.Type.Modifiers)
	if err != nil {
		return catalog.Column{}, sqlerr.At(err, def.Type.Pos)
	}
	column := catalog.Column{Field: columnar.Field{Name: def.Name.Name, Type: t}, NotNull: def.NotNull, Default: def.Default, DefaultText: def.DefaultText}
	if def.Default == nil {
		return column, nil
	}
	b := newBinder(c)
	value, err := b.standalone(def.Default, "a DEFAULT")
	if err == nil {
		_, err = b.cast(value, t, def.Default)
	}
	return column, err
}

// Setting computes the value that a SET gives, as the type t.
func Setting(c Context, set *sql.Set, t columnar.Type) (columnar.Value, error) {
	value, err := newBinder(c).constant(set.Value, t, "a setting")
	if err == nil && value.Null {
		err = sqlerr.Errorf(sqlerr.Invalid, set.Value.Position(), "%s cannot be NULL", set.Name.Name)
	}
	return value, err
}
