package dagscheduler

import (
	"errors"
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

// ErrTransient, wrapped in a task's error, asks for the task to be tried again.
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

func (m taskEnded) handle(s *Scheduler) {
	t, st := m.task, m.task.stage
	if st.inFlight[t.Partition] != t { // it has reported before
		m.discardOutput()
		return
	}
	delete(st.inFlight, t.Partition)
	s.record(m)
	switch {
	case t.attempt.number < st.validFrom:
		m.discardOutput()
		st.requeue(t.Partition)
	case m.err != nil:
		s.recover(t, m.err)
	case st.shuffle != nil:
		st.shuffle.register(t.Partition, m.output)
	default:
		st.delivered[t.Partition] = true
	}
	switch {
	case st.state == running:
		s.launchTasks(st)
	case st.state == waiting && st.isComplete(): // the stragglers of a failed attempt have done it all
		s.finishStage(st)
	case st.state == dropped && st.drains != nil && len(st.inFlight) == 0:
		st.drains.draining--
		s.settleIfDrained(st.drains)
	}
}

func (m taskEnded) discardOutput() {
	if m.output != nil {
		m.output.Release()
	}
}

func (s *Scheduler) record(m taskEnded) {
	t, a := m.task, m.task.attempt
	a.job.group.update(a.report, func(r *StageReport) {
		if m.err == nil {
			r.Done++
		}
		if a.job.group.Traced {
			r.Trace = append(r.Trace, TaskReport{t.Partition, m.err != nil, t.ticket.spans})
		}
	})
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
	case st.state == dropped:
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
		a.job.group.update(a.report, func(r *StageReport) { r.Retries++ })
		st.requeue(t.Partition)
	default:
		s.abort(st, err)
	}
}

// unrecoverable keeps a loss from looking like one that a caller's own task could recover from.
func unrecoverable(err error) error {
	var lost *lostOutput
	if errors.As(err, &lost) {
		return sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "%s, and the task that needed it cannot be repeated", lost.Error())
	}
	return err
}

// startOver handles a stage that has lost output which was read and would not come out the
// same again. Everything computed from it is void.
func (s *Scheduler) startOver(origin *stage) {
	err := sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "output of %q was lost after it was used, and cannot be repeated", origin.shuffle.label())
	if origin.repeat == Irreplaceable {
		s.abort(origin, err)
		return
	}
	tainted := map[*shuffle]bool{origin.shuffle: true}
	var restart []*stage
	for _, j := range slices.Clone(origin.jobs) {
		switch {
		case !dependsOn(j.rdd, tainted):
		case j.shuffle != nil:
			tainted[j.shuffle] = true
		case j.outlet.void(j.final.nextAttempt()):
			restart = append(restart, j.final)
		default:
			s.endJob(j, err)
		}
	}
	for dep, isTainted := range tainted {
		if !isTainted {
			continue
		}
		if dep.discard(); s.mapStages[dep] != nil {
			restart = append(restart, s.mapStages[dep])
		}
	}
	slices.SortFunc(restart, func(a, b *stage) int { return a.id - b.id })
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

func (st *stage) nextAttempt() int {
	if st.attempt == nil {
		return 1
	}
	return st.attempt.number + 1
}

// dependsOn reports whether n is computed from a tainted shuffle, and notes for each shuffle
// on the way whether it is tainted too.
func dependsOn(n *node, tainted map[*shuffle]bool) (depends bool) {
	parents, _ := n.cut()
	for _, dep := range parents {
		if _, known := tainted[dep]; !known {
			tainted[dep] = dependsOn(dep.parent, tainted)
		}
		depends = depends || tainted[dep]
	}
	return depends
}
