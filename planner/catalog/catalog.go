// Package catalog names the tables and views of a database.
//
// A [Catalog] is an immutable snapshot. A change makes a new one, so a query keeps seeing
// the tables that it began with and readers never lock.
package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/sql"
)

// Entry is a table or a view. It is immutable.
type Entry struct {
	Name string // as it was first written
	Data *table.Table
	View *sql.CreateView // when Data is nil
}

// Kind is "table" or "view".
func (e *Entry) Kind() string {
	if e.View != nil {
		return "view"
	}
	return "table"
}

// Catalog is a snapshot of a database. Whoever makes one holds a reference, and it holds one
// to each of its tables.
type Catalog struct {
	entries map[string]*Entry // by lower-case name
	refs    atomic.Int64
}

// New returns an empty catalog.
func New() *Catalog { return adopt(map[string]*Entry{}) }

func adopt(entries map[string]*Entry) *Catalog {
	c := &Catalog{entries: entries}
	c.refs.Store(1)
	for _, e := range entries {
		if e.Data != nil {
			e.Data.Retain()
		}
	}
	return c
}

// Retain adds a reference.
func (c *Catalog) Retain() { c.refs.Add(1) }

// Release gives up a reference.
func (c *Catalog) Release() {
	if c.refs.Add(-1) > 0 {
		return
	}
	for _, e := range c.entries {
		if e.Data != nil {
			e.Data.Release()
		}
	}
}

// Lookup finds an entry by its name in any case, or returns nil.
func (c *Catalog) Lookup(name string) *Entry { return c.entries[strings.ToLower(name)] }

// Names lists the entries' names, sorted.
func (c *Catalog) Names() []string {
	var names []string
	for _, e := range c.entries {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	return names
}

// With returns a catalog that has e in place of any entry of its name.
func (c *Catalog) With(e *Entry) *Catalog {
	entries := maps.Clone(c.entries)
	entries[strings.ToLower(e.Name)] = e
	return adopt(entries)
}

// Without returns a catalog that lacks the named entry.
func (c *Catalog) Without(name string) *Catalog {
	entries := maps.Clone(c.entries)
	delete(entries, strings.ToLower(name))
	return adopt(entries)
}
