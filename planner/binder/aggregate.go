package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

func (k *block) aggregateCall(c *sql.Call) (*expr.Expr, error) {
	c, err := k.withoutWithinGroup(c)
	if err != nil {
		return nil, err
	}
	was := k.afterGrouping
	k.afterGrouping = false
	defer func() { k.afterGrouping = was }()
	named, around := new(expr.ColumnSet), k.named
	k.named = named
	defer func() { k.named = around }()
	args, err := k.aggregateArgs(c)
	if err != nil {
		return nil, err
	}
	call := logical.AggregateCall{Pos: k.pos(c)}
	if call.Func, err = aggregate.Resolve(c.Name, k.describe(args)); err != nil {
		return nil, sqlerr.At(err, call.Pos)
	}
	if call.Args, err = k.castTo(args, call.Func.Params, c); err != nil {
		return nil, err
	}
	call.Distinct = c.Distinct && !call.Func.Is(aggregate.IgnoresDuplicates)
	if c.Filter != nil {
		if call.Filter, err = k.condition(c.Filter); err != nil {
			return nil, err
		}
	}
	if call.OrderBy, err = k.sortKeys(c.OrderBy); err != nil {
		return nil, err
	}
	if !call.Func.Is(aggregate.OrderMatters) {
		call.OrderBy = nil
	}
	inputs := call.Inputs()
	// Outer columns that are named only within a subquery do not move the aggregate out.
	owner := k
	if k.ownerOf(*named) != k {
		owner = k.ownerOf(k.reach(inputs...))
	}
	if err := owner.forbidAggregates("an aggregate", inputs...); err != nil {
		return nil, err
	}
	if owner != k && slices.ContainsFunc(k.subqueries, func(s *pendingSubquery) bool { return expr.ColumnsOf(inputs...).Overlaps(s.defines) }) {
		return nil, k.unsupported(c, "a subquery in an aggregate of an outer query's columns")
	}
	return owner.addAggregate(call), nil
}

func (k *block) aggregateArgs(c *sql.Call) ([]*expr.Expr, error) {
	if c.Star && (c.Name != "count" || c.Distinct) {
		return nil, k.errorf(sqlerr.Invalid, c, "only a plain count takes *")
	}
	return k.exprs(c.Args)
}

func (k *block) sortKeys(items []sql.OrderItem) ([]logical.SortKey, error) {
	return mapAll(items, func(o sql.OrderItem) (logical.SortKey, error) {
		e, err := k.expr(o.Expr)
		return sortKey(e, o), err
	})
}

// withoutWithinGroup rewrites f(fraction) WITHIN GROUP (ORDER BY x) as an ordinary call.
func (b *binder) withoutWithinGroup(c *sql.Call) (*sql.Call, error) {
	if !c.WithinGroup {
		return c, nil
	}
	plain := *c
	plain.WithinGroup = false
	name := map[string]string{"percentile_cont": "quantile_cont", "percentile_disc": "quantile_disc", "mode": "mode"}[c.Name]
	switch {
	case c.Name == "listagg" || c.Name == "string_agg":
		return &plain, nil
	case name == "" || len(c.OrderBy) != 1:
		return nil, b.errorf(sqlerr.Invalid, c, "WITHIN GROUP needs one sort key, and percentile_cont, percentile_disc, mode or listagg")
	}
	plain.Name, plain.Args, plain.OrderBy = name, []sql.Expr{c.OrderBy[0].Expr}, nil
	for _, fraction := range c.Args {
		if c.OrderBy[0].Desc {
			// A negative fraction counts from the top, and -0 must not lose its sign.
			double := &sql.Cast{Place: c.Place, Expr: fraction, Type: sql.TypeName{Place: c.Place, Name: "double"}}
			fraction = &sql.Call{Place: c.Place, Name: "-", Args: []sql.Expr{double}}
		}
		plain.Args = append(plain.Args, fraction)
	}
	return &plain, nil
}

// ownerOf is the innermost query that has one of the columns: an aggregate of nothing but an
// outer query's columns is that query's.
func (k *block) ownerOf(used expr.ColumnSet) *block {
	for s := k.scope; s != nil; s = s.parent {
		if s.block != nil && used.Overlaps(s.block.grouping.inputs.Union(s.block.grouping.results)) {
			return s.block
		}
	}
	return k
}

// addAggregate returns what stands for call's result. A mean becomes a sum over a count,
// which other calls can share.
func (k *block) addAggregate(call logical.AggregateCall) *expr.Expr {
	if ratio := call.Func.Ratio; ratio != nil && !call.Distinct {
		sum, count := k.plan.CallAggregate("sum", call.Args...), k.plan.CallAggregate("count", call.Args...)
		sum.Filter, sum.Pos, count.Filter, count.Pos = call.Filter, call.Pos, call.Filter, call.Pos
		return expr.Call(ratio, call.Pos, k.addAggregate(sum), k.addAggregate(count))
	}
	g := &k.grouping
	for _, other := range g.calls {
		if call.SameAs(other) {
			k.callPlaces[other.Col.ID] = sql.Place{Pos: call.Pos}
			return other.Col
		}
	}
	call.Col = k.plan.NewColumn(call.String(), call.Func.Result)
	g.calls, k.callPlaces[call.Col.ID] = append(g.calls, call), sql.Place{Pos: call.Pos}
	g.results.Add(call.Col.ID)
	return call.Col
}

// groupingCall binds grouping(keys…), which has a bit for each key that the row's set lacks.
func (k *block) groupingCall(c *sql.Call) (*expr.Expr, error) {
	const maxKeys = 63
	if len(c.Args) == 0 || len(c.Args) > maxKeys || c.Over != nil || c.Filter != nil || c.Distinct || c.OrderBy != nil {
		return nil, k.errorf(sqlerr.Invalid, c, "%s takes 1 to %d keys of GROUP BY and nothing else", c.Name, maxKeys)
	}
	args, err := k.exprs(c.Args)
	if err != nil {
		return nil, err
	}
	col := k.plan.NewColumn("grouping("+expr.Join(args, ", ")+")", columnar.TypeBigInt)
	g := &k.ownerOf(k.reach(args...)).grouping
	g.flags = append(g.flags, groupingFlags{col, args, c})
	g.results.Add(col.ID)
	k.callPlaces[col.ID] = c.Place
	return col, nil
}
