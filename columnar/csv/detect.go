package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	headBytes     = 32 << 10 // the least that detection looks at
	headRecords   = 100
	maxTitles     = 30 // rows above a header
)

// shape is what the head of a file says of its table.
type shape struct {
	dialect
	header []string // nil if there is none
	width  int      // fields in a row, with the empty one after a trailing separator
	start  int64    // the offset of the first row
	line   int      // and its line
}

// record is a line of the head that is not blank.
type record struct {
	cells      []string // trimmed
	from, to   int      // to is past the line break
	afterBlank bool
}

// filled is the number of cells up to the last that is not empty.
func (r record) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// trial is the head as one dialect reads it.
type trial struct {
	dialect
	records []record // from the table's first on
	titles  int
	width   int
	broken  *fault
	// The shares of records that have the width, and of cells that are values.
	regular, typed float64
}

// detect finds the dialect and the header, in as much of the head as that takes.
func detect(path string, c *content, o *Options) (shape, error) {
	for size := headBytes; ; size *= 4 {
		head := make([]byte, size)
		n, err := c.readAt(head, 0)
		if err != nil {
			return shape{}, fileError(path, err)
		}
		head = head[:n]
		whole := n < size
		start, delimiter := preamble(head, o)
		line := 1 + countLines(head[:start])
		if lines := countLines(head[start:]); !whole && (lines < 2 && size <= maxLine || lines < headRecords && size < maxLine/8) {
			continue
		}
		best := bestTrial(head[start:], whole, delimiter, o)
		switch {
		case len(best.records) > 0:
			s, f := best.shape(head[start:], c.coding, o)
			if f != nil {
				return s, f.report(path, line)
			}
			s.start, s.line = s.start+int64(start), s.line+line
			return s, nil
		case best.broken != nil:
			return shape{}, best.broken.report(path, line)
		case whole:
			return shape{}, fileError(path, errors.New("it is empty, with neither a header nor a row"))
		case size > maxLine:
			return shape{}, tooLong(head, 0).report(path, line)
		}
	}
}

// preamble passes over a byte-order mark, the lines to skip and Excel's sep= line.
func preamble(head []byte, o *Options) (start int, delimiter optional[byte]) {
	rest, delimiter := bytes.TrimPrefix(head, []byte(byteOrderMark)), o.delimiter
	for skipped := 0; len(rest) > 0; skipped++ {
		line, after := rest, rest[len(rest):]
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			line, after = rest[:end], rest[end+1+columnar.Count(bytes.HasPrefix(rest[end:], []byte("\r\n"))):]
		}
		if line = bytes.Trim(line, `"`); skipped == 0 && len(line) == 5 && bytes.EqualFold(line[:4], []byte("sep=")) && line[4] < 0x80 {
			delimiter = optional[byte]{delimiter.or(line[4]), true}
		} else if skipped >= o.skip.value {
			break
		}
		rest = after
	}
	return len(head) - len(rest), delimiter
}

// bestTrial tries the dialects. Unless another makes a table of several columns, it is the first.
func bestTrial(head []byte, whole bool, delimiter optional[byte], o *Options) trial {
	p := piece{mem: new(columnar.Lease)}
	var best trial
	for i, c := range delimiter.choices(',', '\t', ';', '|') {
		if i > 0 && bytes.IndexByte(head, c) < 0 {
			continue
		}
		quote := o.quote.or('"')
		d := dialect{delimiter: c, quote: quote, escape: cmp.Or(o.escape.value, quote), comment: o.comment.value}
		t := try(&p, head, whole, d, o)
		if d.escape = '\\'; t.broken != nil && !o.escape.given {
			if escaped := try(&p, head, whole, d, o); escaped.broken == nil {
				t = escaped
			}
		}
		if i == 0 || t.beats(&best) {
			best = t
		}
	}
	return best
}

func (t *trial) beats(other *trial) bool {
	if t.width < 2 || other.width < 2 {
		return t.width >= 2 || len(other.records) == 0 && len(t.records) > 1 && t.broken == nil
	}
	return cmp.Or(
		cmp.Compare(columnar.Count(t.broken == nil), columnar.Count(other.broken == nil)),
		cmp.Compare(t.regular, other.regular), cmp.Compare(other.titles, t.titles),
		cmp.Compare(t.typed, other.typed), cmp.Compare(t.width, other.width),
	) > 0
}

func try(p *piece, head []byte, whole bool, d dialect, o *Options) trial {
	d.spaced = d.delimiter != ' ' && bytes.Contains(head, []byte{d.delimiter, ' '})
	t := readHead(p, head, whole, d, o)
	if d.spaced && !isSpaced(p, t.records) {
		d.spaced = false
		t = readHead(p, head, whole, d, o)
	}
	return t
}

// isSpaced reports whether a space follows every delimiter in the records, but for trailing
// ones and those before a quote, where writers leave it out.
func isSpaced(p *piece, records []record) bool {
	spaces := 0
	for _, end := range p.ends[1:] {
		if len(records) == 0 || int(end) < records[0].from || int(end) >= records[len(records)-1].to || p.text[end] != p.delimiter {
			continue
		}
		if p.text[end+1] == ' ' {
			spaces++
		} else if rest := bytes.TrimLeft(p.text[end:], string(p.delimiter)); !isBreak(rest[0]) && p.text[end+1] != p.quote {
			return false
		}
	}
	return spaces > 0
}

func readHead(p *piece, head []byte, whole bool, d dialect, o *Options) trial {
	t := trial{dialect: d}
	p.dialect = d
	p.resize(len(head))
	if copy(p.text, head); whole {
		p.finish()
	}
	open, broken := p.markQuotes()
	if t.broken = broken; broken == nil && whole && open >= 0 {
		t.broken = unclosed(p.text, open)
	}
	if open >= 0 {
		p.text = p.text[:open]
	}
	if !whole {
		p.text = p.text[:p.wholeRows()]
	}
	p.findFields()
	t.records = p.records()
	if len(t.records) == 0 {
		return t
	}
	if !o.skip.given && o.header.or(true) {
		t.titles = countTitles(t.records)
		t.records = t.records[t.titles:]
	}
	t.measure()
	return t
}

func (p *piece) records() []record {
	var records []record
	first, afterBlank := 0, false
	for _, end := range p.breaks[1:] {
		line, fields := p.lineAt(first, end)
		switch {
		case len(records) == headRecords:
			return records
		case p.passesOver(line, end):
		case p.isBare(line):
			afterBlank = true
		default:
			r := record{make([]string, fields), int(end) - len(line), int(end) + 1, afterBlank}
			r.to += columnar.Count(bytes.HasPrefix(p.text[end:], []byte("\r\n")))
			for i := range r.cells {
				text, quoted := p.cell(int32(first + i))
				if quoted {
					text = p.unescape(nil, text)
				}
				r.cells[i] = strings.TrimSpace(string(text))
			}
			records, afterBlank = append(records, r), false
		}
		first += fields
	}
	return records
}

// measure settles the width, which is the first record's unless they differ by trailing separators alone.
func (t *trial) measure() {
	first := t.records[0]
	if t.width = len(first.cells); len(t.records) > 1 {
		width := len(t.records[1].cells)
		if first.filled() <= width && !slices.ContainsFunc(t.records[1:], func(r record) bool {
			return len(r.cells) != width || r.filled() > t.width
		}) {
			t.width = width
		}
	}
	var regular, values, cells int
	for i, r := range t.records {
		regular += columnar.Count(i == 0 || len(r.cells) == t.width)
		if i < 8 {
			for _, cell := range r.cells {
				values, cells = values+columnar.Count(isValue(cell)), cells+1
			}
		}
	}
	t.regular, t.typed = float64(regular)/float64(len(t.records)), float64(values)/float64(cells)
}

// countTitles is the number of records above a recognisable header: one that is all names, fuller
// than what is above it, and either stands over values or is set off by a blank line or a # line.
func countTitles(records []record) (titles int) {
	fullest, widest := 0, 0
	for i := 1; i < min(len(records)-1, maxTitles+1); i++ {
		above, header := records[i-1], records[i]
		if above.filled() > 1 && isValue(above.cells[0]) {
			break // that is data
		}
		texts := slices.DeleteFunc(slices.Clone(above.cells), func(cell string) bool { return cell == "" })
		fullest, widest = max(fullest, len(texts)), max(widest, len(above.cells))
		names, below := header.cells[:header.filled()], records[i+1:]
		if len(names) <= fullest || len(below[0].cells) < len(names) || below[0].filled() > len(header.cells) || !areNames(names) {
			continue
		}
		overValues := false
		for column := range names {
			overValues = overValues || holdsValues(below, column)
		}
		narrower := widest < len(names)
		setOff := header.afterBlank && (narrower || fullest == 1) || narrower && strings.HasPrefix(above.cells[0], "#")
		if setOff || overValues && (narrower || fullest <= max(2, len(names)/2)) {
			titles = i
		}
	}
	return titles
}

// areNames allows the first to be empty, as it is over a column of row labels.
func areNames(cells []string) bool {
	return !slices.Contains(cells[1:], "") && !slices.ContainsFunc(cells, func(cell string) bool { return isValue(cell) || isMissing(cell) })
}

// isValue reports whether text is a number, a date, a time or a truth value.
func isValue(text string) bool {
	s := spelling{readings: anyReading}
	readings, _ := s.classify(text)
	return readings == asBoolean || readings != 0 && strings.ContainsAny(text, "0123456789")
}

// holdsValues reports whether at least half of a column's cells are values.
func holdsValues(records []record, column int) bool {
	values, others := 0, 0
	for _, r := range records {
		switch {
		case column >= len(r.cells) || r.cells[column] == "" || isMissing(r.cells[column]):
		case isValue(r.cells[column]):
			values++
		default:
			others++
		}
	}
	return values > 0 && values >= others
}

// hasHeader is true unless the first record looks like the rest in the columns that hold values.
func (t *trial) hasHeader() bool {
	first, below := t.records[0], t.records[1:]
	alike := false
	for i, cell := range first.cells {
		switch {
		case len(below) > 0 && !holdsValues(below, i), cell == "" && (i == 0 || len(below) == 0):
		case cell == "" || isMissing(cell) || isValue(cell):
			alike = true
		case len(below) > 0:
			return true
		}
	}
	return !alike
}

// shape places the table within head.
func (t *trial) shape(head []byte, c coding, o *Options) (shape, *fault) {
	first := t.records[0]
	s, start := shape{dialect: t.dialect, width: t.width}, first.from
	if bytes.IndexByte(head[:min(first.to, len(head))], 0) >= 0 {
		return s, faultAt(sqlerr.File, head, bytes.IndexByte(head, 0), "it has a zero byte; if the file is UTF-16 text, set encoding = 'utf-16'")
	}
	if t.width > maxColumns {
		return s, faultAt(sqlerr.Limit, head, start, "it has %d columns, and the limit is %d", t.width, maxColumns)
	}
	if o.header.or(t.hasHeader()) {
		s.header, start = first.cells, min(first.to, len(head))
	} else if t.titles == 0 {
		s.width, start = len(first.cells), 0
	}
	s.start, s.line = int64(start), countLines(head[:start])
	return s, c.validate(head[:start])
}

// names gives every field of a row a name that no other has, in any letter case.
func (s *shape) names() []string {
	names, taken := make([]string, s.width), map[string]int{}
	for i := range names {
		name := fmt.Sprintf("column%0*d", len(fmt.Sprint(s.width-1)), i)
		if s.isNamed(i) {
			name = s.header[i]
		}
		key := strings.ToLower(name)
		for names[i] = name; taken[strings.ToLower(names[i])] > 0; taken[key]++ {
			names[i] = fmt.Sprintf("%s_%d", name, taken[key])
		}
		taken[strings.ToLower(names[i])] = 1
	}
	return names
}

func (s *shape) isNamed(column int) bool { return column < len(s.header) && s.header[column] != "" }
