package dagscheduler

import (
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
)

func (k EventKind) String() string {
	return [...]string{"", "job started", "job ended", "stage started", "stage ended", "stage skipped", "task started", "task ended"}[k]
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
}

type listenerChanged struct {
	events *mailbox[Event]
	added  bool
}

func (e listenerChanged) handle(s *Scheduler) {
	if e.added {
		s.listeners = append(s.listeners, e.events)
		return
	}
	s.listeners = slices.DeleteFunc(s.listeners, func(m *mailbox[Event]) bool { return m == e.events })
	e.events.put(Event{})
}

// Listen calls listener with every event from now on, in order, on a goroutine of its own, so
// that it never holds up scheduling. stop returns when it has had all events so far.
func (s *Scheduler) Listen(listener func(Event)) (stop func()) {
	events, done := newMailbox[Event](), make(chan struct{})
	if !s.post(listenerChanged{events, true}) {
		return func() {}
	}
	go func() {
		defer close(done)
		ended := false
		events.serve(func(e Event) {
			if ended = ended || e.Kind == 0; !ended {
				listener(e)
			}
		}, func() bool { return ended })
	}()
	return func() {
		s.post(listenerChanged{events, false}) // a closed scheduler has done this itself
		<-done
	}
}

func (s *Scheduler) emit(j *job, e Event) {
	if len(s.listeners) == 0 {
		return
	}
	e.Time, e.Job, e.Description = time.Now(), j.id, j.description
	for _, events := range s.listeners {
		events.put(e)
	}
}
