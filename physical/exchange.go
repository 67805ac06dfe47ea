package physical

import (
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

// exchange keeps the rows of a stream for the stages after it.
type exchange struct {
	input stream
	grain grain
	label func() string
	// write computes one partition of the input into out.
	write func(task *dagscheduler.Task, parent *RDD, out *output) error
	// needless, if set, is asked when the exchange could start whether to leave it out.
	needless func() bool
	// finish, if set, runs in the query loop once the outputs are there.
	finish   func() error
	estimate func() float64

	state   exchangeState
	round   int  // of the query loop, in which it was last looked at
	readers int  // exchanges that have yet to read it
	lasting bool // readers that are planned later may need it
	shuffle *dagscheduler.Shuffle[*output]
	outputs []*output
	rows    int
	mem     *columnar.Lease // of what finish builds
}

// output is what one map task wrote: blocks, by pointer, which nothing changes afterwards.
type output struct {
	types []columnar.Type
	// mem has the vectors and text the bytes behind their strings, which may be needed longer.
	mem, text *columnar.Lease
	arena     *columnar.Arena
	blocks    []*columnar.Block // one, or one per bucket, where an empty one may be nil
}

// Release implements dagscheduler.Output.
func (o *output) Release() {
	o.mem.Release()
	o.text.Release()
}

func (o *output) newBlock() *columnar.Block { return columnar.NewBlock(o.types, o.mem, o.arena) }

// newExchange returns an exchange that keeps each partition of in as one block.
func (q *Query) newExchange(in stream, label func() string, estimate func() float64) *exchange {
	for _, need := range in.needs {
		need.readers++
	}
	return &exchange{
		input: in, label: label, estimate: estimate, mem: q.Pool.Lease(),
		write: func(task *dagscheduler.Task, parent *RDD, out *output) error {
			return parent.Compute(task, task.Partition, func(b *columnar.Batch) error {
				out.blocks[0].Append(b)
				return nil
			})
		},
	}
}

func (q *Query) submit(e *exchange) {
	if e.needless != nil && e.needless() {
		e.state = ready
		return
	}
	parent, types := e.input.lineage(e.grain), typesOf(e.input.cols)
	e.shuffle = dagscheduler.NewShuffle(e.label, parent, func(task *dagscheduler.Task) (*output, error) {
		out := &output{types: types, mem: q.Pool.Lease(), text: q.Pool.Lease()}
		out.arena = columnar.NewArena(out.text)
		out.blocks = []*columnar.Block{out.newBlock()}
		published := false
		defer func() { // also on a panic
			if !published {
				out.Release()
			}
		}()
		err := e.write(task, parent, out)
		published = err == nil
		return out, err
	})
	if q.mode == planning {
		e.state, e.rows = ready, int(min(e.estimate(), 1<<50))
		return
	}
	if q.settled == nil {
		q.settled = make(chan *dagscheduler.Waiter, maxJobs)
	}
	e.state, q.live[e] = submitted, true
	q.running[e.shuffle.Submit(q.group, q.settled)] = e
}

// finish measures a mapped exchange, and frees those that only it still needed.
func (q *Query) finish(e *exchange) error {
	e.outputs = e.shuffle.Outputs()
	for _, b := range e.blocks() {
		e.rows += b.Len
	}
	for _, need := range e.input.needs {
		if need.readers--; need.readers == 0 && !need.lasting {
			q.release(need)
		}
	}
	if e.finish == nil {
		return nil
	}
	return e.finish()
}

func (q *Query) release(e *exchange) {
	if q.live[e] {
		delete(q.live, e)
		e.shuffle.Release()
		e.mem.Release()
	}
}

// blocks lists the exchange's rows in order.
func (e *exchange) blocks() (blocks []*columnar.Block) {
	for _, o := range e.outputs {
		for _, b := range o.blocks {
			if b != nil && b.Len > 0 {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// readRows is an RDD of the rows from from to to of some blocks, cut evenly.
func (q *Query) readRows(label func() string, blocks []*columnar.Block, from, to int, g grain, reads ...*exchange) *RDD {
	tasks := q.tasks(to-from, g)
	return q.newRDD(label, tasks, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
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
