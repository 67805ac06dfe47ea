// Package engine runs statements through the layers: binder, optimiser, physical plan and
// scheduler. A [Database] owns the catalog, the memory pool and the scheduler, and a
// [Session] is one connection to it.
//
// Every statement reads one immutable catalog. One that writes computes a single edit to that
// catalog, which its session then commits or keeps in its transaction, so a statement that
// fails has nothing to undo.
package engine

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/files"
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
	CheckRules   bool
	Chaos        dagscheduler.Chaos
}

// Database is an in-memory database. It is safe for concurrent use.
type Database struct {
	config    Config
	pool      *columnar.Pool
	scheduler *dagscheduler.Scheduler
	cached    *cachedSet
	surveys   files.Surveys
	// writer holds a token while a statement or a transaction changes the catalog.
	writer chan struct{}
	closed chan struct{}

	// freeing is read-locked by each cancelled statement that has yet to be freed.
	freeing sync.RWMutex

	mu       sync.Mutex       // also guards the catalogs of the sessions
	catalog  *catalog.Catalog // nil once closed
	results  map[*Result]bool // that are open
	sessions map[*Session]bool
}

var errClosed = sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the database is closed")

// Open returns an empty database.
func Open(c Config) *Database {
	c.Threads, c.BatchRows = cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), cmp.Or(c.BatchRows, columnar.BatchRows)
	db := &Database{
		config: c, pool: new(columnar.Pool), writer: make(chan struct{}, 1), closed: make(chan struct{}),
		catalog: catalog.New(), results: map[*Result]bool{}, sessions: map[*Session]bool{},
	}
	db.cached = newCachedSet(db.pool)
	db.scheduler = dagscheduler.New(c.Threads, db.pool)
	return db
}

// Close fails the running statements, rolls back the open transactions and frees everything.
func (db *Database) Close() {
	db.mu.Lock()
	if db.catalog == nil {
		db.mu.Unlock()
		return
	}
	open := db.results
	for s := range db.sessions {
		s.dropCatalogs()
	}
	store(&db.catalog, nil)
	db.results, db.sessions = nil, nil
	close(db.closed)
	db.mu.Unlock()

	db.scheduler.Close()
	for r := range open {
		r.release()
	}
	db.freeing.Lock()
	defer db.freeing.Unlock()
	db.cached.close()
	db.pool.Trim()
}

// MemoryInUse is the bytes of pooled memory that tables, the cache and queries hold.
// It first waits for the statements that were cancelled.
func (db *Database) MemoryInUse() int64 {
	db.freeing.Lock()
	defer db.freeing.Unlock()
	return db.pool.InUse()
}

func (db *Database) physicalConfig() physical.Config {
	return physical.Config{Pool: db.pool, Threads: db.scheduler.Threads(), BatchRows: db.config.BatchRows, Partitions: db.config.Partitions}
}

// trimIfClosed frees what Close could not, because a statement still held it.
func (db *Database) trimIfClosed() {
	select {
	case <-db.closed:
		db.pool.Trim()
	default:
	}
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
