package sql

import (
	"strings"

	"github.com/volleysql/volley/internal/sqlerr"
)

func (r *reader) create(first int) Statement {
	create := Create{Place: r.placeOf(first), OrReplace: r.accept("or", "replace")}
	create.Temporary = r.acceptOne("temp", "temporary")
	isView := r.tableOrView(first)
	if create.IfNotExists = r.accept("if", "not", "exists"); create.IfNotExists && create.OrReplace {
		r.failAt(r.at-3, sqlerr.Syntax, "OR REPLACE and IF NOT EXISTS cannot be combined")
	}
	create.Name = r.tableName()
	if !isView && r.sees("(") && !r.has(r.after(r.at), "as") {
		return r.tableElements(create)
	}
	aliases := r.optionalNames()
	r.expect("as")
	start := r.at
	query := r.readQuery()
	if isView {
		return &CreateView{Create: create, Aliases: aliases, Query: query, QueryText: r.textFrom(start)}
	}
	return &CreateTable{Create: create, Aliases: aliases, Query: query}
}

// tableOrView reads the kind of object, and refuses the statement that starts at first for others.
func (r *reader) tableOrView(first int) (isView bool) {
	if r.accept("table") {
		return false
	}
	if !r.accept("view") {
		r.acceptOne("unique", "materialized", "recursive", "external")
		r.refuseStatement(first)
	}
	return true
}

func (r *reader) tableElements(create Create) Statement {
	table := &CreateTable{Create: create}
	r.expect("(")
	for more := true; more; more = r.more() {
		named := r.constraintName()
		if key, ok := r.keyKind(); ok {
			key.Columns = r.names()
			table.Keys = append(table.Keys, key)
			continue
		}
		if named {
			r.unexpected("PRIMARY KEY or UNIQUE")
		}
		column, keys := r.columnDef()
		table.Columns, table.Keys = append(table.Columns, column), append(table.Keys, keys...)
	}
	if table.Columns == nil {
		r.unexpected("a column")
	}
	r.expect(")")
	return table
}

// constraintName passes CONSTRAINT name. No statement can refer to a constraint by its name.
func (r *reader) constraintName() bool {
	named := r.accept("constraint")
	if named {
		r.name()
	}
	return named
}

func (r *reader) keyKind() (Key, bool) {
	key := Key{Place: r.place()}
	key.Primary = r.accept("primary", "key")
	return key, key.Primary || r.accept("unique")
}

func (r *reader) columnDef() (column ColumnDef, keys []Key) {
	column.Name = r.name()
	if !r.sees("as") && !r.sees("generated") {
		column.Type = r.typeName()
	}
	for {
		named := r.constraintName()
		switch key, isKey := r.keyKind(); {
		case isKey:
			key.Columns = []Ident{column.Name}
			keys = append(keys, key)
		case r.accept("not", "null"):
			column.NotNull = true
		case r.accept("null"):
		case column.Default == nil && r.accept("default"):
			column.Default, column.DefaultText = r.defaultValue()
		case r.sees("as"), r.sees("generated"):
			r.refuse(refusedSyntax["generated"])
		case named:
			r.unexpected("a constraint")
		default:
			return column, keys
		}
	}
}

// defaultValue reads the expression after DEFAULT, where NOT NULL is the next constraint.
func (r *reader) defaultValue() (Expr, string) {
	start := r.at
	end := r.find(func(i int) bool { return r.has(i, ",") || r.has(i, "not", "null") && !r.has(i-1, "is") })
	r.token(end).endsExpr = true
	value := r.readExpr()
	return value, r.textFrom(start)
}

func (r *reader) drop(first int) Statement {
	drop := &Drop{Place: r.placeOf(first), View: r.tableOrView(first)}
	drop.IfExists = r.accept("if", "exists")
	drop.Name = r.tableName()
	if r.sees(",") {
		r.refuse("dropping several objects at once")
	}
	r.accept("restrict") // which is the default
	return drop
}

func (r *reader) alter(first int) Statement {
	if !r.accept("table") {
		r.refuseStatement(first)
	}
	alter := Alter{Place: r.placeOf(first), IfTableExists: r.accept("if", "exists")}
	alter.Table = r.tableName()
	action := r.at
	switch {
	case r.has(action+1, "constraint"), r.has(action+1, "primary"), r.has(action+1, "unique"):
		r.refuse("altering a table's constraints")
	case r.accept("add"):
		return r.addColumn(alter)
	case r.accept("drop"):
		r.accept("column")
		drop := &DropColumn{Alter: alter, IfExists: r.accept("if", "exists")}
		drop.Column = r.name()
		r.accept("restrict")
		return drop
	case r.accept("rename", "to"):
		return &RenameTable{Alter: alter, To: r.name()}
	case r.accept("rename"):
		r.accept("column")
		rename := &RenameColumn{Alter: alter, Column: r.name()}
		r.expect("to")
		rename.To = r.name()
		return rename
	case r.acceptOne("alter", "modify", "change", "set", "reset"):
		r.refuseAt(action, "ALTER TABLE … "+strings.ToUpper(r.spelling(action)))
	}
	r.unexpected("ADD, DROP or RENAME")
	return nil
}

func (r *reader) addColumn(alter Alter) Statement {
	r.accept("column")
	add := &AddColumn{Alter: alter, IfNotExists: r.accept("if", "not", "exists")}
	var keys []Key
	if add.Column, keys = r.columnDef(); keys != nil {
		fail(sqlerr.Unsupported, keys[0].Pos, "adding a column that is a key is not supported")
	}
	return add
}
