package hashtable

import (
	"errors"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// naiveJoin lists, for each probe row, the build rows that it matches.
func naiveJoin(build, probe keyColumns, nullSafe []bool) [][]int32 {
	byKey := map[string][]int32{}
	for row := range build[0] {
		joins := true
		for i, column := range build {
			joins = joins && (nullSafe[i] || !column[row].Null)
		}
		if id := build.identity(row); joins {
			byKey[id] = append(byKey[id], int32(row))
		}
	}
	matches := make([][]int32, len(probe[0]))
	for row := range matches {
		matches[row] = byKey[probe.identity(row)]
	}
	return matches
}

// checkJoin builds a table of the first rows of keys, and probes it with a sample of them all.
func checkJoin(t *testing.T, r columnartest.Random, keys keyColumns, rows int, nullSafe []bool) *JoinTable {
	t.Helper()
	mem, build, probe := columnartest.Lease(t), keys.slice(0, rows), make(keyColumns, len(keys))
	for range 300 {
		row := r.IntN(len(keys[0]))
		for i := range keys {
			probe[i] = append(probe[i], keys[i][row])
		}
	}
	table, err := NewJoinTable(mem, goroutines(mem.Pool(), 1+r.IntN(5), carryOn), rows, build.collect(t, r, mem, keys.types()), nullSafe)
	if err != nil {
		t.Fatal(err)
	}
	want, prober := naiveJoin(build, probe, nullSafe), table.NewProber(mem, columnar.BatchRows)
	probe.visit(t, r, mem, func(from int, vectors []*columnar.Vector) {
		all, firsts := matches(t, table, prober, vectors, prober.Next), matches(t, table, prober, vectors, prober.NextFirst)
		for i, got := range all {
			want := want[from+i]
			if slices.Sort(got); !slices.Equal(got, want) || table.IsUnique() && len(want) > 1 {
				t.Fatalf("%s, unique %t: row %d matches %v, want %v", table.Layout(), table.IsUnique(), from+i, got, want)
			}
			if first := firsts[i]; len(first) != min(len(want), 1) || len(first) == 1 && !slices.Contains(want, first[0]) {
				t.Fatalf("%s: row %d first matches %v, want one of %v", table.Layout(), from+i, first, want)
			}
		}
	})
	return table
}

// matches probes with one batch, and lists each row's matches.
func matches(t *testing.T, table *JoinTable, prober *Prober, keys []*columnar.Vector, next func() (probes, builds []int32)) [][]int32 {
	t.Helper()
	found := make([][]int32, keys[0].Len)
	for prober.Start(keys, len(found)); !prober.Done(); {
		probes, builds := next()
		if len(probes) > columnar.BatchRows || table.KeepsOrder() && !slices.IsSorted(probes) {
			t.Fatalf("%s: too many pairs, or out of order: %v", table.Layout(), probes)
		}
		for i, row := range probes {
			found[row] = append(found[row], builds[i])
		}
	}
	return found
}

func TestJoinTableAgainstAMap(t *testing.T) {
	eachSeed(t, 120, func(t *testing.T, r columnartest.Random) {
		rows := columnartest.Pick(r, 0, 1, 50, 700, 4200)
		keys := randomKeys(r, rows+1+r.IntN(rows+10))
		nullSafe := make([]bool, len(keys))
		for i := range nullSafe {
			nullSafe[i] = r.IntN(3) == 0
		}
		checkJoin(t, r, keys, rows, nullSafe)
	})
}

func TestJoinTableLayouts(t *testing.T) {
	const rows = 7000
	for want, step := range map[layout]int64{direct: 1, ranked: 500, hashed: 1 << 40} {
		t.Run(want.String(), func(t *testing.T) {
			eachSeed(t, 8, func(t *testing.T, r columnartest.Random) {
				order, repeats := r.Perm(2*rows), 1+2*r.IntN(2)
				keys := keyColumns{integers(2*rows, func(i int) int64 { return int64((order[i]-rows)/repeats) * step })}
				table := checkJoin(t, r, keys, rows, []bool{false})
				if table.Layout() != want.String() || want != hashed && table.IsUnique() != (repeats == 1) {
					t.Errorf("got a %s, unique %t, for keys that come %d times", table.Layout(), table.IsUnique(), repeats)
				}
			})
		})
	}
}

func TestJoinTableWithCollidingHashes(t *testing.T) {
	eachSeed(t, 8, func(t *testing.T, r columnartest.Random) {
		checkJoin(t, r, collidingKeys(t, r, 600), columnartest.Pick(r, 1, 20, 300), []bool{false})
	})
}

func TestJoinTableStopsWhenTold(t *testing.T) {
	stop, mem := errors.New("stop"), columnartest.Lease(t)
	for _, step := range []int64{1, 500, 1 << 40} {
		keys := keyColumns{integers(5000, func(i int) int64 { return int64(i) * step })}
		workers := goroutines(mem.Pool(), 3, func() error { return stop })
		if _, err := NewJoinTable(mem, workers, 5000, keys.collect(t, columnartest.New(0), mem, keys.types()), []bool{false}); !errors.Is(err, stop) {
			t.Errorf("step %d: got %v", step, err)
		}
	}
}

func TestKeyFilter(t *testing.T) {
	eachSeed(t, 120, func(t *testing.T, r columnartest.Random) {
		rows, mem := columnartest.Pick(r, 1, 50, 4200), columnartest.Lease(t)
		keys := randomKeys(r, rows+2000)[:1]
		workers := goroutines(mem.Pool(), 1+r.IntN(5), carryOn)
		table, err := NewJoinTable(mem, workers, rows, keys.slice(0, rows).collect(t, r, mem, keys.types()), []bool{false})
		if err != nil {
			t.Fatal(err)
		}
		filter, err := table.Filter(workers, 0)
		if err != nil {
			t.Fatal(err)
		}
		want, test, out := naiveJoin(keys.slice(0, rows), keys, []bool{false}), filter.Kernel(mem), columnar.NewScratch(mem)
		strangers := map[string]bool{} // whether each passed
		keys.visit(t, r, mem, func(from int, vectors []*columnar.Vector) {
			out.Reset(columnar.TypeBoolean, columnar.FormBits, vectors[0].Len)
			if err := test(out, vectors); err != nil {
				t.Fatal(err)
			}
			for i, key := range keys[0][from : from+out.Len] {
				passed, present := out.Bits().Get(i), len(want[from+i]) > 0
				switch {
				case key.Null:
				case passed != present && (present || filter.IsExact()):
					t.Fatalf("%+v: passed %t, present %t", key, passed, present)
				case !present:
					strangers[keys.identity(from+i)] = passed
				case filter.Range.Known && (key.Int.Int64() < filter.Range.Min || key.Int.Int64() > filter.Range.Max):
					t.Fatalf("%+v is outside %+v", key, filter.Range)
				}
			}
		})
		mistakes := 0
		for _, passed := range strangers {
			mistakes += columnar.Count(passed)
		}
		if mistakes > 10+len(strangers)/10 {
			t.Errorf("%d of %d absent keys passed", mistakes, len(strangers))
		}
	})
}
