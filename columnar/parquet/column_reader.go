package parquet

import (
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
)

// stretch is n consecutive rows of a batch, starting with row at.
type stretch struct {
	at, n  int
	wanted []int32 // the only rows among them that will be touched, or nil for all
}

func (s stretch) end() int { return s.at + s.n }

// wantsUnder reports whether fewer than one row in every so many is wanted.
func (s stretch) wantsUnder(every int) bool { return s.wanted != nil && len(s.wanted)*every < s.n }

// cut splits s after at most n rows.
func (s stretch) cut(n int) (head, tail stretch) {
	if n >= s.n {
		return s, stretch{}
	}
	i, _ := slices.BinarySearch(s.wanted, int32(s.at+n))
	return stretch{s.at, n, s.wanted[:i]}, stretch{s.at + n, s.n - n, s.wanted[i:]}
}

// Decoding single values beats decoding a stretch when fewer than one in so many is wanted.
const (
	pickCodesUnder  = 16
	pickValuesUnder = 4
)

// noValues is the range that Union leaves no trace of.
var noValues = columnar.Between(math.MaxInt64, math.MinInt64)

// columnReader makes vectors of one column, a stretch from each page that a batch touches.
type columnReader struct {
	col    *column
	cursor cursor
	out    *columnar.Scratch
	codes  []int32 // by row of the batch
	// coded says that the batch so far is in codes, and not in out's data.
	coded bool
	// owned is how many of the batch's strings no longer depend on a page.
	owned       int
	valid, mask batchBits
}

func newColumnReader(col *column, pages pageReader) *columnReader {
	return &columnReader{
		col:    col,
		cursor: cursor{col: col, pages: pages, transcoder: transcoder{col: col, mem: pages.mem}},
		out:    columnar.NewScratch(pages.mem),
		codes:  columnar.Alloc[int32](pages.mem, columnar.BatchRows),
	}
}

// read returns the batch whose first row is row from of the chunk.
func (r *columnReader) read(chunk *columnChunk, from int, batch stretch) (*columnar.Vector, error) {
	c := &r.cursor
	if !c.started {
		if err := c.start(chunk); err != nil {
			return nil, err
		}
	}
	v := r.out.Reset(r.col.typ, r.col.form, batch.n)
	v.Range, r.coded, r.owned = noValues, false, 0
	for batch.n > 0 {
		row := from + batch.at
		r.keepStrings(batch.at)
		if err := c.findPage(row); err != nil {
			return nil, err
		}
		if batch.at == 0 {
			r.coded = c.dict.shared != nil
		}
		var s stretch
		s, batch = batch.cut(c.endRow - row)
		if err := r.readStretch(row, s); err != nil {
			return nil, err
		}
	}
	switch {
	case r.coded:
		v.Form, v.Data = columnar.FormInt32, columnar.Reinterpret[byte](r.codes[:v.Len])
		v.Dict, v.Range = c.dict.shared, columnar.Between(0, int64(c.dict.size-1))
	case v.Type == columnar.TypeBoolean:
		v.Range = columnar.Between(0, 1)
	case !v.Range.Known || v.Range == noValues:
		v.Range = columnar.Range{}
	}
	return v, nil
}

// keepStrings copies the bytes of the batch's first n strings out of a page that is to be left.
func (r *columnReader) keepStrings(n int) {
	if r.col.form == columnar.FormString && !r.coded {
		r.out.Arena.Adopt(r.out.Strings()[r.owned:n])
		r.owned = n
	}
}

// data is the part of the batch's flat data that s covers.
func (r *columnReader) data(s stretch) []byte {
	return r.out.Data[r.col.form.Size(s.at):r.col.form.Size(s.end())]
}

// blank gives every slot of s a harmless value.
func (r *columnReader) blank(s stretch) {
	if r.coded {
		clear(r.codes[s.at:s.end()])
	} else {
		clear(r.data(s))
	}
}

// readStretch reads s from the current page, where it starts at the given row of the chunk.
func (r *columnReader) readStretch(row int, s stretch) error {
	c := &r.cursor
	if s.wanted != nil && len(s.wanted) == 0 {
		r.blank(s)
		return nil
	}
	if err := c.moveTo(row); err != nil {
		return err
	}
	c.row += s.n
	if r.coded && !isDictionary(c.encoding) { // the writer gave up on its dictionary
		c.dict.lookUp(r.out.Data, r.codes, stretch{n: s.at})
		r.coded, r.owned = false, s.at
	}
	if !r.col.optional || c.levels.skipOnes(s.n) {
		return r.readValues(s)
	}
	values, err := c.levels.readBits(r.valid[:], s.n)
	switch {
	case err != nil:
		return err
	case values == s.n:
		return r.readValues(s)
	case values > 0:
		if err := r.readValues(stretch{at: s.at, n: values}); err != nil {
			return err
		}
	}
	r.spread(s, values)
	return nil
}

// readValues decodes one value for each row of s.
func (r *columnReader) readValues(s stretch) error {
	if isDictionary(r.cursor.encoding) {
		return r.readCodes(s)
	}
	var err error
	switch plain := &r.cursor.plain; {
	case plain.inPlace() && s.n == r.out.Len:
		r.out.Data, err = plain.take(s.n)
	case !plain.inPlace() && s.wantsUnder(pickValuesUnder):
		r.blank(s)
		err = plain.pick(r.out.Data, s)
	default:
		err = plain.read(r.data(s), s.n)
	}
	if err != nil {
		return err
	}
	bounds, err := r.col.measure(r.data(s))
	r.out.Range = r.out.Range.Union(bounds)
	return err
}

func (r *columnReader) readCodes(s stretch) (err error) {
	c, codes := &r.cursor, r.codes[s.at:s.end()]
	if s.wantsUnder(pickCodesUnder) {
		clear(codes)
		err = c.codes.pick(r.codes, s)
	} else {
		err = c.codes.read(codes)
	}
	if err != nil {
		return err
	}
	if err := c.dict.check(codes, r.mask[:]); err != nil || r.coded {
		return err
	}
	if r.col.form == columnar.FormString {
		s.wanted = nil // a stale view would not be harmless
	}
	c.dict.lookUp(r.out.Data, r.codes, s)
	r.out.Range = r.out.Range.Union(c.dict.bounds)
	return nil
}

// spread moves the values at the start of s to the rows that r.valid marks, and makes the others NULL.
func (r *columnReader) spread(s stretch, values int) {
	valid := r.out.Nullable()
	valid.CopyBits(s.at, r.valid[:], 0, s.n)
	valid.CopyBits(s.end(), nil, 0, min(-s.end()&63, r.out.Len-s.end()))
	switch size := r.col.form.Size(1); {
	case r.coded:
		spread(r.codes[s.at:s.end()], r.valid[:], values)
	case size == 4:
		spread(columnar.Reinterpret[int32](r.data(s)), r.valid[:], values)
	case size == 8:
		spread(columnar.Reinterpret[int64](r.data(s)), r.valid[:], values)
	default:
		spread(columnar.Reinterpret[[2]uint64](r.data(s)), r.valid[:], values)
	}
}

func spread[T columnar.Element](slots []T, valid columnar.Bitmap, values int) {
	var choice [2]T // indexed by a validity bit, which a branch would mispredict
	row := len(slots) - 1
	for ; values > 0 && row >= values; row-- {
		bit := valid.Bit(row)
		choice[1] = slots[values-1]
		slots[row] = choice[bit]
		values -= int(bit)
	}
	clear(slots[values : row+1])
}
