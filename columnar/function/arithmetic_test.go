package function

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

func randomExactType(r *rand.Rand) columnar.Type {
	if kind := columnar.KindTinyInt + columnar.Kind(r.IntN(9)); kind < columnar.KindDecimal {
		return columnar.Type{Kind: kind}
	}
	precision := 1 + r.IntN(columnar.MaxPrecision)
	return columnar.Decimal(precision, r.IntN(precision+1))
}

func int128OfBig(x *big.Int) columnar.Int128 {
	return columnar.Int128{Hi: new(big.Int).Rsh(x, 64).Int64(), Lo: new(big.Int).And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()}
}

// randomExacts is n values of t with up to a random number of bits, often at the very edge,
// in any form that holds them.
func randomExacts(r *rand.Rand, t columnar.Type, n int) *columnar.Vector {
	lo, hi := t.Limits()
	bits := []int{r.IntN(8), 7, 15, 31, 32, 63, r.IntN(64), r.IntN(128), 127}[r.IntN(9)]
	edge := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	positive, constant := r.IntN(3) == 0, r.IntN(4) == 0
	values := make([]columnar.Int128, n)
	for i := range values {
		x := columnar.Int128{Lo: r.Uint64(), Hi: r.Int64()}.Big()
		if x.Mod(x, edge); r.IntN(6) == 0 {
			x.Sub(edge, big.NewInt(1))
		}
		if !positive && r.IntN(2) == 0 {
			x.Not(x)
		}
		switch values[i] = int128OfBig(x); {
		case constant && i > 0:
			values[i] = values[0]
		case values[i].Less(lo):
			values[i] = lo
		case hi.Less(values[i]):
			values[i] = hi
		}
	}
	return inRandomForm(r, t, values)
}

func inRandomForm(r *rand.Rand, t columnar.Type, values []columnar.Int128) *columnar.Vector {
	ints, fit := make([]int64, len(values)), true
	for i, x := range values {
		ints[i], fit = x.Int64(), fit && x.IsInt64()
	}
	lo, hi := kernel.MinMax(ints)
	form := columnar.FormInt8
	for form < columnar.FormInt64 && max(hi, ^lo)>>(8*form.Size(1)-1) != 0 {
		form++
	}
	if form = min(form+columnar.Form(r.IntN(3)), t.Form()); !fit {
		form = columnar.FormInt128
	}
	v := columnar.NewScratch(lastingPool.Lease()).Reset(t, form, len(values))
	switch form {
	case columnar.FormInt8:
		kernel.Narrow(columnar.Values[int8](v), ints)
	case columnar.FormInt16:
		kernel.Narrow(columnar.Values[int16](v), ints)
	case columnar.FormInt32:
		kernel.Narrow(columnar.Values[int32](v), ints)
	case columnar.FormInt64:
		copy(v.Int64s(), ints)
	default:
		copy(v.Int128s(), values)
		return v
	}
	v.Range = columnar.Range{Min: lo, Max: hi, Known: r.IntN(2) == 0}
	return v
}

func fitsType(x *big.Int, t columnar.Type) bool {
	lo, hi := t.Limits()
	return x != nil && x.Cmp(lo.Big()) >= 0 && x.Cmp(hi.Big()) <= 0
}

// checkExacts demands an error if a wanted value is nil or does not fit, and else those values within the stated range.
func checkExacts(t *testing.T, o *Overload, args []*columnar.Vector, want func(row int) *big.Int) {
	t.Helper()
	got, err := applyOverload(o, nil, args...)
	fails := false
	for i := range args[0].Len {
		fails = fails || !fitsType(want(i), o.Result)
	}
	if fails != (err != nil) || fails && o.Is(Infallible) {
		t.Fatalf("%s%v to %s: error %v, want one: %t", o.Name, o.Params, o.Result, err, fails)
	}
	for i := 0; i < args[0].Len && !fails; i++ {
		x := got.Value(i).Int
		if x.Big().Cmp(want(i)) != 0 || got.Range.Known && !columnar.Between(x.Int64(), x.Int64()).Within(got.Range) {
			t.Fatalf("%s%v of %v: got %v in %v, want %v", o.Name, o.Params, args[0].Value(i).Int, x, got.Range, want(i))
		}
	}
}

func TestExactArithmeticMatchesBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, op := range []struct {
		name string
		of   func(z, a, b *big.Int) *big.Int
	}{{"+", (*big.Int).Add}, {"-", (*big.Int).Sub}, {"*", (*big.Int).Mul}, {"//", (*big.Int).Quo}, {"%", (*big.Int).Rem}} {
		for range 3000 {
			o, err := Resolve(&Env{}, op.name, []Arg{{Type: randomExactType(r)}, {Type: randomExactType(r)}})
			if err != nil || o.Result.IsFloat() {
				continue // a product with too many places, or a quotient of decimals
			}
			n := []int{1, 1, 3, 70}[r.IntN(4)]
			a, b := randomExacts(r, o.Params[0], n), randomExacts(r, o.Params[1], n)
			checkExacts(t, o, []*columnar.Vector{a, b}, func(i int) *big.Int {
				y := b.Value(i).Int.Big()
				if y.Sign() == 0 && (op.name == "//" || op.name == "%") {
					return nil
				}
				return op.of(new(big.Int), a.Value(i).Int.Big(), y)
			})
		}
	}
}

func TestNegationMatchesBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		v := randomExacts(r, randomExactType(r), 1+r.IntN(4))
		o, err := Resolve(&Env{}, "-", []Arg{{Type: v.Type}})
		if err != nil {
			t.Fatal(err)
		}
		checkExacts(t, o, []*columnar.Vector{v}, func(i int) *big.Int { return new(big.Int).Neg(v.Value(i).Int.Big()) })
	}
}

func TestDivisionIgnoresZeroUnderNull(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	a := inRandomForm(r, columnar.TypeBigInt, []columnar.Int128{columnar.Wide(6), columnar.Wide(7)})
	b := inRandomForm(r, columnar.TypeBigInt, []columnar.Int128{columnar.Wide(3), {}})
	b.Valid, b.Range = columnar.Bitmap{1}, columnar.Between(3, 3)
	o := exactOperator[opDivide](a.Type, b.Type, a.Type)
	// An error is allowed, since the evaluator then tries again without the NULLs. A panic is not.
	if got, err := applyOverload(o, nil, a, b); err == nil && got.Value(0).Int != columnar.Wide(2) {
		t.Errorf("6 // 3 = %v", got.Value(0).Int)
	}
}

func TestFloatArithmeticRoundsToItsType(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		a, b := math.Float32frombits(r.Uint32()), float32(r.NormFloat64())
		x, y := float64(a), float64(b)
		for name, want := range map[string][2]float64{
			"+": {float64(a + b), x + y}, "-": {float64(a - b), x - y}, "*": {float64(a * b), x * y}, "/": {float64(a / b), x / y},
		} {
			for i, typ := range types(columnar.TypeFloat, columnar.TypeDouble) {
				o, err := Resolve(&Env{}, name, []Arg{{Type: typ}, {Type: typ}})
				if err != nil {
					t.Fatal(err)
				}
				got, err := applyToValues(o, false, columnar.Value{Type: typ, Float: x}, columnar.Value{Type: typ, Float: y})
				if err != nil || columnar.FloatKey(got.Float) != columnar.FloatKey(want[i]) {
					t.Fatalf("%s %g %s %g = %g, %v; want %g", typ, x, name, y, got.Float, err, want[i])
				}
			}
		}
	}
}
