package physical

import (
	"math"
	"math/bits"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
)

const (
	leastBuckets = 64
	// looseRows is how many rows a map task keeps in one block before it starts on buckets.
	looseRows = 1 << 12
	// unitRows is the size to which small neighbouring buckets are merged: their hash table stays in cache.
	unitRows = 1 << 14
)

// hashExchange brings together the rows of in that have equal values in the columns at keys.
func (q *Query) hashExchange(in stream, keys []int, estimate func() float64) *exchange {
	if len(keys) == 0 {
		return q.newExchange(in, fixed("gather"), estimate)
	}
	e := q.newExchange(in, func() string { return "hash by " + expr.Join(pick(in.cols, keys), ", ") }, estimate)
	e.write = func(task *dagscheduler.Task, parent *RDD, out *output) error {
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
	e.finish = func() error {
		// If the outputs are few and all loose, one task takes them as they are.
		mem := q.Pool.Lease()
		defer mem.Release()
		for _, out := range e.outputs {
			if len(out.blocks) == 1 && e.rows > q.scaled(looseRows) {
				q.startHashing(mem, out, keys)
			}
		}
		return nil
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

// startHashing moves out's one block into buckets, and returns the consumer that adds more.
func (q *Query) startHashing(mem *columnar.Lease, out *output, keys []int) columnar.Consumer {
	bucketBits := bits.Len(uint(max(leastBuckets, 4*q.Threads) - 1))
	hasher, dense, vectors := hashtable.NewHasher(mem, len(keys)), columnar.NewScratches(mem, len(keys)), make([]*columnar.Vector, len(keys))
	loose := out.blocks[0]
	scatter := newScatter(mem, out, 1<<bucketBits, func(b *columnar.Batch, buckets []int32) {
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

// unit is the blocks of some neighbouring buckets, which an operator takes as a whole.
type unit struct {
	blocks []*columnar.Block
	rows   int
}

// units merges the exchange's buckets by their measured sizes. There is always at least one.
func (q *Query) units(e *exchange) []unit {
	buckets, units := 0, []unit{{}}
	for _, out := range e.outputs {
		buckets = max(buckets, len(out.blocks))
	}
	target := min(q.scaled(unitRows), e.rows/q.tasks(e.rows, coarse))
	for bucket := range buckets {
		var next unit
		for _, out := range e.outputs {
			if b := out.blocks[bucket]; b != nil && b.Len > 0 {
				next.blocks, next.rows = append(next.blocks, b), next.rows+b.Len
			}
		}
		if last := &units[len(units)-1]; last.rows < target || next.rows == 0 {
			last.blocks, last.rows = append(last.blocks, next.blocks...), last.rows+next.rows
		} else {
			units = append(units, next)
		}
	}
	return units
}

// reduce is an RDD that shows each unit of e, in order, to an operator: its batches, then finish.
// whole says that e is a gather, so that there is one unit.
func (q *Query) reduce(e *exchange, s step, g grain, whole bool) *RDD {
	units, tasks := q.units(e), 1
	if !whole {
		tasks = q.tasks(e.rows, g)
	}
	if q.mode != planning {
		tasks = min(tasks, len(units))
	}
	return q.newRDD(s.label, tasks, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		op := s.open(task, polling(task, push))
		for _, u := range units[partition*len(units)/tasks : (partition+1)*len(units)/tasks] {
			if err := q.pushRows(task, u.blocks, 0, math.MaxInt, op.consume); err != nil {
				return err
			}
			if err := op.end(); err != nil {
				return err
			}
		}
		return nil
	}, []*exchange{e})
}

// collecting is an operator that puts each unit in one block, borrowing its strings, for process.
func collecting(mem *columnar.Lease, cols []*expr.Expr, process func(*columnar.Block) error) operator {
	block := columnar.NewBlock(typesOf(cols), mem, nil)
	return operator{
		consume: func(b *columnar.Batch) error {
			block.Append(b)
			return nil
		},
		finish: func() error {
			defer block.Reset()
			if block.Len == 0 {
				return nil
			}
			return process(block)
		},
	}
}
