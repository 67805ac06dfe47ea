package dagscheduler

import (
	"cmp"
	"context"
	"log/slog"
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
	id      int
	rdd     *node
	shuffle *shuffle // that it writes; nil for a result stage
	job     *job     // of a result stage
	repeat  Repeatability
	parents []*stage
	waiters []*stage // children to submit again when it has finished
	jobs    []*job   // that need it, oldest first

	// A stage has a context of its own, because it may outlive the job that made it.
	// One that never runs has none.
	ctx    context.Context
	cancel context.CancelFunc

	state     stageState
	attempt   *attempt // the latest
	validFrom int      // the work of earlier attempts is void
	failures  int      // attempts in a row that lost their input
	pending   []int    // partitions to launch, ascending
	launched  int      // partitions below this have been launched before
	inFlight  map[int]*Task
	delivered []bool // by partition, of a result stage
	remaining int    // results that it has yet to deliver
	drains    *job   // that settles when the last task of this dropped stage has ended
}

// attempt is one run over the partitions that a stage lacks.
type attempt struct {
	number  int
	job     *job // on whose behalf it runs
	report  *StageReport
	retries map[int]int // by partition
}

// stageFor returns the stage that computes rdd for a shuffle, or for j's results if there is
// none, and records that j needs it and those before it. A shuffle has one live stage.
func (s *Scheduler) stageFor(j *job, rdd *node, writes *shuffle) *stage {
	st := s.mapStages[writes]
	if st == nil {
		if st = (&stage{rdd: rdd, shuffle: writes}); writes == nil {
			st.job, st.delivered, st.remaining = j, make([]bool, rdd.partitions), len(j.partitions)
		} else {
			s.mapStages[writes] = st
		}
	}
	at, needed := slices.BinarySearchFunc(st.jobs, j, byAge)
	if needed {
		return st
	}
	st.jobs, j.stages = slices.Insert(st.jobs, at, j), append(j.stages, st)
	switch {
	case st.state != idle: // it counts on the parents that it has, whatever is cached by now
		for _, parent := range st.parents {
			s.stageFor(j, parent.rdd, parent.shuffle)
		}
	case !st.isComplete(): // nothing beneath a complete stage has to run
		s.findParents(st)
	}
	if st.id == 0 {
		s.stageIDs++
		st.id = s.stageIDs
	}
	return st
}

func byAge(a, b *job) int  { return cmp.Compare(a.id, b.id) }
func byID(a, b *stage) int { return cmp.Compare(a.id, b.id) }

// findParents looks afresh, since what is cached may have changed.
func (s *Scheduler) findParents(st *stage) {
	var shuffles []*shuffle
	s.guard(st, func() { shuffles, st.repeat = st.rdd.cut() })
	st.parents = make([]*stage, len(shuffles))
	for i, dep := range shuffles {
		for _, j := range st.jobs {
			st.parents[i] = s.stageFor(j, dep.parent, dep)
		}
	}
	slices.SortFunc(st.parents, byID)
}

// guard runs a caller's code on the event loop. A panic in it fails the stage's jobs, by a
// message of its own so that the present one is handled to its end.
func (s *Scheduler) guard(st *stage, foreign func()) {
	err := protect(foreign)
	if err == nil {
		return
	}
	for _, j := range st.jobs {
		s.post(jobCancelled{j, err})
	}
	if len(st.jobs) == 0 {
		slog.Error("the output of a cancelled task panicked on release", "error", err)
	}
}

func (st *stage) isComplete() bool {
	if st.shuffle != nil {
		return st.shuffle.isComplete()
	}
	return st.remaining == 0
}

// missing lists the partitions that are neither done nor being worked on.
func (st *stage) missing() []int {
	if st.shuffle == nil {
		return slices.DeleteFunc(slices.Clone(st.job.partitions), func(p int) bool { return st.delivered[p] || st.inFlight[p] != nil })
	}
	return slices.DeleteFunc(st.shuffle.missing(), func(p int) bool { return st.inFlight[p] != nil })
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
	s.findParents(st)
	s.checkRepeatable(st)
	var awaited *stage
	for _, parent := range st.parents {
		if st.state == waiting && !parent.isComplete() {
			awaited = parent
			s.submitStage(parent)
		}
	}
	switch {
	case st.state != waiting:
	case awaited != nil:
		// Waiting for the last alone spares a stage with many parents a look at all after each.
		awaited.waiters = append(awaited.waiters, st)
	default:
		s.startAttempt(st)
	}
}

func (s *Scheduler) startAttempt(st *stage) {
	if st.attempt == nil {
		st.inFlight = map[int]*Task{}
		st.ctx, st.cancel = context.WithCancel(context.Background())
	}
	st.noteSources()
	st.state, st.pending = running, st.missing()
	next := &attempt{number: st.nextAttempt(), job: st.jobs[0]}
	st.attempt, next.report = next, next.job.group.stageStarted(st.rdd, len(st.pending)+len(st.inFlight))
	s.emit(next.job, Event{Kind: StageStarted, Stage: st.id, Attempt: next.number, Tasks: len(st.pending)})
	s.launchTasks(st)
}

func (st *stage) nextAttempt() int {
	if st.attempt == nil {
		return 1
	}
	return st.attempt.number + 1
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
	s.emit(a.job, Event{Kind: StageEnded, Stage: st.id, Attempt: a.number, Duration: time.Since(a.report.Started), Err: err})
}

func (s *Scheduler) finishStage(st *stage) {
	st.state, st.failures = idle, 0
	for _, j := range slices.Clone(st.jobs) {
		if j.final == st {
			s.endJob(j, nil)
		}
	}
	waiters := slices.DeleteFunc(st.waiters, func(child *stage) bool { return child.state != waiting })
	st.waiters = nil
	slices.SortStableFunc(waiters, func(a, b *stage) int { return byAge(a.jobs[0], b.jobs[0]) })
	for _, child := range waiters {
		if child.state == waiting {
			child.state = idle
			s.submitStage(child)
		}
	}
}

// abort fails every job that needs the stage.
func (s *Scheduler) abort(st *stage, err error) {
	for _, j := range slices.Clone(st.jobs) {
		s.endJob(j, err)
	}
}
