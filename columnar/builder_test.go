package columnar_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

func TestBuilderKeepsWhatWasAppended(t *testing.T) {
	mem := columnartest.Lease(t)
	for seed := range 600 {
		r, typ := columnartest.New(seed), columnartest.Types[seed%len(columnartest.Types)]
		b := columnar.NewBuilder(typ, mem, columnar.NewArena(mem))
		var want []columnar.Value
		for range 8 {
			switch r.IntN(8) {
			case 0:
				b.Reset()
				want = nil
			case 1:
				b.Reserve(r.IntN(1000))
			default:
				values := r.Values(typ, columnartest.Pick(r, 1, 64, 1+r.IntN(200)))
				col := randomColumn(r, values)
				b.Append(col.Vec, col.Rows)
				columnartest.Overwrite(col.Vec)
				want = append(want, values...)
			}
			if seed%100 == 4 {
				runtime.GC() // strings must not depend on a dictionary that the builder let go
			}
			columnartest.Check(t, b.Vector(), nil, want)
		}
		mem.Release()
	}
}

func TestBuilderKeepsCodesOfOneDictionary(t *testing.T) {
	r, mem := columnartest.New(1), columnartest.Lease(t)
	values := r.Values(columnar.TypeVarchar, 100)
	coding, b := r.Coding(values), columnar.NewBuilder(columnar.TypeVarchar, mem, nil)
	for range 5 {
		col := r.Column(values, coding)
		if b.Append(col.Vec, col.Rows); b.Vector().Dict != col.Vec.Dict {
			t.Fatal("the builder dropped the dictionary")
		}
	}
	columnartest.Check(t, b.Vector(), nil, slices.Repeat(values, 5))
}

func TestBlockReadsBackItsRows(t *testing.T) {
	mem := columnartest.Lease(t)
	block := columnar.NewBlock(columnartest.Types, mem, columnar.NewArena(mem))
	for seed := range 20 {
		r := columnartest.New(seed)
		n := 1 + r.IntN(3000)
		columns := make([][]columnar.Value, block.Width())
		for i, typ := range columnartest.Types {
			columns[i] = r.Values(typ, n)
		}
		block.Reset()
		r.Push(t, columns, func(in *columnar.Batch) error {
			block.Append(in)
			return nil
		})
		at := r.IntN(n)
		reader := columnar.NewBlockReader(mem, block.Width(), columnartest.Pick(r, 7, columnar.BatchRows))
		err := reader.Read(block, at, block.Len, func(in *columnar.Batch) error {
			for i, col := range in.Cols {
				columnartest.Check(t, col.Vec, col.Rows, columns[i][at:at+in.Len])
			}
			at += in.Len
			return nil
		})
		if err != nil || at != n {
			t.Fatalf("read up to row %d of %d: %v", at, n, err)
		}
	}
}
