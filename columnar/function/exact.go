package function

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// exact is one task's kernel for an operator on integers or decimals, which are both just
// integers here. When the operands' ranges prove that no row can overflow, it runs without
// checks in 64 bits, whatever the type. Otherwise it checks every row in 128 bits.
type exact[O operator] struct {
	lo, hi   columnar.Int128 // the result type's limits
	operands []columnar.Scratch
}

func newExact[O operator](mem *columnar.Lease, result columnar.Type) *exact[O] {
	e := &exact[O]{operands: columnar.NewScratches(mem, 2)}
	e.lo, e.hi = result.Limits()
	return e
}

func exactOperator[O operator](a, b, result columnar.Type) *Overload {
	return &Overload{
		Params: types(a, b), Result: result, Traits: AnyWidth,
		Open: func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
			e := newExact[O](mem, result)
			return func(out *columnar.Scratch, args []*columnar.Vector) error { return e.apply(out, args[0], args[1]) }, nil
		},
	}
}

func (e *exact[O]) apply(out *columnar.Scratch, a, b *columnar.Vector) error {
	if max(a.Form, b.Form) <= columnar.FormInt64 {
		x, y := e.operands[0].Widen(a, nil), e.operands[1].Widen(b, nil)
		xs, ys := x.Bounds(), y.Bounds()
		if r := e.resultRange(xs, ys); r.Known && !e.mayDivideByZero(y, ys) {
			out.Reset(out.Type, columnar.FormInt64, out.Len).Range = r
			unchecked[O](out.Int64s(), x.Int64s(), y.Int64s(), xs, ys)
			return nil
		}
	}
	return e.checked(out, a, b)
}

func (e *exact[O]) mayDivideByZero(divisor *columnar.Vector, r columnar.Range) bool {
	var op O
	if len(op) < len(opDivide{}) {
		return false
	}
	if divisor.Valid != nil {
		r = divisor.Measure() // a NULL's slot may lie outside the range
	}
	return r.Min <= 0 && r.Max >= 0
}

// resultRange bounds the result, if that fits both its type and 64 bits.
func (e *exact[O]) resultRange(a, b columnar.Range) columnar.Range {
	var op O
	var lo, hi columnar.Int128
	switch len(op) {
	case len(opAdd{}):
		lo, hi = columnar.Wide(a.Min).Add(columnar.Wide(b.Min)), columnar.Wide(a.Max).Add(columnar.Wide(b.Max))
	case len(opSubtract{}):
		lo, hi = columnar.Wide(a.Min).Sub(columnar.Wide(b.Max)), columnar.Wide(a.Max).Sub(columnar.Wide(b.Min))
	case len(opMultiply{}):
		lo = columnar.Mul64(a.Min, b.Min)
		hi = lo
		for _, corner := range [...]columnar.Int128{columnar.Mul64(a.Min, b.Max), columnar.Mul64(a.Max, b.Min), columnar.Mul64(a.Max, b.Max)} {
			if corner.Less(lo) {
				lo = corner
			} else if hi.Less(corner) {
				hi = corner
			}
		}
	default:
		switch {
		case b.Min <= 0:
			hi = columnar.Wide(max(a.Max, ^a.Min)).Add(columnar.Wide(1))
			lo = hi.Neg()
		case len(op) == len(opDivide{}):
			lo, hi = columnar.Wide(min(a.Min/b.Min, 0)), columnar.Wide(max(a.Max/b.Min, 0))
		default:
			lo, hi = columnar.Wide(max(min(a.Min, 0), 1-b.Max)), columnar.Wide(min(max(a.Max, 0), b.Max-1))
		}
	}
	return columnar.Range{Min: lo.Int64(), Max: hi.Int64(), Known: lo.IsInt64() && hi.IsInt64() && !lo.Less(e.lo) && !e.hi.Less(hi)}
}

func unchecked[O operator](out, a, b []int64, as, bs columnar.Range) {
	var op O
	switch len(op) {
	case len(opAdd{}):
		kernel.Add(out, a, b)
	case len(opSubtract{}):
		kernel.Sub(out, a, b)
	case len(opMultiply{}):
		kernel.Mul(out, a, b)
	default:
		a, b = a[:len(out)], b[:len(out)]
		if d := uint64(bs.Min); bs.Span() == 0 && bs.Min > 1 && as.Min >= 0 && max(as.Max, bs.Min) <= math.MaxUint32 {
			// For 32-bit operands, multiplying by the rounded-up reciprocal is exact.
			reciprocal := math.MaxUint64/d + 1
			for i, x := range a {
				quotient, _ := bits.Mul64(reciprocal, uint64(x))
				if out[i] = int64(quotient); len(op) == len(opRemainder{}) {
					out[i] = x - int64(quotient*d)
				}
			}
			return
		}
		for i := range out {
			if len(op) == len(opDivide{}) {
				out[i] = a[i] / b[i]
			} else {
				out[i] = a[i] % b[i]
			}
		}
	}
}

func (e *exact[O]) checked(out *columnar.Scratch, a, b *columnar.Vector) error {
	var op O
	x, y := e.operands[0].Wide(a, nil).Int128s(), e.operands[1].Wide(b, nil).Int128s()
	var wide []columnar.Int128
	var narrow []int64
	if out.Reset(out.Type, out.Type.Form(), out.Len).Form == columnar.FormInt128 {
		wide = out.Int128s()
	} else {
		narrow = out.Int64s()
	}
	for i := range x {
		var result columnar.Int128
		var fits bool
		switch len(op) {
		case len(opAdd{}):
			result, fits = x[i].AddChecked(y[i])
		case len(opSubtract{}):
			result, fits = x[i].SubChecked(y[i])
		case len(opMultiply{}):
			result, fits = x[i].MulChecked(y[i])
		default:
			if y[i] == (columnar.Int128{}) {
				return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "division by zero in %s", showOperation[O](a, b, i))
			}
			quotient, remainder := x[i].QuoRem(y[i])
			if result, fits = remainder, true; len(op) == len(opDivide{}) {
				result, fits = quotient, x[i].Hi&y[i].Hi&quotient.Hi >= 0
			}
		}
		if !fits || result.Less(e.lo) || e.hi.Less(result) {
			return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "overflow: %s does not fit %s; cast to a wider type", showOperation[O](a, b, i), out.Type)
		}
		if wide != nil {
			wide[i] = result
		} else {
			narrow[i] = result.Int64()
		}
	}
	return nil
}

func showOperation[O operator](a, b *columnar.Vector, row int) string {
	return literal.Format(a.Value(row)) + " " + symbol[O]() + " " + literal.Format(b.Value(row))
}
