package tests

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// inEmptyFolder makes a new folder the working directory, and returns a database.
func inEmptyFolder(t *testing.T) *engine.Database {
	t.Helper()
	t.Chdir(t.TempDir())
	return open(t, engine.Config{Threads: 2})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// putColumn writes a Parquet file with the one column x.
func putColumn[T any](t *testing.T, path string, node parquet.Node, values ...T) {
	t.Helper()
	var file bytes.Buffer
	w := parquet.NewWriter(&file, parquet.NewSchema("", parquet.Group{"x": node}))
	for _, v := range values {
		_, err := w.WriteRows([]parquet.Row{{parquet.ValueOf(v).Level(0, 0, 0)}})
		must(t, err)
	}
	must(t, w.Close())
	putFile(t, path, file.String())
}

func expectFailure(t *testing.T, db *engine.Database, query string, parts ...string) {
	t.Helper()
	_, err := run(t.Context(), db, query)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: got %v, want an error with %s", query, err, part)
		}
	}
}

// There are more files than stay open, and the last has only a column of another type.
func TestFilesAgreeWithTable(t *testing.T) {
	t.Chdir(t.TempDir())
	reference := open(t, engine.Config{Threads: 1})
	var parts []string
	for i, rows := range []int{1600, 0, 3, 70, 2100, 800} {
		putFile(t, fmt.Sprint(i, ".parquet"), string(salesFile(t, rows)))
		parts = append(parts, fmt.Sprintf("FROM '%d.parquet'", i))
	}
	must(t, parquet.WriteFile("6.parquet", []struct{ ID int32 }{{7}}))
	mustRun(t, reference, "CREATE TABLE sales AS "+strings.Join(parts, " UNION ALL ")+"; INSERT INTO sales (id) VALUES (7)")
	eachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, c.Config)
		mustRun(t, db, "CREATE VIEW sales AS FROM '*.parquet'")
		for _, query := range salesQueries[:len(salesQueries)-2] { // the joins are slow without rules
			expectRows(t, db, query, mustRun(t, reference, query)...)
		}
	})
}

func TestTypesWidenExactly(t *testing.T) {
	db := inEmptyFolder(t)
	putColumn(t, "int", parquet.Int(32), int32(1<<24+1))
	putColumn(t, "long", parquet.Int(64), int64(-5))
	putColumn(t, "huge", parquet.Int(64), int64(1<<53+1))
	putColumn(t, "float", parquet.Leaf(parquet.FloatType), float32(0.5))
	putColumn(t, "cents", parquet.Decimal(2, 18, parquet.Int64Type), int64(125))
	putColumn(t, "fine", parquet.Decimal(17, 18, parquet.Int64Type), int64(1e17+1))
	putColumn(t, "date", parquet.Date(), int32(1))
	putColumn(t, "clock", parquet.TimestampAdjusted(parquet.Microsecond, false), int64(1e6))
	putColumn(t, "instant", parquet.Timestamp(parquet.Microsecond), int64(1e6))
	putColumn(t, "text", parquet.String(), "1")
	for _, c := range []struct{ a, b, typ, first, second string }{
		{"int", "long", "BIGINT", "16777217", "-5"},
		{"int", "float", "DOUBLE", "16777217.0", "0.5"},
		{"float", "long", "DOUBLE", "0.5", "-5.0"},
		{"cents", "float", "DOUBLE", "1.25", "0.5"},
		{"huge", "cents", "DECIMAL(21,2)", "9007199254740993.00", "1.25"},
		{"cents", "fine", "DECIMAL(33,17)", "1.25000000000000000", "1.00000000000000001"},
		{"date", "clock", "TIMESTAMP", "1970-01-02 00:00:00", "1970-01-01 00:00:01"},
	} {
		from := fmt.Sprintf(" FROM read_parquet(['%s', '%s'])", c.a, c.b)
		expectRows(t, db, "SELECT typeof(x), x"+from, c.typ+" | "+c.first, c.typ+" | "+c.second)
		for _, value := range []string{c.first, c.second} { // which the statistics must not rule out
			expectRows(t, db, "SELECT x"+from+" WHERE x = '"+value+"'", value)
		}
	}
	for _, pair := range [][2]string{{"huge", "float"}, {"float", "fine"}, {"int", "text"}, {"clock", "instant"}, {"date", "long"}} {
		from := fmt.Sprintf(" FROM read_parquet(['%s', '%s'])", pair[0], pair[1])
		expectFailure(t, db, "SELECT x"+from, `column "x"`, `"`+pair[0]+`"`, `"`+pair[1]+`"`)
		expectRows(t, db, "SELECT count(*)"+from, "2")
	}
	// Rounded bounds would rule the value out.
	expectFailure(t, db, "FROM read_parquet(['huge', 'float']) WHERE x > 9007199254740992", "9007199254740993")
}

func TestPathsAreFound(t *testing.T) {
	db := inEmptyFolder(t)
	for i, path := range []string{"d/b.csv", "d/a/z.csv", "d/_c.csv", "d/[b].csv", "d/.hidden/e.csv"} {
		putFile(t, path, fmt.Sprintf("n\n%d\n", i))
	}
	expectRows(t, db, "FROM 'd/[b].csv'", "3")
	expectRows(t, db, "FROM 'd/[!_[].csv'", "0")
	expectRows(t, db, "FROM read_csv(['d/b.csv', 'd/a'])", "0", "1")
	if err := os.Symlink("..", "d/a/loop"); err != nil {
		t.Log("no link leads in a circle:", err)
	}
	for _, path := range []string{"d", "d/", "d/**", "**/*.csv", "d/**/**/*.csv"} {
		if strings.Count(path, "**") == 2 {
			must(t, os.RemoveAll("d/a/loop"))
		}
		expectRows(t, db, "FROM '"+path+"'", "3", "2", "1", "0")
	}
	putFile(t, "empty/_SUCCESS", "")
	expectFailure(t, db, "FROM 'empty'", "holds no files")
	putFile(t, "rows.NDJSON.gz", "")
	expectFailure(t, db, "FROM 'rows.NDJSON.gz'", "reading JSON files is not supported")

	statement, err := sql.Parse("SELECT sum(n) FROM read_csv([?, 'd/_c.csv'], header = ?)")
	must(t, err)
	session := db.NewSession()
	defer session.Close()
	result, err := session.Run(t.Context(), engine.Request{Statement: statement, Args: []columnar.Value{columnar.TextValue("d/a"), columnar.BoolValue(true)}})
	must(t, err)
	if out, err := drain(result); err != nil || out.rows[0] != "3" {
		t.Errorf("with parameters: got %v, %v", out.rows, err)
	}
}

func TestCompressedFiles(t *testing.T) {
	db := inEmptyFolder(t)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte("n,s\n1,one\n"))
	must(t, err)
	must(t, w.Close())
	putFile(t, "a.CSV.GZ", zipped.String())
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	putFile(t, "b.tsv.zst", string(encoder.EncodeAll([]byte("s\tn\ntwo\t2\n"), nil)))
	expectRows(t, db, "FROM '.'", "1 | one", "2 | two")
}

func TestFoldersPrune(t *testing.T) {
	db := inEmptyFolder(t)
	for day := 1; day <= 9; day++ {
		putColumn(t, fmt.Sprintf("t/day=2025-01-0%d/x=0/part.parquet", day), parquet.Int(64), int64(day))
	}
	query := "SELECT x, typeof(day) FROM 't' WHERE day > DATE '2025-01-07'"
	expectRows(t, db, query, "8 | DATE", "9 | DATE") // the file's own x counts, not its folder's
	plan := strings.Join(mustRun(t, db, "EXPLAIN ANALYZE "+query), "\n")
	if !strings.Contains(plan, "7 of 9") {
		t.Errorf("seven files should be pruned:\n%s", plan)
	}
}

func TestManySmallFiles(t *testing.T) {
	const count = 5000
	db := inEmptyFolder(t)
	putColumn(t, "seed", parquet.Int(64), int64(1), int64(2))
	seed, err := os.ReadFile("seed")
	must(t, err)
	for i := range count {
		putFile(t, fmt.Sprintf("p/k=%d/%d.parquet", i%10, i), string(seed))
		if i < count/10 {
			putFile(t, fmt.Sprintf("c/%d.csv", i), fmt.Sprintf("x\n%d\n", i))
		}
	}
	expectRows(t, db, "SELECT count(*), sum(x * k) FROM 'p'", fmt.Sprint(2*count, " | ", 3*45*count/10))
	expectRows(t, db, "SELECT count(DISTINCT x) FROM 'c'", fmt.Sprint(count/10))

	before, err := os.ReadDir("/dev/fd")
	if err != nil {
		t.Skip("open files cannot be counted here:", err)
	}
	result := mustStart(t, db, "FROM 'p' UNION ALL SELECT x, x FROM 'c'")
	defer result.Close()
	for range count / 2 {
		_, err := result.Next()
		must(t, err)
	}
	if during, _ := os.ReadDir("/dev/fd"); len(during) > len(before)+16 {
		t.Errorf("%d files are open", len(during)-len(before))
	}
}

func TestFileChangedBeforeItsTurn(t *testing.T) {
	db := inEmptyFolder(t)
	for i := range 200 {
		putColumn(t, fmt.Sprintf("%03d.parquet", i), parquet.Int(64), int64(i))
	}
	result := mustStart(t, db, "FROM '*.parquet'")
	putColumn(t, "199.parquet", parquet.String(), "other")
	if _, err := drain(result); err == nil || !strings.Contains(err.Error(), `"199.parquet" changed`) {
		t.Errorf("got %v, want to hear of the change", err)
	}
	expectMemory(t, db, 0)
}

func TestCachedFilesAreNeverStale(t *testing.T) {
	db := inEmptyFolder(t)
	putFile(t, "d/k=1/a.csv", "n\n10\n")
	mustRun(t, db, "CREATE VIEW v AS SELECT sum(n * k) FROM read_csv('d/*/*.csv', header = true); CACHE TABLE v; CACHE TABLE 'd'")
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { putFile(t, "d/k=2/b.csv", "n\n100\n") }, "210"},
		{func() { // nothing but the time of change tells
			info, err := os.Stat("d/k=2/b.csv")
			must(t, err)
			putFile(t, "d/k=2/b.csv", "n\n0.5\n")
			must(t, os.Chtimes("d/k=2/b.csv", info.ModTime(), info.ModTime()))
		}, "11.0"},
		{func() { must(t, os.Rename("d/k=2", "d/k=4")) }, "12.0"},
		{func() { must(t, os.Remove("d/k=4/b.csv")) }, "10"},
	} {
		step.change()
		for range 2 {
			expectRows(t, db, "SELECT (FROM v), sum(n * k) FROM 'd'", step.want+" | "+step.want)
			settle()
		}
		if !isCached(t, db, "'d'") || !isCached(t, db, "v") {
			t.Errorf("the rows that make %s are not cached", step.want)
		}
	}
}

func TestSurveyIsRememberedAndCancellable(t *testing.T) {
	db := inEmptyFolder(t)
	putFile(t, "a.csv", "n\n"+strings.Repeat("1\n", 1<<20))
	settle()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := run(ctx, db, "DESCRIBE 'a.csv'"); !hasKind(err, sqlerr.Cancelled) {
		t.Errorf("got %v, want cancellation", err)
	}
	expectMemory(t, db, 0)
	if first, second := stagesOf(t, db, "DESCRIBE 'a.csv'"), stagesOf(t, db, "DESCRIBE 'a.csv'"); second >= first {
		t.Errorf("the first statement took %d stages, and the second %d", first, second)
	}
}
