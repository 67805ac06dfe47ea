package dagscheduler

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// gremlin fails tasks and drops outputs at random, but stays within what can be recovered from.
type gremlin struct {
	mu               sync.Mutex
	random           *rand.Rand
	failures, losses int // that it may still cause
	caused           *atomic.Int64
}

func (g *gremlin) strikes(budget *int, odds int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if *budget == 0 || g.random.IntN(odds) > 0 {
		return false
	}
	*budget--
	g.caused.Add(1)
	return true
}

func (g *gremlin) Fail(task *Task) error {
	if task.CanRetry() && task.Setbacks() < maxTaskTries-2 && g.strikes(&g.failures, 8) {
		return errFlaky
	}
	return nil
}

// Lose has a budget, because a loss also fails the tasks of other stages, whatever their setbacks.
func (g *gremlin) Lose(*Task) bool { return g.strikes(&g.losses, 20) }

// model is an RDD with the partitions that it must yield.
type model struct {
	rdd  *RDD[int]
	want [][]int
	dep  *Shuffle[*block]
}

// randomDAG makes RDDs that each read some earlier ones, through shuffles or narrowly.
func randomDAG(random *rand.Rand, l *ledger) (dag []model) {
	for id := range 2 + random.IntN(10) {
		var inputs []model
		var deps []Dependency
		for range min(id, random.IntN(4)) {
			in := dag[random.IntN(id)]
			if random.IntN(4) == 0 {
				in.dep, deps = nil, append(deps, in.rdd)
			} else {
				deps = append(deps, in.dep)
			}
			inputs = append(inputs, in)
		}
		dag = append(dag, newModel(id, 1+random.IntN(6), inputs, deps))
		dag[id].dep = l.shuffle(dag[id].rdd)
	}
	return dag
}

// newModel's elements are digests of all that their partition reads, so any slip shows.
func newModel(id, partitions int, inputs []model, deps []Dependency) model {
	digest := func(p int, read []int) []int {
		sum := id*100 + p
		for _, v := range read {
			sum = sum*31 + v
		}
		return []int{sum, sum + 1, sum + 2}
	}
	m := model{want: make([][]int, partitions)}
	for p := range partitions {
		var read []int
		for _, in := range inputs {
			if in.dep == nil {
				read = append(read, in.want[p%len(in.want)]...)
			} else {
				read = append(read, slices.Concat(in.want...)...)
			}
		}
		m.want[p] = digest(p, read)
	}
	m.rdd = NewRDD(named(fmt.Sprint("rdd", id)), partitions, func(task *Task, p int, push func(int) error) error {
		var read []int
		for _, in := range inputs {
			if err := in.read(task, p, &read); err != nil {
				return err
			}
		}
		for _, v := range digest(p, read) {
			if err := task.Poll(); err != nil {
				return err
			}
			if err := push(v); err != nil {
				return err
			}
		}
		return nil
	}, deps...)
	return m
}

func (m model) read(task *Task, p int, into *[]int) error {
	if m.dep == nil {
		return m.rdd.Compute(task, p%len(m.want), func(v int) error {
			*into = append(*into, v)
			return nil
		})
	}
	blocks, err := m.dep.Fetch(task)
	for _, b := range blocks {
		if *into = append(*into, b.values...); b.releases.Load() > 0 {
			return fmt.Errorf("an output of %v was released while it was read", m.dep)
		}
	}
	return err
}

// check runs one of the kinds of job over the model.
func (m model) check(t *testing.T, g *Group, kind int) {
	switch kind {
	case 0:
		got, err := readAll(stream(g, m.rdd))
		is(t, err, nil)
		same(t, "streamed", got, slices.Concat(m.want...)...)
	case 1:
		got := make([][]int, len(m.want))
		is(t, Submit(g, m.rdd, m.rdd.All(), func(task *Task) ([]int, error) { return compute(task, m.rdd) },
			func(p int, values []int) error {
				got[p] = append(got[p], values...)
				return nil
			}).Wait(), nil)
		same(t, "handled", slices.Concat(got...), slices.Concat(m.want...)...)
	case 2:
		is(t, m.dep.Submit(g, nil).Wait(), nil)
	default: // one that leaves the stages that it shares to the others
		w := m.dep.Submit(g, nil)
		w.Cancel()
		<-w.done
	}
}

func TestChaos(t *testing.T) {
	var caused atomic.Int64
	const seeds = 400
	for seed := range uint64(seeds) {
		random, l := rand.New(rand.NewPCG(seed, 0)), &ledger{}
		s, dag := New(1+random.IntN(4), nil), randomDAG(random, l)
		for round := range uint64(4) {
			chaos := &gremlin{random: rand.New(rand.NewPCG(seed, 1+round)), failures: 50, losses: maxStageAttempts - 1, caused: &caused}
			var jobs sync.WaitGroup
			for range 1 + random.IntN(5) {
				g, m, kind := s.NewGroup(context.Background()), dag[random.IntN(len(dag))], random.IntN(4)
				g.Chaos, g.Traced = chaos, kind == 1
				jobs.Go(func() { m.check(t, g, kind) })
			}
			jobs.Wait()
			if evicted := dag[random.IntN(len(dag))]; round%2 == 0 {
				evicted.dep.Release()
			}
		}
		s.Close()
		if l.audit(t, s); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	if caused.Load() < seeds {
		t.Errorf("only %d things went wrong", caused.Load())
	}
}
