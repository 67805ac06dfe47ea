package physical

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

const (
	// serialSortRows is the most rows that one task sorts without a range exchange.
	serialSortRows = 1 << 15
	// rangeRows is the size of a range, unless that would make too many.
	rangeRows  = 1 << 17
	mostRanges = 1 << 10
)

func orderKeys(keys []logical.SortKey, positions []int) []order.Key {
	placed := make([]order.Key, len(keys))
	for i, k := range keys {
		placed[i] = order.Key{Column: positions[i], Descending: k.Descending, NullsFirst: k.NullsFirst}
	}
	return placed
}

func keyExprs(keys []logical.SortKey) []*expr.Expr {
	exprs := make([]*expr.Expr, len(keys))
	for i, k := range keys {
		exprs[i] = k.Expr
	}
	return exprs
}

func describeKeys(keys []logical.SortKey) string {
	parts := make([]string, len(keys))
	for i, k := range keys {
		parts[i] = k.String()
	}
	return strings.Join(parts, ", ")
}

// sortInput plans the rows to be sorted, with their keys as columns.
func (q *Query) sortInput(n *logical.Sort, d demand) (stream, []order.Key) {
	exprs := keyExprs(n.Keys)
	in, positions := q.withColumns(q.stream(n.Input, d.plus(exprs...)), d.columns, exprs)
	return in, orderKeys(n.Keys, positions)
}

// sort gathers its input. If that proves large, it is cut into ranges that tasks sort side by side.
func (q *Query) sort(n *logical.Sort, d demand) stream {
	in, keys := q.sortInput(n, d)
	tiny := q.isTiny(n.Input)
	sorting := step{label: func() string { return "Sort by " + describeKeys(n.Keys) }, cols: in.cols}
	sorting.open = func(task *dagscheduler.Task, push columnar.Consumer) operator {
		var text *columnar.Arena // an exchange keeps its strings alive, and a pipeline does not
		if tiny {
			text = columnar.NewArena(task.Mem)
		}
		sorter := order.NewSorter(task.Mem, keys)
		return collecting(columnar.NewBlock(typesOf(in.cols), task.Mem, text), func(block *columnar.Block) error {
			rows, err := sorter.Sort(block, task.Poll)
			if err != nil {
				return err
			}
			return q.pushInOrder(block, rows, push)
		})
	}
	if tiny {
		return q.inPlace(in, sorting)
	}
	all := q.newExchange(in, fixed("gather"), func() float64 { return q.estimates.Rows(n.Input) })
	ranges := q.rangeExchange(all, keys, func() string { return "range by " + describeKeys(n.Keys) })
	return stream{in.cols, []*exchange{all, ranges}, func(g grain) *RDD {
		if ranges.skipped {
			return q.reduce(all, sorting, g)
		}
		return q.reduce(ranges, sorting, g)
	}}
}

// rangeExchange cuts the rows of another exchange into ranges of keys, by a sample of them.
func (q *Query) rangeExchange(all *exchange, keys []order.Key, label func() string) *exchange {
	var splitter *order.Splitter
	var count int
	e := q.newExchange(q.read(fixed("Read"), all), label, all.estimate)
	e.ranged, e.start = true, func() (bool, error) {
		count = min(max(q.tasks(all.rows, coarse), all.rows/rangeRows), mostRanges)
		if needed := all.rows > q.scaled(serialSortRows) && count > 1; !needed || q.mode == planning {
			return needed, nil
		}
		return true, q.withOutputs(all, func(outputs []*output) error {
			splitter = order.NewSplitter(q.mem, keys, blocksOf(outputs), count)
			return nil
		})
	}
	e.write = func(task *dagscheduler.Task, parent *RDD, out *output) error {
		return parent.Compute(task, task.Partition, newScatter(task.Mem, out, count, splitter.NewAssigner(task.Mem).Assign))
	}
	e.finish = func() error {
		all.shuffle.Release()
		return nil
	}
	return e
}

func (q *Query) pushInOrder(block *columnar.Block, sorted []int32, push columnar.Consumer) error {
	out := columnar.Batch{Cols: make([]columnar.Column, block.Width())}
	for rows := range slices.Chunk(sorted, q.BatchRows) {
		for i := range out.Cols {
			out.Cols[i] = columnar.Column{Vec: block.Column(i), Rows: rows}
		}
		out.Len = len(rows)
		if err := push(&out); err != nil {
			return err
		}
	}
	return nil
}
