package csv

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

const (
	eachByte = 0x0101010101010101
	maxExact = 1 << 53 // up to which a DOUBLE holds every integer
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17}

func isDigit(c byte) bool { return c-'0' <= 9 }

// nonDigits has the top bit of each byte of w that is above nine.
func nonDigits(w uint64) uint64 { return (w + 0x76*eachByte | w) & (0x80 * eachByte) }

// plainNumber reads text[from:to] if it is digits with at most a minus and a decimal mark, and no
// leading zero. The number is digits over 10^places. text has slack.
func plainNumber(text []byte, from, to int32, mark byte) (digits int64, places int, ok bool) {
	n := uint(to - from)
	w := binary.LittleEndian.Uint64(text[from:from+8]) ^ '0'*eachByte
	if byte(w) == '-'^'0' && n > 1 && text[from+1] != '-' {
		digits, places, ok = plainNumber(text, from+1, to, mark)
		return -digits, places, ok && digits != 0
	}
	if n > 1 && w&0xf0ff == 0 {
		return 0, 0, false
	}
	if n-1 >= 8 {
		return longNumber(text[from:to], mark)
	}
	w <<= (64 - 8*n) & 63
	if others := nonDigits(w); others != 0 {
		at := uint(bits.TrailingZeros64(others)) & 56
		if others&(others-1) != 0 || byte(w>>at) != mark^'0' || at == 56 {
			return 0, 0, false
		}
		before := uint64(1)<<at - 1
		w, places = w&before<<8|w&(^before<<8), int(7-at>>3)
	}
	// Neighbouring digits join in pairs, then fours, then all eight.
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(w * (10000<<32 + 1) >> 32), places, true
}

func longNumber(text []byte, mark byte) (digits int64, places int, ok bool) {
	if len(text) == 0 || len(text) > columnar.Int64Precision {
		return 0, 0, false
	}
	for i, c := range text {
		switch {
		case isDigit(c):
			digits = 10*digits + int64(c-'0')
		case c != mark || places > 0 || i == len(text)-1:
			return 0, 0, false
		default:
			places = len(text) - 1 - i
		}
	}
	return digits, places, places == 0 || digits <= maxExact
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// cutSign takes a plus, a hyphen or a typographic minus.
func cutSign(text string) (negative bool, rest string) {
	for _, minus := range [...]string{"-", "\u2212"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			return true, rest
		}
	}
	return false, strings.TrimPrefix(text, "+")
}

// groupMark is the thousands separator that text starts with, if any.
func (s *spelling) groupMark(text string, decimal byte) string {
	if text == "" || text[0] == decimal {
		return ""
	}
	if s.thousands.given && s.thousands.value != ' ' {
		return text[:columnar.Count(text[0] == s.thousands.value)]
	}
	for _, mark := range [...]string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"} {
		if strings.HasPrefix(text, mark) && (!s.thousands.given || strings.TrimSpace(mark) == "") {
			return mark
		}
	}
	return ""
}

// respell writes a number that has the given decimal mark as SQL spells it. The result is valid until the next call.
func (s *spelling) respell(text string, decimal byte) (plain string, found traits, ok bool) {
	negative, rest := cutSign(text)
	out := s.buffer[:0]
	if negative {
		out = append(out, '-')
	}
	whole, rest := cutDigits(rest)
	if whole == "" && (strings.EqualFold(rest, "nan") || strings.EqualFold(rest, "inf") || strings.EqualFold(rest, "infinity")) {
		return s.keep(append(out, rest...)), fractional(decimal), true
	}
	if len(whole) > 1 && whole[0] == '0' || len(whole) > 6 && text[0] == '+' && rest == "" { // as a telephone number is
		found |= isCode
	}
	out = append(out, whole...)
	if mark := s.groupMark(rest, decimal); mark != "" && whole != "" && len(whole) <= 3 && whole[0] != '0' {
		groups := 0
		for ; strings.HasPrefix(rest, mark); groups++ {
			var group string
			if group, rest = cutDigits(rest[len(mark):]); len(group) != 3 {
				return "", 0, false
			}
			out = append(out, group...)
		}
		if !s.thousands.given && (mark == " " || mark == "." && groups == 3) {
			found |= mayBeCode
		}
	}
	wholeEnd, fraction := len(out), ""
	if rest != "" && rest[0] == decimal {
		fraction, rest = cutDigits(rest[1:])
		out, found = append(append(out, '.'), fraction...), found|fractional(decimal)
		if fraction == "" && decimal == ',' {
			return "", 0, false
		}
	}
	if whole == "" && fraction == "" {
		return "", 0, false
	}
	if rest == "" {
		plain = s.keep(out)
		return plain, found | sizeOfWhole(plain[:wholeEnd]), true
	}
	if rest[0]|0x20 != 'e' || strings.Contains(rest, "_") {
		return "", 0, false
	}
	// An exponent must not take the number to infinity or to zero.
	plain = s.keep(append(out, rest...))
	x, ok := literal.ParseDouble(plain)
	lost := math.IsInf(x, 0) || x == 0 && strings.ContainsAny(plain[:len(out)], "123456789")
	return plain, found | fractional(decimal), ok && !lost
}

func (s *spelling) keep(text []byte) string {
	s.buffer = text
	s.view = columnar.View(text)
	return s.view.Text()
}

// sizeOfWhole says which types are too small for an integer.
func sizeOfWhole(digits string) (found traits) {
	if len(digits) < 16 {
		return 0
	}
	x, fits := literal.ParseInt128(digits)
	if !fits {
		return pastHugeInt | pastDouble
	}
	if !x.IsInt64() {
		found |= pastBigInt
	}
	var buffer [48]byte
	if nearest, _ := literal.ParseDouble(digits); string(strconv.AppendFloat(buffer[:0], nearest, 'f', 0, 64)) != digits {
		found |= pastDouble
	}
	return found
}
