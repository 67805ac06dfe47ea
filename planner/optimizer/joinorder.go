package optimizer

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/estimate"
	"github.com/volleysql/volley/planner/logical"
)

// exhaustiveVertices is the most inputs for which every order is tried.
const exhaustiveVertices = 10

// The cost of a row in each role. A probe is cheap, because the build side's filter has
// usually removed the row in its scan.
const (
	buildCost  = 3
	probeCost  = 0.3
	outputCost = 1
)

// joinTree is one way to join some vertices.
type joinTree struct {
	vertices    vertexSet
	left, right *joinTree // nil for a single vertex
	rows, cost  float64
}

// orderJoins finds the cheapest order for each tree of joins: by dynamic programming over
// sets of inputs when they are few, and otherwise by taking the cheapest next join.
func (o *optimizer) orderJoins(n logical.Node) logical.Node {
	if !isReorderable(n) {
		return logical.MapInputs(n, o.orderJoins)
	}
	if !o.chained[n] {
		n = o.chain(n)
	}
	g := o.newJoinGraph(n)
	leaves := make([]*joinTree, len(g.vertices))
	for i, v := range g.vertices {
		leaves[i] = &joinTree{vertices: 1 << i, rows: v.rows}
	}
	best := g.exhaustive(leaves)
	if best == nil {
		best = g.greedy(leaves)
	}
	return g.build(best, o.estimates)
}

// exhaustive returns nil if there are too many vertices, or they need a cross product.
func (g *joinGraph) exhaustive(leaves []*joinTree) *joinTree {
	if len(leaves) > exhaustiveVertices {
		return nil
	}
	best := make([]*joinTree, 1<<len(leaves))
	for _, leaf := range leaves {
		best[leaf.vertices] = leaf
	}
	for set := range best {
		for part := (set - 1) & set; part > set-part; part = (part - 1) & set {
			a, b := best[set-part], best[part]
			if a == nil || b == nil || best[set] != nil && a.cost+b.cost >= best[set].cost {
				continue
			}
			if t, linked := g.join(a, b); linked && (best[set] == nil || t.cost < best[set].cost) {
				best[set] = new(t)
			}
		}
	}
	return best[len(best)-1]
}

func (g *joinGraph) greedy(trees []*joinTree) *joinTree {
	type pair [2]*joinTree
	type candidate struct {
		tree   joinTree
		linked bool
	}
	known := map[pair]candidate{}
	growth := func(t joinTree) float64 {
		return t.cost - t.left.cost - t.right.cost - probeCost*max(t.left.rows, t.right.rows)
	}
	for len(trees) > 1 {
		var best candidate
		for i, a := range trees {
			for _, b := range trees[i+1:] {
				c, ok := known[pair{a, b}]
				if !ok {
					c.tree, c.linked = g.join(a, b)
					known[pair{a, b}] = c
				}
				if c.tree.left != nil && (best.tree.left == nil || c.linked && !best.linked || c.linked == best.linked && growth(c.tree) < growth(best.tree)) {
					best = c
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return t.vertices.within(best.tree.vertices) }), &best.tree)
	}
	return trees[0]
}

// attached is the vertex that t consists of, if that is an attached one.
func (g *joinGraph) attached(t *joinTree) *vertex {
	if v := g.vertices[bits.TrailingZeros64(uint64(t.vertices))]; t.left == nil && v.attach != nil {
		return v
	}
	return nil
}

// join costs the join of two trees, and reports whether a condition links them. It returns
// an empty tree if they cannot be joined yet.
func (g *joinGraph) join(a, b *joinTree) (t joinTree, linked bool) {
	if g.attached(a) != nil {
		a, b = b, a
	}
	t = joinTree{vertices: a.vertices | b.vertices, left: a, right: b}
	var keyed bool
	switch v := g.attached(b); {
	case v == nil:
		var domain float64
		domain, keyed = g.domain(a, b)
		t.rows, linked = a.rows*b.rows/domain, keyed
	case g.attached(a) == nil && v.needs.within(a.vertices):
		t.rows, linked, keyed = v.yield(v.attach.Kind, a.rows), true, v.keyed
	default:
		return joinTree{}, false
	}
	pairs := t.rows
	if !keyed {
		pairs = a.rows * b.rows
	}
	for _, p := range g.predicates {
		if g.appliesAt(p, &t) {
			t.rows, linked = t.rows*p.selectivity, true
		}
	}
	t.rows = min(max(t.rows, 1), math.MaxFloat32)
	t.cost = a.cost + b.cost + buildCost*min(a.rows, b.rows) + probeCost*max(a.rows, b.rows) + outputCost*pairs
	return t, linked
}

// domain is one over the share of pairs that the classes let through.
func (g *joinGraph) domain(left, right *joinTree) (domain float64, keyed bool) {
	a, b := left.vertices, right.vertices
	domain = 1
	largest, tableRows, holders := 1.0, math.Inf(1), a|b
	for _, c := range g.classes {
		if c.vertices&a == 0 || c.vertices&b == 0 {
			continue
		}
		d := estimate.Domain(c.in(a).side.Among(left.rows), c.in(b).side.Among(right.rows))
		domain, largest, holders, keyed = domain*d, max(largest, d), holders&c.vertices, true
	}
	if domain == largest || holders&a == 0 || holders&b == 0 {
		return domain, keyed
	}
	// Columns that two tables both have are likely one key, with no more values than rows.
	for _, c := range g.classes {
		for _, m := range c.members {
			if holders>>m.vertex&1 != 0 {
				tableRows = min(tableRows, m.rows)
			}
		}
	}
	return min(domain, max(largest, tableRows)), true
}

// appliesAt reports whether t is the lowest place that has all that p needs.
// An attached vertex is no place: its columns are what they are only after its join.
func (g *joinGraph) appliesAt(p predicate, t *joinTree) bool {
	covers := func(t *joinTree) bool { return t != nil && p.vertices.within(t.vertices) && g.attached(t) == nil }
	return covers(t) && !covers(t.left) && !covers(t.right)
}

func (g *joinGraph) build(t *joinTree, estimates *estimate.Estimator) logical.Node {
	var conds []*expr.Expr
	for _, p := range g.predicates {
		if g.appliesAt(p, t) {
			conds = append(conds, p.expr)
		}
	}
	if t.left == nil {
		return logical.Where(g.vertices[bits.TrailingZeros64(uint64(t.vertices))].node, conds...)
	}
	left, right := g.build(t.left, estimates), g.build(t.right, estimates)
	var n logical.Node
	if v := g.attached(t.right); v != nil {
		n = logical.Where(logical.WithInputs(v.attach, left, right), conds...)
	} else {
		var keys []*expr.Expr
		for _, c := range g.classes {
			if a, b := c.in(t.left.vertices), c.in(t.right.vertices); a != nil && b != nil {
				keys = append(keys, expr.Compare(function.Equal, a.expr, b.expr))
			}
		}
		n = &logical.Join{Left: left, Right: right, Conds: append(keys, conds...)}
	}
	estimates.Assume(n, t.rows)
	return n
}
