package main

import (
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"github.com/volleysql/volley/internal/chaos"
	volleyengine "github.com/volleysql/volley/internal/engine"
)

func openLoaded(t *testing.T, c volleyengine.Config, from source, files []string) *session {
	t.Helper()
	s := openSession(c)
	t.Cleanup(func() {
		if err := s.close(); err != nil {
			t.Error(err)
		}
	})
	for _, statement := range (config{Source: from, Files: files}).statements() {
		must(s.query(t.Context(), statement))(t)
	}
	return s
}

func TestChaosChangesNoAnswer(t *testing.T) {
	w := workloads["tpch"]
	files := must(w.files(t.Context(), t.TempDir(), 0.01))(t)
	duck, calm := openDuck(t, files), openLoaded(t, volleyengine.Config{}, memory, files)
	queries := must(w.queries(t.Context(), duck))(t)
	for seed := range 8 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			running := goleak.IgnoreCurrent()
			t.Cleanup(func() { goleak.VerifyNone(t, running) })
			// Rare failures strike late in a task, and frequent ones early.
			monkey := chaos.New(uint64(seed), 3+5*seed, 20-2*seed)
			c := volleyengine.Config{Threads: 2 + seed%3, Partitions: 2 + seed%5, BatchRows: 256 << (seed % 4), Chaos: monkey}
			s := openLoaded(t, c, []source{memory, parquet}[seed%2], files)
			tables := s.db.MemoryInUse()
			failedInLoad, _ := monkey.Harm()
			for _, q := range queries {
				want := must(calm.query(t.Context(), q.text))(t)
				got, err := s.query(t.Context(), q.text)
				if err == nil {
					err = compareAnswers(got, want, func() ([]tie, error) { return findTies(t.Context(), duck, q.text, want) })
				}
				if held := s.db.MemoryInUse() - tables; err != nil || held != 0 {
					t.Errorf("query %v: %v, with %d bytes left in use", q, err, held)
				}
			}
			failures, losses := monkey.Harm()
			if t.Logf("%d tasks failed and %d outputs were lost", failures, losses); failures == failedInLoad || losses == 0 {
				t.Error("that does not test recovery")
			}
		})
	}
}
