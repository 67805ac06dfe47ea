package dagscheduler

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/volleysql/volley/internal/sqlerr"
)

// Group is the jobs that work for one caller, such as the jobs of one query. They are
// cancelled together, and their tasks take turns with those of other groups.
type Group struct {
	scheduler *Scheduler
	ctx       context.Context

	mu      sync.Mutex
	reports []*StageReport
}

// NewGroup returns a group whose jobs fail when ctx ends.
func (s *Scheduler) NewGroup(ctx context.Context) *Group { return &Group{scheduler: s, ctx: ctx} }

// StageReport is the progress of a stage that a group has started.
type StageReport struct {
	Tasks, Done int
	Started     time.Time
	Elapsed     time.Duration // up to the end of its latest task

	rdd *node
}

// Stages reports on the group's stages in the order in which they started.
func (g *Group) Stages() []StageReport {
	g.mu.Lock()
	defer g.mu.Unlock()
	reports := make([]StageReport, len(g.reports))
	for i, r := range g.reports {
		reports[i] = *r
	}
	return reports
}

func (g *Group) stageStarted(rdd *node, tasks int) *StageReport {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reports = append(g.reports, &StageReport{Tasks: tasks, Started: time.Now(), rdd: rdd})
	return g.reports[len(g.reports)-1]
}

func (g *Group) taskDone(r *StageReport) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r.Done++
	r.Elapsed = time.Since(r.Started)
}

// job is one action. All but its first fields belong to the event loop.
type job struct {
	group   *Group
	rdd     *node
	shuffle *shuffle          // of a map-only job
	result  func(*Task) error // of any other
	waiter  Waiter

	final    *stage
	stages   []*stage // all that it needs
	horizon  int      // result partitions from here on are not yet wanted
	ended    bool
	draining int // stages, dropped when it ended, whose tasks still run
	unwatch  func() bool
}

// Waiter is the handle on a submitted job.
type Waiter struct {
	job  *job
	done chan struct{}
	err  error
	// settled, if set, receives the waiter as well. It must have room.
	settled chan<- *Waiter
}

// Wait blocks until the job has settled, and returns its first error. By then no task runs
// for its sake any more, so what they read may be freed.
func (w *Waiter) Wait() error {
	<-w.done
	return w.err
}

// Cancel fails the job unless it has ended. It does not wait.
func (w *Waiter) Cancel() { w.job.group.scheduler.post(jobCancelled{w.job, cancelled(context.Canceled)}) }

func (w *Waiter) settle() {
	close(w.done)
	if w.settled != nil {
		w.settled <- w
	}
}

func cancelled(cause error) error {
	return sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "cancelled: %w", cause)
}

func (g *Group) submit(j *job) *Waiter {
	j.group, j.waiter.job, j.waiter.done = g, j, make(chan struct{})
	if !g.scheduler.post(jobSubmitted{j}) {
		j.waiter.err = errClosed
		j.waiter.settle()
	}
	return &j.waiter
}

// Submit starts a job that calls run in a task for each partition of rdd.
func Submit[T any](g *Group, rdd *RDD[T], run func(task *Task) error) *Waiter {
	return g.submit(&job{rdd: &rdd.node, horizon: math.MaxInt, result: run})
}

// Submit starts a map-only job, which computes the outputs that are missing. If settled is
// not nil it must have room, and receives the waiter when that has settled.
func (s *shuffle) Submit(g *Group, settled chan<- *Waiter) *Waiter {
	return g.submit(&job{rdd: s.parent, shuffle: s, waiter: Waiter{settled: settled}})
}
