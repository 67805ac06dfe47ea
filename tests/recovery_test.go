package tests

import (
	"testing"

	"github.com/volleysql/volley/internal/chaos"
	"github.com/volleysql/volley/internal/engine"
)

// These have one stage each, so every failure is that of a task which is writing.
func TestWritesSurviveTransientErrors(t *testing.T) {
	for _, write := range []string{
		"CREATE TABLE t AS FROM v",
		"CREATE TABLE t (n BIGINT PRIMARY KEY, s VARCHAR); INSERT INTO t FROM v",
		"CREATE VIEW t AS FROM v; CACHE TABLE t",
	} {
		monkey := chaos.New(1, 30, 1<<30)
		db := open(t, engine.Config{Threads: 2, Partitions: 3, Chaos: monkey})
		mustRun(t, db, "CREATE VIEW v AS SELECT range AS n, 'the number ' || range AS s FROM range(400000); "+write)
		if failures, _ := monkey.Harm(); failures == 0 {
			t.Errorf("%s: no task failed", write)
		}
		expectRows(t, db, "SELECT count(*), sum(n), count(*) FILTER (s = 'the number ' || n) FROM t", "400000 | 79999800000 | 400000")
	}
}

func TestStagedQueriesSurviveChaos(t *testing.T) {
	calm, monkey := open(t, engine.Config{}), chaos.New(1, 40, 6)
	db := open(t, engine.Config{Threads: 3, Partitions: 4, Chaos: monkey})
	mustRun(t, calm, sampleTable)
	mustRun(t, db, sampleTable)
	held := db.MemoryInUse()
	for _, query := range stagedQueries {
		for range 3 {
			expectRows(t, db, query, mustRun(t, calm, query)...)
			expectMemory(t, db, held)
		}
	}
	if failures, losses := monkey.Harm(); failures == 0 || losses == 0 {
		t.Errorf("%d tasks failed and %d outputs were lost", failures, losses)
	}
}
