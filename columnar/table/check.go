package table

import (
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
)

// Key is columns in which no two rows may be equal. A row with a NULL there equals no other.
type Key struct {
	Columns []int
	Primary bool
}

// Duplicate is a key, and values of it that two rows have.
type Duplicate struct {
	Key    Key
	Values []columnar.Value
}

// piece is rows of one segment.
type piece struct {
	*segment
	from, to int
}

// pieces finds ranges of rows, which are in order.
func (t *Table) pieces(ranges ...rowRange) (found []piece, rows int64) {
	split, start := 0, int64(0)
	if len(ranges) > 0 && ranges[0].from >= t.body.rows {
		split, start = len(t.body.segments), t.body.rows
	}
	for _, r := range ranges {
		for rows += r.to - r.from; r.from < r.to; {
			s := t.segment(split)
			if end := start + int64(s.rows); r.from < end {
				found = append(found, piece{s, int(r.from - start), int(min(r.to, end) - start)})
				r.from = end
			} else {
				split, start = split+1, end
			}
		}
	}
	return found, rows
}

// WroteNull reports whether a column that had no NULL got one from the change that made t.
func (t *Table) WroteNull(column int) bool {
	written, _ := t.pieces(t.written...)
	return slices.ContainsFunc(written, func(p piece) bool { return p.columns[column].nulls > 0 })
}

// Check looks for a duplicate that came from the change that made t of parent. A table with
// keys must pass it before it is changed further. The time that it takes depends on the size of
// the change, not of the table, apart from building an index whenever that has grown by half.
func (t *Table) Check(parent *Table, ws hashtable.Workers) (*Duplicate, error) {
	for k, key := range t.keys {
		if !slices.ContainsFunc(key.Columns, func(c int) bool { return slices.Contains(t.writtenColumns, c) }) {
			continue
		}
		if t.indexes[k] == nil && slices.ContainsFunc(key.Columns, t.ascends) {
			continue
		}
		found, err := t.index(k, parent, ws)
		if err != nil {
			return nil, err
		}
		if d, err := t.confirm(key, found, ws); d != nil || err != nil {
			return d, err
		}
	}
	return nil, nil
}

// ascends reports whether a column rises from each row to the next, which needs no index to show.
func (t *Table) ascends(column int) bool {
	all := *t.body.summary(column)
	for _, s := range t.tail {
		all.addStats(s.columns[column])
	}
	return all.Unique
}

// leads are where duplicates may be: rows of these eras, with these bits in their hashes.
type leads struct {
	mu     sync.Mutex
	eras   map[era]bool
	hashes columnar.Bitmap
}

const leadBits = 1 << 16

func (l *leads) note(hash uint64, a, b era) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.eras == nil {
		l.eras, l.hashes = map[era]bool{}, make(columnar.Bitmap, leadBits/64)
	}
	l.eras[a], l.eras[b] = true, true
	l.hashes.Set(int(hash % leadBits))
}

// index adds the written rows to the index of a key.
func (t *Table) index(key int, parent *Table, ws hashtable.Workers) (*leads, error) {
	pieces, rows := t.pieces(t.written...)
	if !t.indexes[key].hasRoom(rows) {
		t.setIndex(key, newKeyIndex(t.pool, t.Rows()+min(rows, parent.Rows())/2))
		if 2*rows >= t.Rows() {
			pieces, rows = t.pieces(rowRange{0, t.Rows()})
		} else {
			// The parent gets it too, so that it is not built again if this change is undone.
			old, oldRows := parent.pieces(rowRange{0, parent.Rows()})
			if _, err := parent.addTo(t.indexes[key], t.keys[key], old, oldRows, ws); err != nil {
				return nil, err
			}
			parent.setIndex(key, t.indexes[key])
		}
	}
	return t.addTo(t.indexes[key], t.keys[key], pieces, rows, ws)
}

func (t *Table) addTo(x *keyIndex, key Key, pieces []piece, rows int64, ws hashtable.Workers) (*leads, error) {
	found := new(leads)
	return found, t.inParallel(ws, rows, len(pieces), func(w hashtable.Worker) error {
		p := pieces[w.Part]
		met := func(hash uint64, then era) { found.note(hash, then, p.born.last) }
		return t.newKeyReader(w, key).scan(p, func(_ []*columnar.Vector, hashes []uint64) error {
			x.add(hashes, p.born, met)
			return nil
		})
	})
}

// confirm compares the keys of the rows that the leads point to.
func (t *Table) confirm(key Key, found *leads, ws hashtable.Workers) (d *Duplicate, err error) {
	if found.eras == nil {
		return nil, nil
	}
	var suspects []*segment
	next := 0
	for _, e := range slices.Sorted(maps.Keys(found.eras)) {
		from, to := t.splitsOf(e)
		for next = max(next, from); next < to; next++ {
			suspects = append(suspects, t.segment(next))
		}
	}
	err = t.inParallel(ws, countRows(suspects), 1, func(w hashtable.Worker) error {
		types := make([]columnar.Type, len(key.Columns))
		for i, c := range key.Columns {
			types[i] = t.fields[c].Type
		}
		r, seen := t.newKeyReader(w, key), hashtable.NewGroups(w.Mem, types, 0)
		taken, rows := columnar.NewScratches(w.Mem, len(types)), columnar.Alloc[int32](w.Mem, columnar.BatchRows)
		compare := func(keys []*columnar.Vector, hashes []uint64) error {
			n := 0
			for i, hash := range hashes {
				rows[n] = int32(i)
				n += int(found.hashes.Bit(int(hash % leadBits)))
			}
			if n == 0 || d != nil {
				return nil
			}
			for i, v := range keys {
				keys[i] = taken[i].Take(v, rows[:n])
			}
			if _, fresh := seen.Assign(keys); len(fresh) < n {
				row := sort.Search(len(fresh), func(i int) bool { return int(fresh[i]) != i })
				d = &Duplicate{Key: key}
				for _, v := range keys {
					d.Values = append(d.Values, v.Value(row))
				}
			}
			return nil
		}
		for _, s := range suspects {
			if err := r.scan(piece{s, 0, s.rows}, compare); d != nil || err != nil {
				return err
			}
		}
		return nil
	})
	return d, err
}

// keyReader reads and hashes a key.
type keyReader struct {
	worker  hashtable.Worker
	columns []int
	reader  *reader
	hasher  *hashtable.Hasher
	keys    []*columnar.Vector
	taken   []columnar.Scratch // made at the first NULL
	valid   columnar.Bitmap
	rows    []int32
}

func (t *Table) newKeyReader(w hashtable.Worker, key Key) *keyReader {
	n := len(key.Columns)
	return &keyReader{worker: w, columns: key.Columns, reader: t.newReader(w.Mem), hasher: hashtable.NewHasher(w.Mem, n), keys: make([]*columnar.Vector, n)}
}

// scan visits the keys of p's rows, but for those with a NULL. visit may overwrite its slices.
func (r *keyReader) scan(p piece, visit func(keys []*columnar.Vector, hashes []uint64) error) error {
	return r.reader.scan(p.segment, r.columns, p.from, p.to, func(b *columnar.Batch) error {
		for i, c := range b.Cols {
			r.keys[i] = c.Vec
		}
		if err := r.worker.Poll(); err != nil || !r.dropNulls() {
			return err
		}
		return visit(r.keys, r.hasher.Hash(r.keys, r.keys[0].Len))
	})
}

// dropNulls reports whether any rows are left.
func (r *keyReader) dropNulls() bool {
	if !slices.ContainsFunc(r.keys, func(v *columnar.Vector) bool { return v.Valid != nil }) {
		return true
	}
	mem, n := r.worker.Mem, r.keys[0].Len
	if r.taken == nil {
		r.taken = columnar.NewScratches(mem, len(r.keys))
	}
	r.valid = columnar.Reuse(mem, r.valid, columnar.Words(n))
	r.valid.Fill()
	for _, v := range r.keys {
		if v.Valid != nil {
			r.valid.And(v.Valid)
		}
	}
	if r.rows = columnar.Positions(mem, r.rows, r.valid, n); len(r.rows) == 0 {
		return false
	}
	for i, v := range r.keys {
		r.keys[i] = r.taken[i].Take(v, r.rows)
	}
	return true
}
