package hashtable

import (
	"math/bits"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
)

// MaxJoinRows is the most rows that a join table can number.
const MaxJoinRows = 1 << 29

// layout is how a key's word leads to its slot.
type layout uint8

const (
	direct layout = iota // the word is the slot
	ranked               // the slot is the word's rank in a bitmap of the keys
	hashed               // the slot is a hash of the word, which other words may share
)

func (l layout) String() string { return [...]string{"array", "ranked bitmap", "hash table"}[l] }

// JoinTable lists the rows of a join's build side by key. It is read-only once built, and
// each task reads it through a Prober.
type JoinTable struct {
	mem      *columnar.Lease
	keys     []*columnar.Vector
	nullSafe []bool
	rows     int
	ranges   []columnar.Range
	filters  []*KeyFilter

	lanes  []lane // nil unless the word is the keys, packed
	layout layout
	ranks  []int32 // how many keys come before each word of the bitmap
	shift  uint
	words  []uint64 // by row, when hashed

	// A slot's rows form a chain from the last to the first. Links are rows plus one.
	heads, next    []int32
	linked, chains atomic.Int64 // how many rows and slots are in use
}

// NewJoinTable indexes rows by keys, which are flat or codes, and which it borrows. A NULL
// matches nothing, unless nullSafe is set for its column. With no keys, every row matches.
func NewJoinTable(mem *columnar.Lease, ws Workers, rows int, keys []*columnar.Vector, nullSafe []bool) (*JoinTable, error) {
	t := &JoinTable{mem: mem, keys: keys, nullSafe: nullSafe, rows: rows, filters: make([]*KeyFilter, len(keys))}
	slots, err := t.chooseLayout(ws)
	if err != nil {
		return nil, err
	}
	t.next = columnar.Alloc[int32](mem, rows)
	slotOf := columnar.Alloc[int32](mem, rows)
	defer columnar.Free(mem, slotOf)
	if err := ws.byRows(rows, func(w Worker) func(from, n int) { return t.slotFinder(w, slotOf) }); err != nil {
		return nil, err
	}
	t.heads = columnar.Alloc[int32](mem, slots)
	return t, byTarget(ws, rows, slots, func(Worker) targetWork[int32] {
		return targetWork[int32]{
			clear:   func(from, n int) { clear(t.heads[from : from+n]) },
			targets: func(from, n int) []int32 { return slotOf[from : from+n] },
			write:   t.link,
		}
	})
}

// chooseLayout picks by the keys' measured ranges, and returns the number of slots.
func (t *JoinTable) chooseLayout(ws Workers) (slots int, err error) {
	const (
		slotsPerRow = 3
		spareSlots  = 1 << 12
	)
	lanes, packable := make([]lane, len(t.keys)), true
	for i, v := range t.keys {
		t.ranges = append(t.ranges, integerRange(v))
		lanes[i].Range = t.ranges[i]
		packable = packable && lanes[i].Known && (v.Valid == nil || !t.nullSafe[i])
	}
	if domain, ok := layLanes(lanes, 0); packable && ok {
		t.lanes = lanes
		if domain <= uint64(slotsPerRow*t.rows+spareSlots) {
			return int(domain), nil
		}
		if len(lanes) == 1 && suitsBitmap(lanes[0].Range, t.rows) {
			return t.rank(ws)
		}
	}
	slots = 2 << bits.Len(uint(t.rows))
	t.layout, t.shift, t.words = hashed, slotShift(slots), columnar.Alloc[uint64](t.mem, t.rows)
	return slots, nil
}

func (t *JoinTable) rank(ws Workers) (slots int, err error) {
	f, err := t.Filter(ws, 0)
	if err != nil {
		return 0, err
	}
	t.layout, t.ranks = ranked, columnar.Alloc[int32](t.mem, len(f.bitmap))
	for i, word := range f.bitmap {
		t.ranks[i] = int32(slots)
		slots += bits.OnesCount64(word)
	}
	return slots, nil
}

// slotFinder returns a function that fills in the slots of some rows: -1 for one that matches nothing.
func (t *JoinTable) slotFinder(w Worker, slotOf []int32) func(from, n int) {
	p, windows := t.NewProber(w.Mem, columnar.BatchRows), columnar.NewScratches(w.Mem, len(t.keys))
	keys := make([]*columnar.Vector, len(t.keys))
	return func(from, n int) {
		for i, v := range t.keys {
			keys[i] = windows[i].Window(v, from, n)
		}
		p.findSlots(keys, n)
		if t.layout == hashed {
			copy(t.words[from:], p.words)
		}
		out := slotOf[from : from+n]
		if len(p.live) == n {
			copy(out, p.links)
			return
		}
		for i := range out {
			out[i] = -1
		}
		for i, row := range p.live {
			out[row] = p.links[i]
		}
	}
}

func (t *JoinTable) link(from int, rows, slots []int32) {
	heads, next := t.heads, t.next[from:]
	begun := 0
	for _, row := range rows {
		head := &heads[slots[row]]
		begun += columnar.Count(*head == 0)
		next[row], *head = *head, int32(from)+row+1
	}
	t.linked.Add(int64(len(rows)))
	t.chains.Add(int64(begun))
}

// Filter returns the filter for one key column, building it if need be. It is not safe for concurrent use.
func (t *JoinTable) Filter(ws Workers, key int) (f *KeyFilter, err error) {
	if t.filters[key] == nil {
		t.filters[key], err = newKeyFilter(t.mem, ws, t.keys[key], t.ranges[key])
	}
	return t.filters[key], err
}

// IsUnique reports whether it is certain that no two rows have the same key.
func (t *JoinTable) IsUnique() bool { return t.linked.Load() == t.chains.Load() }

// Chains is about the number of distinct keys.
func (t *JoinTable) Chains() int { return int(t.chains.Load()) }

// Layout names the structure that was chosen.
func (t *JoinTable) Layout() string { return t.layout.String() }

// KeepsOrder reports whether probing finds at most one match per row, in the rows' order.
func (t *JoinTable) KeepsOrder() bool { return t.layout != hashed && t.IsUnique() }
