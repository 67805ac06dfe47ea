package function

import (
	encoding "encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

// These treat a word as eight bytes side by side.
const (
	everyByte   = 0x0101010101010101
	everyTopBit = 0x80 * everyByte
)

func eightBytes(b []byte) uint64 { return encoding.LittleEndian.Uint64(b) }

// continuations counts the bytes of w that do not begin a character.
func continuations(w uint64) int { return bits.OnesCount64(w &^ (w << 1) & everyTopBit) }

func charCount(s []byte) int {
	n, rest := len(s), s
	for ; len(rest) >= 8; rest = rest[8:] {
		n -= continuations(eightBytes(rest))
	}
	if len(s) >= 8 {
		return n - continuations(eightBytes(s[len(s)-8:])>>(64-8*len(rest)))
	}
	for _, b := range rest {
		n -= columnar.Count(!utf8.RuneStart(b))
	}
	return n
}

// charOffset is where the character after the first n begins, or the end of s.
func charOffset(s []byte, n int64) int {
	if n <= 0 {
		return 0
	}
	if n >= int64(len(s)) {
		return len(s)
	}
	at := 0
	for ; at+8 <= len(s); at += 8 {
		w := eightBytes(s[at:])
		if n < 8 {
			if w&everyTopBit == 0 {
				return at + int(n)
			}
			break
		}
		n -= int64(8 - continuations(w))
	}
	for ; at < len(s); at++ {
		if utf8.RuneStart(s[at]) {
			if n--; n < 0 {
				break
			}
		}
	}
	return at
}

func isASCIIText(s []byte) bool { return charCount(s) == len(s) }

func lengthKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	views := args[0].Strings()
	result := out.Int64s()[:len(views)]
	for i := range views {
		if s := &views[i]; s.IsInline() {
			head, tail := s.Words()
			result[i] = int64(s.Len() - continuations(head) - continuations(tail))
		} else {
			result[i] = int64(charCount(s.Bytes()))
		}
	}
	return nil
}

// letterCase is the conversion to one case.
type letterCase struct {
	from    byte // the first of the 26 ASCII letters that change
	convert func(rune) rune
}

var (
	lowerCase = letterCase{'A', unicode.ToLower}
	upperCase = letterCase{'a', func(r rune) rune {
		if r == 'ß' {
			return 'ẞ'
		}
		return unicode.ToUpper(r)
	}}
)

// flipLetters changes the case of those of eight ASCII bytes that are among the 26 from first.
func flipLetters(w uint64, first byte) uint64 {
	reached := w + (0x80-uint64(first))*everyByte
	passed := reached - 26*everyByte
	return w ^ (reached&^passed&everyTopBit)>>2
}

// kernel lays long results end to end, where a search can cover many at once.
func (c letterCase) kernel(out *columnar.Scratch, args []*columnar.Vector) error {
	r, result, words := openArgRow(args), out.Strings(), columnar.Values[[2]uint64](&out.Vector)
	defer r.close()
	views := args[0].Strings()
	for i := range views {
		s := &views[i]
		if s.IsInline() {
			if head, tail := s.Words(); (head|tail)&everyTopBit == 0 {
				words[i] = [2]uint64{flipLetters(head, c.from), flipLetters(tail, c.from)}
				continue
			}
		} else if converted := out.Arena.Alloc(s.Len()); c.convertASCII(converted, s.Bytes()) {
			result[i] = columnar.View(converted)
			continue
		}
		r.buffer = r.buffer[:0]
		for _, char := range s.Text() {
			r.buffer = utf8.AppendRune(r.buffer, c.convert(char))
		}
		result[i] = out.Arena.Copy(r.buffer)
	}
	return nil
}

// convertASCII takes at least eight bytes, and reports whether they were all ASCII.
func (c letterCase) convertASCII(dst, src []byte) bool {
	last := len(src) - 8
	seen := eightBytes(src[last:])
	encoding.LittleEndian.PutUint64(dst[last:], flipLetters(seen, c.from))
	for at := 0; at < last; at += 8 {
		w := eightBytes(src[at:])
		seen |= w
		encoding.LittleEndian.PutUint64(dst[at:], flipLetters(w, c.from))
	}
	return seen&everyTopBit == 0
}
