package logical

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar/expr"
)

// Inputs lists the arguments, then the filter, then the sort keys.
func (c AggregateCall) Inputs() []*expr.Expr {
	inputs := slices.Clone(c.Args)
	if c.Filter != nil {
		inputs = append(inputs, c.Filter)
	}
	for _, key := range c.OrderBy {
		inputs = append(inputs, key.Expr)
	}
	return inputs
}

// SameAs reports whether two calls are written the same.
func (c AggregateCall) SameAs(other AggregateCall) bool {
	return c.Func.Name == other.Func.Name && c.Func.Constants == other.Func.Constants && c.Distinct == other.Distinct &&
		(c.Filter == other.Filter || c.Filter != nil && other.Filter != nil && c.Filter.Equal(other.Filter)) &&
		slices.EqualFunc(c.Args, other.Args, (*expr.Expr).Equal) && slices.EqualFunc(c.OrderBy, other.OrderBy, SortKey.Equal)
}

func (c AggregateCall) String() string {
	args := brief(c.Args)
	switch {
	case len(c.Args) == 0:
		args = "*"
	case c.Distinct:
		args = "DISTINCT " + args
	}
	if c.Filter != nil {
		return c.Func.Name + "(" + args + ") FILTER (WHERE " + brief([]*expr.Expr{c.Filter}) + ")"
	}
	return c.Func.Name + "(" + args + ")"
}

// brief writes expressions for a column's name, which must stay short however they nest.
func brief(exprs []*expr.Expr) string {
	const nodes, length = 32, 120
	if slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Size() > nodes }) {
		return "…"
	}
	text := expr.Join(exprs, ", ")
	if len(text) > length && (len(exprs) > 1 || exprs[0].Op != expr.OpColumn) {
		return strings.ToValidUTF8(text[:length], "") + "…"
	}
	return text
}

// Equal reports whether two keys order rows the same way.
func (k SortKey) Equal(other SortKey) bool {
	return k.Descending == other.Descending && k.NullsFirst == other.NullsFirst && k.Expr.Equal(other.Expr)
}

func (k SortKey) String() string {
	text := k.Expr.String()
	if k.Descending {
		text += " DESC"
	}
	if k.NullsFirst {
		text += " NULLS FIRST"
	}
	return text
}
