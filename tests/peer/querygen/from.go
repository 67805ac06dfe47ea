package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// maxRows bounds the product of the sizes of the tables that are joined or correlated.
const maxRows = 60_000

// A source is something that FROM can name.
type source struct {
	text  string
	names []string
	rows  int
	hasID bool
}

// A from is a FROM clause or a part of one.
type from struct {
	text    string
	columns []term
	names   []string // unqualified, with repeats
	merged  []term   // by the last join's USING
	rows    int
	identity
}

func (g *Generator) aliased(src source) from {
	alias := g.alias("a")
	f := from{text: src.text + " " + alias, names: src.names, rows: max(1, src.rows), identity: identity{unique: src.hasID}}
	for i, name := range src.names {
		f.columns = append(f.columns, term{kind(name[0]), alias + "." + name})
		if i == 0 || !src.hasID {
			f.identity.columns = append(f.identity.columns, alias+"."+name)
		}
	}
	return f
}

// source is a table or subquery. The subquery may use the outer columns of s.
func (g *Generator) source(s scope) source {
	if g.spend(s, 25) {
		return g.derived(s)
	}
	for range 10 {
		var src source
		if len(s.ctes) > 0 && g.chance(50) {
			src = pick(g, s.ctes...)
		} else {
			src = g.table(len(g.Tables))
		}
		if s.rows*src.rows <= maxRows && g.chance(97) {
			return src
		}
	}
	s.noSubqueries = true
	return source{text: g.fill(s, "(SELECT * FROM (VALUES ($i, #s), (#i, $s)) v(i1, s1))", 0, 0), names: []string{"i1", "s1"}, rows: 2}
}

// table is one of the first so many tables. The last may be large.
func (g *Generator) table(among int) source {
	t := g.Tables[max(g.random.IntN(among), g.random.IntN(among-1))]
	src := source{text: t.Name, rows: len(t.Rows), hasID: true}
	for _, c := range t.Columns {
		src.names = append(src.names, c.Name)
	}
	return src
}

func (g *Generator) derived(s scope) source {
	kinds := append([]kind{integer}, g.kinds(g.random.IntN(4))...)
	r := g.query(s, kinds)
	return source{text: "(" + r.text + ")", names: columnNames(kinds), rows: r.rows}
}

func (g *Generator) from(s scope) from {
	f := g.aliased(g.source(s))
	joins := pick(g, 0, 0, 0, 1, 1, 1, 2, 3)
	if s.depth > 0 {
		joins = pick(g, 0, 0, 0, 0, 1, 1, 2)
	}
	for range joins {
		f = g.join(s, f)
	}
	return f
}

func (g *Generator) join(s scope, left from) from {
	how := g.choose("{JOIN;JOIN;JOIN;LEFT JOIN;LEFT JOIN;LEFT JOIN;RIGHT JOIN;FULL JOIN;CROSS JOIN;SEMI JOIN;ANTI JOIN}")
	s.rows *= left.rows
	var right from
	lateral := !strings.HasPrefix(how, "RIGHT") && !strings.HasPrefix(how, "FULL") && g.spend(s, 20)
	switch {
	case lateral:
		right = g.aliased(g.derived(s.over(left.columns).nested()))
		how = g.choose("{CROSS JOIN;JOIN;LEFT JOIN}")
		right.text = "LATERAL " + right.text
	case g.chance(10):
		right = g.join(s, g.aliased(g.source(s)))
		right.text = "(" + right.text + ")"
	default:
		right = g.aliased(g.source(s))
	}
	both := from{
		columns: slices.Concat(left.columns, right.columns), names: slices.Concat(left.names, right.names), rows: left.rows * right.rows,
		identity: identity{slices.Concat(left.identity.columns, right.identity.columns), left.unique && right.unique},
	}
	if how == "FULL JOIN" || how == "RIGHT JOIN" {
		both.rows += right.rows
	}
	s.rows *= right.rows
	var condition string
	switch name := pick(g, right.names...); {
	case how == "CROSS JOIN":
	case lateral && how == "LEFT JOIN":
		condition = " ON true"
	case (how == "JOIN" || how == "LEFT JOIN") && right.unique && len(right.identity.columns) == 1 && g.chance(10):
		how, condition = "ASOF "+how, g.nearest(left, right)
	case !lateral && g.chance(4) && left.joinsNaturally(right):
		how = "NATURAL " + how
	case g.chance(30) && count(left.names, name) == 1 && count(right.names, name) == 1:
		condition = " USING (" + name + ")"
		if len(left.identity.columns) == 1 && s.depth == 0 {
			both.merged = []term{{kind(name[0]), name}}
		}
	default:
		s.noSubqueries = s.noSubqueries || lateral
		condition = " ON " + g.link(s.over(both.columns), left.columns, right.columns)
	}
	if strings.Contains(how, "SEMI") || strings.Contains(how, "ANTI") {
		both = left
		both.merged = nil
	}
	both.text = left.text + optional(fmt.Sprintf(" %s %s%s", how, right.text, condition))
	return both
}

// nearest is the condition of an ASOF JOIN. It goes by the right side's id, so that no two rows are as near.
func (g *Generator) nearest(left, right from) string {
	column := func(f from) string { return pick(g, ofKind(f.columns, integer)...).text }
	return " ON " + column(left) + g.choose(" {<;<=;>;>=} ") + right.identity.columns[0] +
		g.maybe(50, func() string { return " AND " + column(left) + " = " + column(right) })
}

// joinsNaturally reports whether the two sides share names, and none of those twice.
func (f from) joinsNaturally(other from) bool {
	pairs := func(name string) int { return count(f.names, name) * count(other.names, name) }
	return slices.ContainsFunc(f.names, func(name string) bool { return pairs(name) == 1 }) &&
		!slices.ContainsFunc(f.names, func(name string) bool { return pairs(name) > 1 })
}

func count(names []string, name string) int {
	return len(names) - len(slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == name }))
}

// with defines CTEs, now and then, and adds them to the scope.
func (g *Generator) with(s *scope) string {
	var definitions, wrapped []string
	recursive := ""
	for len(definitions) < 2 && g.spend(*s, 15) {
		name := g.alias("q")
		var src source
		var safe string // under RECURSIVE, DuckDB gives any UNION the types of its left side
		if g.chance(25) {
			recursive, src = "RECURSIVE ", g.recursion(*s, name)
			safe = src.text
		} else {
			src = g.derived(*s)
			safe = "(FROM " + src.text + ")"
		}
		head := name + g.choose(" AS {;;MATERIALIZED ;NOT MATERIALIZED }")
		definitions, wrapped = append(definitions, head+src.text), append(wrapped, head+safe)
		src.text = name
		s.ctes = append(slices.Clip(s.ctes), src)
	}
	if len(definitions) == 0 {
		return ""
	}
	if recursive != "" {
		definitions = wrapped
	}
	return optional("WITH " + recursive + strings.Join(definitions, ", ") + " ")
}

// recursion follows the links of a small table for a few steps.
func (g *Generator) recursion(s scope, name string) source {
	t := g.Tables[1]
	s.noSubqueries = true
	text := g.fill(s, fmt.Sprintf("(SELECT i1::BIGINT AS i1, 0 AS i2 FROM %[2]s {;WHERE id "+relation+" $i }UNION{; ALL} "+
		"SELECT e.{i1;i2}{;; + $i}, r.i2 + 1 FROM %[1]s r {;LEFT }JOIN %[2]s e ON r.i1 = e.id WHERE r.i2 < {1;3;$i %% 4})", name, t.Name), 0, 0)
	return source{text: text, names: []string{"i1", "i2"}, rows: 4 * len(t.Rows)}
}
