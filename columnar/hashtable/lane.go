package hashtable

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// lane is one integer column's digit in a packed word: (value - Min) * stride.
type lane struct {
	columnar.Range
	stride uint64
}

// layLanes gives each lane a stride, with spare extra values in each, and returns how many
// words there can be. It reports false if they do not fit 64 bits.
func layLanes(lanes []lane, spare uint64) (words uint64, ok bool) {
	words = 1
	for i := range lanes {
		if lanes[i].Span() >= math.MaxUint64-spare {
			return 0, false
		}
		lanes[i].stride = words
		var over uint64
		if over, words = bits.Mul64(words, lanes[i].Span()+1+spare); over != 0 {
			return 0, false
		}
	}
	return words, true
}

// pack adds the lane's digits to words, or starts them if it is the first lane.
func (l lane) pack(words []uint64, values []int64, first bool) {
	out, stride := columnar.Reinterpret[int64](words), int64(l.stride)
	if first {
		kernel.Affine(out, values, stride, -l.Min*stride)
	} else {
		kernel.MulAdd(out, values, stride, -l.Min*stride)
	}
}

// cover widens the lane to take in r, with room to spare so that it seldom has to again.
func (l *lane) cover(r columnar.Range) {
	if !l.Known {
		l.Range = r
		return
	}
	union := l.Union(r)
	room := columnar.Wide(int64(union.Span() / 4))
	if union.Min < l.Min {
		union.Min = columnar.Wide(union.Min).Sub(room).Clamp64()
	}
	if union.Max > l.Max {
		union.Max = columnar.Wide(union.Max).Add(room).Clamp64()
	}
	l.Range = union
}
