package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// Cache offers up-to-date copies of views and files. A nil source means that there is none to be had.
type Cache interface {
	View(view *catalog.Entry) (columnar.Source, error)
	Files(request files.Request) (columnar.Source, error)
}

// Inputs is what a view's rows follow from, besides the files that binding it opens and the time zone.
type Inputs struct {
	// Entries are the view and all that it names. They are immutable, so equal ones mean equal rows.
	Entries []*catalog.Entry
	// Changing names a function that it calls whose answer differs from statement to statement.
	Changing string
}

func (in *Inputs) noteEntry(e *catalog.Entry) {
	if in != nil {
		in.Entries = append(in.Entries, e)
	}
}

func (in *Inputs) noteListing(c *catalog.Catalog) {
	if in != nil {
		in.Entries = append(in.Entries, c.Entries()...)
	}
}

func (in *Inputs) noteCall(f *function.Overload) {
	if in != nil && (f.Is(function.Volatile) || f.Is(function.ReadsClock)) {
		in.Changing = f.Name
	}
}

// View binds a view's own query. Errors point at its name in the statement.
func View(c Context, view *catalog.Entry, at sql.Node) (*logical.Plan, error) {
	b := newBinder(c)
	r, err := b.view(view, at)
	if err != nil {
		return nil, err
	}
	return b.finish(r)
}

// ViewInputs binds a view down to its tables and files, for its columns and what it reads.
func ViewInputs(c Context, view *catalog.Entry, at sql.Node) ([]columnar.Field, *Inputs, error) {
	c.Cache, c.inputs = nil, &Inputs{Entries: []*catalog.Entry{view}}
	plan, err := View(c, view, at)
	if err != nil {
		return nil, nil, err
	}
	return plan.Fields(), c.inputs, nil
}

// CacheSubject resolves what a CACHE or UNCACHE names to a table or view, or else to a file.
func CacheSubject(c Context, cache *sql.Cache) (*catalog.Entry, *sql.TableFile, error) {
	b, file := newBinder(c), cache.File
	if file == nil {
		entry, err := b.lookup(cache.Name)
		if err == nil || !files.HasExtension(cache.Name.Name) {
			return entry, nil, err
		}
		file = &sql.TableFile{Place: cache.Name.Place, Path: cache.Name.Name}
	}
	if cache.Uncache { // the file may have gone
		return nil, file, nil
	}
	_, err := b.file(file.Path, file)
	return nil, file, err
}

func (b *binder) usesCache() bool { return b.Cache != nil && !slices.Contains(b.views, shapeOnly) }

// viewOrCopy cuts the plan at a view that is cached.
func (b *binder) viewOrCopy(entry *catalog.Entry, at sql.Node) (relation, error) {
	if b.usesCache() {
		if source, err := b.Cache.View(entry); source != nil || err != nil {
			return b.scanCopy(entry.Name, source, err)
		}
	}
	return b.view(entry, at)
}

func (b *binder) filesOrCopy(request files.Request, original Files) (relation, error) {
	name := scanName(request)
	if b.usesCache() {
		if source, err := b.Cache.Files(request); source != nil || err != nil {
			return b.scanCopy(name, source, err)
		}
	}
	return b.scan(name, original), nil
}

func (b *binder) scanCopy(name string, source columnar.Source, err error) (relation, error) {
	if err != nil {
		return relation{}, err
	}
	r := b.scan(name, source)
	r.Node.(*logical.Scan).Cached = true
	return r, nil
}
