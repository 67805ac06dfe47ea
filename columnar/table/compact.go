package table

import "github.com/volleysql/volley/columnar"

// compact merges runs of small segments, of which those from firstNew on have just arrived.
// It takes over the references in segments and returns references in their place.
func (t *Table) compact(segments []*segment, firstNew int) []*segment {
	out := make([]*segment, 0, len(segments))
	run := 0
	for i, s := range segments {
		if !s.isSmall() {
			out = append(append(out, t.merge(segments[run:i])...), s)
			run = i + 1
		}
	}
	// The last run will be appended to again. An older segment joins the merge only if it grows
	// by half, so a row is copied a logarithmic number of times and as few segments remain.
	from := max(run, firstNew)
	rows := countRows(segments[from:])
	for from > run && int64(segments[from-1].rows) < 2*rows {
		from--
		rows += int64(segments[from].rows)
	}
	return append(append(out, segments[run:from]...), t.merge(segments[from:])...)
}

// merge trades references to segments for as few segments as hold their rows.
func (t *Table) merge(segments []*segment) []*segment {
	if len(segments) < 2 {
		return segments
	}
	w := NewWriter(t.pool, t.fields)
	defer w.Release()
	r := t.newReader(w.mem)
	w.born = segments[0].born
	for _, s := range segments {
		w.born.last = s.born.last
		_ = r.scan(s, t.all, 0, s.rows, func(b *columnar.Batch) error {
			sealed := len(w.sealed)
			err := w.Append(b)
			if len(w.sealed) > sealed {
				w.born = s.born
			}
			return err // small segments have too little text to fail
		})
	}
	releaseAll(segments)
	return w.drain()
}
