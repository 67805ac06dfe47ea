package physical

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/physical/explain"
)

// Explain describes the query's stages, in place of Lineage. It builds the lineage from
// estimates and runs nothing or, with analyze, runs the query and shows what ran.
func (q *Query) Explain(analyze bool) (*explain.Plan, error) {
	q.notes, q.exchanges = map[dagscheduler.Dependency]*note{}, map[dagscheduler.Dependency]*exchange{}
	q.mode = planning
	if analyze {
		q.mode, q.group.Traced = analyzing, true
	}
	started := time.Now()
	rdd, err := q.Lineage()
	if err == nil && analyze {
		err = dagscheduler.ForEach(q.group, rdd, func(task *dagscheduler.Task) error {
			return rdd.Compute(task, task.Partition, func(*columnar.Batch) error { return nil })
		}).Wait()
	}
	if err != nil {
		return nil, err
	}
	plan := &explain.Plan{SQL: q.group.Description, Threads: q.Threads, Analyzed: analyze}
	if analyze {
		plan.Elapsed, plan.Skipped = time.Since(started), q.skipped
	}
	for _, stage := range dagscheduler.Describe(q.group, rdd) {
		plan.Stages = append(plan.Stages, q.describeStage(stage, started))
	}
	return plan, nil
}

// detailSeparator parts a label's title from its details. No name or literal has it, since it is not UTF-8.
const detailSeparator = "\xff"

// note is what EXPLAIN knows of an RDD beyond its label.
type note struct {
	explain.Operator
	mu   sync.Mutex
	runs map[int]measurement // by partition, so that a rerun does not count twice
}

type measurement struct {
	rows int64
	busy time.Duration // in the RDD and those that it reads from
}

// annotate changes what EXPLAIN says of an RDD. It does nothing in an ordinary run.
func (q *Query) annotate(rdd *RDD, change func(*explain.Operator)) *RDD {
	if n := q.notes[dagscheduler.Identity(rdd)]; n != nil {
		change(&n.Operator)
	}
	return rdd
}

// decided records a choice that was made from measured facts.
func (q *Query) decided(rdd *RDD, decision func() string) *RDD {
	return q.annotate(rdd, func(op *explain.Operator) {
		if text := decision(); text != "" && q.mode == analyzing {
			op.Decisions = append(op.Decisions, text)
		}
	})
}

func (q *Query) noteSkipped(stage func() string) {
	if q.mode == analyzing {
		q.skipped = append(q.skipped, stage())
	}
}

// measuring counts the rows that compute pushes, and the time that it takes to make them.
func (n *note) measuring(compute dagscheduler.Compute[*columnar.Batch]) dagscheduler.Compute[*columnar.Batch] {
	return func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		m := measurement{busy: -task.Busy()}
		err := compute(task, partition, func(b *columnar.Batch) error {
			m.rows, m.busy = m.rows+int64(b.Len), m.busy+task.Busy()
			defer func() { m.busy -= task.Busy() }()
			return push(b)
		})
		m.busy += task.Busy()
		if err == nil || errors.Is(err, errEnough) {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.runs[partition] = m
		}
		return err
	}
}

func (q *Query) describeStage(plan dagscheduler.StagePlan, started time.Time) explain.Stage {
	stage := explain.Stage{ID: plan.ID, Tasks: plan.Tasks, Parents: sortedSet(plan.Parents), Attempts: len(plan.Attempts)}
	stage.Root, _ = q.describeStep(plan.Pipeline)
	if e := q.exchanges[plan.Shuffle]; e != nil {
		if stage.Exchange = (&explain.Exchange{Label: plan.Exchange}); q.mode == analyzing {
			stage.Exchange.Rows, stage.Exchange.Bytes = int64(e.rows), e.bytes
		}
	}
	for i, attempt := range plan.Attempts {
		if i == 0 {
			stage.Start = attempt.Started.Sub(started)
		}
		stage.End, stage.Retries = attempt.Started.Sub(started)+attempt.Elapsed, stage.Retries+attempt.Retries
		for _, task := range attempt.Trace {
			run := explain.Run{Partition: task.Partition, Failed: task.Failed}
			for _, span := range task.Spans {
				run.Spans = append(run.Spans, explain.Span{Worker: span.Worker, Start: span.Start.Sub(started), End: span.End.Sub(started)})
			}
			stage.Runs = append(stage.Runs, run)
		}
	}
	var busy time.Duration
	for _, run := range stage.Runs {
		for _, span := range run.Spans {
			stage.Start, stage.End, busy = min(stage.Start, span.Start), max(stage.End, span.End), busy+span.End-span.Start
		}
	}
	if e := q.exchanges[plan.Shuffle]; e != nil && e.builds { // its one operator pushes nothing, and is the whole task
		stage.Root.Rows, stage.Root.Time = stage.Exchange.Rows, busy
	}
	return stage
}

// describeStep also returns the time in the step and its inputs together.
func (q *Query) describeStep(step dagscheduler.Step) (op explain.Operator, busy time.Duration) {
	n := q.notes[step.RDD]
	op = n.Operator
	lines := strings.Split(step.Label, detailSeparator)
	op.Title, op.Details, op.Reads = lines[0], lines[1:], sortedSet(step.Reads)
	for _, m := range n.runs {
		op.Rows, busy = op.Rows+m.rows, busy+m.busy
	}
	op.Time = busy
	for _, input := range step.Inputs {
		described, inputBusy := q.describeStep(input)
		op.Inputs, op.Time = append(op.Inputs, described), max(op.Time-inputBusy, 0)
	}
	if step.Label == "" { // it only picks columns
		return op.Inputs[0], busy
	}
	return op, busy
}

func sortedSet(ids []int) []int { return slices.Compact(slices.Sorted(slices.Values(ids))) }

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// fixed is a label that needs no work.
func fixed(label string) func() string { return func() string { return label } }
