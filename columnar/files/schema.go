package files

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// column is what a set knows of a column besides its name and type.
type column struct {
	label   int    // which of a member's labels stands in where its file lacks the column, or absent
	typedBy string // the path of a file that has made the type what it is
	err     error
}

// unite makes one table of the members, which are described.
func (s *Set) unite(r Request, o Opener) error {
	s.matchNames()
	if s.format.text {
		if err := s.findBlanks(o); err != nil {
			return err
		}
	}
	for c := range s.columns {
		s.settleType(c)
	}
	if err := s.addLabels(r); err != nil {
		return err
	}
	if s.format.text {
		if err := s.keepSpellings(r, o); err != nil {
			return err
		}
	}
	for i := range s.members {
		m := &s.members[i]
		for c := range m.stored() {
			if err := m.columnError(m.position(c)); err != nil && s.columns[c].err == nil {
				s.refuse(c, err)
			}
		}
		for split := range m.file.Splits() {
			s.splits = append(s.splits, place{m, split})
		}
	}
	return nil
}

func (s *Set) addColumn(name string) int {
	s.fields, s.columns = append(s.fields, columnar.Field{Name: name}), append(s.columns, column{label: absent})
	return len(s.fields) - 1
}

// matchNames lists the columns in the order in which they first appear. Names match in any
// letter case, but exact matches go first, since one file may have both "a" and "A".
func (s *Set) matchNames() {
	byName := map[string][]int{}
	for i := range s.members {
		m := &s.members[i]
		fields := m.file.Fields()
		if i > 0 && slices.Equal(fields, s.members[i-1].file.Fields()) {
			m.positions = s.members[i-1].positions
			continue
		}
		m.positions = slices.Repeat([]int{absent}, len(s.fields))
		claim := func(position int, exactly bool) bool {
			name := fields[position].Name
			for _, c := range byName[strings.ToLower(name)] {
				if m.positions[c] == absent && (!exactly || s.fields[c].Name == name) {
					m.positions[c] = position
					return true
				}
			}
			return false
		}
		var inexact []int
		for position := range fields {
			if !claim(position, true) {
				inexact = append(inexact, position)
			}
		}
		for _, position := range inexact {
			if name := fields[position].Name; !claim(position, false) {
				key := strings.ToLower(name)
				byName[key], m.positions = append(byName[key], s.addColumn(name)), append(m.positions, position)
			}
		}
	}
}

// settleType finds the type that holds a column's values from every file. A file in which it
// has only NULLs has no say, unless it agrees or no other has.
func (s *Set) settleType(c int) {
	var blank []*member
	for i := range s.members {
		m := &s.members[i]
		switch position := m.position(c); {
		case position == absent:
		case len(s.members) > 1 && m.file.Fields()[position].Type != s.fields[c].Type && m.onlyNulls(position):
			blank = append(blank, m)
		default:
			s.admit(c, m.file.Fields()[position].Type, m.path)
		}
	}
	for _, m := range blank {
		if s.fields[c].Type == columnar.TypeNull {
			s.admit(c, m.file.Fields()[m.position(c)].Type, m.path)
		}
	}
}

// admit widens a column to hold values of type t too.
func (s *Set) admit(c int, t columnar.Type, path string) {
	field, col := &s.fields[c], &s.columns[c]
	common, ok := widen(field.Type, t)
	switch {
	case col.err != nil:
	case !ok && s.format.text:
		field.Type, col.typedBy = columnar.TypeVarchar, path
	case !ok:
		s.refuse(c, errorf(sqlerr.File, "column %q is %s in %q but %s in %q, and no type holds both exactly; read the files apart and cast",
			field.Name, field.Type, col.typedBy, t, path))
	case field.Type.IsFloat() && !t.IsFloat():
		field.Type = common // the file with the floats is still why
	case common != field.Type:
		field.Type, col.typedBy = common, path
	}
}

// refuse fails the queries that use a column.
func (s *Set) refuse(c int, err error) { s.fields[c].Type, s.columns[c].err = columnar.TypeNull, err }
