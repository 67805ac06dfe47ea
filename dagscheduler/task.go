package dagscheduler

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// timeSlice is how long a task runs before it lets another group's task have its slot.
const timeSlice = time.Millisecond

// Task is the work on one partition of a stage. Only its own goroutine may use it.
type Task struct {
	Partition int
	// Mem is scratch memory, which is freed when the task ends.
	Mem *columnar.Lease

	stage         *stage // for the event loop
	attempt       *attempt
	launched      time.Time
	setbacks      int
	irreplaceable bool

	ctx       context.Context
	slots     *slots
	ticket    ticket
	since     time.Time     // when it got its slot; zero while it has none
	busy      time.Duration // before that
	watcher   func() error
	deferred  []func()
	delivered bool
	effects   bool // it does more than compute its result
}

func (s *Scheduler) newTask(st *stage, partition int) *Task {
	a := st.attempt
	return &Task{
		Partition: partition, Mem: s.pool.Lease(), stage: st, attempt: a, launched: time.Now(),
		irreplaceable: st.repeat == Irreplaceable,
		setbacks:      max(a.retries[partition], st.failures), ctx: st.ctx, slots: s.slots, ticket: ticket{group: a.job.group},
	}
}

// startTask queues the task for a slot from the event loop, so tasks start in partition order.
func (s *Scheduler) startTask(t *Task) {
	s.slots.request(&t.ticket, back)
	go func() {
		ended := &taskEnded{task: t}
		defer s.post(ended)
		t.run(&ended.err, ended.work)
	}()
}

// work reads only what never changes in a stage.
func (m *taskEnded) work(t *Task) error {
	if t.stage.shuffle == nil {
		return t.stage.job.result(t)
	}
	output, err := t.stage.shuffle.write(t)
	if err == nil {
		m.output = output
	}
	return err
}

var errExited = sqlerr.Errorf(sqlerr.Internal, sqlerr.NoPos, "internal error: a task ended its goroutine")

// run does a task's work once it has the slot that it asked for. This is the boundary at which
// a panic becomes an error. That is set rather than returned, as runtime.Goexit never returns.
func (t *Task) run(err *error, work func(*Task) error) {
	*err = errExited
	defer func() {
		if r := recover(); r != nil {
			*err = sqlerr.FromPanic(r)
		}
		for _, f := range t.deferred {
			*err = cmp.Or(*err, protect(f))
		}
		t.Mem.Release()
		t.stopClock()
		t.slots.release(&t.ticket)
	}()
	if stop := cmp.Or(t.awaitSlot(), t.Poll()); stop != nil {
		*err = stop
		return
	}
	*err = work(t)
}

// protect returns f's panic as an error.
func protect(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = sqlerr.FromPanic(r)
		}
	}()
	f()
	return nil
}

func (t *Task) awaitSlot() error {
	if t.ticket.queued {
		select {
		case <-t.ticket.granted:
		case <-t.ctx.Done():
		}
	}
	t.since = time.Now()
	return t.ctx.Err()
}

func (t *Task) stopClock() { t.busy, t.since = t.Busy(), time.Time{} }

// Context ends when no job needs the task any more.
func (t *Task) Context() context.Context { return t.ctx }

// Poll is to be called at every batch, also within long loops. It returns an error if the
// task should stop, and gives way to another group when the task has had its turn.
func (t *Task) Poll() error {
	if err := t.ctx.Err(); err != nil {
		return err
	}
	if t.watcher != nil {
		if err := t.watcher(); err != nil {
			return err
		}
	}
	if chaos := t.ticket.group.Chaos; chaos != nil {
		if err := chaos.Fail(t); err != nil {
			return err
		}
	}
	if t.slots.contended.Load() && time.Since(t.since) >= timeSlice {
		t.stopClock()
		if t.slots.yield(&t.ticket) {
			// Or callers and the event loop would each wait 10 ms for Go to preempt a task.
			runtime.Gosched()
		}
		return t.awaitSlot()
	}
	return nil
}

// Watch makes Poll return check's errors too, so that the end of a pipeline can stop a
// source that has nothing to push.
func (t *Task) Watch(check func() error) { t.watcher = check }

// Defer has f called when the task ends, however it does.
func (t *Task) Defer(f func()) { t.deferred = append(t.deferred, f) }

// Busy is how long the task, and those that it forked, have held slots.
func (t *Task) Busy() time.Duration {
	if t.since.IsZero() {
		return t.busy
	}
	return t.busy + time.Since(t.since)
}

// Setbacks is how often this partition, or its stage in a row, has failed before.
func (t *Task) Setbacks() int { return t.setbacks }

// Delivered reports whether results have left the task, so that it can no longer be retried.
func (t *Task) Delivered() bool { return t.delivered }

// CanRetry reports whether a transient error would have the task run again, if it has tries left.
func (t *Task) CanRetry() bool { return !t.delivered && !t.effects && !t.irreplaceable }

// deliver must precede each result that the task hands to j's caller.
func (t *Task) deliver(j *job) error {
	if t.delivered = t.delivered || j.outlet.open(t.attempt.number); !t.delivered {
		return errVoid
	}
	return nil
}

// Await gives up the task's slot until ready is closed.
func (t *Task) Await(ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	return t.block(func() {
		select {
		case <-ready:
		case <-t.ctx.Done():
		}
	})
}

// Fork runs work for the partitions from 0 to parts side by side, each in a slot of its own,
// and waits for them all. It is for building one thing together, which separate tasks could not retry.
func (t *Task) Fork(parts int, work func(*Task) error) error {
	children, errs := make([]Task, parts), make([]error, parts)
	var running sync.WaitGroup
	err := t.block(func() {
		for i := range children {
			child := &children[i]
			*child = Task{Partition: i, Mem: t.Mem.Pool().Lease(), setbacks: t.setbacks, effects: !t.CanRetry(),
				ctx: t.ctx, slots: t.slots, ticket: ticket{group: t.ticket.group}}
			t.slots.request(&child.ticket, front)
			running.Go(func() { child.run(&errs[i], work) })
		}
		running.Wait()
		for i := range children {
			t.busy += children[i].busy
			t.ticket.spans = append(t.ticket.spans, children[i].ticket.spans...)
		}
	})
	return cmp.Or(append(errs, err)...)
}

// block runs wait, which must return when the task is cancelled, without holding a slot.
func (t *Task) block(wait func()) error {
	t.stopClock()
	t.slots.release(&t.ticket)
	wait()
	t.slots.request(&t.ticket, front)
	return t.awaitSlot()
}
