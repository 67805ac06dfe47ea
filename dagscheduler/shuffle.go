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
// the stage that made them, until they are dropped. All jobs over it must be of one scheduler.
type Shuffle[O Output] struct{ shuffle }

type shuffle struct {
	label  func() string
	parent *node
	write  func(*Task) (Output, error)

	mu      sync.Mutex
	outputs []*pinned // by map partition; nil where missing
	present int
	whole   *pinned // a snapshot that readers share, until an output is dropped
	read    bool    // since it last started over
	lost    bool    // an output has been dropped

	// The rest belongs to the event loop.
	mayStartOver bool       // it is unrepeatable, or computed from one that is
	derived      []*shuffle // directly from it, if so
}

// pinned counts the references to an output: the registry's, and those of its readers.
type pinned struct {
	Output
	refs atomic.Int32
}

func newPinned(o Output) *pinned {
	p := &pinned{Output: o}
	p.refs.Store(1)
	return p
}

func (p *pinned) unpin() {
	if p != nil && p.refs.Add(-1) == 0 {
		p.Release()
	}
}

// snapshot pins all outputs once, so that each reader has only one thing to pin.
type snapshot[O Output] struct {
	outputs []O
	held    []*pinned
}

func (s *snapshot[O]) Release() {
	for _, p := range s.held {
		p.unpin()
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

// String is the shuffle's label.
func (s *shuffle) String() string { return s.label() }

// lostOutput is the error of a task whose input has gone. The scheduler recovers from it.
type lostOutput struct {
	shuffle   *shuffle
	partition int
}

func (e *lostOutput) Error() string {
	return fmt.Sprintf("the output of map task %d of %q was lost", e.partition, e.shuffle)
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
	if s.present < len(s.outputs) {
		return nil, nil, &lostOutput{&s.shuffle, slices.Index(s.outputs, nil)}
	}
	if s.whole == nil {
		all := &snapshot[O]{make([]O, len(s.outputs)), slices.Clone(s.outputs)}
		for i, p := range s.outputs {
			p.refs.Add(1)
			all.outputs[i] = p.Output.(O)
		}
		s.whole = newPinned(all)
	}
	s.read = true
	s.whole.refs.Add(1)
	return slices.Clone(s.whole.Output.(*snapshot[O]).outputs), s.whole.unpin, nil
}

// Damaged drops an output that a task has found unusable, and returns the error for that task to return.
func (s *shuffle) Damaged(partition int) error {
	s.Drop(partition)
	return &lostOutput{s, partition}
}

// Drop forgets one map task's output. A job that needs it computes it again.
func (s *shuffle) Drop(partition int) {
	p, whole := s.unregister(partition)
	whole.unpin()
	p.unpin()
}

func (s *shuffle) unregister(partition int) (p, whole *pinned) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, whole = s.outputs[partition], s.whole; p != nil {
		s.outputs[partition], s.whole, s.lost = nil, nil, true
		s.present--
	}
	return p, whole
}

// Release drops every output.
func (s *shuffle) Release() {
	for partition := range s.parent.partitions {
		s.Drop(partition)
	}
}

func (s *shuffle) history() (read, lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read, s.lost
}

func (s *shuffle) forgetReads() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read = false
}

// register publishes a map task's output. It reports false if the partition has one, which stays.
func (s *shuffle) register(partition int, o Output) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outputs[partition] != nil {
		return false
	}
	s.outputs[partition] = newPinned(o)
	s.present++
	return true
}

func (s *shuffle) missing() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	partitions := make([]int, 0, len(s.outputs)-s.present)
	for partition, p := range s.outputs {
		if p == nil {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

func (s *shuffle) isComplete() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.present == len(s.outputs)
}
