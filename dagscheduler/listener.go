package dagscheduler

import (
	"log/slog"
	"slices"
	"time"
)

// EventKind says what an Event tells of.
type EventKind uint8

// The kinds of event. A task's end comes before the end of the stage or job that it causes.
const (
	JobStarted EventKind = iota + 1
	JobEnded
	StageStarted // one attempt at it
	StageEnded
	StageSkipped // the job needed its output, which was there already
	TaskStarted
	TaskEnded
	EventsDropped // the listener fell too far behind, and missed some at this point
)

func (k EventKind) String() string {
	return [...]string{"", "job started", "job ended", "stage started", "stage ended", "stage skipped", "task started", "task ended", "events dropped"}[k]
}

// Event is something that the scheduler did. Fields that do not apply to its kind are zero.
type Event struct {
	Kind        EventKind
	Time        time.Time
	Job         int    // for a stage or task, the oldest job that needed it when its attempt began
	Description string // of that job
	Stage       int
	Attempt     int // of the stage, from one
	Tasks       int // that a stage's attempt has to run
	Partition   int
	Duration    time.Duration // of what ended
	Err         error         // of what ended
	Dropped     int           // how many events
}

// listenerBacklog is how many events may wait for a listener.
const listenerBacklog = 10_000

type listener struct {
	events  chan Event
	dropped int // since the last event that was queued; the event loop's until events is closed
}

type (
	listenerAdded   struct{ *listener }
	listenerRemoved struct{ *listener }
)

func (m listenerAdded) handle(s *Scheduler) { s.listeners = append(s.listeners, m.listener) }

func (m listenerRemoved) handle(s *Scheduler) {
	if at := slices.Index(s.listeners, m.listener); at >= 0 {
		s.listeners = slices.Delete(s.listeners, at, at+1)
		close(m.events)
	}
}

// Listen calls hear with every event from now on, in order, on a goroutine of its own, so that
// it never holds up scheduling. If 10,000 events wait for it, further ones are dropped, and one
// of the kind EventsDropped takes their place. A panic in hear is logged, and it hears on.
// stop returns when it has had all events so far, so hear must not call that.
func (s *Scheduler) Listen(hear func(Event)) (stop func()) {
	l, done := &listener{events: make(chan Event, listenerBacklog)}, make(chan struct{})
	if !s.post(listenerAdded{l}) {
		return func() {}
	}
	tell := func(e Event) {
		if err := protect(func() { hear(e) }); err != nil {
			slog.Error("a scheduler listener panicked", "event", e.Kind, "error", err)
		}
	}
	go func() {
		defer close(done)
		for e := range l.events {
			tell(e)
		}
		if l.dropped > 0 {
			tell(l.gap())
		}
	}()
	return func() {
		s.post(listenerRemoved{l}) // a closed scheduler has done this itself
		<-done
	}
}

func (l *listener) gap() Event {
	return Event{Kind: EventsDropped, Time: time.Now(), Dropped: l.dropped}
}

// offer never waits, since nobody else sends.
func (l *listener) offer(e Event) {
	room := cap(l.events) - len(l.events)
	if l.dropped > 0 && room >= 2 {
		l.events <- l.gap()
		l.dropped = 0
	}
	if l.dropped > 0 || room == 0 {
		l.dropped++
		return
	}
	l.events <- e
}

func (s *Scheduler) emit(j *job, e Event) {
	if len(s.listeners) == 0 {
		return
	}
	e.Time, e.Job, e.Description = time.Now(), j.id, j.description
	for _, l := range s.listeners {
		l.offer(e)
	}
}
