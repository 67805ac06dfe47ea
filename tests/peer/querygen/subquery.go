package querygen

import "strings"

func (g *Generator) scalarSubquery(s scope, k kind) string {
	inner, want := s.nested(), shape{kinds: []kind{k}}
	switch {
	case g.chance(55):
		want.oneRow = true
		return "(" + g.selectBlock(inner, want).text + ")"
	case g.chance(40):
		return g.lookup(inner, k)
	}
	return "(" + g.sort(g.body(inner, want.kinds)).text + g.choose(" LIMIT 1{;;; OFFSET 1})")
}

// lookup is a subquery that has one row at most, though its shape does not show it.
func (g *Generator) lookup(s scope, k kind) string {
	key := g.expr(s, integer, g.random.IntN(2))
	f := g.aliased(g.table(len(g.Tables) - 1))
	s = s.over(f.columns)
	s.rows *= f.rows
	more := g.maybe(30, func() string { return " AND " + g.link(s, s.local, s.outer) })
	return "(SELECT " + g.expr(s, k, 1) + " FROM " + f.text + " WHERE " + f.columns[0].text + " = " + key + more + ")"
}

func (g *Generator) predicateSubquery(s scope) string {
	k := g.kindIn(s)
	if g.chance(35) {
		return g.choose("({;NOT }EXISTS (") + g.query(s.nested(), []kind{k}).text + "))"
	}
	op := g.choose("{IN;NOT IN;" + relation + " {ANY;ALL}}")
	return quantified(g.expr(s, k, 1), op, g.query(s.nested(), []kind{k}).text)
}

// quantified compares a value with the rows of a query. Its paraphrase gathers them in a list, and
// looks there for one that decides the answer, then for one that leaves it unknown.
func quantified(value, op, query string) string {
	comparison, quantifier, _ := strings.Cut(strings.NewReplacer("NOT IN", "<> ALL", "IN", "= ANY").Replace(op), " ")
	decisive := "true"
	if quantifier == "ALL" {
		decisive = "false"
	}
	return byDefinition.either("(", "list_transform(list_transform([struct_pack(x := ") + value +
		byDefinition.either(" "+op+" (", ", l := (SELECT list(c) FROM (") + query +
		byDefinition.either("))", ") v(c)))], lambda p: list_transform(p.l, lambda c: p.x "+comparison+" c)), lambda m: "+
			"CASE WHEN list_contains(m, "+decisive+") THEN "+decisive+" WHEN list_count(m) < len(m) THEN NULL ELSE NOT "+decisive+" END)[1]")
}
