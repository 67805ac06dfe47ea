package lineage_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/dagscheduler/lineage"
)

func stop(r *lineage.Runner) {
	if err := r.Close(); err != nil {
		log.Print(err)
	}
}

func Example() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	lines := lineage.FromSlice([]string{"to be or", "not to be"}, 2)
	words := lineage.MapPartitions(lines, func(in iter.Seq[string], emit func(string) error) error {
		for line := range in {
			for word := range strings.FieldsSeq(line) {
				if err := emit(word); err != nil {
					return err
				}
			}
		}
		return nil
	})
	byWord := lineage.ShuffleByKey(words, 4, func(word string) string { return word })

	groups, err := lineage.Collect(context.Background(), r, byWord) // nothing has run before this
	counts := map[string]int{}
	for _, g := range groups {
		counts[g.Key] = len(g.Values)
	}
	fmt.Println(counts, err)
	// Output: map[be:2 not:1 or:1 to:2] <nil>
}

func ExampleSource() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	var failed atomic.Bool
	pages := lineage.Source(3, func(_ context.Context, partition int, emit func(string) error) error {
		if !failed.Swap(true) {
			return fmt.Errorf("the disk is busy: %w", dagscheduler.ErrTransient) // so it is tried again
		}
		return emit(fmt.Sprint("page", partition))
	})
	fmt.Println(lineage.Collect(context.Background(), r, pages))
	// Output: [page0 page1 page2] <nil>
}

func ExampleMapPartitions() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	sums := lineage.MapPartitions(lineage.FromSlice([]int{1, 2, 3, 4}, 2), func(in iter.Seq[int], emit func(int) error) error {
		sum := 0
		for n := range in {
			sum += n
		}
		return emit(sum)
	})
	fmt.Println(lineage.Collect(context.Background(), r, sums))
	// Output: [3 7] <nil>
}

func ExampleShuffleByKey() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	words := lineage.FromSlice([]string{"fig", "pear", "yam", "plum", "apple"}, 2)
	groups, err := lineage.Collect(context.Background(), r, lineage.ShuffleByKey(words, 3, func(w string) int { return len(w) }))
	slices.SortFunc(groups, func(a, b lineage.Keyed[int, string]) int { return a.Key - b.Key })
	fmt.Println(groups, err)
	// Output: [{3 [fig yam]} {4 [pear plum]} {5 [apple]}] <nil>
}

// numbered has one element in each partition, its number, and counts how many it has read.
func numbered(partitions int, reads *atomic.Int32) *dagscheduler.RDD[int] {
	return lineage.Source(partitions, func(_ context.Context, partition int, emit func(int) error) error {
		reads.Add(1)
		return emit(partition)
	})
}

func ExampleCache() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	var reads atomic.Int32
	cached := lineage.Cache(numbered(3, &reads))
	collect := func() {
		numbers, err := lineage.Collect(context.Background(), r, cached.RDD)
		fmt.Println(numbers, err, "read:", reads.Swap(0))
	}
	collect()
	collect()
	cached.Evict(1)
	collect()
	// Output:
	// [0 1 2] <nil> read: 3
	// [0 1 2] <nil> read: 0
	// [0 1 2] <nil> read: 1
}

func ExampleCheckpoint() {
	r := lineage.New(lineage.Config{})
	defer stop(r) // which removes the files

	var reads atomic.Int32
	saved := lineage.Checkpoint(r, numbered(3, &reads))
	for range 2 {
		numbers, err := lineage.Collect(context.Background(), r, saved)
		fmt.Println(numbers, err, "read:", reads.Swap(0))
	}
	// Output:
	// [0 1 2] <nil> read: 3
	// [0 1 2] <nil> read: 0
}

func ExampleCount() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	fmt.Println(lineage.Count(context.Background(), r, lineage.FromSlice(make([]byte, 1000), 8)))
	// Output: 1000 <nil>
}

func ExampleCollect() {
	r := lineage.New(lineage.Config{Threads: 2})
	defer stop(r)

	fmt.Println(lineage.Collect(context.Background(), r, lineage.FromSlice([]string{"in", "their", "order"}, 3)))
	// Output: [in their order] <nil>
}

func ExampleTake() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	var reads atomic.Int32
	first, err := lineage.Take(context.Background(), r, numbered(1000, &reads), 3)
	fmt.Println(first, err, "read:", reads.Load())
	// Output: [0 1 2] <nil> read: 4
}

func ExampleRunner_Scheduler() {
	r := lineage.New(lineage.Config{})
	defer stop(r)

	defer r.Scheduler().Listen(func(e dagscheduler.Event) {
		if e.Kind == dagscheduler.StageStarted || e.Kind == dagscheduler.StageSkipped {
			fmt.Printf("job %d: %v with %d tasks\n", e.Job, e.Kind, e.Tasks)
		}
	})()
	parity := lineage.ShuffleByKey(lineage.FromSlice([]int{1, 2, 3}, 3), 2, func(n int) int { return n % 2 })
	for range 2 {
		if _, err := lineage.Count(context.Background(), r, parity); err != nil {
			log.Print(err)
		}
	}
	// Output:
	// job 1: stage started with 3 tasks
	// job 1: stage started with 2 tasks
	// job 2: stage started with 2 tasks
	// job 2: stage skipped with 0 tasks
}
