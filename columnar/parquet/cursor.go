package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/internal/sqlerr"
)

// cursor is a place in a column chunk. It moves in two steps, so that a page is
// decompressed only when one of its rows is needed: findPage reads headers, and moveTo
// makes the decoders stand at a row.
type cursor struct {
	col        *column
	pages      pageReader
	transcoder transcoder
	dict       dictionary
	started    bool

	// The current page.
	row, endRow int // the row that the decoders stand at, and the first of the next page
	encoding    format.Encoding
	loaded      bool
	levels      hybrid
	codes       hybrid      // if isDictionary(encoding)
	plain       plainValues // if not
}

func (c *cursor) start(chunk *columnChunk) error {
	if err := c.pages.start(chunk); err != nil {
		return err
	}
	if physical := chunk.Meta.V.Physical; physical != c.col.physical {
		return damaged("it is stored as %s, but the schema says %s", physical, c.col.physical)
	}
	c.dict.forget()
	c.started, c.row, c.endRow = true, 0, 0
	return nil
}

// findPage makes the page that holds row the current one.
func (c *cursor) findPage(row int) error {
	for row >= c.endRow {
		err := c.pages.advance()
		if err != nil {
			return err
		}
		switch h := &c.pages.header; {
		case h.Type == format.DataPage && h.V1.Valid:
			err = c.enterPage(h.V1.V.NumValues, h.V1.V.Encoding)
		case h.Type == format.DataPageV2 && h.V2.Valid:
			err = c.enterPage(h.V2.V.NumValues, h.V2.V.Encoding)
		case h.Type == format.DictionaryPage && h.Dictionary.Valid:
			err = c.loadDictionary(&h.Dictionary.V)
		case h.Type != format.IndexPage:
			err = damaged("the header of the page at offset %d does not fit its type, %d", c.pages.body, int32(h.Type))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) enterPage(rows int32, encoding format.Encoding) error {
	if left := c.pages.meta.Values - int64(c.endRow); rows < 0 || int64(rows) > left {
		return damaged("a page claims %d rows, where %d are left", rows, left)
	}
	c.row, c.endRow, c.encoding, c.loaded = c.endRow, c.endRow+int(rows), encoding, false
	return nil
}

func (c *cursor) loadDictionary(h *format.DictionaryPageHeader) error {
	switch {
	case c.endRow > 0 || c.dict.size > 0:
		return damaged("a dictionary is not the first page")
	case h.NumValues < 0:
		return damaged("the dictionary claims %d values", h.NumValues)
	case h.Encoding != format.Plain && !isDictionary(h.Encoding):
		return unsupported("a dictionary in encoding %d (%s)", int32(h.Encoding), h.Encoding)
	}
	_, data, err := c.pages.contents()
	if err != nil {
		return err
	}
	if data, err = c.transcoder.toPlain(format.Plain, data, int(h.NumValues)); err != nil {
		return err
	}
	return c.dict.load(c.pages.mem, &c.col.layout, data, int(h.NumValues))
}

// moveTo makes the decoders stand at a row of the current page.
func (c *cursor) moveTo(row int) error {
	if row < c.row {
		return sqlerr.Errorf(sqlerr.Internal, sqlerr.NoPos, "row %d was asked for after row %d", row, c.row)
	}
	if !c.loaded {
		if err := c.load(); err != nil {
			return err
		}
	}
	values, err := c.countValues(&c.levels, row-c.row)
	c.row = row
	switch {
	case err != nil:
		return err
	case isDictionary(c.encoding):
		return c.codes.skip(values)
	}
	return c.plain.skip(values)
}

// countValues consumes the levels of some rows and returns how many of them are not NULL.
func (c *cursor) countValues(levels *hybrid, rows int) (int, error) {
	if !c.col.optional {
		return rows, nil
	}
	return levels.countOnes(rows)
}

func (c *cursor) load() error {
	levels, data, err := c.pages.contents()
	if err != nil {
		return err
	}
	if h := &c.pages.header; h.Type == format.DataPage && c.col.optional {
		if encoding := h.V1.V.DefinitionLevelEncoding; encoding != format.RLE {
			return unsupported("encoding %d (%s) for definition levels", int32(encoding), encoding)
		}
		levels, data, _ = cutSized(data) // without levels, the first row fails
	}
	c.loaded, c.levels = true, hybrid{rest: levels, width: 1}
	if c.col.optional {
		if _, err := c.levels.run(1); err != nil {
			return err
		}
	}
	if isDictionary(c.encoding) {
		return c.loadCodes(data)
	}
	return c.loadValues(data)
}

func (c *cursor) loadCodes(data []byte) error {
	c.codes = hybrid{}
	if len(data) == 0 { // every row is NULL
		return nil
	}
	if data[0] > 32 {
		return damaged("a page claims codes of %d bits", data[0])
	}
	c.codes = hybrid{rest: data[1:], width: uint(data[0])}
	return nil
}

func (c *cursor) loadValues(data []byte) error {
	if c.col.needsTranscoding(c.encoding) {
		levels := c.levels
		values, err := c.countValues(&levels, c.endRow-c.row)
		if err != nil {
			return err
		}
		if data, err = c.transcoder.toPlain(c.encoding, data, values); err != nil {
			return err
		}
	}
	c.plain = plainValues{&c.col.layout, data}
	return nil
}
