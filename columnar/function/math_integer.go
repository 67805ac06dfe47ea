package function

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
)

func integerFunctions() []Scalar {
	big, huge, integer := columnar.TypeBigInt, columnar.TypeHugeInt, columnar.TypeInteger
	ofPair := func(name string, f func(a, b columnar.Int128) (columnar.Int128, bool)) []Overload {
		k := checkedPairs(name, f)
		return []Overload{mayFail(k, big, big, big), mayFail(k, huge, huge, huge)}
	}
	return []Scalar{
		{Name: "gcd", Aliases: []string{"greatest_common_divisor"}, Usage: "gcd(x, y)", Doc: "The greatest common divisor.", Overloads: ofPair("gcd", commonDivisor)},
		{Name: "lcm", Aliases: []string{"least_common_multiple"}, Usage: "lcm(x, y)", Doc: "The least common multiple.", Overloads: ofPair("lcm", commonMultiple)},
		{Name: "factorial", Usage: "factorial(n)", Doc: "The product of 1 to n.", Overloads: []Overload{mayFail(unaryChecked(factorial), huge, integer)}},
		{
			Name: "binom", Usage: "binom(n, k)", Doc: "The number of ways to choose k of n things.",
			Overloads: []Overload{mayFail(binaryChecked(binomial), huge, integer, integer)},
		},
	}
}

// checkedPairs makes a Kernel of a function on two integers of either form, which reports
// whether its result fits 128 bits.
func checkedPairs(name string, f func(a, b columnar.Int128) (columnar.Int128, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		_, hi := out.Type.Limits()
		for i := range out.Len {
			a, b := exactAt(args[0], i), exactAt(args[1], i)
			result, fits := f(a, b)
			if !fits || hi.Less(result) {
				return badArgument("overflow: the %s of %s and %s does not fit %s", name, a, b, out.Type)
			}
			putExact(out, i, result)
		}
		return nil
	}
}

func commonDivisor(a, b columnar.Int128) (columnar.Int128, bool) {
	for b != (columnar.Int128{}) {
		_, rest := a.QuoRem(b)
		a, b = b, rest
	}
	return a.Abs(), a.Abs().Hi >= 0
}

func commonMultiple(a, b columnar.Int128) (columnar.Int128, bool) {
	if zero := (columnar.Int128{}); a == zero || b == zero {
		return zero, true
	}
	divisor, _ := commonDivisor(a, b)
	b, _ = b.QuoRem(divisor)
	multiple, fits := a.MulChecked(b)
	return multiple.Abs(), fits && multiple.Abs().Hi >= 0
}

func factorial(n int64) (columnar.Int128, error) {
	product, fits := columnar.Wide(1), n >= 0
	for i := int64(2); fits && i <= n; i++ {
		product, fits = product.MulChecked(columnar.Wide(i))
	}
	if !fits {
		return product, badArgument("factorial takes 0 to 33, not %d", n)
	}
	return product, nil
}

func binomial(n, k int64) (columnar.Int128, error) {
	if n < 0 || k < 0 {
		return columnar.Int128{}, badArgument("binom(%d, %d) is not defined for negative numbers", n, k)
	}
	ways := columnar.Wide(int64(columnar.Count(k <= n)))
	for i := int64(1); i <= min(k, n-k); i++ {
		// Dividing first keeps every step within the final result.
		shared, _ := commonDivisor(ways, columnar.Wide(i))
		ways, _ = ways.QuoRem(shared)
		var fits bool
		if ways, fits = ways.MulChecked(columnar.Wide((n - i + 1) / (i / shared.Int64()))); !fits {
			return ways, badArgument("overflow: binom(%d, %d) does not fit HUGEINT", n, k)
		}
	}
	return ways, nil
}

// As with the arithmetic operators, each array length gets a loop of its own.
type (
	opBitAnd [1]byte
	opBitOr  [2]byte
	opBitXor [3]byte
)

func bitFunctions() []Scalar {
	return []Scalar{
		{Name: "&", Usage: "x & y", Doc: "The bits set in both integers.", Resolve: ofIntegers(2, Infallible, bitwiseKernel[opBitAnd])},
		{Name: "|", Usage: "x | y", Doc: "The bits set in either integer.", Resolve: ofIntegers(2, Infallible, bitwiseKernel[opBitOr])},
		{Name: "xor", Usage: "xor(x, y)", Doc: "The bits set in just one of two integers.", Resolve: ofIntegers(2, Infallible, bitwiseKernel[opBitXor])},
		{Name: "~", Usage: "~x", Doc: "An integer with every bit flipped.", Resolve: ofIntegers(1, Infallible, complementKernel)},
		{Name: "<<", Usage: "x << n", Doc: "Shifts left. Overflow and negative operands are errors.", Resolve: ofIntegers(2, 0, shiftLeftKernel)},
		{Name: ">>", Usage: "x >> n", Doc: "Shifts right, keeping the sign. It is 0 unless n is from 0 to below the type's width.", Resolve: ofIntegers(2, Infallible, shiftRightKernel)},
		{
			Name: "bit_count", Usage: "bit_count(x)", Doc: "The number of bits set in an integer.",
			Resolve: func(env *Env, args []Arg) (*Overload, error) {
				o, err := ofIntegers(1, Infallible, bitCountKernel)(env, args)
				if o != nil {
					// All 128 bits of a HUGEINT are one more than a TINYINT can count.
					if o.Result = columnar.TypeTinyInt; o.Params[0] == columnar.TypeHugeInt {
						o.Result = columnar.TypeSmallInt
					}
				}
				return o, err
			},
		},
	}
}

// ofIntegers resolves a function of n integers to their common type.
func ofIntegers(n int, traits Traits, k Kernel) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		t, ok := Common(args...)
		if t = orElse(t, columnar.TypeBigInt); !ok || len(args) != n || !t.IsInteger() || !CanCoerce(args[0], t) || !CanCoerce(args[n-1], t) {
			return nil, nil
		}
		return &Overload{Params: types(t, t)[:n], Result: t, Traits: traits, Kernel: k}, nil
	}
}

func integerBits(t columnar.Type) int64 { return 8 << (t.Kind - columnar.KindTinyInt) }

// integerWords serves the operators that treat all bits alike, in either form.
func integerWords(v *columnar.Vector) []uint64 {
	return columnar.Reinterpret[uint64](v.Data[:v.Form.Size(v.Len)])
}

func bitwiseKernel[O opBitAnd | opBitOr | opBitXor](out *columnar.Scratch, args []*columnar.Vector) error {
	var op O
	result := integerWords(&out.Vector)
	a, b := integerWords(args[0])[:len(result)], integerWords(args[1])[:len(result)]
	for i := range result {
		switch len(op) {
		case len(opBitAnd{}):
			result[i] = a[i] & b[i]
		case len(opBitOr{}):
			result[i] = a[i] | b[i]
		default:
			result[i] = a[i] ^ b[i]
		}
	}
	return nil
}

func complementKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	result := integerWords(&out.Vector)
	for i, x := range integerWords(args[0]) {
		result[i] = ^x
	}
	return nil
}

func bitCountKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	result, words := out.Int64s(), integerWords(args[0])
	own := uint64(1)<<integerBits(args[0].Type) - 1
	for i := range result {
		if args[0].Form == columnar.FormInt128 {
			result[i] = int64(bits.OnesCount64(words[2*i]) + bits.OnesCount64(words[2*i+1]))
		} else {
			result[i] = int64(bits.OnesCount64(words[i] & own))
		}
	}
	return nil
}

func shiftLeftKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	width := integerBits(out.Type)
	for i := range out.Len {
		x, n := exactAt(args[0], i), exactAt(args[1], i).Clamp64()
		used := int64(bits.Len64(x.Lo))
		if x.Hi != 0 {
			used = 64 + int64(bits.Len64(uint64(x.Hi)))
		}
		switch {
		case x.Hi < 0 || n < 0:
			return badArgument("%s << %d has a negative operand", x, n)
		case used > 0 && n >= width-used:
			return badArgument("overflow: %s << %d does not fit %s; cast to a wider type", x, n, out.Type)
		case n >= 64:
			x = columnar.Int128{Hi: int64(x.Lo << (n - 64))}
		default:
			x = columnar.Int128{Lo: x.Lo << n, Hi: x.Hi<<n | int64(x.Lo>>(64-n))}
		}
		putExact(out, i, x)
	}
	return nil
}

func shiftRightKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	width := uint64(integerBits(out.Type))
	if out.Form == columnar.FormInt64 {
		result, shifts := out.Int64s(), args[1].Int64s()
		for i, x := range args[0].Int64s() {
			result[i] = x >> (shifts[i] & 63) * int64(columnar.Count(uint64(shifts[i]) < width))
		}
		return nil
	}
	result, shifts := out.Int128s(), args[1].Int128s()
	for i, x := range args[0].Int128s() {
		switch n := uint64(shifts[i].Clamp64()); {
		case n >= width:
			result[i] = columnar.Int128{}
		case n >= 64:
			result[i] = columnar.Wide(x.Hi >> (n - 64))
		default:
			result[i] = columnar.Int128{Lo: x.Lo>>n | uint64(x.Hi)<<(64-n), Hi: x.Hi >> n}
		}
	}
	return nil
}
