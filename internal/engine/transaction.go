package engine

import (
	"context"
	"time"

	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// transaction is a session's state between BEGIN and its end.
//
// It reads from a snapshot that its first statement takes. From its first write it is the one
// writer, so the database stands still, and it makes each edit twice: to what it reads, and to
// what it will commit. The two differ by what others committed in between, and an edit that
// meets such a difference is a conflict.
type transaction struct {
	began   time.Time // zero outside a transaction
	writing bool      // whether the session holds the writer's token

	// Database.Close frees these, so its mutex guards them.
	view    *catalog.Catalog // nil before the first statement
	pending *catalog.Catalog // nil before the first write
}

// InTransaction reports whether a transaction is open.
func (s *Session) InTransaction() bool { return !s.began.IsZero() }

func (s *Session) control(t *sql.Transaction) error {
	switch {
	case t.Kind == sql.Begin && s.InTransaction():
		return sqlerr.Errorf(sqlerr.Invalid, t.Pos, "a transaction is already open")
	case t.Kind != sql.Begin && !s.InTransaction():
		return sqlerr.Errorf(sqlerr.Invalid, t.Pos, "no transaction is open")
	case t.Kind != sql.Begin:
		defer s.endTransaction()
	}
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	switch err := s.checkOpen(); {
	case t.Kind == sql.Rollback:
	case err != nil:
		return err
	case t.Kind == sql.Begin:
		s.began = time.Now()
	case s.pending != nil:
		s.commit(s.pending)
	}
	return nil
}

// endTransaction discards what has not been committed.
func (s *Session) endTransaction() {
	s.db.mu.Lock()
	store(&s.view, nil)
	store(&s.pending, nil)
	s.db.uncacheDropped()
	s.db.mu.Unlock()
	s.began = time.Time{}
	s.stopWriting()
}

// startWriting waits until no other session is changing the database.
func (s *Session) startWriting(ctx context.Context) error {
	if ctx.Err() != nil {
		return sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "cancelled: %w", ctx.Err())
	}
	if s.writing {
		return nil
	}
	select {
	case s.db.writer <- struct{}{}:
		s.writing = true
		return nil
	case <-s.db.closed:
		return errClosed
	case <-ctx.Done():
		return sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "cancelled while waiting for another writer: %w", ctx.Err())
	}
}

// stopWriting lets the next writer in, unless this one has yet to commit.
func (s *Session) stopWriting() {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if s.writing && s.pending == nil {
		s.writing = false
		<-s.db.writer
	}
}

// snapshot returns a reference to the catalog that the next statement reads.
func (s *Session) snapshot() (*catalog.Catalog, error) {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if err := s.checkOpen(); err != nil {
		return nil, err
	}
	if s.view != nil {
		s.view.Retain()
		return s.view, nil
	}
	return catalog.Combine(s.db.catalog, s.temporary), nil
}

// keepSnapshot makes what a statement has read the view of its transaction.
func (s *Session) keepSnapshot(read *catalog.Catalog) {
	if !s.InTransaction() {
		return
	}
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if s.view == nil && s.checkOpen() == nil {
		read.Retain()
		s.view = read
	}
}

// apply makes an edit that was computed from read. The session is writing.
func (s *Session) apply(read *catalog.Catalog, edit catalog.Edit) error {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if err := s.checkOpen(); err != nil {
		return err
	}
	if !s.InTransaction() {
		next := read.Apply(edit)
		defer next.Release()
		s.commit(next)
		return nil
	}
	latest := s.pending
	if latest == nil {
		latest = catalog.Combine(s.db.catalog, s.temporary)
		defer latest.Release()
	}
	if name := latest.Conflict(edit); name != "" {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos,
			"transaction conflict: another connection changed %q after this transaction began to read; roll back and try again", name)
	}
	store(&s.view, read.Apply(edit))
	store(&s.pending, latest.Apply(edit))
	return nil
}

// The rest is called with the database's mutex held.

func (s *Session) checkOpen() error {
	switch {
	case s.db.catalog == nil:
		return errClosed
	case s.temporary == nil:
		return sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the connection is closed")
	}
	return nil
}

func (s *Session) commit(next *catalog.Catalog) {
	store(&s.db.catalog, catalog.Combine(next, catalog.New()))
	store(&s.temporary, catalog.Combine(catalog.New(), next))
	s.db.uncacheDropped()
}

func (s *Session) dropCatalogs() {
	store(&s.view, nil)
	store(&s.pending, nil)
	store(&s.temporary, nil)
}

// store puts a reference, or nil, in place of another.
func store(at **catalog.Catalog, c *catalog.Catalog) {
	if *at != nil {
		(*at).Release()
	}
	*at = c
}
