package dagscheduler

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/volleysql/volley/internal/sqlerr"
)

// How often a task, and a stage in a row, may fail in a way that can be recovered from.
const (
	maxTaskTries     = 4
	maxStageAttempts = 4
)

// ErrTransient asks for a task to be tried again, when its error wraps it.
var ErrTransient = errors.New("transient failure")

var transientErrors = []error{ErrTransient, syscall.EINTR, syscall.EAGAIN, syscall.EIO, syscall.ETIMEDOUT, syscall.ESTALE}

func isTransient(err error) bool {
	return slices.ContainsFunc(transientErrors, func(target error) bool { return errors.Is(err, target) })
}

// errVoid ends a task whose attempt has been made void.
var errVoid = errors.New("the stage has started over")

type taskEnded struct {
	task   *Task
	output Output // of a map task that succeeded
	err    error
}

func (m *taskEnded) handle(s *Scheduler) {
	t, st := m.task, m.task.stage
	if st.inFlight[t.Partition] != t { // it has reported before
		s.discardOutput(m)
		return
	}
	delete(st.inFlight, t.Partition)
	// A dropped stage may have a successor, which alone answers for what the shuffle holds.
	void := t.attempt.number < st.validFrom || st.state == dropped
	s.record(m, m.err == nil && !void)
	switch {
	case void:
		s.discardOutput(m)
		st.requeue(t.Partition)
	case m.err != nil:
		s.discardOutput(m) // a deferred function failed after it was written
		s.recover(t, m.err)
	case st.shuffle != nil:
		if !st.shuffle.register(t.Partition, m.output) {
			s.discardOutput(m)
		}
	default:
		st.delivered[t.Partition] = true
		st.remaining--
	}
	switch {
	case st.state == running:
		s.launchTasks(st)
	case st.drains != nil && len(st.inFlight) == 0:
		st.drains.draining--
		s.settleIfDrained(st.drains)
	}
}

func (s *Scheduler) discardOutput(m *taskEnded) {
	if m.output != nil {
		s.guard(m.task.stage, m.output.Release)
	}
}

// record credits finished work to the latest attempt, which counts a straggler among its tasks.
func (s *Scheduler) record(m *taskEnded, done bool) {
	t, a, latest := m.task, m.task.attempt, m.task.stage.attempt
	if done {
		latest.update(func(r *StageReport) { r.Done++ })
	}
	if a.job.group.Traced {
		a.update(func(r *StageReport) { r.Trace = append(r.Trace, TaskReport{t.Partition, m.err != nil, t.ticket.spans}) })
	}
	if len(s.listeners) > 0 {
		s.emit(a.job, Event{Kind: TaskEnded, Stage: t.stage.id, Attempt: a.number, Partition: t.Partition, Duration: time.Since(t.launched), Err: m.err})
	}
}

// requeue has a running stage launch a partition again. A waiting one finds it missing when it starts.
func (st *stage) requeue(partition int) {
	if at, found := slices.BinarySearch(st.pending, partition); !found {
		st.pending = slices.Insert(st.pending, at, partition)
	}
}

// recover decides what follows from a task's error.
func (s *Scheduler) recover(t *Task, err error) {
	st, a := t.stage, t.stage.attempt
	var lost *lostOutput
	switch {
	case t.delivered:
		s.abort(st, unrecoverable(err))
	case errors.As(err, &lost) && (t.attempt != a || st.state != running):
		st.requeue(t.Partition) // old news: the loss has been dealt with
	case lost != nil:
		s.endAttempt(st, err)
		if st.state, st.failures = failed, st.failures+1; st.failures == maxStageAttempts {
			s.abort(st, sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "a stage lost its input %d times in a row: %w", maxStageAttempts, err))
			return
		}
		s.submitStage(st)
	case isTransient(err) && t.CanRetry() && a.retries[t.Partition]+1 < maxTaskTries:
		if a.retries == nil {
			a.retries = map[int]int{}
		}
		a.retries[t.Partition]++
		a.update(func(r *StageReport) { r.Retries++ })
		st.requeue(t.Partition)
	default:
		s.abort(st, err)
	}
}

// unrecoverable keeps a loss from looking like one that a caller's own task could recover from.
func unrecoverable(err error) error {
	var lost *lostOutput
	if errors.As(err, &lost) {
		return sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "%s, and the task that needed it cannot be repeated", fmt.Sprint(lost))
	}
	return err
}

// checkRepeatable deals with a stage that is about to run again and may not come out the same.
func (s *Scheduler) checkRepeatable(st *stage) {
	if st.shuffle == nil || st.repeat == Repeatable {
		return
	}
	switch read, lost := st.shuffle.history(); {
	case st.repeat == Irreplaceable && lost:
		s.abort(st, st.shuffle.errUnrepeatable())
	case read:
		s.startOver(st.shuffle)
	}
}

func (s *shuffle) errUnrepeatable() error {
	return sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "output of %q was lost, and cannot be repeated", s)
}

// noteSources remembers what is computed from a shuffle that may have to start over. The
// stages cannot tell: they go with their jobs, while their outputs stay.
func (st *stage) noteSources() {
	if st.shuffle == nil {
		return
	}
	st.shuffle.mayStartOver = st.shuffle.mayStartOver || st.repeat == Unrepeatable
	for _, parent := range st.parents {
		if source := parent.shuffle; source.mayStartOver && !slices.Contains(source.derived, st.shuffle) {
			source.derived, st.shuffle.mayStartOver = append(source.derived, st.shuffle), true
		}
	}
}

// startOver voids a shuffle and everything computed from it, for whichever job.
func (s *Scheduler) startOver(origin *shuffle) {
	var restart []*stage
	tainted := map[*shuffle]bool{}
	for queue := []*shuffle{origin}; len(queue) > 0; queue = queue[1:] {
		if dep := queue[0]; !tainted[dep] {
			tainted[dep], queue = true, append(queue, dep.derived...)
			if s.guard(s.mapStages[origin], dep.Release); s.mapStages[dep] != nil {
				restart = append(restart, s.mapStages[dep])
			}
		}
	}
	origin.forgetReads()
	for _, j := range s.activeJobs() {
		switch {
		case j.shuffle != nil || !slices.ContainsFunc(j.final.parents, func(p *stage) bool { return tainted[p.shuffle] }):
		case j.outlet.void(j.final.nextAttempt()):
			restart = append(restart, j.final)
		default:
			s.endJob(j, origin.errUnrepeatable())
		}
	}
	slices.SortFunc(restart, byID)
	for _, st := range restart {
		if st.validFrom = st.nextAttempt(); st.state == running {
			s.endAttempt(st, errVoid)
			st.state = failed
		}
	}
	for _, st := range restart {
		if st.state == failed {
			s.submitStage(st)
		}
	}
}
