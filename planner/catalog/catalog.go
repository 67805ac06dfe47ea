// Package catalog names the tables and views of a database.
//
// A [Catalog] is an immutable snapshot. A change makes a new one, so a query keeps seeing
// the tables that it began with and readers never lock.
package catalog

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/sql"
)

// Entry is a table or a view. It is immutable.
type Entry struct {
	Name      string // as it was first written
	Temporary bool   // it belongs to one session
	Data      *table.Table
	Columns   []Column        // of Data
	View      *sql.CreateView // when Data is nil
}

// Column is a column of a table.
type Column struct {
	columnar.Field
	NotNull     bool
	Default     sql.Expr // nil for NULL
	DefaultText string
}

// Kind is "table" or "view".
func (e *Entry) Kind() string {
	if e.View != nil {
		return "view"
	}
	return "table"
}

// Column finds a column by its name in any case, or returns -1.
func (e *Entry) Column(name string) int {
	return slices.IndexFunc(e.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Catalog is a snapshot of a database, as one session sees it. Whoever makes one holds a
// reference, and it holds one to each of its tables.
type Catalog struct{ lasting, temporary *node }

// New returns an empty catalog.
func New() *Catalog { return &Catalog{} }

// Combine returns a catalog with the lasting entries of one and the temporary entries of another.
func Combine(lasting, temporary *Catalog) *Catalog {
	return &Catalog{lasting.lasting.retain(), temporary.temporary.retain()}
}

// Retain adds a reference.
func (c *Catalog) Retain() {
	c.lasting.retain()
	c.temporary.retain()
}

// Release gives up a reference.
func (c *Catalog) Release() {
	c.lasting.release()
	c.temporary.release()
}

func (c *Catalog) root(temporary bool) **node {
	if temporary {
		return &c.temporary
	}
	return &c.lasting
}

// Lookup finds an entry by its name in any case, or returns nil. A temporary one hides a lasting one.
func (c *Catalog) Lookup(name string) *Entry {
	if e := c.Find(name, true); e != nil {
		return e
	}
	return c.Find(name, false)
}

// TemporarySchema is the schema whose name reaches only the temporary entries. The other is main.
const TemporarySchema = "temp"

// IsSchema reports whether a name, which may be empty, is that of a schema with entries.
func IsSchema(name string) bool {
	return name == "" || strings.EqualFold(name, "main") || strings.EqualFold(name, TemporarySchema)
}

// Resolve is Lookup for a name that may have a schema.
func (c *Catalog) Resolve(name sql.TableName) *Entry {
	switch {
	case !IsSchema(name.Schema):
		return nil
	case strings.EqualFold(name.Schema, TemporarySchema):
		return c.Find(name.Name, true)
	}
	return c.Lookup(name.Name)
}

// Find is Lookup among only the temporary or only the lasting entries.
func (c *Catalog) Find(name string, temporary bool) *Entry {
	return (*c.root(temporary)).find(strings.ToLower(name))
}

// Entries lists the entries in the order of their names.
func (c *Catalog) Entries() []*Entry {
	entries := c.temporary.appendTo(c.lasting.appendTo(nil))
	slices.SortStableFunc(entries, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// Names lists the entries' names, sorted.
func (c *Catalog) Names() []string {
	var names []string
	for _, e := range c.Entries() {
		names = append(names, e.Name)
	}
	return names
}

// Edit is a change to one entry. It creates New, drops Old, or with both replaces or renames.
type Edit struct{ Old, New *Entry }

// Conflict returns the name of an entry that is not in c as e expects to find it, or "".
func (c *Catalog) Conflict(e Edit) string {
	if e.Old != nil && c.Find(e.Old.Name, e.Old.Temporary) != e.Old {
		return e.Old.Name
	}
	if e.New != nil {
		if found := c.Find(e.New.Name, e.New.Temporary); found != nil && found != e.Old {
			return e.New.Name
		}
	}
	return ""
}

// Apply returns the catalog after an edit that has no conflict.
func (c *Catalog) Apply(e Edit) *Catalog {
	next := Combine(c, c)
	set := func(named, to *Entry) {
		root := next.root(named.Temporary)
		old := *root
		*root = old.with(newKey(named.Name), to)
		old.release()
	}
	if e.Old != nil && (e.New == nil || e.New.Name != e.Old.Name) {
		set(e.Old, nil)
	}
	if e.New != nil {
		set(e.New, e.New)
	}
	return next
}
