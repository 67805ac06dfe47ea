package aggregate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

func BenchmarkAggregates(b *testing.B) {
	const batches = 256
	rng, mem := rand.New(rand.NewPCG(3, 4)), pool.Lease()
	defer mem.Release()
	inputs := columnar.NewScratches(mem, batches)
	for i := range inputs {
		values := inputs[i].Reset(columnar.TypeDouble, columnar.FormFloat64, columnar.BatchRows).Float64s()
		for j := range values {
			values[j] = float64(rng.IntN(1000)) / 8
		}
	}
	for _, name := range []string{"sum", "max", "first", "var_samp", "median", "mode", "approx_count_distinct"} {
		o, err := Resolve(name, []function.Arg{{Type: columnar.TypeDouble}})
		if err != nil {
			b.Fatal(err)
		}
		for _, count := range []int{1, 100} {
			groups, call, out := Groups{make([]int32, columnar.BatchRows), count}, NewCall(o, mem), columnar.NewScratch(mem)
			for i := range groups.IDs {
				groups.IDs[i] = int32(i % count)
			}
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				for b.Loop() {
					call.Reset()
					for i := range inputs {
						if err := call.Update(groups, []*columnar.Vector{&inputs[i].Vector}, nil); err != nil {
							b.Fatal(err)
						}
					}
					if err := call.Result(out, 0, count); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batches*columnar.BatchRows), "ns/row")
			})
		}
	}
}
