package dagscheduler

import (
	"context"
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

	ctx     context.Context
	slots   *slots
	ticket  ticket
	since   time.Time // when it got its slot
	watcher func() error
}

// startTask queues the task for a slot from the event loop, so tasks start in partition order.
func (s *Scheduler) startTask(st *stage, partition int) {
	t := &Task{Partition: partition, Mem: s.pool.Lease(), ctx: st.ctx, slots: s.slots}
	t.ticket = ticket{group: st.group, granted: make(chan struct{}, 1)}
	s.slots.request(&t.ticket)
	go func() {
		ended := taskEnded{stage: st, partition: partition}
		defer func() {
			if r := recover(); r != nil {
				ended.err = sqlerr.FromPanic(r)
			}
			t.Mem.Release()
			s.slots.release(&t.ticket)
			s.post(ended)
		}()
		ended.output, ended.err = t.run(st)
	}()
}

func (t *Task) run(st *stage) (Output, error) {
	if err := t.awaitSlot(); err != nil {
		return nil, err
	}
	if st.shuffle == nil {
		return nil, st.result(t)
	}
	output, err := st.shuffle.write(t)
	if err != nil {
		return nil, err
	}
	return output, nil
}

func (t *Task) awaitSlot() error {
	select {
	case <-t.ticket.granted:
		t.since = time.Now()
	case <-t.ctx.Done():
	}
	return t.ctx.Err()
}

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
	if t.slots.contended.Load() && time.Since(t.since) >= timeSlice {
		t.slots.yield(&t.ticket)
		return t.awaitSlot()
	}
	return nil
}

// Watch makes Poll return check's errors too, so that the end of a pipeline can stop a
// source that has nothing to push.
func (t *Task) Watch(check func() error) { t.watcher = check }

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

// block runs wait, which must return when the task is cancelled, without holding a slot.
func (t *Task) block(wait func()) error {
	t.slots.release(&t.ticket)
	wait()
	t.slots.request(&t.ticket)
	return t.awaitSlot()
}
