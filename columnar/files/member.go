package files

import (
	"iter"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// absent is the position of a column in a file that lacks it.
const absent = -1

// member is one file of a set.
type member struct {
	stamp
	open   opening
	file   file // as it was described
	isOpen bool
	// positions has the place in the file of each column that any of the files stores.
	positions []int
	// blanks lists the places of the columns that were read and found to have only NULLs.
	blanks []int
	// labels has the values that the path gives, in the order of the set's labels.
	labels []columnar.Value
}

func (m *member) close() {
	if m.isOpen {
		_ = m.file.Close() // it was only read
		m.isOpen = false
	}
}

func (m *member) openUnchanged() (file, error) {
	f, err := m.open()
	if err != nil {
		return nil, err
	}
	if now, err := stampOf(m.path); err != nil || !m.looksLike(now) {
		_ = f.Close()
		return nil, m.errChanged()
	}
	return f, nil
}

// reopen returns the file that was described, for the caller to close.
func (m *member) reopen() (file, error) {
	f, err := m.openUnchanged()
	if err != nil {
		return nil, err
	}
	same := slices.Equal(f.Fields(), m.file.Fields()) && f.Splits() == m.file.Splits()
	for split := 0; same && split < f.Splits(); split++ {
		same = f.SplitRows(split) == m.file.SplitRows(split)
	}
	if !same {
		_ = f.Close()
		return nil, m.errChanged()
	}
	return f, nil
}

func (m *member) errChanged() error {
	return errorf(sqlerr.File, "the file %q changed while it was being read", m.path)
}

// position is the place in the file of a column of the set.
func (m *member) position(column int) int {
	if column < len(m.positions) {
		return m.positions[column]
	}
	return absent
}

// stored yields each column of the set that the file has, with its name and type there.
func (m *member) stored() iter.Seq2[int, columnar.Field] {
	return func(yield func(int, columnar.Field) bool) {
		for column, position := range m.positions {
			if position != absent && !yield(column, m.file.Fields()[position]) {
				return
			}
		}
	}
}

func (m *member) onlyNulls(position int) bool {
	for split := range m.file.Splits() {
		if m.file.SplitRows(split) > 0 && !m.file.SplitStats(split, position).AllNulls {
			return slices.Contains(m.blanks, position)
		}
	}
	return true
}

// columnError says why a column of the file cannot be read, in the formats that have such columns.
func (m *member) columnError(position int) error {
	if f, ok := m.file.(interface{ ColumnError(int) error }); ok {
		return f.ColumnError(position)
	}
	return nil
}
