package dagscheduler

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Group is the jobs that work for one caller, such as the jobs of one query. They are
// cancelled together, and their tasks take turns with those of other groups.
// Set its fields before the first job.
type Group struct {
	// Description is what the jobs are for, such as their SQL text. If it is empty, each job
	// records where it was submitted from.
	Description string
	// Traced has the reports list every task.
	Traced bool
	// Chaos, if set, makes things go wrong, to test recovery.
	Chaos Chaos

	scheduler *Scheduler
	ctx       context.Context

	mu      sync.Mutex
	reports []*StageReport
}

// Chaos decides what goes wrong. Tasks call it side by side.
type Chaos interface {
	// Fail is asked when a task starts and whenever it polls. An error ends the task.
	Fail(*Task) error
	// Lose is asked for each output that a task fetches, whether to drop it first.
	Lose(*Task) bool
}

// NewGroup returns a group whose jobs fail when ctx ends.
func (s *Scheduler) NewGroup(ctx context.Context) *Group { return &Group{scheduler: s, ctx: ctx} }

// Done is closed when the group's context ends.
func (g *Group) Done() <-chan struct{} { return g.ctx.Done() }

// Err is not nil once the group's context has ended.
func (g *Group) Err() error {
	if err := g.ctx.Err(); err != nil {
		return cancelled(err)
	}
	return nil
}

// StageReport is the progress of one attempt at a stage that a group has started.
type StageReport struct {
	Tasks, Done int
	Retries     int // of single tasks
	Started     time.Time
	Elapsed     time.Duration // up to the end of its latest task
	Trace       []TaskReport  // in the order in which they ended, if the group is Traced

	rdd *node
}

// TaskReport is one run of a task.
type TaskReport struct {
	Partition int
	Failed    bool
	Spans     []Span // of the task and of those that it forked
}

// Span is a stretch of time for which a task held a slot.
type Span struct {
	Worker     int // the slot's number
	Start, End time.Time
}

// Stages reports on the group's stages in the order in which they started.
func (g *Group) Stages() []StageReport {
	g.mu.Lock()
	defer g.mu.Unlock()
	reports := make([]StageReport, len(g.reports))
	for i, r := range g.reports {
		reports[i] = *r
		reports[i].Trace = slices.Clone(r.Trace)
	}
	return reports
}

func (g *Group) stageStarted(rdd *node, tasks int) *StageReport {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reports = append(g.reports, &StageReport{Tasks: tasks, Started: time.Now(), rdd: rdd})
	return g.reports[len(g.reports)-1]
}

func (a *attempt) update(change func(*StageReport)) {
	g := a.job.group
	g.mu.Lock()
	defer g.mu.Unlock()
	change(a.report)
	a.report.Elapsed = time.Since(a.report.Started)
}
