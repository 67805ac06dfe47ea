package dagscheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/volleysql/volley/internal/sqlerr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	errQuery = sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "division by zero")
	errFlaky = fmt.Errorf("reading: %w", ErrTransient)
)

// block is a map task's output that counts its releases.
type block struct {
	values   []int
	releases atomic.Int32
}

func (b *block) Release() { b.releases.Add(1) }

// ledger makes shuffles and blocks, and accounts for them at the end.
type ledger struct {
	mu       sync.Mutex
	blocks   []*block
	shuffles []*Shuffle[*block]
}

func (l *ledger) newBlock(values []int) *block {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.blocks = append(l.blocks, &block{values: values})
	return l.blocks[len(l.blocks)-1]
}

// shuffle keeps each partition of parent as a block.
func (l *ledger) shuffle(parent *RDD[int]) *Shuffle[*block] {
	dep := NewShuffle(parent.label, parent, func(task *Task) (*block, error) {
		values, err := compute(task, parent)
		if err != nil {
			return nil, err
		}
		return l.newBlock(values), nil
	})
	l.shuffles = append(l.shuffles, dep)
	return dep
}

func compute(task *Task, rdd *RDD[int]) (values []int, err error) {
	err = rdd.Compute(task, task.Partition, func(v int) error {
		values = append(values, v)
		return nil
	})
	return values, err
}

// audit checks a scheduler whose loop does not run: it keeps nothing, and each block is freed once.
func (l *ledger) audit(t *testing.T, s *Scheduler) {
	t.Helper()
	if len(s.jobs)+len(s.mapStages)+len(s.inbox.items)+len(s.slots.queues)+s.slots.held > 0 {
		t.Errorf("left over: %d jobs, %d stages, %d messages, %d queues, %d slots",
			len(s.jobs), len(s.mapStages), len(s.inbox.items), len(s.slots.queues), s.slots.held)
	}
	for _, dep := range l.shuffles {
		dep.Release()
	}
	for i, b := range l.blocks {
		if n := b.releases.Load(); n != 1 {
			t.Errorf("output %d was released %d times", i, n)
		}
	}
}

// play is a scheduler without its loop or any goroutine. The test feeds it messages, and plays
// the part of the tasks, which are named by their RDD and partition, such as "map0".
type play struct {
	*testing.T
	ledger
	s        *Scheduler
	launched []string // since the last expect
	flying   map[string]*Task
	listener *listener
	events   []Event
}

func newPlay(t *testing.T) *play {
	p := &play{T: t, s: newScheduler(8, nil), flying: map[string]*Task{}, listener: &listener{events: make(chan Event, listenerBacklog)}}
	p.s.listeners = []*listener{p.listener}
	p.s.launch = func(task *Task) {
		name := fmt.Sprint(task.stage.rdd.label(), task.Partition)
		if p.flying[name] != nil {
			name += "'" // of a stage that succeeds a dropped one
		}
		p.launched, p.flying[name] = append(p.launched, name), task
	}
	t.Cleanup(func() {
		if len(p.launched)+len(p.flying) > 0 {
			t.Errorf("unexpected launches %v; still in flight %v", p.launched, p.flying)
		}
		equal(t, "stage ends", p.count(StageEnded), p.count(StageStarted))
		equal(t, "task ends", p.count(TaskEnded), p.count(TaskStarted))
		equal(t, "job ends", p.count(JobEnded), p.count(JobStarted))
		p.audit(t, p.s)
	})
	return p
}

// rdd's tasks fetch the shuffles among deps, and yield their partition's number.
func rdd(label string, partitions int, deps ...Dependency) *RDD[int] {
	return NewRDD(named(label), partitions, func(task *Task, p int, push func(int) error) error {
		for _, dep := range deps {
			if wide, ok := dep.(*Shuffle[*block]); ok {
				if _, err := wide.Fetch(task); err != nil {
					return err
				}
			}
		}
		return push(p)
	}, deps...)
}

func (p *play) mapped(label string, partitions int, deps ...Dependency) *Shuffle[*block] {
	return p.shuffle(rdd(label, partitions, deps...))
}

// drain does the event loop's work.
func (p *play) drain() {
	for inbox := p.s.inbox; len(inbox.items) > 0; {
		m := inbox.items[0]
		inbox.items = inbox.items[1:]
		m.handle(p.s)
	}
	for len(p.listener.events) > 0 {
		p.events = append(p.events, <-p.listener.events)
	}
}

func (p *play) group(description string) *Group {
	g := p.s.NewGroup(context.Background())
	g.Description = description
	return g
}

// action is a job and the results that its handler has had.
type action struct {
	*Waiter
	results []int
}

func (p *play) submit(description string, r *RDD[int]) *action {
	a := &action{}
	a.Waiter = Submit(p.group(description), r, r.All(), func(task *Task) ([]int, error) { return compute(task, r) },
		func(_ int, values []int) error {
			a.results = append(a.results, values...)
			return nil
		})
	p.drain()
	return a
}

func (p *play) submitMap(dep *Shuffle[*block]) *action {
	defer p.drain()
	return &action{Waiter: dep.Submit(p.group("map only"), nil)}
}

func (p *play) cancel(a *action) {
	a.Cancel()
	p.drain()
}

// expect checks which tasks have been launched since it was last called.
func (p *play) expect(names string) {
	p.Helper()
	if got := strings.Join(p.launched, " "); got != names {
		p.Fatalf("launched %q, want %q", got, names)
	}
	p.launched = nil
}

// work runs a task, or has it fail with err, and holds back its report.
func (p *play) work(name string, err error) *taskEnded {
	p.Helper()
	task := p.flying[name]
	if task == nil {
		p.Fatalf("%s is not in flight", name)
	}
	delete(p.flying, name)
	ended := &taskEnded{task: task, err: err}
	if err == nil {
		task.ctx = context.Background() // it is past its last Poll
		p.s.slots.request(&task.ticket, back)
		task.run(&ended.err, ended.work)
	}
	return ended
}

func (p *play) report(messages ...*taskEnded) {
	for _, m := range messages {
		p.s.post(m)
		p.drain()
	}
}

// run has tasks do their work, which fails if their input is missing, and report.
func (p *play) run(names string) {
	p.Helper()
	p.fail(names, nil)
}

func (p *play) fail(names string, err error) {
	p.Helper()
	for name := range strings.FieldsSeq(names) {
		p.report(p.work(name, err))
	}
}

// step expects these tasks and runs them.
func (p *play) step(names ...string) {
	p.Helper()
	for _, batch := range names {
		p.expect(batch)
		p.run(batch)
	}
}

// stop ends tasks that must have been cancelled.
func (p *play) stop(names string) {
	p.Helper()
	for name := range strings.FieldsSeq(names) {
		if task := p.flying[name]; task == nil || task.ctx.Err() == nil {
			p.Fatalf("%s has not been cancelled", name)
		}
	}
	p.fail(names, context.Canceled)
}

func hasSettled(w *Waiter) bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (p *play) outcome(a *action) error {
	p.Helper()
	if !hasSettled(a.Waiter) {
		p.Fatalf("job %q has not settled", a.Description())
	}
	return a.Wait()
}

func (p *play) succeeded(a *action, results ...int) {
	p.Helper()
	if err := p.outcome(a); err != nil || !slices.Equal(a.results, results) {
		p.Fatalf("got %v, %v; want %v", a.results, err, results)
	}
}

func (p *play) failed(a *action, text string) {
	p.Helper()
	failsWith(p.T, p.outcome(a), text)
}

func (p *play) count(kind EventKind) int { return len(p.stages(kind, false)) }

// stages lists the stage of each event of a kind, or of each that tells of a failure.
func (p *play) stages(kind EventKind, failures bool) (ids []int) {
	for _, e := range p.events {
		if e.Kind == kind && (!failures || e.Err != nil) {
			ids = append(ids, e.Stage)
		}
	}
	return ids
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func same[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func failsWith(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}
