package querygen

import (
	"slices"
	"strings"
)

// A term is an expression that a scope offers: a column, or after grouping a key or aggregate.
type term struct {
	kind kind
	text string
}

// A scope is what an expression may use.
type scope struct {
	local []term
	// inherited is the part of local that subqueries may use, and outer is that of the queries around.
	inherited, outer []term
	ctes             []source
	rows             int // a bound on how often an expression here is computed
	depth            int // of subqueries
	noSubqueries     bool
}

const maxDepth = 3

func (s scope) nested() scope {
	return scope{outer: slices.Concat(s.outer, s.inherited), ctes: s.ctes, rows: s.rows, depth: s.depth + 1}
}

func (s scope) over(columns []term) scope {
	s.local, s.inherited = columns, columns
	return s
}

func (s scope) withoutOuter() scope {
	s.outer = nil
	return s
}

func ofKind(terms []term, k kind) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.kind != k })
}

// kindIn is a random kind, most often one that the scope has.
func (g *Generator) kindIn(s scope) kind {
	if len(s.local) > 0 && g.chance(90) {
		if k := pick(g, s.local...).kind; k != rough {
			return k
		}
	}
	return g.kind()
}

// spend reports whether there may be another subquery, and counts it.
func (g *Generator) spend(s scope, percent int) bool {
	if g.fuel == 0 || s.noSubqueries || s.depth >= maxDepth || !g.chance(percent) {
		return false
	}
	g.fuel--
	return true
}

// expr is an expression with up to depth levels of operators.
func (g *Generator) expr(s scope, k kind, depth int) string {
	switch {
	case k == rough:
		if shown := ofKind(s.local, k); len(shown) > 0 {
			return pick(g, shown...).text
		}
		return g.fill(s, pick(g, expressions[k]...), k, 0)
	case k == boolean && depth > 0 && g.spend(s, 30):
		return replaceable(k, g.predicateSubquery(s))
	case g.spend(s, 5):
		return replaceable(k, g.scalarSubquery(s, k))
	case depth <= 0 || k != boolean && g.chance(40):
		return replaceable(k, g.leaf(s, k))
	case g.chance(25) && (k != boolean || g.chance(25)):
		return replaceable(k, g.fill(s, pick(g, anyKind...), k, depth-1))
	}
	return replaceable(k, g.fill(s, pick(g, expressions[k]...), k, depth-1))
}

func (g *Generator) leaf(s scope, k kind) string {
	local, outer := ofKind(s.local, k), ofKind(s.outer, k)
	switch {
	case len(outer) > 0 && (len(local) == 0 || g.chance(20)):
		return pick(g, outer...).text
	case len(local) > 0 && g.chance(92):
		return pick(g, local...).text
	case k == boolean && len(s.local) > 0 && g.chance(80):
		return g.comparison(s.local, s.local)
	}
	return g.literal(k)
}

// comparison relates one of a to one of b, or to a constant if no kinds agree.
func (g *Generator) comparison(a, b []term) string {
	var left term
	for range 8 {
		left = pick(g, a...)
		if right := ofKind(b, left.kind); len(right) > 0 && left.kind != rough {
			op := g.choose("{=;=;=;=;" + relation + ";" + relation + ";IS NOT DISTINCT FROM}")
			return "(" + left.text + " " + op + " " + pick(g, right...).text + ")"
		}
	}
	return "(" + left.text + " IS NOT NULL)"
}

// link is a condition that relates two sets of columns, as those of joins and correlated subqueries do.
func (g *Generator) link(s scope, a, b []term) string {
	return g.list(2, g.choose(" {AND;AND;AND;AND;OR} "), func() string {
		if len(a) == 0 || len(b) == 0 || g.chance(20) {
			return g.expr(s, boolean, 2)
		}
		return replaceable(boolean, g.comparison(a, b))
	})
}

// fill expands a template, as templates.go describes.
func (g *Generator) fill(s scope, template string, asked kind, depth int) string {
	template = g.choose(template)
	kinds := map[byte]kind{'T': asked, 'A': g.kindIn(s)}
	var out strings.Builder
	var made []string
	for {
		at := strings.IndexAny(template, "$#")
		if at < 0 {
			return out.String() + template
		}
		letter := template[at+1]
		k, named := kinds[letter]
		if !named {
			k = kind(letter)
		}
		out.WriteString(template[:at])
		switch {
		case template[at] == '#':
			out.WriteString(g.literal(k))
		case letter == '1' || letter == '2':
			out.WriteString(made[letter-'1'])
		default:
			made = append(made, g.expr(s, k, depth))
			out.WriteString(made[len(made)-1])
		}
		template = template[at+2:]
	}
}

func (g *Generator) direction() string { return g.choose("{;; DESC}{;;; NULLS FIRST; NULLS LAST}") }

// aggregateTerm narrows a sum, whose 38 digits would make DuckDB round the decimals that it meets.
func aggregateTerm(k kind, call string) term {
	if to := map[kind]string{integer: "BIGINT", decimal: "DECIMAL(28,4)"}[k]; to != "" && strings.HasPrefix(call, "sum(") {
		call = "CAST(" + call + " AS " + to + ")"
	}
	return term{k, call}
}

// aggregate calls an aggregate on the rows of s. As a window function it can have no ORDER BY.
func (g *Generator) aggregate(s scope, k kind, windowed bool) string {
	template := pick(g, anyAggregate...)
	if own := aggregates[k]; k == rough || len(own) > 0 && g.chance(75) {
		template = pick(g, own...)
	}
	switch {
	case windowed && strings.Contains(template, "~"):
		template = anyAggregate[0]
	case windowed:
	case len(s.outer) > 0 && len(ofKind(s.local, k)) > 0 && g.chance(20):
		// An aggregate of outer columns alone would be the outer query's.
		template = "{min;max}({coalesce;least;nullif}(" + pick(g, ofKind(s.local, k)...).text + ", $T))"
	default:
		s = s.withoutOuter()
	}
	template = strings.Replace(template, "?", g.choose("{;;DISTINCT }"), 1)
	template = strings.Replace(template, "~", " ORDER BY {;$A"+g.direction()+", }$1"+g.direction(), 1)
	return g.fill(s, template, k, g.random.IntN(2)) + g.maybe(15, func() string { return " FILTER (WHERE " + g.expr(s, boolean, 1) + ")" })
}
