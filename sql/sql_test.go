package sql

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/volleysql/volley/internal/sqlerr"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

// A testCase is SQL, a line of four dashes, and the answer. A blank line ends it.
type testCase struct{ sql, want string }

func readCases(tb testing.TB, path string) []testCase {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	var cases []testCase
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n") {
		text, want, _ := strings.Cut(block, "\n----\n")
		cases = append(cases, testCase{text, want})
	}
	return cases
}

func caseFiles(tb testing.TB) []string {
	tb.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no test data: %v", err)
	}
	return paths
}

// answer shows each statement of a script on a line. A query that is only a select list is
// shown as its items, one on each line.
func answer(script string, p printer) string {
	var lines []string
	for parsed, err := range Statements(script) {
		var e *sqlerr.Error
		if errors.As(err, &e) {
			lines = append(lines, fmt.Sprintf("%s: %v", e.Kind, e))
			continue
		}
		lines = append(lines, showStatement(parsed.Statement, p)...)
		if p.detailed {
			lines = append(lines, fmt.Sprintf("text %q", parsed.Text))
		}
		if parsed.Params > 0 {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d parameters %s", parsed.Params, p.show(parsed.ParamNames))))
		}
	}
	return strings.Join(lines, "\n")
}

func showStatement(statement Statement, p printer) (lines []string) {
	if query, ok := statement.(*Query); ok {
		if block, ok := query.Body.(*Select); ok && p.show(query) == p.show(&Query{Body: &Select{Items: block.Items}}) {
			for _, item := range block.Items {
				lines = append(lines, p.show(item))
			}
			return lines
		}
	}
	return []string{p.show(statement)}
}

func TestCases(t *testing.T) {
	for _, path := range caseFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var rewritten []string
			for _, c := range readCases(t, path) {
				got := answer(c.sql, printer{detailed: filepath.Base(path) == "places.txt"})
				rewritten = append(rewritten, c.sql+"\n----\n"+got+"\n")
				if got != c.want && !*update {
					t.Errorf("%s\n got: %s\nwant: %s", c.sql, got, c.want)
				}
			}
			if *update {
				if err := os.WriteFile(path, []byte(strings.Join(rewritten, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	cases := append(readCases(t, "testdata/queries.txt"), readCases(t, "testdata/errors.txt")...)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for _, c := range cases {
				if got := answer(c.sql, printer{}); got != c.want && !*update {
					t.Errorf("%s\n got: %s\nwant: %s", c.sql, got, c.want)
				}
			}
		})
	}
	group.Wait()
}

func TestComplete(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "select 1": false, "select 1;": true, "select 1 ; \n": true, ";": true,
		"select 1; -- done": true, "select 1; /* done */": true, "select 1; /* more": false,
		"select ';": false, `select ";`: false, "select $$;": false, `select E'\';`: false,
		"select 1 -- ;": false, "select 1 /* /* */ ; */": false, "select 1; select 2": false,
		"select 'it''s';": true, `select '\';`: true, "select 0x (;": true,
	} {
		if got := Complete(text); got != want {
			t.Errorf("Complete(%q) = %v", text, got)
		}
	}
}

func TestParseWantsOneStatement(t *testing.T) {
	for text, ok := range map[string]bool{"": false, " ; -- x": false, "begin; commit": false, ";begin;;": true} {
		if _, err := Parse(text); (err == nil) != ok {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func TestInvalidUTF8(t *testing.T) {
	for _, text := range []string{"select '\xff'", "select a\xff", "select \"\xff\"", `select E'\xff'`} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), "UTF-8") {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func kindOf(err error) sqlerr.Kind {
	var e *sqlerr.Error
	if !errors.As(err, &e) {
		return sqlerr.Internal
	}
	return e.Kind
}

// TestSQLLogicTest parses every record that is meant for all engines.
func TestSQLLogicTest(t *testing.T) {
	paths, _ := filepath.Glob("../../shared/sqllogictest/*.test")
	if len(paths) == 0 {
		t.Skip("the sqllogictest corpus is not beside the repository")
	}
	for _, path := range paths {
		for _, record := range readCases(t, path) {
			text, _, _ := strings.Cut(record.sql, "\n----")
			for strings.HasPrefix(text, "skipif") || strings.HasPrefix(text, "#") {
				_, text, _ = strings.Cut(text, "\n")
			}
			header, text, _ := strings.Cut(text, "\n")
			if !strings.HasPrefix(header, "query") && header != "statement ok" || strings.HasPrefix(text, "CREATE INDEX") {
				continue
			}
			if _, err := Parse(text); err != nil {
				t.Errorf("%s\n%v", text, err)
			}
		}
	}
}

func BenchmarkSmallStatement(b *testing.B) {
	for name, text := range map[string]string{
		"select": "SELECT name, sum(price) AS total FROM orders WHERE id = ? AND qty > 5 GROUP BY name",
		"insert": "INSERT INTO orders VALUES (?, 'pencil', 2.50)",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
