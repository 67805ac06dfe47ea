package order

import (
	"fmt"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

func Benchmark(b *testing.B) {
	const rows = 1 << 18
	r := columnartest.New(1)
	integer := func(domain int64) func(int) columnar.Value {
		return func(int) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, r.Int64N(domain)) }
	}
	text := func(format string) func(int) columnar.Value {
		return func(int) columnar.Value { return columnar.TextValue(fmt.Sprintf(format, r.Uint64())) }
	}
	for _, c := range []struct {
		name    string
		columns []func(int) columnar.Value
	}{
		{"integers", []func(int) columnar.Value{integer(1 << 62)}},
		{"floats", []func(int) columnar.Value{func(int) columnar.Value { return columnar.DoubleValue(r.NormFloat64()) }}},
		{"three keys", []func(int) columnar.Value{integer(3), integer(2500), integer(1e7)}},
		{"strings", []func(int) columnar.Value{text("%x")}},
		{"long prefix", []func(int) columnar.Value{text("%0100d")}},
	} {
		mem := columnartest.Lease(b)
		var types []columnar.Type
		var keys []Key
		var all columnar.Batch
		for i, value := range c.columns {
			all.Len, all.Cols = rows, append(all.Cols, r.Column(generate(rows, value), nil))
			types, keys = append(types, all.Cols[i].Vec.Type), append(keys, Key{Column: i})
		}
		block, reader := newRowStore(mem, types).Block, columnar.NewBlockReader(mem, len(types), columnar.BatchRows)
		block.Append(&all)
		run := func(name string, work func() error) {
			b.Run(name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
			})
		}
		sorter := NewSorter(mem, keys)
		run("Sort", func() error {
			_, err := sorter.Sort(block, nil)
			return err
		})
		assigner, out := NewSplitter(mem, keys, []*columnar.Block{block}, 32).NewAssigner(mem), make([]int32, columnar.BatchRows)
		run("Assign", func() error {
			return reader.Read(block, 0, rows, func(in *columnar.Batch) error { assigner.Assign(in, out); return nil })
		})
		top := NewTopN(mem, types, keys, 100)
		run("TopN", func() error {
			return reader.Read(block, 0, rows, func(in *columnar.Batch) error { return top.Push(in, nil) })
		})
	}
}
