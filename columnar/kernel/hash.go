package kernel

import "math/bits"

// Odd multipliers, so that each step can be undone, with well-spread bits.
const (
	hashFactor    = 0xd6e8feb86659fd93
	combineFactor = 0x9e3779b97f4a7c15
)

// Hash mixes x so that its high and its low bits both depend on all of x.
// Different values never share a hash.
func Hash(x uint64) uint64 {
	x = (x ^ x>>32) * hashFactor
	x = (x ^ x>>32) * hashFactor
	return x ^ x>>32
}

// Combine returns the hash of a pair whose parts hash to a and then b.
func Combine(a, b uint64) uint64 {
	return bits.RotateLeft64(a, 32)*combineFactor + b
}

// HashInts sets out[i] to the Hash of v[i].
func HashInts(out []uint64, v []int64) {
	out = first(out, len(v))
	for i := hashSIMD(variant[int64](), len(v), addr(out), addr(v), hashFactor); i < uint(len(v)); i++ {
		out[i] = Hash(uint64(v[i]))
	}
}

// CombineInts sets acc[i] to the Combine of acc[i] and the Hash of v[i].
func CombineInts(acc []uint64, v []int64) {
	acc = first(acc, len(v))
	for i := combineSIMD(variant[int64](), len(v), addr(acc), addr(v), hashFactor, combineFactor); i < uint(len(v)); i++ {
		acc[i] = Combine(acc[i], Hash(uint64(v[i])))
	}
}
