package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// The views of information_schema have all the standard's columns, since tools name them.
var (
	tablesFields = fieldsOf(columnar.TypeVarchar, `table_catalog table_schema table_name table_type self_referencing_column_name
		reference_generation user_defined_type_catalog user_defined_type_schema user_defined_type_name is_insertable_into is_typed
		commit_action TABLE_COMMENT`)
	columnsFields = slices.Concat(
		fieldsOf(columnar.TypeVarchar, "table_catalog table_schema table_name column_name"),
		fieldsOf(columnar.TypeInteger, "ordinal_position"),
		fieldsOf(columnar.TypeVarchar, "column_default is_nullable data_type"),
		fieldsOf(columnar.TypeInteger, "character_maximum_length character_octet_length numeric_precision numeric_precision_radix numeric_scale datetime_precision"),
		fieldsOf(columnar.TypeVarchar, "interval_type"),
		fieldsOf(columnar.TypeInteger, "interval_precision"),
		fieldsOf(columnar.TypeVarchar, `character_set_catalog character_set_schema character_set_name collation_catalog collation_schema
			collation_name domain_catalog domain_schema domain_name udt_catalog udt_schema udt_name scope_catalog scope_schema scope_name`),
		fieldsOf(columnar.TypeBigInt, "maximum_cardinality"),
		fieldsOf(columnar.TypeVarchar, "dtd_identifier"),
		fieldsOf(columnar.TypeBoolean, "is_self_referencing is_identity"),
		fieldsOf(columnar.TypeVarchar, "identity_generation identity_start identity_increment identity_maximum identity_minimum"),
		fieldsOf(columnar.TypeBoolean, "identity_cycle"),
		fieldsOf(columnar.TypeVarchar, "is_generated generation_expression"),
		fieldsOf(columnar.TypeBoolean, "is_updatable"),
		fieldsOf(columnar.TypeVarchar, "COLUMN_COMMENT"),
	)
)

func isInformationSchema(name string) bool { return strings.EqualFold(name, "information_schema") }

// shapeOnly stands first among a binder's views while it binds one only to list its columns.
// That view may itself read the list, which is then left empty.
var shapeOnly = &catalog.Entry{}

func (b *binder) informationSchema(name sql.TableName) (relation, error) {
	var entries []*catalog.Entry
	if !slices.Contains(b.views, shapeOnly) {
		entries = b.Catalog.Entries()
	}
	var records []record
	switch strings.ToLower(name.Name) {
	case "tables":
		for _, e := range entries {
			records = append(records, tableRecord(e))
		}
		return b.listing(tablesFields, records), nil
	case "columns":
		for _, e := range entries {
			for i, c := range b.columnsOf(e, name) {
				records = append(records, columnRecord(e, i, c))
			}
		}
		return b.listing(columnsFields, records), nil
	}
	return relation{}, b.errorf(sqlerr.Name, name, "no table %q in information_schema, which has tables and columns", name.Name)
}

// columnsOf lists none for a view whose query no longer binds.
func (b *binder) columnsOf(e *catalog.Entry, at sql.Node) []catalog.Column {
	if e.View == nil {
		return e.Columns
	}
	inner := newBinder(b.Context)
	inner.views = []*catalog.Entry{shapeOnly}
	r, err := inner.view(e, at)
	if err != nil {
		return nil
	}
	columns := make([]catalog.Column, len(r.Cols))
	for i, name := range uniqueNames(r.names) {
		columns[i].Field = columnar.Field{Name: name, Type: r.Cols[i].Type}
	}
	return columns
}

func entryRecord(e *catalog.Entry) record {
	r := record{}.setText("table_catalog", "memory").setText("table_schema", "main").setText("table_name", e.Name)
	if e.Temporary {
		r.setText("table_catalog", "temp")
	}
	return r
}

func tableRecord(e *catalog.Entry) record {
	r := entryRecord(e).setText("is_insertable_into", yesOrNo(e.View == nil)).setText("is_typed", "NO")
	switch {
	case e.View != nil:
		return r.setText("table_type", "VIEW")
	case e.Temporary:
		return r.setText("table_type", "LOCAL TEMPORARY").setText("commit_action", "PRESERVE")
	}
	return r.setText("table_type", "BASE TABLE")
}

var binaryPrecision = map[columnar.Kind]int{
	columnar.KindTinyInt: 8, columnar.KindSmallInt: 16, columnar.KindInteger: 32, columnar.KindBigInt: 64, columnar.KindHugeInt: 128,
	columnar.KindFloat: 24, columnar.KindDouble: 53,
}

func columnRecord(e *catalog.Entry, position int, c catalog.Column) record {
	r := entryRecord(e).setText("column_name", c.Name).setText("column_default", c.DefaultText).
		setText("is_nullable", yesOrNo(!c.NotNull)).setText("data_type", c.Type.String()).setText("is_generated", "NEVER")
	integer := func(x int) columnar.Value { return columnar.IntValue(columnar.TypeInteger, int64(x)) }
	r["ordinal_position"] = integer(position + 1)
	if c.Type.IsNumeric() {
		precision, radix := binaryPrecision[c.Type.Kind], 2
		if c.Type.Kind == columnar.KindDecimal {
			precision, radix = int(c.Type.Precision), 10
		}
		r["numeric_precision"], r["numeric_precision_radix"], r["numeric_scale"] = integer(precision), integer(radix), integer(int(c.Type.Scale))
	}
	return r
}
