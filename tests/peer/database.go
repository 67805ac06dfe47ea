package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

type engine string

const (
	volley         engine = "volley"
	duckPlain      engine = "duckdb"
	duckCompressed engine = "duckdb compressed"
)

// A source is where the queries find their data.
type source string

const (
	memory  source = "memory"  // tables loaded with CREATE TABLE AS
	parquet source = "parquet" // views over the files
)

// A config says how to open and fill a database. Its fields cross a pipe.
type config struct {
	Engine  engine
	Source  source
	Threads int // the engine's default if zero
	Files   []string
}

// A database keeps to one connection, because USE holds only for its own.
type database struct {
	pool *sql.DB
	conn *sql.Conn
}

func open(ctx context.Context, c config) (*database, error) {
	driver, _, _ := strings.Cut(string(c.Engine), " ")
	var dsn string
	if c.Threads > 0 {
		dsn = fmt.Sprintf("?threads=%d", c.Threads)
	}
	pool, err := sql.Open(driver, dsn)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	db := &database{pool, conn}
	for _, statement := range c.statements() {
		if err := db.exec(ctx, statement); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", statement, err), db.close())
		}
	}
	return db, nil
}

func (c config) statements() []string {
	var statements []string
	if c.Engine == duckCompressed {
		statements = append(statements, "ATTACH ':memory:' AS m (COMPRESS)", "USE m")
	}
	kind := "VIEW"
	if c.Source == memory {
		kind = "TABLE"
	}
	for _, file := range c.Files {
		table := strings.TrimSuffix(filepath.Base(file), ".parquet")
		statements = append(statements, fmt.Sprintf("CREATE %s %s AS SELECT * FROM %s", kind, table, quote(file)))
		if c.Engine == duckCompressed {
			statements = append(statements, "CHECKPOINT") // after each table, to keep the peak low
		}
	}
	return statements
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (db *database) close() error { return errors.Join(db.conn.Close(), db.pool.Close()) }

func (db *database) exec(ctx context.Context, statement string) error {
	_, err := db.conn.ExecContext(ctx, statement)
	return err
}

// query times a statement from its start until its last row has been scanned.
func (db *database) query(ctx context.Context, text string) (answer, time.Duration, error) {
	start := time.Now()
	columns, values, err := db.scan(ctx, text)
	elapsed := time.Since(start)
	if err != nil {
		return answer{}, 0, err
	}
	a, err := newAnswer(columns, values)
	return a, elapsed, err
}

// scan returns the driver's values, row after row.
func (db *database) scan(ctx context.Context, text string) (columns []column, values []any, err error) {
	rows, err := db.conn.QueryContext(ctx, text)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, nil, err
	}
	for _, t := range types {
		columns = append(columns, column{t.Name(), t.DatabaseTypeName()})
	}
	current, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i := range current {
		pointers[i] = &current[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return nil, nil, err
		}
		values = append(values, current...)
	}
	return columns, values, rows.Err()
}

// column returns the first column of a query's answer, as text.
func (db *database) column(ctx context.Context, text string) ([]string, error) {
	a, _, err := db.query(ctx, text)
	texts := make([]string, len(a.Rows))
	for i, r := range a.Rows {
		texts[i] = r[0].Text
	}
	return texts, err
}
