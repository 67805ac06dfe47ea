package function

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Relation is a comparison, as the set of orderings for which it holds.
type Relation uint8

// The relations. The zero value is no comparison.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	NullsEqual // with Equal: IS NOT DISTINCT FROM

	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
	Same           = Equal | NullsEqual
)

var relationNames = [...]string{
	Less: "<", Equal: "=", Greater: ">", LessOrEqual: "<=", GreaterOrEqual: ">=", NotEqual: "<>", Same: "is not distinct from",
}

func (r Relation) String() string { return relationNames[r] }

// Flip is the relation with its operands swapped.
func (r Relation) Flip() Relation { return r&^NotEqual | r&Less<<2 | r&Greater>>2 }

// Negate is the relation that is TRUE where r, which is not Same, is FALSE.
func (r Relation) Negate() Relation { return r ^ (Less | Equal | Greater) }

// Holds reports whether r holds of two values that compare as order: -1, 0 or 1.
func (r Relation) Holds(order int) bool { return r>>uint(order+1)&1 != 0 }

// Comparison is the overload that compares two values of type t.
func Comparison(r Relation, t columnar.Type) *Overload {
	o := &Overload{Name: r.String(), Params: types(t, t), Result: columnar.TypeBoolean, Traits: Infallible | AnyWidth, Relation: r}
	if r == Same {
		o.Traits |= SeesNulls
	}
	o.Open = func(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error) {
		return Comparer(mem, r, consts[1]), nil
	}
	return o
}

// Comparer is one task's kernel for a comparison. constant, if not nil, is its right operand.
func Comparer(mem *columnar.Lease, r Relation, constant *columnar.Value) Kernel {
	c := &comparer{relation: r, constant: constant, wide: columnar.NewScratches(mem, 2)}
	return c.run
}

func comparisons() []Scalar {
	entries := []Scalar{
		{
			Name: "not", Usage: "NOT condition", Doc: "The opposite of a condition; NULL stays NULL.",
			Resolve: ofOneArgument(func(columnar.Type) *Overload { return Not }),
		},
		{Name: "is null", Usage: "x IS NULL", Doc: "Whether x is NULL.", Resolve: ofOneArgument(IsNull)},
	}
	for _, r := range []Relation{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Same} {
		entries = append(entries, Scalar{
			Name: r.String(), Usage: "x " + r.String() + " y", Doc: "Compares two values. NaN equals NaN and is above every number.",
			Resolve: func(_ *Env, args []Arg) (*Overload, error) {
				if len(args) != 2 {
					return nil, nil
				}
				t, ok := Comparable(args...)
				if !ok {
					return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "cannot compare %s with %s; a cast may help", args[0].Type, args[1].Type)
				}
				return Comparison(r, t), nil
			},
		})
	}
	return entries
}

func ofOneArgument(overload func(columnar.Type) *Overload) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		if len(args) != 1 {
			return nil, nil
		}
		return overload(args[0].Type), nil
	}
}

// The names of the operators that planner rules take apart, as they do comparisons.
const (
	CastName   = "cast"
	NotName    = "not"
	IsNullName = "is null"
)

// Not is logical negation.
var Not = &Overload{
	Name: NotName, Params: types(columnar.TypeBoolean), Result: columnar.TypeBoolean, Traits: Infallible | AnyWidth,
	Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
		Truth(out.Bits(), args[0])
		out.Bits().Invert()
		return nil
	},
}

// IsNull is the test for a NULL of type t.
func IsNull(t columnar.Type) *Overload {
	return &Overload{
		Name: IsNullName, Params: types(t), Result: columnar.TypeBoolean, Traits: Infallible | SeesNulls | AnyWidth,
		Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
			out.Bits().CopyBits(0, args[0].Valid, 0, out.Len)
			out.Bits().Invert()
			return nil
		},
	}
}

// Truth writes a BOOLEAN vector of any form as bits. Those of its NULLs hold anything.
func Truth(mask columnar.Bitmap, v *columnar.Vector) {
	if v.Form == columnar.FormBits {
		copy(mask, v.Bits())
	} else {
		InRange(mask, v, 1, 1)
	}
}

// InRange marks the integers of v, which has a form from FormInt8 to FormInt64, that lie
// from lo to hi. It compares them at their own width.
func InRange(mask columnar.Bitmap, v *columnar.Vector, lo, hi int64) {
	switch v.Form {
	case columnar.FormInt8:
		inRange[int8](mask, v, max(lo, math.MinInt8), min(hi, math.MaxInt8))
	case columnar.FormInt16:
		inRange[int16](mask, v, max(lo, math.MinInt16), min(hi, math.MaxInt16))
	case columnar.FormInt32:
		inRange[int32](mask, v, max(lo, math.MinInt32), min(hi, math.MaxInt32))
	default:
		inRange[int64](mask, v, lo, hi)
	}
}

func inRange[T kernel.Int](mask columnar.Bitmap, v *columnar.Vector, lo, hi int64) {
	if lo > hi {
		clear(mask)
		return
	}
	kernel.InRange(mask, columnar.Values[T](v), T(lo), T(hi))
}

// InBitmap marks the integers of v, in a form as for InRange, whose distance from base is a bit of set.
func InBitmap(mask columnar.Bitmap, v *columnar.Vector, base int64, set columnar.Bitmap) {
	switch v.Form {
	case columnar.FormInt8:
		kernel.InBitmap(mask, columnar.Values[int8](v), base, set)
	case columnar.FormInt16:
		kernel.InBitmap(mask, columnar.Values[int16](v), base, set)
	case columnar.FormInt32:
		kernel.InBitmap(mask, columnar.Values[int32](v), base, set)
	default:
		kernel.InBitmap(mask, v.Int64s(), base, set)
	}
}

type comparer struct {
	relation Relation
	constant *columnar.Value // the right operand, when it is one
	wide     []columnar.Scratch
}

func (c *comparer) run(out *columnar.Scratch, args []*columnar.Vector) error {
	mask, a, b := out.Bits(), args[0], args[1]
	// Every relation is =, < or > or the inverse of one.
	r := c.relation &^ NullsEqual
	inverse := r&(r-1) != 0
	if inverse {
		r = r.Negate()
	}
	switch max(a.Form, b.Form) {
	case columnar.FormFloat64:
		c.floats(mask, r, a.Float64s(), b.Float64s())
	case columnar.FormString:
		compareStrings(mask, r, a.Strings(), b.Strings())
	case columnar.FormInterval:
		y := b.Intervals()
		for i, x := range a.Intervals() {
			mask.Put(i, r.Holds(x.Span().Compare(y[i].Span())))
		}
	case columnar.FormInt128:
		y := c.wide[1].Wide(b, nil).Int128s()
		for i, x := range c.wide[0].Wide(a, nil).Int128s() {
			mask.Put(i, r.Holds(x.Compare(y[i])))
		}
	default:
		c.integers(mask, r, a, b)
	}
	if inverse {
		mask.Invert()
	}
	if c.relation == Same && (a.Valid != nil || b.Valid != nil) {
		for i := range mask {
			x, y := a.ValidWord(i), b.ValidWord(i)
			mask[i] = mask[i]&x&y | ^(x | y)
		}
	}
	return nil
}

func (c *comparer) integers(mask columnar.Bitmap, r Relation, a, b *columnar.Vector) {
	if c.constant != nil && a.Form != columnar.FormBits {
		switch k := c.constant.Int.Int64(); r {
		case Equal:
			InRange(mask, a, k, k)
		case Less:
			InRange(mask, a, k, math.MaxInt64)
			mask.Invert()
		default:
			InRange(mask, a, math.MinInt64, k)
			mask.Invert()
		}
		return
	}
	if a.Form != b.Form || a.Form == columnar.FormBits {
		a, b = c.wide[0].Widen(a, nil), c.wide[1].Widen(b, nil)
	}
	switch a.Form {
	case columnar.FormInt8:
		compareIntegers[int8](mask, r, a, b)
	case columnar.FormInt16:
		compareIntegers[int16](mask, r, a, b)
	case columnar.FormInt32:
		compareIntegers[int32](mask, r, a, b)
	default:
		compareIntegers[int64](mask, r, a, b)
	}
}

func compareIntegers[T kernel.Int](mask columnar.Bitmap, r Relation, a, b *columnar.Vector) {
	switch x, y := columnar.Values[T](a), columnar.Values[T](b); r {
	case Equal:
		kernel.Equal(mask, x, y)
	case Less:
		kernel.Less(mask, x, y)
	default:
		kernel.Less(mask, y, x)
	}
}

func (c *comparer) floats(mask columnar.Bitmap, r Relation, a, b []float64) {
	if c.constant != nil && math.Abs(c.constant.Float) <= math.MaxFloat64 {
		switch k := c.constant.Float; r {
		case Equal:
			kernel.FloatInRange(mask, a, k, k)
		case Less:
			kernel.FloatInRange(mask, a, math.Inf(-1), math.Nextafter(k, math.Inf(-1)))
		default:
			kernel.FloatInRange(mask, a, math.Inf(-1), k)
			mask.Invert() // which takes in NaN
		}
		return
	}
	var keys [2]*columnar.Vector
	for side, floats := range [2][]float64{a, b} {
		keys[side] = c.wide[side].Reset(columnar.TypeBigInt, columnar.FormInt64, len(floats))
		ints := keys[side].Int64s()
		for i, f := range floats {
			ints[i] = columnar.FloatKey(f)
		}
	}
	compareIntegers[int64](mask, r, keys[0], keys[1])
}

func compareStrings(mask columnar.Bitmap, r Relation, a, b []columnar.String) {
	if r == Greater {
		a, b = b, a
	}
	for w := range mask {
		x := a[64*w : min(64*w+64, len(a))]
		y := b[64*w:][:len(x)]
		var word uint64
		if r == Equal {
			for i := range x {
				word |= uint64(columnar.Count(x[i].Equal(&y[i]))) << (uint(i) & 63)
			}
		} else {
			for i := range x {
				word |= uint64(columnar.Count(x[i].Compare(&y[i]) < 0)) << (uint(i) & 63)
			}
		}
		mask[w] = word
	}
}
