package dagscheduler

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// slots limits how many tasks run at once. Groups with waiting tasks take turns, so a small
// query is not queued behind the many tasks of a large one.
type slots struct {
	size atomic.Int64
	// contended is whether a running task should offer its slot. Tasks read it without the lock.
	contended atomic.Bool

	mu     sync.Mutex
	taken  []bool // by slot number
	held   int
	queues []*queue // one per group with waiting tasks, in the order of their turns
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
	slot    int
	spans   []Span // if the group is traced
}

func newTicket(g *Group) ticket { return ticket{group: g, granted: make(chan struct{}, 1)} }

func (s *slots) resize(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size.Store(int64(max(size, 1)))
	s.dispatch()
}

// request puts t last among its group's tasks.
func (s *slots) request(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queueOf(t.group)
	q.tickets = append(q.tickets, t)
	s.dispatch()
}

// requestFirst puts t first among them: work that has begun holds memory, and others wait for it.
func (s *slots) requestFirst(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queueOf(t.group)
	q.tickets = slices.Insert(q.tickets, 0, t)
	s.dispatch()
}

// release gives up t's slot, or its place in the queue.
func (s *slots) release(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.holding {
		s.vacate(t)
	} else {
		q := s.queueOf(t.group)
		q.tickets = slices.DeleteFunc(q.tickets, func(other *ticket) bool { return other == t })
	}
	s.dispatch()
}

// yield moves t's group to the back of the line, with t first among its tasks. If no other
// group waits, t keeps its slot.
func (s *slots) yield(t *ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queues) == 1 && s.queues[0].group == t.group && s.held <= int(s.size.Load()) {
		t.granted <- struct{}{}
		return
	}
	q := s.queueOf(t.group)
	q.tickets = slices.Insert(q.tickets, 0, t)
	s.queues = append(slices.DeleteFunc(s.queues, func(other *queue) bool { return other == q }), q)
	s.vacate(t)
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
	for size := int(s.size.Load()); ; {
		s.queues = slices.DeleteFunc(s.queues, func(q *queue) bool { return len(q.tickets) == 0 })
		if s.held >= size || len(s.queues) == 0 {
			s.contended.Store(len(s.queues) > 0 || s.held > size)
			return
		}
		q := s.queues[0]
		s.grant(q.tickets[0])
		q.tickets = q.tickets[1:]
		s.queues = append(slices.Delete(s.queues, 0, 1), q)
	}
}

func (s *slots) grant(t *ticket) {
	if t.slot = slices.Index(s.taken, false); t.slot < 0 {
		t.slot, s.taken = len(s.taken), append(s.taken, false)
	}
	s.taken[t.slot], t.holding = true, true
	if s.held++; t.group.Traced {
		t.spans = append(t.spans, Span{Worker: t.slot, Start: time.Now()})
	}
	select {
	case t.granted <- struct{}{}:
	default: // a cancelled task left its last token unread
	}
}

func (s *slots) vacate(t *ticket) {
	s.taken[t.slot], t.holding = false, false
	if s.held--; t.group.Traced {
		t.spans[len(t.spans)-1].End = time.Now()
	}
}
