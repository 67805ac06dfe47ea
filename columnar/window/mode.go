package window

import (
	"math"

	"github.com/volleysql/volley/columnar"
)

// newModes slides a tournament between the distinct values. A value's score is its count in
// the frame, above the complement of its first member there, so the earliest wins a tie.
func (a *aggregation) newModes() (index, error) {
	ids, distinct, err := a.identify(a.args, a.members.rows, len(a.members.rows))
	if err != nil {
		return nil, err
	}
	links, err := a.link(ids, distinct)
	scores := columnar.Zeroed[int64](a.mem, 2*distinct) // a heap, with the values for leaves
	firstOf := func(score int64) int32 { return math.MaxInt32 - int32(score) }
	s := &slider{sheet: a.sheet, change: func(member int32, enters bool) {
		node := distinct + int(ids[member])
		count, first := scores[node]>>32, firstOf(scores[node])
		if enters {
			count, first = count+1, choose(count == 0, member, min(first, member))
		} else {
			count, first = count-1, choose(member == first, links.next[member], first)
		}
		for score := count<<32 | int64(math.MaxInt32-first); node > 0 && scores[node] != score; node /= 2 {
			scores[node], score = score, max(score, scores[node^1])
		}
	}}
	buffer := a.buffer()
	return func(frames spans) (bool, error) {
		rows := buffer[:len(frames.lo)]
		for i, lo := range frames.lo {
			if err := s.moveTo(lo, frames.hi[i]); err != nil {
				return false, err
			}
			rows[i] = a.members.rows[firstOf(scores[1])]
		}
		return a.deliver(a.scratch.Flat(a.args[0], rows), nil)
	}, err
}
