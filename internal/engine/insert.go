package engine

import (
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
func (st *statement) appendRows(t *table.Table, plan *logical.Plan) (_ *table.Table, err error) {
	var writers []*table.Writer
	defer func() {
		for _, w := range writers {
			w.Release()
		}
	}()
	newWriter := func() *table.Writer {
		writers = append(writers, table.NewWriter(st.db.pool, t.Fields()))
		return writers[len(writers)-1]
	}
	if rows := constantRows(plan); rows != nil {
		err = writeConstants(newWriter(), rows)
	} else {
		err = st.writeQuery(newWriter, plan)
	}
	if err != nil {
		return nil, err
	}
	grown := st.hold(t.Append(writers...))
	st.affected = grown.Rows() - t.Rows()
	return grown, nil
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
	return w.Append(&batch)
}

// writeQuery gives each partition of the plan's rows a writer, in their order.
func (st *statement) writeQuery(newWriter func() *table.Writer, plan *logical.Plan) error {
	rdd, err := st.prepare(plan).Lineage()
	if err != nil {
		return err
	}
	writers := make([]*table.Writer, rdd.Partitions())
	for i := range writers {
		writers[i] = newWriter()
	}
	return dagscheduler.ForEach(st.group, rdd, func(task *dagscheduler.Task) error {
		w := writers[task.Partition]
		err := rdd.Compute(task, task.Partition, w.Append)
		if err == nil {
			w.Finish()
		}
		return err
	}).Wait()
}
