package dagscheduler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

var (
	errClosed    = sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the database is closed")
	errCancelled = cancelled(context.Canceled)
)

// Scheduler runs jobs. It is safe for concurrent use.
type Scheduler struct {
	pool   *columnar.Pool
	slots  *slots
	inbox  *mailbox
	exited chan struct{}

	// The rest belongs to the event loop, which never waits for a task or a caller.
	launch           func(*Task)   // a field so that tests can play the tasks' part
	jobs             map[*job]bool // submitted and not settled
	mapStages        map[*shuffle]*stage
	listeners        []*listener
	jobIDs, stageIDs int
	closing          bool
}

// message is what the event loop takes in turn.
type message interface{ handle(*Scheduler) }

type (
	jobSubmitted struct{ job *job }
	jobCancelled struct {
		job *job
		err error
	}
	horizonMoved struct {
		job *job
		to  int
	}
	threadsChanged struct{}
	closeRequested struct{}
)

// New starts a scheduler that runs at most threads tasks at once, with scratch memory from
// pool, or from the Go heap if that is nil.
func New(threads int, pool *columnar.Pool) *Scheduler {
	s := newScheduler(threads, pool)
	s.launch = s.startTask
	go s.loop()
	return s
}

func newScheduler(threads int, pool *columnar.Pool) *Scheduler {
	s := &Scheduler{
		pool: pool, slots: &slots{}, inbox: newMailbox(), exited: make(chan struct{}),
		jobs: map[*job]bool{}, mapStages: map[*shuffle]*stage{},
	}
	s.slots.resize(threads)
	return s
}

// Threads is how many tasks may run at once.
func (s *Scheduler) Threads() int { return int(s.slots.size.Load()) }

// SetThreads changes that, to at least one. Tasks beyond a lower number give way within a time slice.
func (s *Scheduler) SetThreads(threads int) {
	s.slots.resize(threads)
	s.post(threadsChanged{})
}

// Close fails every job and returns when no task runs.
func (s *Scheduler) Close() {
	s.post(closeRequested{})
	<-s.exited
}

// post queues a message without blocking. It reports false if the loop has ended.
func (s *Scheduler) post(m message) bool { return s.inbox.put(m) }

func (s *Scheduler) loop() {
	defer close(s.exited)
	s.inbox.serve(func(m message) { m.handle(s) }, func() bool { return s.closing && len(s.jobs) == 0 })
	for len(s.listeners) > 0 {
		listenerRemoved{s.listeners[0]}.handle(s)
	}
}

func (m jobSubmitted) handle(s *Scheduler) {
	j, ctx := m.job, m.job.group.ctx
	s.jobIDs++
	j.id, j.started, s.jobs[j] = s.jobIDs, time.Now(), true
	j.unwatch = context.AfterFunc(ctx, func() { s.post(jobCancelled{j, cancelled(ctx.Err())}) })
	s.emit(j, Event{Kind: JobStarted})
	switch {
	case s.closing:
		s.endJob(j, errClosed)
	case ctx.Err() != nil:
		s.endJob(j, cancelled(ctx.Err()))
	default:
		j.final = s.stageFor(j, j.rdd, j.shuffle)
		s.submitStage(j.final)
	}
}

func (m jobCancelled) handle(s *Scheduler) { s.endJob(m.job, m.err) }

func (m horizonMoved) handle(s *Scheduler) {
	if j := m.job; !j.ended {
		j.horizon = m.to
		s.launchTasks(j.final)
	}
}

func (threadsChanged) handle(s *Scheduler) {
	for _, j := range s.activeJobs() {
		for _, st := range j.stages {
			s.launchTasks(st)
		}
	}
}

func (closeRequested) handle(s *Scheduler) {
	s.closing = true
	for _, j := range s.activeJobs() {
		s.endJob(j, errClosed)
	}
}

// activeJobs lists the jobs that have not ended, oldest first.
func (s *Scheduler) activeJobs() []*job {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(s.jobs), byAge), func(j *job) bool { return j.ended })
}

// endJob decides a job's outcome and drops the stages that no other job needs.
func (s *Scheduler) endJob(j *job, err error) {
	if j.ended {
		return
	}
	j.ended, j.waiter.err = true, err
	j.unwatch()
	for _, st := range j.stages {
		if st.attempt == nil && st.isComplete() && st.shuffle != nil {
			s.emit(j, Event{Kind: StageSkipped, Stage: st.id})
		}
		if st.jobs = slices.DeleteFunc(st.jobs, func(other *job) bool { return other == j }); len(st.jobs) == 0 {
			s.dropStage(st, j)
		}
	}
	j.stages, j.final = nil, nil // a waiter that is kept must not keep them
	s.settleIfDrained(j)
}

func (s *Scheduler) dropStage(st *stage, last *job) {
	if st.state == running {
		s.endAttempt(st, cmp.Or(last.waiter.err, errCancelled))
	}
	if st.state = dropped; st.cancel != nil {
		st.cancel()
	}
	delete(s.mapStages, st.shuffle)
	if len(st.inFlight) > 0 {
		st.drains = last
		last.draining++
	}
}

func (s *Scheduler) settleIfDrained(j *job) {
	if j.draining == 0 {
		delete(s.jobs, j)
		j.waiter.duration = time.Since(j.started)
		s.emit(j, Event{Kind: JobEnded, Duration: j.waiter.duration, Err: j.waiter.err})
		j.waiter.settle()
	}
}
