package csv

import (
	"bytes"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	maxLine    = 16 << 20 // bytes in a row, and so in a field
	maxColumns = 100_000
	// A split stays in cache while it is read. A wide file's are larger, to hold enough rows.
	splitBytes          = 1 << 20
	splitBytesPerColumn = 4 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Layout is what a survey found. It never changes.
type Layout struct {
	info     fs.FileInfo
	coding   coding
	dialect  dialect
	spelling spelling
	width    int // fields in a row, of which the last may be no columns
	columns  []column
	fields   []columnar.Field
	splits   []*split
}

type column struct {
	columnar.Field
	declared bool
	readings readings
	refusal  error // why it cannot be read
}

// split is a run of whole rows.
type split struct {
	offset   int64
	size     int
	checksum uint32
	line     int // the first
	lines    int
	rows     int
	padding  int // rows of bare separators at the very end
	extents  []extent
	fault    *fault
}

// survey is the state that the workers of one pass share. They take turns to cut the next piece,
// which needs only its quotes, and do the rest side by side.
type survey struct {
	*Layout
	path       string
	content    *content
	shape      shape
	splitBytes int

	mu       sync.Mutex
	offset   int64  // of the next piece
	carried  []byte // its start, which was read with the one before
	done     bool
	evidence []evidence
}

// Survey reads the whole file at path once, to settle its dialect, types and splits.
func Survey(path string, o Options, workers hashtable.Workers) (*Layout, error) {
	return surveyInSplits(path, &o, workers, 0)
}

// surveyInSplits is Survey with splits of about the given size, unless that is zero.
func surveyInSplits(path string, o *Options, workers hashtable.Workers, size int) (*Layout, error) {
	if err := o.check(); err != nil {
		return nil, fileError(path, err)
	}
	c, err := openContent(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer c.handle.Close() //nolint:errcheck // it was only read
	if err := c.detectCoding(o); err != nil {
		return nil, fileError(path, err)
	}
	s := &survey{path: path, content: c, splitBytes: size}
	if s.shape, err = detect(path, c, o); err != nil {
		return nil, err
	}
	if err := s.prepare(o); err != nil {
		return nil, fileError(path, err)
	}
	parts := workers.Count
	if c.coding == (coding{}) {
		parts = int(min(int64(parts), 1+c.info.Size()/int64(s.splitBytes)))
	}
	if err := workers.Run(parts, s.work); err != nil {
		return nil, err
	}
	if now, err := c.handle.Stat(); err != nil || !sameVersion(c.info, now) {
		return nil, fileError(path, errChanged)
	}
	if err := s.settle(); err != nil {
		return nil, err
	}
	return s.Layout, nil
}

// prepare names the columns and gives them the types that the options declare.
func (s *survey) prepare(o *Options) error {
	spelling, err := newSpelling(o)
	if err != nil {
		return err
	}
	declared, err := parseTypes(o.types)
	if err != nil {
		return err
	}
	s.Layout = &Layout{info: s.content.info, coding: s.content.coding, dialect: s.shape.dialect, spelling: spelling, width: s.shape.width}
	if s.offset = s.shape.start; s.splitBytes == 0 {
		s.splitBytes = min(max(splitBytes, splitBytesPerColumn*s.width), maxLine/2)
	}
	names := s.shape.names()
	for _, name := range names {
		s.columns = append(s.columns, column{Field: columnar.Field{Name: name, Type: columnar.TypeVarchar}, declared: o.allText})
	}
	for _, field := range declared {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, field.Name) })
		if i < 0 {
			return sqlerr.Errorf(sqlerr.Name, sqlerr.NoPos, "it has no column %q, which the option types names%s", field.Name, sqlerr.Suggest(field.Name, names))
		}
		s.columns[i].Type, s.columns[i].declared = field.Type, true
	}
	s.evidence = make([]evidence, s.width)
	for i, c := range s.columns {
		if s.evidence[i].readings = spelling.readings; c.declared {
			s.evidence[i].readings &= readingsOf(c.Type)
		}
	}
	return nil
}

func (s *survey) work(w hashtable.Worker) error {
	p, spelling := &piece{dialect: s.dialect, mem: w.Mem}, s.spelling
	seen := make([]evidence, s.width)
	for {
		if err := w.Poll(); err != nil {
			return err
		}
		sp, index, err := s.cut(p, seen)
		if err != nil {
			return fileError(s.path, err)
		}
		if sp == nil {
			return nil
		}
		sp.fault = s.examine(p, sp, index, &spelling, seen)
		s.mu.Lock()
		s.done = s.done || sp.fault != nil
		for i := range seen {
			s.evidence[i].merge(seen[i])
		}
		s.mu.Unlock()
	}
}

// cut loads the next piece into p, with its quotes marked, and copies the evidence so far to seen.
// It returns no split when there is nothing more to do.
func (s *survey) cut(p *piece, seen []evidence) (_ *split, index int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done {
		return nil, 0, nil
	}
	copy(seen, s.evidence)
	sp := &split{offset: s.offset}
	p.resize(len(s.carried))
	copy(p.text, s.carried)
	for sp.size == 0 && !s.done {
		if err := s.extend(p, sp); err != nil {
			s.done = true
			return nil, 0, err
		}
	}
	if s.splits = append(s.splits, sp); sp.fault != nil {
		return nil, 0, nil
	}
	if !s.done {
		s.offset += int64(sp.size)
		s.carried, p.text = append(s.carried[:0], p.text[sp.size:]...), p.text[:sp.size]
	}
	return sp, len(s.splits) - 1, nil
}

// extend reads more of a piece, and sets the split's size if that completes any rows.
func (s *survey) extend(p *piece, sp *split) error {
	had := len(p.text)
	want := min(max(s.splitBytes, 2*had), maxLine+len("\r\n"))
	if s.coding == (coding{}) {
		want = int(min(int64(want), max(s.info.Size()-sp.offset, int64(had))+1))
	}
	p.resize(want)
	n, err := s.content.readAt(p.text[had:], sp.offset+int64(had))
	if err != nil {
		return err
	}
	if p.text, s.done = p.text[:had+n], had+n < want; s.done {
		p.finish()
	}
	open, f := p.markQuotes()
	switch sp.size, sp.fault = p.wholeRows(), f; {
	case f != nil:
	case s.done && open >= 0:
		sp.fault = unclosed(p.text, open)
	case s.done:
		sp.size = had + n
	case sp.size == 0 && want == maxLine+len("\r\n"):
		sp.fault = tooLong(p.text, max(open, 0))
	}
	s.done = s.done || sp.fault != nil
	return nil
}

func unclosed(text []byte, open int) *fault {
	return faultAt(sqlerr.File, text, open, "a quote opens and never closes, so the file may be cut short; set quote = '' if quotes are ordinary text")
}

func tooLong(text []byte, at int) *fault {
	return faultAt(sqlerr.Limit, text, at, "the row is longer than the limit of %d MiB; set quote = '' if a stray quote joins many lines", maxLine>>20)
}

// examine fills in a split from its piece, and adds to the evidence.
func (s *survey) examine(p *piece, sp *split, index int, spelling *spelling, seen []evidence) *fault {
	sp.checksum, sp.lines = crc32.Checksum(p.text[:sp.size], castagnoli), countLines(p.text)
	p.findFields()
	if f := p.findRows(s.width); f != nil {
		return f
	}
	if f := s.coding.validate(p.text); f != nil {
		return f.in(s.columnAt(p, s.coding.firstInvalid(p.text)))
	}
	sp.rows, sp.padding, sp.extents = len(p.rows), countPadding(p, s.width), make([]extent, s.width)
	for i := range seen {
		e, c := &seen[i], &s.columns[i]
		if !s.shape.isNamed(i) {
			if f := s.watchUnnamed(p, i, e); f != nil {
				return f
			}
		}
		if e.readings == 0 {
			continue
		}
		var field int32
		if sp.extents[i], field = e.observe(spelling, p, int32(i), index); field >= 0 && c.declared {
			return misfit(p, field, c)
		}
	}
	return nil
}

// watchUnnamed notes whether a column has any text, which one past the header's end must not.
func (s *survey) watchUnnamed(p *piece, column int, e *evidence) *fault {
	at := slices.IndexFunc(p.rows, func(row int32) bool {
		text, _ := p.cell(row + int32(column))
		return len(bytes.TrimSpace(text)) > 0
	})
	if e.traits |= when(at >= 0, hasText); at < 0 || s.shape.header == nil || column < len(s.shape.header) {
		return nil
	}
	from, to := p.ends[p.rows[at]]+1, p.ends[int(p.rows[at])+s.width]
	return faultAt(sqlerr.File, p.text, int(from), widthMessage, s.width, len(s.shape.header), p.text[from:to])
}

func (s *survey) columnAt(p *piece, offset int) string {
	field, _ := slices.BinarySearch(p.ends[1:], int32(offset))
	if row, _ := slices.BinarySearch(p.rows, int32(field+1)); row > 0 && field-int(p.rows[row-1]) < s.width {
		return s.columns[field-int(p.rows[row-1])].Name
	}
	return ""
}

// countPadding counts the rows of bare separators that end a piece, with no blank line after any.
func countPadding(p *piece, width int) (rows int) {
	next := int32(len(p.text))
	for _, row := range slices.Backward(p.rows) {
		from, to := p.ends[row]+1, p.ends[int(row)+width]
		if width == 1 || !p.isBare(p.text[from:to]) || countLines(p.text[to:next]) > 1 {
			break
		}
		rows, next = rows+1, from
	}
	return rows
}

// firstInvalid is the offset of the first byte that did not decode, or else -1.
func (c coding) firstInvalid(text []byte) int {
	if c.encoding != "" { // a decoder leaves this character for what it cannot read
		return bytes.Index(text, []byte("\uFFFD"))
	}
	if !utf8.Valid(text) {
		for at, r := range string(text) {
			if r == utf8.RuneError && !bytes.HasPrefix(text[at:], []byte("\uFFFD")) {
				return at
			}
		}
	}
	return -1
}

func (c coding) validate(text []byte) *fault {
	at := c.firstInvalid(text)
	if at < 0 {
		return nil
	}
	name := "UTF-8"
	if c.encoding != "" {
		name = c.encoding
	}
	return faultAt(sqlerr.File, text, at, "the text is not valid %s; name the file's encoding, as in encoding = 'windows-1252'", name)
}

// settle numbers the lines, reports the first fault, and draws the conclusions.
func (s *survey) settle() error {
	line := s.shape.line
	for _, sp := range s.splits {
		if sp.line, line = line, line+sp.lines; sp.fault != nil {
			return sp.fault.report(s.path, sp.line)
		}
	}
	decimalCommas := slices.ContainsFunc(s.evidence, func(e evidence) bool {
		return e.readings == asComma && e.inferredType().IsNumeric()
	})
	count := s.width
	for count > 1 && !s.shape.isNamed(count-1) && s.evidence[count-1].traits&hasText == 0 {
		count--
	}
	s.columns = s.columns[:count]
	for i := range s.columns {
		c, e := &s.columns[i], &s.evidence[i]
		if c.readings = e.readings; !c.declared {
			c.Type = e.inferredType()
		}
		if f := e.ambiguity(c.Type, decimalCommas); f != nil {
			c.refusal = f.in(c.Name).report(s.path, s.splits[e.doubt.split].line)
		}
		s.fields = append(s.fields, c.Field)
	}
	// Padding follows data. Without any, the rows of NULLs are the data.
	hasData := slices.ContainsFunc(s.splits, func(sp *split) bool { return sp.rows > sp.padding })
	for _, sp := range slices.Backward(s.splits) {
		if !hasData {
			break
		}
		if sp.rows -= sp.padding; sp.rows > 0 || sp.padding < sp.lines {
			break
		}
	}
	s.splits = slices.DeleteFunc(s.splits, func(sp *split) bool { return sp.rows == 0 })
	return nil
}
