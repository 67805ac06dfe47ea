package function

import (
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

func TestGreatestAndLeastSkipNulls(t *testing.T) {
	const rows = 150
	rng, mem := rand.New(rand.NewPCG(13, 14)), pooledLease(t)
	for _, typ := range types(columnar.TypeBoolean, columnar.TypeBigInt, columnar.TypeHugeInt, columnar.TypeDouble, columnar.TypeVarchar, columnar.TypeInterval) {
		for _, nullShare := range [][]float64{{0, 0, 0}, {0.5, 0.5, 0.5}, {0, 0.5}, {0.5, 0}, {1}} {
			var columns []columnOrConstant
			for _, share := range nullShare {
				b, one := columnar.NewBuilder(typ, mem, nil), columnar.NewScratch(mem)
				for range rows {
					n := rng.Int64N(9) - 4
					v := columnar.Value{
						Type: typ, Null: rng.Float64() < share, Int: columnar.Wide(n), Float: math.Sqrt(float64(n + 3)),
						Text: randomText(rng, "ab", 6), Interval: columnar.Interval{Months: int32(n), Days: int32(7 * (n % 3))},
					}
					if typ == columnar.TypeBoolean {
						v.Int = columnar.Wide(n & 1)
					}
					b.Append(one.Repeat(v, 1), nil)
				}
				columns = append(columns, b.Vector())
			}
			for name, order := range map[string]int{"greatest": 1, "least": -1} {
				checkRows(t, name, rows, func(i int) string {
					best := columnar.NullValue(typ)
					for _, column := range columns {
						if v := column.(*columnar.Vector).Value(i); !v.Null && (best.Null || v.Compare(best) == order) {
							best = v
						}
					}
					return literal.Format(best)
				}, columns...)
			}
		}
	}
}

func TestVolatileValuesDiffer(t *testing.T) {
	const rows = 200
	for name, shape := range map[string]string{"random": `^0\.|e-`, "uuid": `^.{14}4...-[89ab]`, "uuidv7": `^.{14}7...-[89ab]`} {
		run, o := openCall(t, name, rows)
		out, err := run()
		if err != nil || !o.Is(Volatile) {
			t.Fatal(name, err, o.Traits)
		}
		seen, re := map[string]bool{}, regexp.MustCompile(shape)
		for i := range rows {
			s := literal.Format(out.Value(i))
			if seen[s] || !re.MatchString(s) {
				t.Fatalf("%s gave %s, twice or in the wrong shape", name, s)
			}
			seen[s] = true
		}
	}
}

func TestHashDependsOnValuesAlone(t *testing.T) {
	hash := func(operands ...columnOrConstant) columnar.Int128 {
		run, _ := openCall(t, "hash", 1, operands...)
		out, err := run()
		if err != nil || out.Value(0).Null {
			t.Fatal(operands, err)
		}
		return out.Value(0).Int
	}
	narrow, wide := columnar.IntValue(columnar.TypeInteger, -5), columnar.IntValue(columnar.TypeHugeInt, -5)
	if hash(narrow) != hash(wide) || hash(columnar.DoubleValue(0)) != hash(columnar.DoubleValue(math.Copysign(0, -1))) {
		t.Error("equal values hash differently")
	}
	if hash("a", "b") == hash("b", "a") || hash("") == hash(columnar.NullValue(columnar.TypeVarchar)) {
		t.Error("different values hash alike")
	}
}
