package table

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Writer turns one task's batches into segments, for Table.Append to take.
// It is for one goroutine at a time.
type Writer struct {
	fields   []columnar.Field
	mem      *columnar.Lease // for the rows that are not yet in a segment
	encoders []encoder       // by column, made at the first batch
	work     workspace
	rows     int
	born     eras // of the rows that are not yet in a segment
	sealed   []*segment
}

// encoder gathers one column of a segment.
type encoder interface {
	// append adds the n rows of col and reports whether they fit.
	append(col columnar.Column, n int) bool
	// text is the length of the strings gathered, as if none were coded.
	text() int
	// seal moves what was gathered into c, whose type and length are set, with buffers from mem.
	seal(c *chunk, mem *columnar.Lease)
}

// workspace is the temporary memory that a writer's encoders take turns with.
type workspace struct {
	mem     *columnar.Lease
	scratch columnar.Scratch
	ints    []int64
	hashes  []uint64
	views   []columnar.String
	seen    []uint8
}

// NewWriter returns a writer of rows with the given fields.
func NewWriter(pool *columnar.Pool, fields []columnar.Field) *Writer {
	return &Writer{fields: fields, mem: pool.Lease()}
}

// Append copies in, whose columns have the types of the writer's fields. After an error
// the writer can only be released.
func (w *Writer) Append(in *columnar.Batch) error {
	if w.encoders == nil {
		w.start()
	}
	if w.rows+in.Len > segmentRows {
		w.seal()
	}
	text := 0
	for i, e := range w.encoders {
		if !e.append(in.Cols[i], in.Len) {
			return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos,
				"column %q is too large to store: a few thousand consecutive values hold more than 2 GB", w.fields[i].Name)
		}
		text += e.text()
	}
	w.rows += in.Len
	if text >= segmentText {
		w.seal()
	}
	return nil
}

func (w *Writer) start() {
	w.work = workspace{mem: w.mem, scratch: *columnar.NewScratch(w.mem)}
	w.encoders = make([]encoder, len(w.fields))
	for i, f := range w.fields {
		if f.Type.Form() == columnar.FormString {
			w.encoders[i] = newTextEncoder(&w.work)
		} else {
			w.encoders[i] = &fixedEncoder{*columnar.NewBuilder(f.Type, w.mem, nil), &w.work}
		}
	}
}

func (w *Writer) seal() {
	chunks := make([]*chunk, len(w.fields))
	for i, e := range w.encoders {
		c := &chunk{mem: *w.mem.Pool().Lease(), text: e.text(), vec: columnar.Vector{Type: w.fields[i].Type, Len: w.rows}}
		chunks[i] = c.retain()
	}
	// It is listed first, so that Release frees it if memory runs out half way.
	w.sealed = append(w.sealed, newSegment(chunks, w.born))
	for i, e := range w.encoders {
		e.seal(chunks[i], &chunks[i].mem)
	}
	w.rows = 0
}

// Finish encodes the last rows and frees the writer's working memory.
func (w *Writer) Finish() {
	if w.rows > 0 {
		w.seal()
	}
	w.stop()
}

func (w *Writer) stop() {
	w.encoders, w.work, w.rows = nil, workspace{}, 0
	w.mem.Release()
}

// Release discards the rows that no table has taken. It may be called at any time.
func (w *Writer) Release() {
	w.stop()
	releaseAll(w.sealed)
	w.sealed = nil
}

// drain hands over the segments of w, which may be nil, with their references.
func (w *Writer) drain() []*segment {
	if w == nil {
		return nil
	}
	w.Finish()
	sealed := w.sealed
	w.sealed = nil
	return sealed
}
