// Package lineage is a small typed API over the scheduler, for Go programs that want it without
// SQL. Its data sets are the very [dagscheduler.RDD] values that SQL runs on.
//
// [Source] and [FromSlice] begin a lineage. [MapPartitions], [ShuffleByKey], [Cache] and
// [Checkpoint] extend it, and compute nothing. Only the actions [Count], [Collect] and [Take]
// submit jobs, to a [Runner].
//
// The functions that a lineage is made of are called side by side for different partitions, and
// may be called again for the same one, so they must give the same elements each time and must
// not change those that they receive. Only their own goroutine may call emit.
//
// An error that wraps [dagscheduler.ErrTransient] has the task tried again. Any other fails the
// action, which returns it as it is.
package lineage

import (
	"os"
	"runtime"
	"sync"

	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Config is a Runner's settings. The zero value is fine.
type Config struct {
	// Threads is how many tasks run at once. The default is GOMAXPROCS.
	Threads int
	// Dir is where the folder for checkpoints is made. The default is the system's temporary folder.
	Dir string
}

// Runner runs actions. It is safe for concurrent use. A lineage must stay with one runner.
type Runner struct {
	scheduler *dagscheduler.Scheduler
	parentDir string

	mu     sync.Mutex
	dir    string // made for the first checkpoint
	closed bool
}

// New starts a runner, which the caller must Close.
func New(c Config) *Runner {
	if c.Threads <= 0 {
		c.Threads = runtime.GOMAXPROCS(0)
	}
	return &Runner{scheduler: dagscheduler.New(c.Threads, nil), parentDir: c.Dir}
}

// Scheduler is the scheduler beneath, for listeners and for jobs of other kinds.
func (r *Runner) Scheduler() *dagscheduler.Scheduler { return r.scheduler }

// Close fails the actions that run, waits for their tasks, and removes the checkpoints.
func (r *Runner) Close() error {
	r.scheduler.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return fileError("remove", os.RemoveAll(r.dir))
}

// checkpointDir is a folder that only this user can enter.
func (r *Runner) checkpointDir() (dir string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed:
		return "", sqlerr.Errorf(sqlerr.Cancelled, sqlerr.NoPos, "the runner is closed")
	case r.dir == "":
		r.dir, err = os.MkdirTemp(r.parentDir, "volley-checkpoints-")
	}
	return r.dir, fileError("write", err)
}
