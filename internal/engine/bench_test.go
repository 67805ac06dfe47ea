package engine_test

import (
	"database/sql"
	"testing"

	_ "github.com/volleysql/volley"
)

// BenchmarkInsertOneRow goes through database/sql, into a table that has two million rows.
func BenchmarkInsertOneRow(b *testing.B) {
	for _, key := range []string{"NOT NULL", "PRIMARY KEY"} {
		b.Run(key, func(b *testing.B) {
			db, err := sql.Open("volley", "")
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = db.Close() }()
			const prime, step, loaded = 1<<31 - 1, 48271, 2_000_000
			_, err = db.Exec("CREATE TABLE t (k INTEGER "+key+", x DOUBLE, s VARCHAR); INSERT INTO t SELECT range * ? % ?, range, 'a' FROM range(?)", step, prime, loaded)
			if err != nil {
				b.Fatal(err)
			}
			insert, err := db.Prepare("INSERT INTO t VALUES (?, ?, ?)")
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = insert.Close() }()
			for row := int64(loaded); b.Loop(); row++ {
				if _, err := insert.Exec(row*step%prime, 0.5, "some text"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
