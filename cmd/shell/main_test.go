package main

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if os.Getenv(asShell) != "" {
		main()
	}
	goleak.VerifyTestMain(m)
}

// asShell is the variable that makes the test binary act as the shell.
const asShell = "VOLLEY_TEST_AS_SHELL"

func runShell(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func TestOutput(t *testing.T) {
	for _, c := range []struct{ name, format, sql, want string }{
		{"table", "table", `SELECT * FROM (VALUES (1.5, 'NULL'), (-20, NULL), (NULL, '日本' || chr(27) || chr(10))) t(Price, "a` + "\t" + `b")`, `
┌───────┬────────────┐
│ Price │ a\tb       │
├───────┼────────────┤
│   1.5 │ 'NULL'     │
│ -20.0 │ NULL       │
│  NULL │ 日本\x1b\n │
└───────┴────────────┘
`},
		{"quoting", "csv", `SELECT NULL AS "a,b", '' AS e, 'say "hi"' AS q, 'x' || chr(10) AS n, 0.10 AS d`, `
"a,b",e,q,n,d
,"","say ""hi""","x
",0.10
`},
		{"no rows", "csv", "SELECT 1 AS a WHERE false", "\na\n"},
		{"several", "csv", "CREATE TABLE t (s TEXT); INSERT INTO t VALUES (';');; FROM t; SELECT 2 AS b -- end", "\ns\n;\nb\n2\n"},
		{"nothing to print", "table", "CREATE TABLE t (x INT); INSERT INTO t VALUES (1)", "\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "script.sql")
			if err := os.WriteFile(path, []byte("\ufeff-- comment\r\n"+c.sql+"\r\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, source := range [][]string{{"-c", c.sql}, {"-f", path}, {"--threads", "1"}} {
				status, stdout, stderr := runShell(c.sql, append(source, "--format", c.format)...)
				if status != 0 || stdout != c.want[1:] || stderr != "" {
					t.Errorf("%s: status %d\n%s%s\nwant%s", source[0], status, stdout, stderr, c.want)
				}
			}
		})
	}
}

func TestPipeGetsEveryRow(t *testing.T) {
	for format, frame := range map[string]int{"table": 4, "csv": 1} {
		_, stdout, stderr := runShell("FROM range(5000)", "--format", format)
		if lines := strings.Count(stdout, "\n"); lines != 5000+frame {
			t.Errorf("%s has %d lines; %s", format, lines, stderr)
		}
	}
}

func TestQuotedFieldsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var line []byte
		want := make([]string, 1+r.IntN(3))
		for i := range want {
			for range r.IntN(6) {
				want[i] += string("a\",\n "[r.IntN(5)])
			}
			line = append(quoteField(append(line, want[i]...), len(line), false), ',')
		}
		got, err := csv.NewReader(strings.NewReader(string(line[:len(line)-1]))).Read()
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q was written as %s and read as %q, %v", want, line, got, err)
		}
	}
}

func TestErrorStopsTheScriptAndShowsItsPlace(t *testing.T) {
	status, stdout, stderr := runShell("SELECT 1 AS a;\r\n\tSELECT '日\x1b', nope;\r\nSELECT 2", "--format=csv")
	const place = `
line 2:     SELECT '日\x1b', nope;
                             ^
`
	if status != 1 || stdout != "a\n1\n" || !strings.HasPrefix(stderr, "Error: ") || !strings.HasSuffix(stderr, place) {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestFailures(t *testing.T) {
	for want, args := range map[string][]string{
		"SMALLINT":    {"--format", "csv", "-c", "SELECT CAST(i AS SMALLINT) FROM range(100000) t(i)"},
		`\x1b`:        {"-c", "SELECT CAST(chr(27) AS INT)"},
		"line 1: ...": {"-c", "SELECT " + strings.Repeat("1, ", 100) + ")"},
		"missing.sql": {"-f", "missing.sql"},
		"table and":   {"--format", "xml"},
		"-1":          {"--threads", "-1"},
		"-nope":       {"--nope"},
		`"SELECT 1"`:  {"SELECT 1"},
	} {
		if status, _, stderr := runShell("", args...); status != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%q: status %d, %s; want an error with %q", args, status, stderr, want)
		}
	}
}

func TestHelp(t *testing.T) {
	if status, stdout, _ := runShell("", "--help"); status != 0 || stdout != usage {
		t.Errorf("status %d\n%s", status, stdout)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	_ = reader.Close()
	var stderr strings.Builder
	if status := run([]string{"--format", "csv", "-c", "FROM range(1000000000000)"}, nil, writer, &stderr); status != 0 || stderr.Len() > 0 {
		t.Errorf("status %d, %s", status, &stderr)
	}
}

func TestTour(t *testing.T) {
	t.Chdir("../..")
	status, stdout, stderr := runShell("", "-f", "examples/tour.sql")
	table, plan, _ := strings.Cut(stdout, "┘\n")
	if status != 0 || !strings.Contains(table, "│ Germany     │ Bikes       │     71 │ 116622.00 │") ||
		!strings.HasPrefix(plan, "Stage 0") || !strings.Contains(plan, "\nStage 1") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestCSVReadsBackWithItsRowsOfNulls(t *testing.T) {
	for query, want := range map[string]string{
		"FROM (VALUES (1, 2), (NULL, NULL), (NULL, NULL)) t(a, b)": "n\n3\n",
		"SELECT NULL::INT AS a, NULL::INT AS b":                    "n\n1\n",
	} {
		_, written, _ := runShell("", "--format", "csv", "-c", query)
		path := filepath.Join(t.TempDir(), "out.csv")
		if err := os.WriteFile(path, []byte(written), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, got, stderr := runShell("", "--format", "csv", "-c", "SELECT count(*) AS n FROM '"+path+"'"); got != want {
			t.Errorf("%s: read back %q %s, want %q", query, got, stderr, want)
		}
	}
}
