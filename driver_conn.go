package volley

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

var _ interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
} = (*driverConn)(nil)

type driverConn struct {
	conn  *Conn
	owned *Database // nil unless the database ends with this connection
}

func (c *driverConn) Close() error {
	c.conn.Close()
	if c.owned != nil {
		c.owned.Close()
	}
	return nil
}

// IsValid has the pool close a connection that returns with an open transaction. That rolls it
// back at once, where waiting for the connection's next use would keep other writers waiting.
func (c *driverConn) IsValid() bool { return !c.conn.session.InTransaction() }

func (c *driverConn) ResetSession(context.Context) error {
	if !c.IsValid() {
		return driver.ErrBadConn
	}
	return nil
}

// CheckNamedValue lets every argument through, because bind knows more types than database/sql does.
func (*driverConn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *driverConn) Prepare(script string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), script)
}

func (c *driverConn) PrepareContext(_ context.Context, script string) (driver.Stmt, error) {
	s, err := prepare(c.conn, script)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (c *driverConn) ExecContext(ctx context.Context, script string, args []driver.NamedValue) (driver.Result, error) {
	s, err := prepare(c.conn, script)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *driverConn) QueryContext(ctx context.Context, script string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := prepare(c.conn, script)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *driverConn) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

// BeginTx gives snapshot isolation, which meets any request for less.
func (c *driverConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if level := sql.IsolationLevel(options.Isolation); level > sql.LevelSnapshot {
		return nil, errorf(UnsupportedError, "the isolation level %v is not supported; the strongest is %v", level, sql.LevelSnapshot)
	}
	if options.ReadOnly {
		return nil, errorf(UnsupportedError, "read-only transactions are not supported")
	}
	if _, err := c.ExecContext(ctx, "BEGIN", nil); err != nil {
		return nil, err
	}
	return driverTx{c}, nil
}

type driverTx struct{ conn *driverConn }

func (tx driverTx) Commit() error   { return tx.end("COMMIT") }
func (tx driverTx) Rollback() error { return tx.end("ROLLBACK") }

func (tx driverTx) end(statement string) error {
	_, err := tx.conn.ExecContext(context.Background(), statement, nil)
	return err
}
