package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
)

// split parts items into those that pass the test and the rest.
func split[T any](items []T, test func(T) bool) (passed, rest []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func distinct(exprs []*expr.Expr) (kept []*expr.Expr) {
	var seen expr.Map[bool]
	for _, e := range exprs {
		if _, ok := seen.Get(e); !ok {
			seen.Put(e, true)
			kept = append(kept, e)
		}
	}
	return kept
}

// conjuncts flattens conditions, without those that repeat or always hold.
func conjuncts(conds ...[]*expr.Expr) []*expr.Expr {
	return distinct(slices.DeleteFunc(slices.Clone(expr.And(slices.Concat(conds...)...).Operands(expr.OpAnd)), expr.True.Equal))
}
