package main

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary serve as its own worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == workerCommand {
		main()
		return
	}
	m.Run()
}

// Ties are looked for only when answers differ, so make sure here that it works
// for every query, and that DuckDB's own answer fits what is found.
func TestTiesOfEveryQuery(t *testing.T) {
	for name, w := range workloads {
		t.Run(name, func(t *testing.T) {
			db := openDuck(t, must(w.files(t.Context(), t.TempDir(), 0.01))(t))
			for _, q := range must(w.queries(t.Context(), db))(t) {
				want := ask(t, db, q.text)
				ties, err := findTies(t.Context(), db, q.text, want)
				if err != nil {
					t.Errorf("query %v: %v", q, err)
					continue
				}
				rest := want.Rows
				for _, tie := range ties {
					if i := tie.firstStranger(rest[:tie.places]); i >= 0 {
						t.Errorf("query %v: %v is not in its tie", q, rest[i])
					}
					rest = rest[tie.places:]
				}
				if len(rest) > 0 {
					t.Errorf("query %v: %d rows are in no tie", q, len(rest))
				}
			}
		})
	}
}

func TestFailuresDoNotEndTheRun(t *testing.T) {
	o := must(parseOptions("bench", []string{"-engine", "duckdb", "-runs", "2", "-data", t.TempDir()}))(t)
	o.workload.setup = func(float64) string { return "CREATE TABLE t AS FROM range(100) r(i)" }
	o.workload.queries = func(context.Context, *database) ([]query, error) {
		return splitTitled("-- unknown\nSELECT j FROM t\n-- differs\nSELECT random()\n-- shuffled\nFROM (FROM t ORDER BY random())"), nil
	}
	var out strings.Builder
	if err := compareEngines(t.Context(), o, &out); err == nil {
		t.Error("no error")
	}
	for text, want := range map[string]int{"FAILED": 4, "wrong answer": 2, "1 of 3 answers agree": 2, "duckdb compressed": 1, ": met": 0} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q appears %d times, want %d, in\n%s", text, got, want, &out)
		}
	}
}

func TestWorkerIsReplaced(t *testing.T) {
	c := &contender{job: job{Config: config{Engine: duckPlain, Threads: 1}}, timeout: time.Minute}
	for name, fail := range map[string]func() error{
		"crash": func() error {
			c.kill()
			_, err := c.query(t.Context(), "SELECT sum(i) FROM range(1e15::BIGINT) r(i)")
			return err
		},
		"hang": func() error {
			defer func(usual time.Duration) { c.timeout = usual }(c.timeout)
			c.timeout = 10 * time.Millisecond
			_, err := c.query(t.Context(), "SELECT sum(i) FROM range(1e15::BIGINT) r(i)")
			return err
		},
	} {
		if err := c.ready(t.Context()); err != nil {
			t.Fatal(err)
		}
		if fail() == nil {
			t.Errorf("a %s is not reported", name)
		}
		if r := must(c.query(t.Context(), "SELECT 42"))(t); r.Answer.Rows[0][0].Text != "42" {
			t.Errorf("after a %s the answer is %v", name, r.Answer.Rows)
		}
	}
	if err := c.stop(); err != nil {
		t.Error(err)
	}
}
