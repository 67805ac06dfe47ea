package tests

import (
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
)

// list joins n copies of pattern, in each of which # stands for its number.
func list(n int, pattern, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i))
	}
	return strings.Join(items, separator)
}

func nest(depth int, before, core, after string) string {
	return strings.Repeat(before, depth) + core + strings.Repeat(after, depth)
}

func TestLargeStatements(t *testing.T) {
	const numbers = "CREATE TABLE t AS SELECT range AS n FROM range(100); "
	wide := "CREATE TABLE w AS SELECT " + list(2000, "range + # AS c#", ", ") + " FROM range(3); "
	cases := []struct{ name, script, want string }{
		{"integers in a list", "SELECT count(*) FROM range(100000) WHERE range IN (" + list(60000, "#0", ", ") + ")", "10000"},
		{"strings in a list", "SELECT count(*) FROM range(70000) WHERE 'k' || range NOT IN (" + list(60000, "'k#'", ", ") + ")", "10000"},
		{"rows of values", "SELECT count(*), sum(n), max(s) FROM (VALUES " + list(20000, "(#, 's#')", ", ") + ") v(n, s)", "20000 | 199990000 | s9999"},
		{"union all", "SELECT sum(n) FROM (" + list(1000, "SELECT # AS n", " UNION ALL ") + ")", "499500"},
		{"union", numbers + "SELECT count(*) FROM (" + list(1000, "SELECT n + # FROM t", " UNION ") + ")", "1099"},
		{"columns", wide + "FROM w ORDER BY c1999 LIMIT 1", list(2000, "#", " | ")},
		{"aggregates", wide + "SELECT " + list(2000, "min(c#)", ", ") + " FROM w", list(2000, "#", " | ")},
		{"keys", wide + "SELECT count(*) FROM (SELECT DISTINCT * FROM w) NATURAL JOIN w", "3"},
		{"alternatives", numbers + "SELECT count(*) FROM t WHERE " + list(5000, "n = #0", " OR "), "10"},
		{"conditions", numbers + "SELECT count(*) FROM t WHERE " + list(5000, "n <> #0", " AND "), "90"},
		{"case arms", numbers + "SELECT sum(CASE " + list(3000, "WHEN n * 30 = # THEN #", " ") + " END) FROM t", "148500"},
		{"terms", numbers + "SELECT max(" + list(900, "n", " + ") + ") FROM t", "89100"},
		{"joins", numbers + "SELECT count(*) FROM t, " + list(63, "t t#", ", ") + " WHERE " + list(63, "t#.n = t.n", " AND "), "100"},
		{"scalar subqueries", numbers + "SELECT " + list(200, "(SELECT min(n) + # FROM t)", ", "), list(200, "#", " | ")},
		{"nested tables", numbers + "SELECT max(n) FROM " + nest(200, "(SELECT n + 1 AS n FROM ", "t", ")"), "299"},
		// Written out in full, each of these would double in size at every level.
		{"doubling expressions", numbers + "SELECT count(*) FROM " + nest(50, "(SELECT n + n AS n FROM ", "t", ")") + " WHERE n > 0", "99"},
		{"doubling CTEs", numbers + nest(40, "WITH c AS (", "SELECT max(n) AS n FROM t", ") SELECT a.n FROM c a JOIN c b USING (n)"), "99"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { expectRows(t, open(t, engine.Config{}), c.script, c.want) })
	}
}

// A Go stack that overflows ends the program, so depth has to be refused beforehand.
func TestExcessiveDepthIsRefused(t *testing.T) {
	db := open(t, engine.Config{})
	for _, query := range []string{
		"SELECT " + nest(100000, "(", "1", ")"),
		"SELECT " + nest(100000, "abs(", "1", ")"),
		"SELECT " + list(100000, "1", " + "),
		"FROM " + nest(100000, "(FROM ", "range(1)", ")"),
	} {
		if _, err := run(t.Context(), db, query); !hasKind(err, sqlerr.Limit) {
			t.Errorf("%.40s: got %v, want a limit", query, err)
		}
	}
}
