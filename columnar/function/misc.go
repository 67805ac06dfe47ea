package function

import (
	"cmp"
	encoding "encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

func miscFunctions() []Scalar {
	changing := func(k Kernel, result columnar.Type) []Overload {
		return []Overload{{Result: result, Traits: Volatile | Infallible, Kernel: k}}
	}
	return []Scalar{
		{Name: "greatest", Usage: "greatest(x, ...)", Doc: "The greatest of the values that are not NULL.", Resolve: resolveExtremum(1)},
		{Name: "least", Usage: "least(x, ...)", Doc: "The least of the values that are not NULL.", Resolve: resolveExtremum(-1)},
		{
			Name: "random", Aliases: []string{"rand"}, Usage: "random()", Doc: "A random number from 0 up to 1.",
			Overloads: changing(rowValue(func(*argRow) float64 { return rand.Float64() }), columnar.TypeDouble),
		},
		{
			Name: "uuid", Aliases: []string{"gen_random_uuid", "uuidv4"}, Usage: "uuid()", Doc: "A random UUID.",
			Overloads: changing(rowValue(func(*argRow) columnar.Int128 { return newUUID(4, rand.Uint64()) }), columnar.TypeUUID),
		},
		{
			Name: "uuidv7", Usage: "uuidv7()", Doc: "A random UUID that begins with the time, in milliseconds.",
			Overloads: changing(rowValue(func(*argRow) columnar.Int128 {
				return newUUID(7, uint64(time.Now().UnixMilli())<<16|rand.Uint64()>>48)
			}), columnar.TypeUUID),
		},
		{Name: "typeof", Usage: "typeof(x)", Doc: "The name of the type of x.", Resolve: ofOneArgument(typeNameOverload)},
		{
			Name: "error", Usage: "error(message)", Doc: "Fails the statement with a message.",
			Overloads: []Overload{{
				Params: types(columnar.TypeVarchar), Result: columnar.TypeNull, Traits: Volatile,
				Kernel: func(_ *columnar.Scratch, args []*columnar.Vector) error {
					return badArgument("%s", args[0].Value(0).Text)
				},
			}},
		},
	}
}

// newUUID completes a first half with the version, the variant and random bits.
func newUUID(version, firstHalf uint64) columnar.Int128 {
	var b [16]byte
	encoding.BigEndian.PutUint64(b[:], firstHalf&^0xF000|version<<12)
	encoding.BigEndian.PutUint64(b[8:], 1<<63|rand.Uint64()>>2)
	return literal.UUIDFromBytes(b)
}

func typeNameOverload(t columnar.Type) *Overload {
	name := t.String()
	if t == columnar.TypeNull {
		name = `"NULL"`
	}
	return &Overload{
		Params: types(t), Result: columnar.TypeVarchar, Traits: Infallible | SeesNulls | AnyWidth,
		Kernel: func(out *columnar.Scratch, _ []*columnar.Vector) error {
			out.Repeat(columnar.TextValue(name), out.Len)
			return nil
		},
	}
}

// resolveExtremum is for the function whose result compares with the other values as order.
func resolveExtremum(order int) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		t, ok := Common(args...)
		if !ok || len(args) == 0 {
			return nil, nil
		}
		return &Overload{
			Params: slices.Repeat(types(t), len(args)), Result: t, Traits: Infallible | SeesNulls,
			Open: func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
				integers := columnar.NewScratch(mem)
				return func(out *columnar.Scratch, args []*columnar.Vector) error {
					if t != columnar.TypeBoolean {
						extremum(out, args, order)
						return nil
					}
					integers.Reset(t, columnar.FormInt64, out.Len)
					extremum(integers, args, order)
					Truth(out.Bits(), &integers.Vector)
					out.Valid = integers.Valid
					return nil
				}, nil
			},
		}, nil
	}
}

func extremum(out *columnar.Scratch, args []*columnar.Vector, order int) {
	copy(out.Data, args[0].Data)
	out.Valid = args[0].Valid
	for _, v := range args[1:] {
		switch out.Form {
		case columnar.FormInt64:
			if out.Valid == nil && v.Valid == nil {
				keepExtremeIntegers(out.Int64s(), v.Int64s(), order)
			} else {
				keepExtreme(out, v, order, cmp.Compare[int64])
			}
		case columnar.FormFloat64:
			keepExtreme(out, v, order, func(a, b float64) int { return cmp.Compare(columnar.FloatKey(a), columnar.FloatKey(b)) })
		case columnar.FormInt128:
			keepExtreme(out, v, order, columnar.Int128.Compare)
		case columnar.FormString:
			keepExtreme(out, v, order, func(a, b columnar.String) int { return a.Compare(&b) })
		default:
			keepExtreme(out, v, order, func(a, b columnar.Interval) int { return a.Span().Compare(b.Span()) })
		}
	}
}

func keepExtremeIntegers(best, values []int64, order int) {
	flip := int64(order >> 1) // flipping every bit reverses the order
	for i, x := range values[:len(best)] {
		best[i] = max(best[i]^flip, x^flip) ^ flip
	}
}

func keepExtreme[T columnar.Element](out *columnar.Scratch, v *columnar.Vector, order int, compare func(a, b T) int) {
	best := columnar.Values[T](&out.Vector)
	for i, x := range columnar.Values[T](v) {
		if !v.IsNull(i) && (out.IsNull(i) || compare(x, best[i]) == order) {
			best[i] = x
		}
	}
	if out.Valid != nil {
		for w := range out.Nullable() {
			out.Valid[w] |= v.ValidWord(w)
		}
		out.DropFullValidity()
	}
}
