package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// record is a row of a listing, by column. What it lacks is NULL.
type record map[string]columnar.Value

// setText sets a column unless the text is empty.
func (r record) setText(column, text string) record {
	if text != "" {
		r[column] = columnar.TextValue(text)
	}
	return r
}

// fieldsOf makes a field of each word of names.
func fieldsOf(t columnar.Type, names string) []columnar.Field {
	var fields []columnar.Field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, columnar.Field{Name: name, Type: t})
	}
	return fields
}

// listing is rows that the binder already knows.
func (b *binder) listing(fields []columnar.Field, records []record) relation {
	values, r := &logical.Values{}, relation{}
	var nulls []*expr.Expr
	for _, f := range fields {
		values.Cols, r.names = append(values.Cols, b.plan.NewColumn(f.Name, f.Type)), append(r.names, f.Name)
		nulls = append(nulls, expr.Null(f.Type))
	}
	for _, record := range records {
		row := slices.Clone(nulls)
		for i, f := range fields {
			if v, ok := record[f.Name]; ok {
				row[i] = expr.Const(v)
			}
		}
		values.Rows = append(values.Rows, row)
	}
	r.Node, r.Cols = values, values.Cols
	return r
}

func yesOrNo(yes bool) string {
	if yes {
		return "YES"
	}
	return "NO"
}

// ShowTables binds SHOW TABLES.
func ShowTables(c Context) (*logical.Plan, error) {
	var records []record
	for _, name := range c.Catalog.Names() {
		records = append(records, record{}.setText("name", name))
	}
	b := newBinder(c)
	return b.finish(b.listing(fieldsOf(columnar.TypeVarchar, "name"), records))
}

// Describe binds DESCRIBE.
func Describe(c Context, d *sql.Describe) (*logical.Plan, error) {
	subject := newBinder(c)
	r, err := subject.query(d.Query, &scope{})
	if err != nil {
		return nil, err
	}
	records := make([]record, len(r.Cols))
	for i, col := range r.Cols {
		row := record{}.setText("column_name", r.names[i]).setText("column_type", col.Type.String()).setText("null", "YES")
		if err := subject.checkReadable(col); err != nil {
			row.setText("column_type", "UNSUPPORTED").setText("extra", err.Error())
		}
		if entry, at := subject.origin(r.Node, col); entry != nil {
			row.setText("null", yesOrNo(!entry.Columns[at].NotNull)).setText("default", entry.Columns[at].DefaultText).setText("key", keyKind(entry, at))
		}
		records[i] = row
	}
	b := newBinder(c)
	return b.finish(b.listing(fieldsOf(columnar.TypeVarchar, "column_name column_type null key default extra"), records))
}

// origin finds the column of a table that col is, if it comes through n unchanged.
func (b *binder) origin(n logical.Node, col *expr.Expr) (*catalog.Entry, int) {
	inputs := n.Inputs()
	switch n := n.(type) {
	case *logical.Scan:
		entry, at := b.Catalog.Lookup(n.Name), slices.IndexFunc(n.Cols, col.Equal)
		if at >= 0 && entry != nil && columnar.Source(entry.Data) == n.Source {
			return entry, n.Fields[at]
		}
	case *logical.Join:
		if n.Kind != logical.Inner {
			return nil, 0 // it may add NULLs
		}
	}
	for _, input := range inputs {
		if entry, at := b.origin(input, col); entry != nil {
			return entry, at
		}
	}
	return nil, 0
}

func keyKind(entry *catalog.Entry, column int) (kind string) {
	for _, key := range entry.Data.Keys() {
		switch {
		case !slices.Contains(key.Columns, column):
		case key.Primary:
			return "PRI"
		default:
			kind = "UNI"
		}
	}
	return kind
}
