package table

import (
	"math/bits"
	"sort"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
)

// era says roughly when a row was appended, and so roughly where it is: rows never change
// their order, and each segment knows the eras of its own. The first era is one.
type era uint32

// eras is a range of them, ends included. Both ends rise or stay from one segment to the next.
type eras struct{ first, last era }

func (r eras) has(e era) bool { return r.first <= e && e <= r.last }

// date gives eras to segments that are about to follow t's. One lasts for smallRows rows.
func (t *Table) date(added []*segment) {
	now, rows := era(1), 0
	for split := t.Splits() - 1; split >= 0 && rows < smallRows && t.segment(split).born.last >= now; split-- {
		now, rows = t.segment(split).born.last, rows+t.SplitRows(split)
	}
	for _, s := range added {
		if rows >= smallRows {
			now, rows = now+1, 0
		}
		s.born, rows = eras{now, now}, rows+s.rows
	}
}

// splitsOf is the splits that may hold rows of an era.
func (t *Table) splitsOf(e era) (from, to int) {
	from = sort.Search(t.Splits(), func(split int) bool { return t.segment(split).born.last >= e })
	return from, sort.Search(t.Splits(), func(split int) bool { return t.segment(split).born.first > e })
}

// keyIndex tells from the hash of a key in which eras a row may have it. Nothing is ever taken
// out, since what it says is only a lead that the rows themselves must confirm. So it needs no
// work when rows are deleted, merged or rolled back, and a table's snapshots can share it
// until it is full.
type keyIndex struct {
	refs  atomic.Int32
	mem   *columnar.Lease
	slots []uint64 // open addressing: the low half of a hash above an era, or zero
	used  atomic.Int64
}

func newKeyIndex(pool *columnar.Pool, rows int64) *keyIndex {
	const leastSlots = 128
	x := &keyIndex{mem: pool.Lease()}
	x.slots = columnar.Zeroed[uint64](x.mem, int(2*rows)+leastSlots)
	return x
}

// setIndex makes x, which may be nil, the index of a key.
func (t *Table) setIndex(key int, x *keyIndex) {
	if x != nil {
		x.refs.Add(1)
	}
	if old := t.indexes[key]; old != nil && old.refs.Add(-1) == 0 {
		old.mem.Release()
	}
	t.indexes[key] = x
}

func (x *keyIndex) hasRoom(rows int64) bool {
	return x != nil && 5*(x.used.Load()+rows) <= 4*int64(len(x.slots))
}

func (x *keyIndex) home(hash uint64) int {
	at, _ := bits.Mul64(hash, uint64(len(x.slots)))
	return int(at)
}

// add notes the hashes of rows of a segment. It calls met for each that it has seen before,
// with the era of that time. Several goroutines may add at once.
func (x *keyIndex) add(hashes []uint64, born eras, met func(hash uint64, then era)) {
	for _, hash := range hashes {
		atomic.LoadUint64(&x.slots[x.home(hash)]) // in a pass of its own, so that cache misses overlap
	}
	var added int64
	for _, hash := range hashes {
		for at, known := x.home(hash), false; ; at++ {
			if at == len(x.slots) {
				at = 0
			}
			slot := atomic.LoadUint64(&x.slots[at])
			if slot == 0 {
				if known {
					break
				}
				if atomic.CompareAndSwapUint64(&x.slots[at], 0, hash<<32|uint64(born.last)) {
					added++
					break
				}
				slot = atomic.LoadUint64(&x.slots[at])
			}
			if uint32(slot>>32) == uint32(hash) {
				met(hash, era(slot))
				known = known || born.has(era(slot))
			}
		}
	}
	x.used.Add(added)
}
