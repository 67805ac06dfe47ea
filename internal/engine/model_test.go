package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/sqlerr"
)

// modelRow is a row of t (k BIGINT PRIMARY KEY, s VARCHAR UNIQUE, n INTEGER NOT NULL).
// An empty s and a negative n are NULL.
type modelRow struct {
	k int
	s string
	n int
}

func (r modelRow) String() string {
	if r.s == "" {
		r.s = "NULL"
	}
	return strconv.Itoa(r.k) + " " + r.s + " " + strconv.Itoa(r.n)
}

func isValid(rows []modelRow) bool {
	keys, texts := make(map[int]bool, len(rows)), make(map[string]bool, len(rows))
	for _, r := range rows {
		if keys[r.k] || texts[r.s] || r.n < 0 {
			return false
		}
		keys[r.k], texts[r.s] = true, r.s != ""
	}
	return true
}

// randomChange returns a statement, the rows after it if it breaks no constraint, and how many
// it affects. Keys are mostly below domain.
func randomChange(r *rand.Rand, before []modelRow, domain int) (statement string, rows []modelRow, affected int) {
	rows = slices.Clone(before)
	from, width, step := r.IntN(domain), 1+r.IntN(1+domain>>r.IntN(8)), 1+r.IntN(3)
	where := fmt.Sprintf(" WHERE k >= %d AND k < %d AND (k - %[1]d) %% %[3]d = 0", from, from+width, step)
	if r.IntN(3) == 0 {
		where = fmt.Sprintf(" JOINED range(%d, %d, %d) a(x), range(2) WHERE k = x", from, from+width, step)
	}
	matches := func(row modelRow) bool { return row.k >= from && row.k < from+width && (row.k-from)%step == 0 }
	update := func(set string, change func(*modelRow)) {
		statement = "UPDATE t SET " + set + strings.Replace(where, "JOINED", "FROM", 1)
		for i := range rows {
			if matches(rows[i]) {
				change(&rows[i])
				affected++
			}
		}
	}
	switch r.IntN(10) {
	case 0, 1:
		statement, affected = fmt.Sprintf("INSERT INTO t VALUES (%d, NULL, 1)", from), 1
		rows = append(rows, modelRow{from, "", 1})
	case 2, 3, 4:
		// Most often it leaves out the keys that are taken.
		careful, taken := r.IntN(4) > 0, map[int]bool{}
		statement = fmt.Sprintf("INSERT INTO t SELECT x, if(x %% 3 = 0, NULL, 'the text of row ' || x), x %% 5 FROM range(%d, %d, -1) a(x)", from+width-1, from-1)
		if careful {
			statement += " WHERE x NOT IN (SELECT k FROM t) ORDER BY x DESC"
			for _, row := range rows {
				taken[row.k] = true
			}
		}
		for x := from + width - 1; x >= from; x-- {
			if row := (modelRow{x, "", x % 5}); !taken[x] {
				if x%3 != 0 {
					row.s = "the text of row " + strconv.Itoa(x)
				}
				rows, affected = append(rows, row), affected+1
			}
		}
	case 5:
		update("k = k + 1, s = NULL", func(row *modelRow) { row.k, row.s = row.k+1, "" })
	case 6:
		update(fmt.Sprintf("s = '%d:' || k %% %d", from, domain/4), func(row *modelRow) { row.s = fmt.Sprintf("%d:%d", from, row.k%(domain/4)) })
	case 7:
		update(fmt.Sprintf("n = if(k = %d, NULL, n + 1)", from+step), func(row *modelRow) {
			if row.n++; row.k == from+step {
				row.n = -1
			}
		})
	case 8:
		statement = "ALTER TABLE t ADD m INTEGER NOT NULL DEFAULT 7; ALTER TABLE t DROP n; ALTER TABLE t RENAME m TO n"
		for i := range rows {
			rows[i].n = 7
		}
	default:
		statement, rows = "DELETE FROM t"+strings.Replace(where, "JOINED", "USING", 1), slices.DeleteFunc(rows, matches)
		affected = len(before) - len(rows)
	}
	return statement, rows, affected
}

func TestRandomChangesAgainstAModel(t *testing.T) {
	for seed, c := range []struct {
		domain, steps int
		config        Config
	}{
		{20, 600, Config{Threads: 1}},
		{600, 400, Config{Threads: 3, BatchRows: 5, Partitions: 3}},
		{40000, 120, Config{Threads: 2}},
		{200000, 40, Config{Threads: 4}},
	} {
		t.Run(fmt.Sprint(c.domain, " keys"), func(t *testing.T) {
			r, db := rand.New(rand.NewPCG(uint64(seed), 1)), open(t, c.config)
			s := db.NewSession()
			must(t, s, "CREATE TABLE t (k BIGINT PRIMARY KEY, s VARCHAR UNIQUE, n INTEGER NOT NULL)")
			var rows, committed []modelRow
			for step := range c.steps {
				switch turn := r.IntN(12); {
				case turn < 2 && !s.InTransaction():
					must(t, s, "BEGIN")
					committed = rows
				case turn == 0:
					must(t, s, "COMMIT")
				case turn == 1:
					must(t, s, "ROLLBACK")
					rows = committed
				}
				statement, next, affected := randomChange(r, rows, c.domain)
				switch got, err := execute(t.Context(), s, statement); {
				case !isValid(next):
					if !isKind(err, sqlerr.Data) {
						t.Fatalf("%s broke a constraint, and gave %v", statement, err)
					}
				case err != nil || got.affected != int64(affected):
					t.Fatalf("%s gave %v and affected %d rows, not %d", statement, err, got.affected, affected)
				default:
					rows = next
				}
				if len(rows) > 1000 && step%8 != 7 {
					continue
				}
				got, err := execute(t.Context(), s, "FROM t")
				if err != nil || !slices.EqualFunc(got.rows, rows, func(line string, row modelRow) bool { return line == row.String() }) {
					t.Fatalf("after %s the table differs: %d rows for %d, error %v", statement, len(got.rows), len(rows), err)
				}
			}
			must(t, s, "DROP TABLE t")
			if !s.InTransaction() && db.MemoryInUse() != 0 {
				t.Errorf("%d bytes are in use without a table", db.MemoryInUse())
			}
		})
	}
}
