// Package engine runs statements through the layers: binder, optimiser, physical plan and
// scheduler. A [Database] owns the catalog, the memory pool and the scheduler, and a
// [Session] is one connection to it.
package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/physical"
	"github.com/volleysql/volley/planner/catalog"
)

// Config is a database's settings. The zero value is the default.
type Config struct {
	Threads int // zero for GOMAXPROCS

	// The rest make tests take other paths to the same answers.
	BatchRows    int
	Partitions   int
	MinimalRules bool
}

// Database is an in-memory database. It is safe for concurrent use.
type Database struct {
	config    Config
	pool      *columnar.Pool
	scheduler *dagscheduler.Scheduler
	// writer holds a token while a statement changes the catalog.
	writer chan struct{}

	mu      sync.Mutex
	catalog *catalog.Catalog // nil once closed
	results map[*Result]bool // that are open
}

var errClosed = sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the database is closed")

// Open returns an empty database.
func Open(c Config) *Database {
	c.Threads, c.BatchRows = cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), cmp.Or(c.BatchRows, columnar.BatchRows)
	db := &Database{config: c, pool: new(columnar.Pool), writer: make(chan struct{}, 1), catalog: catalog.New(), results: map[*Result]bool{}}
	db.scheduler = dagscheduler.New(c.Threads, db.pool)
	return db
}

// Close fails the running queries and frees everything.
func (db *Database) Close() {
	db.mu.Lock()
	last, open := db.catalog, db.results
	db.catalog, db.results = nil, nil
	db.mu.Unlock()
	if last == nil {
		return
	}
	db.scheduler.Close()
	for r := range open {
		r.release()
	}
	last.Release()
	db.pool.Trim()
}

// MemoryInUse is the bytes of pooled memory that tables and queries hold.
func (db *Database) MemoryInUse() int64 { return db.pool.InUse() }

func (db *Database) physicalConfig() physical.Config {
	return physical.Config{Pool: db.pool, Threads: db.config.Threads, BatchRows: db.config.BatchRows, Partitions: db.config.Partitions}
}

// snapshot returns the current catalog, to be given back with releaseSnapshot.
func (db *Database) snapshot() (*catalog.Catalog, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.catalog == nil {
		return nil, errClosed
	}
	db.catalog.Retain()
	return db.catalog, nil
}

func (db *Database) releaseSnapshot(c *catalog.Catalog) {
	c.Release()
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.catalog == nil {
		db.pool.Trim() // Close could not free what this statement held
	}
}

// lockWriter waits until no other statement is changing the database.
func (db *Database) lockWriter(ctx context.Context) error {
	select {
	case db.writer <- struct{}{}:
		return nil
	case <-ctx.Done():
		return sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "cancelled while waiting for another writer: %w", ctx.Err())
	}
}

func (db *Database) unlockWriter() { <-db.writer }

// commit makes next the current catalog, and takes over the caller's reference.
func (db *Database) commit(next *catalog.Catalog) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.catalog == nil {
		next.Release()
		return errClosed
	}
	db.catalog.Release()
	db.catalog = next
	return nil
}

// track notes an open result, so that Close can end it. It reports false if it is too late.
func (db *Database) track(r *Result) bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.results != nil {
		db.results[r] = true
	}
	return db.results != nil
}

func (db *Database) forget(r *Result) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.results, r)
}
