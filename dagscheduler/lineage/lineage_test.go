package lineage_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"go.uber.org/goleak"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/dagscheduler/lineage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBroken = errors.New("broken")

// start returns a runner, and a function that lists its checkpoint files.
func start(t *testing.T) (r *lineage.Runner, files func() []string) {
	dir := t.TempDir()
	r = lineage.New(lineage.Config{Threads: 3, Dir: dir})
	t.Cleanup(func() {
		check(t, "closing", r.Close(), nil)
		left, err := os.ReadDir(dir)
		check(t, "left after closing", fmt.Sprint(left, err), "[] <nil>")
	})
	return r, func() []string {
		paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
		check(t, "listing", err, nil)
		return paths
	}
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func collect[T any](t *testing.T, r *lineage.Runner, rdd *dagscheduler.RDD[T]) []T {
	t.Helper()
	elements, err := lineage.Collect(t.Context(), r, rdd)
	check(t, "error", err, nil)
	return elements
}

func fails[T any](t *testing.T, r *lineage.Runner, rdd *dagscheduler.RDD[T], text string) {
	t.Helper()
	if elements, err := lineage.Collect(t.Context(), r, rdd); elements != nil || err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, %v; want an error with %q", elements, err, text)
	}
}

// each maps elements one by one, and overlooks emit's errors.
func each[T, U any](parent *dagscheduler.RDD[T], f func(T) U) *dagscheduler.RDD[U] {
	return lineage.MapPartitions(parent, func(in iter.Seq[T], emit func(U) error) error {
		for element := range in {
			_ = emit(f(element))
		}
		return nil
	})
}

// sumByResidue adds up the numbers that are equal modulo 7.
func sumByResidue(parent *dagscheduler.RDD[int], partitions int) *dagscheduler.RDD[int] {
	return each(lineage.ShuffleByKey(parent, partitions, func(n int) int { return n % 7 }), func(g lineage.Keyed[int, int]) (sum int) {
		for _, n := range g.Values {
			sum += n
		}
		return sum
	})
}

func TestRandomLineagesAgreeWithLoops(t *testing.T) {
	r, _ := start(t)
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		want := random.Perm(random.IntN(200))
		rdd := lineage.FromSlice(slices.Clone(want), 1+random.IntN(8))
		var caches []*lineage.Cached[int]
		for range random.IntN(8) {
			switch random.IntN(4) {
			case 0:
				rdd = each(rdd, func(n int) int { return 3*n + 1 })
				for i, n := range want {
					want[i] = 3*n + 1
				}
			case 1:
				sums := map[int]int{}
				for _, n := range want {
					sums[n%7] += n
				}
				rdd, want = sumByResidue(rdd, 1+random.IntN(5)), nil
				for _, sum := range sums {
					want = append(want, sum)
				}
			case 2:
				caches = append(caches, lineage.Cache(rdd))
				rdd = caches[len(caches)-1].RDD
			case 3:
				rdd = lineage.Checkpoint(r, rdd)
			}
		}
		var all, first []int
		var actions sync.WaitGroup
		n := random.IntN(len(want) + 3)
		actions.Go(func() { all = collect(t, r, rdd) })
		actions.Go(func() {
			var err error
			first, err = lineage.Take(t.Context(), r, rdd, n)
			check(t, "take", err, nil)
		})
		for _, c := range caches {
			count, err := lineage.Count(t.Context(), r, rdd)
			check(t, "count", fmt.Sprint(count, err), fmt.Sprint(len(want), nil))
			c.Evict(random.IntN(4))
		}
		actions.Wait()
		check(t, "taken", fmt.Sprint(first), fmt.Sprint(all[:min(n, len(all))]))
		check(t, "again", collect(t, r, rdd), all)
		check(t, "elements", slices.Sorted(slices.Values(all)), slices.Sorted(slices.Values(want)))
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func TestOnlyActionsSubmitJobs(t *testing.T) {
	r, files := start(t)
	var sites []string
	stop := r.Scheduler().Listen(func(e dagscheduler.Event) {
		if e.Kind == dagscheduler.JobStarted {
			file, _, _ := strings.Cut(filepath.Base(e.Description), ":")
			sites = append(sites, file)
		}
	})
	var reads atomic.Int32
	rdd := lineage.Checkpoint(r, lineage.Cache(sumByResidue(numbered(3, &reads), 2)).RDD)
	check(t, "reads and files", int(reads.Load())+len(files()), 0)
	collect(t, r, rdd)
	stop()
	check(t, "jobs", sites, []string{"lineage_test.go"})
}

func TestTakeWidens(t *testing.T) {
	for _, c := range []struct {
		each, n int
		jobs    []int
	}{
		{each: 0, n: 1, jobs: []int{1, 4, 20, 100, 75}},
		{each: 10, n: 0},
		{each: 10, n: 10, jobs: []int{1}},
		{each: 10, n: 30, jobs: []int{1, 3}},
		{each: 10, n: 100, jobs: []int{1, 4, 8}},
		{each: 1, n: math.MaxInt, jobs: []int{1, 4, 20, 100, 75}},
		{each: math.MaxInt, n: 5, jobs: []int{1}},
	} {
		r, _ := start(t)
		var jobs []int
		stop := r.Scheduler().Listen(func(e dagscheduler.Event) {
			if e.Kind == dagscheduler.StageStarted {
				jobs = append(jobs, e.Tasks)
			}
		})
		source := lineage.Source(200, func(_ context.Context, _ int, emit func(int) error) (err error) {
			for i := 0; i < c.each && err == nil; i++ {
				err = emit(i)
			}
			return err
		})
		taken, err := lineage.Take(t.Context(), r, each(source, func(n int) int { return n }), c.n)
		stop()
		check(t, "error", err, nil)
		check(t, "elements", len(taken), min(c.n, 200*min(c.each, 1000)))
		check(t, "partitions by job", jobs, c.jobs)
	}
}

func TestErrorsCannotBeOverlooked(t *testing.T) {
	r, files := start(t)
	broken := lineage.Source(2, func(_ context.Context, _ int, emit func(int) error) error {
		return errors.Join(emit(1), errBroken)
	})
	cached := lineage.Cache(each(broken, func(n int) int { return n }))
	fails(t, r, sumByResidue(lineage.Checkpoint(r, cached.RDD), 2), "broken")
	check(t, "a part was cached", cached.Evict(0), false)
	fails(t, r, lineage.Checkpoint(r, each(broken, func(int) int { panic("a bug") })), "a bug")
	fails(t, r, lineage.Checkpoint(r, lineage.FromSlice([]func(){func() {}}, 1)), "cannot write a checkpoint")
	check(t, "files", files(), nil)

	fails(t, r, lineage.FromSlice([]int{1}, 0), "FromSlice cannot have 0 partitions")
	fails(t, r, lineage.Source[int](-1, nil), "Source cannot have -1 partitions")
	fails(t, r, sumByResidue(broken, 0), "ShuffleByKey cannot have 0 partitions")
	_, err := lineage.Take(t.Context(), r, broken, -1)
	check(t, "error", fmt.Sprint(err), "cannot take -1 elements")
}

func TestTransformMayStopEarly(t *testing.T) {
	r, _ := start(t)
	heads := lineage.MapPartitions(each(lineage.FromSlice([]int{1, 2, 3, 4}, 2), func(n int) int { return -n }),
		func(in iter.Seq[int], emit func(int) error) error {
			for n := range in {
				return emit(n)
			}
			return nil
		})
	check(t, "heads", collect(t, r, heads), []int{-1, -3})
}

func TestCancellation(t *testing.T) {
	r, _ := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := lineage.Count(ctx, r, lineage.Source(2, func(ctx context.Context, partition int, emit func(int) error) (err error) {
		if partition == 0 {
			<-ctx.Done()
		}
		for cancel(); err == nil; {
			err = emit(0)
		}
		return err
	}))
	check(t, "cancelled", errors.Is(err, context.Canceled), true)
}

func TestCheckpointLetsGoOfItsLineage(t *testing.T) {
	r, files := start(t)
	source := lineage.FromSlice([]int{1, 8, 2}, 2)
	gone, saved := weak.Make(source), lineage.Checkpoint(r, sumByResidue(source, 3))
	stages := func() int { return len(dagscheduler.Describe(r.Scheduler().NewGroup(t.Context()), saved)) }
	check(t, "stages before", stages(), 2)
	first := collect(t, r, saved)
	check(t, "stages after", stages(), 1)
	check(t, "again", collect(t, r, saved), first)
	runtime.GC()
	check(t, "the source is collected", gone.Value() == nil, true)
	check(t, "files", len(files()), 3)
	for _, path := range append(files(), filepath.Dir(files()[0])) {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
	runtime.KeepAlive(saved)
}

func TestDamagedCheckpointIsRefused(t *testing.T) {
	type row struct {
		Name string
		Tags []int
	}
	r, files := start(t)
	rows := []row{{"a", []int{1, 2}}, {}, {"c", nil}}
	saved := lineage.Checkpoint(r, lineage.FromSlice(rows, 1))
	check(t, "rows", collect(t, r, saved), rows)
	path := files()[0]
	sound, err := os.ReadFile(path)
	check(t, "reading", err, nil)
	for at := range sound {
		flipped := slices.Clone(sound)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, sound[:at]} {
			check(t, "writing", os.WriteFile(path, damaged, 0o600), nil)
			fails(t, r, saved, "is damaged")
		}
	}
	check(t, "removing", os.Remove(path), nil)
	fails(t, r, saved, "cannot read a checkpoint")
}
