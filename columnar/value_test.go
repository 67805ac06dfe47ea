package columnar_test

import (
	"cmp"
	"math"
	"math/big"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

func TestFloatKeyOrdersAsSQL(t *testing.T) {
	r := columnartest.New(1)
	random := func() float64 {
		magnitude := columnartest.Pick(r, 0, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.NaN(),
			math.Float64frombits(r.Uint64()|0x7FF<<52), math.Float64frombits(r.Uint64()), r.Float64())
		return math.Copysign(magnitude, r.NormFloat64())
	}
	for range 50_000 {
		a, b := random(), random()
		want := cmp.Compare(-b, -a) // cmp puts NaN lowest, so this puts it highest
		if cmp.Compare(columnar.FloatKey(a), columnar.FloatKey(b)) != want || columnar.DoubleValue(a).Compare(columnar.DoubleValue(b)) != want {
			t.Fatalf("%v and %v do not compare as %d", a, b, want)
		}
	}
}

func TestIntervalSpanIsExact(t *testing.T) {
	r := columnartest.New(2)
	for range 5000 {
		v := columnar.Interval{Months: int32(r.Uint32()), Days: int32(r.Uint32()), Micros: int64(r.Uint64())}
		want := big.NewInt(int64(v.Months)*columnar.DaysPerMonth + int64(v.Days))
		want.Mul(want, big.NewInt(columnar.MicrosPerDay)).Add(want, big.NewInt(v.Micros))
		if v.Span().Big().Cmp(want) != 0 {
			t.Fatalf("%+v spans %v, want %v", v, v.Span(), want)
		}
	}
}
