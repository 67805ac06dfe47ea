package kernel

import "math"

// InBitmap marks the rows whose value is in a set, where bit d of bits stands
// for the value base+d.
func InBitmap[T Int](mask []uint64, v []T, base int64, bits []uint64) {
	mask = maskFor(mask, len(v))
	done := inBitmapBlocks(mask, v, base, bits)
	for w := done / blockRows; w < uint(len(mask)); w++ {
		var word uint64
		rows := block(v, w)
		for i := len(rows) - 1; i >= 0; i-- {
			word *= 2
			if d := uint64(int64(rows[i]) - base); d/64 < uint64(len(bits)) {
				word += bits[d/64] >> (d % 64) & 1
			}
		}
		mask[w] = word
	}
}

// inBitmapBlocks hands whole blocks to a vector routine and returns their rows.
func inBitmapBlocks[T Int](mask []uint64, v []T, base int64, bits []uint64) uint {
	if len(bits) == 0 || len(v) < blockRows {
		return 0
	}
	var small [4]uint64
	if span, ok := laneSpan(base, len(bits), width[T]()); ok && span < 64*uint64(len(small)) {
		copy(small[:], bits)
		return inSmallBitmapSIMD(variant[T](), len(v), addr(mask), addr(v), addr(small[:]), uint64(base), span)
	}
	if span, ok := laneSpan(base, len(bits), max(width[T](), 4)); ok {
		return inBitmapSIMD(variant[T](), len(v), addr(mask), addr(v), addr(bits), uint64(base), span)
	}
	return 0
}

// laneSpan returns the greatest offset from base that a bitmap holds and that a
// value of laneWidth bytes can have. Without that cut, a value below base would
// wrap around into the bitmap. It fails if base does not fit the lane.
func laneSpan(base int64, words, laneWidth int) (span uint64, ok bool) {
	span = 64*uint64(words) - 1
	if laneWidth == 8 {
		return span, true
	}
	top := int64(math.MaxInt64) >> (64 - 8*laneWidth)
	return min(span, uint64(top-base)), -top-1 <= base && base <= top
}

// A Bloom filter keeps each key in one word, so a test costs one cache miss.
// The low 24 bits of a hash choose four bits, and those above choose the word.
const bloomWordShift = 24

func bloomBits(h uint64) uint64 {
	return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
}

// BloomAdd adds hashes to the filter in words, whose length is a power of two.
func BloomAdd(words, hashes []uint64) {
	last := uint64(len(words) - 1)
	for _, h := range hashes {
		words[h>>bloomWordShift&last] |= bloomBits(h)
	}
}

// InBloom marks the hashes that may have been added to the filter in words.
func InBloom(mask, hashes, words []uint64) {
	mask = maskFor(mask, len(hashes))
	last := uint64(len(words) - 1)
	_ = words[last] // the assembly checks no bounds
	done := inBloomSIMD(variant[int64](), len(hashes), addr(mask), addr(hashes), addr(words), last)
	for w := done / blockRows; w < uint(len(mask)); w++ {
		var word uint64
		rows := block(hashes, w)
		for i := len(rows) - 1; i >= 0; i-- {
			h := rows[i]
			word = word*2 + bit(bloomBits(h)&^words[h>>bloomWordShift&last] == 0)
		}
		mask[w] = word
	}
}
