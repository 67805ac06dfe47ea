package expr

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// soleTextColumn is the one column that e computes on, if that is text and e is repeatable.
func (f *frame) soleTextColumn(e *Expr) *Expr {
	if f.perRow || len(e.Args) == 0 || e.Volatile() {
		return nil
	}
	var sole *Expr
	var visit func(*Expr) bool
	visit = func(e *Expr) bool {
		if e.Op == OpColumn {
			same := sole == nil || sole.ID == e.ID
			sole = e
			return same && e.Type.Form() == columnar.FormString
		}
		for _, arg := range e.Args {
			if !visit(arg) {
				return false
			}
		}
		return true
	}
	if !visit(e) {
		return nil
	}
	return sole
}

// perEntry computes an expression of one text column once for each entry of the column's
// dictionary, as soon as it has met more rows than there are entries.
type perEntry struct {
	frame        *frame
	expr, column *Expr
	position     int
	perRow       func() (*columnar.Vector, error)
	onEntries    *node

	dict    *columnar.Dictionary
	met     int              // rows of dict so far
	failed  bool             // an entry raised an error, which counts only if a row uses it
	results *columnar.Vector // by code, then for NULL; nil until computed
	truth   columnar.Bitmap  // results, if they are conditions that are NULL for NULL alone

	arena      *columnar.Arena
	builder    *columnar.Builder
	codes, out *columnar.Scratch
	rows       []int32
}

func newPerEntry(f *frame, e, column *Expr, perRow func() (*columnar.Vector, error)) *perEntry {
	return &perEntry{frame: f, expr: e, column: column, position: f.position(column.ID), perRow: perRow}
}

func (p *perEntry) compute() (*columnar.Vector, error) {
	column, n := p.frame.batch.Cols[p.position], p.frame.batch.Len
	dict := column.Vec.Dict
	if dict == nil {
		return p.perRow()
	}
	if dict != p.dict {
		p.dict, p.met, p.failed, p.results = dict, 0, false, nil
	}
	if p.met += n; p.results == nil && !p.failed && p.met >= len(dict.Entries) {
		p.failed = p.computeEntries() != nil
	}
	if p.results == nil {
		return p.perRow()
	}
	if p.truth != nil {
		codes := p.codes.Take(column.Vec, column.Rows)
		out := p.out.Reset(columnar.TypeBoolean, columnar.FormBits, n)
		function.InBitmap(out.Bits(), codes, 0, p.truth)
		out.Valid = codes.Valid
		return out, nil
	}
	codes := p.codes.Widen(column.Vec, column.Rows)
	p.rows = columnar.Reuse(p.frame.mem, p.rows, n)
	for i, code := range codes.Int64s() {
		p.rows[i] = int32(code)
		if codes.IsNull(i) {
			p.rows[i] = int32(len(dict.Entries))
		}
	}
	p.out.Take(p.results, p.rows)
	p.out.DropFullValidity()
	return &p.out.Vector, nil
}

func (p *perEntry) computeEntries() error {
	mem, entries := p.frame.mem, p.dict.Entries
	if p.onEntries == nil {
		p.onEntries = (&frame{mem: mem, layout: Layout{p.column.ID: 0}, perRow: true}).compile(p.expr)
		p.arena = columnar.NewArena(mem)
		p.builder = columnar.NewBuilder(p.expr.Type, mem, p.arena)
		p.codes, p.out = columnar.NewScratch(mem), columnar.NewScratch(mem)
	}
	p.builder.Reset()
	p.arena.Reset()
	all := columnar.Vector{Type: p.column.Type, Form: columnar.FormString, Len: len(entries), Data: columnar.Reinterpret[byte](entries)}
	for from := 0; from < len(entries); from += columnar.BatchRows {
		if err := p.appendResults(p.codes.Window(&all, from, min(columnar.BatchRows, len(entries)-from))); err != nil {
			return err
		}
	}
	if err := p.appendResults(p.codes.Repeat(columnar.NullValue(p.column.Type), 1)); err != nil {
		return err
	}
	results := *p.builder.Vector()
	p.results, p.truth = &results, nil
	switch {
	case results.Form == columnar.FormString:
		codes := make([]int64, results.Len)
		for i := range codes {
			codes[i] = int64(i)
		}
		results.Dict = columnar.NewDictionary(results.Strings())
		results.Form, results.Data, results.Range = columnar.FormInt64, columnar.Reinterpret[byte](codes), columnar.Between(0, int64(len(entries)))
	case results.Type == columnar.TypeBoolean && results.IsNull(len(entries)) && results.Valid.Count(len(entries)) == len(entries):
		p.truth = make(columnar.Bitmap, columnar.Words(results.Len))
		function.Truth(p.truth, &results)
	}
	return nil
}

func (p *perEntry) appendResults(values *columnar.Vector) error {
	p.onEntries.frame.load(&columnar.Batch{Len: values.Len, Cols: []columnar.Column{{Vec: values}}})
	v, err := p.onEntries.eval()
	if err == nil {
		p.builder.Append(p.out.Flat(v, nil), nil)
	}
	return err
}
