package dagscheduler

import (
	"context"
	"slices"
)

type stageState uint8

const (
	idle    stageState = iota // not asked for, or finished
	waiting                   // for its parents
	running
	dropped // no job needs it
)

// stage is a pipeline of narrow dependencies that ends in a shuffle or in a job's results.
// It belongs to the event loop.
type stage struct {
	rdd      *node
	shuffle  *shuffle          // that it writes; nil for a result stage
	result   func(*Task) error // of a result stage
	parents  []*stage
	children []*stage
	jobs     []*job // that need it, oldest first

	// A stage has a context of its own, because it may outlive the job that made it.
	ctx    context.Context
	cancel context.CancelFunc

	state   stageState
	pending []int // partitions yet to be launched, in order
	running int
	group   *Group
	report  *StageReport
	drains  *job // that settles when the last task of this dropped stage has ended
}

// stageFor returns the stage that computes rdd for a shuffle, or for j's results if there is
// none, and records that j needs it and those before it. A shuffle has one live stage.
// The walk stops at a complete shuffle, since nothing beneath that has to run.
func (s *Scheduler) stageFor(j *job, rdd *node, writes *shuffle) *stage {
	st := s.mapStages[writes]
	if st == nil {
		st = &stage{rdd: rdd, shuffle: writes}
		st.ctx, st.cancel = context.WithCancel(context.Background())
		if writes == nil {
			st.result = j.result
		} else {
			s.mapStages[writes] = st
		}
	} else if slices.Contains(st.jobs, j) {
		return st
	}
	st.jobs = append(st.jobs, j)
	j.stages = append(j.stages, st)
	if st.isComplete() {
		return st
	}
	st.parents = st.parents[:0]
	for _, dep := range rdd.parentShuffles() {
		parent := s.stageFor(j, dep.parent, dep)
		st.parents = append(st.parents, parent)
		if !slices.Contains(parent.children, st) {
			parent.children = append(parent.children, st)
		}
	}
	return st
}

func (st *stage) isComplete() bool { return st.shuffle != nil && len(st.shuffle.missing()) == 0 }

// submitStage runs a stage, or first those of its parents whose output is missing.
func (s *Scheduler) submitStage(st *stage) {
	switch {
	case st.state != idle:
		return
	case st.isComplete():
		s.finishStage(st)
		return
	}
	st.state = waiting
	for _, parent := range st.parents {
		if !parent.isComplete() {
			s.submitStage(parent)
		}
	}
	s.startIfReady(st)
}

func (s *Scheduler) startIfReady(st *stage) {
	if st.state != waiting || slices.ContainsFunc(st.parents, func(p *stage) bool { return !p.isComplete() }) {
		return
	}
	if st.shuffle != nil {
		st.pending = st.shuffle.missing()
	} else {
		st.pending = make([]int, st.rdd.partitions)
		for i := range st.pending {
			st.pending[i] = i
		}
	}
	st.state, st.group = running, st.jobs[0].group
	st.report = st.group.stageStarted(st.rdd, len(st.pending))
	s.launchTasks(st)
}

// launchTasks starts pending tasks in partition order, a few more than can run, so that a
// freed slot need not wait for the event loop.
func (s *Scheduler) launchTasks(st *stage) {
	if st.state != running {
		return
	}
	for len(st.pending) > 0 && st.running < 2*s.threads && (st.shuffle != nil || st.pending[0] < st.jobs[0].horizon) {
		st.running++
		s.launch(st, st.pending[0])
		st.pending = st.pending[1:]
	}
	if len(st.pending) == 0 && st.running == 0 {
		s.finishStage(st)
	}
}

func (s *Scheduler) finishStage(st *stage) {
	st.state = idle
	for _, j := range slices.Clone(st.jobs) {
		if j.final == st {
			s.endJob(j, nil)
		}
	}
	for _, child := range st.children {
		s.startIfReady(child)
	}
}
