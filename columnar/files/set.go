package files

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Set is the rows of one or more files. It is safe for concurrent use.
type Set struct {
	format  *format
	members []member
	fields  []columnar.Field
	columns []column
	splits  []place
}

// place is a split of a member.
type place struct {
	*member
	split int
}

// Close closes the files, which the readers must be done with.
func (s *Set) Close() {
	for i := range s.members {
		s.members[i].close()
	}
}

// Fields lists the columns. One that has a ColumnError is of TypeNull.
func (s *Set) Fields() []columnar.Field { return s.fields }

// ColumnError says why a column cannot be read, or is nil if it can.
func (s *Set) ColumnError(column int) error { return s.columns[column].err }

// Splits is the number of splits in all the files.
func (s *Set) Splits() int { return len(s.splits) }

// SplitRows is the number of rows in a split.
func (s *Set) SplitRows(split int) int {
	at := s.splits[split]
	return at.file.SplitRows(at.split)
}

// Resident is false, because files are read from their storage.
func (s *Set) Resident() bool { return false }

// SplitStats bounds a column within a split. A column that comes from the path has one value there.
func (s *Set) SplitStats(split, column int) columnar.Stats {
	at := s.splits[split]
	return s.statsIn(at.member, column, func(position int) columnar.Stats { return at.file.SplitStats(at.split, position) })
}

func (s *Set) statsIn(m *member, column int, stored func(position int) columnar.Stats) columnar.Stats {
	if s.columns[column].err != nil {
		return columnar.Stats{}
	}
	if position := m.position(column); position != absent {
		return widenStats(stored(position), m.file.Fields()[position].Type, s.fields[column].Type)
	}
	v := s.standIn(m, column)
	return columnar.Stats{Bounded: !v.Null, Min: v, Max: v, NoNulls: !v.Null, AllNulls: v.Null, Distinct: 1}
}

// standIn is the value of a column in a file that lacks it.
func (s *Set) standIn(m *member, column int) columnar.Value {
	if label := s.columns[column].label; label != absent {
		return m.labels[label]
	}
	return columnar.NullValue(s.fields[column].Type)
}

// Stats merges the statistics of the files.
func (s *Set) Stats(column int) columnar.Stats {
	if len(s.members) == 1 {
		return s.statsIn(&s.members[0], column, s.members[0].file.Stats)
	}
	all := columnar.Stats{NoNulls: true, AllNulls: true}
	var rows, sampled int64
	standIns := map[columnar.Value]bool{}
	for i := range s.members {
		m := &s.members[i]
		n := columnar.RowCount(m.file)
		if n == 0 {
			continue
		}
		one := s.statsIn(m, column, m.file.Stats)
		if rows += n; m.position(column) == absent {
			standIns[one.Min] = true
		} else if one.Distinct > all.Distinct {
			all.Distinct, sampled = one.Distinct, n
		}
		include(&all, one)
	}
	if rows == 0 {
		return columnar.Stats{}
	}
	// One file has seen most values, unless they seldom repeat.
	if all.Distinct > sampled/2 {
		all.Distinct = int64(float64(all.Distinct) / float64(sampled) * float64(rows))
	} else if sampled == 0 && s.columns[column].label != absent {
		all.Distinct = int64(len(standIns))
	}
	return all
}

// include widens the bounds of all, which start as those of no rows, to cover more.
func include(all *columnar.Stats, more columnar.Stats) {
	switch {
	case more.AllNulls:
	case all.AllNulls:
		all.Bounded, all.Min, all.Max = more.Bounded, more.Min, more.Max
	case !all.Bounded || !more.Bounded:
		all.Bounded = false
	default:
		if more.Min.Compare(all.Min) < 0 {
			all.Min = more.Min
		}
		if more.Max.Compare(all.Max) > 0 {
			all.Max = more.Max
		}
	}
	all.NoNulls, all.AllNulls = all.NoNulls && more.NoNulls, all.AllNulls && more.AllNulls
}

func (s *Set) errInexact(column int, m *member, v columnar.Value) error {
	field := s.fields[column]
	return errorf(sqlerr.File, "column %q is %s in %q, which cannot hold the value %s from %q exactly; read the files apart and cast",
		field.Name, field.Type, s.columns[column].typedBy, literal.Format(v), m.path)
}
