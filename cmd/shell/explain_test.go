package main

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func explained(t *testing.T, sql string) string {
	t.Helper()
	status, stdout, stderr := runShell("", "-c", sql)
	if status != 0 {
		t.Fatalf("%s: %s", sql, stderr)
	}
	return stdout
}

func TestExplainPrintsDocumentsAsTheyAre(t *testing.T) {
	const query = "SELECT count(*) AS \"a\x1b\u009b\" FROM range(9) WHERE range::TEXT <> '\"\\</script>\x1b[31m\u202e日本\t'"
	for format, ends := range map[string][2]string{
		"text": {"Stage 0: ", "s\n"}, "json": {"{\n", "\n}\n"}, "dot": {"digraph plan {\n", "\n}\n"}, "html": {"<!DOCTYPE html>\n", "</html>\n"},
	} {
		sql := "EXPLAIN (ANALYZE, FORMAT " + format + ") " + query
		out := explained(t, sql)
		unsafe := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }
		if !strings.HasPrefix(out, ends[0]) || !strings.HasSuffix(out, ends[1]) || !strings.Contains(out, "日本") || strings.ContainsFunc(out, unsafe) {
			t.Errorf("%s:\n%s", format, out)
		}
		if format == "json" {
			var plan struct{ SQL string }
			if err := json.Unmarshal([]byte(out), &plan); err != nil || plan.SQL != sql {
				t.Errorf("the statement came back as %q, %v", plan.SQL, err)
			}
		}
	}
}

func TestExplainAnalyzeCountsRows(t *testing.T) {
	for _, prefix := range []string{"EXPLAIN ANALYZE (FORMAT json)", "EXPLAIN (ANALYZE, FORMAT 'JSON')", "EXPLAIN (FORMAT json, ANALYSE true)"} {
		var plan struct {
			Stages []struct {
				Tasks     int
				Actual    struct{ Runs []struct{} }
				Operators []struct{ Actual struct{ Rows int } }
			}
		}
		out := explained(t, prefix+" SELECT range % 7, count(*) FROM range(50000) WHERE range % 2 = 0 GROUP BY 1")
		if err := json.Unmarshal([]byte(out), &plan); err != nil {
			t.Fatal(err)
		}
		first, last := plan.Stages[0], plan.Stages[len(plan.Stages)-1]
		scan, result := first.Operators[len(first.Operators)-1], last.Operators[0]
		if scan.Actual.Rows != 25000 || result.Actual.Rows != 7 || len(first.Actual.Runs) != first.Tasks {
			t.Errorf("%s:\n%s", prefix, out)
		}
	}
}
