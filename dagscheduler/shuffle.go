package dagscheduler

import "sync"

// Output is what one map task leaves for the stages after it.
type Output interface {
	// Release frees the output's memory.
	Release()
}

// Shuffle is a dependency on all partitions of an RDD. A map task turns each into an O, which
// is handed over by pointer. The shuffle is also the registry of those outputs: they outlive
// the stage that made them, until Release.
type Shuffle[O Output] struct{ shuffle }

type shuffle struct {
	label  func() string
	parent *node
	write  func(*Task) (Output, error)

	mu      sync.Mutex
	outputs []Output // by map partition; nil where missing
}

// NewShuffle makes a shuffle whose map tasks call write, which computes task.Partition of
// parent. If write fails, it must release what it made.
func NewShuffle[T any, O Output](label func() string, parent *RDD[T], write func(task *Task) (O, error)) *Shuffle[O] {
	return &Shuffle[O]{shuffle{
		label: label, parent: &parent.node, outputs: make([]Output, parent.partitions),
		write: func(task *Task) (Output, error) { return write(task) },
	}}
}

func (s *shuffle) dependency() (*node, *shuffle) { return nil, s }

// Outputs lists the map tasks' outputs in partition order. They are all there for a task that
// depends on the shuffle, and after its job has succeeded.
func (s *Shuffle[O]) Outputs() []O {
	s.mu.Lock()
	defer s.mu.Unlock()
	outputs := make([]O, len(s.outputs))
	for i, o := range s.outputs {
		outputs[i] = o.(O)
	}
	return outputs
}

// Release frees the outputs. No job that needs them may be unsettled. A later one computes them again.
func (s *shuffle) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, o := range s.outputs {
		if o != nil {
			o.Release()
			s.outputs[i] = nil
		}
	}
}

// register publishes a map task's output. Of two for one partition, the first stays.
func (s *shuffle) register(partition int, o Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outputs[partition] != nil {
		o.Release()
		return
	}
	s.outputs[partition] = o
}

func (s *shuffle) missing() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	var partitions []int
	for i, o := range s.outputs {
		if o == nil {
			partitions = append(partitions, i)
		}
	}
	return partitions
}
