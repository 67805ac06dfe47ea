package expr

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// TrueRows writes to mask, which it grows, the rows where a BOOLEAN vector is TRUE.
func TrueRows(mem *columnar.Lease, mask columnar.Bitmap, v *columnar.Vector) columnar.Bitmap {
	mask = columnar.Reuse(mem, mask, columnar.Words(v.Len))
	function.Truth(mask, v)
	mask.And(v.Valid)
	return mask
}

// logic is AND or OR in three values. An argument that can fail, or that is costly, sees
// only the rows which those before it left open.
type logic struct {
	frame *frame
	or    bool
	args  []branch
	cheap []bool

	out                  *columnar.Scratch
	open, unknown, truth columnar.Bitmap
	rows                 []int32
}

func newLogic(f *frame, e *Expr) *logic {
	l := &logic{frame: f, or: e.Op == OpOr, out: columnar.NewScratch(f.mem)}
	for _, arg := range e.Args {
		l.args = append(l.args, f.branch(arg))
		l.cheap = append(l.cheap, !arg.Fallible() && cost(arg) <= cheapCost)
	}
	return l
}

func (l *logic) compute() (*columnar.Vector, error) {
	mem, batch := l.frame.mem, l.frame.batch
	n, words := batch.Len, columnar.Words(batch.Len)
	l.open, l.unknown = columnar.Reuse(mem, l.open, words), columnar.Reuse(mem, l.unknown, words)
	l.open.Fill()
	clear(l.unknown)
	for i, arg := range l.args {
		open := l.open.Count(n)
		if open == 0 {
			break
		}
		var rows []int32
		if open < n && (!l.cheap[i] || open < n/sparseShare) {
			l.rows = columnar.Positions(mem, l.rows, l.open, n)
			rows = l.rows
		}
		v, err := arg.eval(batch, rows)
		if err != nil {
			return nil, err
		}
		l.fold(v, rows)
	}
	result := l.out.Reset(columnar.TypeBoolean, columnar.FormBits, n).Bits()
	copy(result, l.open)
	if l.or {
		result.Invert()
	}
	l.unknown.And(l.open)
	if l.unknown.Count(n) > 0 {
		l.unknown.Invert()
		l.out.Valid = l.unknown
	}
	return &l.out.Vector, nil
}

// fold closes the rows that v decides, and notes those where it is NULL.
func (l *logic) fold(v *columnar.Vector, rows []int32) {
	l.truth = columnar.Reuse(l.frame.mem, l.truth, columnar.Words(v.Len))
	decides := l.truth
	function.Truth(decides, v)
	if !l.or {
		decides.Invert()
	}
	decides.And(v.Valid)
	if rows == nil {
		for w := range decides {
			l.open[w] &^= decides[w]
			if v.Valid != nil {
				l.unknown[w] |= ^v.Valid[w]
			}
		}
		return
	}
	for i, row := range rows {
		l.open[row>>6] &^= decides.Bit(i) << (uint(row) & 63)
		if v.IsNull(i) {
			l.unknown.Set(int(row))
		}
	}
}
