// Package kernel holds the engine's innermost loops, over plain slices.
//
// Each family has one portable Go loop, which is its definition. On amd64 a
// generated AVX2 or AVX-512 routine, chosen at run time, takes the leading
// whole blocks of 64 rows and the portable loop finishes the rest, so no
// routine needs a tail and none touches memory past a slice's length.
//
// A mask is a []uint64 with bit i for row i, least significant first. A
// function that fills a mask for n rows writes exactly (n+63)/64 words and
// zeroes the bits past n.
//
// The row count is the length of the first input slice (of rows, for Gather).
// Outputs and further inputs may be longer; if one is shorter, the function
// panics.
package kernel

import "unsafe"

//go:generate go run -C asmgen . -out ../simd_amd64.s -stubs ../simd_amd64.go -pkg kernel

// Int is an integer type that a column can be stored as.
type Int interface {
	int8 | int16 | int32 | int64
}

// blockRows is the number of rows in one mask word.
const blockRows = 64

// maskFor returns the words of mask that cover n rows.
func maskFor(mask []uint64, n int) []uint64 {
	return first(mask, (n+blockRows-1)/blockRows)
}

// first is s[:n], but checked against the length rather than the capacity.
func first[T any](s []T, n int) []T {
	return s[:len(s):len(s)][:n]
}

// block returns the rows of v that mask word w covers.
func block[T any](v []T, w uint) []T {
	v = v[w*blockRows:]
	return v[:min(len(v), blockRows)]
}

// addr passes s to an assembly routine, which cannot be generic.
func addr[T any](s []T) *byte {
	return (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
}

// width is the size of T in bytes.
func width[T Int]() int {
	return int(unsafe.Sizeof(T(0)))
}

// variant tells an assembly routine which of its loops to run.
func variant[T Int]() int {
	return int(active.Load())<<4 | width[T]()
}

// bit compiles to a flag-setting instruction, not to a branch.
func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
