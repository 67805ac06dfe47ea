package physical

import (
	"slices"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
)

type exchangeState uint8

const (
	planned exchangeState = iota
	submitted
	mapped
	finishing
	ready
)

// exchange keeps the rows of a stream for the stages after it. Its outputs may be dropped and
// computed again, so a task fetches them when it starts and the query loop keeps only their sizes.
type exchange struct {
	input  stream
	grain  grain
	builds bool  // its output is a join table
	ranged bool  // its buckets are ranges of keys
	keys   []int // the columns that it hashes, if it does
	label  func() string
	// write computes one partition of the input into out.
	write func(task *dagscheduler.Task, parent *RDD, out *output) error
	// start, if set, is asked when the exchange could start, whether it is needed.
	start func() (needed bool, err error)
	// finish, if set, runs in the query loop once the outputs are there.
	finish   func() error
	estimate func() float64

	state   exchangeState
	skipped bool // it is ready without outputs, and nothing reads it
	round   int  // of the query loop, in which it was last looked at
	readers int  // exchanges that have yet to read it
	lasting bool // readers that are planned later may need it
	shuffle *dagscheduler.Shuffle[*output]
	waiter  *dagscheduler.Waiter

	mu      sync.Mutex
	written map[int]outputSize // by map partition

	// What measure finds.
	sizes []outputSize
	rows  int
	bytes int64
}

type outputSize struct {
	rows  []int // by block
	bytes int64
}

// output is what one map task wrote. It is handed over by pointer.
type output struct {
	types  []columnar.Type
	mem    *columnar.Lease
	arena  *columnar.Arena
	blocks []*columnar.Block // one, or one per bucket, where an empty one is nil
	table  *joinTable        // in their place, for a join
}

// Release implements dagscheduler.Output.
func (o *output) Release() { o.mem.Release() }

func (o *output) newBlock() *columnar.Block { return columnar.NewBlock(o.types, o.mem, o.arena) }

func (o *output) size() outputSize {
	if o.table != nil {
		// A small table is on the Go heap, where the lease does not count it.
		return outputSize{[]int{o.table.rows}, max(o.mem.Size(), o.table.copied)}
	}
	size := outputSize{rows: make([]int, len(o.blocks)), bytes: o.arena.Size()}
	for i, b := range o.blocks {
		if b != nil {
			size.rows[i], size.bytes = b.Len, size.bytes+b.Size()
		}
	}
	return size
}

// newExchange returns an exchange that keeps each partition of in as one block.
func (q *Query) newExchange(in stream, label func() string, estimate func() float64) *exchange {
	for _, need := range in.needs {
		need.readers++
	}
	e := &exchange{input: in, label: label, estimate: estimate, write: writeBlock}
	q.private = append(q.private, e)
	return e
}

func writeBlock(task *dagscheduler.Task, parent *RDD, out *output) error {
	return parent.Compute(task, task.Partition, func(b *columnar.Batch) error {
		out.blocks[0].Append(b)
		return nil
	})
}

// newLasting plans an exchange that any part of the query may read.
func (q *Query) newLasting(plan func() *exchange) *exchange {
	private := q.private
	q.private = nil
	e := plan()
	e.lasting, q.private = true, private
	return e
}

func (q *Query) submit(e *exchange) error {
	if e.start != nil {
		if needed, err := e.start(); err != nil || !needed {
			q.skip(e)
			return err
		}
	}
	parent := e.input.lineage(e.grain)
	e.written = make(map[int]outputSize, parent.Partitions())
	e.shuffle = dagscheduler.NewShuffle(e.label, parent, func(task *dagscheduler.Task) (*output, error) { return q.runMapTask(task, e, parent) })
	if q.exchanges != nil {
		q.exchanges[dagscheduler.Identity(e.shuffle)] = e
	}
	if q.mode == planning {
		e.state, e.rows = ready, int(min(e.estimate(), 1<<50))
		return nil
	}
	if q.settled == nil {
		q.settled = make(chan *dagscheduler.Waiter, maxJobs)
	}
	e.state, e.waiter, q.live[e] = submitted, e.shuffle.Submit(q.group, q.settled), true
	q.running[e.waiter] = e
	return nil
}

func (q *Query) runMapTask(task *dagscheduler.Task, e *exchange, parent *RDD) (*output, error) {
	out := &output{types: typesOf(e.input.cols), mem: q.Pool.Lease()}
	out.arena = columnar.NewArena(out.mem)
	out.blocks = []*columnar.Block{out.newBlock()}
	published := false
	defer func() { // also on a panic
		if !published {
			out.Release()
		}
	}()
	if err := e.write(task, parent, out); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.written[task.Partition], published = out.size(), true
	return out, nil
}

// skip gives up an exchange that nothing will read, stopping it if it runs.
func (q *Query) skip(e *exchange) {
	if e.state == submitted {
		e.waiter.Cancel()
	}
	if e.state != ready {
		e.state, e.skipped = ready, true
		q.leaveInputs(e)
	}
}

// measure takes the facts of a mapped exchange, and lets its planner act on them.
func (q *Query) measure(e *exchange) error {
	e.mu.Lock()
	for partition := range len(e.written) {
		size := e.written[partition]
		e.sizes, e.bytes = append(e.sizes, size), e.bytes+size.bytes
		for _, rows := range size.rows {
			e.rows += rows
		}
	}
	e.mu.Unlock()
	q.leaveInputs(e)
	if e.finish == nil {
		return nil
	}
	return e.finish()
}

// leaveInputs frees the exchanges that only e still needed. Should e lose output, the scheduler recomputes them.
func (q *Query) leaveInputs(e *exchange) {
	for _, need := range e.input.needs {
		need.readers--
		if need.readers == 0 && !need.lasting && need.shuffle != nil {
			need.shuffle.Release()
		}
	}
}

// withOutputs lets the query loop itself look at an exchange's outputs.
func (q *Query) withOutputs(e *exchange, look func([]*output) error) error {
	for {
		if outputs, unpin, err := e.shuffle.Pin(); err == nil {
			defer unpin()
			return look(outputs)
		}
		if err := e.shuffle.Submit(q.group, nil).Wait(); err != nil {
			return err
		}
	}
}

// blocksOf lists the rows of outputs in order.
func blocksOf(outputs []*output) (blocks []*columnar.Block) {
	for _, o := range outputs {
		blocks = append(blocks, o.blocks...)
	}
	return slices.DeleteFunc(blocks, func(b *columnar.Block) bool { return b == nil || b.Len == 0 })
}

func (e *exchange) fetchBlocks(task *dagscheduler.Task) ([]*columnar.Block, error) {
	outputs, err := e.shuffle.Fetch(task)
	return blocksOf(outputs), err
}

// read is a stream of all the exchange's rows.
func (q *Query) read(label func() string, e *exchange) stream {
	return stream{e.input.cols, []*exchange{e}, func(g grain) *RDD { return q.readRows(label, e.fetchBlocks, 0, e.rows, g, e) }}
}

// readRows is an RDD of the rows from from to to of some blocks, cut evenly.
func (q *Query) readRows(label func() string, fetch func(*dagscheduler.Task) ([]*columnar.Block, error), from, to int, g grain, reads ...*exchange) *RDD {
	tasks := q.tasks(to-from, g)
	return q.newRDD(label, tasks, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		blocks, err := fetch(task)
		if err != nil {
			return err
		}
		first, last := cut(to-from, tasks, partition)
		return q.pushRows(task, blocks, from+first, from+last, push)
	}, reads)
}

// cut is one of so many even parts of n rows. Large ones start at multiples of 64, where
// bitmaps need no shifting.
func cut(n, parts, part int) (from, to int) {
	size := (n + parts - 1) / parts
	if size > 64 {
		size = 64 * columnar.Words(size)
	}
	return min(n, part*size), min(n, (part+1)*size)
}

func (q *Query) pushRows(task *dagscheduler.Task, blocks []*columnar.Block, from, to int, push columnar.Consumer) error {
	if len(blocks) == 0 {
		return nil
	}
	reader := columnar.NewBlockReader(task.Mem, blocks[0].Width(), q.BatchRows)
	push = polling(task, push)
	for _, b := range blocks {
		if err := reader.Read(b, max(from, 0), min(to, b.Len), push); err != nil {
			return err
		}
		from, to = from-b.Len, to-b.Len
	}
	return nil
}
