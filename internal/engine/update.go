package engine

import (
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// asUpdate writes a DELETE as an UPDATE that sets nothing, since both find their rows alike.
func asUpdate(d *sql.Delete) *sql.Update {
	return &sql.Update{Place: d.Place, Table: d.Table, From: d.Using, Where: d.Where}
}

func (st *statement) update(u *sql.Update) error {
	target, err := binder.Table(st.Context, u.Table.TableName)
	if err != nil {
		return err
	}
	if u.Set == nil && u.From == nil && u.Where == nil {
		st.affected = target.Data.Rows()
		return st.setRows(target, st.hold(target.Data.Emptied()))
	}
	changed, affected, err := st.patchRows(target, u)
	if err != nil {
		return err
	}
	st.affected = affected
	return st.setRows(target, changed)
}

// patchRows returns the target's rows after an update, and how many that changed.
func (st *statement) patchRows(target *catalog.Entry, u *sql.Update) (*table.Table, int64, error) {
	plan, columns, err := binder.Change(st.Context, u, target)
	if err != nil {
		return nil, 0, err
	}
	rdd, err := st.prepare(plan).Lineage()
	if err != nil {
		return nil, 0, err
	}
	patch := target.Data.NewPatch(columns)
	defer patch.Release()
	err = dagscheduler.ForEach(st.group, rdd, func(task *dagscheduler.Task) error {
		return rdd.Compute(task, task.Partition, patch.Recorder(task.Mem))
	}).Wait()
	if err != nil {
		return nil, 0, err
	}
	changed, err := patch.Apply(st.workers("Store"))
	if err != nil {
		return nil, 0, err
	}
	return st.hold(changed), patch.Rows(), nil
}
