package columnar_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// wrap returns the low 128 bits of x, and whether they are all of it.
func wrap(x *big.Int) (columnar.Int128, bool) {
	ones := new(big.Int).SetUint64(math.MaxUint64)
	high := new(big.Int).Rsh(x, 64)
	return columnar.Int128{Lo: new(big.Int).And(x, ones).Uint64(), Hi: int64(new(big.Int).And(high, ones).Uint64())}, high.IsInt64()
}

// randomInt128 returns numbers of every length, and often one beside a sum of two powers of two.
func randomInt128(r columnartest.Random) (columnar.Int128, *big.Int) {
	power := func() *big.Int {
		return new(big.Int).Lsh(big.NewInt(1), columnartest.Pick(r, 0, 63, 64, 127, r.UintN(128)))
	}
	x := power()
	switch r.IntN(3) {
	case 0:
		x.SetUint64(r.Uint64()).Lsh(x, 64).Add(x, new(big.Int).SetUint64(r.Uint64())).Rsh(x, r.UintN(128))
	case 1:
		x.Add(x, new(big.Int).Rsh(x, columnartest.Pick(r, 53, 54, r.UintN(128))))
	}
	if x.Add(x, big.NewInt(r.Int64N(3)-1)); r.IntN(2) == 0 {
		x.Neg(x)
	}
	a, _ := wrap(x)
	return a, a.Big()
}

func TestInt128Arithmetic(t *testing.T) {
	r := columnartest.New(1)
	for range 100_000 {
		a, x := randomInt128(r)
		b, y := randomInt128(r)
		check := func(name string, exact *big.Int, got columnar.Int128) {
			if want, _ := wrap(exact); got != want {
				t.Fatalf("%s of %v and %v is %v, want %v", name, x, y, got, want)
			}
		}
		checked := func(name string, exact *big.Int, op func(columnar.Int128) (columnar.Int128, bool)) {
			got, fits := op(b)
			if _, want := wrap(exact); fits != want {
				t.Fatalf("%s of %v and %v fits: %v", name, x, y, fits)
			} else if fits {
				check(name, exact, got)
			}
		}
		var z big.Int
		check("Big", x, a)
		check("Add", z.Add(x, y), a.Add(b))
		check("Sub", z.Sub(x, y), a.Sub(b))
		check("Neg", z.Neg(x), a.Neg())
		check("Abs", z.Abs(x), a.Abs())
		check("Mul64", z.Mul(big.NewInt(a.Int64()), big.NewInt(b.Int64())), columnar.Mul64(a.Int64(), b.Int64()))
		checked("AddChecked", z.Add(x, y), a.AddChecked)
		checked("SubChecked", z.Sub(x, y), a.SubChecked)
		checked("MulChecked", z.Mul(x, y), a.MulChecked)
		if y.Sign() != 0 {
			quo, rem := a.QuoRem(b)
			check("Quo", z.Quo(x, y), quo)
			check("Rem", z.Rem(x, y), rem)
		}
		if a.Compare(b) != x.Cmp(y) || a.Less(b) != (x.Cmp(y) < 0) {
			t.Fatalf("%v and %v compare wrongly", x, y)
		}
	}
}

func TestInt128Conversions(t *testing.T) {
	r := columnartest.New(2)
	for range 100_000 {
		a, x := randomInt128(r)
		if want, _ := new(big.Float).SetInt(x).Float64(); a.Float64() != want {
			t.Fatalf("%v is the float %v, want %v", x, a.Float64(), want)
		}
		nearest, _ := new(big.Float).SetInt(x).Int64()
		if a.IsInt64() != x.IsInt64() || a.Clamp64() != nearest || x.IsInt64() && columnar.Wide(x.Int64()) != a {
			t.Fatalf("%v fits 64 bits: %v, and clamps to %d", x, a.IsInt64(), a.Clamp64())
		}
	}
	for n := range columnar.MaxPrecision + 1 {
		if want := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil); columnar.Pow10(n).String() != want.String() {
			t.Errorf("10^%d is %v", n, columnar.Pow10(n))
		}
	}
}
