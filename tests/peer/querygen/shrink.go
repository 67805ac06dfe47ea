package querygen

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Query is a generated query. Its text has marks around the parts that can be left out or
// replaced without making its answer uncertain.
type Query struct {
	marked  string
	Ordered bool // the order of its rows is certain too
}

// A part is written as opening, its kind or omissible, its text, and closing.
const (
	opening   = "\x01"
	closing   = "\x02"
	omissible = '?'
)

func replaceable(k kind, text string) string { return opening + string(rune(k)) + text + closing }

func optional(text string) string { return replaceable(omissible, text) }

// A rewording is one way in which paraphrases avoid a fault of DuckDB's.
type rewording string

const (
	withCount    rewording = "c" // an aggregate without keys also counts its rows
	byDefinition rewording = "d" // IN, ANY and ALL look at the list of their subquery's rows
)

// either is a piece of text that the rewording changes.
func (r rewording) either(usual, reworded string) string {
	return "\x03" + string(r) + usual + "\x04" + reworded + "\x05"
}

var (
	marks   = regexp.MustCompile(opening + ".|" + closing)
	choices = regexp.MustCompile("\x03(.)(.*?)\x04(.*?)\x05")
)

func (q Query) spell(rewordings ...rewording) string {
	return choices.ReplaceAllStringFunc(marks.ReplaceAllString(q.marked, ""), func(choice string) string {
		fields := choices.FindStringSubmatch(choice)
		if slices.Contains(rewordings, rewording(fields[1])) {
			return fields[3]
		}
		return fields[2]
	})
}

func (q Query) String() string { return q.spell() }

// Paraphrases are the same query in other words, for DuckDB alone.
func (q Query) Paraphrases() []string {
	return slices.Compact([]string{q.spell(), q.spell(withCount), q.spell(withCount, byDefinition)})[1:]
}

// parts lists the marked parts of a text, each before those within it.
func parts(marked string) []string {
	var found []string
	var open []int // indexes in found
	for at := range len(marked) {
		switch marked[at : at+1] {
		case opening:
			open, found = append(open, len(found)), append(found, marked[at:])
		case closing:
			last := open[len(open)-1]
			found[last], open = found[last][:len(found[last])-len(marked)+at+1], open[:len(open)-1]
		}
	}
	return found
}

// simpler yields shorter texts that could stand in the place of a part.
func simpler(part string) iter.Seq[string] {
	return func(yield func(string) bool) {
		k := kind(part[1])
		if k == omissible {
			yield("")
			return
		}
		if k == rough {
			return
		}
		d := domains[k][0]
		constant := "'" + d.values[0] + "'::" + d.typeName
		if k == integer || k == boolean {
			constant = d.values[0]
		}
		if len(constant) < len(Query{marked: part}.String()) && !yield(constant) {
			return
		}
		for _, inner := range parts(part)[1:] {
			if kind(inner[1]) == k && !yield(inner) {
				return
			}
		}
	}
}

// Shrink returns the smallest query that it finds for which fails still holds.
func (q Query) Shrink(fails func(Query) bool) Query {
	for before := ""; before != q.marked; {
		before = q.marked
		for i := 0; i < len(parts(q.marked)); i++ {
			part := parts(q.marked)[i]
			for text := range simpler(part) {
				// Every copy changes, since a key of GROUP BY must read the same wherever it is used.
				if smaller := (Query{strings.ReplaceAll(q.marked, part, text), q.Ordered}); fails(smaller) {
					q = smaller
					i--
					break
				}
			}
		}
	}
	return q
}

// ShrinkTables returns the least of the tables that it finds for which fails still holds.
func ShrinkTables(tables []Table, q Query, fails func([]Table) bool) []Table {
	words := strings.FieldsFunc(q.String(), func(r rune) bool { return strings.ContainsRune(" .,():-", r) })
	var used []Table
	for _, t := range tables {
		if slices.Contains(words, t.Name) {
			used = append(used, t.only(words))
		}
	}
	if !fails(used) {
		return tables
	}
	const maxTries = 200
	tries := 0
	for i := range used {
		for step := max(1, len(used[i].Rows)/2); step > 0; step /= 2 {
			for at := 0; at < len(used[i].Rows) && tries < maxTries; tries++ {
				rows := used[i].Rows
				if used[i].Rows = slices.Concat(rows[:at], rows[min(at+step, len(rows)):]); !fails(used) {
					used[i].Rows, at = rows, at+step
				}
			}
		}
	}
	return used
}

// only is the table with id and the named columns.
func (t Table) only(names []string) Table {
	narrow := Table{Name: t.Name, Rows: make([][]string, len(t.Rows))}
	for i, c := range t.Columns {
		if i == 0 || slices.Contains(names, c.Name) {
			narrow.Columns = append(narrow.Columns, c)
			for at, row := range t.Rows {
				narrow.Rows[at] = append(narrow.Rows[at], row[i])
			}
		}
	}
	return narrow
}
