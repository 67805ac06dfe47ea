package expr

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// Excludes reports whether statistics prove that a condition is TRUE for no row.
func Excludes(condition *Expr, stats func(ColumnID) columnar.Stats) bool {
	excludes := func(arg *Expr) bool { return Excludes(arg, stats) }
	switch r := condition.Relation(); {
	case condition.Op == OpConst:
		return condition.Value.Null || condition.Value.Int == columnar.Int128{}
	case condition.Op == OpAnd:
		return slices.ContainsFunc(condition.Args, excludes)
	case condition.Op == OpOr:
		return !slices.ContainsFunc(condition.Args, func(arg *Expr) bool { return !excludes(arg) })
	case condition.IsNullTest():
		return StatsOf(condition.Args[0], stats).NoNulls
	case condition.IsNot() && condition.Args[0].IsNullTest():
		return StatsOf(condition.Args[0].Args[0], stats).AllNulls
	case condition.Op == OpIn:
		s := StatsOf(condition.Args[0], stats)
		if !s.Bounded {
			return s.AllNulls
		}
		at, _ := slices.BinarySearchFunc(condition.Set, s.Min, columnar.Value.Compare)
		return at == len(condition.Set) || condition.Set[at].Compare(s.Max) > 0
	case r != 0 && r != function.Same:
		a, b := StatsOf(condition.Args[0], stats), StatsOf(condition.Args[1], stats)
		if !a.Bounded || !b.Bounded {
			return a.AllNulls || b.AllNulls
		}
		for order := a.Min.Compare(b.Max); order <= a.Max.Compare(b.Min); order++ {
			if r.Holds(order) {
				return false
			}
		}
		return true
	}
	return false
}

// StatsOf is what follows for e from the statistics of columns.
func StatsOf(e *Expr, stats func(ColumnID) columnar.Stats) columnar.Stats {
	switch {
	case e.Op == OpColumn:
		return stats(e.ID)
	case e.Op == OpConst:
		return columnar.Stats{Bounded: !e.Value.Null, Min: *e.Value, Max: *e.Value, NoNulls: !e.Value.Null, AllNulls: e.Value.Null, Distinct: 1}
	case e.Op == OpCall && e.Func.Is(function.Monotonic):
		arg := StatsOf(e.Args[0], stats)
		if !arg.Bounded {
			break
		}
		lo, loErr := Evaluate(e.WithArgs([]*Expr{Const(arg.Min)}))
		hi, hiErr := Evaluate(e.WithArgs([]*Expr{Const(arg.Max)}))
		return columnar.Stats{Bounded: loErr == nil && hiErr == nil && !lo.Null && !hi.Null, Min: lo, Max: hi, Distinct: arg.Distinct}
	}
	return columnar.Stats{}
}
