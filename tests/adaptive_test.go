package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/engine"
)

// TestAdaptiveDecisions checks that measured facts, not estimates, shape what runs.
func TestAdaptiveDecisions(t *testing.T) {
	const setup = `
		CREATE TABLE facts AS SELECT range AS id, CASE WHEN range % 2 = 0 THEN 7 ELSE range END AS skewed FROM range(200000);
		CREATE TABLE dims AS SELECT range AS dense, range * 1000 AS spread, hash(range)::VARCHAR AS word FROM range(3000)`
	ordinary, small := engine.Config{Threads: 2}, engine.Config{Threads: 2, Partitions: 4, BatchRows: 64}
	for _, c := range []struct {
		name   string
		config engine.Config
		query  string
		answer string
		shows  []string
	}{
		{"dense keys", ordinary, "SELECT count(*) FROM facts JOIN dims ON id = dense", "3000", []string{"unique keys, became one shared array"}},
		{"spread keys", ordinary, "SELECT count(*) FROM facts JOIN dims ON id = spread", "200", []string{"shared ranked bitmap"}},
		{"text keys", ordinary, "SELECT count(*) FROM facts JOIN dims ON hash(id)::VARCHAR = word", "3000", []string{"shared hash table"}},
		{"inequality", ordinary, "SELECT count(*) FROM facts JOIN dims ON id < dense", "4498500", []string{"shared sorted index"}},
		{"band beside a condition", ordinary, "SELECT count(*) FROM facts JOIN dims ON dense BETWEEN id AND id + 1 AND skewed <> spread", "5999", []string{"shared sorted index"}},
		{"skew", small, "SELECT count(*) FROM facts JOIN dims ON skewed = dense", "101500", []string{"too many for one table", "1 split for skew"}},
		{"small buckets", ordinary, "SELECT count(*) FROM (SELECT DISTINCT skewed FROM facts)", "100000", []string{"merged 64 partitions"}},
		{
			"empty side", ordinary,
			"SELECT count(*) FROM (SELECT skewed, count(*) FROM facts GROUP BY 1) JOIN (FROM dims WHERE word = '') ON skewed = dense", "0",
			[]string{"the other is not read", "hash by skewed of"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := open(t, c.config)
			mustRun(t, db, setup)
			expectRows(t, db, c.query, c.answer)
			plan := strings.Join(mustRun(t, db, "EXPLAIN (ANALYZE, FORMAT json) "+c.query), "\n")
			for _, want := range c.shows {
				if !strings.Contains(plan, want) {
					t.Errorf("the plan lacks %q:\n%s", want, plan)
				}
			}
		})
	}
}

func TestEqualExchangesRunOnce(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, "CREATE TABLE t AS SELECT range % 10 AS k, range AS x FROM range(1000)")
	for _, c := range []struct {
		other string
		scans int
	}{
		{"quantile_disc(x, 0.5)", 1},
		{"quantile_disc(x, 0.9)", 2},
		{"quantile_disc(x + floor(random())::BIGINT, 0.5)", 2},
	} {
		query := "EXPLAIN FROM (SELECT k, quantile_disc(x, 0.5) AS m FROM t GROUP BY k) a JOIN (SELECT k, " + c.other + " AS m FROM t GROUP BY k) b ON a.k = b.k + 1"
		plan := strings.Join(mustRun(t, db, query), "\n")
		if got := strings.Count(plan, "Scan t"); got != c.scans {
			t.Errorf("beside %s, t is scanned %d times, want %d:\n%s", c.other, got, c.scans, plan)
		}
	}
}

// The cast overflows in every partition but the first, so reading one of them would fail.
func TestLimitLeavesLaterPartitionsUnread(t *testing.T) {
	db := open(t, engine.Config{Threads: 1})
	expectRows(t, db, "SELECT count(x) FROM (SELECT range::SMALLINT AS x FROM range(10000000) LIMIT 5)", "5")
}

func TestFalseConditionReadsNothing(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	expectRows(t, db, "SELECT count(*) FROM (SELECT DISTINCT range::SMALLINT FROM range(100000) LIMIT 3) WHERE 1 = 0", "0")
}

func TestCommaJoinOfManyTablesHasNoCrossProduct(t *testing.T) {
	const tables = 150
	db := open(t, engine.Config{Threads: 2})
	mustRun(t, db, "CREATE TABLE t AS FROM range(100) r(i)")
	from, where := []string{"t t0"}, []string{}
	for i := 1; i < tables; i++ {
		from, where = append(from, fmt.Sprint("t t", i)), append(where, fmt.Sprintf("t%d.i = t%d.i", i-1, tables-1))
	}
	query := "SELECT count(*) FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(where, " AND ")
	if strings.Contains(strings.Join(mustRun(t, db, "EXPLAIN "+query), "\n"), "Nested-loop") {
		t.Fatal("the plan has a cross product")
	}
	expectRows(t, db, query, "100")
}

func TestLimitStopsAnEndlessRecursion(t *testing.T) {
	db := open(t, engine.Config{Threads: 2})
	expectRows(t, db, "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n * 2 FROM r LIMIT 1 OFFSET 3", "8")
}
