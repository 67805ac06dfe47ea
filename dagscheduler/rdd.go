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
package dagscheduler

// Dependency is an RDD, on which another depends narrowly, or a Shuffle.
type Dependency interface {
	dependency() (narrow *node, wide *shuffle)
}

// node is the part of an RDD that does not depend on its element type.
type node struct {
	label      func() string
	partitions int
	deps       []Dependency
}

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
	return &RDD[T]{node{label, partitions, deps}, compute}
}

// Partitions is the number of partitions.
func (r *RDD[T]) Partitions() int { return r.partitions }

// Compute pushes the elements of one partition, within the calling task.
func (r *RDD[T]) Compute(task *Task, partition int, push func(T) error) error {
	return r.compute(task, partition, push)
}

func (n *node) dependency() (*node, *shuffle) { return n, nil }

// parentShuffles lists the shuffles that n reaches through narrow dependencies alone.
// This is where a lineage is cut into stages.
func (n *node) parentShuffles() []*shuffle {
	var found []*shuffle
	seen := map[Dependency]bool{}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].deps {
			if seen[dep] {
				continue
			}
			seen[dep] = true
			if narrow, wide := dep.dependency(); wide != nil {
				found = append(found, wide)
			} else {
				queue = append(queue, narrow)
			}
		}
	}
	return found
}
