// Package querygen makes random tables, and random queries over them that have one right answer.
//
// Whatever depends on the order of rows sorts by enough keys that only identical rows tie.
// Arithmetic stays in range, or sits behind a guard. Floats are short binary fractions, whose
// sums are exact in any order; results that are not are only ever shown, never used.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Generator makes queries over its tables. The same seed gives the same of both.
type Generator struct {
	Tables []Table

	random  *rand.Rand
	aliases int // used by the query at hand
	fuel    int // subqueries that it may still have
}

// New makes the tables for a seed.
func New(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.makeTables()
	return g
}

// Query makes the next query.
func (g *Generator) Query() Query {
	g.aliases, g.fuel = 0, pick(g, 0, 1, 1, 2, 2, 3, 4, 5)
	s := scope{rows: 1}
	with := g.with(&s)
	ordered := g.chance(25)
	kinds := g.kinds(1 + g.random.IntN(4))
	if !ordered && g.chance(85) {
		return Query{marked: with + g.selectBlock(s, shape{kinds: kinds, shown: true}).text}
	}
	r := g.query(s, kinds)
	if ordered && !r.sorted {
		r = g.sort(r)
	}
	return Query{with + r.text, r.sorted}
}

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// maybe is an optional part of a query, or nothing.
func (g *Generator) maybe(percent int, part func() string) string {
	if !g.chance(percent) {
		return ""
	}
	return optional(part())
}

// list joins between one and most parts, of which all but the first are optional.
func (g *Generator) list(most int, separator string, part func() string) string {
	text := part()
	for range g.random.IntN(most) {
		text += optional(separator + part())
	}
	return text
}

func (g *Generator) alias(prefix string) string {
	g.aliases++
	return fmt.Sprint(prefix, g.aliases)
}

// choose keeps one alternative of each {a;b;c} in a template.
func (g *Generator) choose(template string) string {
	for {
		end := strings.IndexByte(template, '}')
		if end < 0 {
			return template
		}
		start := strings.LastIndexByte(template[:end], '{')
		template = template[:start] + pick(g, strings.Split(template[start+1:end], ";")...) + template[end+1:]
	}
}
