package hashtable

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
)

const (
	golden       = 0x9e3779b97f4a7c15 // multiplying by it spreads words over the top bits
	leastSlots   = 64
	slotsPerWord = 3 // at least; nearly every lookup then ends at its first slot
)

// wordIndex numbers distinct words in the order in which they are first seen.
type wordIndex struct {
	mem    *columnar.Lease
	direct bool     // words are small enough to be their own slots
	slots  []int32  // a word's number plus one, or zero
	words  []uint64 // by number
}

// reset empties the index. With a domain, all words are below it and index an array.
func (x *wordIndex) reset(domain int) {
	size := domain
	if domain == 0 {
		size = leastSlots
		if !x.direct {
			size = max(size, len(x.slots)) // it is likely to fill as far again
		}
	}
	x.direct, x.words = domain > 0, x.words[:0]
	x.slots = columnar.Reuse(x.mem, x.slots, size)
	clear(x.slots)
}

// assign writes each word's number to ids, and returns fresh, filled with the rows whose word is new.
func (x *wordIndex) assign(ids []int32, words []uint64, fresh []int32) []int32 {
	known := len(x.words)
	x.words = columnar.Grow(x.mem, x.words, known+len(words))
	var added int
	if x.direct {
		added = assignDirect(x.slots, ids, words, fresh, known)
		columnar.Gather(x.words[known:], words, fresh[:added])
	} else {
		x.reserve(known, len(words))
		added = assignHashed(x.slots, x.words, ids, words, fresh, known)
	}
	x.words = x.words[:known+added]
	return fresh[:added]
}

func assignDirect(slots, ids []int32, words []uint64, fresh []int32, known int) (added int) {
	ids = ids[:len(words)]
	for i, w := range words {
		id := slots[w]
		if id == 0 {
			fresh[added] = int32(i)
			added++
			id = int32(known + added)
			slots[w] = id
		}
		ids[i] = id - 1
	}
	return added
}

func assignHashed(slots []int32, stored []uint64, ids []int32, words []uint64, fresh []int32, known int) (added int) {
	mask, shift := uint64(len(slots)-1), slotShift(len(slots))&63
	ids = ids[:len(words)]
	for i, w := range words {
		at := w * golden >> shift
		id := slots[at]
		for id != 0 && stored[id-1] != w {
			at = (at + 1) & mask
			id = slots[at]
		}
		if id == 0 {
			fresh[added], stored[known+added] = int32(i), w
			added++
			id = int32(known + added)
			slots[at] = id
		}
		ids[i] = id - 1
	}
	return added
}

func slotShift(slots int) uint { return uint(bits.LeadingZeros64(uint64(slots - 1))) }

// reserve makes sure that the slots stay sparse with more words added to the known ones.
func (x *wordIndex) reserve(known, more int) {
	need := (known + more) * slotsPerWord
	if need <= len(x.slots) {
		return
	}
	x.slots = columnar.Reuse(x.mem, x.slots, 1<<bits.Len(uint(need)))
	clear(x.slots)
	slots, mask, shift := x.slots, uint64(len(x.slots)-1), slotShift(len(x.slots))&63
	for id, w := range x.words[:known] {
		at := w * golden >> shift
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = int32(id + 1)
	}
}
