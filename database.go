package volley

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/sql"
)

// Config holds a database's options. The zero value gives the defaults.
type Config struct {
	// Threads is how many tasks run at once, over all queries. Zero means GOMAXPROCS.
	Threads int
}

// Database is a catalog of tables in memory, and the threads that query it. It is safe for concurrent use.
type Database struct{ engine *engine.Database }

// Open returns a new, empty database.
func Open(config Config) (*Database, error) {
	if config.Threads < 0 || config.Threads > engine.MaxThreads {
		return nil, errorf(InvalidError, "threads must be from 1 to %d, or 0 for one per processor, not %d", engine.MaxThreads, config.Threads)
	}
	return &Database{engine.Open(engine.Config{Threads: config.Threads})}, nil
}

// Close cancels the running queries and frees everything.
func (db *Database) Close() { db.engine.Close() }

// Connect returns a new connection.
func (db *Database) Connect() *Conn { return &Conn{session: db.engine.NewSession()} }

// Conn runs statements one after another, and holds the transaction that BEGIN starts.
// Apart from Progress, it is for one goroutine at a time.
type Conn struct {
	session  *engine.Session
	progress atomic.Pointer[func() []dagscheduler.StageReport]
}

// Close rolls back an open transaction and ends the connection.
func (c *Conn) Close() { c.session.Close() }

// Run runs a script one statement at a time and yields the result of each, or else an error, after
// which it ends. A result is valid in its own turn of the loop. Rows that are left unread are
// still computed, in case they fail; leaving the loop stops both the statement and the script.
func (c *Conn) Run(ctx context.Context, script string) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		for statement, err := range sql.Statements(script) {
			more := false
			if err == nil {
				more, err = c.runOne(ctx, script, statement, yield)
			}
			if err != nil {
				yield(nil, err)
			}
			if err != nil || !more {
				return
			}
		}
	}
}

func (c *Conn) runOne(ctx context.Context, script string, statement sql.Parsed, yield func(*Result, error) bool) (more bool, err error) {
	if _, err := bind([]sql.Parsed{statement}, nil); err != nil {
		return false, err
	}
	defer c.progress.Store(nil)
	result, err := c.start(ctx, engine.Request{
		Script:    script,
		Statement: statement,
		Started:   func(progress func() []dagscheduler.StageReport) { c.progress.Store(&progress) },
	})
	if err != nil {
		return false, err
	}
	defer result.close()
	if !yield(result, nil) {
		return false, nil
	}
	return true, result.drain()
}

func (c *Conn) start(ctx context.Context, request engine.Request) (*Result, error) {
	r, err := c.session.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Result{Fields: r.Fields, RowsAffected: r.RowsAffected, Plan: r.Plan, stream: r}, nil
}

// Stage is the progress of one stage of a statement.
type Stage struct {
	Tasks, Done int
}

// Progress lists the stages that the statement now in Run has started. More may follow them,
// since later stages are planned from the output of earlier ones. Any goroutine may call it.
func (c *Conn) Progress() []Stage {
	progress := c.progress.Load()
	if progress == nil {
		return nil
	}
	var stages []Stage
	for _, report := range (*progress)() {
		stages = append(stages, Stage{Tasks: report.Tasks, Done: report.Done})
	}
	return stages
}
