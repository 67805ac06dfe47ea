package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// listItems names the select list's columns and expands its stars.
func (k *block) listItems(s *sql.Select) error {
	for _, written := range s.Items {
		star, ok := written.Expr.(*sql.Star)
		if !ok {
			k.items = append(k.items, k.newItem(written))
		} else if err := k.expandStar(star); err != nil {
			return err
		}
	}
	if len(k.items) == 0 {
		return k.errorf(sqlerr.Invalid, s, "the select list has no columns left")
	}
	return nil
}

func (k *block) newItem(written sql.SelectItem) *item {
	it := &item{name: written.Alias.Name, aliased: written.Alias.Name != "", source: written.Expr, at: written.Expr}
	if it.aliased {
		return it
	}
	it.name = written.Text
	if ref, ok := written.Expr.(*sql.ColumnRef); ok {
		table, name := splitName(ref.Parts)
		if at, err := k.find(k.scope.columns, ref, table, name); err == nil && at >= 0 && strings.EqualFold(k.scope.columns[at].name, name) {
			name = k.scope.columns[at].name // in the case that it was declared in
		}
		it.name = name
	}
	return it
}

func (k *block) expandStar(star *sql.Star) error {
	table := ""
	if len(star.Qualifier) > 0 {
		table = star.Qualifier[len(star.Qualifier)-1]
	}
	columns := slices.DeleteFunc(slices.Clone(k.scope.columns), func(c scopeColumn) bool { return !c.in(table) })
	switch {
	case len(columns) == 0 && table == "":
		return k.errorf(sqlerr.Invalid, star, "* needs a FROM clause")
	case len(columns) == 0:
		return k.errorf(sqlerr.Name, star, "no table %q in FROM", table)
	}
	for _, ref := range star.Exclude {
		table, name := splitName(ref.Parts)
		before := len(columns)
		columns = slices.DeleteFunc(columns, func(c scopeColumn) bool {
			return strings.EqualFold(c.name, name) && (table == "" || c.in(table))
		})
		if len(columns) == before {
			return k.errorf(sqlerr.Name, ref, "no column %q to exclude", name)
		}
	}
	first := len(k.items)
	for _, c := range columns {
		k.items = append(k.items, &item{name: c.name, bound: c.col, at: star})
	}
	for _, written := range star.Replace {
		at := slices.IndexFunc(k.items[first:], func(it *item) bool { return strings.EqualFold(it.name, written.Alias.Name) })
		if at < 0 {
			return k.errorf(sqlerr.Name, written.Alias, "no column %q to replace", written.Alias.Name)
		}
		k.items[first+at] = k.newItem(written)
	}
	return nil
}
