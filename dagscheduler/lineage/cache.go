package lineage

import (
	"math"
	"sync/atomic"

	"github.com/volleysql/volley/dagscheduler"
)

// shelf holds at most one value for each partition. It is safe for concurrent use.
type shelf[V any] struct {
	slots []atomic.Pointer[V]
	count atomic.Int64
}

func newShelf[V any](partitions int) *shelf[V] {
	return &shelf[V]{slots: make([]atomic.Pointer[V], partitions)}
}

func (s *shelf[V]) isFull() bool { return int(s.count.Load()) == len(s.slots) }

// put reports false if the partition has a value, which stays.
func (s *shelf[V]) put(partition int, v *V) bool {
	if !s.slots[partition].CompareAndSwap(nil, v) {
		return false
	}
	s.count.Add(1)
	return true
}

// Cached is an RDD whose partitions stay in memory once they have been computed.
type Cached[T any] struct {
	RDD  *dagscheduler.RDD[T]
	kept *shelf[[]T]
}

// Cache keeps each partition of parent when an action first computes it. While all are kept,
// no stage beneath runs for it.
func Cache[T any](parent *dagscheduler.RDD[T]) *Cached[T] {
	kept := newShelf[[]T](parent.Partitions())
	rdd := newRDD("Cache", parent.Partitions(), func(out *outlet[T], partition int) error {
		if elements := kept.slots[partition].Load(); elements != nil {
			return out.emitAll(*elements)
		}
		elements, err := gather(out.task, parent, partition, math.MaxInt)
		if err != nil {
			return err
		}
		kept.put(partition, &elements)
		return out.emitAll(elements)
	}, parent)
	return &Cached[T]{rdd.CachedWhen(kept.isFull), kept}
}

// Evict forgets a partition, and reports whether it was kept. It may be called at any time: an
// action that needs the partition computes it again from its lineage.
func (c *Cached[T]) Evict(partition int) bool {
	if partition < 0 || partition >= len(c.kept.slots) || c.kept.slots[partition].Swap(nil) == nil {
		return false
	}
	c.kept.count.Add(-1)
	return true
}
