package order

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// input is random key columns followed by the row number, and the naive way to order them.
type input struct {
	columnartest.Random
	t       *testing.T
	mem     *columnar.Lease
	types   []columnar.Type
	columns [][]columnar.Value
	keys    []Key
}

func forInputs(t *testing.T, seeds int, test func(*input)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			in := &input{Random: columnartest.New(seed), t: t, mem: columnartest.Lease(t)}
			for _, column := range in.Perm(columnartest.Pick(in.Random, 0, 1, 1, 1, 2, 2, 3, 4)) {
				in.types = append(in.types, columnartest.Pick(in.Random, append(columnartest.Types, columnar.TypeVarchar)...))
				in.keys = append(in.keys, Key{column, in.IntN(2) == 0, in.IntN(2) == 0})
			}
			in.types = append(in.types, columnar.TypeBigInt)
			in.refill(columnartest.Pick(in.Random, 0, 1, 2, 20, 64, 300, 300, 2500, 5000))
			test(in)
		})
	}
}

func (in *input) refill(n int) {
	in.columns = nil
	for _, t := range in.types[:len(in.keys)] {
		split := columnartest.Pick(in.Random, 0, in.IntN(n+1))
		in.columns = append(in.columns, slices.Concat(in.Values(t, split), in.Values(t, n-split)))
	}
	in.columns = append(in.columns, generate(n, func(i int) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, int64(i)) }))
}

func generate[T any](n int, element func(int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = element(i)
	}
	return s
}

func (in *input) compare(a, b int32) int {
	for _, key := range in.keys {
		x, y := in.columns[key.Column][a], in.columns[key.Column][b]
		c := columnartest.Compare(x, y)
		if nulls := x.Null || y.Null; nulls && key.NullsFirst || !nulls && key.Descending {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

func (in *input) sorted() []int32 {
	rows := generate(len(in.columns[0]), func(i int) int32 { return int32(i) })
	slices.SortStableFunc(rows, in.compare)
	return rows
}

// blocks deals the batches out to n blocks.
func (in *input) blocks(n int) []*columnar.Block {
	blocks := generate(n, func(int) *columnar.Block { return newRowStore(in.mem, in.types).Block })
	in.Push(in.t, in.columns, func(b *columnar.Batch) error {
		columnartest.Pick(in.Random, blocks...).Append(b)
		return nil
	})
	return blocks
}

func (in *input) checkSort(s *Sorter) {
	got, err := s.Sort(in.blocks(1)[0], nil)
	if err != nil || !slices.Equal(got, in.sorted()) {
		in.t.Fatalf("wrong order of %d rows of %v by %v: %v", len(got), in.types, in.keys, err)
	}
}

func TestSort(t *testing.T) {
	forInputs(t, 400, func(in *input) {
		s := NewSorter(in.mem, in.keys)
		in.checkSort(s)
		in.refill(in.IntN(200))
		in.checkSort(s)
	})
}

func oneColumn(t *testing.T, values []columnar.Value) *input {
	return &input{columnartest.New(0), t, columnartest.Lease(t), []columnar.Type{values[0].Type}, [][]columnar.Value{values}, []Key{{}}}
}

func TestSortStringsThatExtendEachOther(t *testing.T) {
	in := oneColumn(t, generate(3000, func(i int) columnar.Value { return columnar.TextValue(strings.Repeat("\x00", i*7%1000)) }))
	in.checkSort(NewSorter(in.mem, in.keys))
}

func TestSortStopsAtEachPoll(t *testing.T) {
	r := columnartest.New(1)
	in := oneColumn(t, generate(2*stepRows+100, func(int) columnar.Value {
		return columnar.TextValue(fmt.Sprint(r.IntN(3), " is followed by ", r.IntN(stepRows)))
	}))
	block, s, stop := in.blocks(1)[0], NewSorter(in.mem, in.keys), errors.New("stop")
	for limit := 1; ; limit++ {
		polls := 0
		got, err := s.Sort(block, func() error {
			if polls++; polls == limit {
				return stop
			}
			return nil
		})
		if polls < limit {
			if err != nil || polls < 10 || !slices.Equal(got, in.sorted()) {
				t.Fatalf("wrong order after %d polls: %v", polls, err)
			}
			return
		}
		if !errors.Is(err, stop) || polls > limit {
			t.Fatalf("told to stop at poll %d, it returned %v after %d", limit, err, polls)
		}
	}
}

func (in *input) partitions(parts int) []int32 {
	assigner := NewSplitter(in.mem, in.keys, in.blocks(1+in.IntN(4)), parts).NewAssigner(in.mem)
	if in.IntN(8) == 0 {
		runtime.GC() // the bounds must outlive the blocks and their dictionaries
	}
	var all []int32
	out := make([]int32, columnar.BatchRows)
	in.Push(in.t, in.columns, func(b *columnar.Batch) error {
		assigner.Assign(b, out)
		all = append(all, out[:b.Len]...)
		return nil
	})
	return all
}

func TestPartitionsAreOrderedAndEven(t *testing.T) {
	forInputs(t, 400, func(in *input) {
		parts := columnartest.Pick(in.Random, 1, 2, 7, 64)
		partition, rows := in.partitions(parts), in.sorted()
		sizes, longestTie, tie := make([]int, parts), 1, 1
		for i, row := range rows {
			sizes[partition[row]]++
			if i == 0 {
				continue
			}
			before := rows[i-1]
			if tie++; in.compare(before, row) != 0 {
				tie = 1
			}
			longestTie = max(longestTie, tie)
			if partition[row] < partition[before] || tie > 1 && partition[row] != partition[before] {
				in.t.Fatalf("row %d is in partition %d, after row %d in %d", row, partition[row], before, partition[before])
			}
		}
		if largest := slices.Max(sizes); largest > 3*len(rows)/parts/2+longestTie+1 {
			in.t.Fatalf("uneven partitions: %v", sizes)
		}
	})
}

func TestTopN(t *testing.T) {
	forInputs(t, 500, func(in *input) {
		n := columnartest.Pick(in.Random, 0, 1, 10, 10, 100, 700, 2100, math.MaxInt)
		top := NewTopN(in.mem, in.types, in.keys, n)
		in.Push(in.t, in.columns, func(b *columnar.Batch) error { return top.Push(b, nil) })
		block, rows, err := top.Result(nil)
		want := in.sorted()
		if want = want[:min(n, len(want))]; err != nil || len(rows) != len(want) {
			in.t.Fatalf("got %d rows, want %d: %v", len(rows), len(want), err)
		}
		for c, values := range in.columns {
			columnartest.Check(in.t, block.Column(c), rows, generate(len(want), func(i int) columnar.Value { return values[want[i]] }))
		}
		if bound, ok := top.Bound(); ok {
			in.keys = in.keys[:1]
			first := &in.columns[in.keys[0].Column]
			if *first = append(*first, bound); in.compare(want[n-1], int32(len(*first)-1)) > 0 {
				in.t.Fatalf("the bound %+v precedes the last row of the result", bound)
			}
		}
	})
}

func TestTopNForgetsRowsThatItDrops(t *testing.T) {
	mem, r := columnartest.Lease(t), columnartest.New(1)
	top := NewTopN(mem, []columnar.Type{columnar.TypeVarchar}, []Key{{Descending: true}}, 10)
	var early int64
	for batch := range 40 {
		values := generate(1000, func(i int) columnar.Value { return columnar.TextValue(fmt.Sprintf("%040d", 1000*batch+i)) })
		if err := top.Push(&columnar.Batch{Len: len(values), Cols: []columnar.Column{r.Column(values, nil)}}, nil); err != nil {
			t.Fatal(err)
		}
		if batch == 5 {
			early = mem.Size()
		}
	}
	if mem.Size() > 2*early {
		t.Errorf("memory grew from %d to %d bytes", early, mem.Size())
	}
}

func TestBoundaries(t *testing.T) {
	forInputs(t, 200, func(in *input) {
		rows := in.sorted()
		in.keys = in.keys[:in.IntN(len(in.keys)+1)]
		columns := generate(len(in.keys), func(i int) int { return in.keys[i].Column })
		got, err := Boundaries(in.mem, in.blocks(1)[0], rows, columns, nil)
		want := make(columnar.Bitmap, columnar.Words(len(rows)))
		for i, row := range rows {
			want.Put(i, i == 0 || in.compare(rows[i-1], row) != 0)
		}
		if err != nil || !slices.Equal(got, want) {
			in.t.Fatalf("got %x, want %x: %v", got, want, err)
		}
	})
}
