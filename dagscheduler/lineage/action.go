package lineage

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Count is the number of elements in rdd.
func Count[T any](ctx context.Context, r *Runner, rdd *dagscheduler.RDD[T]) (int, error) {
	total := 0
	err := dagscheduler.Submit(r.scheduler.NewGroup(ctx), rdd, rdd.All(), func(task *dagscheduler.Task) (count int, err error) {
		err = rdd.Compute(task, task.Partition, func(T) error {
			count++
			return nil
		})
		return count, err
	}, func(_, count int) error {
		total += count
		return nil
	}).Wait()
	if err != nil {
		return 0, err
	}
	return total, nil
}

// Collect is all the elements of rdd, in the order of their partitions.
func Collect[T any](ctx context.Context, r *Runner, rdd *dagscheduler.RDD[T]) ([]T, error) {
	return collect(r.scheduler.NewGroup(ctx), rdd, rdd.All(), math.MaxInt)
}

// Take is the first n elements of rdd, or all if there are fewer. It reads one partition, and
// then in further jobs as many as seem needed.
func Take[T any](ctx context.Context, r *Runner, rdd *dagscheduler.RDD[T], n int) ([]T, error) {
	if n < 0 {
		return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "cannot take %d elements", n)
	}
	var taken []T
	g, all := r.scheduler.NewGroup(ctx), rdd.All()
	for scanned := 0; len(taken) < n && scanned < len(all); {
		end := min(scanned+nextScan(scanned, len(taken), n), len(all))
		more, err := collect(g, rdd, all[scanned:end], n-len(taken))
		if err != nil {
			return nil, err
		}
		taken, scanned = append(taken, more...), end
	}
	return slices.Clip(taken[:min(n, len(taken))]), nil
}

// nextScan is how many more partitions to read: half as many again as the yield so far
// suggests, but at most four times those scanned.
func nextScan(scanned, have, want int) int {
	ceiling := max(1, 4*scanned)
	if have == 0 {
		return ceiling
	}
	return int(min(float64(ceiling), math.Ceil(1.5*float64(want-have)*float64(scanned)/float64(have))))
}

// collect runs a job over adjacent partitions, and takes at most limit elements from each.
func collect[T any](g *dagscheduler.Group, rdd *dagscheduler.RDD[T], partitions []int, limit int) ([]T, error) {
	results := make([][]T, len(partitions))
	err := dagscheduler.Submit(g, rdd, partitions, func(task *dagscheduler.Task) ([]T, error) {
		return gather(task, rdd, task.Partition, limit)
	}, func(partition int, elements []T) error {
		results[partition-partitions[0]] = elements
		return nil
	}).Wait()
	if err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

// gather computes a partition as far as its first limit elements.
func gather[T any](task *dagscheduler.Task, rdd *dagscheduler.RDD[T], partition, limit int) (elements []T, err error) {
	err = rdd.Compute(task, partition, func(element T) error {
		if elements = append(elements, element); len(elements) >= limit {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return elements, err
}
