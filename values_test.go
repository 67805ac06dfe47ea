package volley_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/volleysql/volley"
)

func TestValuesAndColumnTypes(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		text, sqlType, typeName string
		want                    any
	}{
		{"true", "BOOLEAN", "BOOLEAN", true},
		{"-128", "TINYINT", "TINYINT", int64(-128)},
		{"-32768", "SMALLINT", "SMALLINT", int64(-32768)},
		{"2147483647", "INTEGER", "INTEGER", int64(math.MaxInt32)},
		{"-9223372036854775808", "BIGINT", "BIGINT", int64(math.MinInt64)},
		{"-170141183460469231731687303715884105728", "HUGEINT", "HUGEINT", "-170141183460469231731687303715884105728"},
		{"1.5", "DECIMAL(9,2)", "DECIMAL", "1.50"},
		{"-.05", "DECIMAL(3,3)", "DECIMAL", "-0.050"},
		{"0.1", "FLOAT", "FLOAT", float32(0.1)},
		{"0.1", "DOUBLE", "DOUBLE", 0.1},
		{"", "VARCHAR", "VARCHAR", ""},
		{"more than twelve bytes: é", "VARCHAR", "VARCHAR", "more than twelve bytes: é"},
		{"", "BLOB", "BLOB", []byte{}},
		{`\x00\xFF`, "BLOB", "BLOB", []byte{0, 255}},
		{"1969-12-31", "DATE", "DATE", time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)},
		{"5000000-01-01", "DATE", "DATE", time.Date(5000000, 1, 1, 0, 0, 0, 0, time.UTC)},
		{"24:00:00", "TIME", "TIME", "24:00:00"},
		{"1600-02-29 01:02:03.000004", "TIMESTAMP", "TIMESTAMP", time.Date(1600, 2, 29, 1, 2, 3, 4000, time.UTC)},
		{"2024-01-01 02:00:00+02", "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE", time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)},
		{"14 months -3 days 1 second", "INTERVAL", "INTERVAL", "1 year 2 months -3 days 00:00:01"},
		{"F0000000-0000-0000-0000-00000000000A", "UUID", "UUID", "f0000000-0000-0000-0000-00000000000a"},
	} {
		script := fmt.Sprintf("SELECT CAST('%s' AS %s)", c.text, c.sqlType)
		wantValue(t, db, c.want, script)
		wantValue(t, db, nil, "SELECT CAST(NULL AS "+c.sqlType+")")
		types, err := query(t, db, script).ColumnTypes()
		check(t, err)
		if types[0].DatabaseTypeName() != c.typeName || types[0].ScanType() != reflect.TypeOf(c.want) {
			t.Errorf("%s is a %s that scans as %v", c.sqlType, types[0].DatabaseTypeName(), types[0].ScanType())
		}
		if p, s, ok := types[0].DecimalSize(); ok != (fmt.Sprintf("DECIMAL(%d,%d)", p, s) == c.sqlType) {
			t.Errorf("%s has the decimal size %d, %d, %v", c.sqlType, p, s, ok)
		}
	}
	wantValue(t, db, nil, "SELECT NULL")
}

func TestInfinityIsNoTime(t *testing.T) {
	db := open(t)
	for _, sqlType := range []string{"DATE", "TIMESTAMP", "TIMESTAMPTZ"} {
		for _, text := range []string{"infinity", "-infinity"} {
			script := "SELECT CAST(? AS " + sqlType + ")"
			wantValue(t, db, text, script, text)
			var when time.Time
			if db.QueryRow(script, text).Scan(&when) == nil {
				t.Errorf("the %s %s scanned as %v", sqlType, text, when)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	type level uint8
	db := open(t)
	paris := time.Date(1960, 6, 1, 12, 0, 0, 1999, time.FixedZone("", 3600))
	for _, c := range []struct{ arg, want any }{
		{nil, nil}, {(*int)(nil), nil}, {(*big.Int)(nil), nil}, {[]byte(nil), nil}, {sql.NullString{}, nil}, {(*sql.NullString)(nil), nil},
		{true, true}, {-1, int64(-1)}, {int8(-2), int64(-2)}, {level(3), int64(3)}, {new(4), int64(4)},
		{uint64(math.MaxUint64), "18446744073709551615"},
		{new(big.Int).Lsh(big.NewInt(-1), 100), "-1267650600228229401496703205376"},
		{float32(0.1), float32(0.1)}, {math.Inf(-1), math.Inf(-1)},
		{"'; --\x00", "'; --\x00"}, {[]byte{255}, []byte{255}},
		{paris, time.Date(1960, 6, 1, 11, 0, 0, 1000, time.UTC)},
		{90 * time.Minute, "01:30:00"}, {new(time.Second), "00:00:01"},
		{sql.NullInt32{Int32: 5, Valid: true}, int64(5)},
	} {
		wantValue(t, db, c.want, "SELECT ?", c.arg)
	}
	wantValue(t, db, int64(8), "SELECT $2 - $1 - $1", 1, 10)
	wantValue(t, db, int64(8), "SELECT $b - $A - $a", sql.Named("a", 1), sql.Named("B", 10))

	exec(t, db, "CREATE TABLE t (d DATE, ts TIMESTAMP, price DECIMAL(9,2)); INSERT INTO t VALUES (?, ?, ?)", paris, paris, "1.5")
	wantValue(t, db, "1.50", "SELECT price FROM t WHERE d < ? AND ts = ? AND price = ? LIMIT ?", paris, paris, 1.5, 1)
}

func TestBadArguments(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		script string
		args   []any
		kind   volley.ErrorKind
		text   string
	}{
		{"SELECT ?, ?", []any{1}, volley.InvalidError, "takes 2 by position, but got 1"},
		{"SELECT 1", []any{1}, volley.InvalidError, "takes 0 by position, but got 1"},
		{"SELECT $a", []any{1}, volley.InvalidError, "$a"},
		{"SELECT 1", []any{sql.Named("b", 1)}, volley.InvalidError, "$b"},
		{"SELECT $a", []any{sql.Named("a", 1), sql.Named("A", 2)}, volley.InvalidError, "two arguments"},
		{"SELECT ?, ?", []any{1, "\xff"}, volley.DataError, "argument 2: the string is not valid UTF-8"},
		{"SELECT ?", []any{sql.NullString{String: "\xff", Valid: true}}, volley.DataError, "UTF-8"},
		{"SELECT ?", []any{struct{}{}}, volley.DataError, "struct"},
		{"SELECT ?", []any{new(big.Int).Lsh(big.NewInt(1), 127)}, volley.DataError, "HUGEINT"},
		{"SELECT ?", []any{time.Date(300000, 1, 1, 0, 0, 0, 0, time.UTC)}, volley.DataError, "300000"},
	} {
		_, err := db.Exec(c.script, c.args...)
		wantError(t, err, c.kind, c.text)
	}
}

// Values point into their record's memory, so they must not change when later records arrive.
func TestScannedValuesLast(t *testing.T) {
	const n = 10000
	rows := query(t, open(t), fmt.Sprintf(
		"SELECT i::INT, CASE WHEN i %% 3 > 0 THEN 'the row numbered ' || i END, i::DECIMAL(9,1), DATE '1970-01-01' + i::INT FROM range(%d) t(i)", n))
	var kept [][4]any
	for rows.Next() {
		var row [4]any
		check(t, rows.Scan(&row[0], &row[1], &row[2], &row[3]))
		kept = append(kept, row)
	}
	check(t, rows.Err())
	runtime.GC()
	if len(kept) != n {
		t.Fatalf("got %d rows", len(kept))
	}
	for i, got := range kept {
		want := [4]any{int64(i), nil, fmt.Sprint(i, ".0"), time.Unix(0, 0).UTC().AddDate(0, 0, i)}
		if i%3 > 0 {
			want[1] = fmt.Sprint("the row numbered ", i)
		}
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	db := open(b)
	exec(b, db, `CREATE TABLE t AS
		SELECT i, i / 3 AS f, 'the row numbered ' || i AS s, DATE '1990-01-01' + (i % 5000)::INT AS d FROM range(1500000) t(i)`)
	var row struct {
		i int64
		f float64
		s string
		d time.Time
	}
	b.ReportAllocs()
	for b.Loop() {
		rows := query(b, db, "SELECT * FROM t")
		for rows.Next() {
			if err := rows.Scan(&row.i, &row.f, &row.s, &row.d); err != nil {
				b.Fatal(err)
			}
		}
		check(b, rows.Err())
	}
}
