package dagscheduler

import "testing"

// started is a job whose two map tasks have run, and whose result tasks are in flight.
func (p *play) started(results string, partitions int) (*action, *Shuffle[*block]) {
	p.Helper()
	dep := p.mapped("map", 2)
	job := p.submit("job", rdd("out", partitions, dep))
	p.step("map0 map1")
	p.expect(results)
	return job, dep
}

func TestScenario11OnlyWhatIsLostReruns(t *testing.T) {
	p := newPlay(t)
	job, dep := p.started("out0 out1", 2)
	p.run("out0")
	p.fail("out1", dep.Damaged(1))
	p.step("map1", "out1")
	p.succeeded(job, 0, 1)
}

func TestScenario12ManyReportsOneRetry(t *testing.T) {
	p := newPlay(t)
	job, dep := p.started("out0 out1 out2 out3 out4", 5)
	dep.Drop(0)
	p.run("out0 out1 out2 out3 out4")
	p.step("map0", "out0 out1 out2 out3 out4")
	p.succeeded(job, 0, 1, 2, 3, 4)
	same(t, "failed attempts", p.stages(StageEnded, true), 2)
	same(t, "attempts", p.stages(StageStarted, false), 1, 2, 1, 2)
}

// loseInput has a reader's one task in flight lose its input, and be launched again, so many times.
func (p *play) loseInput(times int, dep *Shuffle[*block], writer, reader string) {
	p.Helper()
	for range times {
		p.fail(reader, dep.Damaged(0))
		p.step(writer)
		p.expect(reader)
	}
}

func TestScenario13FourFailuresAbort(t *testing.T) {
	p := newPlay(t)
	job, dep := p.started("out0", 1)
	p.loseInput(maxStageAttempts-1, dep, "map0", "out0")
	p.fail("out0", dep.Damaged(0))
	p.failed(job, "lost its input 4 times in a row")
	later := p.submit("later", rdd("out", 1, dep))
	p.step("map0", "out0")
	p.succeeded(later, 0)
}

func TestScenario14FailuresThatDoNotAddUp(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	upper := p.mapped("upper", 1, lower)
	job := p.submit("job", rdd("out", 1, upper))
	p.step("lower0")
	p.expect("upper0")
	p.loseInput(3, lower, "lower0", "upper0")
	p.run("upper0")
	p.expect("out0")
	p.loseInput(2, upper, "upper0", "out0") // in another stage
	p.fail("out0", upper.Damaged(0))
	p.expect("upper0")
	p.loseInput(3, lower, "lower0", "upper0") // after a success
	p.run("upper0")
	p.step("out0")
	p.succeeded(job, 0)
}

func TestScenario15ReportWhileProducerReruns(t *testing.T) {
	p := newPlay(t)
	job, dep := p.started("out0 out1", 2)
	p.fail("out0", dep.Damaged(0))
	p.expect("map0")
	p.fail("out1", dep.Damaged(1))
	p.expect("")
	p.run("map0")
	p.step("map1", "out0 out1")
	p.succeeded(job, 0, 1)
	same(t, "failed attempts", p.stages(StageEnded, true), 2)
}

func TestScenario16ReportAfterReaderRestarted(t *testing.T) {
	p := newPlay(t)
	job, dep := p.started("out0 out1", 2)
	dep.Drop(0)
	late := p.work("out1", nil)
	p.run("out0")
	p.step("map0")
	p.expect("out0")
	p.report(late)
	p.expect("out1") // in the attempt that runs
	p.run("out0 out1")
	p.succeeded(job, 0, 1)
	same(t, "attempts", p.stages(StageStarted, false), 1, 2, 1, 2)
}

func TestScenario17AttemptsAddUp(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	job := p.submit("job", rdd("out", 1, p.mapped("upper", 2, lower)))
	p.step("lower0")
	p.expect("upper0 upper1")
	straggler := p.work("upper1", nil)
	p.fail("upper0", lower.Damaged(0))
	p.step("lower0", "upper0", "")
	p.report(straggler)
	p.step("out0")
	p.succeeded(job, 0)
	retry := job.job.group.Stages()[3]
	equal(t, "progress of the retry", retry.Done, retry.Tasks)
}

func TestScenario18LossesAtTwoDepths(t *testing.T) {
	for cached, repairs := range map[bool][]string{false: {"lower1", "upper0"}, true: {"upper0"}} {
		p, atHand := newPlay(t), false
		lower := p.mapped("lower", 2)
		upper := p.mapped("upper", 2, rdd("cache", 2, lower).CachedWhen(func() bool { return atHand }))
		job := p.submit("job", rdd("out", 1, upper))
		p.step("lower0 lower1", "upper0 upper1")
		atHand = cached
		lower.Drop(1)
		upper.Drop(0)
		p.step("out0")
		p.step(repairs...)
		p.step("out0")
		p.succeeded(job, 0)
	}
}

func TestScenario19SkippedStageIsRevived(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	upper := p.mapped("upper", 2, lower)
	first := p.submitMap(upper)
	p.step("lower0", "upper0 upper1")
	p.succeeded(first)
	lower.Release()
	second := p.submit("second", rdd("out", 1, upper))
	upper.Drop(1)
	p.step("out0", "lower0", "upper1", "out0")
	p.succeeded(second, 0)
	equal(t, "skipped stages", p.count(StageSkipped), 0)
}

// A partition in flight is not launched twice, so a job can end before its repair only if it
// comes to do without it: here, because what it read has been cached meanwhile.
func TestScenario22FinishedJobCancelsRepair(t *testing.T) {
	p, cached := newPlay(t), false
	slow, quick := p.mapped("slow", 1), p.mapped("quick", 1)
	job := p.submit("job", rdd("out", 1, rdd("cache", 1, slow).CachedWhen(func() bool { return cached }), rdd("direct", 1, quick)))
	p.step("slow0 quick0")
	p.expect("out0")
	slow.Drop(0)
	p.fail("out0", quick.Damaged(0))
	p.expect("slow0 quick0")
	cached = true
	p.run("quick0")
	p.step("out0")
	p.stop("slow0")
	p.succeeded(job, 0)
}

// A failed task leaves a gap that no straggler fills, so here the retry has run out of tasks of
// its own when the last straggler reports.
func TestScenario25StragglersFillTheGaps(t *testing.T) {
	p := newPlay(t)
	lower := p.mapped("lower", 1)
	job := p.submitMap(p.mapped("upper", 2, lower))
	p.step("lower0")
	p.expect("upper0 upper1")
	straggler := p.work("upper1", nil)
	p.fail("upper0", lower.Damaged(0))
	p.step("lower0", "upper0")
	equal(t, "settled", hasSettled(job.Waiter), false)
	p.report(straggler)
	p.succeeded(job)
	same(t, "attempts", p.stages(StageStarted, false), 1, 2, 1, 2)
}

func TestScenario26UnrepeatableStage(t *testing.T) {
	start := func(t *testing.T, repeat Repeatability) (p *play, job *action, random, upper *Shuffle[*block]) {
		p = newPlay(t)
		random = p.shuffle(rdd("random", 2).With(repeat))
		upper = p.mapped("upper", 2, random)
		job = p.submit("job", rdd("out", 2, upper))
		p.step("random0 random1")
		return p, job, random, upper
	}
	t.Run("reruns whole with its descendants", func(t *testing.T) {
		p, job, random, upper := start(t, Unrepeatable)
		p.step("upper0 upper1")
		p.expect("out0 out1")
		random.Drop(0)
		p.fail("out0", upper.Damaged(1))
		p.step("random0 random1", "upper0 upper1")
		p.expect("out0")
		p.run("out1") // of the void attempt
		p.expect("out1")
		p.run("out0 out1")
		p.succeeded(job, 0, 1)
	})
	t.Run("voids a straggler's output", func(t *testing.T) {
		p, job, random, _ := start(t, Unrepeatable)
		p.expect("upper0 upper1")
		straggler := p.work("upper0", nil)
		p.fail("upper1", random.Damaged(1))
		p.report(straggler)
		p.step("random0 random1", "upper0 upper1", "out0 out1")
		p.succeeded(job, 0, 1)
	})
	t.Run("fails a job whose results went out", func(t *testing.T) {
		p, job, random, upper := start(t, Unrepeatable)
		p.step("upper0 upper1")
		p.expect("out0 out1")
		p.run("out0")
		random.Drop(0)
		p.fail("out1", upper.Damaged(1))
		p.failed(job, `"random" was lost, and cannot be repeated`)
	})
	t.Run("reruns in part if nothing has read it", func(t *testing.T) {
		p, job, random, _ := start(t, Unrepeatable)
		random.Drop(1)
		p.step("upper0 upper1", "random1", "upper0 upper1", "out0 out1")
		p.succeeded(job, 0, 1)
	})
	t.Run("voids what earlier jobs made of it", func(t *testing.T) {
		p, job, random, upper := start(t, Unrepeatable)
		p.step("upper0 upper1", "out0 out1")
		p.succeeded(job, 0, 1)
		bystander := p.submit("bystander", rdd("bystander", 1, upper))
		p.expect("bystander0")
		random.Drop(0)
		other := p.submitMap(random)
		p.step("random0 random1", "upper0 upper1")
		retry := p.events[len(p.events)-1]
		equal(t, "tasks of the retry, which waits for the void one", [2]int{retry.Attempt, retry.Tasks}, [2]int{2, 0})
		p.run("bystander0")
		p.step("bystander0")
		p.succeeded(other)
		p.succeeded(bystander, 0)
	})
	t.Run("never reruns if irreplaceable", func(t *testing.T) {
		p, job, random, _ := start(t, Irreplaceable)
		random.Drop(1)
		p.step("upper0 upper1")
		p.failed(job, "cannot be repeated")
	})
}
