package kernel

// InBitmap marks the rows whose value is in a set, where bit d of bits stands
// for the value base+d.
func InBitmap[T Int](mask []uint64, v []T, base int64, bits []uint64) {
	mask = maskFor(mask, len(v))
	for w := range mask {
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
	for w := range mask {
		var word uint64
		rows := block(hashes, w)
		for i := len(rows) - 1; i >= 0; i-- {
			h := rows[i]
			word = word*2 + bit(bloomBits(h)&^words[h>>bloomWordShift&last] == 0)
		}
		mask[w] = word
	}
}
