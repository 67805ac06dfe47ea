package csv

import (
	"bytes"
	"hash/crc32"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
)

// reader reads the columns of one split after another.
type reader struct {
	file     *File
	piece    piece
	spelling spelling
	split    *split
	loaded   *split              // whose text the piece holds
	vectors  []*columnar.Scratch // made when first read
}

// Open returns a reader for one goroutine, which takes its memory from mem.
func (f *File) Open(mem *columnar.Lease) columnar.Reader {
	l := f.layout
	return &reader{file: f, piece: piece{dialect: l.dialect, mem: mem}, spelling: l.spelling, vectors: make([]*columnar.Scratch, len(l.columns))}
}

// Seek leaves the loading to Read, since counting rows needs none.
func (r *reader) Seek(split int) error {
	r.split = r.file.layout.splits[split]
	return nil
}

// Close has nothing to free: all the reader's memory is its lease's.
func (r *reader) Close() {}

func (r *reader) load() error {
	p, sp := &r.piece, r.split
	r.loaded = nil
	p.resize(sp.size)
	n, err := r.file.content.readAt(p.text, sp.offset)
	if err != nil {
		return err
	}
	if n < sp.size || crc32.Checksum(p.text, castagnoli) != sp.checksum {
		return errChanged
	}
	p.finish()
	if _, f := p.markQuotes(); f != nil {
		return errChanged
	}
	p.findFields()
	if p.findRows(r.file.layout.width) != nil || len(p.rows) < sp.rows {
		return errChanged
	}
	r.loaded = sp
	return nil
}

func (r *reader) Read(column, from, n int, wanted []int32) (*columnar.Vector, error) {
	c := &r.file.layout.columns[column]
	if c.refusal != nil {
		return nil, c.refusal
	}
	if r.loaded != r.split {
		if err := r.load(); err != nil {
			return nil, fileError(r.file.path, err)
		}
	}
	if r.vectors[column] == nil {
		r.vectors[column] = columnar.NewScratch(r.piece.mem)
	}
	out := r.vectors[column]
	if out.Reset(c.Type, c.Type.Form(), n); wanted == nil {
		wanted = columnar.Sequence(0, n)
	} else {
		clear(out.Data)
	}
	b := cells{&r.piece, r.piece.rows[from : from+n], int32(column)}
	if c.Type == columnar.TypeVarchar {
		b.texts(out, wanted, r.spelling.null)
		return &out.Vector, nil
	}
	plain := r.spelling.allowsPlain(c.readings)
	for len(wanted) > 0 {
		if plain {
			if wanted = b.plainValues(&out.Vector, wanted, c.readings.decimalMark()); len(wanted) == 0 {
				break
			}
		}
		row := int(wanted[0])
		if field := b.rows[row] + b.column; !r.convert(out, row, field, c) {
			return nil, misfit(&r.piece, field, c).report(r.file.path, r.split.line)
		}
		wanted = wanted[1:]
	}
	return &out.Vector, nil
}

// cells is one column of a batch of rows.
type cells struct {
	*piece
	rows   []int32
	column int32
}

// texts makes views of the piece, and copies only the cells that have escapes.
func (b cells) texts(out *columnar.Scratch, wanted []int32, null string) {
	views := out.Strings()
	for _, i := range wanted {
		text, quoted := b.cell(b.rows[i] + b.column)
		if quoted && bytes.IndexByte(text, b.escape) >= 0 {
			text = b.unescape(out.Arena.Alloc(len(text))[:0], text)
		}
		if views[i] = columnar.View(text); !quoted && (len(text) == 0 || string(text) == null) {
			out.SetNull(int(i))
		}
	}
}

// plainValues converts the leading wanted rows that hold plain numbers or dates, and returns the rest.
func (b cells) plainValues(out *columnar.Vector, wanted []int32, mark byte) []int32 {
	switch out.Type.Kind {
	case columnar.KindBigInt:
		values := out.Int64s()
		for done, i := range wanted {
			from, to := b.span(b.rows[i] + b.column)
			digits, places, ok := plainNumber(b.text, from, to, mark)
			if values[i] = digits; !ok || places > 0 {
				return wanted[done:]
			}
		}
	case columnar.KindDouble:
		values := out.Float64s()
		for done, i := range wanted {
			from, to := b.span(b.rows[i] + b.column)
			digits, places, ok := plainNumber(b.text, from, to, mark)
			if !ok {
				return wanted[done:]
			}
			values[i] = float64(digits) / powersOfTen[places] // both are exact, so the quotient is the nearest
		}
	case columnar.KindDate:
		values := out.Int64s()
		for done, i := range wanted {
			from, to := b.span(b.rows[i] + b.column)
			date, ok := plainDate(b.text, from, to)
			if values[i] = date; !ok {
				return wanted[done:]
			}
		}
	default:
		return wanted
	}
	return nil
}

// convert reads a field of any spelling into a row of out, and reports whether it fits.
func (r *reader) convert(out *columnar.Scratch, row int, field int32, c *column) (ok bool) {
	text, null := r.spelling.value(&r.piece, field)
	switch {
	case null:
		clear(out.Data[out.Form.Size(row):out.Form.Size(row+1)])
		out.SetNull(row)
		return true
	case c.Type.IsNumeric():
		plain, _, ok := r.spelling.respell(text, c.readings.decimalMark())
		return ok && putNumber(&out.Vector, row, plain)
	case c.Type == columnar.TypeBoolean:
		truth, ok := literal.ParseBool(text)
		out.Int64s()[row] = int64(columnar.Count(truth))
		return ok
	case c.Type == columnar.TypeTime:
		out.Int64s()[row], _, ok = cutClock(text)
		return ok
	}
	m := r.spelling.moment(text)
	date := m.dayFirst
	if c.readings&asDayFirst == 0 {
		date = m.monthFirst
	}
	if c.Type == columnar.TypeDate {
		out.Int64s()[row] = date
		return m.readings != 0 && m.clock == 0
	}
	out.Int64s()[row] = date*calendar.MicrosPerDay + m.clock
	return m.readings != 0 && (m.traits&hasZone != 0) == (c.Type == columnar.TypeTimestampTZ)
}

// putNumber stores a number that is spelled as in SQL, unless an exact type would round it.
func putNumber(out *columnar.Vector, row int, text string) (ok bool) {
	var x columnar.Int128
	switch out.Type.Kind {
	case columnar.KindDouble:
		out.Float64s()[row], ok = literal.ParseDouble(text)
		return ok
	case columnar.KindFloat:
		out.Float64s()[row], ok = literal.ParseFloat(text)
		return ok
	case columnar.KindDecimal:
		x, ok = literal.ParseDecimal(text, out.Type)
	default:
		lo, hi := out.Type.Limits()
		x, ok = literal.ParseInt128(text)
		ok = ok && !x.Less(lo) && !hi.Less(x)
	}
	if out.Form == columnar.FormInt128 {
		out.Int128s()[row] = x
	} else {
		out.Int64s()[row] = x.Int64()
	}
	return ok && placesOf(text) <= int64(out.Type.Scale)
}

// placesOf is the number of decimal places that a number needs.
func placesOf(text string) int64 {
	var exponent int64
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, _ = literal.ParseInt(text[at+1:])
		text = text[:at]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		return int64(len(fraction)) - exponent
	}
	return int64(len(strings.TrimRight(whole, "0"))-len(whole)) - exponent
}
