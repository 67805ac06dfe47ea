package columnar

import (
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar/kernel"
)

// Bitmap has one bit per row, least significant first, as in Arrow. Bits past the last
// row hold anything.
type Bitmap []uint64

// Words is the length of a Bitmap for n rows.
func Words(n int) int { return (n + 63) >> 6 }

// Get reports whether bit i is set.
func (b Bitmap) Get(i int) bool { return b[i>>6]>>(uint(i)&63)&1 != 0 }

// Bit is bit i as 0 or 1, for loops without branches.
func (b Bitmap) Bit(i int) uint64 { return b[i>>6] >> (uint(i) & 63) & 1 }

// Set sets bit i.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (uint(i) & 63) }

// Clear clears bit i.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (uint(i) & 63) }

// Put makes bit i equal to on, without a branch.
func (b Bitmap) Put(i int, on bool) {
	shift := uint(i) & 63
	b[i>>6] = b[i>>6]&^(1<<shift) | uint64(Count(on))<<shift
}

// Count is 1 for true and 0 for false. It compiles without a branch.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Fill sets every bit.
func (b Bitmap) Fill() {
	for i := range b {
		b[i] = ^uint64(0)
	}
}

// Invert flips every bit.
func (b Bitmap) Invert() {
	for i := range b {
		b[i] = ^b[i]
	}
}

// And clears the bits that other lacks. A nil other, like a nil validity, has all bits.
func (b Bitmap) And(other Bitmap) {
	if other != nil {
		for i := range b {
			b[i] &= other[i]
		}
	}
}

// ClearTail clears the bits past n in a bitmap of Words(n) words.
func (b Bitmap) ClearTail(n int) {
	if n&63 != 0 {
		b[n>>6] &= 1<<(uint(n)&63) - 1
	}
}

// Count is how many of the first n bits are set.
func (b Bitmap) Count(n int) int {
	count := 0
	for _, w := range b[:n>>6] {
		count += bits.OnesCount64(w)
	}
	if n&63 != 0 {
		count += bits.OnesCount64(b[n>>6] << (64 - uint(n)&63))
	}
	return count
}

// CopyBits copies n bits of src, starting at from, to b, starting at to. It may change the
// bits after them in the same word. A nil src has all bits.
func (b Bitmap) CopyBits(to int, src Bitmap, from, n int) {
	for n > 0 {
		word, have := ^uint64(0), 64
		if src != nil {
			word, have = src[from>>6]>>(uint(from)&63), 64-from&63
		}
		shift := uint(to) & 63
		b[to>>6] = b[to>>6]&(1<<shift-1) | word<<shift
		step := min(have, 64-int(shift))
		to, from, n = to+step, from+step, n-step
	}
}

// gather sets bit to+i of b to bit rows[i] of src.
func (b Bitmap) gather(to int, src Bitmap, rows []int32) {
	if to&63 == 0 {
		kernel.InBitmap(b[to>>6:], rows, 0, src)
		return
	}
	var words [BatchRows / 64]uint64
	for part := range slices.Chunk(rows, BatchRows) {
		kernel.InBitmap(words[:], part, 0, src)
		b.CopyBits(to, words[:], 0, len(part))
		to += len(part)
	}
}
