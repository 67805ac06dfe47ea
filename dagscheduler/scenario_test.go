package dagscheduler

import "testing"

// The numbered scenarios here and in recovery_test.go follow those by which Spark tests its scheduler.

func TestScenario01EmptyJob(t *testing.T) {
	p := newPlay(t)
	g := p.group("before")
	w := Submit[int, int](g, rdd("out", 2, p.mapped("map", 2)), nil, nil, nil)
	g.Description = "after"
	p.drain()
	p.succeeded(&action{Waiter: w})
	equal(t, "events", len(p.events), 2)
	for i, kind := range []EventKind{JobStarted, JobEnded} {
		equal(t, "kind", p.events[i].Kind, kind)
		equal(t, "description", p.events[i].Description, "before")
	}
}

func TestScenario02NarrowChainIsOneStage(t *testing.T) {
	p := newPlay(t)
	job := p.submit("job", rdd("out", 2, rdd("middle", 2, rdd("source", 2))))
	p.expect("out0 out1")
	p.run("out1 out0")
	p.succeeded(job, 1, 0)
	equal(t, "stages", p.count(StageStarted), 1)
}

func TestScenario03ReaderWaitsForEveryOutput(t *testing.T) {
	p := newPlay(t)
	job := p.submit("job", rdd("out", 1, p.mapped("map", 2)))
	p.expect("map0 map1")
	p.run("map1")
	p.expect("")
	p.run("map0")
	p.step("out0")
	p.succeeded(job, 0)
	same(t, "stages", p.stages(StageStarted, false), 1, 2)
}

func TestScenario04ShuffleByTwoRoutes(t *testing.T) {
	p := newPlay(t)
	a := p.mapped("a", 1)
	b, c := p.mapped("b", 1, a), p.mapped("c", 1, rdd("left", 1, a), rdd("right", 1, a))
	out := rdd("out", 1, b, rdd("narrow", 1, c, b))
	job := p.submit("job", out)
	p.step("a0", "b0 c0", "out0")
	p.succeeded(job, 0)
	same(t, "stages", p.stages(StageStarted, false), 1, 2, 3, 4)
	plans := Describe(p.group(""), out)
	same(t, "parents of c", plans[2].Parents, 0)
	same(t, "parents of the result", plans[3].Parents, 1, 2)
}

func TestScenario05SelfCombinationIsWalkedOnce(t *testing.T) {
	const levels = 30
	p, visits := newPlay(t), 0
	count := func() bool {
		if visits++; visits > 20*levels {
			panic("the walk is not linear")
		}
		return false
	}
	narrow, wide := rdd("narrow", 1), p.mapped("wide", 1)
	for range levels {
		narrow = rdd("narrow", 1, narrow, rdd("twin", 1, narrow)).CachedWhen(count)
		wide = p.shuffle(rdd("wide", 1, wide, rdd("twin", 1, wide)).CachedWhen(count))
	}
	out := rdd("out", 1, narrow, wide)
	job := p.submit("job", out)
	for range levels + 1 {
		p.step("wide0")
	}
	p.step("out0")
	p.succeeded(job, 0)
	equal(t, "stages", len(Describe(p.group(""), out)), levels+2)
}

func TestScenario06CacheCutsLineage(t *testing.T) {
	p, cached := newPlay(t), true
	out := rdd("out", 1, p.mapped("upper", 1, rdd("cache", 1, p.mapped("lower", 1)).CachedWhen(func() bool { return cached })))
	job := p.submit("job", out)
	p.step("upper0", "out0")
	p.succeeded(job, 0)

	cached = false
	p.shuffles[1].Release()
	job = p.submit("after eviction", out)
	p.step("lower0", "upper0", "out0")
	p.succeeded(job, 0)
}

func TestScenario07FailedMapStage(t *testing.T) {
	p := newPlay(t)
	job := p.submit("job", rdd("out", 1, p.mapped("map", 2)))
	p.expect("map0 map1")
	p.fail("map0", errQuery)
	p.fail("map1", errFlaky)
	equal(t, "first error, unwrapped", p.outcome(job), errQuery)
	same(t, "failed stages", p.stages(StageEnded, true), 1)
}

func TestScenario08Cancel(t *testing.T) {
	p := newPlay(t)
	job := p.submit("job", rdd("out", 2))
	p.expect("out0 out1")
	p.cancel(job)
	p.cancel(job)
	p.stop("out0")
	equal(t, "settled while a task runs", hasSettled(job.Waiter), false)
	p.stop("out1")
	p.failed(job, "cancelled")
	same(t, "failed stages", p.stages(StageEnded, true), 1)
}

func TestScenario09SharedStageFails(t *testing.T) {
	p := newPlay(t)
	shared := p.mapped("shared", 1)
	first := p.submit("first", rdd("first", 1, shared))
	second := p.submit("second", rdd("second", 1, shared, p.mapped("private", 1)))
	p.expect("shared0 private0")
	p.fail("shared0", errQuery)
	p.stop("private0")
	equal(t, "first", p.outcome(first), errQuery)
	equal(t, "second", p.outcome(second), errQuery)
	same(t, "failed stages", p.stages(StageEnded, true), 1, 3)
}

func TestScenario10FirstSharingJobIsCancelled(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	upper := p.mapped("upper", 2, lower)
	first, second := p.submit("first", rdd("first", 1, upper)), p.submit("second", rdd("second", 1, upper))
	p.step("lower0")
	p.expect("upper0 upper1")
	p.cancel(first)
	p.failed(first, "cancelled")
	equal(t, "the shared task's context", p.flying["upper0"].ctx.Err(), nil)
	p.run("upper0")
	since := len(p.events)
	lower.Drop(0)
	p.run("upper1")
	p.step("lower0", "upper1", "second0")
	p.succeeded(second, 0)
	for _, e := range p.events[since:] {
		if e.Kind == StageStarted || e.Kind == TaskStarted {
			equal(t, "on whose behalf", e.Description, "second")
		}
	}
}

func TestScenario20DuplicateResult(t *testing.T) {
	p := newPlay(t)
	dep := p.mapped("map", 2)
	job := p.submit("job", rdd("out", 2, dep))
	p.expect("map0 map1")
	written := p.work("map0", nil)
	twin := p.newBlock(nil)
	p.report(written, &taskEnded{task: written.task, output: twin})
	equal(t, "releases of the duplicate", twin.releases.Load(), 1)
	p.run("map1")
	p.expect("out0 out1")
	result := p.work("out0", nil)
	p.report(result, result)
	equal(t, "settled", hasSettled(job.Waiter), false)
	p.run("out1")
	p.succeeded(job, 0, 1)
	for _, report := range job.job.group.Stages() {
		equal(t, "tasks done", report.Done, 2)
	}
}

func TestScenario21TasksOutliveTheirStage(t *testing.T) {
	p := newPlay(t)
	job := p.submit("job", rdd("out", 1, p.mapped("map", 3)))
	p.expect("map0 map1 map2")
	p.fail("map0", errQuery)
	equal(t, "live stages", len(p.s.mapStages), 0)
	p.run("map1")
	p.stop("map2")
	equal(t, "error", p.outcome(job), errQuery)
	same(t, "task ends", p.stages(TaskEnded, false), 1, 1, 1)
	equal(t, "releases of the late output", p.blocks[0].releases.Load(), 1)
}

type brittle struct{}

func (brittle) Release() { panic("no release") }

func TestScenario23CallersCodeFails(t *testing.T) {
	p := newPlay(t)
	out := rdd("out", 1)
	for _, handle := range []func(int, int) error{
		func(int, int) error { return errFlaky }, // which is not retried, as the result has gone out
		func(int, int) error { panic("reading") },
	} {
		w := Submit(p.group("handler"), out, out.All(), func(*Task) (int, error) { return 0, nil }, handle)
		p.drain()
		p.step("out0")
		p.failed(&action{Waiter: w}, "reading")
	}
	for _, partitions := range [][]int{{1}, {-1}, {0, 0}} {
		w := Submit[int, int](p.group("partitions"), out, partitions, nil, nil)
		w.Cancel()
		p.failed(&action{Waiter: w}, "partition")
	}

	job := p.submit("listing", out.CachedWhen(func() bool { panic("no listing") }))
	p.expect("out0")
	p.stop("out0")
	p.failed(job, "no listing")

	unnamed := p.mapped("map", 1)
	unnamed.label = func() string { panic("no label") }
	job = p.submit("label", rdd("out", 1, unnamed))
	p.step("map0")
	p.expect("out0")
	p.flying["out0"].delivered = true
	p.fail("out0", unnamed.Damaged(0))
	p.failed(job, "no label")

	job = p.submit("release", rdd("out", 1, p.mapped("map", 1)))
	p.expect("map0")
	failure := p.work("map0", errFlaky)
	failure.output = brittle{}
	p.report(failure)
	p.expect("map0")
	p.stop("map0")
	p.failed(job, "no release")

	job = p.submit("sound", out)
	p.step("out0")
	p.succeeded(job, 0)
}

func TestScenario24MapOnlyJob(t *testing.T) {
	p := newPlay(t)
	dep := p.mapped("map", 2)
	first := p.submitMap(dep)
	p.step("map0 map1")
	p.succeeded(first)
	outputs, unpin, err := dep.Pin()
	is(t, err, nil)
	for partition, output := range outputs {
		same(t, "output", output.values, partition)
	}
	unpin()
	p.succeeded(p.submitMap(dep))
	reader := p.submit("reader", rdd("out", 1, dep))
	p.step("out0")
	p.succeeded(reader, 0)
	same(t, "skipped stages", p.stages(StageSkipped, false), 2, 3)
}

func TestJobJoinsStageThatWaitsForWhatIsCachedSince(t *testing.T) {
	p, cached := newPlay(t), false
	upper := p.mapped("upper", 1, rdd("cache", 1, p.mapped("lower", 1)).CachedWhen(func() bool { return cached }))
	first := p.submitMap(upper)
	cached = true
	second := p.submitMap(upper)
	p.cancel(first)
	p.step("lower0", "upper0")
	p.succeeded(second)
}

func TestChildrenWakeOldestJobFirst(t *testing.T) {
	p := newPlay(t)
	shared := p.mapped("shared", 1)
	old := p.submit("old", rdd("old", 1, p.mapped("lower", 1), shared))
	young := p.submit("young", rdd("young", 1, shared))
	p.step("lower0 shared0", "old0 young0")
	p.succeeded(old, 0)
	p.succeeded(young, 0)
}

func TestDroppedStagePublishesNothing(t *testing.T) {
	p := newPlay(t)
	dep := p.mapped("map", 1)
	first := p.submitMap(dep)
	p.cancel(first)
	second := p.submitMap(dep)
	p.expect("map0 map0'")
	p.run("map0")
	p.failed(first, "cancelled")
	equal(t, "complete", dep.isComplete(), false)
	p.run("map0'")
	p.succeeded(second)
}

// The first job's caller may release the shuffles beneath a stage that it shared, since a
// task holds its own pins, and the last job to need the stage waits for the tasks of both.
func TestSharedTaskOutlivesItsFirstJob(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	upper := p.mapped("upper", 1, lower)
	first, second := p.submitMap(upper), p.submitMap(upper)
	p.step("lower0")
	p.expect("upper0")
	task := p.flying["upper0"]
	inputs, err := lower.Fetch(task)
	is(t, err, nil)
	p.cancel(first)
	p.failed(first, "cancelled")
	lower.Release()
	equal(t, "releases while it is read", inputs[0].releases.Load(), 0)
	p.cancel(second)
	equal(t, "settled while the task runs", hasSettled(second.Waiter), false)
	p.run("upper0")
	p.failed(second, "cancelled")
	equal(t, "releases", inputs[0].releases.Load(), 1)
}

func TestTasksLaunchAFewAhead(t *testing.T) {
	p := newPlay(t)
	p.s.SetThreads(1)
	job := p.submit("job", rdd("out", 4))
	p.step("out0 out1", "out2 out3")
	p.succeeded(job, 0, 1, 2, 3)
}

func TestCutLinkEndsLineage(t *testing.T) {
	p := newPlay(t)
	link := NewLink(rdd("saved", 1, p.mapped("map", 1)))
	out := rdd("out", 1, link)
	equal(t, "stages before", len(Describe(p.group(""), out)), 2)
	link.Cut()
	equal(t, "stages after", len(Describe(p.group(""), out)), 1)
	job := p.submit("job", out)
	p.step("out0")
	p.succeeded(job, 0)
}
