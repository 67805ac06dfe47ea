package table

import (
	"slices"

	"github.com/volleysql/volley/columnar"
)

type reader struct {
	table   *Table
	mem     *columnar.Lease
	segment *segment
	cursors []*cursor // by column, made at the first read

	batch columnar.Batch // that scan pushes
	from  int            // where that starts in the segment
}

// cursor holds the vector that was last read from a column.
type cursor struct {
	window columnar.Scratch
	views  []columnar.String
	valid  columnar.Bitmap
}

func (t *Table) newReader(mem *columnar.Lease) *reader {
	return &reader{table: t, mem: mem, cursors: make([]*cursor, len(t.fields))}
}

func (r *reader) Seek(split int) error {
	r.segment = r.table.segment(split)
	return nil
}

func (r *reader) Read(column, from, n int, wanted []int32) (*columnar.Vector, error) {
	return r.read(column, from, n, wanted), nil
}

func (r *reader) Close() {}

// scan pushes the given columns of rows from to to of s.
func (r *reader) scan(s *segment, columns []int, from, to int, push columnar.Consumer) error {
	r.segment, r.batch.Cols = s, slices.Grow(r.batch.Cols[:0], len(columns))[:len(columns)]
	for r.from = from; r.from < to; r.from += r.batch.Len {
		r.batch.Len = min(columnar.BatchRows, to-r.from)
		for i, column := range columns {
			r.batch.Cols[i].Vec = r.read(column, r.from, r.batch.Len, nil)
		}
		if err := push(&r.batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) read(column, from, n int, wanted []int32) *columnar.Vector {
	at := r.cursors[column]
	if at == nil {
		at = &cursor{window: *columnar.NewScratch(r.mem)}
		r.cursors[column] = at
	}
	c := r.segment.columns[column]
	if c.vec.Form != columnar.FormString {
		v := at.window.Window(&c.vec, from, n)
		if c.shared {
			v.Dict = r.table.dictionaries[column]
		}
		return v
	}
	if len(at.views) < n {
		// Rows that are not wanted keep an empty or an earlier view, so all stay harmless.
		at.views = columnar.Extend(r.mem, at.views, n, columnar.String{})
	}
	c.plain.view(at.views[:n], from, wanted)
	v := &at.window.Vector
	*v = c.vec
	v.Len, v.Data = n, columnar.Reinterpret[byte](at.views[:n])
	if v.Valid != nil {
		at.valid = columnar.Reuse(r.mem, at.valid, columnar.Words(n))
		at.valid.CopyBits(0, v.Valid, from, n)
		v.Valid = at.valid
	}
	return v
}
