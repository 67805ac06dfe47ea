package engine

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// open returns a database that must have freed everything when the test has closed it.
func open(t testing.TB, c Config) *Database {
	db := Open(c)
	t.Cleanup(func() {
		if db.Close(); db.MemoryInUse() != 0 {
			t.Errorf("%d bytes are still in use", db.MemoryInUse())
		}
	})
	return db
}

// outcome is what the last statement of a script gave.
type outcome struct {
	rows     []string
	affected int64
}

func execute(ctx context.Context, s *Session, script string, args ...columnar.Value) (out outcome, _ error) {
	for statement, err := range sql.Statements(script) {
		if err != nil {
			return out, err
		}
		result, err := s.Run(ctx, Request{Script: script, Statement: statement, Args: args})
		if err != nil {
			return out, err
		}
		out.affected = result.RowsAffected
		if out.rows, err = readRows(result); err != nil {
			return out, err
		}
	}
	return out, nil
}

func readRows(result *Result) (rows []string, _ error) {
	defer result.Close()
	for {
		record, err := result.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		lines := make([][]byte, record.NumRows())
		for i, column := range record.Columns() {
			format := arrowio.NewFormatter(result.Fields[i].Type, column)
			for row := range lines {
				if i > 0 {
					lines[row] = append(lines[row], ' ')
				}
				if column.IsNull(row) {
					lines[row] = append(lines[row], "NULL"...)
				} else {
					lines[row] = format(lines[row], row)
				}
			}
		}
		for _, line := range lines {
			rows = append(rows, string(line))
		}
	}
}

// must runs a script and returns its rows, with commas between them.
func must(t testing.TB, s *Session, script string) string {
	t.Helper()
	out, err := execute(t.Context(), s, script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return strings.Join(out.rows, ",")
}

func expect(t *testing.T, s *Session, script, want string) {
	t.Helper()
	if got := must(t, s, script); got != want {
		t.Fatalf("%s: got %s, want %s", script, got, want)
	}
}

func isKind(err error, kind sqlerr.Kind) bool {
	var e *sqlerr.Error
	return errors.As(err, &e) && e.Kind == kind
}
