package optimizer

import (
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/estimate"
	"github.com/volleysql/volley/planner/logical"
)

// vertexSet has a bit for each vertex of a join graph.
type vertexSet uint64

const maxVertices = 64

func (s vertexSet) within(other vertexSet) bool { return s&^other == 0 }

// joinGraph is a tree of joins taken apart, to be put together in any order.
type joinGraph struct {
	vertices   []*vertex
	classes    []*class
	predicates []predicate
}

// vertex is an input of the joins.
type vertex struct {
	node logical.Node
	cols expr.ColumnSet
	rows float64

	// attach is the join, other than an inner one, that has this vertex for its right side.
	// It keeps or pads each left row by itself, so it commutes with the other joins and can
	// be applied to any tree that has what its conditions need.
	attach *logical.Join
	needs  vertexSet
	keyed  bool
	yield  func(logical.JoinKind, float64) float64
}

// class is expressions, each over one vertex, that the conditions make all equal.
type class struct {
	members  []member
	vertices vertexSet
}

type member struct {
	expr   *expr.Expr
	vertex int
	side   estimate.Side
	rows   float64 // of the table that it comes from
}

// predicate is any other condition.
type predicate struct {
	expr        *expr.Expr
	vertices    vertexSet
	selectivity float64
}

func isReorderable(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Join:
		return n.Kind != logical.Full && !logical.IsVolatile(logical.Exprs(n)...)
	case *logical.Filter:
		return !logical.IsVolatile(n.Conds...) && isReorderable(n.Input)
	}
	return false
}

func (o *optimizer) newJoinGraph(root logical.Node) *joinGraph {
	g, room := &joinGraph{}, maxVertices-1
	var conds []*expr.Expr
	add := func(n logical.Node) *vertex {
		n = o.orderJoins(n)
		g.vertices = append(g.vertices, &vertex{node: n, cols: logical.Outputs(n), rows: o.estimates.Rows(n)})
		return g.vertices[len(g.vertices)-1]
	}
	var flatten func(logical.Node)
	flatten = func(n logical.Node) {
		if room == 0 || !isReorderable(n) {
			add(n)
			return
		}
		j, ok := n.(*logical.Join)
		if !ok {
			flatten(n.Inputs()[0])
			conds = append(conds, n.(*logical.Filter).Conds...)
			return
		}
		room--
		first := len(g.vertices)
		flatten(j.Left)
		if j.Kind == logical.Inner {
			flatten(j.Right)
			conds = append(conds, j.Conds...)
		} else {
			o.attach(g, add(j.Right), j, first)
		}
	}
	flatten(root)
	g.classify(conds, o.estimates)
	return g
}

// attach records how v, the last vertex, joins those from first on.
func (o *optimizer) attach(g *joinGraph, v *vertex, j *logical.Join, first int) {
	own := vertexSet(1) << (len(g.vertices) - 1)
	conds := j.Conds
	if j.Test != nil {
		conds = append(slices.Clip(conds), j.Test)
	}
	if v.needs = g.verticesOf(conds...) &^ own; v.needs == 0 || j.Kind == logical.Single {
		// Moved earlier, a single join might raise its error for rows that do not reach it.
		v.needs = own - vertexSet(1)<<first
	}
	keys, rest := logical.Equijoin(conds, logical.Outputs(j.Left), v.cols)
	v.attach, v.keyed, v.yield = j, len(keys) > 0, o.estimates.Matcher(keys, rest, v.rows)
	if j.Mark != nil {
		v.cols = v.cols.Union(expr.ColumnsOf(j.Mark))
	}
}

func (g *joinGraph) verticesOf(exprs ...*expr.Expr) (set vertexSet) {
	cols := expr.ColumnsOf(exprs...)
	for i, v := range g.vertices {
		if cols.Overlaps(v.cols) {
			set |= 1 << i
		}
	}
	return set
}

// classify sorts the conditions into classes and predicates.
func (g *joinGraph) classify(conds []*expr.Expr, estimates *estimate.Estimator) {
	classOf := func(e *expr.Expr, at int) *class {
		for _, c := range g.classes {
			if slices.ContainsFunc(c.members, func(m member) bool { return m.expr.Equal(e) }) {
				return c
			}
		}
		m := member{e, at, estimates.Side(e, g.vertices[at].rows), estimates.Column(e).Rows}
		g.classes = append(g.classes, &class{[]member{m}, 1 << at})
		return g.classes[len(g.classes)-1]
	}
	for _, c := range conds {
		if c.Relation() == function.Equal {
			if x, y := g.soleVertex(c.Args[0]), g.soleVertex(c.Args[1]); x >= 0 && y >= 0 && x != y {
				if a, b := classOf(c.Args[0], x), classOf(c.Args[1], y); a != b {
					a.members, a.vertices = append(a.members, b.members...), a.vertices|b.vertices
					g.classes = slices.DeleteFunc(g.classes, func(other *class) bool { return other == b })
				}
				continue
			}
		}
		// The first vertex is never attached, so a condition on nothing can go there.
		g.predicates = append(g.predicates, predicate{c, max(g.verticesOf(c), 1), estimates.Selectivity(c)})
	}
	// Joins equate one member from each side, so those of one vertex are equated beforehand.
	for _, c := range g.classes {
		for i, m := range c.members {
			if first := c.in(1 << m.vertex); first != &c.members[i] {
				g.predicates = append(g.predicates, predicate{expr.Compare(function.Equal, first.expr, m.expr), 1 << m.vertex, 1 / m.side.Values})
			}
		}
	}
}

// soleVertex is the one vertex that e refers to, or -1 if there is not exactly one or it is attached.
func (g *joinGraph) soleVertex(e *expr.Expr) int {
	set := g.verticesOf(e)
	if at := bits.TrailingZeros64(uint64(set)); bits.OnesCount64(uint64(set)) == 1 && g.vertices[at].attach == nil {
		return at
	}
	return -1
}

// in is the member among the given vertices with the fewest values left, or nil.
func (c *class) in(set vertexSet) (best *member) {
	for i := range c.members {
		if m := &c.members[i]; set>>m.vertex&1 != 0 && (best == nil || m.side.Surviving < best.side.Surviving) {
			best = m
		}
	}
	return best
}
