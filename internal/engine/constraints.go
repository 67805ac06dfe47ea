package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
)

// setRows makes it the statement's edit that a table has other rows, if they meet its constraints.
func (st *statement) setRows(old *catalog.Entry, rows *table.Table) error {
	if st.affected == 0 {
		return nil
	}
	next := *old
	next.Data, st.edit = rows, catalog.Edit{Old: old, New: &next}
	if err := checkNulls(&next); err != nil {
		return err
	}
	duplicate, err := rows.Check(old.Data, st.workers("Store"))
	if duplicate != nil {
		return duplicateError(old, duplicate, st.Env.Zone)
	}
	return err
}

func checkNulls(e *catalog.Entry) error {
	for i, c := range e.Columns {
		if c.NotNull && e.Data.WroteNull(i) {
			return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "NULL in column %q of table %q, which is NOT NULL", c.Name, e.Name)
		}
	}
	return nil
}

func duplicateError(e *catalog.Entry, d *table.Duplicate, zone *time.Location) error {
	const longest = 200
	parts := make([]string, len(d.Values))
	for i, v := range d.Values {
		format := "%s = %.*s"
		if !v.Type.IsNumeric() && v.Type != columnar.TypeBoolean {
			format = "%s = '%.*s'"
		}
		parts[i] = fmt.Sprintf(format, e.Columns[d.Key.Columns[i]].Name, longest, literal.Append(nil, v, zone))
	}
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "duplicate key %s violates the %s of table %q", strings.Join(parts, ", "), constraintName(d.Key), e.Name)
}

func constraintName(key table.Key) string {
	if key.Primary {
		return "PRIMARY KEY"
	}
	return "UNIQUE constraint"
}
