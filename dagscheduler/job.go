package dagscheduler

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/volleysql/volley/internal/sqlerr"
)

// job is one action.
type job struct {
	group       *Group
	description string
	rdd         *node
	shuffle     *shuffle          // of a map-only job
	result      func(*Task) error // of any other
	partitions  []int             // that result is for, ascending
	waiter      Waiter
	outlet      outlet

	// The rest belongs to the event loop.
	id       int
	started  time.Time
	final    *stage
	stages   []*stage // all that it needs
	horizon  int      // result partitions from here on are not yet wanted
	ended    bool
	draining int // stages, dropped when it ended, whose tasks still run
	unwatch  func() bool
}

// outlet is where results leave a job, which cannot take them back.
type outlet struct {
	mu        sync.Mutex
	used      bool
	validFrom int // results of earlier attempts are void
}

// open reports whether a task of the attempt may deliver.
func (o *outlet) open(attempt int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.used = o.used || attempt >= o.validFrom
	return attempt >= o.validFrom
}

// void shuts out the attempts before the given one. It reports false if it is too late.
func (o *outlet) void(before int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.validFrom = before
	return !o.used
}

// Waiter is the handle on a submitted job.
type Waiter struct {
	job      *job
	done     chan struct{}
	err      error
	duration time.Duration
	// settled, if set, receives the waiter as well. It must have room.
	settled chan<- *Waiter
}

// Wait blocks until the job has settled, and returns its first error. By then its own
// tasks have ended, as have those of every map stage that it was the last to need.
//
// A map stage that another job needs goes on, and Wait does not wait for it. That is safe
// because a map task runs nothing of the job's: it reaches only the shuffle's write function
// and lineage, which the other job holds just as much, its own scratch memory, and the outputs
// that it has pinned itself. So what only this job's functions use may be freed now, and what a
// shuffle's lineage uses, with the shuffle itself, once every job over it has settled.
func (w *Waiter) Wait() error {
	<-w.done
	return w.err
}

// Description is the job's SQL text, or the place in the program that submitted it.
func (w *Waiter) Description() string { return w.job.description }

// Duration waits for the job, and returns how long it took.
func (w *Waiter) Duration() time.Duration {
	<-w.done
	return w.duration
}

// Cancel fails the job unless it has ended. It does not wait.
func (w *Waiter) Cancel() {
	w.job.group.scheduler.post(jobCancelled{w.job, errCancelled})
}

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
	if j.description = g.Description; j.description == "" {
		j.description = callSite()
	}
	for i, p := range j.partitions {
		if p < 0 || p >= j.rdd.partitions || i > 0 && p == j.partitions[i-1] {
			j.waiter.err = sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "partition %d is named twice or is not among the %d that there are", p, j.rdd.partitions)
		}
	}
	if j.waiter.err == nil && g.scheduler.post(jobSubmitted{j}) {
		return &j.waiter
	}
	if j.waiter.err == nil {
		j.waiter.err = errClosed
	}
	j.ended = true
	j.waiter.settle()
	return &j.waiter
}

// callSite is the first caller outside this package and those beneath it.
func callSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		f, more := frames.Next()
		if !more || !strings.Contains(f.Function, "/volley/dagscheduler") || strings.HasSuffix(f.File, "_test.go") {
			return fmt.Sprintf("%s:%d", f.File, f.Line)
		}
	}
}

// All is every partition of r, for Submit.
func (r *RDD[T]) All() []int {
	partitions := make([]int, r.partitions)
	for i := range partitions {
		partitions[i] = i
	}
	return partitions
}

// Submit starts a job that calls run in a task for each of the given partitions of rdd. run
// may be called again after an error, so it must leave no trace but its result. handle gets
// each partition's result once, one at a time, in the order in which they finish.
func Submit[T, R any](g *Group, rdd *RDD[T], partitions []int, run func(*Task) (R, error), handle func(partition int, result R) error) *Waiter {
	var handling sync.Mutex
	j := &job{rdd: &rdd.node, partitions: slices.Sorted(slices.Values(partitions)), horizon: math.MaxInt}
	j.result = func(task *Task) error {
		result, err := run(task)
		if err == nil {
			err = task.deliver(j)
		}
		if err != nil {
			return err
		}
		handling.Lock()
		defer handling.Unlock()
		return handle(task.Partition, result)
	}
	return g.submit(j)
}

// ForEach starts a job that calls run for each partition of rdd, for its effects. Those cannot
// be undone, so a task runs again only if it finds its input lost, which comes before any element.
func ForEach[T any](g *Group, rdd *RDD[T], run func(*Task) error) *Waiter {
	j := &job{rdd: &rdd.node, partitions: rdd.All(), horizon: math.MaxInt}
	j.result = func(task *Task) error {
		if !j.outlet.open(task.attempt.number) {
			return errVoid
		}
		task.effects = true
		return run(task)
	}
	return g.submit(j)
}

// Submit starts a map-only job, which computes the outputs that are missing. If settled is
// not nil it must have room, and receives the waiter when that has settled.
func (s *shuffle) Submit(g *Group, settled chan<- *Waiter) *Waiter {
	return g.submit(&job{rdd: s.parent, shuffle: s, waiter: Waiter{settled: settled}})
}
