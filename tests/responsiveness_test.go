package tests

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	_ "github.com/volleysql/volley"
)

const (
	responseTarget = 50 * time.Millisecond
	tinyTarget     = 100 * time.Microsecond
	busyTarget     = 0.9

	// No two rows of large have the same k, and its values are too far apart to index an array.
	largeTable = `CREATE TABLE large AS SELECT range AS id, range * 2654435761 % 1000000000039 AS k, range % 1000 AS g,
		'item ' || range * 7919 % 10000019 AS s FROM range(12000000)`
	tinyTable = "CREATE TABLE tiny AS SELECT range AS n, 'group ' || range % 5 AS g FROM range(100)"
	tinyQuery = "SELECT g, count(*), sum(n) FROM tiny GROUP BY g"
)

// largeStatements each spend most of their time in the phase that they are named for.
var largeStatements = []struct{ name, text string }{
	{"scan", "SELECT count(*) FROM large WHERE hash(upper(s) || k) = 7"},
	{"aggregate", "SELECT max(n), max(m) FROM (SELECT count(*) AS n, max(id) AS m FROM large GROUP BY k)"},
	{"join-build", "SELECT max(a.id + b.id) FROM large a JOIN large b USING (k)"},
	{"sort", "SELECT id FROM large ORDER BY s, k OFFSET 11999999"},
	{"join-probe", "SELECT max(a.k + b.k) FROM large a JOIN (FROM large WHERE id < 20000) b USING (g)"},
	{"cross-join", "SELECT count(*) FROM (FROM large LIMIT 2000) a, (FROM large LIMIT 100000) b WHERE hash(a.k + b.k) = 7"},
	{"window", "SELECT max(r + t) FROM (SELECT rank() OVER w AS r, max(id) OVER (w ROWS 1000 PRECEDING) AS t FROM large WINDOW w AS (ORDER BY k))"},
	{"median", "SELECT median(k) FROM large"},
	{"grouped-median", "SELECT max(m) FROM (SELECT median(k) AS m FROM large GROUP BY g % 2)"},
	{"distinct", "SELECT count(DISTINCT s) FROM large"},
	{"recursion", "WITH RECURSIVE c (n) AS (SELECT k FROM large WHERE id < 3000000 UNION SELECT n // 64 FROM c) SELECT max(n) FROM c"},
	{"create-table", "CREATE OR REPLACE TABLE made AS FROM large"},
	{"streaming", "SELECT id, s FROM large"},
}

func openDriver(b *testing.B, setup string) *sql.DB {
	b.Helper()
	db, err := sql.Open("volley", "")
	succeed(b, err)
	b.Cleanup(func() { succeed(b, db.Close()) })
	_, err = db.ExecContext(b.Context(), setup)
	succeed(b, err)
	return db
}

func succeed(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

// report prints a figure beside its target, and their ratio. A miss does not fail, since a busy machine can cause it.
func report(b *testing.B, figure, target time.Duration, name string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure.Seconds()*1000, name+"-ms")
	b.ReportMetric(target.Seconds()*1000, "target-ms")
	b.ReportMetric(float64(figure)/float64(target), "of-target")
}

func readTiny(rows *sql.Rows, err error) error {
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var group string
	var count, sum int64
	for rows.Next() {
		if err := rows.Scan(&group, &count, &sum); err != nil {
			return err
		}
	}
	return rows.Err()
}

// BenchmarkResponseBesideLargeQuery sends small queries at a fixed rate, whether or not the last has
// returned, so that a long stall counts for as many queries as it would hold up.
func BenchmarkResponseBesideLargeQuery(b *testing.B) {
	const interval, queries = 5 * time.Millisecond, 400
	db := openDriver(b, largeTable+";"+tinyTable)
	for _, large := range largeStatements[:4] {
		b.Run(large.name, func(b *testing.B) {
			ctx, stop := context.WithCancel(b.Context())
			var load, small sync.WaitGroup
			load.Go(func() {
				for ctx.Err() == nil {
					if _, err := db.ExecContext(ctx, large.text); err != nil && ctx.Err() == nil {
						b.Error(err)
						return
					}
				}
			})
			latencies, started := make([]time.Duration, b.N*queries), time.Now()
			for i := range latencies {
				due := started.Add(time.Duration(i) * interval)
				time.Sleep(time.Until(due))
				small.Go(func() {
					if err := readTiny(db.QueryContext(ctx, tinyQuery)); err != nil {
						b.Error(err)
					}
					latencies[i] = time.Since(due)
				})
			}
			small.Wait()
			stop()
			load.Wait()
			slices.Sort(latencies)
			report(b, latencies[len(latencies)*95/100], responseTarget, "p95")
		})
	}
}

// BenchmarkResponseToCancel cancels each statement at moments spread over its whole run.
func BenchmarkResponseToCancel(b *testing.B) {
	const moments = 16
	db := openDriver(b, largeTable)
	for _, large := range largeStatements {
		b.Run(large.name, func(b *testing.B) {
			var whole time.Duration
			for range 2 { // the first run is slowed by fresh memory
				started := time.Now()
				_, err := db.ExecContext(b.Context(), large.text)
				succeed(b, err)
				whole = time.Since(started)
			}
			steps := b.N * moments
			var worst time.Duration
			var worstAt float64
			for step := range steps {
				share := (float64(step) + 0.5) / float64(steps)
				due := time.Now().Add(time.Duration(share * float64(whole)))
				ctx, stop := context.WithDeadline(b.Context(), due)
				_, err := db.ExecContext(ctx, large.text)
				if late := time.Since(due); late > worst {
					worst, worstAt = late, share
				}
				if ctx.Err() == nil {
					succeed(b, err)
				}
				stop()
			}
			report(b, worst, responseTarget, "worst")
			b.ReportMetric(100*worstAt, "at-%-of-run")
			b.ReportMetric(whole.Seconds(), "run-s")
		})
	}
}

func BenchmarkResponseToTinyQuery(b *testing.B) {
	db := openDriver(b, tinyTable)
	statement, err := db.Prepare(tinyQuery)
	succeed(b, err)
	defer func() { succeed(b, statement.Close()) }()
	measure := func(query func() (*sql.Rows, error)) func(*testing.B) {
		return func(b *testing.B) {
			const queries = 10000
			for range b.N * queries {
				succeed(b, readTiny(query()))
			}
			report(b, b.Elapsed()/time.Duration(b.N*queries), tinyTarget, "mean")
		}
	}
	b.Run("text", measure(func() (*sql.Rows, error) { return db.Query(tinyQuery) }))
	b.Run("prepared", measure(func() (*sql.Rows, error) { return statement.Query() }))
}

// BenchmarkResponseToSkew joins a table in which one key holds half the rows.
func BenchmarkResponseToSkew(b *testing.B) {
	db := openDriver(b, largeTable+"; CREATE TABLE skewed AS SELECT id, CASE WHEN id < 6000000 THEN 0 ELSE k END AS k FROM large")
	for _, join := range []struct{ name, tables string }{
		{"in-probe", "skewed a JOIN (FROM large WHERE id % 3 = 0) b USING (k)"},
		{"in-build", "(FROM skewed WHERE id % 3 = 0) a JOIN large b USING (k)"},
		{"equal-sides", "skewed a FULL JOIN large b USING (k)"},
	} {
		b.Run(join.name, func(b *testing.B) {
			const runs = 5
			var busy float64
			for range b.N * runs {
				var document string
				succeed(b, db.QueryRow("EXPLAIN (ANALYZE, FORMAT json) SELECT max(hash(a.id + b.id)) FROM "+join.tables).Scan(&document))
				busy += shareAllBusy(b, document) / float64(b.N*runs)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*busy, "all-busy-%")
			b.ReportMetric(100*busyTarget, "target-%")
		})
	}
}

// shareAllBusy is the share of an analysed query's time in which every worker had a task.
func shareAllBusy(b *testing.B, document string) float64 {
	type span struct {
		Start time.Duration `json:"start_ns"`
		End   time.Duration `json:"end_ns"`
	}
	var plan struct {
		Threads int
		Actual  struct {
			Elapsed time.Duration `json:"elapsed_ns"`
		}
		Stages []struct {
			Actual struct{ Runs []struct{ Spans []span } }
		}
	}
	succeed(b, json.Unmarshal([]byte(document), &plan))
	type change struct {
		at      time.Duration
		workers int
	}
	var changes []change
	for _, stage := range plan.Stages {
		for _, run := range stage.Actual.Runs {
			for _, s := range run.Spans {
				changes = append(changes, change{s.Start, 1}, change{s.End, -1})
			}
		}
	}
	slices.SortFunc(changes, func(x, y change) int { return cmp.Compare(x.at, y.at) })
	var allBusy, since time.Duration
	busy := 0
	for _, c := range changes {
		if busy >= plan.Threads {
			allBusy += c.at - since
		}
		busy, since = busy+c.workers, c.at
	}
	return float64(allBusy) / float64(plan.Actual.Elapsed)
}
