package engine

import (
	"io"
	"sync"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Result is a statement's outcome. Its records are in Go memory, and outlive it.
type Result struct {
	Fields       []columnar.Field // nil if the statement returns no rows
	RowsAffected int64
	Plan         bool           // the rows are the lines of an EXPLAIN
	Zone         *time.Location // the session's, in which to print a TIMESTAMPTZ

	script    string
	ready     []arrow.Record // of a result that is not streamed
	stream    *dagscheduler.Stream[arrow.Record]
	statement *statement // that the stream's tasks read from
	released  sync.Once
}

// Next returns the next rows, or io.EOF after the last.
func (r *Result) Next() (arrow.Record, error) {
	if r.stream == nil {
		if len(r.ready) == 0 {
			return nil, io.EOF
		}
		record := r.ready[0]
		r.ready = r.ready[1:]
		return record, nil
	}
	record, err := r.stream.Next()
	if err != nil {
		r.Close()
	}
	return record, sqlerr.Locate(err, r.script)
}

// Close stops the query and frees what it holds. It may be called again.
func (r *Result) Close() {
	if r.stream != nil {
		r.statement.db.forget(r)
		r.release()
	}
}

func (r *Result) release() {
	r.released.Do(r.statement.close)
}
