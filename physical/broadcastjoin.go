package physical

import (
	"errors"
	"fmt"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
)

// skewedRows is how many rows must repeat a key before one key could keep a task busy for long.
const skewedRows = 1 << 20

// tableFacts is what the query loop remembers of a shared table.
type tableFacts struct {
	keys       []keyFacts
	layout     string
	unique     bool
	longChains bool // many rows repeat a key
}

// planBroadcast adds the exchange whose one output is the table that all probing tasks share.
func (j *hashJoin) planBroadcast() {
	label := func() string {
		if len(j.buildKeys) == 0 {
			return "Build a list of rows"
		}
		return "Build a join table by " + expr.Join(j.buildKeys, ", ")
	}
	needs := []*exchange{j.gathered}
	e := j.newExchange(stream{needs: needs, lineage: func(grain) *RDD { return j.newRDD(label, 1, nil, needs) }}, fixed("broadcast"), j.gathered.estimate)
	e.start = func() (bool, error) { return !j.isPartitioned(), nil }
	e.write = func(task *dagscheduler.Task, _ *RDD, out *output) (err error) {
		out.table, err = j.buildShared(task, out.mem)
		return err
	}
	e.finish = func() error {
		return j.withOutputs(e, func(outputs []*output) error {
			t := outputs[0].table
			j.facts = tableFacts{t.keyFacts, t.index.Layout(), t.index.IsUnique(), t.rows-t.index.Chains() > j.scaled(skewedRows)}
			if t.sorted != nil {
				j.facts.layout = "sorted index"
			}
			return nil
		})
	}
	e.builds, j.broadcast = true, e
}

func (j *hashJoin) buildShared(task *dagscheduler.Task, mem *columnar.Lease) (*joinTable, error) {
	blocks, err := j.gathered.fetchBlocks(task)
	if err != nil {
		return nil, err
	}
	workers := j.workers(task, countRows(blocks))
	t, err := j.buildTable(mem, workers, blocks)
	if err != nil {
		return nil, err
	}
	t.filters = make([]*hashtable.KeyFilter, len(j.wanted))
	for key, wanted := range j.wanted {
		if !wanted {
			continue
		}
		if t.filters[key], err = t.index.Filter(workers, key); err != nil {
			return nil, err
		}
		t.keyFacts[key].bounds = t.filters[key].Range
	}
	return t, nil
}

func (j *hashJoin) fetchTable(task *dagscheduler.Task) (*joinTable, error) {
	outputs, err := j.broadcast.shuffle.Fetch(task)
	if err != nil {
		return nil, err
	}
	return outputs[0].table, nil
}

// probeGrain asks for smaller tasks when keys repeat, since a few probe rows may then make most of the work.
func (j *hashJoin) probeGrain() grain {
	if j.facts.longChains {
		return medium
	}
	return coarse
}

// broadcastLineage has a partition for each of the probe side's, then those of the tail.
func (j *hashJoin) broadcastLineage(probe *RDD, g grain, scalars []*exchange) *RDD {
	probes, tails, rows := probe.Partitions(), 0, j.gathered.rows
	var matched marks
	if j.hasTail() {
		tails = j.tasks(rows, g)
		if j.mode != planning {
			matched = j.newMarks(rows)
		}
	}
	probed := newCountdown(probes)
	rdd := j.newRDD(j.describe, probes+tails, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		table, err := j.fetchTable(task)
		if err != nil {
			return err
		}
		p := j.newProber(task, table, matched, push)
		if partition >= probes {
			// Tasks start in partition order, so a tail never holds up a probe that it waits for.
			if err := task.Await(probed.done); err != nil {
				return err
			}
			return p.emitTail(cut(rows, tails, partition-probes))
		}
		// A LIMIT that stops a probe early has its rows before it comes to any tail's.
		if err = probe.Compute(task, partition, p.probe); err == nil || errors.Is(err, errEnough) {
			probed.arrive(partition)
		}
		return err
	}, append(scalars, j.broadcast), probe)
	return j.decided(rdd, func() string {
		keys := "keys that may repeat"
		if j.facts.unique {
			keys = "unique keys"
		}
		return fmt.Sprintf("%s, with %s, became one shared %s", countOf(rows, "row"), keys, j.facts.layout)
	})
}

// countdown closes done when every partition has finished once.
type countdown struct {
	mu       sync.Mutex
	finished map[int]bool
	count    int
	done     chan struct{}
}

func newCountdown(count int) *countdown {
	return &countdown{finished: map[int]bool{}, count: count, done: make(chan struct{})}
}

func (c *countdown) arrive(partition int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished[partition] {
		return
	}
	c.finished[partition] = true
	if len(c.finished) == c.count {
		close(c.done)
	}
}
