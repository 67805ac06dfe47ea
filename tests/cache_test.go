package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/volleysql/volley/internal/engine"
)

// settle dates a copy after the tick of the clock in which its file was written. An earlier
// one is right too, but is not trusted by the next statement.
func settle() { time.Sleep(30 * time.Millisecond) }

// isCached asks without computing anything.
func isCached(t *testing.T, db *engine.Database, name string) bool {
	t.Helper()
	return strings.Contains(strings.Join(mustRun(t, db, "EXPLAIN SELECT 1 FROM "+name), "\n"), "cached)")
}

func stagesOf(t *testing.T, db *engine.Database, query string) int {
	t.Helper()
	_, stages, err := interrupt(t.Context(), db, query, 0, func() {})
	if err != nil {
		t.Fatal(err)
	}
	return stages
}

func setCacheLimit(t *testing.T, db *engine.Database, bytes int64) {
	t.Helper()
	mustRun(t, db, fmt.Sprintf("SET cache_limit = '%d'", bytes))
}

func TestCachedViewRunsNoStageOfItsOwn(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, sampleTable+"; CREATE VIEW v AS SELECT a.n, max(b.s) FROM t a JOIN t b ON a.n = b.id GROUP BY 1 ORDER BY 1")
	want, own, tables := mustRun(t, db, "FROM v"), stagesOf(t, db, "FROM v"), db.MemoryInUse()
	expectRows(t, db, "CACHE TABLE v; FROM v", want...)
	for _, step := range []struct {
		script string
		stale  bool
	}{{"CREATE TABLE unrelated (x INT)", false}, {"SET cache_limit = '0'; RESET cache_limit", true}, {"SELECT 1", false}} {
		mustRun(t, db, step.script)
		if stages := stagesOf(t, db, "FROM v"); step.stale && stages <= own || !step.stale && stages != 1 {
			t.Errorf("after %s, reading the view took %d stages, and %d when it was not cached", step.script, stages, own)
		}
	}
	if plan := mustRun(t, db, "EXPLAIN ANALYZE FROM v"); !strings.Contains(strings.Join(plan, "\n"), "cached") {
		t.Errorf("the scan is not marked:\n%s", excerpt(plan))
	}
	for _, end := range []string{"UNCACHE TABLE v", "CACHE TABLE v; DROP VIEW v", "CREATE TEMP VIEW w AS FROM t; CACHE TABLE w", "BEGIN; CREATE VIEW w AS FROM t; CACHE TABLE w; ROLLBACK"} {
		mustRun(t, db, end)
		expectMemory(t, db, tables)
	}
}

func TestCachedFileAgreesWithFile(t *testing.T) {
	for _, rows := range []int{0, 4500} {
		path, reference := save(t, t.TempDir(), salesFile(t, rows)), open(t, engine.Config{})
		setup := fmt.Sprintf(salesTable, rows) + "; CREATE VIEW sales AS FROM " + path
		mustRun(t, reference, setup)
		settle()
		eachConfiguration(t, func(t *testing.T, c configuration) {
			db := open(t, c.Config)
			mustRun(t, db, setup)
			before := db.MemoryInUse()
			mustRun(t, db, "CACHE TABLE "+path)
			size := db.MemoryInUse() - before
			for _, room := range []int64{1 << 30, size / 2} {
				setCacheLimit(t, db, before+room)
				if held := db.MemoryInUse() - before; rows > 0 && (held == 0 || held > room || !isCached(t, db, path)) {
					t.Fatalf("with room for %d of %d bytes, %d are cached", room, size, held)
				}
				for _, query := range salesQueries[:len(salesQueries)-2] { // the joins are slow without rules
					expectRows(t, db, query, mustRun(t, reference, query)...)
				}
			}
			setCacheLimit(t, db, 1<<30)
			mustRun(t, db, "SELECT count(*) FROM sales")
			expectMemory(t, db, before+size)
			mustRun(t, db, "UNCACHE TABLE "+path)
			expectMemory(t, db, before)
		})
	}
}

// Each change keeps the file's size and footer, and some its time of modification too.
func TestCachedFileIsNeverStale(t *testing.T) {
	type row struct {
		N     int64   `parquet:"n,plain"`
		Items []int64 `parquet:"items"` // which cannot be read
	}
	content := func(middle int64) []byte {
		var file bytes.Buffer
		if err := parquet.Write(&file, []row{{N: 0}, {N: middle}, {N: 1000}}); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	db, dir := open(t, engine.Config{}), t.TempDir()
	path, onDisk := save(t, dir, content(1)), filepath.Join(dir, "sales.parquet")
	mustRun(t, db, "CREATE VIEW v AS SELECT sum(n) FROM "+path+"; CACHE TABLE v; CACHE TABLE "+path)
	for middle := int64(2); middle < 50; middle++ {
		if save(t, dir, content(middle)); middle%10 < 2 {
			if err := os.Chtimes(onDisk, time.Time{}, time.Unix(1e9, middle/10)); err != nil {
				t.Fatal(err)
			}
			settle()
		}
		expectRows(t, db, "SELECT (FROM v), sum(n) FROM "+path, fmt.Sprintf("%d | %[1]d", 1000+middle))
	}
	if err := os.Remove(onDisk); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"v", path} {
		_, err := run(t.Context(), db, "SELECT 1 FROM "+name)
		expectFileError(t, db, err)
		mustRun(t, db, "UNCACHE TABLE "+name)
	}
}

func TestEviction(t *testing.T) {
	db := open(t, engine.Config{Threads: 1})
	names := []string{"a", "b", "c"}
	for _, name := range names {
		mustRun(t, db, fmt.Sprintf("CREATE VIEW %s AS SELECT range / 3 AS x FROM range(500000); CACHE TABLE %[1]s", name))
	}
	expectCached := func(want ...string) {
		t.Helper()
		if got := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isCached(t, db, name) }); !slices.Equal(got, want) {
			t.Fatalf("%v are cached, want %v", got, want)
		}
	}
	each := db.MemoryInUse() / 3
	mustRun(t, db, "SELECT max(x) FROM a")
	setCacheLimit(t, db, each*5/2)
	expectCached("a", "c")
	mustRun(t, db, "SELECT max(x) FROM b")
	expectCached("b", "c")

	// A query's own memory presses on the cache, but not on what an open result reads.
	reading := mustStart(t, db, "FROM b")
	mustRun(t, db, "SELECT median(range) FROM range(2000000)")
	expectCached("b")
	mustRun(t, db, "UNCACHE TABLE b")
	if out, err := drain(reading); err != nil || out.rows[len(out.rows)-1] != "166666.33333333334" {
		t.Fatalf("the open result ended with %v after %d rows", err, len(out.rows))
	}
	expectMemory(t, db, 0)

	// What has proved too large is not computed just to be thrown away.
	setCacheLimit(t, db, each/2)
	if stages := stagesOf(t, db, "FROM a LIMIT 0"); stages > 1 {
		t.Errorf("%d stages ran", stages)
	}
}

func TestCachingCanBeCancelled(t *testing.T) {
	db := open(t, engine.Config{})
	mustRun(t, db, "CREATE VIEW v AS FROM "+endless+" WHERE range < 9000 OR hash(range) = 7")
	if _, _, err := interrupt(t.Context(), db, "CACHE TABLE v", 1, db.Close); err == nil {
		t.Error("an endless view was cached")
	}
}

// Every row comes with its negation, so a mixture of two versions would not add up to zero.
func TestCacheUnderConcurrentChange(t *testing.T) {
	db := open(t, engine.Config{Threads: 3})
	mustRun(t, db, "CREATE TABLE t AS SELECT range - 2000 AS n FROM range(4001); CREATE VIEW v AS SELECT n, 'the number ' || n AS s FROM t")
	var sessions sync.WaitGroup
	for _, script := range []string{
		"INSERT INTO t VALUES (5), (-5)", "CACHE TABLE v", "CACHE TABLE v; UNCACHE TABLE v", "SET cache_limit = '1kB'; RESET cache_limit", "SELECT 1", "SELECT 1",
	} {
		sessions.Go(func() {
			for range 40 {
				out, err := run(t.Context(), db, script+"; SELECT sum(n), sum(substr(s, 12)::INT), count(*) - (SELECT count(*) FROM t) FROM v")
				if err != nil || out.rows[0] != "0 | 0 | 0" {
					t.Errorf("after %s: %v, %v", script, out.rows, err)
					return
				}
			}
		})
	}
	sessions.Wait()
}
