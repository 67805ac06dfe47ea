package files

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
)

// reader reads one member at a time.
type reader struct {
	set *Set
	at  place
	mem *columnar.Lease // for what lasts only as long as the member
	// The file is opened when a stored column is first read, which count(*) never does.
	inner    columnar.Reader
	reopened file
	sought   bool
	columns  map[int]*adapter // of those that the member does not store in the set's type
}

// adapter makes the vectors of one column from a stand-in or from a narrower type.
type adapter struct {
	out   *columnar.Scratch
	cast  *expr.Evaluator
	batch columnar.Batch
}

// Open returns a reader for one goroutine, which takes its memory from mem's pool until it is closed.
func (s *Set) Open(mem *columnar.Lease) columnar.Reader {
	return &reader{set: s, mem: mem.Pool().Lease(), columns: map[int]*adapter{}}
}

func (r *reader) Seek(split int) error {
	at := r.set.splits[split]
	if at.member != r.at.member {
		r.Close()
	}
	r.at, r.sought = at, false
	return nil
}

func (r *reader) Close() {
	if r.inner != nil {
		r.inner.Close()
	}
	if r.reopened != nil {
		_ = r.reopened.Close() // it was only read
	}
	r.inner, r.reopened = nil, nil
	clear(r.columns)
	r.mem.Release()
}

func (r *reader) Read(column, from, n int, wanted []int32) (*columnar.Vector, error) {
	if err := r.set.ColumnError(column); err != nil {
		return nil, err
	}
	position, to := r.at.position(column), r.set.fields[column].Type
	if position == absent {
		return r.repeat(column, r.set.standIn(r.at.member, column), n), nil
	}
	switch stored := r.at.file.Fields()[position].Type; {
	case stored == to:
		return r.readStored(position, from, n, wanted)
	case !widens(stored, to):
		return r.repeat(column, columnar.NullValue(to), n), nil
	}
	v, err := r.readStored(position, from, n, nil) // the cast touches every row
	if err != nil {
		return nil, err
	}
	return r.widen(column, v)
}

func (r *reader) readStored(position, from, n int, wanted []int32) (*columnar.Vector, error) {
	if r.inner == nil {
		f := r.at.file
		if !r.at.isOpen {
			var err error
			if f, err = r.at.reopen(); err != nil {
				return nil, err
			}
			r.reopened = f
		}
		r.inner = f.Open(r.mem)
	}
	if !r.sought {
		if err := r.inner.Seek(r.at.split); err != nil {
			return nil, err
		}
		r.sought = true
	}
	return r.inner.Read(position, from, n, wanted)
}

func (r *reader) adapter(column int) *adapter {
	a := r.columns[column]
	if a == nil {
		a = &adapter{out: columnar.NewScratch(r.mem)}
		r.columns[column] = a
	}
	return a
}

func (r *reader) repeat(column int, value columnar.Value, n int) *columnar.Vector {
	out := r.adapter(column).out
	if out.Len != n {
		out.Repeat(value, n)
	}
	return &out.Vector
}

func (r *reader) widen(column int, v *columnar.Vector) (*columnar.Vector, error) {
	a, to := r.adapter(column), r.set.fields[column].Type
	if mayRound(v.Type, to) {
		for i, x := range a.out.Wide(v, nil).Int128s() {
			if !fitsDouble(x, v.Type) && !v.IsNull(i) {
				return nil, r.set.errInexact(column, r.at.member, v.Value(i))
			}
		}
	}
	if a.cast == nil {
		stored := expr.Column(0, r.set.fields[column].Name, v.Type)
		e, err := cast(stored, to)
		if err != nil {
			return nil, err
		}
		a.cast, a.batch.Cols = expr.NewEvaluator(r.mem, expr.LayoutOf([]*expr.Expr{stored}), e), make([]columnar.Column, 1)
	}
	a.batch.Len, a.batch.Cols[0].Vec = v.Len, v
	a.cast.Load(&a.batch)
	wide, err := a.cast.Eval(0)
	if err != nil {
		return nil, errorf(sqlerr.File, "cannot read column %q of %q as the %s that it is in %q: %w", r.set.fields[column].Name, r.at.path, to, r.set.columns[column].typedBy, err)
	}
	return wide, nil
}
