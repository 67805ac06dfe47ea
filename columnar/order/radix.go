package order

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

const (
	insertionWords = 24 // up to this many words sort quicker by insertion
	minDigitBits   = 5  // the bits in a number above insertionWords
	maxDigitBits   = 11 // so that the places a pass writes to stay in cache
	maxDepth       = wordBits/minDigitBits + 1
)

// sortWords sorts words, whose row numbers ascend, by their most significant digit first. A
// digit is cut from the range that the words really have, and is wide enough to leave
// about one word in each bucket.
func (s *Sorter) sortWords(words []int64, depth int) {
	if len(words) <= insertionWords {
		insertionSort(words)
		return
	}
	bounds, sorted := columnar.Between(math.MaxInt64, 0), true
	for from, to := range s.steps(len(words), stepRows) {
		sorted = sorted && slices.IsSorted(words[max(from-1, 0):to])
		bounds = bounds.Union(columnar.Between(kernel.MinMax(words[from:to])))
	}
	if sorted || s.err != nil {
		return
	}
	bounds.Min &^= s.rowMask()
	digitBits := min(bits.Len(uint(len(words))), maxDigitBits)
	d := digit{bounds.Min, uint(max(bits.Len64(bounds.Span())-digitBits, int(s.rowBits)))}
	s.counts[depth] = columnar.Reuse(s.mem, s.counts[depth], d.of(bounds.Max)+1)
	ends := s.counts[depth]
	s.distribute(words, d, ends)
	if d.shift == s.rowBits {
		return // each bucket has one key, and the pass was stable
	}
	// No word leaves its bucket, so one insertion sort finishes a stretch of small ones.
	stretch, start := 0, 0
	for _, e := range ends {
		end := int(e)
		if end-start > insertionWords {
			if !s.spend(start - stretch) {
				return
			}
			insertionSort(words[stretch:start])
			s.sortWords(words[start:end], depth+1)
			stretch = end
		}
		start = end
	}
	if s.spend(len(words) - stretch) {
		insertionSort(words[stretch:])
	}
}

// distribute orders words by d, stably, and sets ends to where each bucket ends.
func (s *Sorter) distribute(words []int64, d digit, ends []int32) {
	clear(ends)
	for from, to := range s.steps(len(words), stepRows) {
		d.count(ends, words[from:to])
	}
	var total int32
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	for from, to := range s.steps(len(words), stepRows) {
		d.scatter(s.spare, ends, words[from:to])
	}
	for from, to := range s.steps(len(words), stepRows) {
		copy(words[from:to], s.spare[from:to])
	}
}

// digit maps a word to its bucket.
type digit struct {
	base  int64
	shift uint
}

func (d digit) of(word int64) int { return int((word - d.base) >> (d.shift & 63)) }

func (d digit) count(counts []int32, words []int64) {
	for _, w := range words {
		counts[d.of(w)]++
	}
}

func (d digit) scatter(out []int64, next []int32, words []int64) {
	for _, w := range words {
		at := &next[d.of(w)]
		out[*at] = w
		*at++
	}
}

func insertionSort(words []int64) {
	if len(words) < 2 {
		return
	}
	// Most words belong last or next to last, which min and max settle without a branch.
	greatest := words[0]
	for i := 1; i < len(words); i++ {
		w := min(words[i], greatest)
		greatest = max(words[i], greatest)
		at := i - 1
		for ; at > 0 && words[at-1] > w; at-- {
			words[at] = words[at-1]
		}
		words[at], words[i] = w, greatest
	}
}
