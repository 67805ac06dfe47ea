package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// grouping is a block's GROUP BY and aggregates.
type grouping struct {
	inputs  expr.ColumnSet // the columns before grouping
	results expr.ColumnSet // of calls and flags

	keys    []*expr.Expr
	written []spelling // the keys that are more than a name
	binding bool       // GROUP BY is being bound
	sets    [][]int    // of keys; nil without GROUP BY
	calls   []logical.AggregateCall
	flags   []groupingFlags
}

// spelling is an expression and what it was bound to.
type spelling struct {
	source sql.Expr
	bound  *expr.Expr
}

func findWritten(among []spelling, e sql.Expr) *expr.Expr {
	if at := slices.IndexFunc(among, func(w spelling) bool { return sql.Alike(w.source, e) }); at >= 0 {
		return among[at].bound
	}
	return nil
}

// writtenKey is the key that e repeats in a clause after grouping, or nil. Aliases hide none of its columns.
func (k *block) writtenKey(e sql.Expr) *expr.Expr {
	if !k.afterGrouping {
		return nil
	}
	return findWritten(k.grouping.written, e)
}

type groupingFlags struct {
	col  *expr.Expr
	args []*expr.Expr
	at   sql.Node
}

func (k *block) bindGroupBy(s *sql.Select) error {
	g := &k.grouping
	g.binding = true
	defer func() { g.binding = false }()
	if s.GroupByAll {
		var set []int
		for _, it := range k.items {
			if used := k.reach(it.bound); used.Overlaps(g.inputs) && k.forbidAggregates("", it.bound) == nil {
				set = append(set, k.addKey(it.bound))
			}
		}
		if set != nil {
			g.sets = [][]int{set}
		}
		return k.checkReadable(g.keys...)
	}
	for _, written := range s.GroupBy {
		sets, err := k.groupItem(written)
		if err != nil {
			return err
		}
		if g.sets == nil {
			g.sets = sets
		} else if g.sets, err = k.product(g.sets, sets, written); err != nil {
			return err
		}
	}
	return nil
}

func (k *block) addKey(e *expr.Expr) int {
	g := &k.grouping
	if at := slices.IndexFunc(g.keys, e.Equal); at >= 0 {
		return at
	}
	g.keys = append(g.keys, e)
	return len(g.keys) - 1
}

// groupItem lists the grouping sets that an entry of GROUP BY stands for.
func (k *block) groupItem(written sql.GroupItem) ([][]int, error) {
	if written.Kind == sql.GroupExprs {
		set, err := mapAll(written.Exprs, func(e sql.Expr) (int, error) {
			key, err := k.positionOrExpr(e)
			if err != nil {
				return 0, err
			}
			switch e.(type) {
			case *sql.ColumnRef, *sql.Literal:
			default:
				k.grouping.written = append(k.grouping.written, spelling{e, key})
			}
			return k.addKey(key), k.forbidAggregates("GROUP BY", key)
		})
		return [][]int{set}, err
	}
	parts, err := mapAll(written.Items, k.groupItem)
	if err != nil || written.Kind == sql.GroupSets {
		return slices.Concat(parts...), err
	}
	sets := [][]int{nil}
	for _, part := range parts {
		if written.Kind == sql.GroupRollup {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], part[0]))
		} else if sets, err = k.product(sets, [][]int{part[0], nil}, written); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func (b *binder) product(left, right [][]int, at sql.Node) ([][]int, error) {
	if len(left)*len(right) > maxGroupingSets {
		return nil, b.errorf(sqlerr.Limit, at, "GROUP BY has more than %d grouping sets", maxGroupingSets)
	}
	var sets [][]int
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets, nil
}

// group aggregates input, and makes the later clauses refer to the keys' columns.
func (k *block) group(input logical.Node, c *clauses, at sql.Node) (logical.Node, error) {
	g := &k.grouping
	agg := &logical.Aggregate{Keys: g.keys, KeyCols: k.plan.ColumnsFor(g.keys), Calls: g.calls}
	agg.Input = k.attach(input, logical.Exprs(agg)...)
	var keyCols expr.Map[*expr.Expr]
	for i, key := range g.keys {
		if key.Op != expr.OpConst || len(g.sets) > 1 {
			keyCols.Put(key, agg.KeyCols[i])
		}
	}
	var regroup logical.Mapper
	regroup = func(e *expr.Expr) *expr.Expr {
		if col, ok := keyCols.Get(e); ok && e.Op != expr.OpConst {
			return col
		}
		return withKeyRuns(e, g.keys, agg.KeyCols).MapArgs(regroup)
	}
	for _, s := range k.subqueries {
		s.join.Right = logical.MapTree(s.join.Right, regroup)
		if s.join.Test != nil {
			s.join.Test = regroup(s.join.Test)
		}
		s.findUses()
	}
	for i, w := range k.windows {
		k.windows[i] = w.Rebuild(w.Inputs(), regroup).(*logical.Window)
	}
	for i, e := range c.outputs {
		c.outputs[i] = regroup(e)
		if e.Op == expr.OpConst {
			if col, ok := keyCols.Get(e); ok {
				c.outputs[i] = col
			}
		}
		if err := k.checkGrouped(k.items[i].at, c.outputs[i]); err != nil {
			return nil, err
		}
	}
	c.having, c.qualify, c.distinctOn = regroup(c.having), regroup(c.qualify), regroup.All(c.distinctOn)
	rest := append([]*expr.Expr{c.having, c.qualify}, c.distinctOn...)
	for i := range c.order {
		c.order[i].Expr = regroup(c.order[i].Expr)
		rest = append(rest, c.order[i].Expr)
	}
	for _, w := range k.windows {
		rest = append(rest, logical.Exprs(w)...)
	}
	if err := k.checkGrouped(at, rest...); err != nil {
		return nil, err
	}
	return k.groupBySets(agg)
}

// withKeyRuns puts the keys' columns in an AND or OR that has taken in the operands of a key.
func withKeyRuns(e *expr.Expr, keys, cols []*expr.Expr) *expr.Expr {
	for i, key := range keys {
		if key.Op != e.Op || e.Op != expr.OpAnd && e.Op != expr.OpOr {
			continue
		}
		for from, to := 0, len(key.Args); to <= len(e.Args); from, to = from+1, to+1 {
			if slices.EqualFunc(e.Args[from:to], key.Args, (*expr.Expr).Equal) {
				return withKeyRuns(e.WithArgs(slices.Concat(e.Args[:from], cols[i:i+1], e.Args[to:])), keys, cols)
			}
		}
	}
	return e
}

func (k *block) checkGrouped(at sql.Node, exprs ...*expr.Expr) error {
	used := k.reach(exprs...)
	if !used.Overlaps(k.grouping.inputs) {
		return nil
	}
	c := k.scope.columns[slices.IndexFunc(k.scope.columns, func(c scopeColumn) bool { return used.Has(c.col.ID) })]
	return k.errorf(sqlerr.Invalid, at, "column %q must be in GROUP BY or in an aggregate, such as any_value", c.name)
}

// groupBySets is agg once for each grouping set, with NULL for the keys that a set lacks.
func (k *block) groupBySets(agg *logical.Aggregate) (logical.Node, error) {
	g := &k.grouping
	flagKeys, err := mapAll(g.flags, func(f groupingFlags) ([]int, error) {
		return mapAll(f.args, func(arg *expr.Expr) (int, error) {
			if at := slices.IndexFunc(g.keys, arg.Equal); at >= 0 {
				return at, nil
			}
			return 0, k.errorf(sqlerr.Invalid, f.at, "%s is not a key of GROUP BY", arg)
		})
	})
	if err != nil {
		return nil, err
	}
	var flagCols []*expr.Expr
	for _, f := range g.flags {
		flagCols = append(flagCols, f.col)
	}
	flagsOf := func(set []int) (values []*expr.Expr) {
		for _, keys := range flagKeys {
			var bits int64
			for _, key := range keys {
				bits <<= 1
				if !slices.Contains(set, key) {
					bits++
				}
			}
			values = append(values, logical.BigInt(bits))
		}
		return values
	}
	switch {
	case len(g.sets) > 1:
	case len(flagCols) == 0:
		return agg, nil
	default:
		return &logical.Compute{Input: agg, Cols: flagCols, Exprs: flagsOf(g.sets[0])}, nil
	}
	union, regrouped := &logical.Union{Cols: slices.Concat(agg.Columns(), flagCols)}, k.plan.Regroup(agg)
	for _, set := range g.sets {
		node, values := regrouped(set)
		union.Branches = append(union.Branches, k.plan.Project(node, append(values, flagsOf(set)...)))
	}
	return union, nil
}
