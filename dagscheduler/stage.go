package dagscheduler

import (
	"context"
	"slices"
	"time"
)

type stageState uint8

const (
	idle    stageState = iota // not asked for, or finished
	waiting                   // for its parents
	running
	failed  // due for another attempt
	dropped // no job needs it
)

// stage is a pipeline of narrow dependencies that ends in a shuffle or in a job's results.
// It belongs to the event loop.
type stage struct {
	id       int
	rdd      *node
	shuffle  *shuffle // that it writes; nil for a result stage
	job      *job     // of a result stage
	repeat   Repeatability
	parents  []*stage
	children []*stage
	jobs     []*job // that need it, oldest first

	// A stage has a context of its own, because it may outlive the job that made it.
	ctx    context.Context
	cancel context.CancelFunc

	state     stageState
	attempt   *attempt // the latest
	validFrom int      // the work of earlier attempts is void
	failures  int      // attempts in a row that lost their input
	pending   []int    // partitions to launch, ascending
	launched  int      // partitions below this have been launched before
	inFlight  map[int]*Task
	delivered map[int]bool // by a result stage
	drains    *job         // that settles when the last task of this dropped stage has ended
}

// attempt is one run over the partitions that a stage lacks.
type attempt struct {
	number  int
	job     *job // on whose behalf it runs
	started time.Time
	report  *StageReport
	retries map[int]int // by partition
}

// stageFor returns the stage that computes rdd for a shuffle, or for j's results if there is
// none, and records that j needs it and those before it. A shuffle has one live stage.
func (s *Scheduler) stageFor(j *job, rdd *node, writes *shuffle) *stage {
	st := s.mapStages[writes]
	switch {
	case st == nil:
		st = &stage{rdd: rdd, shuffle: writes, inFlight: map[int]*Task{}}
		st.ctx, st.cancel = context.WithCancel(context.Background())
		if writes == nil {
			st.job, st.delivered = j, map[int]bool{}
		} else {
			s.mapStages[writes] = st
		}
	case slices.Contains(st.jobs, j):
		return st
	}
	st.jobs, j.stages = append(st.jobs, j), append(j.stages, st)
	if !st.isComplete() { // nothing beneath a complete stage has to run
		s.findParents(st)
	}
	if st.id == 0 {
		s.stageIDs++
		st.id = s.stageIDs
	}
	return st
}

// findParents looks afresh, since what is cached may have changed.
func (s *Scheduler) findParents(st *stage) {
	var shuffles []*shuffle
	shuffles, st.repeat = st.rdd.cut()
	st.parents = make([]*stage, len(shuffles))
	for i, dep := range shuffles {
		for _, j := range st.jobs {
			st.parents[i] = s.stageFor(j, dep.parent, dep)
		}
		if parent := st.parents[i]; !slices.Contains(parent.children, st) {
			parent.children = append(parent.children, st)
		}
	}
}

func (st *stage) isComplete() bool {
	if st.shuffle != nil {
		return st.shuffle.isComplete()
	}
	return len(st.delivered) == len(st.job.partitions)
}

// missing lists the partitions that are neither done nor being worked on.
func (st *stage) missing() (partitions []int) {
	if st.shuffle == nil {
		return slices.DeleteFunc(slices.Clone(st.job.partitions), func(p int) bool { return st.delivered[p] || st.inFlight[p] != nil })
	}
	for p := range st.rdd.partitions {
		if !st.shuffle.has(p) && st.inFlight[p] == nil {
			partitions = append(partitions, p)
		}
	}
	return partitions
}

// submitStage runs a stage, or first those of its parents whose output is missing.
func (s *Scheduler) submitStage(st *stage) {
	switch {
	case st.state != idle && st.state != failed:
		return
	case st.isComplete():
		s.finishStage(st)
		return
	}
	st.state = waiting
	if s.findParents(st); st.shuffle != nil && st.repeat != Repeatable && st.shuffle.wasRead() {
		s.startOver(st)
	}
	s.startWhenReady(st)
}

// startWhenReady starts a waiting stage if all its input is there, and otherwise asks for what is not.
func (s *Scheduler) startWhenReady(st *stage) {
	ready := true
	for _, parent := range st.parents {
		if st.state == waiting && !parent.isComplete() {
			ready = false
			s.submitStage(parent)
		}
	}
	if !ready || st.state != waiting {
		return
	}
	st.state, st.pending = running, st.missing()
	next := &attempt{number: st.nextAttempt(), job: st.jobs[0], started: time.Now()}
	st.attempt, next.report = next, next.job.group.stageStarted(st.rdd, len(st.pending)+len(st.inFlight))
	s.emit(next.job, Event{Kind: StageStarted, Stage: st.id, Attempt: next.number, Tasks: len(st.pending)})
	s.launchTasks(st)
}

// launchTasks starts pending tasks in partition order, a few more than can run, so that a
// freed slot need not wait for the event loop. A rerun is never held back: those after it may
// be waiting for it.
func (s *Scheduler) launchTasks(st *stage) {
	if st.state != running {
		return
	}
	for ; len(st.pending) > 0; st.pending = st.pending[1:] {
		p := st.pending[0]
		if p >= st.launched && (len(st.inFlight) >= 2*s.Threads() || st.job != nil && p >= st.job.horizon) {
			return
		}
		st.launched, st.inFlight[p] = max(st.launched, p+1), s.newTask(st, p)
		s.emit(st.attempt.job, Event{Kind: TaskStarted, Stage: st.id, Attempt: st.attempt.number, Partition: p})
		s.launch(st.inFlight[p])
	}
	if len(st.inFlight) == 0 {
		// Its tasks have ended. If an output was dropped meanwhile, it goes again.
		s.endAttempt(st, nil)
		st.state = idle
		s.submitStage(st)
	}
}

func (s *Scheduler) endAttempt(st *stage, err error) {
	a := st.attempt
	s.emit(a.job, Event{Kind: StageEnded, Stage: st.id, Attempt: a.number, Duration: time.Since(a.started), Err: err})
}

func (s *Scheduler) finishStage(st *stage) {
	st.state, st.failures = idle, 0
	for _, j := range slices.Clone(st.jobs) {
		if j.final == st {
			s.endJob(j, nil)
		}
	}
	for _, child := range st.children {
		s.startWhenReady(child)
	}
}

// abort fails every job that needs the stage.
func (s *Scheduler) abort(st *stage, err error) {
	for _, j := range slices.Clone(st.jobs) {
		s.endJob(j, err)
	}
}
