package table

import (
	"slices"

	"github.com/volleysql/volley/columnar"
)

// Emptied returns a table like t that has no rows.
func (t *Table) Emptied() *Table { return New(t.pool, t.fields, t.keys...) }

// WithName returns t with a column renamed.
func (t *Table) WithName(column int, name string) *Table {
	fields := slices.Clone(t.fields)
	fields[column].Name = name
	return t.reshape(newLineage(t.pool, fields, t.keys, t.shared), func(s *segment) []*chunk { return s.columns })
}

// Without returns t without a column, which is in no key and not the only one.
func (t *Table) Without(column int) *Table {
	kept, keys := slices.Delete(slices.Clone(t.all), column, column+1), slices.Clone(t.keys)
	for i, key := range t.keys {
		keys[i].Columns = nil
		for _, c := range key.Columns {
			keys[i].Columns = append(keys[i].Columns, slices.Index(kept, c))
		}
	}
	return t.reshape(newLineage(t.pool, pick(t.fields, kept), keys, pick(t.shared, kept)), func(s *segment) []*chunk { return pick(s.columns, kept) })
}

// With returns t with one more column, which is NULL throughout.
func (t *Table) With(field columnar.Field) *Table {
	w := NewWriter(t.pool, []columnar.Field{field})
	defer w.Release()
	scratch, bySize := columnar.NewScratch(new(columnar.Lease)), map[int]*chunk{}
	l := newLineage(t.pool, append(slices.Clip(t.fields), field), t.keys, append(slices.Clip(t.shared), nil))
	next := t.reshape(l, func(s *segment) []*chunk {
		if bySize[s.rows] == nil {
			for from := 0; from < s.rows; from += columnar.BatchRows {
				v := scratch.Repeat(columnar.NullValue(field.Type), min(columnar.BatchRows, s.rows-from))
				_ = w.Append(&columnar.Batch{Len: v.Len, Cols: []columnar.Column{{Vec: v}}}) // only text can be too long
			}
			w.Finish()
			bySize[s.rows] = w.sealed[len(w.sealed)-1].columns[0]
		}
		return append(slices.Clip(s.columns), bySize[s.rows])
	})
	next.written, next.writtenColumns = []rowRange{{0, t.Rows()}}, l.all[len(t.all):]
	return next
}

// reshape returns t's rows as a snapshot of l, with the given chunks for each segment.
func (t *Table) reshape(l *lineage, chunks func(*segment) []*chunk) *Table {
	segments := make([]*segment, t.Splits())
	for split := range segments {
		s := t.segment(split)
		segments[split] = shareChunks(chunks(s), s.born)
	}
	empty := l.snapshot(newBody(nil), nil, t.indexes)
	defer empty.Release()
	return empty.derive(empty.body, segments)
}
