package engine

import (
	"context"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// Session is one connection. It is for one goroutine at a time.
type Session struct {
	db   *Database
	zone *time.Location
	// temporary has the committed temporary tables and views. It is nil once the session or the
	// database has closed.
	temporary *catalog.Catalog
	transaction
}

// NewSession opens a connection.
func (db *Database) NewSession() *Session {
	s := &Session{db: db, zone: time.UTC}
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.sessions != nil {
		db.sessions[s], s.temporary = true, catalog.New()
	}
	return s
}

// Close rolls back an open transaction and drops the temporary tables.
func (s *Session) Close() {
	s.endTransaction()
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	s.dropCatalogs()
	delete(s.db.sessions, s)
	s.db.uncacheDropped()
}

// Request is a statement to run.
type Request struct {
	Script    string // that Statement was parsed from
	Statement sql.Parsed
	Args      []columnar.Value
	// Started, if set, is given a function that reports the statement's progress, from any goroutine.
	Started func(progress func() []dagscheduler.StageReport)
}

// Run runs a statement, up to the first rows of its result. The caller must Close that.
func (s *Session) Run(ctx context.Context, req Request) (result *Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = nil, sqlerr.FromPanic(r)
		}
		if err = sqlerr.Locate(err, req.Script); err != nil {
			result = nil
		} else {
			result.script, result.Zone = req.Script, s.zone
		}
	}()
	switch node := req.Statement.Statement.(type) {
	case *sql.Transaction:
		return &Result{}, s.control(node)
	case *sql.Set:
		return &Result{}, s.set(ctx, req, node)
	case *sql.Cache:
		return &Result{}, s.cache(ctx, req, node)
	}
	if onlyReads(req.Statement.Statement) {
		return s.read(ctx, req)
	}
	return s.write(ctx, req)
}

func (s *Session) read(ctx context.Context, req Request) (result *Result, err error) {
	st, err := s.newStatement(ctx, req)
	if err != nil {
		return nil, err
	}
	defer func() {
		if result == nil || result.statement == nil {
			st.close()
		}
	}()
	if explain, ok := req.Statement.Statement.(*sql.Explain); ok {
		result, err = st.explain(explain)
	} else {
		result, err = st.stream(req.Statement.Statement)
	}
	if err == nil {
		s.keepSnapshot(st.Catalog)
	}
	return result, err
}

func (s *Session) write(ctx context.Context, req Request) (*Result, error) {
	if err := checkParameters(req.Statement); err != nil {
		return nil, err
	}
	if err := s.startWriting(ctx); err != nil {
		return nil, err
	}
	defer s.stopWriting()
	st, err := s.newStatement(ctx, req)
	if err != nil {
		return nil, err
	}
	defer st.close()
	if err := st.change(req.Statement.Statement); err != nil {
		return nil, err
	}
	return &Result{RowsAffected: st.affected}, s.apply(st.Catalog, st.edit)
}
