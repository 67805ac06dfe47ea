package binder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// scope is the names that are visible at one level of a query.
type scope struct {
	parent  *scope
	columns []scopeColumn
	cte     *cte
	block   *block // the SELECT whose FROM clause this is, if it is one
}

type scopeColumn struct {
	table, name string
	formerName  string // by which it is still known, if any
	col         *expr.Expr
	// merged marks a column that USING has replaced: only table.name and table.* reach it.
	merged bool
}

func (c scopeColumn) in(table string) bool {
	if table == "" {
		return !c.merged
	}
	return strings.EqualFold(c.table, table)
}

// splitName returns the table, which may be empty, and the column of a reference.
func splitName(parts []string) (table, name string) {
	if len(parts) > 1 {
		table = parts[len(parts)-2]
	}
	return table, parts[len(parts)-1]
}

// find looks for a column among columns, and returns its index or -1.
func (b *binder) find(columns []scopeColumn, at sql.Node, table, name string) (int, error) {
	found := -1
	for i, c := range columns {
		switch {
		case !strings.EqualFold(c.name, name) && (c.formerName == "" || !strings.EqualFold(c.formerName, name)) || !c.in(table):
		case found < 0:
			found = i
		case table != "":
			return 0, b.errorf(sqlerr.Name, at, "%q is ambiguous: two tables are named %q; give one an alias", name, table)
		default:
			return 0, b.errorf(sqlerr.Name, at, "column %q is ambiguous: it is in both %q and %q", name, columns[found].table, c.table)
		}
	}
	return found, nil
}

// column resolves a reference at the innermost level that has the name, as a column or as
// the alias of a select item.
func (b *binder) column(ref *sql.ColumnRef, innermost *scope) (*expr.Expr, error) {
	if len(ref.Parts) > 2 && !isMainSchema(ref.Parts[0]) {
		return nil, b.errorf(sqlerr.Name, ref, "no schema %q", ref.Parts[0])
	}
	table, name := splitName(ref.Parts)
	for s := innermost; s != nil; s = s.parent {
		at, err := b.find(s.columns, ref, table, name)
		var col *expr.Expr
		if err == nil && at >= 0 {
			col = s.columns[at].col
		}
		if table == "" && s.block != nil && (col == nil && err == nil || s.block.prefersAlias(col)) {
			if item := s.block.alias(name); item != nil {
				return s.block.bindItem(item)
			}
		}
		if err != nil {
			return nil, err
		}
		if col != nil {
			return col, sqlerr.At(b.checkReadable(col), b.pos(ref))
		}
	}
	return nil, b.unknownColumn(ref, innermost)
}

func (b *binder) unknownColumn(ref *sql.ColumnRef, innermost *scope) error {
	table, name := splitName(ref.Parts)
	var tables, names []string
	for s := innermost; s != nil; s = s.parent {
		for _, c := range s.columns {
			tables = append(tables, c.table)
			if c.in(table) {
				names = append(names, c.name)
			}
		}
	}
	switch {
	case table == "":
		return b.errorf(sqlerr.Name, ref, "no column %q%s", name, sqlerr.Suggest(name, names))
	case len(names) == 0:
		return b.errorf(sqlerr.Name, ref, "no table %q in FROM%s", table, sqlerr.Suggest(table, slices.Compact(tables)))
	}
	return b.errorf(sqlerr.Name, ref, "no column %q in %q%s", name, table, sqlerr.Suggest(name, names))
}

func isMainSchema(name string) bool { return name == "" || strings.EqualFold(name, "main") }

// uniqueNames tells equal names apart as a table's columns must be: a, a_1, a_2.
func uniqueNames(names []string) []string {
	unique, taken := make([]string, len(names)), make(map[string]int, len(names))
	for i, name := range names {
		unique[i] = name
		for key := strings.ToLower(name); taken[strings.ToLower(unique[i])] > 0; taken[key]++ {
			unique[i] = name + "_" + strconv.Itoa(taken[key])
		}
		taken[strings.ToLower(unique[i])] = 1
	}
	return unique
}
