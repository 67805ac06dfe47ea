package series

import (
	"math"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// naive counts in 128 bits, where no step can overflow.
func naive(start, stop, step int64, inclusive bool) (values []int64) {
	for x := columnar.Wide(start); ; x = x.Add(columnar.Wide(step)) {
		order := x.Compare(columnar.Wide(stop))
		if order == 0 && !inclusive || order != 0 && order > 0 == (step > 0) {
			return values
		}
		values = append(values, x.Int64())
	}
}

// read returns all of a series, checking each split against its statistics.
func read(t *testing.T, s *Series, mem *columnar.Lease) (values []int64) {
	t.Helper()
	reader := s.Open(mem)
	defer reader.Close()
	for split := range s.Splits() {
		if err := reader.Seek(split); err != nil {
			t.Fatal(err)
		}
		first, rows := len(values), s.SplitRows(split)
		for from := 0; from < rows; from += columnar.BatchRows {
			v, err := reader.Read(0, from, min(columnar.BatchRows, rows-from), nil)
			if err != nil {
				t.Fatal(err)
			}
			if !v.Measure().Within(v.Bounds()) {
				t.Fatalf("values %+v lie outside their range %+v", v.Measure(), v.Range)
			}
			values = append(values, v.Int64s()...)
		}
		stats, part := s.SplitStats(split, 0), values[first:]
		if stats.Min.Int.Int64() != slices.Min(part) || stats.Max.Int.Int64() != slices.Max(part) || stats.Sorted && !slices.IsSorted(part) {
			t.Fatalf("split %d has the wrong statistics %+v", split, stats)
		}
	}
	return values
}

func TestSeriesAgainstALoop(t *testing.T) {
	r, mem := columnartest.New(1), columnartest.Lease(t)
	for range 400 {
		start := columnartest.Pick[int64](r, 0, -5, 1<<40, math.MinInt64, math.MaxInt64)
		step := columnartest.Pick[int64](r, 1, -1, 7, -7, 1<<61, math.MinInt64, math.MaxInt64)
		steps := columnartest.Pick[int64](r, -2, 0, 1, 3, 100, splitRows, 2*splitRows+1)
		stop := columnar.Mul64(step, steps).Add(columnar.Wide(start)).Add(columnar.Wide(r.Int64N(3) - 1)).Clamp64()
		inclusive := r.IntN(2) == 0
		var args []columnar.Value
		for _, x := range []int64{start, stop, step} {
			args = append(args, columnar.IntValue(columnar.TypeBigInt, x))
		}
		s, err := New("range", args, inclusive)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := read(t, s, mem), naive(start, stop, step, inclusive); !slices.Equal(got, want) {
			t.Fatalf("from %d to %d by %d, inclusive %t: got %d values, want %d", start, stop, step, inclusive, len(got), len(want))
		}
	}
}
