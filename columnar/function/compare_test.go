package function

import (
	"cmp"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
)

// checkComparisons tries every relation on a and b, and on a and b's first value as a constant.
func checkComparisons(t *testing.T, r *rand.Rand, a, b *columnar.Vector, order func(x, y columnar.Value) int) {
	t.Helper()
	var consts []*columnar.Value
	if first := b.Value(0); r.IntN(2) == 0 {
		b, consts = columnar.NewScratch(lastingPool.Lease()).Repeat(first, b.Len), []*columnar.Value{nil, &first}
	} else if r.IntN(2) == 0 {
		b.Valid = columnar.Bitmap{r.Uint64(), r.Uint64(), r.Uint64()}
	}
	if r.IntN(2) == 0 {
		a.Valid = columnar.Bitmap{r.Uint64(), r.Uint64(), r.Uint64()}
	}
	for _, relation := range []Relation{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Same} {
		got, err := applyOverload(Comparison(relation, a.Type), consts, a, b)
		if err != nil {
			t.Fatal(err)
		}
		for i := range a.Len {
			x, y := a.Value(i), b.Value(i)
			c := order(x, y)
			want := [...]bool{Equal: c == 0, NotEqual: c != 0, Less: c < 0, LessOrEqual: c <= 0, Greater: c > 0, GreaterOrEqual: c >= 0, Same: c == 0}[relation]
			if x.Null || y.Null {
				if want = x.Null && y.Null; relation != Same {
					continue
				}
			}
			if got.Bits().Get(i) != want {
				t.Fatalf("%v %s %v in forms %d and %d, constant %t: want %t", x, relation, y, a.Form, b.Form, consts != nil, want)
			}
		}
	}
}

func TestCompareExactsAtEveryWidth(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		typ, n := randomExactType(r), 1+r.IntN(140)
		checkComparisons(t, r, randomExacts(r, typ, n), randomExacts(r, typ, n), func(x, y columnar.Value) int {
			return x.Int.Big().Cmp(y.Int.Big())
		})
	}
}

func TestCompareBooleansAsBitsAndIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	booleans := func(n int) *columnar.Vector {
		scratches := columnar.NewScratches(lastingPool.Lease(), 2)
		v := scratches[0].Reset(columnar.TypeBoolean, columnar.FormBits, n)
		if copy(v.Bits(), columnar.Bitmap{r.Uint64(), r.Uint64(), r.Uint64()}); r.IntN(2) == 0 {
			return v
		}
		return scratches[1].Widen(v, nil)
	}
	for range 200 {
		n := 1 + r.IntN(140)
		checkComparisons(t, r, booleans(n), booleans(n), func(x, y columnar.Value) int { return cmp.Compare(x.Int.Lo, y.Int.Lo) })
	}
}

func checkComparisonsOf(t *testing.T, value func(*rand.Rand) columnar.Value, order func(x, y columnar.Value) int) {
	t.Helper()
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		n := 1 + r.IntN(140)
		values := make([]columnar.Value, 2*n)
		for i := range values {
			values[i] = value(r)
		}
		checkComparisons(t, r, vectorOfValues(values[:n]...), vectorOfValues(values[n:]...), order)
	}
}

func TestCompareFloats(t *testing.T) {
	sizes := []float64{0, math.SmallestNonzeroFloat64, 1, math.Nextafter(1, 2), math.MaxFloat64, math.Inf(1), math.NaN()}
	checkComparisonsOf(t, func(r *rand.Rand) columnar.Value {
		return columnar.DoubleValue(math.Copysign(sizes[r.IntN(len(sizes))], r.NormFloat64()))
	}, func(x, y columnar.Value) int {
		return cmp.Compare(-y.Float, -x.Float) // package cmp has NaN lowest
	})
}

func TestCompareTexts(t *testing.T) {
	checkComparisonsOf(t, func(r *rand.Rand) columnar.Value {
		return columnar.TextValue(strings.Repeat("a", []int{0, 3, 4, 11, 12, 20}[r.IntN(6)]) + []string{"", "\x00", "b", "é"}[r.IntN(4)])
	}, func(x, y columnar.Value) int { return strings.Compare(x.Text, y.Text) })
}

func TestCompareIntervalsByLength(t *testing.T) {
	days := func(v columnar.Value) int64 {
		return int64(30*v.Interval.Months+v.Interval.Days) + v.Interval.Micros/columnar.MicrosPerDay
	}
	checkComparisonsOf(t, func(r *rand.Rand) columnar.Value {
		v := columnar.Interval{Months: r.Int32N(3) - 1, Days: 30 * (r.Int32N(3) - 1), Micros: (r.Int64N(3) - 1) * 30 * columnar.MicrosPerDay}
		return columnar.Value{Type: columnar.TypeInterval, Interval: v}
	}, func(x, y columnar.Value) int { return cmp.Compare(days(x), days(y)) })
}
