// Package chaos makes a scheduler's tasks fail and its shuffles lose output, at random, for tests of recovery.
package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/volleysql/volley/dagscheduler"
)

// mostSetbacks keeps a task, and a stage, well short of the tries after which its job fails.
const mostSetbacks = 2

// Monkey is a [dagscheduler.Chaos] that does only harm from which a job must recover. So it
// spares the tasks that cannot run again: those that have delivered rows or changed something,
// and all of a statement that calls a volatile function.
type Monkey struct {
	failEvery, loseEvery int

	mu               sync.Mutex
	random           *rand.Rand
	failures, losses int
	struggling       []<-chan struct{} // closed when a stage with mostSetbacks has ended
}

// New returns a monkey that fails one in failEvery polls and drops one in loseEvery fetched
// outputs. The seed fixes its choices, but not which of the tasks that run side by side meets each.
func New(seed uint64, failEvery, loseEvery int) *Monkey {
	return &Monkey{failEvery: failEvery, loseEvery: loseEvery, random: rand.New(rand.NewPCG(seed, 0))}
}

// Fail implements dagscheduler.Chaos.
func (m *Monkey) Fail(task *dagscheduler.Task) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if task.Setbacks() >= mostSetbacks && !slices.Contains(m.struggling, task.Context().Done()) {
		m.struggling = append(m.struggling, task.Context().Done())
	}
	if !m.strikes(task, m.failEvery) {
		return nil
	}
	m.failures++
	return fmt.Errorf("chaos: %w", dagscheduler.ErrTransient)
}

// Lose implements dagscheduler.Chaos. A loss sets back all who read the output, whichever task
// it strikes, so there is none while any stage has had its share of setbacks.
func (m *Monkey) Lose(task *dagscheduler.Task) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.struggling = slices.DeleteFunc(m.struggling, isClosed); len(m.struggling) > 0 || !m.strikes(task, m.loseEvery) {
		return false
	}
	m.losses++
	return true
}

func (m *Monkey) strikes(task *dagscheduler.Task, every int) bool {
	return task.CanRetry() && task.Setbacks() < mostSetbacks && m.random.IntN(every) == 0
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Harm is how many tasks it has failed, and how many outputs it has dropped.
func (m *Monkey) Harm() (failures, losses int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.failures, m.losses
}
