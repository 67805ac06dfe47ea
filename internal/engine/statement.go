package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/physical"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/planner/optimizer"
	"github.com/volleysql/volley/sql"
)

// statement is one run of a request, and all that it holds.
type statement struct {
	binder.Context
	db    *Database
	group *dagscheduler.Group
	files []openFiles
	rows  *dagscheduler.Stream[arrow.Record] // if it streams its result
	query *physical.Query
	held  []func() // each gives up a table that it has made, or its use of the cache

	// The outcome of a statement that writes.
	edit     catalog.Edit
	affected int64
}

func (s *Session) newStatement(ctx context.Context, req Request) (*statement, error) {
	read, err := s.snapshot()
	if err != nil {
		return nil, err
	}
	st := &statement{db: s.db, group: s.db.scheduler.NewGroup(ctx)}
	st.group.Description, st.group.Chaos = req.Statement.Text, s.db.config.Chaos
	st.Catalog, st.Args, st.OpenFiles = read, req.Args, st.openFiles
	st.Env = &function.Env{Zone: s.zone, Now: cmp.Or(s.began, time.Now())}
	st.useCache(req.Statement.Statement)
	if req.Started != nil {
		req.Started(st.group.Stages)
	}
	return st, nil
}

// change runs a statement that writes, as far as its edit.
func (st *statement) change(node sql.Statement) error {
	switch node := node.(type) {
	case *sql.Insert:
		return st.insert(node)
	case *sql.Update:
		return st.update(node)
	case *sql.Delete:
		return st.update(asUpdate(node))
	case *sql.CreateTable:
		return st.createTable(node)
	case *sql.CreateView:
		return st.createView(node)
	case *sql.Drop:
		return st.drop(node)
	case *sql.AddColumn:
		return st.alter(node.Alter, func(e *catalog.Entry) error { return st.addColumn(e, node) })
	case *sql.DropColumn:
		return st.alter(node.Alter, func(e *catalog.Entry) error { return st.dropColumn(e, node) })
	case *sql.RenameColumn:
		return st.alter(node.Alter, func(e *catalog.Entry) error { return st.renameColumn(e, node) })
	case *sql.RenameTable:
		return st.renameTable(node)
	}
	return sqlerr.Errorf(sqlerr.Unsupported, node.Position(), "this statement is not supported")
}

// hold takes over the reference to a table, until the statement ends.
func (st *statement) hold(t *table.Table) *table.Table {
	st.held = append(st.held, t.Release)
	return t
}

// workers runs work that is no query's as a job of the statement.
func (st *statement) workers(name string) hashtable.Workers {
	return hashtable.Workers{Count: st.db.scheduler.Threads(), Run: func(parts int, work func(hashtable.Worker) error) error {
		rdd := dagscheduler.NewRDD[*columnar.Batch](func() string { return name }, parts, nil)
		return dagscheduler.ForEach(st.group, rdd, func(task *dagscheduler.Task) error {
			return work(hashtable.Worker{Part: task.Partition, Mem: task.Mem, Poll: task.Poll})
		}).Wait()
	}}
}

// newQuery optimises a plan. The caller must Close the query.
func (st *statement) newQuery(plan *logical.Plan) *physical.Query {
	estimates := optimizer.Optimize(plan, optimizer.Options{Minimal: st.db.config.MinimalRules, Checked: st.db.config.CheckRules})
	return physical.NewQuery(st.db.physicalConfig(), st.group, plan, estimates)
}

// prepare makes a plan the statement's query.
func (st *statement) prepare(plan *logical.Plan) *physical.Query {
	st.query = st.newQuery(plan)
	return st.query
}

// cancelGrace is how long a cancelled statement's caller waits for its tasks to stop.
const cancelGrace = 20 * time.Millisecond

// close frees what the statement holds. A task cannot stop within one value or one selection,
// so after a cancel the caller does not wait for long, and the rest is freed when it does stop.
func (st *statement) close() {
	if st.group.Err() == nil {
		st.free()
		return
	}
	freed := make(chan struct{})
	st.db.freeing.RLock()
	go func() {
		defer close(freed)
		defer st.db.freeing.RUnlock()
		st.free()
	}()
	select {
	case <-freed:
	case <-time.After(cancelGrace):
	}
}

func (st *statement) free() {
	if st.rows != nil {
		st.rows.Close()
	}
	if st.query != nil {
		st.query.Close()
	}
	for _, open := range st.files {
		open.set.Close()
	}
	for _, release := range slices.Backward(st.held) {
		release()
	}
	st.Catalog.Release()
	st.db.trimIfClosed()
}
