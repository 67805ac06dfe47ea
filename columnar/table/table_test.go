package table

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

func fieldsOf(types ...columnar.Type) []columnar.Field {
	fields := make([]columnar.Field, len(types))
	for i, t := range types {
		fields[i] = columnar.Field{Name: fmt.Sprint("c", i), Type: t}
	}
	return fields
}

func write(t *testing.T, r columnartest.Random, table *Table, columns ...[]columnar.Value) *Writer {
	w := NewWriter(table.pool, table.fields)
	r.Push(t, columns, w.Append)
	w.Finish()
	return w
}

// grow replaces *table with the snapshot that has the writers' rows too.
func grow(table **Table, writers ...*Writer) {
	old := *table
	*table = old.Append(writers...)
	old.Release()
}

// checkColumn compares the rows and the statistics of a column with want.
func checkColumn(t *testing.T, r columnartest.Random, table *Table, column int, want []columnar.Value) {
	t.Helper()
	if table.Rows() != int64(len(want)) || columnar.RowCount(table) != table.Rows() {
		t.Fatalf("got %d rows, want %d", table.Rows(), len(want))
	}
	if len(want) > 0 {
		checkStats(t, table.Stats(column), want)
		checkDistinct(t, table.Stats(column).Distinct, want)
	}
	mem := table.pool.Lease()
	defer mem.Release()
	reader := table.Open(mem)
	defer reader.Close()
	for split := range table.Splits() {
		rows := table.SplitRows(split)
		if err := reader.Seek(split); err != nil || rows == 0 || rows > segmentRows {
			t.Fatalf("split %d has %d rows: %v", split, rows, err)
		}
		checkStats(t, table.SplitStats(split, column), want[:rows])
		for from := 0; from < rows; {
			n := min(rows-from, columnartest.Pick(r, 77, columnar.BatchRows))
			part, wanted := want[from:from+n], []int32(nil)
			if r.IntN(4) == 0 {
				skip := r.IntN(n)
				part, wanted = part[skip:], columnar.Sequence(skip, n)
			}
			v, err := reader.Read(column, from, n, wanted)
			if err != nil {
				t.Fatal(err)
			}
			columnartest.Check(t, v, wanted, part)
			from += n
		}
		want = want[rows:]
	}
}

func checkStats(t *testing.T, got columnar.Stats, values []columnar.Value) {
	t.Helper()
	want := columnar.Stats{NoNulls: true, AllNulls: true, Sorted: true, Unique: true}
	for i, v := range values {
		if v.Null {
			want.NoNulls, want.Sorted, want.Unique = false, false, false
			continue
		}
		if !want.Bounded {
			want.Bounded, want.AllNulls, want.Min, want.Max = true, false, v, v
		} else if step := columnartest.Compare(v, values[i-1]); step <= 0 {
			want.Sorted, want.Unique = want.Sorted && step == 0, false
		}
		if v.Compare(want.Min) < 0 {
			want.Min = v
		} else if v.Compare(want.Max) > 0 {
			want.Max = v
		}
	}
	flags := func(s columnar.Stats) [5]bool { return [5]bool{s.Bounded, s.NoNulls, s.AllNulls, s.Sorted, s.Unique} }
	if flags(got) != flags(want) || got.Min.Type != want.Min.Type || got.Min.Compare(want.Min) != 0 || got.Max.Compare(want.Max) != 0 {
		t.Fatalf("got statistics %+v, want %+v", got, want)
	}
}

func checkDistinct(t *testing.T, got int64, values []columnar.Value) {
	t.Helper()
	seen := map[columnar.Value]bool{}
	for _, v := range values {
		if !v.Null {
			key := v.Int.Add(v.Interval.Span()).Add(columnar.Wide(columnar.FloatKey(v.Float)))
			seen[columnar.Value{Int: key, Text: v.Text}] = true
		}
	}
	if want := int64(len(seen)); max(got-want, want-got) > (want+7)/8 {
		t.Fatalf("estimated %d distinct values of %d", got, want)
	}
}

func TestSnapshotsKeepTheirRows(t *testing.T) {
	for seed := range 60 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, typ := columnartest.New(seed), columnartest.Types[seed%len(columnartest.Types)]
			supply := r.Values(typ, columnartest.Pick(r, 100, 100, 20_000))
			next := func() []columnar.Value {
				n := columnartest.Pick(r, 0, 1, 1, 2, 70, 70, 3000, smallRows)
				if r.IntN(4) == 0 {
					return r.Values(typ, n)
				}
				part := supply[:min(n, len(supply))]
				supply = supply[len(part):]
				return part
			}
			tables, contents := []*Table{New(columnartest.Pool(t), fieldsOf(typ))}, [][]columnar.Value{nil}
			for range 6 {
				parent := max(0, len(tables)-columnartest.Pick(r, 1, 1, 1, 2))
				table, want := change(t, r, tables[parent], contents[parent], next)
				tables, contents = append(tables, table), append(contents, want)
			}
			runtime.GC() // dictionaries must keep their own bytes alive
			for _, i := range r.Perm(len(tables)) {
				checkColumn(t, r, tables[i], 0, contents[i])
				tables[i].Release()
			}
		})
	}
}

// change appends to old or replaces some of its splits, and does the same to its rows.
func change(t *testing.T, r columnartest.Random, old *Table, rows []columnar.Value, next func() []columnar.Value) (*Table, []columnar.Value) {
	if r.IntN(4) > 0 {
		a, b := next(), next()
		return old.Append(write(t, r, old, a), nil, write(t, r, old, b)), slices.Concat(rows, a, b)
	}
	var want []columnar.Value
	splits := map[int]*Writer{}
	for split := range old.Splits() {
		part := rows[:old.SplitRows(split)]
		rows = rows[len(part):]
		switch r.IntN(3) {
		case 0:
			part, splits[split] = nil, nil
		case 1:
			part = next()
			splits[split] = write(t, r, old, part)
		}
		want = append(want, part...)
	}
	replaced := map[int][]*segment{}
	for split, w := range splits {
		replaced[split] = w.drain()
	}
	return old.replace(replaced), want
}

func generate(n int, value func(int) columnar.Value) []columnar.Value {
	values := make([]columnar.Value, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func TestWritersSpanSegments(t *testing.T) {
	r := columnartest.New(1)
	const n = segmentRows + 9000
	columns := [][]columnar.Value{
		r.Values(columnar.TypeHugeInt, n),
		generate(n, func(i int) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, int64(i)) }),
		generate(n, func(i int) columnar.Value { // outgrows its dictionary half way through a segment
			if i%7 == 0 {
				return columnar.NullValue(columnar.TypeVarchar)
			}
			return columnar.TextValue(fmt.Sprint("a text that never repeats ", i))
		}),
		generate(n, func(i int) columnar.Value { return columnar.TextValue(fmt.Sprint(i / 2)) }), // outgrows the shared one
	}
	table := New(columnartest.Pool(t), fieldsOf(columnar.TypeHugeInt, columnar.TypeBigInt, columnar.TypeVarchar, columnar.TypeVarchar))
	grow(&table, write(t, r, table, columns...))
	defer table.Release()
	for i, want := range columns {
		checkColumn(t, r, table, i, want)
	}
}

// vectors returns the first row of each split of a column.
func vectors(table *Table, column int) (out []columnar.Vector) {
	r := table.newReader(lastingPool.Lease())
	for split := range table.Splits() {
		r.segment = table.segment(split)
		out = append(out, *r.read(column, 0, 1, nil))
	}
	return out
}

func TestWritersAndAppendsShareOneDictionary(t *testing.T) {
	table := New(columnartest.Pool(t), fieldsOf(columnar.TypeVarchar))
	defer func() { table.Release() }()
	r := columnartest.New(2)
	var want []columnar.Value
	for round := range 3 {
		writers := make([]*Writer, 3)
		for i := range writers {
			part := generate(columnartest.Pick(r, 1, smallRows), func(int) columnar.Value {
				return columnar.TextValue(fmt.Sprint("a value that repeats ", 100*round+30*i+r.IntN(100)))
			})
			writers[i], want = write(t, r, table, part), append(want, part...)
		}
		grow(&table, writers...)
		all := vectors(table, 0)
		for split, v := range all {
			if v.Dict == nil || v.Dict != all[0].Dict || v.Form != narrowest(v.Range) {
				t.Fatalf("split %d has form %d and dictionary %p, and the first has %p", split, v.Form, v.Dict, all[0].Dict)
			}
		}
	}
	checkColumn(t, r, table, 0, want)
}

func TestIntegersAreStoredNarrow(t *testing.T) {
	for x, want := range map[int64]columnar.Form{
		-128: columnar.FormInt8, 128: columnar.FormInt16, -32769: columnar.FormInt32, 1 << 31: columnar.FormInt64,
	} {
		table := New(columnartest.Pool(t), fieldsOf(columnar.TypeHugeInt))
		values := []columnar.Value{columnar.NullValue(columnar.TypeHugeInt), columnar.IntValue(columnar.TypeHugeInt, x)}
		grow(&table, write(t, columnartest.New(int(x)), table, values))
		if v := vectors(table, 0)[0]; v.Form != want || v.Range != columnar.Between(x, x) {
			t.Errorf("%d has form %d and range %+v, want form %d", x, v.Form, v.Range, want)
		}
		table.Release()
	}
}

func TestSingleRowsMerge(t *testing.T) {
	r := columnartest.New(3)
	table := New(columnartest.Pool(t), fieldsOf(columnar.TypeVarchar))
	defer func() { table.Release() }()
	want := generate(2*smallRows, func(i int) columnar.Value { return columnar.TextValue(fmt.Sprintf("row number %06d", i)) })
	for i := range want {
		grow(&table, write(t, r, table, want[i:i+1]))
		if table.Splits() > bits.Len(uint(i+1))+1 {
			t.Fatalf("%d rows are in %d segments", i+1, table.Splits())
		}
	}
	checkColumn(t, r, table, 0, want)
}

func TestConcurrentAppendsToOneSnapshot(t *testing.T) {
	base := New(columnartest.Pool(t), fieldsOf(columnar.TypeVarchar))
	first := generate(500, func(i int) columnar.Value { return columnar.TextValue(fmt.Sprint(i % 9)) })
	grow(&base, write(t, columnartest.New(0), base, first))
	var wg sync.WaitGroup
	for seed := range 4 {
		base.Retain()
		wg.Go(func() {
			r, table, want := columnartest.New(seed), base, slices.Clone(first)
			for range 10 {
				part := r.Values(columnar.TypeVarchar, 50)
				grow(&table, write(t, r, table, part))
				want = append(want, part...)
				checkColumn(t, r, table, 0, want)
			}
			table.Release()
		})
	}
	wg.Wait()
	base.Release()
}

func TestAbandonedWriterFreesItsMemory(t *testing.T) {
	r, pool := columnartest.New(4), columnartest.Pool(t)
	w := NewWriter(pool, fieldsOf(columnar.TypeDouble))
	r.Push(t, [][]columnar.Value{r.Values(columnar.TypeDouble, segmentRows+1)}, w.Append)
	if w.Release(); pool.InUse() != 0 {
		t.Errorf("%d bytes are in use", pool.InUse())
	}
}

func TestReadDoesNotAllocate(t *testing.T) {
	r := columnartest.New(5)
	table := New(columnartest.Pool(t), fieldsOf(columnartest.Types...))
	var columns [][]columnar.Value
	for _, typ := range columnartest.Types {
		columns = append(columns, r.Values(typ, 3000))
	}
	grow(&table, write(t, r, table, columns...))
	defer table.Release()
	reader := table.newReader(columnartest.Lease(t))
	reader.segment = table.segment(0)
	if allocations := testing.AllocsPerRun(10, func() {
		for column := range columns {
			reader.read(column, 5, columnar.BatchRows, nil)
		}
	}); allocations != 0 {
		t.Errorf("reading took %v allocations", allocations)
	}
}
