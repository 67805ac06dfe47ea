package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/logical"
)

// maxSubstituted is the size past which a condition is not expanded further to push it.
const maxSubstituted = 200

// pushFilters tests every condition as early as it gives the same rows.
func (o *optimizer) pushFilters(n logical.Node) logical.Node { return o.push(n, nil) }

func within(cols expr.ColumnSet) func(*expr.Expr) bool {
	return func(c *expr.Expr) bool { return expr.ColumnsOf(c).Within(cols) }
}

// push returns n filtered by conds, none of which is volatile.
func (o *optimizer) push(n logical.Node, conds []*expr.Expr) logical.Node {
	if slices.ContainsFunc(conds, func(c *expr.Expr) bool { return c.IsNull() || c.Equal(expr.False) }) {
		return &logical.Values{Cols: n.Columns()}
	}
	var below, above []*expr.Expr
	switch n := n.(type) {
	case *logical.Filter:
		above, below = split(conjuncts(n.Conds, conds), (*expr.Expr).Volatile)
		return logical.Where(o.push(n.Input, below), above...)
	case *logical.Join:
		return o.pushIntoJoin(*n, conds)
	case *logical.Union:
		union := &logical.Union{Cols: n.Cols}
		for _, b := range n.Branches {
			below, _ = o.translate(conds, n.Cols, b.Cols)
			union.Branches = append(union.Branches, logical.Relation{Node: o.push(b.Node, below), Cols: b.Cols})
		}
		return union
	case *logical.Sort:
		below = conds
	case *logical.Compute:
		below, above = o.translate(conds, n.Cols, n.Exprs)
	case *logical.Aggregate:
		// A condition on the keys keeps or drops whole groups. Without keys there is a row regardless.
		onKeys, rest := splitGuarded(conds, func(c *expr.Expr) bool { return len(n.Keys) > 0 && onWholeGroups(c, n.KeyCols) })
		below, above = o.translate(onKeys, n.KeyCols, n.Keys)
		above = append(above, rest...)
	case *logical.Window:
		below, above = splitGuarded(conds, func(c *expr.Expr) bool { return onWholeGroups(c, n.Partition) })
	default:
		return logical.Where(logical.MapInputs(n, o.pushFilters), conds...)
	}
	return logical.Where(logical.WithInputs(n, o.push(n.Inputs()[0], below)), above...)
}

// splitGuarded parts conditions into those that may go ahead and the rest. One that can fail
// does not overtake another, which may be what guards it.
func splitGuarded(conds []*expr.Expr, canGo func(*expr.Expr) bool) (ahead, rest []*expr.Expr) {
	overtakes := false
	return split(conds, func(c *expr.Expr) bool {
		goes := canGo(c) && (!overtakes || !c.Fallible())
		overtakes = overtakes || !goes
		return goes
	})
}

// onWholeGroups reports whether c depends only on those of keys that are columns.
func onWholeGroups(c *expr.Expr, keys []*expr.Expr) bool {
	cols, _ := split(keys, func(key *expr.Expr) bool { return key.Op == expr.OpColumn })
	return within(expr.ColumnsOf(cols...))(c)
}

// translate writes conditions on cols as conditions on exprs, where that is safe.
func (o *optimizer) translate(conds, cols, exprs []*expr.Expr) (translated, rest []*expr.Expr) {
	if len(conds) == 0 {
		return nil, nil
	}
	with := logical.Binding(cols, exprs)
	for _, c := range conds {
		if t := c.Substitute(with); t.Volatile() || t.Size() > max(c.Size(), maxSubstituted) {
			rest = append(rest, c)
		} else {
			translated = append(translated, o.simplified(t))
		}
	}
	return conjuncts(translated), rest
}

func (o *optimizer) pushIntoJoin(j logical.Join, conds []*expr.Expr) logical.Node {
	if j.Kind == logical.Mark {
		if n := o.resolveMark(&j, conds); n != nil {
			return n
		}
	}
	left, right := logical.Outputs(j.Left), logical.Outputs(j.Right)
	// A condition that rejects the rows which an outer join pads with NULLs makes padding pointless.
	where := expr.And(conds...)
	if j.Kind == logical.Full && rejectsNulls(where, right) {
		j.Left, j.Right, left, right, j.Kind = j.Right, j.Left, right, left, logical.Left
	} else if j.Kind == logical.Full && rejectsNulls(where, left) {
		j.Kind = logical.Left
	}
	if j.Kind == logical.Left && rejectsNulls(where, right) {
		j.Kind = logical.Inner
	}
	if j.Kind == logical.Full {
		return logical.Where(logical.MapInputs(&j, o.pushFilters), conds...)
	}
	volatile, on := split(conjuncts(j.Conds), (*expr.Expr).Volatile)
	if j.Kind == logical.Inner {
		on, conds = conjuncts(on, conds), nil
	}
	// Every output row has its left row unchanged, so a condition on that can go first.
	toLeft, above := split(conds, within(left))
	if j.Kind == logical.Inner || j.Kind == logical.Semi {
		var own []*expr.Expr
		own, on = split(on, within(left))
		toLeft = slices.Concat(own, toLeft, implied(on, left))
	}
	// A right row that fails the join's condition matches nothing.
	toRight, on := split(on, within(right))
	toRight = slices.Concat(toRight, implied(on, right), carried(toLeft, on, left, right))
	if j.Kind == logical.Inner || j.Kind == logical.Semi {
		toLeft = append(toLeft, carried(toRight, on, right, left)...)
	}
	j.Left, j.Right, j.Conds = o.push(j.Left, conjuncts(toLeft)), o.push(j.Right, conjuncts(toRight)), slices.Concat(on, volatile)
	return logical.Where(&j, above...)
}

// resolveMark turns a mark join into a semi or anti join if a condition decides its mark,
// and otherwise returns nil. It makes a test that cannot be NULL an ordinary condition.
func (o *optimizer) resolveMark(j *logical.Join, conds []*expr.Expr) logical.Node {
	wanted := slices.ContainsFunc(conds, j.Mark.Equal)
	if j.Test != nil && (wanted || o.neverNull(j.Test, &logical.Join{Left: j.Left, Right: j.Right})) {
		j.Conds, j.Test = conjuncts(j.Conds, []*expr.Expr{j.Test}), nil
	}
	mark, value := j.Mark, expr.True
	switch {
	case wanted:
		j.Kind = logical.Semi
	case j.Test == nil && slices.ContainsFunc(conds, expr.Not(mark).Equal):
		j.Kind, value = logical.Anti, expr.False
	default:
		return nil
	}
	j.Mark = nil
	return o.push(&logical.Compute{Input: j, Cols: []*expr.Expr{mark}, Exprs: []*expr.Expr{value}}, conds)
}

// implied finds what ORs over several tables require of one side: if every alternative asks
// something of that side, one of those things must hold.
func implied(conds []*expr.Expr, side expr.ColumnSet) (found []*expr.Expr) {
	for _, c := range conds {
		if c.Op != expr.OpOr {
			continue
		}
		if weaker := weaken(c, side); weaker != expr.True {
			found = append(found, weaker)
		}
	}
	return found
}

// weaken returns a condition on side alone that is TRUE wherever c is.
func weaken(c *expr.Expr, side expr.ColumnSet) *expr.Expr {
	switch {
	case !c.Fallible() && within(side)(c):
		return c
	case c.Op != expr.OpAnd && c.Op != expr.OpOr:
		return expr.True
	}
	args := logical.Mapper(func(arg *expr.Expr) *expr.Expr { return weaken(arg, side) }).All(c.Args)
	switch {
	case c.Op == expr.OpAnd:
		return expr.And(conjuncts(args)...)
	case slices.Contains(args, expr.True):
		return expr.True
	}
	return expr.Or(distinct(args)...)
}

// carried copies comparisons with constants across a join's equalities: rows that match agree on them.
func carried(conds, on []*expr.Expr, from, to expr.ColumnSet) (copies []*expr.Expr) {
	if len(conds) == 0 {
		return nil
	}
	keys, _ := logical.Equijoin(on, from, to)
	for _, key := range keys {
		if key.Relation() != function.Equal || key.Fallible() {
			continue
		}
		for _, c := range conds {
			comparesConstant := c.Op == expr.OpIn || c.Relation() != 0 && c.Args[1].Op == expr.OpConst
			if comparesConstant && c.Args[0].Equal(key.Args[0]) {
				copies = append(copies, c.WithArgs(append([]*expr.Expr{key.Args[1]}, c.Args[1:]...)))
			}
		}
	}
	return copies
}
