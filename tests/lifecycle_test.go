package tests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	endless     = "range(1000000000000000)"
	sampleTable = "CREATE TABLE t AS SELECT range AS id, range * 7919 % 20011 AS n, 'some longer text ' || range AS s FROM range(40000)"
)

// endlessStatements each stay in one kind of loop for as long as they are let, in little memory.
var endlessStatements = map[string]string{
	"scan":          "FROM " + endless + " WHERE hash(range) = 7",
	"aggregate":     "SELECT range % 1000, max(range::VARCHAR) FROM " + endless + " GROUP BY 1",
	"join build":    "FROM t JOIN (SELECT DISTINCT range % 10 AS id FROM " + endless + ") USING (id)",
	"join probe":    "SELECT max(s) FROM " + endless + " JOIN t ON range % 50000 = id",
	"nested loops":  "SELECT count(*) FROM t a, t b, t c WHERE hash(a.id + b.id + c.id) = 7",
	"top-n":         "FROM " + endless + " ORDER BY hash(range) LIMIT 5",
	"offset":        "FROM " + endless + " WHERE hash(range) <> 7 OFFSET 900000000000000",
	"subquery":      "SELECT id, (SELECT sum(range % 7) FROM " + endless + ") FROM t",
	"shared":        "WITH c AS MATERIALIZED (SELECT sum(range % 7) FROM " + endless + ") FROM c a, c b",
	"recursion":     "WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c, " + endless + " WHERE hash(n + range) = 7) FROM c",
	"create table":  "CREATE TABLE u AS FROM " + endless + " WHERE range < 9000 OR hash(range) = 7",
	"insert":        "INSERT INTO t SELECT range, 0, 'new' FROM " + endless + " WHERE range < 9000 OR hash(range) = 7",
	"explain stats": "EXPLAIN ANALYZE SELECT sum(range % 7) FROM " + endless,
}

// stagedQueries pass through every kind of exchange, and return one row.
var stagedQueries = map[string]string{
	"aggregate": "SELECT count(*), max(m) FROM (SELECT n, max(upper(s)) AS m, median(id) AS d FROM t GROUP BY n) WHERE d > 0",
	"joins":     "SELECT count(*), max(upper(c.s)) FROM t a JOIN t b ON upper(a.s) = upper(b.s) FULL JOIN t c ON c.id = b.n",
	"sort":      "SELECT id FROM t ORDER BY n, upper(s) OFFSET 39999",
	"window":    "SELECT sum(r * id) FROM (SELECT id, rank() OVER (PARTITION BY n % 5 ORDER BY upper(s)) AS r FROM t)",
	"shared":    "WITH c AS MATERIALIZED (SELECT n, upper(s) AS s FROM t) SELECT count(*) FROM c WHERE s < (SELECT max(s) FROM c)",
	"recursion": "WITH RECURSIVE c (k) AS (SELECT 1::BIGINT UNION SELECT length(upper(s)) + k FROM c JOIN t ON id = k WHERE k < 30) SELECT sum(k) FROM c",
}

// interrupt runs a statement, and calls stop once that many of its stages have started. It also
// returns how many did start.
func interrupt(ctx context.Context, db *engine.Database, text string, stages int, stop func()) (outcome, int, error) {
	ctx, giveUp := context.WithTimeout(ctx, patience)
	session := db.NewSession()
	var watcher sync.WaitGroup
	defer func() {
		giveUp()
		watcher.Wait()
		session.Close()
	}()
	var progress func() []dagscheduler.StageReport
	result, err := start(ctx, session, text, func(report func() []dagscheduler.StageReport) {
		progress = report
		watcher.Go(func() {
			for ctx.Err() == nil {
				if len(report()) >= stages {
					stop()
					return
				}
				time.Sleep(20 * time.Microsecond)
			}
		})
	})
	if err != nil {
		return outcome{}, 0, err
	}
	out, err := drain(result)
	return out, len(progress()), err
}

func isCancelled(err error) bool {
	return hasKind(err, sqlerr.Cancelled) && errors.Is(err, context.Canceled)
}

func TestCancellingEndlessStatements(t *testing.T) {
	for name, text := range endlessStatements {
		t.Run(name, func(t *testing.T) {
			db := open(t, engine.Config{Threads: 2})
			mustRun(t, db, sampleTable)
			tables := db.MemoryInUse()
			for _, delay := range []time.Duration{0, 20 * time.Millisecond} {
				ctx, cancel := context.WithCancel(t.Context())
				_, _, err := interrupt(ctx, db, text, 1, func() { time.Sleep(delay); cancel() })
				if cancel(); !isCancelled(err) {
					t.Fatalf("got %v, want a cancellation", err)
				}
				expectMemory(t, db, tables)
			}
			expectRows(t, db, "CREATE TABLE u AS SELECT count(*) FROM t; FROM u", "40000")
		})
	}
}

// A cancellation may come too late to matter, but must never cut an answer short.
func TestCancellingEachStage(t *testing.T) {
	for name, text := range stagedQueries {
		t.Run(name, func(t *testing.T) {
			db := open(t, engine.Config{Threads: 2, BatchRows: 256})
			mustRun(t, db, sampleTable)
			tables := db.MemoryInUse()
			want, stages, err := interrupt(t.Context(), db, text, 0, func() {})
			if err != nil || stages < 2 {
				t.Fatalf("ran %d stages: %v", stages, err)
			}
			for stage := range stages + 1 {
				ctx, cancel := context.WithCancel(t.Context())
				got, _, err := interrupt(ctx, db, text, stage, cancel)
				if cancel(); !isCancelled(err) && (err != nil || !slices.Equal(got.rows, want.rows)) {
					t.Fatalf("stage %d: got %v, %v; want %v or a cancellation", stage, got.rows, err, want.rows)
				}
				expectMemory(t, db, tables)
			}
		})
	}
}

func TestEndedContextChangesNothing(t *testing.T) {
	db := open(t, engine.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{"SELECT 1", sampleTable} {
		if _, err := run(ctx, db, text); !isCancelled(err) {
			t.Errorf("%s: got %v, want a cancellation", text, err)
		}
		expectMemory(t, db, 0)
	}
}

// sabotage makes the kernel of upper panic on the call at which the returned count falls to zero.
func sabotage(t *testing.T) *atomic.Int64 {
	t.Helper()
	upper, err := function.Resolve(&function.Env{}, "upper", []function.Arg{{Type: columnar.TypeVarchar}})
	if err != nil {
		t.Fatal(err)
	}
	original, calls := *upper, new(atomic.Int64)
	t.Cleanup(func() { *upper = original })
	upper.Kernel = func(out *columnar.Scratch, args []*columnar.Vector) error {
		if calls.Add(-1) == 0 {
			panic("sabotage")
		}
		return original.Kernel(out, args)
	}
	return calls
}

func TestPanicBecomesAnError(t *testing.T) {
	calls := sabotage(t)
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, sampleTable)
	tables := db.MemoryInUse()
	statements := []string{"SELECT upper('folded')", "SELECT upper(s) FROM t", "INSERT INTO t SELECT id, n, upper(s) FROM t"}
	for _, text := range stagedQueries {
		statements = append(statements, text)
	}
	for _, text := range statements {
		calls.Store(1)
		if _, err := run(t.Context(), db, text); !hasKind(err, sqlerr.Internal) || !strings.Contains(err.Error(), "sabotage") {
			t.Errorf("%s: got %v, want an internal error", text, err)
		}
		expectMemory(t, db, tables)
	}
	expectRows(t, db, "SELECT count(*), min(upper(s)) FROM t", "40000 | SOME LONGER TEXT 0")
}

func TestLateErrorFreesEverything(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, sampleTable)
	tables := db.MemoryInUse()
	for _, query := range stagedQueries {
		text := fmt.Sprintf("SELECT error('late ' || x) FROM (%s) q(x)", query)
		if _, err := run(t.Context(), db, text); !hasKind(err, sqlerr.Data) {
			t.Errorf("%s: got %v, want its error", text, err)
		}
		expectMemory(t, db, tables)
	}
	mustRun(t, db, "DROP TABLE t")
	expectMemory(t, db, 0)
}

func TestClosingUnderRunningStatements(t *testing.T) {
	for name, text := range endlessStatements {
		t.Run(name, func(t *testing.T) {
			db := open(t, engine.Config{Threads: 2})
			mustRun(t, db, sampleTable)
			unread := mustStart(t, db, "FROM t, "+endless)
			_, _, err := interrupt(t.Context(), db, text, 1, db.Close)
			_, unreadErr := drain(unread)
			_, laterErr := run(t.Context(), db, "SELECT 1")
			for _, err := range []error{err, unreadErr, laterErr} {
				if !hasKind(err, sqlerr.Cancelled) || !strings.Contains(err.Error(), "closed") {
					t.Errorf("got %v, want to hear that the database is closed", err)
				}
			}
		})
	}
}

// mustStart returns the result of a query of which the first batch has been read.
func mustStart(t *testing.T, db *engine.Database, query string) *engine.Result {
	t.Helper()
	session := db.NewSession()
	t.Cleanup(session.Close)
	result, err := start(t.Context(), session, query, nil)
	if err == nil {
		_, err = result.Next()
	}
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result
}

func TestUnreadResultsBlockNobody(t *testing.T) {
	db := open(t, engine.Config{Threads: 1})
	mustRun(t, db, sampleTable)
	var unread []*engine.Result
	for range 8 {
		unread = append(unread, mustStart(t, db, "FROM "+endless), mustStart(t, db, "FROM t a JOIN t b USING (n) ORDER BY a.s"))
	}
	snapshot := mustStart(t, db, "SELECT s FROM t")
	expectRows(t, db, "INSERT INTO t FROM t; SELECT count(*) FROM t", "80000")
	mustRun(t, db, "DROP TABLE t")
	if rest, err := drain(snapshot); err != nil || len(rest.rows) >= 40000 || rest.rows[len(rest.rows)-1] != "some longer text 39999" {
		t.Errorf("the reader of a dropped table got %d more rows, %v", len(rest.rows), err)
	}
	for _, result := range unread {
		result.Close()
	}
	expectMemory(t, db, 0)
}

func TestEndlessQueryStarvesNobody(t *testing.T) {
	db := open(t, engine.Config{Threads: 1})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := interrupt(ctx, db, endlessStatements["scan"], 1, func() {
		defer cancel()
		if out, err := run(ctx, db, "SELECT sum(range) FROM range(100000)"); err != nil || out.rows[0] != "4999950000" {
			t.Errorf("got %v, %v", out.rows, err)
		}
	})
	if !isCancelled(err) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestLimitEndsAnEndlessSource(t *testing.T) {
	eachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, c.Config)
		expectRows(t, db, "FROM "+endless+" LIMIT 2", "0", "1")
		expectRows(t, db, "SELECT range * 2 FROM "+endless+" WHERE range % 1000 = 1 LIMIT 1 OFFSET 2", "4002")
		expectRows(t, db, "FROM "+endless+" WHERE hash(range) = hash(5::BIGINT) LIMIT 1", "5")
		expectRows(t, db, "SELECT count(*) FROM (FROM "+endless+" JOIN range(3) r(k) ON range % 5 = k LIMIT 5000)", "5000")
		expectRows(t, db, "SELECT count(*) FROM (FROM "+endless+" UNION ALL FROM "+endless+" LIMIT 7)", "7")
		expectRows(t, db, "SELECT EXISTS (FROM "+endless+")", "true")
		expectMemory(t, db, 0)
	})
}

func TestLimitZeroReadsNothing(t *testing.T) {
	expectRows(t, open(t, engine.Config{}), "FROM "+endless+" ORDER BY hash(range) LIMIT 0")
}

// Each insert adds up to zero, so a reader that saw part of one would notice.
func TestReadersSeeWholeInserts(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, "CREATE TABLE t AS SELECT 0::BIGINT AS n")
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 15 {
				out, err := run(t.Context(), db, "INSERT INTO t FROM range(-2500, 2501); SELECT sum(n), count(*) % 5001 FROM t")
				if err != nil || !slices.Equal(out.rows, []string{"0 | 1"}) {
					t.Errorf("got %v, %v", out.rows, err)
				}
			}
		})
	}
	clients.Wait()
	expectRows(t, db, "SELECT count(*) // 5001 FROM t", "60")
}
