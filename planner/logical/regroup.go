package logical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

// CanRollUp reports whether the call's result for a group follows from its results for the parts.
func (c AggregateCall) CanRollUp() bool { return c.Func.Rollup != "" && !c.Distinct }

// RollUp returns the call that combines c's results for the parts of a group, which are in
// the column partial, and the expression that gives c's result from that.
func (p *Plan) RollUp(c AggregateCall, partial *expr.Expr) (AggregateCall, *expr.Expr) {
	outer := p.CallAggregate(c.Func.Rollup, partial)
	outer.Pos = c.Pos
	result := outer.Col
	if result.Type != c.Col.Type {
		cast, _ := function.Cast(p.Env, result.Type, c.Col.Type, false) // between numbers, so it exists
		result = expr.Call(cast, sqlerr.NoPos, result)
	}
	return outer, c.OrEmpty(result)
}

// OrEmpty is result, with NULL replaced by what the call gives for no rows.
func (c AggregateCall) OrEmpty(result *expr.Expr) *expr.Expr {
	if !c.Func.Is(aggregate.ZeroWhenEmpty) {
		return result
	}
	return expr.Coalesce(result, expr.Const(columnar.IntValue(result.Type, 0)))
}

// Regroup returns a function that aggregates as agg does, but by only some of its keys. That
// returns a value for each of agg's columns, NULL for the other keys. The input is computed
// once, and where the calls allow it is also aggregated once, by all the keys.
func (p *Plan) Regroup(agg *Aggregate) func(keys []int) (Node, []*expr.Expr) {
	rollsUp := len(agg.Keys) > 0 && !slices.ContainsFunc(agg.Calls, func(c AggregateCall) bool { return !c.CanRollUp() })
	source := Relation{Node: agg.Input}
	if rollsUp {
		source = p.Clone(Relation{agg, agg.Columns()})
	} else {
		used := Uses(agg)
		source.Cols = slices.DeleteFunc(slices.Clone(agg.Input.Columns()), func(c *expr.Expr) bool { return !used.Has(c.ID) })
	}
	read := p.Share("groups", source)
	return func(keys []int) (Node, []*expr.Expr) {
		input := read()
		over := agg.Rebuild([]Node{input.Node}, Substituting(Binding(source.Cols, input.Cols))).(*Aggregate)
		if rollsUp {
			over.Keys = input.Cols[:len(agg.Keys)]
		}
		out, values := &Aggregate{Input: input.Node}, make([]*expr.Expr, 0, len(agg.Keys)+len(agg.Calls))
		for i, key := range over.Keys {
			value := expr.Null(key.Type)
			if slices.Contains(keys, i) {
				value = p.ColumnFor(key)
				out.Keys, out.KeyCols = append(out.Keys, key), append(out.KeyCols, value)
			}
			values = append(values, value)
		}
		for i, call := range over.Calls {
			call.Col = p.ColumnFor(call.Col)
			value := call.Col
			if rollsUp {
				call, value = p.RollUp(call, input.Cols[len(agg.Keys)+i])
			}
			out.Calls, values = append(out.Calls, call), append(values, value)
		}
		return out, values
	}
}
