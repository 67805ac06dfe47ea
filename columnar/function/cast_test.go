package function

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

func exactFraction(v columnar.Value) *big.Rat {
	return new(big.Rat).SetFrac(v.Int.Big(), columnar.Pow10(int(v.Type.Scale)).Big())
}

func mustCast(t *testing.T, from, to columnar.Type, try bool) *Overload {
	t.Helper()
	o, err := Cast(&Env{}, from, to, try)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestCastBetweenExactsMatchesBigRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		v, to := randomExacts(r, randomExactType(r), 1+r.IntN(4)), randomExactType(r)
		want := func(i int) *big.Int {
			x, _ := new(big.Int).SetString(strings.Replace(exactFraction(v.Value(i)).FloatString(int(to.Scale)), ".", "", 1), 10)
			return x
		}
		checkExacts(t, mustCast(t, v.Type, to, false), []*columnar.Vector{v}, want)
		tried, err := applyOverload(mustCast(t, v.Type, to, true), nil, v)
		for i := range v.Len {
			if err != nil || tried.IsNull(i) == fitsType(want(i), to) || !tried.IsNull(i) && tried.Value(i).Int.Big().Cmp(want(i)) != 0 {
				t.Fatalf("try_cast of %v to %s: %v, %v", v.Value(i), to, tried.Value(i), err)
			}
		}
	}
}

func TestCastToFloatsGivesTheNearest(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		v := randomExacts(r, randomExactType(r), 1+r.IntN(4))
		doubles, _ := applyOverload(mustCast(t, v.Type, columnar.TypeDouble, false), nil, v)
		floats, _ := applyOverload(mustCast(t, v.Type, columnar.TypeFloat, false), nil, v)
		for i := range v.Len {
			double, _ := exactFraction(v.Value(i)).Float64()
			float, _ := exactFraction(v.Value(i)).Float32()
			if doubles.Float64s()[i] != double || floats.Float64s()[i] != float64(float) {
				t.Fatalf("%v: got %g and %g, want %g and %g", v.Value(i), doubles.Float64s()[i], floats.Float64s()[i], double, float)
			}
		}
	}
}

// An infallible cast is also run on the slots of NULLs, which may hold any bits.
func TestInfallibleCastsTakeAnyBits(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	all := types(columnar.Decimal(4, 1), columnar.Decimal(12, 4), columnar.Decimal(38, 10))
	for kind := range columnar.KindUUID + 1 {
		if kind != columnar.KindDecimal {
			all = append(all, columnar.Type{Kind: kind})
		}
	}
	for _, from := range all {
		v := columnar.NewScratch(lastingPool.Lease()).Reset(from, from.Form(), 200)
		for i := 0; i < len(v.Data) && v.Form != columnar.FormString; i++ {
			v.Data[i] = byte(r.Uint32())
		}
		for _, to := range all {
			if _, err := applyOverload(mustCast(t, from, to, true), nil, v); err != nil {
				t.Errorf("try_cast of %s to %s: %v", from, to, err)
			}
			if o, err := Cast(&Env{}, from, to, false); err == nil && o.Is(Infallible) {
				if _, err := applyOverload(o, nil, v); err != nil {
					t.Errorf("cast of %s to %s: %v", from, to, err)
				}
			}
		}
	}
}

func TestWideningCastsOnlyRelabel(t *testing.T) {
	for _, pair := range [][2]columnar.Type{
		{columnar.TypeInteger, columnar.TypeBigInt}, {columnar.TypeBigInt, columnar.TypeHugeInt}, {columnar.TypeFloat, columnar.TypeDouble},
		{columnar.Decimal(9, 2), columnar.Decimal(30, 2)}, {columnar.TypeInteger, columnar.Decimal(12, 0)}, {columnar.TypeNull, columnar.TypeDate},
	} {
		if o := mustCast(t, pair[0], pair[1], false); !o.Is(Relabel | Infallible | Monotonic) {
			t.Errorf("%v has traits %b", pair, o.Traits)
		}
	}
}

func TestCastErrorShowsValueAndType(t *testing.T) {
	for want, v := range map[string]columnar.Value{
		"'twelve' to TINYINT": columnar.TextValue("twelve"), "INTEGER 300 to TINYINT": columnar.IntValue(columnar.TypeInteger, 300),
	} {
		_, err := castValue(&Env{}, v, columnar.TypeTinyInt, false)
		if e := new(sqlerr.Error); !errors.As(err, &e) || e.Kind != sqlerr.Data || !strings.Contains(e.Error(), want) {
			t.Errorf("got %v, want a data error with %q", err, want)
		}
	}
}

func TestParseType(t *testing.T) {
	for _, c := range []struct {
		name      string
		modifiers []int
		want      string
	}{
		{"int8", nil, "BIGINT"}, {"double precision", nil, "DOUBLE"}, {"real", nil, "FLOAT"}, {"float", []int{25}, "DOUBLE"},
		{"numeric", nil, "DECIMAL(18,3)"}, {"decimal", []int{5}, "DECIMAL(5,0)"}, {"character varying", []int{3}, "VARCHAR"},
		{"decimal", []int{3, 4}, "a scale no greater"}, {"uinteger", nil, "UINTEGER is not supported"}, {"int[]", nil, "INT[] is not supported"},
		{"timestamp", []int{3}, "TIMESTAMP(3) is not supported"}, {"date", []int{1}, "too many numbers"}, {"intger", nil, `no type "intger"`},
	} {
		got, err := ParseType(c.name, c.modifiers)
		if err == nil && got.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%v: got %s, %v; want %s", c.name, c.modifiers, got, err, c.want)
		}
	}
}
