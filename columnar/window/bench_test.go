package window_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/columnar/window"
)

// The columns that numbers makes.
const (
	partitionColumn = iota
	keyColumn
	intColumn
	floatColumn
	offsetColumn
	boundaryColumn
	textColumn // tells the same rows apart as partitionColumn
)

var numbersTypes = []columnar.Type{
	columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeDouble, columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeVarchar,
}

func numbers(mem *columnar.Lease, n, partitions int) *columnar.Block {
	r, batch := rand.New(rand.NewPCG(1, 2)), columnar.Batch{Len: n}
	for _, t := range numbersTypes {
		batch.Cols = append(batch.Cols, columnar.Column{Vec: columnar.NewScratch(mem).Reset(t, t.Form(), n)})
	}
	arena := columnar.NewArena(mem)
	for i := range n {
		partition, key := r.Int64N(int64(partitions)), r.Int64N(int64(n))
		for column, x := range []int64{partitionColumn: partition, keyColumn: key, intColumn: r.Int64N(5000), offsetColumn: 1000, boundaryColumn: key - 1000} {
			batch.Cols[column].Vec.Int64s()[i] = x
		}
		batch.Cols[floatColumn].Vec.Float64s()[i] = r.Float64()
		batch.Cols[textColumn].Vec.Strings()[i] = arena.CopyText(fmt.Sprint(partition%7, " of the customers: ", partition))
	}
	block := columnar.NewBlock(numbersTypes, mem, arena)
	block.Append(&batch)
	return block
}

type workload struct {
	name string
	call window.Call
}

// workloads has a call for each way of computing one.
func workloads(tb testing.TB) (all []workload) {
	frames := map[string]window.Frame{
		"whole":   {Start: window.UnboundedPreceding, End: window.UnboundedFollowing},
		"running": window.DefaultFrame,
		"rows":    {Unit: window.Rows, Start: window.Preceding, End: window.CurrentRow},
		"range":   {Unit: window.Range, Start: window.Preceding, End: window.CurrentRow},
	}
	add := func(name, frame string, distinct bool, columns ...int) {
		var args []function.Arg
		label := name
		for _, column := range columns {
			args, label = append(args, function.Arg{Type: numbersTypes[column]}), fmt.Sprint(label, "_", numbersTypes[column])
		}
		f, err := window.Resolve(name, args)
		if err != nil {
			tb.Fatal(err)
		}
		if distinct {
			label += "_distinct"
		}
		bound := map[string][]int{"rows": {offsetColumn}, "range": {boundaryColumn}}[frame]
		all = append(all, workload{label + "_" + frame, window.Call{
			Spec: &window.Spec{Func: f, Frame: frames[frame], Distinct: distinct}, Inputs: append(columns, bound...),
		}})
	}
	add("row_number", "running", false)
	add("rank", "running", false)
	add("lag", "running", false, intColumn)
	add("sum", "whole", false, intColumn)
	add("sum", "running", false, intColumn)
	add("avg", "range", false, intColumn)
	add("sum", "rows", false, floatColumn)
	add("min", "rows", false, intColumn)
	add("arg_max", "rows", false, intColumn, floatColumn)
	add("count", "rows", true, intColumn)
	add("count", "running", true, intColumn)
	add("median", "rows", false, floatColumn)
	add("mode", "rows", false, intColumn)
	add("stddev", "running", false, floatColumn)
	return all
}

func BenchmarkCompute(b *testing.B) {
	const n = 1 << 20
	for _, partitions := range []int{1, 1000, n / 4} {
		mem := testPool.Lease()
		block := numbers(mem, n, partitions)
		run := func(name string, by int, call window.Call) {
			b.Run(fmt.Sprint(partitions, "/", name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					err := window.Compute(mem, block, []int{by}, []order.Key{{Column: keyColumn}}, []window.Call{call}, columnar.BatchRows, nil,
						func(*columnar.Batch) error { return nil })
					if err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/row")
			})
		}
		for i, w := range workloads(b) {
			if run(w.name, partitionColumn, w.call); i == 0 {
				run("by_text", textColumn, w.call)
			}
		}
		mem.Release()
	}
}
