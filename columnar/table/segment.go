package table

import (
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
)

const (
	segmentRows = 1 << 16
	// segmentText ends a segment early when its strings are long.
	segmentText = 64 << 20
	// A segment below both of these is worth merging with small neighbours.
	smallRows = segmentRows / 8
	smallText = segmentText / 8
)

// segment is some consecutive rows of a table. It is immutable once it is in a snapshot.
type segment struct {
	refs     atomic.Int32
	rows     int
	text     int // the length of all its strings, coded or not
	columns  []*chunk
	born     eras
	admitted bool // whether it has been in a snapshot
}

// newSegment takes over a reference to each chunk.
func newSegment(columns []*chunk, born eras) *segment {
	s := &segment{rows: columns[0].vec.Len, columns: columns, born: born}
	for _, c := range columns {
		s.text += c.text
	}
	return s.retain()
}

// chunk is one column of a segment. A segment that differs from an earlier one in some columns
// shares the chunks of the rest.
type chunk struct {
	refs     atomic.Int32
	mem      columnar.Lease
	text     int
	admitted bool
	// vec is the values or codes. For text that is not coded it has all but the data.
	vec    columnar.Vector
	plain  plainText
	shared bool // whether vec holds codes into the table's shared dictionary, in place of vec.Dict
	nulls  int
	stats  columnar.Stats
	sketch sketch
}

func (s *segment) isSmall() bool { return s.rows < smallRows && s.text < smallText }

func (s *segment) retain() *segment {
	s.refs.Add(1)
	return s
}

// retainAll appends segments to list, with a new reference to each.
func retainAll(list, segments []*segment) []*segment {
	for _, s := range segments {
		list = append(list, s.retain())
	}
	return list
}

func releaseAll(segments []*segment) {
	for _, s := range segments {
		if s.refs.Add(-1) == 0 {
			for _, c := range s.columns {
				c.release()
			}
		}
	}
}

func (c *chunk) retain() *chunk {
	c.refs.Add(1)
	return c
}

func (c *chunk) release() {
	if c.refs.Add(-1) == 0 {
		c.mem.Release()
	}
}

func countRows(segments []*segment) int64 {
	var rows int64
	for _, s := range segments {
		rows += int64(s.rows)
	}
	return rows
}

// setValidity keeps a copy of valid if any row is NULL, and notes what that says of the chunk.
func (c *chunk) setValidity(mem *columnar.Lease, valid columnar.Bitmap) {
	if valid != nil {
		c.nulls = c.vec.Len - valid.Count(c.vec.Len)
	}
	if c.nulls > 0 {
		c.vec.Valid = clone(mem, valid[:columnar.Words(c.vec.Len)])
	}
	c.stats.NoNulls, c.stats.AllNulls = c.nulls == 0, c.nulls == c.vec.Len
}

// setStats records the least and greatest value and the trend of the rows, as far as NULLs let them stand.
func (c *chunk) setStats(least, greatest columnar.Value, t trend) {
	if !c.stats.AllNulls {
		c.stats.Bounded, c.stats.Min, c.stats.Max = true, least, greatest
	}
	c.stats.Sorted, c.stats.Unique = c.nulls == 0 && t >= neverFalls, c.nulls == 0 && t == alwaysRises
}

func clone[T columnar.Element](mem *columnar.Lease, s []T) []T {
	own := columnar.Alloc[T](mem, len(s))
	copy(own, s)
	return own
}
