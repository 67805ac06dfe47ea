package engine

import (
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/sql"
)

// Result is a statement's outcome. Its records are in Go memory, and outlive it.
type Result struct {
	Fields       []columnar.Field // nil if the statement returns no rows
	RowsAffected int64
	Plan         bool // the rows are the lines of an EXPLAIN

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
	r.released.Do(func() {
		r.stream.Close()
		r.statement.close()
	})
}

func (st *statement) stream(q *sql.Query) (*Result, error) {
	plan, err := binder.Query(st.Context, q)
	if err != nil {
		return nil, err
	}
	r := &Result{Fields: plan.Fields(), statement: st}
	rdd, err := st.prepare(plan).Lineage()
	if err != nil {
		return nil, err
	}
	r.stream = dagscheduler.NewStream(st.group, rdd, func(task *dagscheduler.Task) func(*columnar.Batch) (arrow.Record, error) {
		return arrowio.NewExporter(task.Mem, r.Fields).Export
	})
	if !st.db.track(r) {
		r.stream.Close()
		return nil, errClosed
	}
	return r, nil
}

func (st *statement) explain(e *sql.Explain) (*Result, error) {
	q, ok := e.Statement.(*sql.Query)
	if !ok {
		return nil, sqlerr.Errorf(sqlerr.Unsupported, e.Statement.Position(), "EXPLAIN of anything but a query is not supported")
	}
	plan, err := binder.Query(st.Context, q)
	if err != nil {
		return nil, err
	}
	lines, err := st.prepare(plan).Explain(e.Analyze)
	if err != nil {
		return nil, err
	}
	r := &Result{Fields: []columnar.Field{{Name: "plan", Type: columnar.TypeVarchar}}, Plan: true}
	mem := st.db.pool.Lease()
	defer mem.Release()
	text, exporter := columnar.NewScratch(mem), arrowio.NewExporter(mem, r.Fields)
	for part := range slices.Chunk(lines, columnar.BatchRows) {
		v := text.Reset(columnar.TypeVarchar, columnar.FormString, len(part))
		for i, line := range part {
			v.Strings()[i] = text.Arena.CopyText(line)
		}
		record, err := exporter.Export(&columnar.Batch{Len: v.Len, Cols: []columnar.Column{{Vec: v}}})
		if err != nil {
			return nil, err
		}
		r.ready = append(r.ready, record)
	}
	return r, nil
}
