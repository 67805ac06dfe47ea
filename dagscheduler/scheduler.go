package dagscheduler

import (
	"context"
	"slices"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

var errClosed = sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the database is closed")

// Scheduler runs jobs. It is safe for concurrent use.
type Scheduler struct {
	pool    *columnar.Pool
	slots   *slots
	threads int

	mu      sync.Mutex
	inbox   []event
	stopped bool
	wake    chan struct{}
	exited  chan struct{}

	// The rest belongs to the event loop, which never waits for a task or a caller.
	launch    func(*stage, int) // a field so that tests can play the tasks' part
	jobs      map[*job]bool     // submitted and not settled
	mapStages map[*shuffle]*stage
	closing   bool
}

type event interface{ handle(*Scheduler) }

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
	taskEnded struct {
		stage     *stage
		partition int
		output    Output // of a map task that succeeded
		err       error
	}
	closeRequested struct{}
)

// New starts a scheduler that runs at most threads tasks at once, with scratch memory from pool.
func New(threads int, pool *columnar.Pool) *Scheduler {
	s := newScheduler(threads, pool)
	s.launch = s.startTask
	go s.loop()
	return s
}

func newScheduler(threads int, pool *columnar.Pool) *Scheduler {
	return &Scheduler{
		pool: pool, slots: &slots{free: threads}, threads: threads,
		wake: make(chan struct{}, 1), exited: make(chan struct{}),
		jobs: map[*job]bool{}, mapStages: map[*shuffle]*stage{},
	}
}

// Close fails every job and returns when no task runs.
func (s *Scheduler) Close() {
	s.post(closeRequested{})
	<-s.exited
}

// post queues an event without blocking. It reports false if the loop has ended.
func (s *Scheduler) post(e event) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return false
	}
	s.inbox = append(s.inbox, e)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return true
}

func (s *Scheduler) loop() {
	defer close(s.exited)
	var events []event
	for {
		s.mu.Lock()
		events, s.inbox = s.inbox, events[:0]
		stop := s.closing && len(s.jobs) == 0 && len(events) == 0
		s.stopped = stop
		s.mu.Unlock()
		switch {
		case stop:
			return
		case len(events) == 0:
			<-s.wake
		}
		for _, e := range events {
			e.handle(s)
		}
		clear(events)
	}
}

func (e jobSubmitted) handle(s *Scheduler) {
	j, ctx := e.job, e.job.group.ctx
	s.jobs[j] = true
	j.unwatch = context.AfterFunc(ctx, func() { s.post(jobCancelled{j, cancelled(ctx.Err())}) })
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

func (e jobCancelled) handle(s *Scheduler) { s.endJob(e.job, e.err) }

func (e horizonMoved) handle(s *Scheduler) {
	if j := e.job; !j.ended {
		j.horizon = e.to
		s.launchTasks(j.final)
	}
}

func (closeRequested) handle(s *Scheduler) {
	s.closing = true
	for j := range s.jobs {
		s.endJob(j, errClosed)
	}
}

func (e taskEnded) handle(s *Scheduler) {
	st := e.stage
	st.running--
	if e.output != nil {
		st.shuffle.register(e.partition, e.output)
	}
	switch {
	case st.state == dropped:
		if st.running == 0 {
			st.drains.draining--
			s.settleIfDrained(st.drains)
		}
	case e.err != nil:
		for _, j := range slices.Clone(st.jobs) {
			s.endJob(j, e.err)
		}
	default:
		st.group.taskDone(st.report)
		s.launchTasks(st)
	}
}

// endJob decides a job's outcome and drops the stages that no other job needs.
func (s *Scheduler) endJob(j *job, err error) {
	if j.ended {
		return
	}
	j.ended, j.waiter.err = true, err
	j.unwatch()
	for _, st := range j.stages {
		if st.jobs = slices.DeleteFunc(st.jobs, func(other *job) bool { return other == j }); len(st.jobs) > 0 {
			continue
		}
		st.state = dropped
		st.cancel()
		delete(s.mapStages, st.shuffle)
		if st.running > 0 {
			st.drains = j
			j.draining++
		}
	}
	s.settleIfDrained(j)
}

func (s *Scheduler) settleIfDrained(j *job) {
	if j.draining == 0 {
		delete(s.jobs, j)
		j.waiter.settle()
	}
}
