package table

import (
	"math"

	"github.com/volleysql/volley/columnar"
)

// plainText is strings lying end to end, as in Arrow. A NULL is an empty one.
type plainText struct {
	offsets []int32 // one more than there are strings
	bytes   []byte
}

// append adds views, of which only the valid ones count, and reports whether they fit.
func (p *plainText) append(mem *columnar.Lease, views []columnar.String, valid columnar.Bitmap) bool {
	if len(p.offsets) == 0 {
		p.offsets = columnar.Extend(mem, p.offsets, 1, 0)
	}
	last := len(p.offsets) - 1
	p.offsets = columnar.Grow(mem, p.offsets, len(p.offsets)+len(views))
	offsets, end := p.offsets[last:], int64(len(p.bytes))
	for i := range views {
		if valid == nil || valid.Get(i) {
			end += int64(views[i].Len())
		}
		offsets[i+1] = int32(end)
	}
	if end > math.MaxInt32 {
		return false
	}
	p.bytes = columnar.Grow(mem, p.bytes, int(end))
	for i := range views {
		copy(p.bytes[offsets[i]:offsets[i+1]], views[i].Bytes())
	}
	return true
}

// view sets out[i] to string from+i for each wanted i, or for all when wanted is nil.
func (p *plainText) view(out []columnar.String, from int, wanted []int32) {
	offsets, bytes := p.offsets[from:from+len(out)+1], p.bytes
	if wanted == nil {
		start := offsets[0]
		for i, end := range offsets[1:] {
			out[i], start = columnar.View(bytes[start:end]), end
		}
	}
	for _, i := range wanted {
		out[i] = columnar.View(bytes[offsets[i]:offsets[i+1]])
	}
}

// storePlain makes c a copy of p.
func (c *chunk) storePlain(mem *columnar.Lease, p *plainText) {
	c.vec = columnar.Vector{Type: c.vec.Type, Form: columnar.FormString, Pinned: true, Len: c.vec.Len, Valid: c.vec.Valid}
	c.plain = plainText{clone(mem, p.offsets), clone(mem, p.bytes)}
}

// expand appends to p the strings that codes stand for. There is room for them.
func (w *workspace) expand(p *plainText, codes []int64, entries []columnar.String, valid columnar.Bitmap) {
	for from := 0; from < len(codes); from += columnar.BatchRows {
		part := codes[from:min(from+columnar.BatchRows, len(codes))]
		w.views = columnar.Reuse(w.mem, w.views, len(part))
		for i, code := range part {
			w.views[i] = entries[code]
		}
		p.append(w.mem, w.views, valid)
		if valid != nil {
			valid = valid[len(part)/64:]
		}
	}
}

// untranslated marks an entry of an incoming dictionary that no row has used yet.
const untranslated = -1

// textEncoder gathers a column of text: as codes until the dictionary is full, then as plain text.
type textEncoder struct {
	work  *workspace
	rows  int
	size  int
	valid columnar.Bitmap

	isPlain bool
	plain   plainText

	codes       []int64 // in order of first appearance; a NULL has zero
	dictionary  interner
	source      *columnar.Dictionary // the incoming dictionary that translation is for
	translation []int16
}

func newTextEncoder(work *workspace) *textEncoder {
	return &textEncoder{work: work, dictionary: newInterner(work.mem)}
}

func (e *textEncoder) text() int { return e.size }

func (e *textEncoder) append(col columnar.Column, n int) bool {
	if !e.isPlain && e.appendCodes(col, n) {
		return true
	}
	if !e.isPlain {
		e.isPlain = true
		if e.dictionary.len() == 0 {
			e.dictionary.intern(new(columnar.String))
		}
		e.work.expand(&e.plain, e.codes[:e.rows], e.dictionary.entries, e.valid)
	}
	v := e.work.scratch.Flat(col.Vec, col.Rows)
	fits := e.plain.append(e.work.mem, v.Strings(), v.Valid)
	e.size = len(e.plain.bytes)
	e.appendValidity(v)
	return fits
}

func (e *textEncoder) appendValidity(v *columnar.Vector) {
	e.valid = columnar.Grow(e.work.mem, e.valid, columnar.Words(e.rows+v.Len))
	e.valid.CopyBits(e.rows, v.Valid, 0, v.Len)
	e.rows += v.Len
}

// appendCodes adds the rows and returns true, unless the dictionary has no room for them.
func (e *textEncoder) appendCodes(col columnar.Column, n int) bool {
	e.codes = columnar.Grow(e.work.mem, e.codes, e.rows+n)
	codes := e.codes[e.rows:]
	var v *columnar.Vector
	var fits bool
	// Setting up a translation takes far less per entry than looking up a string, but not nothing.
	const entriesPerLookup = 32
	if dict := col.Vec.Dict; dict != nil && (dict == e.source || len(dict.Entries) <= entriesPerLookup*n) {
		v = e.work.scratch.Widen(col.Vec, col.Rows)
		fits = e.translate(codes, v)
	} else {
		v = e.work.scratch.Flat(col.Vec, col.Rows)
		fits = e.dictionary.internAll(codes, v.Strings(), v.Valid)
	}
	if !fits {
		return false
	}
	size := int64(e.size)
	if entries := e.dictionary.entries; len(entries) > 0 {
		for _, code := range codes {
			size += int64(entries[code].Len())
		}
	}
	if size > math.MaxInt32 {
		return false // it could not be turned into plain text later
	}
	e.size = int(size)
	e.appendValidity(v)
	return true
}

func (e *textEncoder) translate(codes []int64, v *columnar.Vector) bool {
	if v.Dict != e.source {
		e.source = v.Dict
		e.translation = columnar.Extend(e.work.mem, e.translation[:0], len(v.Dict.Entries), untranslated)
	}
	translation, valid := e.translation, v.Valid
	for i, theirs := range v.Int64s() {
		ours := translation[theirs]
		if valid != nil && !valid.Get(i) {
			ours = 0
		} else if ours == untranslated {
			code, fits := e.dictionary.intern(&v.Dict.Entries[theirs])
			if !fits {
				return false
			}
			ours = int16(code)
			translation[theirs] = ours
		}
		codes[i] = int64(ours)
	}
	return true
}

func (e *textEncoder) seal(c *chunk, mem *columnar.Lease) {
	c.setValidity(mem, e.valid)
	if e.isPlain {
		e.sealPlain(c, mem)
		// The next segment is likely to be like this one.
		e.isPlain = c.sketch.estimate() > maxEntries
	} else {
		e.sealCodes(c, mem)
	}
	e.rows, e.size, e.source = 0, 0, nil
	e.plain = plainText{e.plain.offsets[:0], e.plain.bytes[:0]}
	e.dictionary.reset()
}

func (e *textEncoder) sealCodes(c *chunk, mem *columnar.Lease) {
	if c.stats.AllNulls {
		e.dictionary.intern(new(columnar.String)) // a dictionary is never empty
	}
	entries, codes := e.dictionary.entries, e.codes[:e.rows]
	c.storeInts(mem, codes, columnar.Between(0, int64(len(entries)-1)))
	c.vec.Dict = columnar.NewDictionary(entries)
	var m textMeasure
	m.add(entries)
	m.trend = min(m.trend, trendOf(codes))
	m.report(c)
	c.sketch = newSketch(mem, len(entries))
	c.sketch.add(e.dictionary.hashes)
}

func (e *textEncoder) sealPlain(c *chunk, mem *columnar.Lease) {
	c.storePlain(mem, &e.plain)
	c.sketch = newSketch(mem, e.rows)
	var m textMeasure
	w := e.work
	for from := 0; from < e.rows; from += columnar.BatchRows {
		w.views = columnar.Reuse(w.mem, w.views, min(columnar.BatchRows, e.rows-from))
		c.plain.view(w.views, from, nil)
		views := w.views
		if c.nulls > 0 {
			kept := 0
			for i, s := range views {
				views[kept] = s
				kept += int(c.vec.Valid.Bit(from + i))
			}
			views = views[:kept]
		}
		m.add(views)
		w.hashes = columnar.Reuse(w.mem, w.hashes, len(views))
		for i := range views {
			w.hashes[i] = hashString(&views[i])
		}
		c.sketch.add(w.hashes)
	}
	m.report(c)
}

// textMeasure follows the bounds and the trend of strings, whose bytes must outlive it.
type textMeasure struct {
	started               bool
	least, greatest, last columnar.String
	trend                 trend
}

func (m *textMeasure) add(views []columnar.String) {
	if !m.started && len(views) > 0 {
		*m = textMeasure{true, views[0], views[0], views[0], alwaysRises}
		views = views[1:]
	}
	for i := range views {
		s := &views[i]
		if m.trend != falls {
			m.trend, m.last = min(m.trend, trend(s.Compare(&m.last))), *s
		}
		prefix := s.Prefix()
		if prefix <= m.least.Prefix() && s.Compare(&m.least) < 0 {
			m.least = *s
		} else if prefix >= m.greatest.Prefix() && s.Compare(&m.greatest) > 0 {
			m.greatest = *s
		}
	}
}

func (m *textMeasure) report(c *chunk) {
	c.setStats(
		columnar.Value{Type: c.vec.Type, Text: string(m.least.Bytes())},
		columnar.Value{Type: c.vec.Type, Text: string(m.greatest.Bytes())},
		m.trend)
}
