package sql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken     tokenKind = iota // the end of the statement
	wordToken                     // a keyword or a name; text is lower case
	symbolToken                   // an operator or punctuation
	nameToken                     // never a keyword: quoted, or after a dot; text is the name
	stringToken                   // text is the value
	blobToken                     // x'…'; text is the hexadecimal digits
	integerToken                  // for all three kinds of number, text has no underscores
	decimalToken
	floatToken
	paramToken    // text follows the ? or $
	badToken      // text says what is wrong
	refusedToken  // text names the unsupported feature
	unclosedToken // runs to the end of the script; text says what is open
)

type token struct {
	text       string
	start, end int32 // byte offsets in the script
	// link is the index of an opening bracket's partner, or a parameter's number.
	link int32
	kind tokenKind
	// opensQuery is set on a "(" that encloses a query and nothing else.
	opensQuery bool
	// endsExpr is set on a word that is not an operator here, as IN in POSITION(a IN b).
	endsExpr bool
}

// key is the text of a token that the grammar may know, and empty for names and values.
func (t *token) key() string {
	if t.kind == wordToken || t.kind == symbolToken {
		return t.text
	}
	return ""
}

func (t *token) isNumber() bool {
	return t.kind == integerToken || t.kind == decimalToken || t.kind == floatToken
}

// longSymbols are the symbols of several characters, longest first. Some are here only so that
// they are refused whole rather than read as two operators.
var longSymbols = []string{
	"!~~*", "!~~", "~~*", "~~~", "!~*", "<=>", "<->", "->>",
	"<=", ">=", "<>", "!=", "==", "||", "::", "//", "**", "<<", ">>", ":=", "=>",
	"~~", "!~", "~*", "^@", "->", "&&", "@>", "<@",
}

// scanner cuts a script into tokens. It never fails: a fault becomes a token of its own.
type scanner struct {
	src      string
	at       int
	afterDot bool
}

// peek returns the byte that is ahead of the current one by n, or zero past the end.
func (s *scanner) peek(n int) byte {
	if s.at+n < len(s.src) {
		return s.src[s.at+n]
	}
	return 0
}

func (s *scanner) next() token {
	closed := s.skipBlanks()
	t := token{start: int32(s.at)}
	if closed {
		t.kind, t.text = s.scan()
	} else {
		t.kind, t.text = s.unclosed("comment")
	}
	t.end = int32(s.at)
	if t.kind <= stringToken && !utf8.ValidString(t.text) {
		t.kind, t.text = badToken, "the text is not valid UTF-8"
	}
	s.afterDot = t.key() == "."
	return t
}

func (s *scanner) unclosed(what string) (tokenKind, string) {
	s.at = len(s.src)
	return unclosedToken, "this " + what + " is never closed"
}

// skipBlanks passes spaces and comments. It stops and returns false at a comment with no end.
func (s *scanner) skipBlanks() bool {
	for s.at < len(s.src) {
		rest := s.src[s.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case isBlank(r):
		case strings.HasPrefix(rest, "--"):
			if size = strings.IndexAny(rest, "\n\r"); size < 0 {
				size = len(rest)
			}
		case strings.HasPrefix(rest, "/*"):
			if size = commentLength(rest); size < 0 {
				return false
			}
		default:
			return true
		}
		s.at += size
	}
	return true
}

// commentLength measures the block comment that starts text, or gives -1. Such comments nest.
func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return -1
}

// isBlank includes the invisible characters that come with text pasted from elsewhere.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_' || r >= utf8.RuneSelf && !isBlank(r)
}

func (s *scanner) scan() (tokenKind, string) {
	rest := s.src[s.at:]
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return endToken, ""
	case r == '\'':
		return s.scanString(false)
	case r == '"' || r == '`':
		return s.scanQuotedName()
	case isDigit(rest[0]) || r == '.' && isDigit(s.peek(1)):
		return s.scanNumber()
	case r == '$':
		return s.scanDollar()
	case r == '?':
		s.at++
		return paramToken, s.digits()
	case isLetter(r):
		return s.scanWord()
	}
	text := rest[:1]
	if !strings.ContainsRune("(),", r) {
		for _, symbol := range longSymbols {
			if symbol[0] == rest[0] && strings.HasPrefix(rest, symbol) {
				text = symbol
				break
			}
		}
	}
	s.at += len(text)
	return symbolToken, text
}

// letters passes letters, digits and, if asked, dollar signs.
func (s *scanner) letters(dollars bool) string {
	start := s.at
	for s.at < len(s.src) {
		r, size := utf8.DecodeRuneInString(s.src[s.at:])
		if !isLetter(r) && !isDigit(s.src[s.at]) && (r != '$' || !dollars) {
			break
		}
		s.at += size
	}
	return s.src[start:s.at]
}

func (s *scanner) scanWord() (tokenKind, string) {
	word := s.letters(true)
	if s.afterDot {
		return nameToken, word
	}
	word = lowerASCII(word)
	if len(word) == 1 && s.peek(0) == '\'' && strings.ContainsAny(word, "bnex") {
		return s.scanPrefixedString(word[0])
	}
	if word == "u" && s.peek(0) == '&' && (s.peek(1) == '\'' || s.peek(1) == '"') {
		return refusedToken, "U& quoting"
	}
	return wordToken, word
}

// lowerASCII leaves other letters alone, so that none of them can spell a keyword.
func lowerASCII(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return word
	}
	lower := []byte(word)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// digits passes digits with single underscores between them.
func (s *scanner) digits() string {
	start := s.at
	for isDigit(s.peek(0)) || s.at > start && s.peek(0) == '_' && isDigit(s.peek(1)) {
		s.at++
	}
	return s.src[start:s.at]
}

func (s *scanner) scanNumber() (tokenKind, string) {
	start, kind := s.at, integerToken
	s.digits()
	if s.peek(0) == '.' {
		kind = decimalToken
		s.at++
		s.digits()
	}
	if s.peek(0)|0x20 == 'e' {
		toDigit := 1
		if s.peek(1) == '+' || s.peek(1) == '-' {
			toDigit = 2
		}
		if isDigit(s.peek(toDigit)) {
			kind = floatToken
			s.at += toDigit
			s.digits()
		}
	}
	// Read as a number and an alias, 0x10 would be zero and 10L would be named L.
	if s.letters(true) != "" {
		return badToken, s.src[start:s.at] + " is neither a number nor a name"
	}
	return kind, strings.ReplaceAll(s.src[start:s.at], "_", "")
}
