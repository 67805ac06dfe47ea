package engine

import (
	"context"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/parquet"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/physical"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/planner/optimizer"
	"github.com/volleysql/volley/sql"
)

// Session is one connection. It is for one goroutine at a time.
type Session struct {
	db   *Database
	zone *time.Location
}

// NewSession opens a connection.
func (db *Database) NewSession() *Session { return &Session{db: db, zone: time.UTC} }

// Close ends the session.
func (s *Session) Close() {}

// InTransaction reports whether a transaction is open.
func (s *Session) InTransaction() bool { return false }

// Request is a statement to run.
type Request struct {
	Script    string // that Statement was parsed from
	Statement sql.Parsed
	Args      []columnar.Value
	// Started, if set, is given a function that reports the statement's progress, from any goroutine.
	Started func(progress func() []dagscheduler.StageReport)
}

// statement is one run of a request, and all that it holds.
type statement struct {
	binder.Context
	db    *Database
	group *dagscheduler.Group
	files map[string]*parquet.File
	query *physical.Query
}

// Run runs a statement, up to the first rows of its result. The caller must Close that.
func (s *Session) Run(ctx context.Context, req Request) (result *Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = nil, sqlerr.FromPanic(r)
		}
		err = sqlerr.Locate(err, req.Script)
	}()
	if writes(req.Statement.Statement) {
		if err := s.db.lockWriter(ctx); err != nil {
			return nil, err
		}
		defer s.db.unlockWriter()
	}
	st := &statement{db: s.db, group: s.db.scheduler.NewGroup(ctx)}
	st.Env, st.Args, st.OpenFile = &function.Env{Zone: s.zone, Now: time.Now()}, req.Args, st.openFile
	if st.Catalog, err = s.db.snapshot(); err != nil {
		return nil, err
	}
	defer func() {
		if result == nil || result.statement == nil {
			st.close()
		}
	}()
	if req.Started != nil {
		req.Started(st.group.Stages)
	}
	if result, err = st.run(req.Statement.Statement); err != nil {
		return nil, err
	}
	result.script = req.Script
	return result, nil
}

func writes(node sql.Statement) bool {
	switch node.(type) {
	case *sql.CreateTable, *sql.CreateView, *sql.Drop, *sql.Insert:
		return true
	}
	return false
}

func (st *statement) run(node sql.Statement) (*Result, error) {
	switch node := node.(type) {
	case *sql.Query:
		return st.stream(node)
	case *sql.Explain:
		return st.explain(node)
	case *sql.CreateTable:
		return st.createTable(node)
	case *sql.CreateView:
		return &Result{}, st.createView(node)
	case *sql.Drop:
		return &Result{}, st.drop(node)
	case *sql.Insert:
		return st.insert(node)
	}
	return nil, sqlerr.Errorf(sqlerr.Unsupported, node.Position(), "this statement is not supported")
}

// prepare optimises a plan and makes it the statement's query.
func (st *statement) prepare(plan *logical.Plan) *physical.Query {
	estimates := optimizer.Optimize(plan, st.db.config.MinimalRules)
	st.query = physical.NewQuery(st.db.physicalConfig(), st.group, plan, estimates)
	return st.query
}

// openFile opens each file once, so that a statement sees one version of it.
func (st *statement) openFile(path string) (*parquet.File, error) {
	if f := st.files[path]; f != nil {
		return f, nil
	}
	f, err := parquet.Open(path)
	if err != nil {
		return nil, err
	}
	if st.files == nil {
		st.files = map[string]*parquet.File{}
	}
	st.files[path] = f
	return f, nil
}

func (st *statement) close() {
	if st.query != nil {
		st.query.Close()
	}
	for _, f := range st.files {
		_ = f.Close() // it was only read
	}
	st.db.releaseSnapshot(st.Catalog)
}
