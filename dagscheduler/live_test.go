package dagscheduler

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// live is a scheduler with its loop and goroutines.
type live struct {
	*Scheduler
	ledger
}

// inBubble runs a test on a clock of its own. There synctest.Wait returns when every goroutine
// is blocked, and a deadlock fails the test, so nothing depends on timing.
func inBubble(t *testing.T, threads int, test func(*testing.T, *live)) {
	synctest.Test(t, func(t *testing.T) {
		s := &live{Scheduler: New(threads, &columnar.Pool{})}
		defer func() {
			s.Close()
			s.audit(t, s.Scheduler)
			equal(t, "bytes in use", s.pool.InUse(), 0)
			s.pool.Trim()
		}()
		test(t, s)
	})
}

func (s *live) group() *Group { return s.NewGroup(context.Background()) }

// each runs a job whose tasks may be retried.
func each(g *Group, partitions int, work func(*Task) error) *Waiter {
	r := empty(partitions)
	return Submit(g, r, r.All(), func(task *Task) (int, error) {
		columnar.Alloc[byte](task.Mem, 4096)
		return 0, work(task)
	}, func(int, int) error { return nil })
}

// turn uses up a time slice and polls.
func turn(task *Task) error {
	time.Sleep(timeSlice)
	return task.Poll()
}

func spin(task *Task) (err error) {
	for err == nil {
		err = turn(task)
	}
	return err
}

// counting has so many numbers in each partition, which together count from zero.
func counting(partitions, each int, pushed *atomic.Int64) *RDD[int] {
	return NewRDD(named("counting"), partitions, func(_ *Task, p int, push func(int) error) error {
		for i := range each {
			pushed.Add(1)
			if err := push(p*each + i); err != nil {
				return err
			}
		}
		return nil
	})
}

func readAll(s *Stream[int]) (values []int, err error) {
	defer s.Close()
	for {
		v, err := s.Next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return values, err
		}
		values = append(values, v)
	}
}

func TestRetries(t *testing.T) {
	fileError := sqlerr.Errorf(sqlerr.File, sqlerr.NoPos, "cannot read: %w", syscall.EIO)
	for name, c := range map[string]struct {
		err             error
		failures, tries int
		want            error
	}{
		"transient":        {errFlaky, maxTaskTries - 1, maxTaskTries, nil},
		"I/O":              {fileError, 1, 2, nil},
		"beyond the limit": {errFlaky, maxTaskTries, maxTaskTries, errFlaky},
		"SQL error":        {errQuery, 1, 1, errQuery},
		"missing file":     {syscall.ENOENT, 1, 1, syscall.ENOENT},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, 2, func(t *testing.T, s *live) {
				g, tries := s.group(), 0
				is(t, each(g, 1, func(task *Task) error {
					equal(t, "setbacks", task.Setbacks(), tries)
					if tries++; tries <= c.failures {
						return c.err
					}
					return nil
				}).Wait(), c.want)
				equal(t, "tries", tries, c.tries)
				equal(t, "reported retries", g.Stages()[0].Retries, c.tries-1)
			})
		})
	}
}

func TestWhatHasLeftATaskIsNotRepeated(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, s *live) {
		tries := 0
		flaky := NewRDD(named("flaky"), 1, func(_ *Task, _ int, push func(int) error) error {
			tries++
			return errors.Join(push(1), errFlaky)
		})
		_, err := readAll(stream(s.group(), flaky))
		is(t, err, errFlaky)
		is(t, ForEach(s.group(), flaky, func(task *Task) error {
			_, err := compute(task, flaky)
			return err
		}).Wait(), errFlaky)
		is(t, s.shuffle(flaky.With(Irreplaceable)).Submit(s.group(), nil).Wait(), errFlaky)
		equal(t, "tries", tries, 3)
	})
}

func TestPanics(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		for text, work := range map[string]func(*Task) error{
			"in a task":           func(*Task) error { panic("in a task") },
			"in a fork":           func(task *Task) error { return task.Fork(2, func(*Task) error { panic("in a fork") }) },
			"deferred":            func(task *Task) error { task.Defer(func() { panic("deferred") }); return task.Poll() },
			"ended its goroutine": func(*Task) error { runtime.Goexit(); return nil },
		} {
			failsWith(t, each(s.group(), 3, work).Wait(), text)
		}
		r := empty(3)
		failsWith(t, Submit(s.group(), r, r.All(), func(*Task) (int, error) { return 0, nil },
			func(int, int) error { panic("in a handler") }).Wait(), "in a handler")

		var log strings.Builder
		defer slog.SetDefault(slog.Default())
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		stop := s.Listen(func(Event) { panic("in a listener") })
		is(t, visit(s.group(), empty(1)), nil)
		stop()
		equal(t, "logged panics", strings.Count(log.String(), "in a listener"), 6)
	})
}

func TestHandlerHasOneResultAtATime(t *testing.T) {
	inBubble(t, 4, func(t *testing.T, s *live) {
		var got []int // unguarded, for the race detector to judge
		is(t, Submit(s.group(), empty(100), []int{70, 3, 99, 0, 41}, func(task *Task) (int, error) { return -task.Partition, nil },
			func(partition, result int) error {
				equal(t, "result", result, -partition)
				got = append(got, partition)
				return nil
			}).Wait(), nil)
		slices.Sort(got)
		same(t, "partitions", got, 0, 3, 41, 70, 99)
	})
}

func TestStreamKeepsOrder(t *testing.T) {
	for _, threads := range []int{1, 4} {
		inBubble(t, threads, func(t *testing.T, s *live) {
			for _, size := range [][2]int{{0, 0}, {9, 0}, {50, 1}, {20, 3 * queueDepth}} {
				got, err := readAll(stream(s.group(), counting(size[0], size[1], new(atomic.Int64))))
				is(t, err, nil)
				same(t, "elements", got, empty(size[0]*size[1]).All()...)
			}
		})
	}
}

func TestStreamHoldsTasksBackAndCloses(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, s *live) {
		var pushed atomic.Int64
		long := stream(s.group(), counting(100, 1000, &pushed))
		synctest.Wait()
		equal(t, "pushed with full queues", pushed.Swap(0), 3*(queueDepth+1))
		_, err := long.Next()
		is(t, err, nil)
		synctest.Wait()
		equal(t, "pushed after one is read", pushed.Swap(0), 1)
		long.Close()
		long.Close()
		_, err = readAll(long)
		is(t, err, context.Canceled)
		for range 20 {
			_, err = long.Next()
			is(t, err, context.Canceled)
		}

		wide := stream(s.group(), counting(100, 1, &pushed))
		defer wide.Close()
		synctest.Wait()
		equal(t, "partitions computed ahead", pushed.Load(), 3)
	})
}

func TestUnreadStreamsBlockNobody(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		numbers, unread := counting(10, 100, new(atomic.Int64)), make([]*Stream[int], 16)
		for i := range unread {
			unread[i] = stream(s.group(), numbers)
		}
		synctest.Wait()
		is(t, visit(s.group(), empty(10)), nil)
		for _, open := range slices.Backward(unread) {
			got, err := readAll(open)
			is(t, err, nil)
			equal(t, "elements", len(got), 1000)
		}
	})
}

func TestGroupsTakeTurns(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		var turns []byte
		take := func(name byte, count int) func(*Task) error {
			return func(task *Task) (err error) {
				for i := 0; i < count && err == nil; i++ {
					turns = append(turns, name)
					err = turn(task)
				}
				return err
			}
		}
		large := each(s.group(), 20, take('L', 5))
		synctest.Wait()
		medium, small := each(s.group(), 1, take('M', 6)), each(s.group(), 1, take('S', 3))
		is(t, errors.Join(large.Wait(), medium.Wait(), small.Wait()), nil)
		equal(t, "first turns", string(turns[:10]), "LMSLMSLMSL")
		equal(t, "turns of the medium job among the first 15", strings.Count(string(turns[:15]), "M"), 6)
	})
}

// gauge counts the tasks that run at once.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}

func (g *gauge) takePeak() (peak int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	peak, g.peak = g.peak, g.now
	return peak
}

func (g *gauge) work(task *Task) error {
	g.add(1)
	time.Sleep(timeSlice)
	g.add(-1)
	return task.Poll()
}

func TestNoMoreTasksRunThanThreads(t *testing.T) {
	inBubble(t, 3, func(t *testing.T, s *live) {
		var running gauge
		var jobs []*Waiter
		for range 4 {
			jobs = append(jobs, each(s.group(), 10, func(task *Task) error {
				ready := make(chan struct{})
				time.AfterFunc(3*timeSlice, func() { close(ready) })
				return errors.Join(running.work(task), task.Fork(5, running.work), running.work(task), task.Await(ready), running.work(task))
			}))
		}
		for _, w := range jobs {
			is(t, w.Wait(), nil)
		}
		equal(t, "peak", running.takePeak(), 3)
	})
}

func TestSetThreads(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, s *live) {
		var running gauge
		w := each(s.group(), 50, func(task *Task) (err error) {
			for err == nil {
				err = running.work(task)
			}
			return err
		})
		for _, threads := range []int{2, 7, 3, -1, 12} {
			s.SetThreads(threads)
			time.Sleep(5 * timeSlice / 2)
			running.takePeak()
			time.Sleep(5 * timeSlice)
			equal(t, "threads", s.Threads(), max(threads, 1))
			equal(t, "peak", running.takePeak(), s.Threads())
		}
		w.Cancel()
		is(t, w.Wait(), context.Canceled)
	})
}

func TestFork(t *testing.T) {
	inBubble(t, 3, func(t *testing.T, s *live) {
		g := s.group()
		g.Traced = true
		is(t, each(g, 1, func(task *Task) error {
			var all sync.WaitGroup
			all.Add(3)
			err := task.Fork(3, func(child *Task) error {
				columnar.Alloc[byte](child.Mem, 4096)
				all.Done()
				all.Wait() // so they run side by side, the parent's slot included
				time.Sleep(time.Duration(child.Partition) * time.Second)
				return nil
			})
			equal(t, "busy", task.Busy(), 3*time.Second)
			return err
		}).Wait(), nil)
		equal(t, "spans", len(g.Stages()[0].Trace[0].Spans), 5)
		is(t, each(g, 1, func(task *Task) error {
			return task.Fork(9, func(child *Task) error { return map[int]error{4: errQuery}[child.Partition] })
		}).Wait(), errQuery)
	})
}

func TestAwaitGivesUpTheSlot(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		ready := make(chan struct{})
		is(t, each(s.group(), 2, func(task *Task) error {
			if task.Partition == 1 {
				close(ready)
			}
			return task.Await(ready)
		}).Wait(), nil)
	})
}

func TestIndependentStagesRunSideBySide(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, s *live) {
		var both sync.WaitGroup
		both.Add(2)
		meet := func() Dependency {
			return s.shuffle(NewRDD(named("meet"), 1, func(*Task, int, func(int) error) error {
				both.Done()
				both.Wait()
				return nil
			}))
		}
		is(t, visit(s.group(), empty(1, meet(), meet())), nil)
	})
}

func TestCancellationInEachState(t *testing.T) {
	states := map[string]func(*live, *Group) *Waiter{
		"running":  func(_ *live, g *Group) *Waiter { return each(g, 9, spin) },
		"awaiting": func(_ *live, g *Group) *Waiter { return each(g, 9, func(task *Task) error { return task.Await(nil) }) },
		"forked": func(_ *live, g *Group) *Waiter {
			return each(g, 9, func(task *Task) error { return task.Fork(3, spin) })
		},
		"unread":              func(_ *live, g *Group) *Waiter { return stream(g, counting(9, 99, new(atomic.Int64))).waiter },
		"ahead of its reader": func(_ *live, g *Group) *Waiter { return stream(g, empty(9)).waiter },
		"queued for a slot": func(s *live, g *Group) *Waiter {
			each(s.group(), 1, func(task *Task) error { <-task.Context().Done(); return nil })
			return each(g, 9, func(*Task) error { return errQuery })
		},
		"waiting for a parent": func(s *live, g *Group) *Waiter {
			endless := NewRDD(named("endless"), 9, func(task *Task, p int, _ func(int) error) error {
				if p < 2 {
					return nil
				}
				return spin(task)
			})
			return ForEach(g, empty(1, s.shuffle(endless)), nil)
		},
	}
	for state, start := range states {
		for _, how := range []string{"context", "waiter", "close"} {
			t.Run(state+" by "+how, func(t *testing.T) {
				inBubble(t, 1, func(t *testing.T, s *live) {
					ctx, cancel := context.WithCancel(context.Background())
					defer cancel()
					w := start(s, s.NewGroup(ctx))
					time.Sleep(10 * timeSlice)
					map[string]func(){"context": cancel, "waiter": w.Cancel, "close": s.Close}[how]()
					var err *sqlerr.Error
					if !errors.As(w.Wait(), &err) || err.Kind != sqlerr.Cancelled {
						t.Errorf("got %v", w.Wait())
					}
				})
			})
		}
	}
}

func TestCancellationBeforeAndAfter(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		ctx, cancel := context.WithCancel(context.Background())
		g := s.NewGroup(ctx)
		finished := each(g, 1, turn)
		is(t, finished.Wait(), nil)
		finished.Cancel()
		cancel()
		is(t, visit(g, empty(1)), context.Canceled)
		is(t, g.Err(), context.Canceled)
		is(t, finished.Wait(), nil)
		s.Close()
		is(t, visit(s.group(), empty(1)), errClosed)
		s.Listen(nil)()
	})
}

func TestListenerHearsInOrder(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, s *live) {
		var heard []string
		stop := s.Listen(func(e Event) { heard = append(heard, e.Kind.String()) })
		is(t, visit(s.group(), empty(1, s.shuffle(empty(1)))), nil)
		stop()
		is(t, visit(s.group(), empty(1)), nil)
		stop()
		stage := "stage started, task started, task ended, stage ended, "
		equal(t, "events", strings.Join(heard, ", "), "job started, "+stage+stage+"job ended")
	})
}

func TestSlowListenerMissesEvents(t *testing.T) {
	for _, catchesUp := range []bool{false, true} {
		inBubble(t, 2, func(t *testing.T, s *live) {
			var heard []Event
			gate := make(chan struct{})
			stop := s.Listen(func(e Event) {
				<-gate
				heard = append(heard, e)
			})
			is(t, visit(s.group(), empty(0)), nil)
			synctest.Wait() // it has taken the first of two events
			is(t, visit(s.group(), empty(listenerBacklog/2+100)), nil)
			close(gate)
			want := 1 + listenerBacklog + 1
			if synctest.Wait(); catchesUp {
				is(t, visit(s.group(), empty(0)), nil)
				want += 2
			}
			stop()
			equal(t, "events", len(heard), want)
			equal(t, "kind", heard[1+listenerBacklog].Kind, EventsDropped)
			equal(t, "dropped", heard[1+listenerBacklog].Dropped, 2*100+4+1)
		})
	}
}

func TestDescriptionAndDuration(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, s *live) {
		g := s.group()
		if site := each(g, 0, nil).Description(); !strings.Contains(site, "live_test.go:") {
			t.Errorf("call site %q", site)
		}
		var ended Event
		stop := s.Listen(func(e Event) { ended = e })
		g.Description = "SELECT 1"
		w := each(g, 3, turn)
		equal(t, "description", w.Description(), "SELECT 1")
		equal(t, "duration", w.Duration(), 3*timeSlice)
		stop()
		equal(t, "event", ended, Event{Kind: JobEnded, Time: ended.Time, Job: 2, Description: "SELECT 1", Duration: 3 * timeSlice})
	})
}
