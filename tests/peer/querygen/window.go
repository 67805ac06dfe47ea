package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// An identity is the columns that tell the rows of a FROM clause apart.
type identity struct {
	columns []string
	unique  bool // otherwise rows may tie, but only if they are equal throughout
}

// windows adds calls of window functions to what the scope offers.
func (g *Generator) windows(s scope, id identity, kinds []kind) []term {
	var calls []term
	for range 1 + g.random.IntN(3) {
		k := pick(g, kinds...)
		var call string
		if k != rough && len(id.columns) > 0 && g.chance(55) {
			call = g.positionalWindow(s, id, k)
			if !id.unique {
				id.columns = nil // two windows might number equal rows differently
			}
		} else {
			call = g.peerWindow(s, k)
		}
		calls = append(calls, aggregateTerm(k, call))
	}
	return calls
}

func (g *Generator) partition(s scope) string {
	return g.maybe(60, func() string { return "PARTITION BY " + g.list(2, ", ", func() string { return g.key(s).text }) + " " })
}

// key is something to group or sort by. It uses a column, since a number would be a position.
func (g *Generator) key(s scope) term {
	s.noSubqueries = true
	if len(s.local) == 0 {
		return term{integer, "(1 + 0)"}
	}
	t := pick(g, s.local...)
	if t.kind == rough {
		return term{boolean, "(" + t.text + " IS NULL)"}
	}
	if g.chance(25) {
		t.text = g.choose("{coalesce;nullif;least}(") + t.text + ", " + g.expr(s, t.kind, 1) + ")"
	} else if t.kind != boolean && g.chance(8) {
		t = term{boolean, "(" + t.text + g.choose(" IS {;NOT }NULL {AND;OR} ") + g.expr(s, boolean, 1) + ")"}
	}
	return t
}

// positionalWindow depends on each row's position, so its order ends in the identity.
func (g *Generator) positionalWindow(s scope, id identity, k kind) string {
	order := slices.Clone(id.columns)
	for i := range order {
		order[i] += g.direction()
	}
	over := g.partition(s) + "ORDER BY " + g.maybe(60, func() string { return g.key(s).text + g.direction() + ", " }) + strings.Join(order, ", ")
	var call string
	switch {
	case k == integer && g.chance(30):
		call = g.choose(pick(g, numberings...))
	case g.chance(25):
		call = g.fill(s, pick(g, neighbours...), k, 1)
	case g.chance(35):
		call, over = g.fill(s, pick(g, framePicks...), k, 1), over+g.frame("{ROWS;ROWS;GROUPS}", "{0;1;2;5}")
	default:
		call, over = g.aggregate(s, k, true), over+g.frame("ROWS", "{0;1;2;5;100}")
	}
	return call + " OVER (" + over + ")"
}

// rangeOffsets has the distances that RANGE frames take for each kind of key.
var rangeOffsets = map[kind]string{
	integer: "{0;1;2;5}", decimal: "{0;0.5;1;2.5}", float: "{0;0.5;2}",
	date: "INTERVAL {1 DAY;1 MONTH}", timestamp: "INTERVAL {1 SECOND;1 DAY;2 MONTH}",
}

// peerWindow gives the same answer for rows that tie.
func (g *Generator) peerWindow(s scope, k kind) string {
	key := g.key(s)
	over := g.partition(s)
	order := "ORDER BY " + key.text + g.direction()
	if own := ranks[k]; len(own) > 0 && g.chance(30) {
		return pick(g, own...) + " OVER (" + over + order + ")"
	}
	switch offsets := rangeOffsets[key.kind]; {
	case g.chance(25):
	case offsets != "" && g.chance(50):
		over += order + g.frame("RANGE", offsets)
	case g.chance(50):
		over += order + g.frame("GROUPS", "{0;1;2}")
	default:
		over += order + g.choose("{;; RANGE BETWEEN CURRENT ROW AND {CURRENT ROW;UNBOUNDED FOLLOWING}}")
	}
	return g.aggregate(s, k, true) + " OVER (" + over + ")"
}

func (g *Generator) frame(unit, offsets string) string {
	bounds := []string{"UNBOUNDED PRECEDING", offsets + " PRECEDING", "CURRENT ROW", offsets + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	a, b := g.random.IntN(4), 1+g.random.IntN(4)
	return g.maybe(90, func() string {
		return g.choose(fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[min(a, b)], bounds[max(a, b)]))
	})
}
