package csv

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

// slack is the room after a piece, for a last line break and for loading whole words.
const slack = 16

// dialect is how a file marks its fields. A zero character is one that it does not have.
type dialect struct {
	delimiter, quote, escape, comment byte
	spaced                            bool // a space follows every delimiter
}

// piece is a stretch of text that starts at a row, and where its fields are. Each kind of
// character is found with SIMD as a mask, so that Go code runs per quote and per row, not per byte.
type piece struct {
	dialect
	mem  *columnar.Lease
	text []byte

	inside      columnar.Bitmap // the bytes within quotes and comments
	mask, other columnar.Bitmap

	// ends has -1 and then the offset of every delimiter and line break, so field i lies between
	// ends[i] and ends[i+1]. breaks is the same for the line breaks alone.
	ends, breaks []int32
	rows         []int32 // the first field of each row
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// countLines counts line breaks, which are LF, CRLF or CR.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte{'\n'})
	if returns := bytes.Count(text, []byte{'\r'}); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

// resize makes the text n bytes long, keeping what it has.
func (p *piece) resize(n int) { p.text = columnar.Grow(p.mem, p.text, n+slack)[:n] }

// finish ends the last line of a file, if it has no line break.
func (p *piece) finish() {
	if n := len(p.text); n > 0 && !isBreak(p.text[n-1]) {
		p.text = append(p.text, '\n')
	}
}

// find sets mask to the places of c, or adds them to it.
func (p *piece) find(c byte, add bool) {
	words := columnar.Words(len(p.text))
	if !add {
		p.mask = columnar.Reuse(p.mem, p.mask, words)
		kernel.InRange(p.mask, columnar.Reinterpret[int8](p.text), int8(c), int8(c))
		return
	}
	if c == 0 {
		return
	}
	p.other = columnar.Reuse(p.mem, p.other, words)
	kernel.InRange(p.other, columnar.Reinterpret[int8](p.text), int8(c), int8(c))
	for i, word := range p.other {
		p.mask[i] |= word
	}
}

// markQuotes fills inside. It returns where a quote opens that does not close, or else -1.
// A quote opens only at the start of a field, and elsewhere is an ordinary character.
func (p *piece) markQuotes() (open int, f *fault) {
	text := p.text
	p.inside = columnar.Reuse(p.mem, p.inside, columnar.Words(len(text)))
	clear(p.inside)
	p.find(p.quote, false)
	if p.quote == 0 {
		clear(p.mask)
	}
	if p.find(p.comment, true); p.escape != p.quote {
		p.find(p.escape, true)
	}
	open = -1
	resume := 0
	for w, word := range p.mask {
		for ; word != 0; word &= word - 1 {
			at := w<<6 + bits.TrailingZeros64(word)
			switch c := text[at]; {
			case at < resume:
			case open < 0 && c == p.quote:
				if p.startsField(at) {
					open = at
				}
			case open < 0:
				if c == p.comment && (at == 0 || isBreak(text[at-1])) {
					for resume = at; resume < len(text) && !isBreak(text[resume]); {
						resume++
					}
					setBits(p.inside, at, resume)
				}
			case at+1 == len(text): // its meaning depends on what comes next
			case c == p.escape && (text[at+1] == p.quote || text[at+1] == c):
				resume = at + 2
			case c == p.quote:
				if next := text[at+1]; !isBreak(next) && (next != p.delimiter || next == 0) {
					return open, faultAt(sqlerr.File, text, at, "text follows the closing quote of the field %.40q; "+
						`set escape = '\' if that marks a quote within quotes, or quote = '' if quotes are ordinary text`, text[open:at+2])
				}
				setBits(p.inside, open, at)
				open = -1
			}
		}
	}
	if open >= 0 {
		setBits(p.inside, open, len(text))
	}
	return open, nil
}

func (p *piece) startsField(at int) bool {
	if at == 0 {
		return true
	}
	before := p.text[at-1]
	return before == p.delimiter && before != 0 || isBreak(before) || p.spaced && before == ' ' && at > 1 && p.text[at-2] == p.delimiter
}

func setBits(b columnar.Bitmap, from, to int) {
	for from < to {
		n := min(to-from, 64-from&63)
		b[from>>6] |= ^uint64(0) >> (64 - n) << (from & 63)
		from += n
	}
}

// wholeRows is the length of the rows that surely end within the marked text.
func (p *piece) wholeRows() int {
	for at := len(p.text) - 1; at >= 0; at-- {
		// A CR at the very end may be half of a CRLF.
		if c := p.text[at]; (c == '\n' || c == '\r' && at+1 < len(p.text)) && !p.inside.Get(at) {
			return at + 1
		}
	}
	return 0
}

// findFields fills ends and breaks from the marked text.
func (p *piece) findFields() {
	p.find('\n', false)
	p.find('\r', true)
	p.breaks = p.positions(p.breaks)
	p.find(p.delimiter, true)
	p.ends = p.positions(p.ends)
}

// positions lists -1 and then the places in mask that are outside quotes.
func (p *piece) positions(list []int32) []int32 {
	for i, word := range p.inside[:len(p.mask)] {
		p.mask[i] &^= word
	}
	list = columnar.Reuse(p.mem, list, 1+64*len(p.mask))
	list[0] = -1
	return list[:1+kernel.Positions(list[1:], p.mask)]
}

// lineAt describes the line that starts with field first and ends at the break at offset end.
func (p *piece) lineAt(first int, end int32) (line []byte, fields int) {
	for fields = 1; p.ends[first+fields] != end; {
		fields++
	}
	return p.text[p.ends[first]+1 : end], fields
}

// passesOver reports whether the line that ends at end is a comment or the gap within a CRLF.
func (p *piece) passesOver(line []byte, end int32) bool {
	if len(line) > 0 {
		return line[0] == p.comment && p.comment != 0
	}
	return end > 0 && p.text[end] == '\n' && p.text[end-1] == '\r'
}

// isBare reports whether a line has nothing but delimiters and spaces.
func (p *piece) isBare(line []byte) bool {
	return !slices.ContainsFunc(line, func(c byte) bool { return c != p.delimiter && c != ' ' && c != '\t' })
}

// findRows fills rows with the lines of width fields. Others must be blank.
func (p *piece) findRows(width int) *fault {
	rows, ends := columnar.Reuse(p.mem, p.rows, len(p.breaks))[:0], p.ends
	first := 0
	for _, end := range p.breaks[1:] {
		if next := first + width; width > 1 && next < len(ends) && ends[next] == end {
			rows, first = append(rows, int32(first)), next
			continue
		}
		switch line, fields := p.lineAt(first, end); {
		case p.passesOver(line, end):
			first += fields
		case fields == width:
			rows, first = append(rows, int32(first)), first+fields
		case p.isBare(line):
			first += fields
		default:
			p.rows = rows
			return faultAt(sqlerr.File, p.text, int(ends[first]+1), widthMessage, fields, width, line)
		}
	}
	p.rows = rows
	return nil
}

const widthMessage = "the number of fields is %d where the first row has %d: %.60q; mend the line, " +
	"or set delim or quote if the fields are marked otherwise, or skip if the table starts further down"

// span is where the text of a field lies, quotes and all.
func (p *piece) span(field int32) (from, to int32) { return p.ends[field] + 1, p.ends[field+1] }

// cell is the text of a field without its quotes. Escapes remain in it.
func (p *piece) cell(field int32) (text []byte, quoted bool) {
	from, to := p.span(field)
	if p.spaced && from > 0 && p.text[from] == ' ' && p.text[from-1] == p.delimiter {
		from++
	}
	if to-from >= 2 && p.text[from] == p.quote && p.quote != 0 {
		return p.text[from+1 : to-1], true
	}
	return p.text[from:to], false
}

// unescape appends the text that was between quotes.
func (d *dialect) unescape(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		if text[i] == d.escape && i+1 < len(text) && (text[i+1] == d.quote || text[i+1] == d.escape) {
			i++
		}
		dst = append(dst, text[i])
	}
	return dst
}
