// Package files reads the files that a query names as one [columnar.Source].
//
// A [Request] is opened in four steps. Its paths, folders and patterns are expanded to a
// list of files. Each file's format describes it, side by side with the others. The files'
// columns are matched by name and given one type each. Lastly the columns that come from
// the files' paths are added. The splits of the resulting [Set] are those of its files, in order.
//
// Only the first few files stay open. A reader opens any other when it gets to it, and
// fails if that is no longer the file that was described.
package files

import (
	"errors"
	"slices"

	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	keptOpen = 4
	// A file above this size gets all the workers. Smaller ones get one each.
	largeFile = 4 << 20
	// Small files are described in so many parts per worker, to even out their sizes.
	partsPerWorker = 4
)

// Opener opens files for one statement.
type Opener struct {
	Workers hashtable.Workers
	Poll    func() error // reports that the statement is cancelled
	Surveys *Surveys
}

// Open finds and describes the files of a request. The caller must Close the set.
func (o Opener) Open(r Request) (*Set, error) {
	paths, err := expand(r.Paths, o.Poll)
	if err != nil {
		return nil, err
	}
	if r.format == nil {
		if r.format, err = commonFormat(paths); err != nil {
			return nil, err
		}
	}
	s := &Set{members: make([]member, len(paths)), format: r.format}
	for i, found := range paths {
		s.members[i].stamp = found
	}
	err = o.eachMember(s.members, func(i int, workers hashtable.Workers) error {
		return o.describe(&s.members[i], r, i < keptOpen, workers)
	})
	if err == nil {
		err = s.unite(r, o)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// describe opens a file for its columns, splits and statistics.
func (o Opener) describe(m *member, r Request, keepOpen bool, workers hashtable.Workers) (err error) {
	m.close()
	if m.open, err = r.format.prepare(m.stamp, r, o.Surveys, workers); err != nil {
		return err
	}
	if m.file, err = m.openUnchanged(); err != nil {
		return err
	}
	if m.isOpen = true; !keepOpen {
		m.close()
	}
	return nil
}

// eachMember calls visit for every member, with the workers that it may use. Of several
// failures it reports that of the first file, so that the message does not depend on timing.
func (o Opener) eachMember(members []member, visit func(i int, workers hashtable.Workers) error) error {
	var small, large []int
	for i := range members {
		if len(members) == 1 || members[i].info.Size() > largeFile {
			large = append(large, i)
		} else {
			small = append(small, i)
		}
	}
	if parts := min(len(small), o.Workers.Count*partsPerWorker); parts > 0 {
		failures := make([]error, parts)
		err := o.Workers.Run(parts, func(w hashtable.Worker) error {
			for _, i := range small[w.Part*len(small)/parts : (w.Part+1)*len(small)/parts] {
				if err := w.Poll(); err != nil {
					return err
				}
				if failures[w.Part] = visit(i, alone(w)); failures[w.Part] != nil {
					break
				}
			}
			return nil
		})
		if first := slices.IndexFunc(failures, func(e error) bool { return e != nil }); err == nil && first >= 0 {
			err = failures[first]
		}
		if err != nil {
			return err
		}
	}
	for _, i := range large {
		if err := visit(i, o.Workers); err != nil {
			return err
		}
	}
	return nil
}

// alone runs the parts of a job one after another within w, since a task may not wait for other tasks.
func alone(w hashtable.Worker) hashtable.Workers {
	return hashtable.Workers{Count: 1, Run: func(parts int, work func(hashtable.Worker) error) error {
		mem := w.Mem.Pool().Lease()
		defer mem.Release()
		for part := range parts {
			if err := work(hashtable.Worker{Part: part, Mem: mem, Poll: w.Poll}); err != nil {
				return err
			}
			mem.Release()
		}
		return nil
	}}
}

func errorf(kind sqlerr.Kind, format string, args ...any) error {
	return sqlerr.Errorf(kind, sqlerr.NoPos, format, args...)
}

// unreadable words an error from the system, which would name the path a second time.
func unreadable(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return errorf(sqlerr.File, "cannot read %q: %w", path, err)
}
