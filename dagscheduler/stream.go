package dagscheduler

import "io"

// queueDepth is how many elements a task may be ahead of the consumer.
const queueDepth = 16

// Stream delivers an RDD's elements in order to one consumer. Its tasks are launched a few
// partitions ahead of that consumer and wait, without a slot, when their queue is full, so a
// slow reader stalls nobody else and memory stays bounded. A task that has delivered an element
// is not retried, so none arrives twice.
type Stream[R any] struct {
	waiter  *Waiter
	queues  []chan R // by partition; made as the horizon reaches them, and closed on success
	current int
	horizon int
	err     error // that Next has returned, and will again
}

// NewStream submits a job that passes each element of rdd through a converter, which open
// makes for each task. What a converter returns must not borrow from its argument.
func NewStream[T, R any](g *Group, rdd *RDD[T], open func(*Task) func(T) (R, error)) *Stream[R] {
	s := &Stream[R]{queues: make([]chan R, rdd.partitions)}
	s.widen(g.scheduler.Threads() + 1)
	j := &job{rdd: &rdd.node, partitions: rdd.All(), horizon: s.horizon}
	j.result = func(task *Task) error {
		queue, convert := s.queues[task.Partition], open(task)
		err := rdd.Compute(task, task.Partition, func(element T) error {
			result, err := convert(element)
			if err == nil {
				err = task.deliver(j)
			}
			if err != nil {
				return err
			}
			return send(task, queue, result)
		})
		if err == nil {
			err = task.deliver(j)
		}
		if err == nil {
			close(queue)
		}
		return err
	}
	s.waiter = g.submit(j)
	return s
}

func send[R any](task *Task, queue chan<- R, result R) error {
	select {
	case queue <- result:
		return nil
	default:
	}
	return task.block(func() {
		select {
		case queue <- result:
		case <-task.ctx.Done():
		}
	})
}

// widen moves the horizon on by up to n partitions, and reports whether it moved.
func (s *Stream[R]) widen(n int) bool {
	from := s.horizon
	for ; s.horizon < min(from+n, len(s.queues)); s.horizon++ {
		s.queues[s.horizon] = make(chan R, queueDepth)
	}
	return s.horizon > from
}

// Next returns the next element, io.EOF after the last, or the job's error.
func (s *Stream[R]) Next() (result R, err error) {
	if s.err == nil {
		result, s.err = s.next()
	}
	return result, s.err
}

func (s *Stream[R]) next() (R, error) {
	var none R
	for settled := s.waiter.done; s.current < len(s.queues); {
		select {
		case result, ok := <-s.queues[s.current]:
			if ok {
				return result, nil
			}
			s.queues[s.current] = nil
			if s.current++; s.widen(1) {
				s.waiter.job.group.scheduler.post(horizonMoved{s.waiter.job, s.horizon})
			}
		case <-s.waiter.job.group.Done():
			return none, s.waiter.job.group.Err()
		case <-settled:
			if s.waiter.err != nil {
				return none, s.waiter.err
			}
			settled = nil
		}
	}
	if err := s.waiter.Wait(); err != nil {
		return none, err
	}
	return none, io.EOF
}

// Close stops the job and returns when none of its tasks runs.
func (s *Stream[R]) Close() {
	select {
	case <-s.waiter.done:
	default:
		s.waiter.Cancel()
		<-s.waiter.done
	}
}
