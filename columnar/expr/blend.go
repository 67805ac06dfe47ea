package expr

import "github.com/volleysql/volley/columnar"

// blend is a choice between two numbers that cost nothing to get: it takes both for every
// row and picks without branches, where a choice would split the rows and join them again.
type blend struct {
	frame        *frame
	when         *node // nil for a COALESCE
	first, other *node
	otherIsNull  bool
	mask         columnar.Bitmap
	scratch      []columnar.Scratch // first, other, out
}

// canBlend reports whether e is a CASE or COALESCE of two 8-byte columns or constants.
func canBlend(e *Expr) bool {
	values := e.Args
	if e.Op == OpCase {
		values = values[1:]
	}
	return len(values) == 2 && e.Type.Form().Size(1) == 8 && values[0].Unlabel().Op <= OpConst && values[1].Unlabel().Op <= OpConst
}

func newBlend(f *frame, e *Expr) *blend {
	last := len(e.Args) - 1
	b := &blend{
		frame: f, first: f.compile(e.Args[last-1]), other: f.compile(e.Args[last]),
		otherIsNull: e.Args[last].IsNull(), scratch: columnar.NewScratches(f.mem, 3),
	}
	if e.Op == OpCase {
		b.when = f.compile(e.Args[0])
	}
	return b
}

func (b *blend) compute() (*columnar.Vector, error) {
	// Columns and constants cannot fail.
	x, _ := b.first.eval()
	y, _ := b.other.eval()
	if b.when != nil {
		condition, err := b.when.eval()
		if err != nil {
			return nil, err
		}
		b.mask = TrueRows(b.frame.mem, b.mask, condition)
	} else if b.mask = x.Valid; x.Valid == nil {
		return x, nil
	}
	out := &b.scratch[2]
	if b.otherIsNull {
		out.Window(b.scratch[0].Widen(x, nil), 0, x.Len)
		out.Nullable().And(b.mask)
		return &out.Vector, nil
	}
	x, y = b.scratch[0].Widen(x, nil), b.scratch[1].Widen(y, nil)
	out.Reset(x.Type, x.Form, x.Len).Range = x.Range.Union(y.Range)
	pickByMask(out.Int64s(), x.Int64s(), y.Int64s(), b.mask)
	if x.Valid != nil || y.Valid != nil {
		valid := out.Nullable()
		for i := range valid {
			valid[i] = b.mask[i]&x.ValidWord(i) | ^b.mask[i]&y.ValidWord(i)
		}
		out.DropFullValidity()
	}
	return &out.Vector, nil
}

func pickByMask(out, set, unset []int64, mask columnar.Bitmap) {
	set, unset = set[:len(out)], unset[:len(out)]
	for i := range out {
		out[i] = unset[i] ^ (unset[i]^set[i])&-int64(mask.Bit(i))
	}
}
