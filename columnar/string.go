package columnar

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// InlineLen is the length up to which a String holds its own bytes.
const InlineLen = 12

// String is a 16-byte view of text or bytes in Arrow's layout: the length, then either the
// bytes themselves or a four-byte prefix and where the whole is. Where Arrow has a buffer
// number and an offset, a String has the address, so views from different buffers mix
// freely. The collector does not see that address: whoever holds a view must keep its
// bytes alive. The zero value is the empty string.
type String struct {
	head uint64 // the length and the first four bytes
	tail uint64 // the next eight bytes, or the address; unused bytes are zero
}

// View returns a view of b that borrows b's bytes when they do not fit inline.
func View(b []byte) String {
	n := uint64(len(b))
	if n > InlineLen {
		return String{n | uint64(binary.LittleEndian.Uint32(b))<<32, addressOf(b)}
	}
	if cap(b) < InlineLen {
		var padded [InlineLen]byte
		copy(padded[:], b)
		return inline(&padded, n)
	}
	return inline((*[InlineLen]byte)(b[:InlineLen]), n)
}

func inline(b *[InlineLen]byte, n uint64) String {
	prefix := uint64(binary.LittleEndian.Uint32(b[:])) & (1<<(8*n) - 1)
	return String{n | prefix<<32, binary.LittleEndian.Uint64(b[4:]) & (1<<(8*(max(n, 4)-4)) - 1)}
}

// Len is the length in bytes.
func (s String) Len() int { return int(uint32(s.head)) }

// IsInline reports whether s holds its own bytes.
func (s String) IsInline() bool { return uint32(s.head) <= InlineLen }

// Prefix is the first four bytes, padded with zeros, as a number that sorts as they do.
func (s String) Prefix() uint32 { return bits.ReverseBytes32(uint32(s.head >> 32)) }

// Words is the view's two halves. Inline strings are equal exactly when these are.
func (s String) Words() (head, tail uint64) { return s.head, s.tail }

// Equal reports whether s and t have the same bytes.
func (s *String) Equal(t *String) bool {
	return s.head == t.head && (s.tail == t.tail || s.equalBytes(t))
}

func (s *String) equalBytes(t *String) bool { return !s.IsInline() && s.Text() == t.Text() }

// Compare orders s and t by their bytes.
func (s *String) Compare(t *String) int {
	switch a, b := s.Prefix(), t.Prefix(); {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return bytes.Compare(s.Bytes(), t.Bytes())
}

// Arena holds the bytes behind Strings. Its memory is reused after Reset.
type Arena struct {
	mem    *Lease
	chunks [][]byte
	used   int // chunks in use
	free   []byte
}

// NewArena returns an empty arena that takes its memory from mem.
func NewArena(mem *Lease) *Arena { return &Arena{mem: mem} }

// Alloc returns n bytes that stay in place until Reset.
func (a *Arena) Alloc(n int) []byte {
	if n > len(a.free) {
		a.nextChunk(n)
	}
	b := a.free[:n]
	a.free = a.free[n:]
	return b
}

func (a *Arena) nextChunk(n int) {
	const doublings = 6
	if a.used == len(a.chunks) {
		a.chunks = append(a.chunks, nil)
	}
	if chunk := &a.chunks[a.used]; len(*chunk) < n {
		Free(a.mem, *chunk)
		*chunk = Alloc[byte](a.mem, max(n, 2*heapLimit<<min(a.used, doublings)))
	}
	a.free = a.chunks[a.used]
	a.used++
}

// Copy returns a view of a copy of b.
func (a *Arena) Copy(b []byte) String {
	if len(b) <= InlineLen {
		return View(b)
	}
	own := a.Alloc(len(b))
	copy(own, b)
	return View(own)
}

// CopyText returns a view of a copy of s.
func (a *Arena) CopyText(s string) String { return a.Copy(TextBytes(s)) }

// Adopt copies the bytes behind views into the arena and points the views at the copies.
func (a *Arena) Adopt(views []String) {
	for i := range views {
		if s := &views[i]; !s.IsInline() {
			own := a.Alloc(s.Len())
			copy(own, s.Bytes())
			s.tail = addressOf(own)
		}
	}
}

// Size is the bytes that have been handed out or passed over.
func (a *Arena) Size() int64 {
	size := -len(a.free)
	for _, chunk := range a.chunks[:a.used] {
		size += len(chunk)
	}
	return int64(size)
}

// Reset ends the life of every string in the arena.
func (a *Arena) Reset() { a.used, a.free = 0, nil }
