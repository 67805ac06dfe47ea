package lineage

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"iter"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// errEnough stops a partition whose reader wants no more of it.
var errEnough = errors.New("no more elements are wanted")

func label(text string) func() string { return func() string { return text } }

// outlet passes a partition's elements on, and polls for each. Its first error is final, so that
// a function which overlooks one cannot make a part of the partition pass for the whole.
type outlet[T any] struct {
	task *dagscheduler.Task
	push func(T) error
	err  error
}

func (o *outlet[T]) emit(element T) error {
	if o.err == nil {
		o.err = o.task.Poll()
	}
	if o.err == nil {
		o.err = o.push(element)
	}
	return o.err
}

func (o *outlet[T]) emitAll(elements []T) error {
	for _, element := range elements {
		if o.emit(element) != nil {
			break
		}
	}
	return o.err
}

func newRDD[T any](name string, partitions int, compute func(out *outlet[T], partition int) error, deps ...dagscheduler.Dependency) *dagscheduler.RDD[T] {
	return dagscheduler.NewRDD(label(name), partitions, func(task *dagscheduler.Task, partition int, push func(T) error) error {
		out := &outlet[T]{task: task, push: push}
		err := compute(out, partition)
		return cmp.Or(out.err, err)
	}, deps...)
}

// refused stands in for an RDD without partitions, and fails the action that reaches it.
func refused[T any](name string, partitions int) *dagscheduler.RDD[T] {
	return newRDD(name, 1, func(*outlet[T], int) error {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%s cannot have %d partitions", name, partitions)
	})
}

// Source is an RDD whose partitions read produces. read should stop at emit's first error, and
// when ctx ends, which it does when no action needs the partition any more.
func Source[T any](partitions int, read func(ctx context.Context, partition int, emit func(T) error) error) *dagscheduler.RDD[T] {
	if partitions < 0 {
		return refused[T]("Source", partitions)
	}
	return newRDD("Source", partitions, func(out *outlet[T], partition int) error {
		return read(out.task.Context(), partition, out.emit)
	})
}

// FromSlice is an RDD of elements, in order, cut into even partitions. It does not copy them.
func FromSlice[T any](elements []T, partitions int) *dagscheduler.RDD[T] {
	if partitions < 1 {
		return refused[T]("FromSlice", partitions)
	}
	return newRDD("FromSlice", partitions, func(out *outlet[T], p int) error {
		return out.emitAll(elements[p*len(elements)/partitions : (p+1)*len(elements)/partitions])
	})
}

// MapPartitions is an RDD of what transform emits for each partition of parent. Elements flow
// through it one by one, within the same stage. If parent fails, in ends early, and emit and the
// task return that error.
func MapPartitions[T, U any](parent *dagscheduler.RDD[T], transform func(in iter.Seq[T], emit func(U) error) error) *dagscheduler.RDD[U] {
	return newRDD("MapPartitions", parent.Partitions(), func(out *outlet[U], partition int) error {
		return transform(func(yield func(T) bool) {
			err := parent.Compute(out.task, partition, func(element T) error {
				if out.err != nil || !yield(element) {
					return errEnough
				}
				return nil
			})
			if !errors.Is(err, errEnough) {
				out.err = cmp.Or(out.err, err)
			}
		}, out.emit)
	}, parent)
}

// Keyed is a key and all the elements that have it, in the order that they had before.
type Keyed[K comparable, T any] struct {
	Key    K
	Values []T
}

// buckets is one map task's elements, by the partition that they go to.
type buckets[K comparable, T any] map[int][]entry[K, T]

type entry[K comparable, T any] struct {
	key   K
	value T
}

// Release leaves the buckets to the garbage collector.
func (buckets[K, T]) Release() {}

// ShuffleByKey groups the elements of parent by key, into so many partitions. Which key is in
// which is unspecified. It ends a stage, whose output stays in memory for later actions as long
// as the RDD is referenced.
func ShuffleByKey[K comparable, T any](parent *dagscheduler.RDD[T], partitions int, key func(T) K) *dagscheduler.RDD[Keyed[K, T]] {
	if partitions < 1 {
		return refused[Keyed[K, T]]("ShuffleByKey", partitions)
	}
	seed := maphash.MakeSeed()
	shuffle := dagscheduler.NewShuffle(label("ShuffleByKey"), parent, func(task *dagscheduler.Task) (buckets[K, T], error) {
		written := buckets[K, T]{}
		return written, parent.Compute(task, task.Partition, func(element T) error {
			k := key(element)
			to := int(maphash.Comparable(seed, k) % uint64(partitions))
			written[to] = append(written[to], entry[K, T]{k, element})
			return nil
		})
	})
	return newRDD("Group", partitions, func(out *outlet[Keyed[K, T]], partition int) error {
		outputs, err := shuffle.Fetch(out.task)
		if err != nil {
			return err
		}
		var groups []Keyed[K, T]
		index := map[K]int{}
		for _, written := range outputs {
			for _, e := range written[partition] {
				if err := out.task.Poll(); err != nil {
					return err
				}
				at, known := index[e.key]
				if !known {
					at, index[e.key], groups = len(groups), len(groups), append(groups, Keyed[K, T]{Key: e.key})
				}
				groups[at].Values = append(groups[at].Values, e.value)
			}
		}
		return out.emitAll(groups)
	}, shuffle)
}
