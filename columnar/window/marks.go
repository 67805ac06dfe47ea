package window

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
)

// counter counts the set bits before any place in a bitmap, in constant time.
type counter struct {
	bits   columnar.Bitmap // with room for the place after the last
	totals []int32         // of the words before each
}

// newCounter takes over bitmap, which has n bits.
func newCounter(mem *columnar.Lease, bitmap columnar.Bitmap, n int) counter {
	bitmap.ClearTail(n)
	c := counter{columnar.Extend(mem, bitmap, n/64+1, 0), columnar.Alloc[int32](mem, n/64+1)}
	total := 0
	for i, word := range c.bits {
		c.totals[i] = int32(total)
		total += bits.OnesCount64(word)
	}
	return c
}

func (c *counter) before(place int32) int32 {
	return c.totals[place>>6] + int32(bits.OnesCount64(c.bits[place>>6]&(1<<(place&63)-1)))
}

// runs cuts the positions into consecutive ranges, which it numbers.
type runs struct {
	counter
	starts []int32 // of each run, and then the number of positions
}

// newRuns takes over a bitmap of the first position of each run.
func newRuns(mem *columnar.Lease, firsts columnar.Bitmap, n int) *runs {
	r := &runs{counter: newCounter(mem, firsts, n)}
	r.starts = columnar.Alloc[int32](mem, int(r.before(int32(n)))+1)[:0]
	for i, word := range r.bits {
		for ; word != 0; word &= word - 1 {
			r.starts = append(r.starts, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	r.starts = append(r.starts, int32(n))
	return r
}

// number is the run that holds a position.
func (r *runs) number(position int32) int32 { return r.before(position+1) - 1 }

// edges sets out[i] to one side of the run that holds position from+i.
func (r *runs) edges(out []int32, from int32, at side) {
	run, firsts, starts := r.before(from)-1+int32(at), r.bits, r.starts
	for i := range out {
		run += int32(firsts.Bit(int(from) + i))
		out[i] = starts[run]
	}
}

// side is an end of a range of positions. As a number, it is what a range of one adds to its start.
type side int32

const (
	start side = iota // the first position
	end               // the one after the last
)

// subset is the rows that a call takes notice of, numbered in sorted order. Since it maps a
// range of positions to a range of members, nothing after it need know of NULLs or FILTER.
type subset struct {
	marks *counter // nil if every row is a member
	rows  []int32  // each member's row in the block
}

// narrow turns positions into the number of members before each.
func (m *subset) narrow(positions []int32) {
	if m.marks != nil {
		for i, p := range positions {
			positions[i] = m.marks.before(p)
		}
	}
}
