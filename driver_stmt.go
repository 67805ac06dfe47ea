package volley

import (
	"context"
	"database/sql/driver"

	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/sql"
)

var _ interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
} = (*driverStmt)(nil)

// driverStmt is a parsed script. It is planned at each run, for that run's arguments and tables.
type driverStmt struct {
	conn       *Conn
	script     string
	statements []sql.Parsed
}

func prepare(conn *Conn, script string) (*driverStmt, error) {
	s := &driverStmt{conn: conn, script: script}
	for statement, err := range sql.Statements(script) {
		if err != nil {
			return nil, err
		}
		s.statements = append(s.statements, statement)
	}
	return s, nil
}

func (*driverStmt) Close() error { return nil }

// NumInput leaves the counting to bind, which also knows of names.
func (*driverStmt) NumInput() int { return -1 }

func (s *driverStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	requests, err := s.requests(args)
	if err != nil {
		return nil, err
	}
	return s.finishAll(ctx, requests)
}

func (s *driverStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	requests, err := s.requests(args)
	if err != nil {
		return nil, err
	}
	last := len(requests) - 1
	if last < 0 {
		return nil, errorf(SyntaxError, "the query holds no statement")
	}
	if _, err := s.finishAll(ctx, requests[:last]); err != nil {
		return nil, err
	}
	result, err := s.conn.start(ctx, requests[last])
	if err != nil {
		return nil, err
	}
	return newRows(result)
}

func (s *driverStmt) requests(args []driver.NamedValue) ([]engine.Request, error) {
	values, err := bind(s.statements, args)
	if err != nil {
		return nil, err
	}
	requests := make([]engine.Request, len(s.statements))
	for i, statement := range s.statements {
		requests[i] = engine.Request{Script: s.script, Statement: statement, Args: values[i]}
	}
	return requests, nil
}

// finishAll runs each request to its end.
func (s *driverStmt) finishAll(ctx context.Context, requests []engine.Request) (driver.Result, error) {
	var affected int64
	for _, request := range requests {
		result, err := s.conn.start(ctx, request)
		if err != nil {
			return nil, err
		}
		err = result.drain()
		result.close()
		if err != nil {
			return nil, err
		}
		affected += result.RowsAffected
	}
	return driver.RowsAffected(affected), nil
}

func (s *driverStmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), byPosition(args))
}

func (s *driverStmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), byPosition(args))
}

func byPosition(args []driver.Value) []driver.NamedValue {
	numbered := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		numbered[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return numbered
}
