// Package snappy decompresses Snappy blocks.
//
// A block is a sequence of elements, each a literal or a copy of earlier output. Columns
// compress to elements of a few bytes, so an ordinary decoder spends its time waiting to
// learn where the next one starts, and guessing its kind. With AVX-512 this one finds and
// checks sixteen elements at once and moves their bytes without a branch. Elsewhere it is
// klauspost/compress's decoder.
package snappy

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/klauspost/compress/s2"
)

var (
	errSize    = errors.New("its size is not what its header claims")
	errElement = errors.New("an element reaches outside the block")
)

// The kinds of element, in the low two bits of its first byte.
const (
	literal = iota
	copyOffset11
	copyOffset16
	copyOffset32
)

// minGrouped is the output size below which the elements at the end, which are taken one
// by one, cost more than grouping saves.
const minGrouped = 8 << 10

// Decode fills out, which must have exactly the size of the block's contents.
func Decode(out, block []byte) error {
	size, header := binary.Uvarint(block)
	if header <= 0 || size != uint64(len(out)) {
		return errSize
	}
	// A block that hardly shrank is mostly long literals, few of which fit a group.
	if !canGroup() || len(out) < minGrouped || len(out) > math.MaxInt32 || len(block) > len(out)/8*7 {
		_, err := s2.Decode(out, block)
		return err
	}
	return decodeGrouped(out, block, header)
}

// decodeGrouped decodes the elements from block[read] on.
func decodeGrouped(out, block []byte, read int) error {
	written := 0
	for read < len(block) {
		written, read = decodeGroups(out, block, written, read)
		var ok bool
		if written, read, ok = decodeElement(out, block, written, read); !ok {
			return errElement
		}
	}
	if written != len(out) {
		return errSize
	}
	return nil
}

// decodeElement decodes the element at block[read] to out[written], and returns both advanced.
func decodeElement(out, block []byte, written, read int) (int, int, bool) {
	const shortLiterals = 60 // longer ones have their length in the next one to four bytes
	tag := int(block[read])
	kind, length := tag&3, tag>>2+1
	extra := [...]int{literal: max(length-shortLiterals, 0), copyOffset11: 1, copyOffset16: 2, copyOffset32: 4}[kind]
	if read += 1 + extra; read > len(block) {
		return 0, 0, false
	}
	operand := 0
	for i, b := range block[read-extra : read] {
		operand |= int(b) << (8 * i)
	}
	switch {
	case kind == copyOffset11:
		length, operand = tag>>2&7+4, tag>>5<<8|operand
	case kind == literal && extra > 0:
		length = operand + 1
	}
	end := written + length
	switch {
	case end > len(out):
		return 0, 0, false
	case kind == literal:
		return end, read + length, copy(out[written:end], block[read:]) == length
	case operand == 0 || operand > written:
		return 0, 0, false
	}
	for from := written - operand; written < end; { // a copy may run into its own output
		written += copy(out[written:end], out[from:written])
	}
	return end, read, true
}
