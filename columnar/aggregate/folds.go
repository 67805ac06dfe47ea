package aggregate

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

func folds() []Function {
	return []Function{
		{Name: "bool_and", Aliases: []string{"every"}, Usage: "bool_and(condition)", Doc: "Whether the condition holds in every row.", Resolve: ofCondition(resolveExtreme[lowest])},
		{Name: "bool_or", Usage: "bool_or(condition)", Doc: "Whether the condition holds in any row.", Resolve: ofCondition(resolveExtreme[highest])},
		{
			Name: "count_if", Aliases: []string{"countif"}, Usage: "count_if(condition)",
			Doc: "The number of rows in which the condition holds; NULL if it is known in none.", Resolve: ofCondition(resolveSum),
		},
		{Name: "bit_and", Usage: "bit_and(x)", Doc: "The bits set in every integer.", Resolve: resolveBits[bitsInAll](^uint64(0), IgnoresDuplicates)},
		{Name: "bit_or", Usage: "bit_or(x)", Doc: "The bits set in any integer.", Resolve: resolveBits[bitsInAny](0, IgnoresDuplicates)},
		{Name: "bit_xor", Usage: "bit_xor(x)", Doc: "The bits set in an odd number of the integers.", Resolve: resolveBits[bitsInOdd](0, 0)},
		{Name: "product", Usage: "product(x)", Doc: "The product, as a DOUBLE.", Resolve: resolveProduct},
	}
}

func ofCondition(resolve func([]function.Arg) (*Overload, error)) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if !allAre(args, 1, columnar.TypeBoolean) {
			return nil, nil
		}
		return resolve([]function.Arg{{Type: columnar.TypeBoolean}})
	}
}

// Each array length gets a loop of its own.
type (
	bitsInAll [1]byte
	bitsInAny [2]byte
	bitsInOdd [3]byte
)

type bitOperator interface {
	bitsInAll | bitsInAny | bitsInOdd
}

func resolveBits[O bitOperator](empty uint64, traits Traits) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if !allAre(args, 1, columnar.TypeHugeInt) {
			return nil, nil
		}
		t := args[0].Type
		if !t.IsInteger() {
			t = columnar.TypeBigInt
		}
		return &Overload{
			Params: types(t), Result: t, Traits: traits, State: types(t),
			New: func(mem *columnar.Lease) Accumulator {
				return &bitFold[O]{typ: t, width: t.Form().Size(1) / 8, empty: empty, wide: columnar.NewScratch(mem)}
			},
		}, nil
	}
}

type bitFold[O bitOperator] struct {
	typ   columnar.Type
	width int // words for each group
	empty uint64
	words []uint64
	wide  *columnar.Scratch
}

func (b *bitFold[O]) Resize(groups int) {
	b.words = resized(b.wide.Lease(), b.words, groups*b.width, b.empty)
}

func (b *bitFold[O]) Update(groups []int32, args []*columnar.Vector) error {
	var op O
	values := columnar.Reinterpret[uint64](b.wide.Full(args[0], nil).Data)
	for part := range b.width {
		for i, g := range groups {
			word, x := &b.words[int(g)*b.width+part], values[i*b.width+part]
			switch len(op) {
			case len(bitsInAll{}):
				*word &= x
			case len(bitsInAny{}):
				*word |= x
			default:
				*word ^= x
			}
		}
	}
	return nil
}

func (b *bitFold[O]) Merge(groups []int32, states []*columnar.Vector) error {
	return b.Update(groups, states)
}

func (b *bitFold[O]) Export(out []columnar.Scratch, from, n int) error {
	return b.Result(&out[0], from, n)
}

func (b *bitFold[O]) Result(out *columnar.Scratch, from, n int) error {
	copy(columnar.Reinterpret[uint64](out.Reset(b.typ, b.typ.Form(), n).Data), b.words[from*b.width:])
	return nil
}

func resolveProduct(args []function.Arg) (*Overload, error) {
	t := columnar.TypeDouble
	if !allAre(args, 1, t) {
		return nil, nil
	}
	return &Overload{
		Params: types(t), Result: t, State: types(t),
		New: func(mem *columnar.Lease) Accumulator { return &product{perGroup[float64]{mem: mem, typ: t, empty: 1}} },
	}, nil
}

type product struct{ perGroup[float64] }

func (p *product) Update(groups []int32, args []*columnar.Vector) error {
	for i, x := range args[0].Float64s() {
		p.values[groups[i]] *= x
	}
	return nil
}

func (p *product) Merge(groups []int32, states []*columnar.Vector) error {
	return p.Update(groups, states)
}
