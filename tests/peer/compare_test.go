package main

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openDuck(t *testing.T, files []string) *database {
	db := must(open(t.Context(), config{Engine: duckPlain, Source: memory, Files: files}))(t)
	t.Cleanup(func() {
		if err := db.close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func ask(t *testing.T, db *database, text string) answer {
	t.Helper()
	a, _, err := db.query(t.Context(), text)
	return must(a, err)(t)
}

func TestValuesMatch(t *testing.T) {
	decimal := func(digits int64, scale uint8) duckdb.Decimal {
		return duckdb.Decimal{Width: 38, Scale: scale, Value: big.NewInt(digits)}
	}
	noon := time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		a, b any
		want bool
	}{
		{nil, nil, true},
		{nil, "", false},
		{nil, "NULL", false},
		{nil, 0.0, false},
		{int16(7), int64(7), true},
		{int64(1 << 60), int64(1<<60 + 1), false},
		{int64(7), 7.0, false},
		{new(big.Int).Lsh(big.NewInt(1), 70), "1180591620717411303424", true},
		{decimal(-50, 3), "-0.050", true},
		{decimal(-50, 3), "-0.05", false},
		{decimal(12, 0), "12", true},
		{decimal(1e18, 2), "10000000000000000.01", false},
		{"a", "a ", false},
		{1e6, 1e6 + 1e-4, true},
		{1e6, 1e6 + 1e-2, false},
		{0.0, 1e-12, false},
		{0.0, math.Copysign(0, -1), true},
		{float32(0.5), 0.5, true},
		{math.NaN(), math.NaN(), true},
		{math.NaN(), 1.0, false},
		{math.Inf(1), math.Inf(1), true},
		{math.Inf(1), math.Inf(-1), false},
		{math.Inf(1), math.MaxFloat64, false},
		{noon, noon.In(time.FixedZone("east", 3600)), true},
		{noon, noon.Add(time.Microsecond), false},
	} {
		a, b := must(newCell(c.a))(t), must(newCell(c.b))(t)
		if a.matches(b) != c.want || b.matches(a) != c.want {
			t.Errorf("%v and %v: want a match to be %v", a, b, c.want)
		}
	}
}

func TestCompareAnswers(t *testing.T) {
	db := openDuck(t, nil)
	if err := db.exec(t.Context(), `
		CREATE TABLE t AS FROM (VALUES (1, 'a'), (2, 'b'), (2, 'c'), (2, 'd'), (3, 'e'), (NULL, 'f'), (NULL, 'g')) v(k, s);
		CREATE TABLE f AS FROM (VALUES (1e0, 'a'), (1e0, 'b'), (2e0, 'c'), (2e0, 'd'), (2e0 + 1e-13, 'e')) v(x, s);
		CREATE TABLE big AS SELECT i, i // 3000 AS k FROM range(9000) r(i)`); err != nil {
		t.Fatal(err)
	}
	// The candidate answers are written as the rows of a VALUES list.
	for _, c := range []struct {
		query        string
		right, wrong []string
	}{
		{
			"SELECT s FROM t WHERE k = 2",
			[]string{"('d'), ('b'), ('c')"},
			[]string{"('b'), ('b'), ('c')", "('b'), ('c')", "('b'), ('c'), ('e')", "('b', 1), ('c', 1), ('d', 1)"},
		},
		{
			"SELECT s FROM t WHERE k = 2 LIMIT 1",
			[]string{"('b')", "('d')"},
			[]string{"('a')"},
		},
		{
			"SELECT k AS Number, s FROM t ORDER BY number LIMIT 3",
			[]string{"(1, 'a'), (2, 'd'), (2, 'b')", "(1, 'a'), (2, 'c'), (2, 'd')"},
			[]string{"(2, 'b'), (1, 'a'), (2, 'c')", "(1, 'a'), (2, 'b'), (2, 'b')", "(1, 'a'), (2, 'b'), (2, 'x')", "(1, 'a'), (2, 'b'), (3, 'e')", "(2, 'b'), (2, 'c'), (2, 'd')"},
		},
		{
			"SELECT k, s FROM t ORDER BY 1, 2 DESC LIMIT 2",
			[]string{"(1, 'a'), (2, 'd')"},
			[]string{"(1, 'a'), (2, 'c')"},
		},
		{
			"SELECT s FROM t ORDER BY -t.k LIMIT 3 OFFSET 3;",
			[]string{"('b'), ('a'), ('f')", "('d'), ('a'), ('g')"},
			[]string{"('e'), ('a'), ('f')", "('a'), ('b'), ('f')", "('b'), ('c'), ('a')"},
		},
		{
			"SELECT s FROM t WHERE k = 1 UNION ALL SELECT s FROM t WHERE k = 3 ORDER BY s DESC",
			[]string{"('e'), ('a')"},
			[]string{"('a'), ('e')"},
		},
		{
			"SELECT s FROM f ORDER BY x, s",
			[]string{"('a'), ('b'), ('e'), ('c'), ('d')"},
			[]string{"('b'), ('a'), ('c'), ('d'), ('e')"},
		},
		{
			"SELECT x FROM f WHERE s IN ('a', 'c')",
			[]string{"(2e0 + 1e-12), (1e0)"},
			[]string{"(2e0 + 1e-6), (1e0)", "(2e0), (2e0)"},
		},
		{
			"SELECT i FROM big ORDER BY k LIMIT 2 OFFSET 4500",
			[]string{"(5999), (3000)"},
			[]string{"(2999), (3000)", "(5999), (6000)"},
		},
	} {
		want := ask(t, db, c.query)
		verdict := func(values string) error {
			return compareAnswers(ask(t, db, "VALUES "+values), want, func() ([]tie, error) {
				return must(findTies(t.Context(), db, c.query, want))(t), nil
			})
		}
		for _, values := range c.right {
			if err := verdict(values); err != nil {
				t.Errorf("%s\nrejects %s: %v", c.query, values, err)
			}
		}
		for _, values := range c.wrong {
			if verdict(values) == nil {
				t.Errorf("%s\naccepts %s", c.query, values)
			}
		}
	}
}
