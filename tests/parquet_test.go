package tests

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
)

type sale struct {
	ID     int64    `parquet:"id,delta"`
	Amount int64    `parquet:"amount,decimal(2:12)"`
	Day    int32    `parquet:"day,date"`
	Store  string   `parquet:"store,dict"`
	Note   *string  `parquet:"note"`
	Score  *float64 `parquet:"score"`
	Paid   bool     `parquet:"paid"`
}

// salesTable makes in SQL the rows that salesFile makes in Go.
const salesTable = `CREATE TABLE memory AS SELECT range AS id, (range * 37 %% 1000 * 0.01)::DECIMAL(12, 2) AS amount,
	DATE '1970-01-01' + (range // 10 - 100)::INTEGER AS day, 'store ' || (range %% 3 + range // 700) AS store,
	CASE WHEN range %% 4 > 0 AND range // 1000 <> 2 THEN 'a note on sale ' || range END AS note,
	CASE WHEN range = 1500 THEN 'nan'::DOUBLE WHEN range %% 9 > 0 THEN range / 4 END AS score, range %% 5 = 0 AS paid FROM range(%d)`

// salesFile has row groups of 1,000 rows, of several pages each. The third has no note at all.
func salesFile(t *testing.T, rows int) []byte {
	t.Helper()
	var file bytes.Buffer
	w := parquet.NewGenericWriter[sale](&file, parquet.MaxRowsPerRowGroup(1000), parquet.PageBufferSize(2000), parquet.Compression(&parquet.Snappy))
	for i := range rows {
		s := sale{ID: int64(i), Amount: int64(i * 37 % 1000), Day: int32(i/10 - 100), Store: fmt.Sprint("store ", i%3+i/700), Paid: i%5 == 0}
		if i%4 > 0 && i/1000 != 2 {
			s.Note = new(fmt.Sprint("a note on sale ", i))
		}
		if i == 1500 {
			s.Score = new(math.NaN())
		} else if i%9 > 0 {
			s.Score = new(float64(i) / 4)
		}
		if _, err := w.Write([]sale{s}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// save writes a file and returns its path as a SQL string.
func save(t *testing.T, dir string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, "sales.parquet")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return "'" + strings.ReplaceAll(path, "'", "''") + "'"
}

var salesQueries = []string{
	"FROM sales ORDER BY id",
	"FROM sales LIMIT 3 OFFSET 999",
	"SELECT count(*) FROM sales",
	"SELECT count(note), min(note), max(score), min(day), sum(amount), count(DISTINCT store) FROM sales",
	"FROM sales WHERE id IN (0, 999, 1000, 4499, 4500) ORDER BY id",
	"SELECT note, store FROM sales WHERE id % 611 = 1 ORDER BY id",
	"SELECT count(*) FROM sales WHERE id < 0",
	"SELECT count(*) FROM sales WHERE day <= DATE '1970-01-01'",
	"SELECT count(*) FROM sales WHERE year(day) = 1969 OR amount = 9.99",
	"SELECT count(*) FROM sales WHERE amount > 9.985",
	"SELECT count(*) FROM sales WHERE note IS NULL",
	"SELECT count(*) FROM sales WHERE note IS DISTINCT FROM 'a note on sale 1'",
	"SELECT count(*) FROM sales WHERE note LIKE '%99' AND NOT paid",
	"SELECT id FROM sales WHERE score > 1e9",
	"SELECT id FROM sales WHERE score = 'nan'::DOUBLE",
	"SELECT id FROM sales ORDER BY score DESC, id LIMIT 3",
	"SELECT id FROM sales ORDER BY note NULLS FIRST, id DESC LIMIT 3",
	"SELECT sum(id) FROM sales WHERE store = 'store 4'",
	"SELECT store, paid, count(*), sum(amount), max(note) FROM sales GROUP BY ALL ORDER BY ALL",
	"SELECT DISTINCT store, dense_rank() OVER (ORDER BY store DESC) FROM sales ORDER BY 1",
	"SELECT count(*), max(a.note) FROM sales a JOIN sales b USING (store) WHERE b.id IN (5, 4000)",
	"SELECT count(*), count(b.id) FROM memory a LEFT JOIN sales b USING (note)",
}

func TestFileAgreesWithTable(t *testing.T) {
	for _, rows := range []int{0, 4500} {
		path, table := save(t, t.TempDir(), salesFile(t, rows)), fmt.Sprintf(salesTable, rows)
		t.Run(fmt.Sprint(rows, " rows"), func(t *testing.T) {
			reference := open(t, engine.Config{Threads: 1, MinimalRules: true})
			mustRun(t, reference, table+"; CREATE VIEW sales AS FROM memory")
			want := make([][]string, len(salesQueries))
			for i, query := range salesQueries {
				want[i] = mustRun(t, reference, query)
			}
			eachConfiguration(t, func(t *testing.T, c configuration) {
				db := open(t, c.Config)
				mustRun(t, db, table+"; CREATE VIEW sales AS FROM "+path)
				for i, query := range salesQueries {
					expectRows(t, db, query, want[i]...)
				}
				expectRows(t, db, "CREATE TABLE loaded AS FROM read_parquet("+path+"); FROM loaded", want[0]...)
			})
		})
	}
}

func TestViewFollowsItsFile(t *testing.T) {
	db, dir := open(t, engine.Config{}), t.TempDir()
	expectRows(t, db, "CREATE VIEW v AS FROM "+save(t, dir, salesFile(t, 10))+"; SELECT max(id) FROM v", "9")
	save(t, dir, salesFile(t, 20))
	expectRows(t, db, "SELECT max(id) FROM v", "19")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	_, err := run(t.Context(), db, "FROM v")
	expectFileError(t, db, err)
}

func expectFileError(t *testing.T, db *engine.Database, err error) {
	t.Helper()
	if !hasKind(err, sqlerr.File) || !strings.Contains(err.Error(), "sales.parquet") {
		t.Errorf("got %v, want an error that names the file", err)
	}
	expectMemory(t, db, 0)
}

func TestTruncatedFile(t *testing.T) {
	db, dir, file := open(t, engine.Config{}), t.TempDir(), salesFile(t, 2500)
	half := len(file) / 2
	for _, content := range [][]byte{nil, file[:4], file[:half], file[:len(file)-1], file[half:], []byte("id,amount\n1,2.50\n3,4.00\n")} {
		_, err := run(t.Context(), db, "FROM "+save(t, dir, content))
		expectFileError(t, db, err)
	}
}

func TestFileTruncatedWhileRead(t *testing.T) {
	db, dir := open(t, engine.Config{Threads: 1, BatchRows: 10}), t.TempDir()
	result := mustStart(t, db, "FROM "+save(t, dir, salesFile(t, 20000)))
	save(t, dir, nil)
	_, err := drain(result)
	expectFileError(t, db, err)
}

// Not all damage can be noticed, but none may cause a panic or a leak.
func TestDamagedFile(t *testing.T) {
	db, dir, file := open(t, engine.Config{Threads: 2}), t.TempDir(), salesFile(t, 2500)
	random, noticed := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		damaged, at := slices.Clone(file), random.IntN(len(file))
		damaged[at] ^= byte(1 + random.IntN(255))
		_, err := run(t.Context(), db, "SELECT store, max(note), max(amount), max(day), max(score), max(id) FROM "+save(t, dir, damaged)+" WHERE NOT paid GROUP BY 1")
		if hasKind(err, sqlerr.Internal) {
			t.Errorf("byte %d: %v", at, err)
		} else if hasKind(err, sqlerr.File) {
			noticed++
			expectFileError(t, db, err)
		}
		expectMemory(t, db, 0)
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}
