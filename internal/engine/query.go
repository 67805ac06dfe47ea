package engine

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/physical/explain"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// queryOf binds the query that a statement is, or that computes the rows that it writes.
func (st *statement) queryOf(node sql.Statement) (*logical.Plan, error) {
	switch node := node.(type) {
	case *sql.Query:
		return binder.Query(st.Context, node)
	case *sql.Describe:
		return binder.Describe(st.Context, node)
	case *sql.Summarize:
		return binder.Summarize(st.Context, node)
	case *sql.ShowTables:
		return binder.ShowTables(st.Context)
	case *sql.Insert:
		_, plan, err := st.bindInsert(node)
		return plan, err
	case *sql.Delete:
		return st.queryOf(asUpdate(node))
	case *sql.Update:
		target, err := binder.Table(st.Context, node.Table.TableName)
		if err != nil {
			return nil, err
		}
		plan, _, err := binder.Change(st.Context, node, target)
		return plan, err
	case *sql.CreateTable:
		if node.Query != nil {
			return binder.TableQuery(st.Context, node)
		}
	}
	return nil, sqlerr.Errorf(sqlerr.Unsupported, node.Position(), "EXPLAIN of a statement that runs no query is not supported")
}

func (st *statement) stream(node sql.Statement) (*Result, error) {
	plan, err := st.queryOf(node)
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
	if st.rows = r.stream; !st.db.track(r) {
		return nil, errClosed
	}
	return r, nil
}

func (st *statement) explain(e *sql.Explain) (*Result, error) {
	if e.Analyze && !onlyReads(e.Statement) {
		return nil, sqlerr.Errorf(sqlerr.Unsupported, e.Statement.Position(), "EXPLAIN ANALYZE of anything but a query is not supported")
	}
	format, err := explain.FormatNamed(e.Format.Name, e.Format.Pos)
	if err != nil {
		return nil, err
	}
	plan, err := st.queryOf(e.Statement)
	if err != nil {
		return nil, err
	}
	stages, err := st.prepare(plan).Explain(e.Analyze)
	if err != nil {
		return nil, err
	}
	lines, err := format(stages)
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

func onlyReads(node sql.Statement) bool {
	switch node.(type) {
	case *sql.Query, *sql.Explain, *sql.Describe, *sql.Summarize, *sql.ShowTables:
		return true
	}
	return false
}
