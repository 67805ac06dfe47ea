package querygen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A kind is a family of types whose values mix freely. Its letter stands for it in templates
// and starts the names of its columns, so that USING finds pairs.
type kind byte

const (
	integer   kind = 'i' // small enough for arithmetic
	wide      kind = 'w' // an integer that may be at its type's limit
	decimal   kind = 'n'
	float     kind = 'f'
	text      kind = 's'
	boolean   kind = 'b'
	date      kind = 'd'
	timestamp kind = 't'
	instant   kind = 'z'
	clock     kind = 'h'
	interval  kind = 'v'
	uuid      kind = 'u'
	blob      kind = 'x'
	rough     kind = 'r' // a float that engines may round differently
)

// commonKinds repeats each kind as often as it should be drawn.
const commonKinds = "iiiiiiiiiiiissssswwnnnffbbddtzhvux"

func (g *Generator) kind() kind { return pick(g, []kind(commonKinds)...) }

func (g *Generator) kinds(n int) []kind {
	kinds := make([]kind, n)
	for i := range kinds {
		kinds[i] = g.kind()
	}
	return kinds
}

// A domain is a type and the values that its columns draw from.
type domain struct {
	typeName string
	values   []string
}

func values(list string) []string { return strings.Split(list, "|") }

var (
	smallIntegers = values("1|2|0|3|-1|4|5|-3|7|9")
	floats        = values("1|0.5|-0.0|0|NaN|2|-1.5|3|Infinity|-Infinity|0.25|1024")

	domains = map[kind][]domain{
		integer: {{"INTEGER", smallIntegers}, {"INTEGER", smallIntegers}, {"BIGINT", smallIntegers}},
		wide: {
			{"TINYINT", values("1|127|0|-128|2|-1")},
			{"SMALLINT", values("1|32767|0|-32768|127|128|2")},
			{"INTEGER", values("1|2147483647|0|-2147483648|32767|32768|2")},
			{"BIGINT", values("1|9223372036854775807|0|-9223372036854775808|2147483647|2147483648|9007199254740993|2")},
			{"HUGEINT", values("1|9223372036854775808|0|-1000000000000000000000000000|9223372036854775807|18446744073709551617|2")},
		},
		decimal: {
			{"DECIMAL(4,1)", values("1|0.5|0|-1.5|2|2.5|0.1|999.9|-999.9")},
			{"DECIMAL(9,2)", values("1|0.5|0|-1.5|2|0.05|0.1|-0.01|12345.67")},
			{"DECIMAL(18,3)", values("1|0.5|0|-1.5|3|0.005|0.1|99999.999")},
			{"DECIMAL(28,4)", values("1|0.5|0|-2.5|2|0.0001|0.1|-54321.1234")},
		},
		float:     {{"DOUBLE", floats}, {"DOUBLE", floats}, {"FLOAT", floats}},
		text:      {{"VARCHAR", values("a|b||ab|A|1|a long text with one start|a long text with another| a |é|2|a%b|twelve bytes|日本語|-3")}},
		boolean:   {{"BOOLEAN", values("true|false")}},
		date:      {{"DATE", values("2024-02-29|1970-01-01|1969-12-31|2024-01-31|2024-03-01|2023-12-31|1900-03-01|2021-01-03")}},
		timestamp: {{"TIMESTAMP", values("2024-02-29 00:00:00|1969-12-31 23:59:59.999999|1970-01-01 00:00:00|2024-02-29 12:30:45.5|2023-12-31 23:00:00|1955-11-05 06:15:00")}},
		instant:   {{"TIMESTAMPTZ", values("2024-02-29 00:00:00+00|2024-10-27 02:30:00+02|2024-10-27 02:30:00+01|1969-12-31 23:59:59.5+00")}},
		clock:     {{"TIME", values("00:00:00|12:30:45.5|23:59:59.999999|06:15:00")}},
		interval:  {{"INTERVAL", values("1 day|1 month|0 days|-2 days|97 minutes|1 year 3 days 5 seconds")}},
		uuid:      {{"UUID", values("00000000-0000-0000-0000-000000000001|80000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff")}},
		blob:      {{"BLOB", values(`a||\x00|\xFF\x00|more than twelve bytes`)}},
	}
)

// literal is a constant of a kind, written as a user would where that gives the right type.
func (g *Generator) literal(k kind) string {
	d := pick(g, domains[k]...)
	value := d.values[min(g.random.IntN(len(d.values)), g.random.IntN(len(d.values)))]
	switch {
	case g.chance(4):
		return "NULL::" + d.typeName
	case k == text:
		return "'" + value + "'"
	case k == boolean, k == integer, k == decimal && strings.Contains(value, "."):
		return value
	}
	return "'" + value + "'::" + d.typeName
}

// Table is a table and its rows. The first column, id, is unique and never NULL.
type Table struct {
	Name    string
	Columns []Column
	Rows    [][]string // of literals
}

// Column is a column of a table.
type Column struct{ Name, Type string }

// Statements create and fill the table.
func (t Table) Statements() []string {
	var columns, rows []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name+" "+c.Type)
	}
	for _, row := range t.Rows {
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}
	statements := []string{"CREATE TABLE " + t.Name + " (" + strings.Join(columns, ", ") + ")"}
	// Several statements give a large table several segments.
	for some := range slices.Chunk(rows, 1100) {
		statements = append(statements, "INSERT INTO "+t.Name+" VALUES "+strings.Join(some, ", "))
	}
	return statements
}

func (g *Generator) makeTables() {
	sizes := []int{pick(g, 0, 1, 1, 2), 2 + g.random.IntN(4), 4 + g.random.IntN(5), 5 + g.random.IntN(8), pick(g, 3, 7, 12, 20, 70)}
	if g.chance(12) {
		sizes[4] = 2100 + g.random.IntN(2500)
	}
	for i, rows := range sizes {
		t := Table{Name: fmt.Sprint("t", i), Columns: []Column{{"id", "INTEGER"}}, Rows: make([][]string, rows)}
		for row := range t.Rows {
			t.Rows[row] = []string{strconv.Itoa(row)}
		}
		kinds := append([]kind{integer, integer, text}, g.kinds(3+g.random.IntN(5))...)
		for at, name := range columnNames(kinds) {
			g.addColumn(&t, name, pick(g, domains[kinds[at]]...))
		}
		g.Tables = append(g.Tables, t)
	}
}

func (g *Generator) addColumn(t *Table, name string, d domain) {
	t.Columns = append(t.Columns, Column{name, d.typeName})
	nulls, distinct := pick(g, 0, 0, 15, 15, 30, 30, 30, 50, 50, 90), min(pick(g, 2, 3, 5, 20, 20), len(d.values))
	for i := range t.Rows {
		value := pick(g, d.values[:distinct]...)
		switch {
		case g.chance(nulls):
			value = "NULL"
		case kind(name[0]) != integer:
			value = "'" + value + "'"
		}
		t.Rows[i] = append(t.Rows[i], value)
	}
}

// columnNames numbers the columns of each kind: i1, i2, s1.
func columnNames(kinds []kind) []string {
	names, seen := make([]string, len(kinds)), map[kind]int{}
	for i, k := range kinds {
		seen[k]++
		names[i] = fmt.Sprintf("%c%d", k, seen[k])
	}
	return names
}
