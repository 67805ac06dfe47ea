package table

import (
	"slices"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
)

// Patch gathers changes to a snapshot's rows, from many tasks and in any order, and then
// rewrites the segments that they touch. Whoever makes one must Release it.
type Patch struct {
	table   *Table
	columns []int // that get new values; nil if the rows are deleted
	splits  []splitPatch
}

// splitPatch is the changes to one segment.
type splitPatch struct {
	mu      sync.Mutex
	mem     *columnar.Lease // nil while the segment is untouched
	touched columnar.Bitmap
	rows    []int32            // the touched ones, as they came
	values  []columnar.Builder // by column of the patch, a value for each of rows
	result  []*segment
}

// NewPatch returns a patch that updates the given columns or, if there are none, deletes rows.
func (t *Table) NewPatch(columns []int) *Patch {
	return &Patch{table: t, columns: columns, splits: make([]splitPatch, t.Splits())}
}

// Release frees what no snapshot has taken.
func (p *Patch) Release() {
	for i := range p.splits {
		if s := &p.splits[i]; s.mem != nil {
			s.mem.Release()
			releaseAll(s.result)
		}
	}
	p.splits = nil
}

// Rows is how many rows the patch changes.
func (p *Patch) Rows() (rows int64) {
	for i := range p.splits {
		rows += int64(len(p.splits[i].rows))
	}
	return rows
}

// Recorder returns one task's way into the patch. Its batches have the last column of
// [Table.Numbered] and then the new values. Of several changes to a row, the first counts.
func (p *Patch) Recorder(mem *columnar.Lease) columnar.Consumer {
	scratch, selector := columnar.NewScratch(mem), columnar.NewSelector(mem)
	order, taken := columnar.Alloc[int64](mem, columnar.BatchRows), columnar.Alloc[int32](mem, columnar.BatchRows)
	return func(b *columnar.Batch) error {
		// Sorting brings each split's rows together. They are in order already unless a join moved them.
		order = order[:b.Len]
		for i, number := range scratch.Widen(b.Cols[0].Vec, b.Cols[0].Rows).Int64s() {
			order[i] = number*columnar.BatchRows + int64(i)
		}
		slices.Sort(order)
		const perSplit = segmentRows * columnar.BatchRows
		for rest := order; len(rest) > 0; {
			split := rest[0] / perSplit
			n, _ := slices.BinarySearch(rest, (split+1)*perSplit)
			p.record(int(split), rest[:n], taken[:0], selector, b)
			rest = rest[n:]
		}
		return nil
	}
}

// record takes in rows of b that are all for one split, as the recorder has packed them.
func (p *Patch) record(split int, packed []int64, taken []int32, selector *columnar.Selector, b *columnar.Batch) {
	s := &p.splits[split]
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mem == nil {
		s.mem = p.table.pool.Lease()
		s.touched = columnar.Zeroed[uint64](s.mem, columnar.Words(p.table.SplitRows(split)))
		arena := columnar.NewArena(s.mem)
		for _, column := range p.columns {
			s.values = append(s.values, *columnar.NewBuilder(p.table.fields[column].Type, s.mem, arena))
		}
	}
	had := len(s.rows)
	s.rows = columnar.Grow(s.mem, s.rows, had+len(packed))[:had]
	for _, x := range packed {
		if row := int(x / columnar.BatchRows % segmentRows); !s.touched.Get(row) {
			s.touched.Set(row)
			s.rows, taken = append(s.rows, int32(row)), append(taken, int32(x%columnar.BatchRows))
		}
	}
	if len(taken) > 0 {
		for i, c := range selector.Select(b, taken).Cols[1:] {
			s.values[i].Append(c.Vec, c.Rows)
		}
	}
}

// Apply returns the snapshot with the changes made. Rows keep their order.
func (p *Patch) Apply(ws hashtable.Workers) (*Table, error) {
	t := p.table
	var touched []int
	var written []rowRange
	var rows, position int64
	for split := range p.splits {
		n := int64(t.SplitRows(split))
		if p.splits[split].mem != nil {
			touched, written, rows = append(touched, split), append(written, rowRange{position, position + n}), rows+n
		}
		position += n
	}
	err := t.inParallel(ws, rows, len(touched), func(w hashtable.Worker) (err error) {
		s, old := &p.splits[touched[w.Part]], t.segment(touched[w.Part])
		defer s.mem.Release()
		if p.columns == nil {
			s.result, err = p.delete(w, s, old)
		} else {
			s.result, err = p.update(w, s, old)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	replaced := map[int][]*segment{}
	for _, split := range touched {
		replaced[split], p.splits[split].result = p.splits[split].result, nil
	}
	next := t.replace(replaced)
	if p.columns != nil {
		next.written, next.writtenColumns = written, p.columns
	}
	return next, nil
}

// inParallel calls work for each part. With few rows in all it does so itself, in less time
// than tasks would take to start.
func (l *lineage) inParallel(ws hashtable.Workers, rows int64, parts int, work func(hashtable.Worker) error) error {
	if rows > 2*smallRows {
		return ws.Run(parts, work)
	}
	w := hashtable.Worker{Mem: l.pool.Lease(), Poll: func() error { return nil }}
	defer w.Mem.Release()
	for w.Part = range parts {
		if err := work(w); err != nil {
			return err
		}
	}
	return nil
}

func (p *Patch) delete(w hashtable.Worker, s *splitPatch, old *segment) ([]*segment, error) {
	if len(s.rows) == old.rows {
		return nil, nil
	}
	kept, selector := s.touched, columnar.NewSelector(w.Mem)
	kept.Invert()
	return p.table.rewrite(w, old, p.table.all, func(b *columnar.Batch, from int) *columnar.Batch {
		return selector.Where(b, kept[from/64:][:columnar.Words(b.Len)])
	})
}

func (p *Patch) update(w hashtable.Worker, s *splitPatch, old *segment) ([]*segment, error) {
	// The old values go after the new, so that the result is one selection of both.
	t, picks := p.table, columnar.Alloc[int32](s.mem, old.rows)
	if len(s.rows) < old.rows {
		_ = t.newReader(w.Mem).scan(old, p.columns, 0, old.rows, func(b *columnar.Batch) error {
			for i, c := range b.Cols {
				s.values[i].Append(c.Vec, nil)
			}
			return nil
		})
	}
	for row := range picks {
		picks[row] = int32(len(s.rows) + row)
	}
	for i, row := range s.rows {
		picks[row] = int32(i)
	}
	write := func(columns []int) ([]*segment, error) {
		var out columnar.Batch
		return t.rewrite(w, old, columns, func(b *columnar.Batch, from int) *columnar.Batch {
			out.Len, out.Cols = b.Len, append(out.Cols[:0], b.Cols...)
			for i, column := range p.columns {
				out.Cols[slices.Index(columns, column)] = columnar.Column{Vec: s.values[i].Vector(), Rows: picks[from:][:b.Len]}
			}
			return &out
		})
	}
	parts, err := write(p.columns)
	if err != nil {
		return nil, err
	}
	defer releaseAll(parts)
	if len(parts) > 1 {
		return write(t.all) // the new text is too long for one segment, so every column must be cut
	}
	chunks := slices.Clone(old.columns)
	for i, column := range p.columns {
		chunks[column] = parts[0].columns[i]
	}
	return []*segment{shareChunks(chunks, old.born)}, nil
}

// shareChunks makes a segment of chunks that others hold too.
func shareChunks(chunks []*chunk, born eras) *segment {
	for _, c := range chunks {
		c.retain()
	}
	return newSegment(chunks, born)
}

// rewrite encodes what edit makes of some columns of old. edit is given each batch and its
// first row, and returns nil to drop it.
func (t *Table) rewrite(w hashtable.Worker, old *segment, columns []int, edit func(b *columnar.Batch, from int) *columnar.Batch) ([]*segment, error) {
	r, out := t.newReader(w.Mem), NewWriter(t.pool, pick(t.fields, columns))
	defer out.Release()
	out.born = old.born
	err := r.scan(old, columns, 0, old.rows, func(b *columnar.Batch) error {
		if err := w.Poll(); err != nil {
			return err
		}
		if b = edit(b, r.from); b == nil {
			return nil
		}
		return out.Append(b)
	})
	if err != nil {
		return nil, err
	}
	return out.drain(), nil
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}
