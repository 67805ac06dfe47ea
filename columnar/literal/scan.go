package literal

import "strings"

// scanner is the text that a parser has yet to read.
type scanner struct{ rest string }

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' <= '\r'-'\t' }

func trimSpace(text string) string {
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	s := scanner{text}
	s.space()
	return s.rest
}

func (s *scanner) done() bool { return s.rest == "" }

// peek is the next byte, or zero at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.rest[0]
}

// take skips c if it is next.
func (s *scanner) take(c byte) bool {
	if s.done() || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// word skips w, in any case, if it is next.
func (s *scanner) word(w string) bool {
	if len(s.rest) < len(w) || !strings.EqualFold(s.rest[:len(w)], w) {
		return false
	}
	s.rest = s.rest[len(w):]
	return true
}

// span takes the leading bytes of a class.
func (s *scanner) span(class func(byte) bool) string {
	n := 0
	for n < len(s.rest) && class(s.rest[n]) {
		n++
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

// space skips white space and reports whether there was any.
func (s *scanner) space() bool { return s.span(isSpace) != "" }

// sign skips a plus or a minus and reports whether it was a minus.
func (s *scanner) sign() bool { return !s.take('+') && s.take('-') }

// number takes up to most digits, at most 18, and says how many there were.
func (s *scanner) number(most int) (x int64, digits int) {
	for digits < min(most, len(s.rest)) && isDigit(s.rest[digits]) {
		x = 10*x + int64(s.rest[digits]-'0')
		digits++
	}
	s.rest = s.rest[digits:]
	return x, digits
}

// grouped takes digits that single underscores may separate.
func (s *scanner) grouped() string {
	start := s.rest
	for s.span(isDigit) != "" && len(s.rest) > 1 && isDigit(s.rest[1]) && s.take('_') {
		continue
	}
	return start[:len(start)-len(s.rest)]
}

// appendPadded adds x with zeros before it up to width digits.
func appendPadded(dst []byte, x uint64, width int) []byte {
	var digits [20]byte
	at := len(digits)
	for x > 0 || len(digits)-at < width {
		at--
		digits[at], x = '0'+byte(x%10), x/10
	}
	return append(dst, digits[at:]...)
}

func appendPair(dst []byte, before byte, x uint64) []byte {
	return append(dst, before, '0'+byte(x/10), '0'+byte(x%10))
}
