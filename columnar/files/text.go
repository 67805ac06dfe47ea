package files

import (
	"cmp"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
)

// findBlanks notes the columns that a text file calls text only because it has no value in
// them. It looks at those that another file has a type for, and stops at the first value.
func (s *Set) findBlanks(o Opener) error {
	hasText, hasOther := make([]bool, len(s.fields)), make([]bool, len(s.fields))
	for i := range s.members {
		for c, stored := range s.members[i].stored() {
			isText := stored.Type == columnar.TypeVarchar
			hasText[c], hasOther[c] = hasText[c] || isText, hasOther[c] || !isText
		}
	}
	mixed := false
	for c := range hasText {
		mixed = mixed || hasText[c] && hasOther[c]
	}
	if !mixed {
		return nil
	}
	return o.eachMember(s.members, func(i int, workers hashtable.Workers) error {
		m := &s.members[i]
		for c, stored := range m.stored() {
			if hasOther[c] && stored.Type == columnar.TypeVarchar {
				m.blanks = append(m.blanks, m.position(c))
			}
		}
		if m.blanks == nil {
			return nil
		}
		return workers.Run(1, m.checkBlanks)
	})
}

// checkBlanks drops from the member's blanks each column that has a value.
func (m *member) checkBlanks(w hashtable.Worker) error {
	f, err := m.reopen()
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	r := f.Open(w.Mem)
	defer r.Close()
	for split := 0; split < f.Splits() && len(m.blanks) > 0; split++ {
		if err := cmp.Or(w.Poll(), r.Seek(split)); err != nil {
			return err
		}
		for from, rows := 0, f.SplitRows(split); from < rows; from += columnar.BatchRows {
			for i, position := range slices.Backward(m.blanks) {
				v, err := r.Read(position, from, min(columnar.BatchRows, rows-from), nil)
				if err != nil {
					return err
				}
				if v.Valid == nil || v.Valid.Count(v.Len) > 0 {
					m.blanks = slices.Delete(m.blanks, i, i+1)
				}
			}
		}
	}
	return nil
}

// keepSpellings describes again each text file that has a type for a column that other files
// have made text. A cast would turn 1.50 into 1.5.
func (s *Set) keepSpellings(r Request, o Opener) error {
	respelled := func(m *member) (names []string) {
		for c, stored := range m.stored() {
			if s.fields[c].Type == columnar.TypeVarchar && stored.Type != columnar.TypeVarchar {
				names = append(names, stored.Name)
			}
		}
		return names
	}
	if !slices.ContainsFunc(s.members, func(m member) bool { return respelled(&m) != nil }) {
		return nil
	}
	return o.eachMember(s.members, func(i int, workers hashtable.Workers) error {
		m, asText := &s.members[i], r
		if asText.textColumns = respelled(m); asText.textColumns == nil {
			return nil
		}
		before := m.file.Fields()
		if err := o.describe(m, asText, m.isOpen, workers); err != nil {
			return err
		}
		if !slices.EqualFunc(before, m.file.Fields(), func(a, b columnar.Field) bool { return a.Name == b.Name }) || respelled(m) != nil {
			return m.errChanged()
		}
		return nil
	})
}
