package dagscheduler

import (
	"slices"
	"sync"
	"sync/atomic"
)

// slots limits how many tasks run at once. Groups with waiting tasks take turns, so a small
// query is not queued behind the many tasks of a large one.
type slots struct {
	mu     sync.Mutex
	free   int
	queues []*queue // one per group with waiting tasks, in the order of their turns
	// contended is whether any task waits. Running tasks read it without the lock.
	contended atomic.Bool
}

type queue struct {
	group   *Group
	tickets []*ticket
}

// ticket is one task's claim on a slot.
type ticket struct {
	group   *Group
	granted chan struct{} // gets a token when the slot is the task's
	holding bool
}

func (t *ticket) grant() {
	t.holding = true
	select {
	case t.granted <- struct{}{}:
	default: // a cancelled task left its last token unread
	}
}

func (s *slots) request(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queueOf(t.group)
	q.tickets = append(q.tickets, t)
	s.dispatch()
}

// release gives up t's slot, or its place in the queue.
func (s *slots) release(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.holding {
		t.holding = false
		s.free++
	} else {
		q := s.queueOf(t.group)
		q.tickets = slices.DeleteFunc(q.tickets, func(other *ticket) bool { return other == t })
	}
	s.dispatch()
}

// yield moves t's group to the back of the line, with t first among its tasks. If no other
// group waits, t gets its slot straight back.
func (s *slots) yield(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queueOf(t.group)
	q.tickets = slices.Insert(q.tickets, 0, t)
	s.queues = append(slices.DeleteFunc(s.queues, func(other *queue) bool { return other == q }), q)
	t.holding = false
	s.free++
	s.dispatch()
}

func (s *slots) queueOf(g *Group) *queue {
	for _, q := range s.queues {
		if q.group == g {
			return q
		}
	}
	s.queues = append(s.queues, &queue{group: g})
	return s.queues[len(s.queues)-1]
}

func (s *slots) dispatch() {
	for {
		s.queues = slices.DeleteFunc(s.queues, func(q *queue) bool { return len(q.tickets) == 0 })
		if s.free == 0 || len(s.queues) == 0 {
			s.contended.Store(len(s.queues) > 0)
			return
		}
		q := s.queues[0]
		s.free--
		q.tickets[0].grant()
		q.tickets = q.tickets[1:]
		s.queues = append(slices.Delete(s.queues, 0, 1), q)
	}
}
