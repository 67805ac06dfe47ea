package window

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/order"
)

// ratio places a quantile: below of every so many values lie under it. The zero value is none.
type ratio struct{ below, every int32 }

// quantileRatio returns the place of the named aggregate, if it is a quantile at a simple fraction.
func quantileRatio(name string, args []function.Arg) ratio {
	if name == "median" {
		return ratio{1, 2}
	}
	if name != "quantile_cont" && name != "quantile_disc" {
		return ratio{}
	}
	k := args[1].Const
	fraction := choose(k.Type.IsFloat(), k.Float, k.Int.Float64()/math.Pow10(int(k.Type.Scale)))
	const finest = 100_000
	for every, size := 1.0, math.Abs(fraction); every <= finest; every++ {
		if part := math.Round(size * every); part/every == size {
			return ratio{int32(choose(math.Signbit(fraction), every-part, part)), int32(every)}
		}
	}
	return ratio{}
}

// newQuantiles hands the accumulator, in place of each frame, a few values with the same quantile.
//
// Trimming the p least and the q-p greatest values does not move the quantile at p/q, so at
// most q need stay. Of those only the two on either side of it matter, and copies of them
// stand in for the rest. How to round and interpolate is thus left to the aggregate.
func (a *aggregation) newQuantiles() (index, error) {
	sorted, err := order.NewSorter(a.mem, []order.Key{{Column: a.inputs[0]}}).Sort(a.block, a.poll)
	if err != nil {
		return nil, err
	}
	ranks, err := a.memberRanks(sorted)
	if err != nil {
		return nil, err
	}
	matrix, err := newWavelet(a.sheet, ranks, bits.Len(uint(len(sorted))))
	at, samples := a.function.quantile, spans{a.buffer(), a.buffer()}
	var rows []int32
	return func(frames spans) (bool, error) {
		count := 0
		for i, lo := range frames.lo {
			hi := frames.hi[i]
			trims := (hi - lo - 1) / at.every
			kept := hi - lo - trims*at.every
			lower := int32(int64(kept-1) * int64(at.below) / int64(at.every))
			samples.lo[count], samples.hi[count] = int32(len(rows)), int32(len(rows))+kept
			rows = columnar.Extend(a.mem, rows, len(rows)+int(lower)+1, sorted[matrix.nth(lo, hi, trims*at.below+lower)])
			if lower+1 < kept {
				rows = columnar.Extend(a.mem, rows, int(samples.hi[count]), sorted[matrix.nth(lo, hi, trims*at.below+lower+1)])
			}
			if count++; len(rows) >= pollRows || i == len(frames.lo)-1 {
				if err := a.foldDirectly(source{columns: a.args, rows: rows}, samples.slice(0, count)); err != nil {
					return false, err
				}
				rows, count = rows[:0], 0
			}
		}
		return true, nil
	}, err
}

// memberRanks returns where each member's row is in sorted, which has all the rows of the block.
func (a *aggregation) memberRanks(sorted []int32) ([]int32, error) {
	byRow, ranks := columnar.Alloc[int32](a.mem, len(sorted)), columnar.Alloc[int32](a.mem, len(a.members.rows))
	defer columnar.Free(a.mem, byRow)
	err := a.steps(len(sorted), pollRows, func(from, to int) error {
		for rank := from; rank < to; rank++ {
			byRow[sorted[rank]] = int32(rank)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranks, a.steps(len(ranks), pollRows, func(from, to int) error {
		columnar.Gather(ranks[from:], byRow, a.members.rows[from:to])
		return nil
	})
}

// wavelet is a wavelet matrix, which finds the nth least of any range of numbers in one step
// per bit. Each plane has one bit of every number, from the highest, and leaves the numbers to
// the next with those whose bit is 0 moved to the front.
type wavelet []plane

type plane struct {
	ones  counter
	zeros int32
}

// newWavelet takes over numbers, which have the given width in bits.
func newWavelet(s *sheet, numbers []int32, width int) (wavelet, error) {
	n, w := len(numbers), make(wavelet, width)
	behind := columnar.Alloc[int32](s.mem, n)
	defer columnar.Free(s.mem, behind)
	defer columnar.Free(s.mem, numbers)
	for i := range w {
		shift, marks, zeros := uint(width-1-i)&31, columnar.Zeroed[uint64](s.mem, n/64+1), 0
		err := s.steps(n, pollRows, func(from, to int) error {
			front := zeros
			for j := from; j < to; j++ {
				x := numbers[j]
				bit := int(x >> shift & 1)
				marks[j>>6] |= uint64(bit) << (j & 63)
				numbers[front], behind[j-front] = x, x
				front += 1 - bit
			}
			zeros = front
			return nil
		})
		if err != nil {
			return nil, err
		}
		copy(numbers[zeros:], behind)
		w[i] = plane{newCounter(s.mem, marks, n), int32(zeros)}
	}
	return w, nil
}

// nth is the number that n others of those from lo to hi precede in order.
func (w wavelet) nth(lo, hi, n int32) (number int32) {
	for i := range w {
		p := &w[i]
		onesLo, onesHi := p.ones.before(lo), p.ones.before(hi)
		if zeros := hi - lo - (onesHi - onesLo); n < zeros {
			lo, hi, number = lo-onesLo, hi-onesHi, number<<1
		} else {
			lo, hi, n, number = p.zeros+onesLo, p.zeros+onesHi, n-zeros, number<<1|1
		}
	}
	return number
}
