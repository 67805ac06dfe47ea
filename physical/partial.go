package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

const (
	// partialGroups is how many groups a map task holds before it hands them on, so that its
	// table stays in cache.
	partialGroups = 1 << 16
	// A table that has met fewer than this many rows per 4 groups by then does not pay.
	rowsPerFourGroups = 5
)

// partial is the part of an aggregate that runs before its exchange. It emits keys and states.
type partial struct {
	*Query
	node         *logical.Aggregate
	inputs       []*expr.Expr // the keys, then each call's
	positions    []int        // of the keys in a batch; negative for a computed one
	values       []float64    // how many distinct ones each key is thought to have
	expectedRows int          // per task
}

func (q *Query) partialAggregate(n *logical.Aggregate, in stream, inputs []*expr.Expr) stream {
	p, cols := &partial{Query: q, node: n, inputs: inputs}, slices.Clone(n.KeyCols)
	for _, c := range n.Calls {
		for _, t := range c.Func.State {
			cols = append(cols, q.plan.NewColumn(c.Col.Name, t))
		}
	}
	for _, key := range n.Keys {
		p.expectedRows = int(min(q.estimates.Rows(n.Input), 1<<40)) / q.Threads
		p.positions, p.values = append(p.positions, slices.IndexFunc(in.cols, key.Equal)), append(p.values, q.estimates.Column(key).Values)
	}
	return q.then(in, step{describeAggregate("Partial aggregate", n), cols, inputs, func(task *dagscheduler.Task, push columnar.Consumer) operator {
		t := &partialTask{
			partial: p, task: task, push: polling(task, push),
			evaluator: q.evaluator(task, in.cols, inputs), keyCols: make([]columnar.Column, len(n.Keys)),
		}
		return operator{consume: t.consume, finish: t.flush}
	}})
}

type partialTask struct {
	*partial
	task      *dagscheduler.Task
	push      columnar.Consumer
	evaluator *expr.Evaluator

	keys      *rowKeys
	groups    *aggregator // nil before the first batch
	rows      int         // since the last flush
	stepAside bool

	keyCols []columnar.Column
	vectors []*columnar.Vector
}

func (t *partialTask) start(keyCols []columnar.Column) {
	t.keys = newRowKeys(t.task.Mem, keyCols, t.values)
	t.groups = t.newAggregator(t.task, t.keys.types(typesOf(t.node.Keys)), t.node.Calls, t.expectedRows, func(b *columnar.Batch) error {
		return t.push(t.keys.expand(b))
	})
}

func (t *partialTask) flush() error {
	t.rows = 0
	if t.groups == nil {
		return nil
	}
	return t.groups.emitStates()
}

func (t *partialTask) consume(b *columnar.Batch) error {
	if err := t.evaluate(b); err != nil {
		return err
	}
	a := t.groups
	if t.stepAside {
		return a.passOn(t.vectors, b.Len)
	}
	if err := a.update(t.vectors, b.Len); err != nil {
		return err
	}
	t.rows += b.Len
	if a.count() < t.scaled(partialGroups) || a.groups == nil || a.groups.IsDirect() {
		return nil
	}
	t.stepAside = 4*t.rows < rowsPerFourGroups*a.count()
	return t.flush()
}

// evaluate leaves the reduced keys and the calls' inputs in t.vectors.
func (t *partialTask) evaluate(b *columnar.Batch) (err error) {
	for key, at := range t.positions {
		if at >= 0 {
			t.keyCols[key] = b.Cols[at]
		}
	}
	if t.groups == nil {
		t.start(t.keyCols)
	} else if !t.keys.fits(t.keyCols) {
		if err := t.flush(); err != nil {
			return err
		}
		t.start(make([]columnar.Column, len(t.keyCols)))
	}
	t.evaluator.Load(b)
	t.vectors, err = t.keys.reduce(t.vectors[:0], t.keyCols, t.evaluator.Eval)
	for i := len(t.positions); i < len(t.inputs) && err == nil; i++ {
		var v *columnar.Vector
		v, err = t.evaluator.Eval(i)
		t.vectors = append(t.vectors, v)
	}
	return err
}
