package tests

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"go.uber.org/goleak"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// patience turns a hang into a failure. No statement comes near it.
const patience = 30 * time.Second

// open returns a database that must leave no memory and no goroutine behind when the test ends.
func open(t *testing.T, config engine.Config) *engine.Database {
	t.Helper()
	before := goleak.IgnoreCurrent()
	db := engine.Open(config)
	t.Cleanup(func() {
		db.Close()
		if held := db.MemoryInUse(); held != 0 {
			t.Errorf("%d bytes are still in use after closing the database", held)
		}
		goleak.VerifyNone(t, before)
	})
	return db
}

// outcome is what a statement returned, with each row as a script would show it.
type outcome struct {
	fields   []columnar.Field
	rows     []string
	affected int64
	plan     bool
}

// execute runs the statements of script up to the first error, and returns the last one's outcome.
func execute(ctx context.Context, session *engine.Session, script string) (last outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for statement, err := range sql.Statements(script) {
		if err != nil {
			return outcome{}, err
		}
		result, err := session.Run(ctx, engine.Request{Script: script, Statement: statement})
		if err != nil {
			return outcome{}, err
		}
		if last, err = drain(result); err != nil {
			return outcome{}, err
		}
	}
	return last, nil
}

// drain reads the rest of a result and closes it.
func drain(result *engine.Result) (outcome, error) {
	defer result.Close()
	out := outcome{fields: result.Fields, affected: result.RowsAffected, plan: result.Plan}
	for {
		batch, err := result.Next()
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return outcome{}, err
		}
		out.add(batch)
	}
}

func (o *outcome) add(batch arrow.Record) {
	rows := make([][]string, batch.NumRows())
	for i, column := range batch.Columns() {
		format, isNull := arrowio.NewFormatter(o.fields[i].Type, column), arrowio.Nulls(column)
		for row := range rows {
			cell := "NULL"
			if isNull == nil || !isNull(row) {
				if cell = string(format(nil, row)); !o.plan || cell == "" {
					cell = formatCell(cell)
				}
			}
			rows[row] = append(rows[row], cell)
		}
	}
	for _, cells := range rows {
		o.rows = append(o.rows, strings.Join(cells, " | "))
	}
}

// run executes script on a connection of its own.
func run(ctx context.Context, db *engine.Database, script string) (outcome, error) {
	session := db.NewSession()
	defer session.Close()
	return execute(ctx, session, script)
}

// mustRun returns the rows of a script that must succeed.
func mustRun(t *testing.T, db *engine.Database, script string) []string {
	t.Helper()
	out, err := run(t.Context(), db, script)
	if err != nil {
		t.Fatalf("%.200s: %v", script, err)
	}
	return out.rows
}

// expectRows checks a script's rows, in order.
func expectRows(t *testing.T, db *engine.Database, script string, want ...string) {
	t.Helper()
	if got := mustRun(t, db, script); !slices.Equal(got, want) {
		t.Errorf("%.200s\n---- want\n%s\n---- got\n%s", script, excerpt(want), excerpt(got))
	}
}

// start runs one statement and returns its result unread. started may be nil.
func start(ctx context.Context, session *engine.Session, text string, started func(func() []dagscheduler.StageReport)) (*engine.Result, error) {
	statement, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	return session.Run(ctx, engine.Request{Script: text, Statement: statement, Started: started})
}

func hasKind(err error, kind sqlerr.Kind) bool {
	var e *sqlerr.Error
	return errors.As(err, &e) && e.Kind == kind
}

func expectMemory(t *testing.T, db *engine.Database, want int64) {
	t.Helper()
	if got := db.MemoryInUse(); got != want {
		t.Fatalf("%d bytes are in use, want %d", got, want)
	}
}
