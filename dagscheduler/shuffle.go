package dagscheduler

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Output is what one map task leaves for the stages after it. Nothing changes it afterwards.
type Output interface {
	// Release frees the output's memory. It is called once, when no task reads it any more.
	Release()
}

// Shuffle is a dependency on all partitions of an RDD. A map task turns each into an O, which
// is handed over by pointer. The shuffle is also the registry of those outputs: they outlive
// the stage that made them, until they are dropped.
type Shuffle[O Output] struct{ shuffle }

type shuffle struct {
	label  func() string
	parent *node
	write  func(*Task) (Output, error)

	mu      sync.Mutex
	outputs []*pinned // by map partition; nil where missing
	read    bool      // since its outputs were last all discarded
}

// pinned counts the references to an output: the registry's, and those of its readers.
type pinned struct {
	Output
	refs atomic.Int32
}

func (p *pinned) unpin() {
	if p != nil && p.refs.Add(-1) == 0 {
		p.Release()
	}
}

// NewShuffle makes a shuffle whose map tasks call write, which computes task.Partition of
// parent. If write fails, it must release what it made.
func NewShuffle[T any, O Output](label func() string, parent *RDD[T], write func(task *Task) (O, error)) *Shuffle[O] {
	return &Shuffle[O]{shuffle{
		label: label, parent: &parent.node, outputs: make([]*pinned, parent.partitions),
		write: func(task *Task) (Output, error) { return write(task) },
	}}
}

func (s *shuffle) dependency() (*node, *shuffle) { return nil, s }

// lostOutput is the error of a task whose input has gone. The scheduler recovers from it.
type lostOutput struct {
	shuffle   *shuffle
	partition int
}

func (e *lostOutput) Error() string {
	return fmt.Sprintf("the output of map task %d of %q was lost", e.partition, e.shuffle.label())
}

// Fetch returns the outputs in partition order, and keeps them alive until the task ends. The
// task must return its error, so that what is missing gets recomputed.
func (s *Shuffle[O]) Fetch(task *Task) ([]O, error) {
	if chaos := task.ticket.group.Chaos; chaos != nil {
		for partition := range s.parent.partitions {
			if chaos.Lose(task) {
				s.Drop(partition)
			}
		}
	}
	outputs, unpin, err := s.Pin()
	if err == nil {
		task.Defer(unpin)
	}
	return outputs, err
}

// Pin is Fetch for a caller that decides how long the outputs stay alive. If it fails outside
// a task, Submit brings back what is missing.
func (s *Shuffle[O]) Pin() (outputs []O, unpin func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.outputs, nil); at >= 0 {
		return nil, nil, &lostOutput{&s.shuffle, at}
	}
	held := slices.Clone(s.outputs)
	outputs, s.read = make([]O, len(held)), true
	for i, p := range held {
		p.refs.Add(1)
		outputs[i] = p.Output.(O)
	}
	return outputs, func() {
		for _, p := range held {
			p.unpin()
		}
	}, nil
}

// Damaged drops an output that a task has found unusable, and returns the error for that task to return.
func (s *shuffle) Damaged(partition int) error {
	s.Drop(partition)
	return &lostOutput{s, partition}
}

// Drop forgets one map task's output. A job that needs it computes it again.
func (s *shuffle) Drop(partition int) {
	s.mu.Lock()
	p := s.outputs[partition]
	s.outputs[partition] = nil
	s.mu.Unlock()
	p.unpin()
}

// Release drops every output.
func (s *shuffle) Release() {
	for partition := range s.parent.partitions {
		s.Drop(partition)
	}
}

// discard drops every output, and with them the memory that any was read.
func (s *shuffle) discard() {
	s.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read = false
}

func (s *shuffle) wasRead() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read
}

// register publishes a map task's output. Of two for one partition, the first stays.
func (s *shuffle) register(partition int, o Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outputs[partition] != nil {
		o.Release()
		return
	}
	s.outputs[partition] = &pinned{Output: o}
	s.outputs[partition].refs.Store(1)
}

func (s *shuffle) has(partition int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outputs[partition] != nil
}

func (s *shuffle) isComplete() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.Contains(s.outputs, nil)
}
