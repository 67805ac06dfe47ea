package querygen

import (
	"slices"
	"strconv"
	"strings"
)

// A result is the text of a query, and what is known of its rows.
type result struct {
	text   string
	width  int
	rows   int  // a bound
	sorted bool // it ends in ORDER BY, and maybe LIMIT
}

// A shape is what is asked of a SELECT.
type shape struct {
	kinds  []kind
	oneRow bool // an aggregate without keys
	shown  bool // nothing uses its rows, so they may have rough columns
}

// query has columns of the given kinds, named by columnNames.
func (g *Generator) query(s scope, kinds []kind) result {
	with := ""
	if s.depth > 0 && g.chance(50) {
		with = g.with(&s)
	}
	r := g.body(s, kinds)
	if !r.sorted && g.chance(20) {
		r = g.sort(r)
		r.text += g.limit()
	}
	r.text = with + r.text
	return r
}

func (g *Generator) limit() string {
	return g.maybe(85, func() string { return g.choose(" LIMIT {0;1;1;2;2;3;5;50}{;;; OFFSET {1;2}}") })
}

// sort orders by every column, so that only equal rows tie.
func (g *Generator) sort(r result) result {
	var keys []string
	for _, at := range g.random.Perm(r.width) {
		keys = append(keys, strconv.Itoa(at+1)+g.direction())
	}
	r.text, r.sorted = r.text+" ORDER BY "+strings.Join(keys, ", "), true
	return r
}

func (g *Generator) body(s scope, kinds []kind) result {
	if !g.spend(s, 12) {
		return g.selectBlock(s, shape{kinds: kinds})
	}
	left, right := g.body(s, kinds), g.query(s, kinds)
	op := g.choose(" {UNION;UNION;INTERSECT;EXCEPT}{; ALL} ")
	return result{text: "(" + left.text + ")" + optional(op+"("+right.text+")"), width: len(kinds), rows: left.rows + right.rows}
}

func (g *Generator) selectBlock(s scope, want shape) result {
	if len(s.outer) > 0 && !want.oneRow && g.chance(4) {
		return result{text: "SELECT " + g.items(s, nil, want), width: len(want.kinds), rows: 1}
	}
	f := g.from(s)
	s = s.over(f.columns)
	s.local = slices.Concat(s.local, f.merged, f.merged)
	s.rows *= f.rows
	clauses := " FROM " + f.text + g.where(s)
	if want.shown && g.chance(15) {
		want.kinds = append(want.kinds, rough)
	}
	id, keyless := f.identity, false
	var fresh, aggregates []term
	var having, qualify string
	if want.oneRow || g.chance(30) {
		var groupBy string
		s, id, groupBy = g.group(s, want)
		fresh, aggregates, keyless = s.local, s.local, groupBy == ""
		clauses += groupBy
		if g.chance(25) {
			having = g.link(s, s.local, s.outer)
		}
	}
	if !want.oneRow && g.chance(22) {
		fresh = g.windows(s, id, want.kinds)
		s.local = slices.Concat(s.local, fresh)
		if fresh[0].kind != rough {
			qualify = g.maybe(25, func() string { return " QUALIFY " + g.comparison(fresh[:1], s.local) })
		}
	}
	items := g.items(s, fresh, want)
	// DuckDB can lose the one row of a correlated aggregate without keys, unless that also counts.
	const counting = " HAVING count(*) >= 0"
	switch {
	case keyless && having != "":
		clauses += withCount.either(" HAVING (", counting+" AND (") + having + ")"
	case having != "":
		clauses += optional(" HAVING " + having)
	case keyless && slices.ContainsFunc(aggregates, func(t term) bool { return strings.Contains(items, t.text) }):
		clauses += withCount.either("", counting)
	case keyless:
		clauses += counting // so that it aggregates all the same
	}
	clauses += qualify
	r := result{width: len(want.kinds), rows: f.rows}
	switch {
	case want.oneRow:
		r.text = "SELECT " + items + clauses
	case g.chance(6) && len(id.columns) > 0 && id.unique && !want.shown:
		keys := append([]string{g.key(s).text}, id.columns...)
		for i := range keys {
			keys[i] += g.direction()
		}
		r.text = "SELECT * FROM (SELECT " + items + clauses + " ORDER BY " + strings.Join(keys, ", ") + g.limit() + ") " + g.alias("a")
	case slices.Contains(want.kinds, rough) || g.chance(85):
		r.text = "SELECT " + items + clauses
	case g.chance(70):
		r.text = "SELECT " + optional("DISTINCT ") + items + clauses
	default:
		r.text = "SELECT DISTINCT ON (" + strconv.Itoa(1+g.random.IntN(r.width)) + ") " + items + clauses
		r.text = "(" + g.sort(r).text + ")"
		r.text = "SELECT * FROM " + r.text + " " + g.alias("a")
	}
	return r
}

func (g *Generator) where(s scope) string {
	if len(s.outer) > 0 && g.chance(75) {
		return optional(" WHERE " + g.link(s, s.local, s.outer))
	}
	return g.maybe(55, func() string {
		return " WHERE " + g.list(2, " AND ", func() string { return g.expr(s, boolean, 1+g.random.IntN(2)) })
	})
}

// items is a select list. It favours the fresh terms: the aggregates or windows that were made for it.
func (g *Generator) items(s scope, fresh []term, want shape) string {
	var list string
	for i, name := range columnNames(want.kinds) {
		k := want.kinds[i]
		var item string
		if own := ofKind(fresh, k); len(own) > 0 && g.chance(65) {
			item = replaceable(k, pick(g, own...).text)
		} else {
			item = g.expr(s, k, g.random.IntN(3))
		}
		switch item += " AS " + name; {
		case i == 0:
			list = item
		case want.shown:
			list += optional(", " + item)
		default:
			list += ", " + item
		}
	}
	return list
}

// group returns the scope that follows grouping, what tells its rows apart, and the GROUP BY clause.
func (g *Generator) group(s scope, want shape) (grouped scope, id identity, clause string) {
	grouped = s.over(nil)
	var keys []string
	if !want.oneRow && g.chance(85) {
		for range pick(g, 1, 1, 2, 2, 3) {
			key := g.key(s.withoutOuter())
			// USING gives a column a second name, and DuckDB confuses grouping sets that have both.
			if slices.ContainsFunc(keys, func(other string) bool {
				return other == key.text || strings.HasSuffix(other, "."+key.text) || strings.HasSuffix(key.text, "."+other)
			}) {
				continue
			}
			keys, grouped.local = append(keys, key.text), append(grouped.local, key)
			if slices.Contains(s.inherited, key) {
				grouped.inherited = append(grouped.inherited, key)
			}
		}
		list := strings.Join(keys, ", ")
		clause, id = " GROUP BY "+list, identity{keys, true}
		if g.chance(25) {
			sets := "GROUPING SETS ((" + list + "), (" + pick(g, keys...) + ")" + g.choose("{;, ()})")
			clause, id = " GROUP BY "+pick(g, "ROLLUP ("+list+")", "CUBE ("+list+")", sets), identity{}
			if len(s.outer) > 0 {
				clause += ", " + keys[0] // DuckDB gets the empty set wrong in a correlated subquery
			}
			grouped.local = append(grouped.local, term{integer, "grouping(" + pick(g, list, keys[0]) + ")"})
		}
	}
	for _, k := range append(g.kinds(1), want.kinds...) {
		grouped.local = append(grouped.local, aggregateTerm(k, g.aggregate(s, k, false)))
	}
	return grouped, id, clause
}
