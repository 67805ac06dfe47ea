package dagscheduler

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// slots limits how many tasks run at once. Groups with waiting tasks take turns, so a small
// query is not queued behind the many tasks of a large one.
type slots struct {
	size atomic.Int64
	// contended is whether a running task should offer its slot, or its core. Tasks read it
	// without the lock.
	contended atomic.Bool

	mu     sync.Mutex
	taken  []bool // by slot number
	held   int
	cores  int
	queues []*queue // one per group with waiting tasks, in the order of their turns
}

type queue struct {
	group   *Group
	tickets []*ticket
}

// ticket is one task's claim on a slot.
type ticket struct {
	group   *Group
	queued  bool          // its latest request was not granted at once
	granted chan struct{} // gets a token when it is, after all
	holding bool
	slot    int
	spans   []Span // if the group is traced
}

func (s *slots) resize(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size.Store(int64(max(size, 1)))
	s.cores = runtime.GOMAXPROCS(0)
	s.dispatch()
}

// place is where a ticket goes among those of its group.
type place uint8

const (
	back  place = iota
	front       // for work that has begun: it holds memory, and others wait for it
)

// request gives t a free slot, or else a place in the queue.
func (s *slots) request(t *ticket, at place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.queued = false; s.held < int(s.size.Load()) {
		s.grant(t)
	} else {
		s.enqueue(t, at)
	}
	s.dispatch()
}

func (s *slots) enqueue(t *ticket, at place) *queue {
	if t.queued = true; t.granted == nil {
		t.granted = make(chan struct{}, 1)
	}
	q := s.queueOf(t.group)
	if at == front {
		q.tickets = slices.Insert(q.tickets, 0, t)
	} else {
		q.tickets = append(q.tickets, t)
	}
	return q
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
// group waits, t keeps its slot. It reports whether t should then let go of its core for a moment.
func (s *slots) yield(t *ticket) (crowded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	alone := len(s.queues) == 0 || len(s.queues) == 1 && s.queues[0].group == t.group
	if alone && s.held <= int(s.size.Load()) {
		t.queued = false
		return s.held >= s.cores
	}
	q := s.enqueue(t, front)
	s.queues = append(slices.DeleteFunc(s.queues, func(other *queue) bool { return other == q }), q)
	s.vacate(t)
	s.dispatch()
	return false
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
			s.contended.Store(len(s.queues) > 0 || s.held > size || s.held >= s.cores)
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
	if !t.queued {
		return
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
