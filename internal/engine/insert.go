package engine

import (
	"runtime"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

func (st *statement) bindInsert(insert *sql.Insert) (*catalog.Entry, *logical.Plan, error) {
	into, err := binder.Table(st.Context, insert.Table)
	if err != nil {
		return nil, nil, err
	}
	plan, err := binder.Insert(st.Context, insert, into)
	return into, plan, err
}

func (st *statement) insert(insert *sql.Insert) error {
	into, plan, err := st.bindInsert(insert)
	if err != nil {
		return err
	}
	grown, err := st.appendRows(into.Data, plan)
	if err != nil {
		return err
	}
	return st.setRows(into, grown)
}

// appendRows returns t with the plan's rows after its own.
func (st *statement) appendRows(t *table.Table, plan *logical.Plan) (grown *table.Table, err error) {
	take := func(writers ...*table.Writer) {
		grown = st.hold(t.Append(writers...))
		st.affected = grown.Rows() - t.Rows()
	}
	rows := constantRows(plan)
	if rows == nil {
		err = st.writeQuery(plan, t.Fields(), take)
		return grown, err
	}
	w := table.NewWriter(st.db.pool, t.Fields())
	defer w.Release()
	if err = writeConstants(w, rows); err == nil {
		take(w)
	}
	return grown, err
}

// constantRows is the plan's rows if they are few and binding has left nothing to compute.
func constantRows(plan *logical.Plan) [][]*expr.Expr {
	v, ok := plan.Node.(*logical.Values)
	if !ok || len(v.Rows) == 0 || len(v.Rows) > columnar.BatchRows || !slices.Equal(v.Cols, plan.Cols) {
		return nil
	}
	for _, row := range v.Rows {
		if slices.ContainsFunc(row, func(e *expr.Expr) bool { return e.Op != expr.OpConst }) {
			return nil
		}
	}
	return v.Rows
}

func writeConstants(w *table.Writer, rows [][]*expr.Expr) error {
	vectors, values := columnar.NewScratches(new(columnar.Lease), len(rows[0])), make([]columnar.Value, len(rows))
	batch := columnar.Batch{Len: len(rows), Cols: make([]columnar.Column, len(vectors))}
	for i := range vectors {
		for j, row := range rows {
			values[j] = *row[i].Value
		}
		batch.Cols[i].Vec = vectors[i].FromValues(rows[0][i].Type, values)
	}
	defer runtime.KeepAlive(vectors) // they own the bytes behind their strings
	return w.Append(&batch)
}

// writeQuery runs a plan and lends take a writer for each partition of its rows, in their order.
// Each run of a task has a writer of its own, so that one which fails half way can be repeated.
func (st *statement) writeQuery(plan *logical.Plan, fields []columnar.Field, take func(...*table.Writer)) error {
	query := st.newQuery(plan)
	defer query.Close()
	rdd, err := query.Lineage()
	if err != nil {
		return err
	}
	writers := make([]*table.Writer, rdd.Partitions())
	defer func() {
		for _, w := range writers {
			if w != nil {
				w.Release()
			}
		}
	}()
	err = dagscheduler.Submit(st.group, rdd, rdd.All(), func(task *dagscheduler.Task) (w *table.Writer, err error) {
		w = table.NewWriter(st.db.pool, fields)
		task.Defer(func() {
			if !task.Delivered() {
				w.Release()
			}
		})
		if err = rdd.Compute(task, task.Partition, w.Append); err == nil {
			w.Finish()
		}
		return w, err
	}, func(partition int, w *table.Writer) error {
		writers[partition] = w
		return nil
	}).Wait()
	if err == nil {
		take(writers...)
	}
	return err
}
