package function

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

func TestPowersRoundOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	const trials = 5000
	misses := 0
	for range trials {
		x, n := (rng.Float64()-0.5)*40, rng.IntN(40)
		exact := big.NewRat(1, 1)
		for range n {
			exact.Mul(exact, new(big.Rat).SetFloat64(x))
		}
		want, _ := exact.Float64()
		got := precisePow(x, float64(n))
		if misses += columnar.Count(got != want); math.Nextafter(got, want) != want {
			t.Fatalf("pow(%v, %d) = %v, want %v", x, n, got, want)
		}
	}
	if misses > trials/100 {
		t.Errorf("%d of %d powers are one place off", misses, trials)
	}
	for n := -300; n <= 300; n++ {
		if ten, two := preciseLog10(math.Pow10(n)), preciseLog2(math.Ldexp(1, n)); ten != float64(n) || two != float64(n) {
			t.Errorf("the logarithms of 10^%d and 2^%d are %v and %v", n, n, ten, two)
		}
	}
}

// The last digit of these depends on the platform's library, in DuckDB too.
func TestRealFunctionsAreClose(t *testing.T) {
	for name, want := range map[string]float64{
		"sqrt": 0.8366600265340756, "cbrt": 0.8879040017426008, "exp": 2.0137527074704766, "ln": -0.35667494393873245,
		"log2": -0.5145731728297583, "log10": -0.1549019599857432, "log": -0.1549019599857432, "sin": 0.644217687237691,
		"cos": 0.7648421872844885, "tan": 0.8422883804630794, "cot": 1.1872418321266793, "asin": 0.775397496610753,
		"acos": 0.7953988301841436, "atan": 0.6107259643892086, "sinh": 0.7585837018395334, "cosh": 1.255169005630943,
		"tanh": 0.6043677771171636, "asinh": 0.6526665660823557, "atanh": 0.8673005276940531, "gamma": 1.298055332647558,
		"lgamma": 0.2608672465316666,
	} {
		run, _ := openCall(t, name, 1, columnar.DoubleValue(0.7))
		if out, err := run(); err != nil || !(math.Abs(out.Value(0).Float/want-1) < 1e-14) {
			t.Errorf("%s(0.7) = %v, %v; want %v", name, out.Value(0).Float, err, want)
		}
	}
}

// The 64-bit loop, the 128-bit one and the one for floats must agree where all are exact.
func TestRoundingAgreesAcrossForms(t *testing.T) {
	for _, name := range []string{"round", "round_even", "trunc", "floor", "ceil"} {
		for hundredths := int64(-400); hundredths <= 400; hundredths += 25 {
			run, _ := openCall(t, name, 1, columnar.DoubleValue(float64(hundredths)/100))
			out, err := run()
			if err != nil {
				t.Fatal(err)
			}
			want := literal.Format(columnar.IntValue(columnar.TypeBigInt, int64(out.Value(0).Float)))
			for _, precision := range []int{5, 30} {
				checkRows(t, name, 1, func(int) string { return want }, columnar.IntValue(columnar.Decimal(precision, 2), hundredths))
			}
		}
	}
}
