package columnar_test

import (
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// selectAtRandom filters in, or reorders and repeats its rows as a join does, and says which it kept.
func selectAtRandom(r columnartest.Random, s *columnar.Selector, in *columnar.Batch) (*columnar.Batch, []int32) {
	if r.IntN(2) == 0 {
		mask := randomBitmap(r, in.Len)
		rows := setRows(bitsOf(mask, in.Len))
		return s.Where(in, mask), rows
	}
	rows := make([]int32, 1+r.IntN(500))
	for i := range rows {
		rows[i] = r.Int32N(int32(in.Len))
	}
	return s.Select(in, rows), rows
}

func TestSelectorsCompose(t *testing.T) {
	mem := columnartest.Lease(t)
	selectors := []*columnar.Selector{columnar.NewSelector(mem), columnar.NewSelector(mem), columnar.NewSelector(mem)}
	for seed := range 500 {
		r := columnartest.New(seed)
		batch := &columnar.Batch{Len: 1 + r.IntN(300)}
		var want [][]columnar.Value
		for _, s := range selectors {
			for range 2 {
				values := r.Values(columnartest.Pick(r, columnartest.Types...), batch.Len)
				batch.Cols, want = append(batch.Cols, randomColumn(r, values)), append(want, values)
			}
			var rows []int32
			if batch, rows = selectAtRandom(r, s, batch); batch == nil && len(rows) == 0 {
				break
			}
			if batch == nil || batch.Len != len(rows) || len(rows) == 0 {
				t.Fatalf("seed %d: got %+v for %d rows", seed, batch, len(rows))
			}
			for i, col := range batch.Cols {
				kept := make([]columnar.Value, len(rows))
				for at, row := range rows {
					kept[at] = want[i][row]
				}
				columnartest.Check(t, col.Vec, col.Rows, kept)
				want[i] = kept
			}
		}
	}
}
