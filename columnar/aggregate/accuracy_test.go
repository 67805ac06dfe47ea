package aggregate

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

func mustResolve(t *testing.T, name string, typ columnar.Type) *Overload {
	o, err := Resolve(name, []function.Arg{{Type: typ}})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func rowsOf(n, groups int, value func(i int) columnar.Value) []row {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{group: i % groups, args: []columnar.Value{value(i)}}
	}
	return rows
}

func TestVarianceSurvivesAnOffset(t *testing.T) {
	o := mustResolve(t, "var_pop", columnar.TypeDouble)
	for _, groups := range []int{1, 3} {
		for _, inParts := range []bool{false, true} {
			for spread, want := range map[float64]float64{0: 0, 4: 4} {
				rows := rowsOf(6000, groups, func(i int) columnar.Value { return columnar.DoubleValue(1e9 + 0.1 + spread*float64(i%2)) })
				got, err := compute(t, o, rows, groups, 333, inParts)
				if err != nil || math.Abs(got[0].Float-want) > 1e-6*want {
					t.Errorf("%d groups, in parts %t: got %v, %v; want %v", groups, inParts, got, err, want)
				}
			}
		}
	}
}

func TestSumOverflowsWhenPartsMerge(t *testing.T) {
	for _, typ := range types(columnar.TypeHugeInt, columnar.Decimal(38, 0)) {
		rows := rowsOf(3, 1, func(int) columnar.Value {
			x, _ := columnar.Pow10(37).MulChecked(columnar.Wide(int64(4 + 2*columnar.Count(typ == columnar.TypeHugeInt))))
			return columnar.Value{Type: typ, Int: x}
		})
		if _, err := compute(t, mustResolve(t, "sum", typ), rows, 1, 1, true); err == nil {
			t.Errorf("the sum of %s did not overflow", typ)
		}
	}
}

func TestDistinctEstimates(t *testing.T) {
	o := mustResolve(t, "approx_count_distinct", columnar.TypeBigInt)
	for _, distinct := range []int{0, 1, 7, 15, 17, 100, 2000, 6001, 30001} {
		rows := rowsOf(6*distinct, 3, func(i int) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, int64(i/3%distinct)) })
		whole, err := compute(t, o, rows, 3, 2048, false)
		merged, err2 := compute(t, o, rows, 3, 20+distinct/20, true)
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		if got := whole[2].Int.Float64(); merged[2] != whole[2] || math.Abs(got-float64(distinct)) > 0.06*float64(distinct) {
			t.Errorf("%d distinct values: %v at once and %v in parts", distinct, whole[2].Int, merged[2].Int)
		}
	}
}

func TestReplacedStringsAreReclaimed(t *testing.T) {
	mem, input := pool.Lease(), columnar.NewScratch(new(columnar.Lease))
	defer mem.Release()
	call, padding := NewCall(mustResolve(t, "max", columnar.TypeVarchar), mem), strings.Repeat("x", 1000)
	const rounds = 20000
	text := func(i int) string { return fmt.Sprintf("%06d%s", i, padding) }
	for i := range rounds {
		groups := Groups{IDs: []int32{int32(min(i, 1))}, Count: min(i, 1) + 1}
		if err := call.Update(groups, []*columnar.Vector{input.Repeat(columnar.TextValue(text(i)), 1)}, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := call.Result(input, 0, 2); err != nil || input.Value(0).Text != text(0) || input.Value(1).Text != text(rounds-1) {
		t.Error("the strings did not survive", err)
	}
	if mem.Size() > 1<<20 {
		t.Errorf("two strings hold on to %d bytes", mem.Size())
	}
}

func TestCompensatedSumKeepsSmallTerms(t *testing.T) {
	o, terms := mustResolve(t, "fsum", columnar.TypeDouble), []float64{1e100, 1, -1e100}
	rows := rowsOf(3000, 1, func(i int) columnar.Value { return columnar.DoubleValue(terms[i%3]) })
	for _, inParts := range []bool{false, true} {
		if got, err := compute(t, o, rows, 1, 100, inParts); err != nil || got[0].Float != 1000 {
			t.Errorf("in parts %t: got %v, %v; want 1000", inParts, got, err)
		}
	}
}
