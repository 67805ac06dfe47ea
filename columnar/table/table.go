// Package table holds in-memory tables as lists of immutable, reference-counted segments.
//
// Rows arrive through a [Writer], one per task, which encodes them into segments: integers
// in the narrowest form that fits, text as dictionary codes while its values are few, and
// statistics for each column. A [Table] is a snapshot. [Table.Append] and a [Patch] make a new
// one that shares all that is untouched with the old, so readers never lock. [Table.Check]
// then tests the new rows against the table's constraints.
package table

import (
	"slices"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
)

// Table is an immutable snapshot of a table, whose splits are its segments. It is safe for
// concurrent use. Whoever makes one holds a reference, which Release gives up.
type Table struct {
	*lineage
	refs         atomic.Int32
	body         *body
	tail         []*segment             // the small segments after the body, which appends merge
	dictionaries []*columnar.Dictionary // by column: the shared dictionary when the snapshot was made
	stats        summaries

	// The rest is for whoever is changing the table, which is one goroutine at a time.
	indexes        []*keyIndex // by key; nil until needed
	written        []rowRange  // where it differs from the snapshot that it was made from
	writtenColumns []int
}

// rowRange is rows of a table, by their positions in it.
type rowRange struct{ from, to int64 }

// lineage is what the snapshots of one table have in common while its columns stay the same.
type lineage struct {
	pool   *columnar.Pool
	fields []columnar.Field
	all    []int // the number of each column
	keys   []Key
	shared []*sharedDictionary // by column; nil but for text
}

// body is the leading segments of a table. Snapshots share it as a whole, so that a small
// append costs the same however large the table is.
type body struct {
	refs     atomic.Int32
	segments []*segment
	rows     int64
	stats    summaries
}

// newBody takes over a reference to each segment.
func newBody(segments []*segment) *body {
	b := &body{segments: segments, rows: countRows(segments)}
	b.refs.Store(1)
	return b
}

func (b *body) release() {
	if b.refs.Add(-1) == 0 {
		releaseAll(b.segments)
	}
}

func (b *body) summary(column int) *summary {
	return b.stats.get(column, func() summary { return new(summary).extended(b.segments, column) })
}

// New returns an empty table.
func New(pool *columnar.Pool, fields []columnar.Field, keys ...Key) *Table {
	l := newLineage(pool, fields, keys, make([]*sharedDictionary, len(fields)))
	return l.snapshot(newBody(nil), nil, make([]*keyIndex, len(keys)))
}

// newLineage makes the dictionaries that shared lacks.
func newLineage(pool *columnar.Pool, fields []columnar.Field, keys []Key, shared []*sharedDictionary) *lineage {
	l := &lineage{pool: pool, fields: fields, keys: keys, shared: shared}
	for i, f := range fields {
		if l.all = append(l.all, i); f.Type.Form() == columnar.FormString && shared[i] == nil {
			shared[i] = newSharedDictionary()
		}
	}
	return l
}

// snapshot takes over a reference to b and to each segment of tail.
func (l *lineage) snapshot(b *body, tail []*segment, indexes []*keyIndex) *Table {
	t := &Table{lineage: l, body: b, tail: tail, dictionaries: make([]*columnar.Dictionary, len(l.shared))}
	t.refs.Store(1)
	t.indexes = make([]*keyIndex, len(indexes))
	for key, index := range indexes {
		t.setIndex(key, index)
	}
	for i, shared := range l.shared {
		if shared != nil {
			t.dictionaries[i] = shared.current.Load()
		}
	}
	return t
}

// Retain adds a reference.
func (t *Table) Retain() { t.refs.Add(1) }

// Release gives up a reference. The last one frees the segments that no other snapshot has.
func (t *Table) Release() {
	switch refs := t.refs.Add(-1); {
	case refs == 0:
		t.body.release()
		releaseAll(t.tail)
		for key := range t.indexes {
			t.setIndex(key, nil)
		}
	case refs < 0:
		panic("table: a snapshot was released more often than it was retained")
	}
}

// Append returns a snapshot of t's rows followed by those of each writer. It finishes the
// writers and leaves them empty. Nil writers are skipped. t stays as it is.
func (t *Table) Append(writers ...*Writer) *Table {
	segments := retainAll(make([]*segment, 0, len(t.tail)+len(writers)), t.tail)
	for _, w := range writers {
		segments = append(segments, w.drain()...)
	}
	added := segments[len(t.tail):]
	t.date(added)
	written := []rowRange{{t.Rows(), t.Rows() + countRows(added)}}
	next := t.derive(t.body, t.compact(segments, len(t.tail)))
	next.written, next.writtenColumns = written, t.all
	return next
}

// replace returns a snapshot in which each given split has made way for some segments, or for
// none. It takes over their references.
func (t *Table) replace(splits map[int][]*segment) *Table {
	segments := make([]*segment, 0, t.Splits())
	for split := range t.Splits() {
		if others, replaced := splits[split]; replaced {
			segments = append(segments, others...)
		} else {
			segments = append(segments, t.segment(split).retain())
		}
	}
	return t.derive(new(body), t.compact(segments, len(segments)))
}

// derive returns the snapshot of b followed by segments, whose references it takes over.
func (t *Table) derive(b *body, segments []*segment) *Table {
	t.admit(segments)
	settled := len(segments)
	for settled > 0 && segments[settled-1].isSmall() {
		settled--
	}
	if settled == 0 {
		b.refs.Add(1)
		return t.snapshot(b, segments, t.indexes)
	}
	all := retainAll(make([]*segment, 0, len(b.segments)+settled), b.segments)
	return t.snapshot(newBody(append(all, segments[:settled]...)), slices.Clone(segments[settled:]), t.indexes)
}

func (t *Table) segment(split int) *segment {
	if split < len(t.body.segments) {
		return t.body.segments[split]
	}
	return t.tail[split-len(t.body.segments)]
}

// Fields are the table's columns.
func (t *Table) Fields() []columnar.Field { return t.fields }

// Keys are the table's keys.
func (t *Table) Keys() []Key { return t.keys }

// Rows is the number of rows.
func (t *Table) Rows() int64 { return t.body.rows + countRows(t.tail) }

// Splits is the number of segments.
func (t *Table) Splits() int { return len(t.body.segments) + len(t.tail) }

// SplitRows is the number of rows in a segment, which is never zero.
func (t *Table) SplitRows(split int) int { return t.segment(split).rows }

// SplitStats describes a column of a segment. Its bounds are exact.
func (t *Table) SplitStats(split, column int) columnar.Stats {
	return t.segment(split).columns[column].stats
}

// Stats describes a column of the whole table. Its bounds are exact.
func (t *Table) Stats(column int) columnar.Stats {
	return t.stats.get(column, func() summary {
		return t.body.summary(column).extended(t.tail, column)
	}).Stats
}

// Resident is true, since a table is in memory.
func (t *Table) Resident() bool { return true }

// Open returns a reader, which is valid while the caller holds a reference to t.
func (t *Table) Open(mem *columnar.Lease) columnar.Reader { return t.newReader(mem) }
