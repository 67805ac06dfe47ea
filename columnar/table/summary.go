package table

import (
	"sync"

	"github.com/volleysql/volley/columnar"
)

// summary describes a column over consecutive segments. The zero value is for none.
type summary struct {
	columnar.Stats
	rows, nulls int64
	sketch      sketch
}

// extended returns the summary of s's rows followed by those of segments.
func (s *summary) extended(segments []*segment, column int) summary {
	if len(segments) == 0 {
		return *s
	}
	out := *s
	out.sketch = sketch{ranks: new([registers]uint8)}
	out.sketch.merge(&s.sketch)
	for _, segment := range segments {
		c := segment.columns[column]
		if out.addStats(c); c.stats.Bounded {
			out.sketch.merge(&c.sketch)
		}
	}
	out.Distinct = out.distinct()
	return out
}

// addStats takes in all but the sketch of c.
func (s *summary) addStats(c *chunk) {
	next := &c.stats
	if s.rows == 0 {
		s.Stats = *next
	} else {
		border := falls
		if s.Sorted && next.Sorted {
			border = trend(next.Min.Compare(s.Max))
		}
		s.Sorted, s.Unique = border >= neverFalls, s.Unique && next.Unique && border == alwaysRises
		s.NoNulls, s.AllNulls = s.NoNulls && next.NoNulls, s.AllNulls && next.AllNulls
	}
	s.rows, s.nulls = s.rows+int64(c.vec.Len), s.nulls+int64(c.nulls)
	if !next.Bounded {
		return
	}
	if !s.Bounded || next.Min.Compare(s.Min) < 0 {
		s.Min = next.Min
	}
	if !s.Bounded || next.Max.Compare(s.Max) > 0 {
		s.Max = next.Max
	}
	s.Bounded = true
}

// distinct is the sketch's estimate, within what the exact statistics allow.
func (s *summary) distinct() int64 {
	most := s.rows - s.nulls
	if s.Unique || most == 0 {
		return most
	}
	if form := s.Min.Type.Form(); form == columnar.FormInt64 || form == columnar.FormInt128 {
		if span, fits := s.Max.Int.SubChecked(s.Min.Int); fits {
			most = min(most-1, span.Clamp64()) + 1
		}
	}
	return max(1, min(most, s.sketch.estimate()))
}

// summaries remembers the summaries of the columns that have been asked for.
type summaries struct {
	mu       sync.Mutex
	byColumn map[int]*summary
}

func (s *summaries) get(column int, compute func() summary) *summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byColumn[column] == nil {
		if s.byColumn == nil {
			s.byColumn = map[int]*summary{}
		}
		computed := compute()
		s.byColumn[column] = &computed
	}
	return s.byColumn[column]
}
