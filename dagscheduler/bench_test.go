package dagscheduler

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"
)

type nothing struct{ _ int }

func (nothing) Release() {}

func named(label string) func() string { return func() string { return label } }

func empty(partitions int, deps ...Dependency) *RDD[int] {
	return NewRDD(named("empty"), partitions, func(_ *Task, p int, push func(int) error) error { return push(p) }, deps...)
}

func shuffleOf(parent *RDD[int]) *Shuffle[nothing] {
	return NewShuffle(named("nothing"), parent, func(*Task) (nothing, error) { return nothing{}, nil })
}

// benchmarkJobs reports the time that run takes for each of its tasks, which do no work.
func benchmarkJobs(b *testing.B, tasks int, run func(*Group) error) {
	s := New(runtime.GOMAXPROCS(0), nil)
	defer s.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	b.ReportAllocs()
	for b.Loop() {
		g := s.NewGroup(ctx)
		g.Description = b.Name()
		if err := run(g); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tasks), "ns/task")
}

func visit(g *Group, rdd *RDD[int]) error {
	return ForEach(g, rdd, func(*Task) error { return nil }).Wait()
}

func stream(g *Group, rdd *RDD[int]) *Stream[int] {
	return NewStream(g, rdd, func(*Task) func(int) (int, error) {
		return func(v int) (int, error) { return v, nil }
	})
}

func skim(g *Group, rdd *RDD[int]) error {
	s := stream(g, rdd)
	for {
		if _, err := s.Next(); err != nil {
			return s.waiter.Wait()
		}
	}
}

const manyTasks, manyStages = 16_000, 4_000

func BenchmarkWideStage(b *testing.B) {
	benchmarkJobs(b, manyTasks, func(g *Group) error { return visit(g, empty(manyTasks)) })
}

func BenchmarkWideStream(b *testing.B) {
	benchmarkJobs(b, manyTasks, func(g *Group) error { return skim(g, empty(manyTasks)) })
}

// BenchmarkWideShuffle has as many tasks read a shuffle as can each look at all its outputs.
func BenchmarkWideShuffle(b *testing.B) {
	const readers = 256
	benchmarkJobs(b, manyTasks+readers, func(g *Group) error {
		dep := shuffleOf(empty(manyTasks))
		return ForEach(g, empty(readers, dep), func(task *Task) error {
			_, err := dep.Fetch(task)
			return err
		}).Wait()
	})
}

func BenchmarkChainOfStages(b *testing.B) {
	benchmarkJobs(b, manyStages+1, func(g *Group) error {
		rdd := empty(1)
		for range manyStages {
			rdd = empty(1, shuffleOf(rdd))
		}
		return visit(g, rdd)
	})
}

func BenchmarkManyParents(b *testing.B) {
	benchmarkJobs(b, manyStages+1, func(g *Group) error {
		deps := make([]Dependency, manyStages)
		for i := range deps {
			deps[i] = shuffleOf(empty(1))
		}
		return visit(g, empty(1, deps...))
	})
}

// tinyQuery runs three jobs of one task in a row, as a query on a tiny table does.
func tinyQuery(g *Group) error {
	rdd := empty(1)
	for range 2 {
		dep := shuffleOf(rdd)
		if err := dep.Submit(g, nil).Wait(); err != nil {
			return err
		}
		rdd = empty(1, dep)
	}
	return skim(g, rdd)
}

func BenchmarkTinyQuery(b *testing.B) { benchmarkJobs(b, 3, tinyQuery) }

// BenchmarkTinyQueryBesideLarge reports how long a tiny query takes while another fills every core.
func BenchmarkTinyQueryBesideLarge(b *testing.B) {
	threads := runtime.GOMAXPROCS(0)
	s := New(threads, nil)
	defer s.Close()
	ForEach(s.NewGroup(b.Context()), empty(threads), func(task *Task) (err error) {
		for err == nil {
			err = task.Poll()
		}
		return err
	})
	const pause = time.Millisecond // as for a request to arrive, after which the caller needs a core too
	var latencies []time.Duration
	for b.Loop() {
		arrival := time.Now().Add(pause)
		time.Sleep(pause)
		if err := tinyQuery(s.NewGroup(b.Context())); err != nil {
			b.Fatal(err)
		}
		latencies = append(latencies, time.Since(arrival))
	}
	slices.Sort(latencies)
	b.ReportMetric(latencies[len(latencies)*95/100].Seconds()*1000, "p95-ms")
}
