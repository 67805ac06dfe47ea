package engine

import (
	"context"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/cache"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/sql"
)

// cacheUse is how far a statement goes for a copy.
type cacheUse uint8

const (
	peeking   cacheUse = iota // it takes what is there
	refilling                 // it also computes what is missing or stale
	adding                    // it also starts to cache the subject
)

// copies is the cache as one statement sees it, which is one version of each subject.
type copies struct {
	st      *statement
	use     cacheUse
	at      sql.Node // the statement, for errors
	sources map[subject]columnar.Source
}

// useCache has the statement's queries read what is cached.
func (st *statement) useCache(node sql.Statement) {
	use := refilling
	switch node := node.(type) {
	case *sql.Describe, *sql.CreateView: // they read no rows
		return
	case *sql.Explain:
		if _, describes := node.Statement.(*sql.Describe); describes || !node.Analyze {
			use = peeking
		}
	}
	if !st.db.cached.isEmpty() {
		st.Cache = &copies{st, use, node, map[subject]columnar.Source{}}
	}
}

// View implements binder.Cache.
func (c *copies) View(view *catalog.Entry) (columnar.Source, error) {
	return c.once(subject{view: view}, func() (columnar.Source, error) { return c.st.copyOfView(view, c.at, c.use) })
}

// Files implements binder.Cache. A copy is of a path as it is read without options.
func (c *copies) Files(request files.Request) (columnar.Source, error) {
	if !request.IsPlain() {
		return nil, nil
	}
	s := fileSubject(request.Paths[0])
	return c.once(s, func() (columnar.Source, error) { return c.st.copyOfFiles(s, request, c.use) })
}

// once gives up on a copy that cannot be made. The query then reads the original, and may well
// need none of the rows or columns that fail.
func (c *copies) once(s subject, copyOf func() (columnar.Source, error)) (columnar.Source, error) {
	source, asked := c.sources[s]
	if !asked && c.st.db.cached.has(s) {
		source, _ = copyOf()
		c.sources[s] = source
	}
	return source, c.st.group.Err()
}

func (s *Session) cache(ctx context.Context, req Request, node *sql.Cache) error {
	st, err := s.newStatement(ctx, req)
	if err != nil {
		return err
	}
	defer st.close()
	view, file, err := binder.CacheSubject(st.Context, node)
	if err != nil {
		return err
	}
	named := subject{view: view}
	if file != nil {
		named = fileSubject(file.Path)
	} else if view.View == nil {
		return sqlerr.Errorf(sqlerr.Invalid, node.Name.Pos, "%q is a table, which is in memory already; only views and files are cached", view.Name)
	}
	wasCached := s.db.cached.has(named)
	switch {
	case node.Uncache:
	case file != nil:
		_, err = st.copyOfFiles(named, files.Request{Paths: []string{file.Path}}, adding)
	default:
		_, err = st.copyOfView(view, node.Name, adding)
	}
	if node.Uncache || err != nil && !wasCached {
		s.db.cached.remove(func(other subject) bool { return other == named })
	}
	if err == nil {
		s.keepSnapshot(st.Catalog)
	}
	return err
}

// copyOf returns a subject's rows from the cache, or nil, after fill has had its turn at what is missing.
func (st *statement) copyOf(s subject, of original, use cacheUse, origin columnar.Source, fill func(*cache.Copy, []int) error) (columnar.Source, error) {
	cp := st.db.cached.pin(s, of, use)
	if cp == nil {
		return nil, nil
	}
	st.held = append(st.held, cp.Unpin)
	if missing := cp.Missing(); use != peeking && len(missing) > 0 && cp.HasRoom() {
		if err := fill(cp, missing); err != nil {
			return nil, err
		}
	}
	source, release := cp.Source(origin)
	if source != nil {
		st.held = append(st.held, release)
	}
	return source, nil
}

// copyOfView keeps a view as one part, since its partitions depend on what each run measures.
func (st *statement) copyOfView(view *catalog.Entry, at sql.Node, use cacheUse) (columnar.Source, error) {
	of, watched := original{fingerprint: fingerprint{zone: st.Env.Zone.String()}, parts: 1}, st.Context
	watched.OpenFiles = func(request files.Request) (binder.Files, error) {
		f, err := st.fileSet(request)
		if err == nil {
			of.files = append(of.files, f.Version())
		}
		return f, err
	}
	fields, inputs, err := binder.ViewInputs(watched, view, at)
	if err != nil {
		return nil, err
	}
	if inputs.Changing != "" {
		return nil, sqlerr.Errorf(sqlerr.Invalid, at.Position(), "view %q cannot be cached, because %s() may give another answer each time", view.Name, inputs.Changing)
	}
	of.fields, of.entries = fields, inputs.Entries
	return st.copyOf(subject{view: view}, of, use, nil, func(cp *cache.Copy, _ []int) error {
		plan, err := binder.View(st.Context, view, at) // this time over the copies of what it reads
		if err != nil {
			return err
		}
		return st.writeQuery(plan, fields, func(writers ...*table.Writer) { cp.Put(0, writers...) })
	})
}

// copyOfFiles keeps each split as a part.
func (st *statement) copyOfFiles(s subject, request files.Request, use cacheUse) (columnar.Source, error) {
	f, err := st.fileSet(request)
	if err != nil {
		return nil, err
	}
	of := original{fingerprint{files: []files.Version{f.Version()}}, f.Fields(), f.Splits()}
	if len(of.fields) == 0 {
		return nil, nil
	}
	return st.copyOf(s, of, use, f, func(cp *cache.Copy, missing []int) error {
		rdd := dagscheduler.NewRDD[*columnar.Batch](func() string { return "Cache" }, f.Splits(), nil)
		// Put ignores a part that it has, so a task may run again.
		return dagscheduler.Submit(st.group, rdd, missing, func(task *dagscheduler.Task) (none struct{}, err error) {
			if !cp.HasRoom() {
				return none, nil
			}
			w := table.NewWriter(st.db.pool, of.fields)
			defer w.Release()
			if err = writeSplit(task, f, w); err == nil {
				cp.Put(task.Partition, w)
			}
			return none, err
		}, func(int, struct{}) error { return nil }).Wait()
	})
}

// writeSplit writes NULLs for the columns that cannot be read, which no query gets to see.
func writeSplit(task *dagscheduler.Task, f *files.Set, w *table.Writer) error {
	reader, nulls := f.Open(task.Mem), columnar.NewScratch(task.Mem)
	defer reader.Close()
	err := reader.Seek(task.Partition)
	if err != nil {
		return err
	}
	batch := columnar.Batch{Cols: make([]columnar.Column, len(f.Fields()))}
	for from, rows := 0, f.SplitRows(task.Partition); from < rows; from += batch.Len {
		batch.Len = min(columnar.BatchRows, rows-from)
		for i, field := range f.Fields() {
			if f.ColumnError(i) != nil {
				batch.Cols[i].Vec = nulls.ResetToNulls(field.Type, field.Type.Form(), batch.Len)
			} else if batch.Cols[i].Vec, err = reader.Read(i, from, batch.Len, nil); err != nil {
				return err
			}
		}
		if err := w.Append(&batch); err != nil {
			return err
		}
		if err := task.Poll(); err != nil {
			return err
		}
	}
	w.Finish()
	return nil
}
