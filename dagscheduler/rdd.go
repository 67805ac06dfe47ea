// Package dagscheduler runs lineages of partitioned data sets, after Spark's DAGScheduler
// but for one process. It knows no SQL.
//
// An [RDD] says how to compute each of its partitions from its dependencies. A narrow
// dependency is computed in the same call stack, so a chain of them fuses into one
// pipeline. A [Shuffle] is computed first, whole, and kept.
//
// Nothing runs until an action ([Submit], [Shuffle.Submit], [NewStream]) makes a job and
// returns its [Waiter]. One event loop owns all scheduling state. It cuts the job's lineage
// into stages at the shuffles, starts the parents whose output is missing, and launches each
// stage's tasks, one per partition. A [Task] is a goroutine that runs only while it holds
// one of a fixed number of slots.
//
// The lineage is also the means of recovery. A task that meets a transient I/O error runs
// again. One that finds a shuffle's output gone has only the missing map tasks rerun, and
// their own missing parents before them. Any other error fails the job at once.
package dagscheduler

import "sync/atomic"

// Dependency is an RDD or a Link, on which another RDD depends narrowly, or a Shuffle.
type Dependency interface {
	dependency() (narrow *node, wide *shuffle)
}

// node is the part of an RDD that does not depend on its element type.
type node struct {
	label      func() string
	partitions int
	deps       []Dependency
	repeat     Repeatability
	cached     func() bool // nil unless its partitions may be at hand
}

// Repeatability says whether computing a partition again gives the same elements in the same order.
type Repeatability uint8

const (
	// Repeatable partitions can be recomputed one by one.
	Repeatable Repeatability = iota
	// Unrepeatable ones cannot: if one is lost after any was read, the whole stage and all
	// that depends on it start over, or the job fails if it has delivered results.
	Unrepeatable
	// Irreplaceable ones are computed once, because their reader has drawn conclusions from
	// them. A failure or a loss fails the job.
	Irreplaceable
)

// RDD is an immutable, partitioned sequence of T that is computed on demand.
type RDD[T any] struct {
	node
	compute Compute[T]
}

// Compute pushes the elements of one partition, in order, and stops at push's first error.
type Compute[T any] func(task *Task, partition int, push func(T) error) error

// NewRDD makes an RDD. compute may call Compute on the RDDs among deps and read the outputs
// of the shuffles. label describes the RDD in plans, and is called only for those.
func NewRDD[T any](label func() string, partitions int, compute Compute[T], deps ...Dependency) *RDD[T] {
	return &RDD[T]{node{label: label, partitions: partitions, deps: deps}, compute}
}

// With returns a copy of r that has the given repeatability, as does any stage that it is in.
func (r *RDD[T]) With(repeat Repeatability) *RDD[T] {
	marked := *r
	marked.repeat = repeat
	return &marked
}

// CachedWhen returns a copy of r whose dependencies are not run for it while complete, which
// must be quick, reports that its compute function has every partition at hand. If one has gone
// by the time a task wants it, the task computes it, and any missing shuffle is recovered.
func (r *RDD[T]) CachedWhen(complete func() bool) *RDD[T] {
	marked := *r
	marked.cached = complete
	return &marked
}

// Partitions is the number of partitions.
func (r *RDD[T]) Partitions() int { return r.partitions }

// Compute pushes the elements of one partition, within the calling task.
func (r *RDD[T]) Compute(task *Task, partition int, push func(T) error) error {
	return r.compute(task, partition, push)
}

func (n *node) dependency() (*node, *shuffle) { return n, nil }

// Link is a narrow dependency that can be cut, which lets go of the whole lineage behind it.
type Link[T any] struct{ parent atomic.Pointer[RDD[T]] }

// NewLink returns a link to parent.
func NewLink[T any](parent *RDD[T]) *Link[T] {
	l := &Link[T]{}
	l.parent.Store(parent)
	return l
}

// Parent is nil once the link has been cut.
func (l *Link[T]) Parent() *RDD[T] { return l.parent.Load() }

// Cut ends the dependency for good.
func (l *Link[T]) Cut() { l.parent.Store(nil) }

func (l *Link[T]) dependency() (*node, *shuffle) {
	if parent := l.Parent(); parent != nil {
		return &parent.node, nil
	}
	return nil, nil
}

// cut walks the stage that ends in n: the RDDs that it reaches through narrow dependencies
// alone, short of what is cached. It returns the shuffles at which the stage begins.
func (n *node) cut() (parents []*shuffle, repeat Repeatability) {
	seen := map[Dependency]bool{}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		repeat = max(repeat, queue[0].repeat)
		if queue[0].isCached() {
			continue
		}
		for _, dep := range queue[0].deps {
			if seen[dep] {
				continue
			}
			seen[dep] = true
			if narrow, wide := dep.dependency(); wide != nil {
				parents = append(parents, wide)
			} else if narrow != nil {
				queue = append(queue, narrow)
			}
		}
	}
	return parents, repeat
}

func (n *node) isCached() bool { return n.cached != nil && n.cached() }
