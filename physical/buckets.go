package physical

import (
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
)

const (
	leastBuckets = 64
	// looseRows is how many rows a map task keeps in one block before it starts on buckets.
	looseRows = 1 << 11
)

// hashExchange brings together the rows of in that have equal values in the columns at keys.
func (q *Query) hashExchange(in stream, keys []int, estimate func() float64) *exchange {
	if len(keys) == 0 {
		return q.newExchange(in, fixed("gather"), estimate)
	}
	e := q.newExchange(in, func() string { return "hash by " + expr.Join(pick(in.cols, keys), ", ") }, estimate)
	e.keys, e.write = keys, func(task *dagscheduler.Task, parent *RDD, out *output) error {
		var scatter columnar.Consumer
		return parent.Compute(task, task.Partition, func(b *columnar.Batch) error {
			if scatter == nil && out.blocks[0].Len+b.Len <= q.scaled(looseRows) {
				out.blocks[0].Append(b)
				return nil
			}
			if scatter == nil {
				scatter = q.startHashing(task.Mem, out, keys)
			}
			return scatter(b)
		})
	}
	return e
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}

// buckets is how many a hash exchange has: a power of two.
func (q *Query) buckets() int { return 1 << bits.Len(uint(max(leastBuckets, 4*q.Threads)-1)) }

// startHashing moves out's one block into buckets, and returns the consumer that adds more.
func (q *Query) startHashing(mem *columnar.Lease, out *output, keys []int) columnar.Consumer {
	bucketBits := bits.Len(uint(q.buckets() - 1))
	hasher, dense, vectors := hashtable.NewHasher(mem, len(keys)), columnar.NewScratches(mem, len(keys)), make([]*columnar.Vector, len(keys))
	loose := out.blocks[0]
	scatter := newScatter(mem, out, q.buckets(), func(b *columnar.Batch, buckets []int32) {
		for i, at := range keys {
			vectors[i] = dense[i].Take(b.Cols[at].Vec, b.Cols[at].Rows)
		}
		for i, hash := range hasher.Hash(vectors, b.Len) {
			buckets[i] = int32(hash >> (uint(64-bucketBits) & 63))
		}
	})
	_ = columnar.NewBlockReader(mem, loose.Width(), q.BatchRows).Read(loose, 0, loose.Len, scatter) // scatter cannot fail
	return scatter
}

// newScatter gives out empty buckets, and returns a consumer that appends each row to the one
// that assign names. Rows keep their order within a bucket.
func newScatter(mem *columnar.Lease, out *output, count int, assign func(b *columnar.Batch, buckets []int32)) columnar.Consumer {
	out.blocks = make([]*columnar.Block, count)
	selector, ends := columnar.NewSelector(mem), make([]int32, count)
	var buckets, rows []int32
	return func(b *columnar.Batch) error {
		buckets, rows = columnar.Reuse(mem, buckets, b.Len), columnar.Reuse(mem, rows, b.Len)
		assign(b, buckets)
		sortByBucket(rows, buckets, ends)
		start := int32(0)
		for i, end := range ends {
			if end == start {
				continue
			}
			if out.blocks[i] == nil {
				out.blocks[i] = out.newBlock()
			}
			out.blocks[i].Append(selector.Select(b, rows[start:end]))
			start = end
		}
		return nil
	}
}

// sortByBucket lists row numbers in the order of their buckets, and where each bucket ends.
func sortByBucket(rows, buckets, ends []int32) {
	clear(ends)
	for _, bucket := range buckets {
		ends[bucket]++
	}
	start := int32(0)
	for i, size := range ends {
		ends[i], start = start, start+size
	}
	for i, bucket := range buckets {
		rows[ends[bucket]] = int32(i)
		ends[bucket]++
	}
}

func firstPositions(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// vectorsOf fills out with the columns of a batch from an exchange, which has no row lists.
func vectorsOf(out []*columnar.Vector, b *columnar.Batch) []*columnar.Vector {
	for i, c := range b.Cols {
		out[i] = c.Vec
	}
	return out
}
