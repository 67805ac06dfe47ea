package physical

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// mostTopRows is the largest LIMIT for which keeping the best rows beats sorting them all.
const mostTopRows = 1 << 18

// errEnough stops a pipeline whose LIMIT has all the rows that it needs.
var errEnough = errors.New("the limit has enough rows")

func (q *Query) limit(n *logical.Limit, d demand) stream {
	d.filters = nil
	end := int(n.Offset + min(n.Count, logical.NoLimit-1))
	if n.Count == 0 {
		return q.values(&logical.Values{Cols: among(n.Columns(), d.columns)})
	}
	if sort, ok := n.Input.(*logical.Sort); ok && end <= mostTopRows {
		return q.topN(sort, d, int(n.Offset), end)
	}
	d.first = end
	in, _ := q.withColumns(q.stream(n.Input, d), d.columns, nil)
	e := q.newExchange(in, fixed("gather"), func() float64 { return min(q.estimates.Rows(n.Input), float64(end)) })
	progress := &limitProgress{wanted: end, rows: map[int]int{}}
	e.grain, e.write = medium, progress.write
	if n.Count == logical.NoLimit {
		e.grain = coarse
	}
	label := func() string { return describeLimit("Limit", int(n.Offset), end) }
	return stream{in.cols, []*exchange{e}, func(g grain) *RDD {
		return q.readRows(label, e.fetchBlocks, min(int(n.Offset), e.rows), min(end, e.rows), g, e)
	}}
}

func describeLimit(title string, offset, end int) string {
	if end < math.MaxInt/4 {
		title += fmt.Sprintf(" %d", end-offset)
	}
	if offset > 0 {
		title += fmt.Sprintf(" after %d", offset)
	}
	return title
}

// limitProgress stops a stage's tasks once the partitions before them have enough rows.
type limitProgress struct {
	wanted int
	enough atomic.Bool

	mu         sync.Mutex
	rows       map[int]int // of the finished partitions
	next, have int         // the first unfinished partition, and the rows before it
}

func (p *limitProgress) write(task *dagscheduler.Task, parent *RDD, out *output) error {
	// A rerun must stop where the first run did.
	p.mu.Lock()
	wanted, rerun := p.rows[task.Partition]
	p.mu.Unlock()
	if !rerun {
		wanted = p.wanted
	}
	block := out.blocks[0]
	check := func() error {
		if block.Len >= wanted || !rerun && p.enough.Load() {
			return errEnough
		}
		return nil
	}
	task.Watch(check)
	err := parent.Compute(task, task.Partition, func(b *columnar.Batch) error {
		block.Append(b)
		return check()
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rows[task.Partition] = block.Len
	for rows, ok := p.rows[p.next]; ok; rows, ok = p.rows[p.next] {
		p.next, p.have = p.next+1, p.have+rows
	}
	p.enough.Store(p.have >= p.wanted)
	return nil
}

// topN keeps the best rows of each partition, and then of those.
func (q *Query) topN(n *logical.Sort, d demand, offset, end int) stream {
	const partialTop = "Partial top"
	bound := q.boundScan(n)
	in, keys := q.sortInput(n, d)
	keepBest := func(title string, skip int) step {
		label := func() string { return describeLimit(title, skip, end) + " by " + describeKeys(n.Keys) }
		return step{label: label, cols: in.cols, open: func(task *dagscheduler.Task, push columnar.Consumer) operator {
			top, poll := order.NewTopN(task.Mem, typesOf(in.cols), keys, end), task.Poll
			if title == partialTop {
				bound.offer(task, top)
			}
			return operator{
				consume: func(b *columnar.Batch) error { return top.Push(b, poll) },
				finish: func() error {
					block, rows, err := top.Result(poll)
					if err != nil {
						return err
					}
					return q.pushInOrder(block, rows[min(skip, len(rows)):], push)
				},
			}
		}}
	}
	e := q.newExchange(q.then(in, keepBest(partialTop, 0)), fixed("gather"), func() float64 { return float64(end) })
	return stream{in.cols, []*exchange{e}, func(g grain) *RDD { return q.reduce(e, keepBest("Top", offset), g) }}
}
