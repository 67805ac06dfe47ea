package engine

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// blocked starts a script on a new session, and checks that it waits. It is for use in a bubble.
func blocked(ctx context.Context, t *testing.T, db *Database, script string) <-chan error {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		s := db.NewSession()
		defer s.Close()
		_, err := execute(ctx, s, script)
		done <- err
	}()
	if synctest.Wait(); len(done) > 0 {
		t.Fatalf("%s did not wait, and gave %v", script, <-done)
	}
	return done
}

func TestWritersWaitForTheTransaction(t *testing.T) {
	for end, want := range map[string]string{"COMMIT": "20", "ROLLBACK": "10", "close": "10"} {
		synctest.Test(t, func(t *testing.T) {
			db := open(t, Config{})
			a, reader := db.NewSession(), db.NewSession()
			must(t, a, "CREATE TABLE t AS SELECT 1 AS n; BEGIN; UPDATE t SET n = n + 1")
			done := blocked(t.Context(), t, db, "BEGIN; UPDATE t SET n = n * 10; COMMIT")
			expect(t, reader, "FROM t", "1")
			if end == "close" {
				a.Close()
			} else {
				must(t, a, end)
			}
			if err := <-done; err != nil {
				t.Fatal(err)
			}
			expect(t, reader, "FROM t", want)
		})
	}
}

func TestWaitingEndsWithTheContextOrTheDatabase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, Config{})
		a := db.NewSession()
		must(t, a, "CREATE TEMP TABLE mine AS FROM range(9000); BEGIN; CREATE TABLE t (k BIGINT UNIQUE); INSERT INTO t SELECT -range FROM mine")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := <-blocked(ctx, t, db, "CREATE TABLE u (n INTEGER)"); !isKind(err, sqlerr.Cancelled) || !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v after the deadline", err)
		}
		done := blocked(t.Context(), t, db, "CREATE TABLE u (n INTEGER)")
		db.Close()
		if err := <-done; !errors.Is(err, errClosed) {
			t.Fatalf("got %v after closing", err)
		}
		if _, err := execute(t.Context(), a, "COMMIT"); !errors.Is(err, errClosed) {
			t.Fatalf("COMMIT gave %v after closing", err)
		}
	})
}

// Transfers keep the total, so a reader that sees another has seen half a transaction, and a
// count that falls short has lost an update.
func TestConcurrentTransfers(t *testing.T) {
	const writers, transfers = 4, 40
	db := open(t, Config{Threads: 3})
	s := db.NewSession()
	must(t, s, "CREATE TABLE a AS SELECT 0 AS n; CREATE TABLE b AS SELECT 0 AS n")
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			s := db.NewSession()
			defer s.Close()
			script := "BEGIN; UPDATE a SET n = n + 1; UPDATE b SET n = n - 1; COMMIT"
			if writer%2 == 0 {
				script = strings.Replace(script, ";", "; FROM a;", 1)
			}
			for done := 0; done < transfers; done++ {
				_, err := execute(t.Context(), s, script)
				if err != nil && writer%2 == 0 && strings.Contains(err.Error(), "transaction conflict") {
					_, err = execute(t.Context(), s, "ROLLBACK")
					done--
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	defer group.Wait()
	for range 100 {
		first := must(t, s, "BEGIN; FROM a")
		expect(t, s, "SELECT -n FROM b", first)
		expect(t, s, "COMMIT; SELECT a.n + b.n FROM a, b", "0")
	}
	group.Wait()
	expect(t, s, "FROM a, b", "160 -160")
}

func TestAResultOutlivesItsTransactionAndTable(t *testing.T) {
	s := open(t, Config{}).NewSession()
	must(t, s, "BEGIN; CREATE TABLE t AS FROM range(300000)")
	query, _ := sql.Parse("FROM t")
	result, err := s.Run(t.Context(), Request{Statement: query})
	if err != nil {
		t.Fatal(err)
	}
	must(t, s, "UPDATE t SET range = 0; ROLLBACK; CREATE TABLE u AS SELECT -range FROM range(300000)")
	if rows, err := readRows(result); err != nil || len(rows) != 300000 || rows[299999] != "299999" {
		t.Fatalf("got %d rows and %v", len(rows), err)
	}
}

// cancelAtStage cancels a statement once it has started so many stages.
func cancelAtStage(t *testing.T, s *Session, script string, stage int) error {
	ctx, cancel := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	statement, _ := sql.Parse(script)
	_, err := s.Run(ctx, Request{Statement: statement, Started: func(progress func() []dagscheduler.StageReport) {
		watcher.Go(func() {
			for ctx.Err() == nil && len(progress()) < stage {
				time.Sleep(20 * time.Microsecond)
			}
			cancel()
		})
	}})
	return err
}

func TestACancelledWriteChangesNothing(t *testing.T) {
	db := open(t, Config{Threads: 2})
	s := db.NewSession()
	const state = "SELECT count(*), sum(k), max(s), (SELECT count(*) FROM information_schema.columns) FROM t"
	must(t, s, "CREATE TABLE t (k BIGINT PRIMARY KEY, s VARCHAR); INSERT INTO t SELECT -range, range FROM range(100000)")
	before, cancelled := must(t, s, state), 0
	for _, script := range []string{
		"INSERT INTO t SELECT 1 - k, s FROM t", "UPDATE t SET k = k + 1, s = s || 'x'", "DELETE FROM t WHERE k % 2 = 0", "ALTER TABLE t ADD u UUID DEFAULT uuid()",
	} {
		for stage := range 4 {
			must(t, s, "BEGIN")
			if err := cancelAtStage(t, s, script, stage); err != nil {
				if cancelled++; !errors.Is(err, context.Canceled) {
					t.Fatalf("%s: %v", script, err)
				}
				expect(t, s, state, before)
			}
			must(t, s, "ROLLBACK")
		}
	}
	if cancelled == 0 {
		t.Error("no statement was cancelled")
	}
	if must(t, s, "DROP TABLE t"); db.MemoryInUse() != 0 {
		t.Errorf("%d bytes are in use without a table", db.MemoryInUse())
	}
}

func TestStoredTextHasNoParameters(t *testing.T) {
	s, one := open(t, Config{}).NewSession(), columnar.IntValue(columnar.TypeBigInt, 1)
	if _, err := execute(t.Context(), s, "CREATE TABLE t AS SELECT ? AS n; UPDATE t SET n = n + ?", one); err != nil {
		t.Fatal(err)
	}
	for _, script := range []string{"CREATE VIEW v AS SELECT ?", "CREATE TABLE u (n INTEGER DEFAULT ?)", "ALTER TABLE t ADD m INTEGER DEFAULT $1"} {
		if _, err := execute(t.Context(), s, script, one); err == nil || !strings.Contains(err.Error(), "cannot have parameters") {
			t.Errorf("%s gave %v", script, err)
		}
	}
	expect(t, s, "FROM t", "2")
}
