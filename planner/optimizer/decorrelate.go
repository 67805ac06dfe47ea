package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/logical"
)

// decorrelate removes dependent joins, after Neumann and Kemper's "Unnesting Arbitrary
// Queries". Instead of once per left row, the right side is computed once for all the
// distinct values of the left columns that it uses, its domain, and carries those values
// along as columns to be joined on.
//
// It works from the outside in, so the left side of the join at hand is never correlated itself.
func (o *optimizer) decorrelate(n logical.Node) logical.Node {
	if j, ok := n.(*logical.Join); ok && j.Dependent {
		return o.decorrelate(o.unnest(*j))
	}
	return logical.MapInputs(n, o.decorrelate)
}

func (o *optimizer) unnest(j logical.Join) logical.Node {
	j.Dependent = false
	u := o.newUnnester(&j)
	if j.Kind == logical.Inner || (j.Kind == logical.Single || j.Kind == logical.Left) && len(j.Conds) == 0 {
		if n := u.joinOneRow(j.Right); n != nil {
			return logical.Where(n, j.Conds...)
		}
	}
	if s, ok := j.Right.(*logical.Series); ok && j.Kind == logical.Inner {
		if input := u.joinOneRow(s.Input); input != nil { // each left row is simply expanded
			return logical.Where(logical.WithInputs(s, input), j.Conds...)
		}
	}
	if right, conds := u.lift(j.Right); !u.correlated(right) && j.Kind != logical.AsOf {
		j.Right, j.Conds = right, slices.Concat(conds, j.Conds)
		return &j
	}
	right := u.push(j.Right)
	j.Left, j.Right, j.Conds = u.left, right.node, slices.Concat(right.matching(u.outer), j.Conds)
	return &j
}

// unnester pushes one domain down one tree.
type unnester struct {
	plan  *logical.Plan
	left  logical.Node // becomes a reader of a shared plan once the domain is needed
	outer []*expr.Expr
	set   expr.ColumnSet // of outer
}

// unnested is a tree that has been computed for the whole domain, or for more than that.
type unnested struct {
	node     logical.Node
	carriers []*expr.Expr // the columns with the value of each outer one
	nonNull  bool         // no carrier is ever NULL
}

func (r unnested) matching(outer []*expr.Expr) []*expr.Expr {
	if r.nonNull {
		return logical.Pairwise(function.Equal, outer, r.carriers)
	}
	return logical.Pairwise(function.Same, outer, r.carriers)
}

func (o *optimizer) newUnnester(j *logical.Join) *unnester {
	u := &unnester{plan: o.plan, left: j.Left, set: logical.Free(j.Right)}
	u.outer, _ = split(j.Left.Columns(), func(c *expr.Expr) bool { return u.set.Has(c.ID) })
	return u
}

func (u *unnester) correlated(n logical.Node) bool { return logical.Free(n).Overlaps(u.set) }

func (u *unnester) mentions(e *expr.Expr) bool { return expr.ColumnsOf(e).Overlaps(u.set) }

// joinOneRow joins a right side that always has exactly one row, and returns nil for any
// other. A left row that finds no group gets the aggregates of no rows.
func (u *unnester) joinOneRow(right logical.Node) logical.Node {
	switch n := right.(type) {
	case *logical.Values:
		if len(n.Rows) == 1 && len(n.Cols) == 0 {
			return u.left
		}
	case *logical.Compute:
		if input := u.joinOneRow(n.Input); input != nil {
			return logical.WithInputs(n, input)
		}
	case *logical.Aggregate:
		if len(n.Keys) == 0 && len(u.outer) > 0 {
			return u.padGroups(n, func() (logical.Node, []*expr.Expr) { return u.left, u.outer })
		}
	}
	return nil
}

// padGroups computes a keyless aggregate for each row of base, whose columns hold the outer values.
func (u *unnester) padGroups(n *logical.Aggregate, base func() (logical.Node, []*expr.Expr)) logical.Node {
	inner, padded := *n, &logical.Compute{}
	inner.Calls = slices.Clone(n.Calls)
	for i, call := range n.Calls {
		if col := u.plan.ColumnFor(call.Col); call.OrEmpty(col) != col {
			inner.Calls[i].Col = col
			padded.Cols, padded.Exprs = append(padded.Cols, call.Col), append(padded.Exprs, call.OrEmpty(col))
		}
	}
	groups := u.group(&inner)
	left, values := base()
	if padded.Input = (&logical.Join{Kind: logical.Left, Left: left, Right: groups.node, Conds: groups.matching(values)}); len(padded.Cols) == 0 {
		return padded.Input
	}
	return padded
}

// lift takes the correlated conditions out of n, as far as they could be tested on its output instead.
func (u *unnester) lift(n logical.Node) (logical.Node, []*expr.Expr) {
	switch n := n.(type) {
	case *logical.Filter:
		input, lifted := u.lift(n.Input)
		own, rest := split(n.Conds, u.mentions)
		return logical.Where(input, rest...), append(lifted, own...)
	case *logical.Compute, *logical.Sort:
		input, lifted := u.lift(n.Inputs()[0])
		return logical.WithInputs(n, input), lifted
	case *logical.Join:
		if n.Kind == logical.Full {
			break
		}
		j := *n
		var lifted, fromRight, own []*expr.Expr
		j.Left, lifted = u.lift(n.Left)
		if n.Kind == logical.Inner {
			j.Right, fromRight = u.lift(n.Right)
			own, j.Conds = split(n.Conds, u.mentions)
		}
		return &j, slices.Concat(lifted, fromRight, own)
	}
	return n, nil
}

// withoutDomain handles a tree whose conditions equate every outer column with a value of its
// own. That value can carry the outer one, and no domain is needed.
func (u *unnester) withoutDomain(n logical.Node) (unnested, bool) {
	n, conds := u.lift(n)
	if u.correlated(n) {
		return unnested{}, false
	}
	keys, _ := logical.Equijoin(conds, u.set, logical.Outputs(n))
	values := make([]*expr.Expr, len(u.outer))
	for i, col := range u.outer {
		at := slices.IndexFunc(keys, func(key *expr.Expr) bool { return key.Relation() == function.Equal && key.Args[0].Equal(col) })
		if at < 0 {
			return unnested{}, false
		}
		values[i] = keys[at].Args[1]
	}
	r := u.plan.Project(n, values)
	conds = logical.Substituting(logical.Binding(u.outer, r.Cols)).All(conds)
	for i, c := range conds {
		if c.Relation() == function.Equal && c.Args[0].Equal(c.Args[1]) {
			conds[i] = expr.Not(expr.IsNull(c.Args[0]))
		}
	}
	return unnested{logical.Where(r.Node, conds...), r.Cols, true}, true
}

// domain is the distinct values of the outer columns. The left side is then computed once
// for both its uses, so they agree even if it is not repeatable.
func (u *unnester) domain() logical.Relation {
	left, ok := u.left.(*logical.SharedScan)
	if !ok {
		cols := u.left.Columns()
		own := u.plan.Clone(logical.Relation{Node: u.left, Cols: cols})
		left = &logical.SharedScan{Shared: &logical.Shared{Name: "outer rows", Node: own.Node, InRecursion: logical.ReadsWorkTable(own.Node)}, Cols: cols, From: own.Cols}
		u.left = left
	}
	reader := &logical.SharedScan{Shared: left.Shared, Cols: u.plan.ColumnsFor(u.outer)}
	reader.From = logical.Substituting(logical.Binding(left.Cols, left.From)).All(u.outer)
	return u.plan.Distinct(logical.Relation{Node: reader, Cols: reader.Cols})
}

// over rebuilds n on an unnested input, with carriers for the outer columns.
func (u *unnester) over(n logical.Node, input unnested, others ...logical.Node) logical.Node {
	return n.Rebuild(append([]logical.Node{input.node}, others...), u.carrying(input))
}

func (u *unnester) carrying(r unnested) logical.Mapper {
	return logical.Substituting(logical.Binding(u.outer, r.carriers))
}

func (u *unnester) push(n logical.Node) unnested {
	if !u.correlated(n) {
		d := u.domain()
		return unnested{node: &logical.Join{Left: n, Right: d.Node}, carriers: d.Cols}
	}
	if r, ok := u.withoutDomain(n); ok {
		return r
	}
	switch n := n.(type) {
	case *logical.Join:
		return u.pushIntoJoin(n)
	case *logical.Union:
		return u.pushIntoUnion(n)
	case *logical.Recursive:
		return u.pushIntoRecursive(n)
	case *logical.Limit:
		return u.pushIntoLimit(n)
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			return u.group(n)
		}
		d := u.domain()
		return unnested{node: u.padGroups(n, func() (logical.Node, []*expr.Expr) { return d.Node, d.Cols }), carriers: d.Cols}
	}
	r := u.push(n.Inputs()[0])
	r.node = u.over(n, r)
	if w, ok := r.node.(*logical.Window); ok {
		w.Partition = slices.Concat(r.carriers, w.Partition)
	}
	return r
}

func (u *unnester) group(n *logical.Aggregate) unnested {
	r := u.push(n.Input)
	grouped, cols := u.over(n, r).(*logical.Aggregate), u.plan.ColumnsFor(r.carriers)
	grouped.Keys, grouped.KeyCols = append(grouped.Keys, r.carriers...), append(grouped.KeyCols, cols...)
	return unnested{grouped, cols, r.nonNull}
}

func (u *unnester) pushIntoJoin(n *logical.Join) unnested {
	if n.Kind == logical.Inner && !n.Dependent && !u.correlated(n.Left) {
		r := u.push(n.Right)
		r.node = n.Rebuild([]logical.Node{n.Left, r.node}, u.carrying(r))
		return r
	}
	left := u.push(n.Left)
	if n.Kind != logical.Full {
		// What the right side took from outside it now takes from the left, a case for a later round.
		j := u.over(n, left, logical.MapTree(n.Right, u.carrying(left))).(*logical.Join)
		j.Dependent = n.Dependent || u.correlated(n.Right)
		left.node = j
		return left
	}
	right := u.push(n.Right)
	j := u.over(n, left, right.node).(*logical.Join)
	j.Conds = append(right.matching(left.carriers), j.Conds...)
	either := make([]*expr.Expr, len(u.outer))
	for i := range either {
		either[i] = expr.Coalesce(left.carriers[i], right.carriers[i])
	}
	r := u.plan.Project(j, either)
	return unnested{node: r.Node, carriers: r.Cols}
}

func (u *unnester) pushIntoUnion(n *logical.Union) unnested {
	carriers := u.plan.ColumnsFor(u.outer)
	union := &logical.Union{Cols: slices.Concat(n.Cols, carriers)}
	for _, b := range n.Branches {
		r := u.push(b.Node)
		union.Branches = append(union.Branches, logical.Relation{Node: r.node, Cols: slices.Concat(b.Cols, r.carriers)})
	}
	return unnested{node: union, carriers: carriers}
}

// pushIntoRecursive runs the recursions of all outer values as one. The work table gains their
// carriers, and a step sees the rows of its own value.
func (u *unnester) pushIntoRecursive(n *logical.Recursive) unnested {
	base := u.push(n.Base.Node)
	step := u.push(logical.Rewrite(n.Step.Node, func(node logical.Node) logical.Node {
		scan, ok := node.(*logical.WorkScan)
		if !ok || scan.Table != n.Table {
			return node
		}
		carriers := u.plan.ColumnsFor(u.outer)
		return logical.Where(&logical.WorkScan{Table: n.Table, Cols: slices.Concat(scan.Cols, carriers)}, logical.Pairwise(function.Same, u.outer, carriers)...)
	}))
	wide, carriers := *n, u.plan.ColumnsFor(u.outer)
	wide.Base = logical.Relation{Node: base.node, Cols: slices.Concat(n.Base.Cols, base.carriers)}
	wide.Step = logical.Relation{Node: step.node, Cols: slices.Concat(n.Step.Cols, step.carriers)}
	wide.Cols = slices.Concat(n.Cols, carriers)
	return unnested{node: &wide, carriers: carriers}
}

// pushIntoLimit limits each outer value's rows by numbering them.
func (u *unnester) pushIntoLimit(n *logical.Limit) unnested {
	input, order := takeOrder(n.Input)
	r := u.push(input)
	numbered, number := u.plan.NumberRows(r.node, r.carriers, order)
	r.node = logical.Where(numbered,
		expr.Compare(function.Greater, number, logical.BigInt(n.Offset)),
		expr.Compare(function.LessOrEqual, number, logical.BigInt(n.Offset+min(n.Count, logical.NoLimit-1))))
	return r
}

// takeOrder removes the sort that decides the order of n's rows, and returns its keys.
func takeOrder(n logical.Node) (logical.Node, []logical.SortKey) {
	switch n := n.(type) {
	case *logical.Sort:
		return n.Input, n.Keys
	case *logical.Filter, *logical.Compute:
		input, keys := takeOrder(n.Inputs()[0])
		return logical.WithInputs(n, input), keys
	}
	return n, nil
}
