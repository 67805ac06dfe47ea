package sql

import (
	"strconv"
	"strings"
)

// quoted passes the quote at the cursor, its partner and what lies between, which it returns raw.
func (s *scanner) quoted(backslashes bool) (raw string, closed bool) {
	quote, start := s.peek(0), s.at+1
	for s.at = start; s.at < len(s.src); s.at++ {
		switch c := s.src[s.at]; {
		case c == quote && s.peek(1) == quote, c == '\\' && backslashes:
			s.at++
		case c == quote:
			s.at++
			return s.src[start : s.at-1], true
		}
	}
	return "", false
}

func (s *scanner) scanQuotedName() (tokenKind, string) {
	quote := s.src[s.at : s.at+1]
	raw, closed := s.quoted(false)
	switch {
	case !closed:
		return s.unclosed("quoted name")
	case raw == "":
		return badToken, "a quoted name cannot be empty"
	}
	return nameToken, strings.ReplaceAll(raw, quote+quote, quote)
}

// scanString reads a string, which as the standard has it may go on in quotes on the next line.
func (s *scanner) scanString(backslashes bool) (tokenKind, string) {
	lines := make([]string, 0, 1)
	for {
		raw, closed := s.quoted(backslashes)
		if !closed {
			return s.unclosed("string")
		}
		lines = append(lines, raw)
		end := s.at
		if !s.skipBlanks() || s.peek(0) != '\'' || !strings.ContainsAny(s.src[end:s.at], "\r\n") {
			s.at = end
			break
		}
	}
	if backslashes {
		return unescape(strings.Join(lines, ""))
	}
	return stringToken, strings.ReplaceAll(strings.Join(lines, ""), "''", "'")
}

const hexDigits = "0123456789abcdefABCDEF"

// scanPrefixedString reads the string of E'…', N'…', X'…' or B'…'.
func (s *scanner) scanPrefixedString(prefix byte) (tokenKind, string) {
	kind, text := s.scanString(prefix == 'e')
	switch {
	case kind != stringToken, prefix == 'e', prefix == 'n':
		return kind, text
	case prefix == 'b':
		return refusedToken, "a bit string"
	case len(text)%2 != 0 || strings.Trim(text, hexDigits) != "":
		return badToken, "a hexadecimal string needs two hexadecimal digits for each byte"
	}
	return blobToken, text
}

// unescape gives the value of an E'…' string.
func unescape(raw string) (tokenKind, string) {
	value := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		switch c {
		case '\'':
			i++
		case '\\':
			if raw[i+1]|0x20 == 'u' {
				return refusedToken, `the \u escape`
			}
			var size int
			if c, size = escapedByte(raw[i+1:]); c == 0 {
				return badToken, "a string cannot hold an escaped zero byte"
			}
			i += size
		}
		value = append(value, c)
	}
	return stringToken, string(value)
}

// escapedByte decodes the text that follows a backslash, and says how much of it that took.
func escapedByte(text string) (value byte, size int) {
	if i := strings.IndexByte("bfnrt", text[0]); i >= 0 {
		return "\b\f\n\r\t"[i], 1
	}
	start, digits, base := 0, hexDigits[:8], 8
	if text[0] == 'x' {
		start, digits, base = 1, hexDigits, 16
	}
	text = text[:min(3, len(text))]
	end := len(text) - len(strings.TrimLeft(text[start:], digits))
	n, err := strconv.ParseUint(text[start:end], base, 16)
	if err != nil {
		return text[0], 1 // no digits: the character stands for itself
	}
	return byte(n), end
}

// scanDollar reads $1, $name, or a string between two equal tags such as $$ or $body$.
func (s *scanner) scanDollar() (tokenKind, string) {
	start := s.at
	s.at++
	name := s.letters(false)
	switch {
	case s.peek(0) == '$' && (name == "" || !isDigit(name[0])):
		s.at++
		tag := s.src[start:s.at]
		text, _, closed := strings.Cut(s.src[s.at:], tag)
		if !closed {
			return s.unclosed("string")
		}
		s.at += len(text) + len(tag)
		return stringToken, text
	case name == "":
		return symbolToken, "$"
	}
	return paramToken, name
}
