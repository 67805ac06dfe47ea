// Package cache keeps copies of rows that can be computed again, for as long as there is memory to spare.
//
// A [Copy] has parts, such as the row groups of a file, each of which is either table segments
// or missing. Whenever the pool's use reaches the limit, whoever is allocating drops parts of the
// least recently used copy that no query has pinned. What the rows are a copy of, and whether
// that has changed, is for the caller to know.
package cache

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/table"
)

// Cache shares a pool's spare memory among copies. It is safe for concurrent use.
type Cache struct {
	pool    *columnar.Pool
	limit   atomic.Int64
	anyIdle atomic.Bool // spares allocations the mutex

	// Nothing takes memory from the pool while it holds mu, since that may evict.
	mu   sync.Mutex
	idle []*Copy // that have parts and no pins, least recently used first
}

// New returns an empty cache for a pool that is not yet in use.
func New(pool *columnar.Pool, limit int64) *Cache {
	c := &Cache{pool: pool}
	c.limit.Store(limit)
	pool.Allocated = c.relieve
	return c
}

// SetLimit changes the use of the pool, by anyone, at which parts are evicted.
func (c *Cache) SetLimit(bytes int64) {
	c.limit.Store(bytes)
	c.relieve()
}

func (c *Cache) pressed() bool { return c.pool.InUse() >= c.limit.Load() }

func (c *Cache) relieve() {
	if !c.anyIdle.Load() || !c.pressed() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.idle) > 0 && c.pressed() {
		if oldest := c.idle[0]; !oldest.dropLast() {
			c.leaveIdle(oldest)
		}
	}
}

func (c *Cache) leaveIdle(cp *Copy) {
	c.idle = slices.DeleteFunc(c.idle, func(other *Copy) bool { return other == cp })
	c.anyIdle.Store(len(c.idle) > 0)
}

// Copy is the cached parts of one unchanging set of rows. It loses none while it is pinned.
// Apart from Pin and Discard, its methods are for those who hold a pin.
type Copy struct {
	cache *Cache

	appending sync.Mutex
	blank     *table.Table // has the dictionaries that the parts share, and no pooled memory

	// The cache's mutex guards the rest.
	parts     []*table.Table // nil where missing
	joined    *table.Table   // of the parts, which keeps their statistics; nil until needed
	size      int64
	largest   int64 // of the parts that it has ever had
	pins      int
	discarded bool
}

// NewCopy returns a copy whose parts are all missing. The caller must Discard it.
func (c *Cache) NewCopy(fields []columnar.Field, parts int) *Copy {
	return &Copy{cache: c, blank: table.New(c.pool, fields), parts: make([]*table.Table, parts)}
}

// Pin keeps the parts until Unpin. It may not follow Discard.
func (cp *Copy) Pin() {
	cp.cache.mu.Lock()
	defer cp.cache.mu.Unlock()
	cp.pins++
	cp.cache.leaveIdle(cp)
}

// Unpin undoes one Pin.
func (cp *Copy) Unpin() {
	c := cp.cache
	defer c.relieve()
	c.mu.Lock()
	defer c.mu.Unlock()
	if cp.pins--; cp.pins == 0 && !cp.discarded {
		c.idle = append(c.idle, cp)
		c.anyIdle.Store(true)
	}
	cp.freeIfUnwanted()
}

// Discard frees the copy as soon as it has no pins.
func (cp *Copy) Discard() {
	cp.cache.mu.Lock()
	defer cp.cache.mu.Unlock()
	cp.discarded = true
	cp.cache.leaveIdle(cp)
	cp.freeIfUnwanted()
}

func (cp *Copy) freeIfUnwanted() {
	for more := cp.discarded && cp.pins == 0; more; {
		more = cp.dropLast()
	}
}

// dropLast frees the last part that is there, and reports whether there was one.
func (cp *Copy) dropLast() bool {
	cp.unjoin()
	for i, part := range slices.Backward(cp.parts) {
		if part != nil {
			cp.parts[i], cp.size = nil, cp.size-part.Size()
			part.Release()
			return true
		}
	}
	return false
}

func (cp *Copy) unjoin() {
	if cp.joined != nil {
		cp.joined.Release()
		cp.joined = nil
	}
}

// Missing lists the parts that are not there.
func (cp *Copy) Missing() (parts []int) {
	cp.cache.mu.Lock()
	defer cp.cache.mu.Unlock()
	for i, part := range cp.parts {
		if part == nil {
			parts = append(parts, i)
		}
	}
	return parts
}

// HasRoom reports whether another part is likely to fit, if all that is not pinned made way.
// So a part that has proved too large is not computed again only to be evicted.
func (cp *Copy) HasRoom() bool {
	c := cp.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	needed := c.pool.InUse() + cp.largest
	for _, other := range c.idle {
		needed -= other.size
	}
	return needed < c.limit.Load()
}

// Put makes the writers' rows a part, unless another query has been quicker.
func (cp *Copy) Put(part int, writers ...*table.Writer) {
	rows := cp.collect(writers)
	cp.cache.mu.Lock()
	defer cp.cache.mu.Unlock()
	if cp.parts[part] != nil {
		rows.Release()
		return
	}
	cp.unjoin()
	cp.parts[part], cp.size, cp.largest = rows, cp.size+rows.Size(), max(cp.largest, rows.Size())
}

func (cp *Copy) collect(writers []*table.Writer) *table.Table {
	cp.appending.Lock()
	defer cp.appending.Unlock()
	return cp.blank.Append(writers...)
}
