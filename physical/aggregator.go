package physical

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// aggregator is one task's groups and their states. Its input vectors are the keys, then each
// call's inputs or states. Emitting the groups forgets them.
type aggregator struct {
	task      *dagscheduler.Task
	batchRows int
	push      columnar.Consumer
	keys      int
	groups    *hashtable.Groups // nil without keys
	calls     []*aggregateCall

	keyWindows []columnar.Scratch
	out        columnar.Batch
}

var zeros [columnar.BatchRows]int32

func (q *Query) newAggregator(task *dagscheduler.Task, keys []columnar.Type, calls []logical.AggregateCall, expectedRows int, push columnar.Consumer) *aggregator {
	a := &aggregator{task: task, batchRows: q.BatchRows, push: push, keys: len(keys), keyWindows: columnar.NewScratches(task.Mem, len(keys))}
	if a.keys > 0 {
		a.groups = hashtable.NewGroups(task.Mem, keys, expectedRows)
	}
	for i := range calls {
		a.calls = append(a.calls, newAggregateCall(task.Mem, &calls[i]))
	}
	return a
}

func (a *aggregator) count() int {
	if a.groups == nil {
		return 1
	}
	return a.groups.Len()
}

func (a *aggregator) assign(vectors []*columnar.Vector, rows int) aggregate.Groups {
	ids := zeros[:rows]
	if a.groups != nil {
		ids, _ = a.groups.Assign(vectors[:a.keys])
	}
	return aggregate.Groups{IDs: ids, Count: a.count()}
}

func (a *aggregator) update(vectors []*columnar.Vector, rows int) error {
	return a.updateCalls(a.assign(vectors, rows), vectors[a.keys:])
}

func (a *aggregator) updateCalls(groups aggregate.Groups, inputs []*columnar.Vector) error {
	for _, c := range a.calls {
		if err := c.update(groups, inputs[:c.width]); err != nil {
			return sqlerr.At(err, c.Pos)
		}
		inputs = inputs[c.width:]
	}
	return nil
}

func (a *aggregator) merge(vectors []*columnar.Vector, rows int) error {
	groups, states := a.assign(vectors, rows), vectors[a.keys:]
	for _, c := range a.calls {
		if err := c.state.Merge(groups, states[:len(c.Func.State)]); err != nil {
			return sqlerr.At(err, c.Pos)
		}
		states = states[len(c.Func.State):]
	}
	return nil
}

// passOn emits each row as a group of its own, without looking its key up.
func (a *aggregator) passOn(vectors []*columnar.Vector, rows int) error {
	defer a.reset()
	if err := a.updateCalls(aggregate.Groups{IDs: columnar.Sequence(0, rows), Count: rows}, vectors[a.keys:]); err != nil {
		return err
	}
	a.out.Cols = a.out.Cols[:0]
	for _, key := range vectors[:a.keys] {
		a.out.Cols = append(a.out.Cols, columnar.Column{Vec: key})
	}
	return a.pushCalls(0, rows, (*aggregateCall).export)
}

func (a *aggregator) emitStates() error { return a.emit((*aggregateCall).export) }

func (a *aggregator) emitResults() error {
	for _, c := range a.calls {
		if err := c.replay(a.count(), a.task.Poll); err != nil {
			return sqlerr.At(err, c.Pos)
		}
	}
	return a.emit((*aggregateCall).result)
}

type callWriter func(c *aggregateCall, from, n int) ([]columnar.Scratch, error)

func (a *aggregator) emit(write callWriter) error {
	defer a.reset()
	for _, c := range a.calls {
		c.state.Cover(a.count())
	}
	for from := 0; from < a.count(); from += a.batchRows {
		n := min(a.batchRows, a.count()-from)
		a.out.Cols = a.out.Cols[:0]
		for i := range a.keyWindows {
			a.out.Cols = append(a.out.Cols, columnar.Column{Vec: a.keyWindows[i].Window(a.groups.Keys().Column(i), from, n)})
		}
		if err := a.pushCalls(from, n, write); err != nil {
			return err
		}
	}
	return nil
}

// pushCalls pushes the keys in a.out with what the calls write for n groups.
func (a *aggregator) pushCalls(from, n int, write callWriter) error {
	for _, c := range a.calls {
		written, err := write(c, from, n)
		if err != nil {
			return sqlerr.At(err, c.Pos)
		}
		for i := range written {
			a.out.Cols = append(a.out.Cols, columnar.Column{Vec: &written[i].Vector})
		}
	}
	a.out.Len = n
	return a.push(&a.out)
}

func (a *aggregator) reset() {
	if a.groups != nil {
		a.groups.Reset()
	}
	for _, c := range a.calls {
		c.reset()
	}
}
