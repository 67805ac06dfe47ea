package engine

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/cache"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/planner/catalog"
)

// subject is what can be cached: a view, or else the files of a path.
type subject struct {
	view *catalog.Entry
	path string // absolute
}

func fileSubject(path string) subject {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return subject{path: path}
}

// fingerprint is everything that a subject's rows follow from, as one statement sees it.
type fingerprint struct {
	entries []*catalog.Entry
	files   []files.Version
	zone    string
}

func (f fingerprint) lasts(later fingerprint) bool {
	return f.zone == later.zone && slices.Equal(f.entries, later.entries) && slices.EqualFunc(f.files, later.files, files.Version.Lasts)
}

// original describes a subject's rows.
type original struct {
	fingerprint
	fields []columnar.Field
	parts  int
}

// cachedSet is the subjects that are cached, each with its latest copy. Nothing tells it of a
// change: a statement whose fingerprint differs from the copy's replaces that with an empty one.
type cachedSet struct {
	*cache.Cache
	mu     sync.Mutex
	copies map[subject]fingerprintedCopy // nil once closed
}

type fingerprintedCopy struct {
	fingerprint
	*cache.Copy
}

func newCachedSet(pool *columnar.Pool) *cachedSet {
	return &cachedSet{Cache: cache.New(pool, cache.DefaultLimit()), copies: map[subject]fingerprintedCopy{}}
}

func (c *cachedSet) isEmpty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.copies) == 0
}

func (c *cachedSet) has(s subject) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, ok := c.copies[s]
	return ok
}

// pin returns a pinned copy of the original, or nil if the use does not allow for making one.
func (c *cachedSet) pin(s subject, of original, use cacheUse) *cache.Copy {
	c.mu.Lock()
	defer c.mu.Unlock()
	latest, known := c.copies[s]
	if !known || !latest.lasts(of.fingerprint) {
		if c.copies == nil || use == peeking || !known && use != adding {
			return nil
		}
		if known {
			latest.Discard()
		}
		latest = fingerprintedCopy{of.fingerprint, c.NewCopy(of.fields, of.parts)}
		c.copies[s] = latest
	}
	latest.Pin()
	return latest.Copy
}

// remove uncaches the subjects that pass a test.
func (c *cachedSet) remove(test func(subject) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for s, latest := range c.copies {
		if test(s) {
			latest.Discard()
			delete(c.copies, s)
		}
	}
}

func (c *cachedSet) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, latest := range c.copies {
		latest.Discard()
	}
	c.copies = nil
}

// uncacheDropped forgets the views that no session can reach. The caller holds the database's mutex.
func (db *Database) uncacheDropped() {
	db.cached.remove(func(s subject) bool {
		reaches := func(c *catalog.Catalog) bool { return c != nil && c.Find(s.view.Name, s.view.Temporary) == s.view }
		if s.view == nil || reaches(db.catalog) {
			return false
		}
		for session := range db.sessions {
			if reaches(session.temporary) || reaches(session.view) {
				return false
			}
		}
		return true
	})
}
