package table

import (
	"github.com/zeebo/xxh3"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// The limits of a dictionary, within which its codes fit 16 bits and it stays in cache.
const (
	maxEntries   = 1 << 15
	maxEntryText = 2 << 20
)

// interner numbers distinct strings in order of appearance, and keeps copies of them.
type interner struct {
	mem     *columnar.Lease
	arena   *columnar.Arena
	entries []columnar.String
	hashes  []uint64
	slots   []uint16 // open addressing; a code plus one, or zero
	text    int
}

func newInterner(mem *columnar.Lease) interner {
	return interner{mem: mem, arena: columnar.NewArena(mem)}
}

func hashString(s *columnar.String) uint64 {
	if s.IsInline() {
		return hashWords(s.Words())
	}
	return xxh3.Hash(s.Bytes())
}

func hashWords(head, tail uint64) uint64 { return kernel.Hash(kernel.Combine(tail, head)) }

func (in *interner) len() int { return len(in.entries) }

// hasRoom reports whether so many more entries of such a total length would fit.
func (in *interner) hasRoom(entries, text int) bool {
	return in.len()+entries <= maxEntries && text <= maxEntryText-in.text
}

// find returns the code of s, or -1.
func (in *interner) find(s *columnar.String, hash uint64) int {
	if len(in.slots) == 0 {
		return -1
	}
	for at := hash; ; at++ {
		code := int(in.slots[at&uint64(len(in.slots)-1)]) - 1
		if code < 0 || in.hashes[code] == hash && in.entries[code].Equal(s) {
			return code
		}
	}
}

// intern returns the code of s, and false if s is new and there is no room.
func (in *interner) intern(s *columnar.String) (code int, fits bool) {
	hash := hashString(s)
	if code = in.find(s, hash); code >= 0 {
		return code, true
	}
	if !in.hasRoom(1, s.Len()) {
		return 0, false
	}
	code = in.len()
	in.entries = columnar.Extend(in.mem, in.entries, code+1, in.arena.Copy(s.Bytes()))
	in.hashes = columnar.Extend(in.mem, in.hashes, code+1, hash)
	in.text += s.Len()
	if 4*in.len() <= len(in.slots) {
		in.place(code)
		return code, true
	}
	in.slots = columnar.Reuse(in.mem, in.slots, max(256, 4*len(in.slots)))
	clear(in.slots)
	for code := range in.entries {
		in.place(code)
	}
	return code, true
}

// internAll sets codes to those of views, or to zero where they are not valid. It reports whether all fit.
func (in *interner) internAll(codes []int64, views []columnar.String, valid columnar.Bitmap) bool {
	for i := range views {
		code, fits := 0, true
		if valid == nil || valid.Get(i) {
			// Most often a short string is known and in its first slot, which takes no call to see.
			if code = -1; views[i].IsInline() && len(in.slots) > 0 {
				code = int(in.slots[hashWords(views[i].Words())&uint64(len(in.slots)-1)]) - 1
			}
			if code < 0 || in.entries[code] != views[i] {
				code, fits = in.intern(&views[i])
			}
		}
		if !fits {
			return false
		}
		codes[i] = int64(code)
	}
	return true
}

func (in *interner) place(code int) {
	last := uint64(len(in.slots) - 1)
	at := in.hashes[code] & last
	for in.slots[at] != 0 {
		at = (at + 1) & last
	}
	in.slots[at] = uint16(code + 1)
}

func (in *interner) reset() {
	in.arena.Reset()
	in.entries, in.hashes, in.slots, in.text = in.entries[:0], in.hashes[:0], in.slots[:0], 0
}
