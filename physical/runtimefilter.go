package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// runtimeFilter says that a join drops every row whose col is not among its build side's
// keys, so a scan beneath it may drop the row first. A filter travels down only where
// removing a row can change nothing but rows with that same value: never into a LIMIT, a
// shared plan, or an aggregate or window other than by its keys.
type runtimeFilter struct {
	col  *expr.Expr
	join *hashJoin
	key  int
}

func (f runtimeFilter) String() string {
	return f.col.String() + " in the join's keys"
}

// applicable is the filters on any of the columns.
func applicable(filters []runtimeFilter, cols expr.ColumnSet) (kept []runtimeFilter) {
	for _, f := range filters {
		repeated := slices.ContainsFunc(kept, func(k runtimeFilter) bool { return k.col.ID == f.col.ID && k.join == f.join && k.key == f.key })
		if cols.Has(f.col.ID) && !repeated {
			kept = append(kept, f)
		}
	}
	return kept
}

// translate moves the filters on any of from to its counterpart in to, where both are columns.
func translate(filters []runtimeFilter, from, to []*expr.Expr) (moved []runtimeFilter) {
	for _, f := range filters {
		for i, c := range from {
			if target := to[i].Unlabel(); c.Unlabel().Equal(f.col) && target.Op == expr.OpColumn {
				moved = append(moved, runtimeFilter{target, f.join, f.key})
			}
		}
	}
	return moved
}

// condition is the filter's test, for one task.
func (f runtimeFilter) condition(task *dagscheduler.Task) (*expr.Expr, error) {
	table, err := f.join.fetchTable(task)
	if err != nil {
		return nil, err
	}
	return f.orNull(expr.Call(&function.Overload{
		Name: "runtime filter", Params: []columnar.Type{f.col.Type}, Result: columnar.TypeBoolean,
		Traits: function.Infallible | function.AnyWidth, Kernel: table.filters[f.key].Kernel(task.Mem),
	}, sqlerr.NoPos, f.col)), nil
}

// bounds is a weaker condition that statistics can answer.
func (f runtimeFilter) bounds() *expr.Expr {
	r := f.join.facts.keys[f.key].bounds
	if !r.Known {
		return expr.True
	}
	return f.orNull(expr.And(
		expr.Compare(function.GreaterOrEqual, f.col, expr.Const(columnar.IntValue(f.col.Type, r.Min))),
		expr.Compare(function.LessOrEqual, f.col, expr.Const(columnar.IntValue(f.col.Type, r.Max)))))
}

func (f runtimeFilter) orNull(condition *expr.Expr) *expr.Expr {
	if f.join.nullSafe[f.key] && f.join.facts.keys[f.key].hasNulls {
		return expr.Or(expr.IsNull(f.col), condition)
	}
	return condition
}
