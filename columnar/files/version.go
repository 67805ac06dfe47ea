package files

import (
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/parquet"
)

// A file's times move in ticks, so a second write within one leaves them as they are.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second // where times are whole seconds
)

// stamp is what the system said of a path at one moment.
type stamp struct {
	path string
	info fs.FileInfo
	seen time.Time // just before info was read
}

func stampOf(path string) (at stamp, err error) {
	at = stamp{path: path, seen: time.Now()}
	at.info, err = os.Stat(path)
	return at, err
}

// looksLike reports whether nothing shows that the file was replaced or written to.
func (s stamp) looksLike(later stamp) bool {
	return os.SameFile(s.info, later.info) && s.info.Size() == later.info.Size() && s.info.ModTime().Equal(later.info.ModTime())
}

// lasts reports whether the file is sure to be at a later moment as it was at this one.
func (s stamp) lasts(later stamp) bool {
	changed, tick := changeTime(s.info), fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	return s.seen.Sub(changed).Abs() >= tick && changed.Equal(changeTime(later.info)) && s.looksLike(later)
}

// Version identifies what a set held when it was opened.
type Version struct {
	format *format
	fields []columnar.Field
	files  []fileVersion
}

type fileVersion struct {
	stamp
	labels []columnar.Value
	footer *parquet.Version // a second witness, for systems that keep no time of change
}

// Version tells this set from other sets, and from itself after files change, appear or vanish.
func (s *Set) Version() Version {
	v := Version{s.format, s.fields, make([]fileVersion, len(s.members))}
	for i := range s.members {
		m := &s.members[i]
		v.files[i] = fileVersion{stamp: m.stamp, labels: m.labels}
		if f, ok := m.file.(*parquet.File); ok {
			v.files[i].footer = new(f.Version())
		}
	}
	return v
}

// Lasts reports whether the rows are sure to be in a later version as they were in v.
func (v Version) Lasts(later Version) bool {
	return v.format == later.format && slices.Equal(v.fields, later.fields) && slices.EqualFunc(v.files, later.files, func(a, b fileVersion) bool {
		return a.lasts(b.stamp) && slices.Equal(a.labels, b.labels) && (a.footer == nil || a.footer.Lasts(*b.footer))
	})
}
