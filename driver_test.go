package volley_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/volleysql/volley"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Neither of these ends within a test's lifetime. The first yields no row until then.
const (
	endlessSum  = "SELECT sum(i % 7) FROM range(1000000000000) t(i)"
	endlessRows = "SELECT i FROM range(1000000000000) t(i)"
)

func open(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sql.Open("volley", "?threads=2")
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// querier is a sql.DB, sql.Conn or sql.Tx.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func exec(t testing.TB, q querier, script string, args ...any) int64 {
	t.Helper()
	result, err := q.ExecContext(t.Context(), script, args...)
	check(t, err)
	n, err := result.RowsAffected()
	check(t, err)
	return n
}

func query(t testing.TB, q querier, script string) *sql.Rows {
	t.Helper()
	rows, err := q.QueryContext(t.Context(), script)
	check(t, err)
	t.Cleanup(func() { check(t, rows.Close()) })
	return rows
}

func wantValue(t *testing.T, q querier, want any, script string, args ...any) {
	t.Helper()
	var got any
	if err := q.QueryRowContext(t.Context(), script, args...).Scan(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s %v: got %#v, %v; want %#v", script, args, got, err, want)
	}
}

func wantError(t *testing.T, err error, kind volley.ErrorKind, text string) {
	t.Helper()
	var e *volley.Error
	if !errors.As(err, &e) || e.Kind != kind || !strings.Contains(e.Error(), text) {
		t.Errorf("got %v; want an error of the kind %v that says %q", err, kind, text)
	}
}

func TestDataSourceNames(t *testing.T) {
	for dsn, text := range map[string]string{"sales.db": "sales.db", ":memory:": ":memory:", "?memory_limit=1GB": "memory_limit"} {
		_, err := sql.Open("volley", dsn)
		wantError(t, err, volley.UnsupportedError, text)
	}
	for dsn, text := range map[string]string{
		"?threads=two": "two", "?threads=-1": "-1", "?threads=99999999": "99999999", "?threads=1&threads=2": "more than once", "?%": "%",
	} {
		_, err := sql.Open("volley", dsn)
		wantError(t, err, volley.InvalidError, text)
	}
}

func TestEachDBHasOneCatalog(t *testing.T) {
	db := open(t)
	first, err := db.Conn(t.Context())
	check(t, err)
	exec(t, first, "CREATE TABLE t AS SELECT 7 AS x")
	wantValue(t, db, int64(7), "SELECT x FROM t") // on a second connection, since the first is held
	check(t, first.Close())
	_, err = open(t).Exec("SELECT x FROM t")
	wantError(t, err, volley.NameError, `"t"`)
}

func TestScripts(t *testing.T) {
	db := open(t)
	if n := exec(t, db, "CREATE TABLE t (x INT); INSERT INTO t VALUES (?), (?); INSERT INTO t VALUES ($1);", 1, 2, 4); n != 3 {
		t.Errorf("%d rows were affected, want 3", n)
	}
	wantValue(t, db, "15", "INSERT INTO t VALUES ($x); SELECT 1; SELECT sum(x) FROM t WHERE x <= $x", sql.Named("x", 8))
	exec(t, db, "-- nothing")

	_, err := db.Exec("INSERT INTO t VALUES (16); SELEC")
	wantError(t, err, volley.SyntaxError, "line 1, column 28")
	_, err = db.Exec("SELECT 1;\nSELECT y FROM t; INSERT INTO t VALUES (32)")
	wantError(t, err, volley.NameError, "line 2, column 8")
	wantValue(t, db, "15", "SELECT sum(x) FROM t")
}

func TestPreparedStatementSeesNewArgumentsAndRows(t *testing.T) {
	db := open(t)
	exec(t, db, "CREATE TABLE t (x BIGINT)")
	statement, err := db.Prepare("INSERT INTO t VALUES (?); SELECT sum(x) FROM t")
	check(t, err)
	for i := range 5 {
		var sum int
		check(t, statement.QueryRow(i).Scan(&sum))
		if sum != i*(i+1)/2 {
			t.Errorf("the sum up to %d is %d", i, sum)
		}
	}
	check(t, statement.Close())
}

func TestErrorInMidStream(t *testing.T) {
	const failing = "SELECT CAST(i AS SMALLINT) FROM range(100000) t(i)"
	db := open(t)
	_, err := db.Exec(failing)
	wantError(t, err, volley.DataError, "SMALLINT")
	rows, err := db.Query(failing)
	if err == nil {
		for rows.Next() {
		}
		err = errors.Join(rows.Err(), rows.Close())
	}
	wantError(t, err, volley.DataError, "SMALLINT")
}

func TestTransactions(t *testing.T) {
	db := open(t)
	exec(t, db, "CREATE TABLE t (x INT)")
	for committed, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
		tx, err := db.Begin()
		check(t, err)
		exec(t, tx, "INSERT INTO t VALUES (1)")
		wantValue(t, tx, int64(1), "SELECT count(*) FROM t")
		wantValue(t, db, int64(0), "SELECT count(*) FROM t")
		check(t, end(tx))
		wantValue(t, db, int64(committed), "SELECT count(*) FROM t")
	}

	exec(t, db, "BEGIN; INSERT INTO t VALUES (2)") // abandoned: it must neither last nor block
	exec(t, db, "INSERT INTO t VALUES (4)")
	wantValue(t, db, "5", "SELECT sum(x) FROM t")
}

func TestRefusedTransactionOptions(t *testing.T) {
	db := open(t)
	_, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
	wantError(t, err, volley.UnsupportedError, "read-only")
	_, err = db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	wantError(t, err, volley.UnsupportedError, "Serializable")
}

func TestWritingWhileReadingInOneTransaction(t *testing.T) {
	db := open(t)
	exec(t, db, "CREATE TABLE t AS SELECT i FROM range(50000) t(i)")
	tx, err := db.Begin()
	check(t, err)
	rows, read := query(t, tx, "SELECT i FROM t"), 0
	for ; rows.Next(); read++ {
		if read%10000 == 0 {
			exec(t, tx, "INSERT INTO t VALUES (-1)")
		}
	}
	check(t, errors.Join(rows.Err(), tx.Commit()))
	if read != 50000 {
		t.Errorf("read %d rows, want the 50000 that were there at the start", read)
	}
	wantValue(t, db, int64(50005), "SELECT count(*) FROM t")
}

func TestContextEndsAQuery(t *testing.T) {
	db := open(t)
	db.SetMaxOpenConns(1)

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := db.ExecContext(ctx, endlessSum)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Exec gave %v", err)
	}

	ctx, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := db.QueryRowContext(ctx, endlessSum).Scan(new(any)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Query gave %v", err)
	}

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	rows, err := db.QueryContext(ctx, endlessRows)
	check(t, err)
	for rows.Next() {
		cancel()
	}
	if err := errors.Join(rows.Err(), rows.Close()); !errors.Is(err, context.Canceled) {
		t.Errorf("the rows ended with %v", err)
	}
	wantValue(t, db, int64(1), "SELECT 1")
}

func TestUnreadRowsHoldUpNoOtherQuery(t *testing.T) {
	db := open(t)
	for range 4 {
		if rows := query(t, db, endlessRows); !rows.Next() {
			t.Fatal(rows.Err())
		}
	}
	wantValue(t, db, int64(100000), "SELECT count(*) FROM range(100000)")
}

func TestCloseEndsRunningQueries(t *testing.T) {
	db := open(t)
	rows := query(t, db, endlessRows)
	closed := make(chan error)
	go func() { closed <- db.Close() }()
	for rows.Next() {
	}
	if rows.Err() == nil {
		t.Error("the rows were cut short without an error")
	}
	check(t, <-closed)
}

func TestConcurrentUse(t *testing.T) {
	const workers, turns = 8, 25
	db := open(t)
	exec(t, db, "CREATE TABLE t (worker INT, turn INT)")
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for turn := range turns {
				if _, err := db.Exec("INSERT INTO t VALUES (?, ?)", worker, turn); err != nil {
					t.Error(err)
				}
				wantValue(t, db, int64(turn+1), "SELECT count(DISTINCT turn) FROM t WHERE worker = ?", worker)
			}
		})
	}
	group.Wait()
	wantValue(t, db, int64(workers*turns), "SELECT count(*) FROM t")
}

func TestRunStopsWhenTheLoopIsLeft(t *testing.T) {
	db, err := volley.Open(volley.Config{})
	check(t, err)
	defer db.Close()
	conn := db.Connect()
	defer conn.Close()
	for result, err := range conn.Run(t.Context(), endlessRows+"; CREATE TABLE t (x INT)") {
		check(t, err)
		_, err = result.Next()
		check(t, err)
		if len(conn.Progress()) == 0 {
			t.Error("a running query has no stages")
		}
		break
	}
	if stages := conn.Progress(); stages != nil {
		t.Errorf("an idle connection has the stages %v", stages)
	}
	var outcomes []string
	for _, err := range conn.Run(t.Context(), "CREATE TABLE t (x INT); SELECT ?; SELECT 1") {
		outcomes = append(outcomes, fmt.Sprint(err))
	}
	if len(outcomes) != 2 || outcomes[0] != "<nil>" || !strings.Contains(outcomes[1], "arguments") {
		t.Errorf("got %q, want one success and one error", outcomes)
	}
}
