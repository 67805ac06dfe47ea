// Package reference writes the manual's list of functions from the registries. Its tests keep
// that list current, and run the SQL examples in the manual.
package reference

//go:generate go run ./generate ../../docs/functions.md

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/window"
)

const preface = `<!-- Generated from the registries by "go generate ./internal/reference". Do not edit. -->

# Functions

Names ignore case, and [brackets] mark optional arguments. Unless its entry says otherwise, a scalar function
gives NULL for a NULL argument, and positions in text count characters from 1.
[The SQL reference](sql.md) has the types, the operators and the syntax of calls.

`

type section struct {
	title, note string
	entries     []entry
}

type entry struct {
	name       string
	aliases    []string
	usage, doc string
}

// conditionals are bound by the planner, so no registry has them.
var conditionals = section{"Conditionals", "These compute an argument only for the rows that need it.", []entry{
	{"coalesce", nil, "coalesce(x, ...)", "The first value that is not NULL."},
	{"ifnull", []string{"nvl"}, "ifnull(x, other)", "x, or other if x is NULL."},
	{"nullif", nil, "nullif(x, y)", "NULL if x equals y, and otherwise x."},
	{"if", []string{"iff"}, "if(condition, x, y)", "x if the condition is true, and otherwise y."},
}}

var grouping = entry{
	"grouping", []string{"grouping_id"}, "grouping(key, ...)",
	"A bit for each key that the row's grouping set lacks. The last key has the lowest bit.",
}

func sections() []section {
	all := []section{conditionals}
	for _, family := range function.Families() {
		s := section{title: family.Title}
		for _, f := range family.Functions {
			s.entries = append(s.entries, entry{f.Name, f.Aliases, f.Usage, f.Doc})
		}
		all = append(all, s)
	}
	aggregates := section{
		"Aggregates",
		"Unless its entry says otherwise, an aggregate skips rows with a NULL argument. " +
			"Over no rows it gives NULL, except that `count`, `regr_count`, `approx_count_distinct` and `entropy` give 0.",
		[]entry{grouping},
	}
	for _, f := range aggregate.Functions() {
		aggregates.entries = append(aggregates.entries, entry{f.Name, f.Aliases, f.Usage, f.Doc})
	}
	windows := section{title: "Window functions", note: "These need an [`OVER` clause](sql.md#windows). Every aggregate takes one too."}
	for _, f := range window.Functions() {
		windows.entries = append(windows.entries, entry{f.Name, f.Aliases, f.Usage, f.Doc})
	}
	return append(all, aggregates, windows)
}

// Functions is the text of docs/functions.md.
func Functions() string {
	var contents, body strings.Builder
	for _, s := range sections() {
		fmt.Fprintf(&contents, "- [%s](#%s)\n", s.title, strings.ReplaceAll(strings.ToLower(s.title), " ", "-"))
		fmt.Fprintf(&body, "\n## %s\n\n", s.title)
		if s.note != "" {
			body.WriteString(s.note + "\n\n")
		}
		body.WriteString("| Call | Result | Also called |\n|---|---|---|\n")
		for _, e := range slices.SortedFunc(slices.Values(s.entries), func(a, b entry) int { return strings.Compare(a.name, b.name) }) {
			fmt.Fprintf(&body, "| %s | %s | %s |\n", code(e.usage), plainText.Replace(e.doc), code(e.aliases...))
		}
	}
	return preface + contents.String() + body.String()
}

// plainText keeps Markdown from reading anything into a sentence.
var plainText = strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "<", `\<`, "~", `\~`)

// code lists texts as code spans in a table's cell.
func code(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.ReplaceAll(strings.Join(texts, "`, `"), "|", `\|`) + "`"
}
