package order

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
)

// wordBits is how much of a word is used. Without the sign bit, signed kernels can measure words.
const wordBits = 63

// Sorter sorts blocks, one at a time, reusing its memory.
//
// A row's normalised key is a string of bits: its fields end to end, each no wider than the
// range of its column. The sorter gives each row one word, of as many leading key bits as fit
// above its row number, and sorts the words. Each run of words that tie is then packed again
// with the bits that follow, until none are left. The row number makes the sort stable.
type Sorter struct {
	pacer
	mem     *columnar.Lease
	keys    []Key
	scratch columnar.Scratch
	ranks   []ranking // by key
	fields  []field
	rowBits uint
	words   []int64
	spare   []int64
	counts  [maxDepth][]int32
}

// NewSorter returns a sorter that takes its memory from mem.
func NewSorter(mem *columnar.Lease, keys []Key) *Sorter {
	return &Sorter{mem: mem, keys: keys, scratch: *columnar.NewScratch(mem), ranks: make([]ranking, len(keys))}
}

// Sort returns the row numbers of block in order. They are valid until the next call.
func (s *Sorter) Sort(block *columnar.Block, poll func() error) ([]int32, error) {
	s.poll, s.err = poll, nil
	n := block.Len
	s.words, s.spare = columnar.Reuse(s.mem, s.words, n), columnar.Reuse(s.mem, s.spare, n)
	s.rowBits = uint(bits.Len(uint(max(n, 1) - 1)))
	words := s.words
	for from, to := range s.steps(n, stepRows) {
		for row := from; row < to; row++ {
			words[row] = int64(row)
		}
		clear(s.spare[from:to]) // fresh pages fault here, between polls, and not all in one scatter
	}
	if n > 1 {
		s.normalise(block)
		s.refine(words, cursor{})
	}
	order, mask := columnar.Reinterpret[int32](s.spare)[:n], s.rowMask()
	for from, to := range s.steps(n, stepRows) {
		for i := from; i < to; i++ {
			order[i] = int32(words[i] & mask)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return order, nil
}

func (s *Sorter) rowMask() int64 { return 1<<s.rowBits - 1 }

// cursor is a place in the normalised key.
type cursor struct {
	field  int
	offset int // bits of an integer field, bytes of a text field
}

// refine sorts words, whose rows ascend and tie on all of the key before at.
func (s *Sorter) refine(words []int64, at cursor) {
	if at.field == len(s.fields) || s.err != nil {
		return
	}
	next, text := s.pack(words, at)
	s.sortWords(words, 0)
	if next.field == len(s.fields) {
		return
	}
	for from := 0; from < len(words) && s.err == nil; {
		var to int
		if from, to = s.nextTie(words, from); to-from < 2 {
			return
		}
		if text.ends(words[from]) {
			s.refine(words[from:to], cursor{field: next.field + 1})
		} else {
			s.refine(words[from:to], next)
		}
		from = to
	}
}

// nextTie finds the first run of two or more words with equal key bits, starting at or after from.
func (s *Sorter) nextTie(words []int64, from int) (start, end int) {
	mask := s.rowMask()
	start = from
	for end = from + 1; end < len(words); end++ {
		if words[end]^words[start] > mask {
			if end-start > 1 {
				break
			}
			start = end
		}
		if end%stepRows == 0 && !s.spend(stepRows) {
			break
		}
	}
	return start, end
}

// pack replaces the key bits of words with those from at on, and returns where it stopped.
func (s *Sorter) pack(words []int64, at cursor) (cursor, textSlice) {
	mask := s.rowMask()
	keep, free := mask, wordBits-int(s.rowBits) // the first field to be packed clears the old bits
	for at.field < len(s.fields) && free > 0 {
		f := &s.fields[at.field]
		if f.isText {
			if free < 8+lengthBits {
				break
			}
			text := newTextSlice(f, s.skipShared(words, f.views, at.offset), free, s.rowBits)
			for from, to := range s.steps(len(words), stepRows) {
				text.pack(words[from:to], f.views, mask, keep)
			}
			return cursor{at.field, text.offset + text.bytes}, text
		}
		take := min(free, f.bits-at.offset)
		free, at.offset = free-take, at.offset+take
		for from, to := range s.steps(len(words), stepRows) {
			f.pack(words[from:to], uint(f.bits-at.offset), uint(take), s.rowBits+uint(free), mask, keep)
		}
		if keep = -1; at.offset == f.bits {
			at = cursor{field: at.field + 1}
		}
	}
	return at, textSlice{}
}

// skipShared returns the offset, from the given one on, at which the rows' strings first
// differ or one ends. The window doubles, so it reads little more than it skips.
func (s *Sorter) skipShared(words []int64, views []columnar.String, offset int) int {
	mask := s.rowMask()
	first := views[words[0]&mask].Bytes()
	for window := 32; ; window *= 2 {
		shared := first[offset:min(offset+window, len(first))]
		for _, w := range words[1:] {
			if len(shared) == 0 || !s.spend(1+window/256) {
				return offset
			}
			shared = shared[:sharedLen(shared, views[w&mask].Bytes()[offset:])]
		}
		if offset += len(shared); len(shared) < window {
			return offset
		}
	}
}
