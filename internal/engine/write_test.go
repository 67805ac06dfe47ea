package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/sqlerr"
)

func TestOneRowInsertsMergeAndKeepTheirKeys(t *testing.T) {
	const rows, prime = 20000, 20011
	db := open(t, Config{})
	s := db.NewSession()
	must(t, s, "CREATE TABLE t (k INTEGER PRIMARY KEY)")
	insert := func(i int) string { return fmt.Sprintf("INSERT INTO t VALUES (%d)", i*7919%prime) }
	for i := range rows {
		must(t, s, insert(i))
	}
	for i := 0; i < rows; i += 97 {
		if _, err := execute(t.Context(), s, insert(i)); !isKind(err, sqlerr.Data) {
			t.Fatalf("%s gave %v the second time", insert(i), err)
		}
	}
	if segments := db.catalog.Lookup("t").Data.Splits(); segments > 16 {
		t.Errorf("%d rows lie in %d segments", rows, segments)
	}
}

func TestAnUpdateSharesWhatItLeaves(t *testing.T) {
	db := open(t, Config{Threads: 1})
	s, reader := db.NewSession(), db.NewSession()
	must(t, s, "CREATE TABLE t AS SELECT range AS k, md5(range::VARCHAR) AS s FROM range(200000)")
	must(t, reader, "BEGIN; SELECT count(*) FROM t")
	before := db.MemoryInUse()
	must(t, s, "UPDATE t SET k = k + 1; DELETE FROM t WHERE k = 200000")
	if grown := db.MemoryInUse() - before; grown > before/2 {
		t.Errorf("a table of %d bytes grew by %d", before, grown)
	}
}

func TestAnUpdateMayOutgrowASegment(t *testing.T) {
	s := open(t, Config{Threads: 1}).NewSession()
	must(t, s, "CREATE TABLE t (k INTEGER PRIMARY KEY, s VARCHAR); INSERT INTO t SELECT -range, '' FROM range(9000); UPDATE t SET s = repeat('x', 12000) || k")
	if s.db.catalog.Lookup("t").Data.Splits() < 2 {
		t.Fatal("the text still fits one segment")
	}
	expect(t, s, "SELECT count(*) FROM t WHERE substr(s, 12001) = k::VARCHAR", "9000")
	if _, err := execute(t.Context(), s, "INSERT INTO t (k) VALUES (-8999)"); !isKind(err, sqlerr.Data) {
		t.Errorf("a duplicate gave %v", err)
	}
}

func TestExplainShowsTheQueryOfAWrite(t *testing.T) {
	s := open(t, Config{}).NewSession()
	must(t, s, "CREATE TABLE t AS FROM range(10)")
	for _, write := range []string{"INSERT INTO t FROM t", "UPDATE t SET range = 1", "DELETE FROM t", "CREATE TABLE u AS FROM t"} {
		if plan := must(t, s, "EXPLAIN "+write+" WHERE range > 5"); !strings.Contains(plan, "Scan t") || !strings.Contains(plan, "range > 5") {
			t.Errorf("EXPLAIN %s gave %s", write, plan)
		}
	}
}
