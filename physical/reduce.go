package physical

import (
	"fmt"
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
)

// unitRows is the size to which small neighbouring buckets are merged: their hash table stays in cache.
const unitRows = 1 << 14

// unit is neighbouring buckets, which an operator takes as a whole.
type unit struct{ from, to, rows int }

// bucketRows is the measured size of each bucket, or nil if no map task made buckets.
func (e *exchange) bucketRows() (rows []int) {
	loose := 0
	for _, size := range e.sizes {
		if len(size.rows) == 1 {
			loose += size.rows[0]
			continue
		}
		if rows == nil {
			rows = make([]int, len(size.rows))
		}
		for bucket, n := range size.rows {
			rows[bucket] += n
		}
	}
	for bucket := range rows {
		rows[bucket] += (loose + len(rows) - 1) / len(rows)
	}
	return rows
}

// merged joins neighbours until each unit has about target rows. A large one stays alone.
func merged(rows []int, target int) []unit {
	units := []unit{{}}
	for i, n := range rows {
		if last := units[len(units)-1]; n > 0 && last.rows > 0 && last.rows+n/2 > target {
			units = append(units, unit{from: i})
		}
		last := &units[len(units)-1]
		last.to, last.rows = i+1, last.rows+n
	}
	return units
}

// fetchBuckets is the exchange's outputs, all in buckets. A task sorts out the few rows of loose ones for itself.
func (q *Query) fetchBuckets(task *dagscheduler.Task, e *exchange) ([]*output, error) {
	fetched, err := e.shuffle.Fetch(task)
	outputs := slices.Clone(fetched)
	for i, out := range outputs {
		if len(out.blocks) == 1 && e.keys != nil {
			outputs[i] = &output{types: out.types, mem: task.Mem, blocks: out.blocks}
			q.startHashing(task.Mem, outputs[i], e.keys)
		}
	}
	return outputs, err
}

func (u unit) blocks(outputs []*output) (blocks []*columnar.Block) {
	for bucket := u.from; bucket < u.to; bucket++ {
		for _, out := range outputs {
			if b := out.blocks[bucket]; b != nil {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// reduce is an RDD that shows each unit of e, in order, to an operator: its batches, then finish.
// Units and tasks are cut by measured sizes.
func (q *Query) reduce(e *exchange, s step, g grain) *RDD {
	buckets, tasks := e.bucketRows(), q.tasks(e.rows, g)
	if buckets == nil {
		if q.mode != planning || e.keys == nil && !e.ranged {
			tasks = 1
		}
		return q.newRDD(s.label, tasks, func(task *dagscheduler.Task, _ int, push func(*columnar.Batch) error) error {
			blocks, err := e.fetchBlocks(task)
			if err != nil {
				return err
			}
			return q.feed(task, blocks, s.open(task, polling(task, push)))
		}, []*exchange{e})
	}
	units := merged(buckets, min(q.scaled(unitRows), e.rows/tasks))
	sizes := make([]int, len(units))
	for i, u := range units {
		sizes[i] = u.rows
	}
	parts := merged(sizes, (e.rows+tasks-1)/tasks)
	rdd := q.newRDD(s.label, len(parts), func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		outputs, err := q.fetchBuckets(task, e)
		op := s.open(task, polling(task, push))
		for at := parts[partition].from; at < parts[partition].to && err == nil; at++ {
			err = q.feed(task, units[at].blocks(outputs), op)
		}
		return err
	}, []*exchange{e})
	return q.decided(rdd, func() string {
		if len(parts) == len(buckets) {
			return ""
		}
		return fmt.Sprintf("merged %d partitions, the largest of %s, into %s", len(buckets), countOf(slices.Max(buckets), "row"), countOf(len(parts), "task"))
	})
}

func (q *Query) feed(task *dagscheduler.Task, blocks []*columnar.Block, op operator) error {
	if op.expect != nil {
		op.expect(countRows(blocks))
	}
	if err := q.pushRows(task, blocks, 0, math.MaxInt, op.consume); err != nil {
		return err
	}
	return op.end()
}

// collecting is an operator that puts each unit in the empty block, for process.
func collecting(block *columnar.Block, process func(*columnar.Block) error) operator {
	return operator{
		expect: block.Reserve,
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
