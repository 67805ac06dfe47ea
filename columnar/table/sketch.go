package table

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

const (
	registerBits = 11 // for a standard error of 2.3%
	registers    = 1 << registerBits
)

// sketch counts distinct values roughly, from their hashes. It is a HyperLogLog, or just
// the hashes while they are smaller than that.
type sketch struct {
	ranks  *[registers]uint8 // for each register, the most leading zeros seen, plus one
	hashes []uint64
}

// newSketch returns a sketch for up to n hashes.
func newSketch(mem *columnar.Lease, n int) sketch {
	if 8*n < registers {
		return sketch{hashes: columnar.Alloc[uint64](mem, n)[:0]}
	}
	return sketch{ranks: (*[registers]uint8)(columnar.Zeroed[uint8](mem, registers))}
}

func (s *sketch) add(hashes []uint64) {
	ranks := s.ranks
	if ranks == nil {
		s.hashes = append(s.hashes, hashes...)
		return
	}
	for _, h := range hashes {
		if rank := uint8(bits.LeadingZeros64(h|1) + 1); rank > ranks[h%registers] {
			ranks[h%registers] = rank
		}
	}
}

// merge adds what other has seen to s, which has registers.
func (s *sketch) merge(other *sketch) {
	s.add(other.hashes)
	if other.ranks != nil {
		for i, rank := range other.ranks {
			s.ranks[i] = max(s.ranks[i], rank)
		}
	}
}

func (s *sketch) estimate() int64 {
	if s.ranks == nil {
		return int64(len(s.hashes))
	}
	var histogram [256]int
	for _, rank := range s.ranks {
		histogram[rank]++
	}
	var sum float64
	for rank, count := range histogram[:65] {
		sum += math.Ldexp(float64(count), -rank)
	}
	const alpha = 0.7213 / (1 + 1.079/registers)
	estimate := alpha * registers * registers / sum
	if empty := histogram[0]; empty > 0 && estimate <= 2.5*registers {
		estimate = registers * math.Log(registers/float64(empty)) // few values: count by the gaps
	}
	return int64(math.Round(estimate))
}

// sketchInts returns the sketch of values, which lie in bounds.
func (w *workspace) sketchInts(mem *columnar.Lease, values []int64, bounds columnar.Range) sketch {
	if bounds.Span() < uint64(len(values)/4) {
		values = w.distinctInts(values, bounds)
	}
	s := newSketch(mem, len(values))
	for len(values) > 0 {
		w.hashes = columnar.Reuse(w.mem, w.hashes, min(len(values), columnar.BatchRows))
		kernel.HashInts(w.hashes, values[:len(w.hashes)])
		s.add(w.hashes)
		values = values[len(w.hashes):]
	}
	return s
}

// distinctInts lists the values that occur, which in a small range is quicker than hashing each.
func (w *workspace) distinctInts(values []int64, bounds columnar.Range) []int64 {
	w.seen = columnar.Reuse(w.mem, w.seen, int(bounds.Span())+1)
	w.ints = columnar.Reuse(w.mem, w.ints, len(w.seen))
	seen, count := w.seen, 0
	clear(seen)
	for _, x := range values {
		seen[x-bounds.Min] = 1
	}
	for offset, occurs := range seen {
		w.ints[count] = bounds.Min + int64(offset)
		count += int(occurs)
	}
	return w.ints[:count]
}
