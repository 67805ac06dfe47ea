package physical

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// hashJoin keeps only its smaller side, as one table that all tasks share, and streams the
// other past it. Without keys, every pair of rows is a candidate.
type hashJoin struct {
	*Query
	node *logical.Join
	// buildLeft says that the table holds the left side. If the join keeps or drops those rows
	// by whether they match, probing marks them and extra partitions emit them afterwards.
	buildLeft bool

	probeKeys, buildKeys []*expr.Expr
	nullSafe             []bool
	residual             []*expr.Expr
	test                 *expr.Expr // of a mark join, unless it has become the one key
	nullAware            bool       // it has

	probeCols, buildCols []*expr.Expr
	keyPositions         []int        // in buildCols
	pairCols             []*expr.Expr // probeCols, buildCols and the mark
	outputs              []int        // in pairCols
	exchange             *exchange
	wanted               []bool // by key: a scan takes its filter

	// What the build leaves.
	rows        int
	vectors     []*columnar.Vector
	table       *hashtable.JoinTable
	filters     []*hashtable.KeyFilter
	listHasNull bool            // the key of a null-aware join has one
	matched     []atomic.Uint64 // a bit for each row of the table
}

func (q *Query) join(n *logical.Join, d demand) stream {
	j := &hashJoin{Query: q, node: n}
	leftKeys, rightKeys := j.splitConditions()
	j.buildLeft = n.Kind != logical.Single && n.Test == nil && q.estimates.Rows(n.Left) < q.estimates.Rows(n.Right)
	inner := d.plus(append(slices.Clip(j.residual), j.test)...)
	left, right := j.sideDemands(inner, leftKeys, rightKeys)
	probeNode, buildNode, probeDemand, buildDemand := n.Left, n.Right, left, right
	if j.probeKeys, j.buildKeys = leftKeys, rightKeys; j.buildLeft {
		probeNode, buildNode, probeDemand, buildDemand = n.Right, n.Left, right, left
		j.probeKeys, j.buildKeys = rightKeys, leftKeys
	}

	build, positions := q.withColumns(q.stream(buildNode, buildDemand), inner.columns, j.buildKeys)
	j.buildCols, j.keyPositions, j.wanted = build.cols, positions, make([]bool, len(positions))
	j.exchange = q.newExchange(build, j.describeTable, func() float64 { return q.estimates.Rows(buildNode) })
	j.exchange.finish = j.build

	for key, e := range j.probeKeys {
		if col := e.Unlabel(); col.Op == expr.OpColumn && !j.keepsUnmatchedProbes() {
			probeDemand.filters = append(probeDemand.filters, runtimeFilter{col, j, key})
		}
	}
	probe := q.stream(probeNode, probeDemand)
	j.probeCols, j.pairCols = probe.cols, slices.Concat(probe.cols, build.cols)
	if n.Mark != nil {
		j.pairCols = append(j.pairCols, n.Mark)
	}
	outputs := logical.Outputs(n)
	for at, c := range j.pairCols {
		if d.columns.Has(c.ID) && outputs.Has(c.ID) {
			j.outputs = append(j.outputs, at)
		}
	}
	needs := append(q.scalarsIn(logical.Exprs(n)), j.exchange)
	return stream{pick(j.pairCols, j.outputs), slices.Concat(needs, probe.needs), func(g grain) *RDD { return j.lineage(probe.lineage(g), g, needs) }}
}

func (j *hashJoin) splitConditions() (leftKeys, rightKeys []*expr.Expr) {
	n := j.node
	left, right := logical.Outputs(n.Left), logical.Outputs(n.Right)
	var keys []*expr.Expr
	keys, j.residual = logical.Equijoin(n.Conds, left, right)
	if j.test = n.Test; j.test != nil && len(n.Conds) == 0 && j.test.Relation() == function.Equal {
		if keys, _ = logical.Equijoin([]*expr.Expr{j.test}, left, right); len(keys) > 0 {
			j.test, j.nullAware = nil, true
		}
	}
	for _, key := range keys {
		leftKeys, rightKeys = append(leftKeys, key.Args[0]), append(rightKeys, key.Args[1])
		j.nullSafe = append(j.nullSafe, key.Relation() == function.Same)
	}
	return leftKeys, rightKeys
}

// sideDemands passes the filters from above to both sides. One on a key also holds for the
// other side's, since a row there could match only rows that are to be dropped.
func (j *hashJoin) sideDemands(d demand, leftKeys, rightKeys []*expr.Expr) (left, right demand) {
	left, right = demand{columns: d.columns}.plus(leftKeys...), demand{columns: d.columns}.plus(rightKeys...)
	n := j.node
	if n.Kind == logical.Full {
		return left, right
	}
	left.filters = applicable(d.filters, logical.Outputs(n.Left))
	if !j.nullAware {
		right.filters = translate(left.filters, leftKeys, rightKeys)
	}
	if n.Kind == logical.Inner {
		own := applicable(d.filters, logical.Outputs(n.Right))
		left.filters, right.filters = append(left.filters, translate(own, rightKeys, leftKeys)...), append(right.filters, own...)
	}
	return left, right
}

// keepsUnmatchedProbes reports whether a probe row without a match shows in the output.
func (j *hashJoin) keepsUnmatchedProbes() bool {
	kind := j.node.Kind
	return kind == logical.Full || !j.buildLeft && kind != logical.Inner && kind != logical.Semi
}

// hasTail reports whether rows of the table are emitted after all probing.
func (j *hashJoin) hasTail() bool {
	return j.node.Kind == logical.Full || j.buildLeft && j.node.Kind != logical.Inner
}

// wantsAnyMatch reports whether one match by key settles a row.
func (j *hashJoin) wantsAnyMatch() bool {
	return !j.node.Kind.KeepsRight() && len(j.residual) == 0 && j.test == nil
}

func (j *hashJoin) keyHasNulls(key int) bool {
	valid := j.vectors[j.keyPositions[key]].Valid
	return valid != nil && valid.Count(j.rows) < j.rows
}

// build makes the table and the filters from the exchange's blocks.
func (j *hashJoin) build() (err error) {
	e := j.exchange
	if j.rows = e.rows; j.rows > hashtable.MaxJoinRows {
		return sqlerr.Errorf(sqlerr.Limit, j.node.Pos, "the smaller side of a join has more than %d rows", hashtable.MaxJoinRows)
	}
	workers := j.workers(j.rows)
	if j.vectors, err = e.concatenate(workers); err != nil {
		return err
	}
	if j.table, err = hashtable.NewJoinTable(e.mem, workers, j.rows, pick(j.vectors, j.keyPositions), j.nullSafe); err != nil {
		return err
	}
	j.filters = make([]*hashtable.KeyFilter, len(j.wanted))
	for key := 0; key < len(j.wanted) && err == nil; key++ {
		if j.wanted[key] {
			j.filters[key], err = j.table.Filter(workers, key)
		}
	}
	j.listHasNull = j.nullAware && j.keyHasNulls(0)
	if j.hasTail() {
		j.matched = make([]atomic.Uint64, columnar.Words(j.rows))
	}
	return err
}

// concatenate makes one vector of each column, so that a row number finds its values.
func (e *exchange) concatenate(workers hashtable.Workers) ([]*columnar.Vector, error) {
	blocks, vectors := e.blocks(), make([]*columnar.Vector, len(e.input.cols))
	if len(blocks) == 1 {
		for i := range vectors {
			vectors[i] = blocks[0].Column(i)
		}
		return vectors, nil
	}
	err := workers.Run(len(vectors), func(w hashtable.Worker) error {
		builder := columnar.NewBuilder(e.input.cols[w.Part].Type, e.mem, nil)
		builder.Reserve(e.rows)
		for _, b := range blocks {
			if err := w.Poll(); err != nil {
				return err
			}
			builder.Append(b.Column(w.Part), nil)
		}
		vectors[w.Part] = builder.Vector()
		return nil
	})
	for _, out := range e.outputs {
		out.mem.Release() // only the bytes of its strings are still needed
	}
	return vectors, err
}

func (j *hashJoin) lineage(probe *RDD, g grain, needs []*exchange) *RDD {
	probes, tails := probe.Partitions(), 0
	if j.hasTail() {
		tails = j.tasks(j.exchange.rows, g)
	}
	// Tasks start in partition order, so a tail never holds up a probe that it waits for.
	var unfinished atomic.Int64
	probed := make(chan struct{})
	unfinished.Store(int64(probes))
	return j.newRDD(j.describe, probes+tails, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		p := j.newProber(task, push)
		if partition >= probes {
			if err := task.Await(probed); err != nil {
				return err
			}
			return p.emitTail(cut(j.rows, tails, partition-probes))
		}
		var err error
		if j.rows > 0 || j.keepsUnmatchedProbes() {
			err = probe.Compute(task, partition, p.probe)
		}
		// A LIMIT that stops a probe early has its rows before it comes to any tail's.
		if (err == nil || errors.Is(err, errEnough)) && unfinished.Add(-1) == 0 {
			close(probed)
		}
		return err
	}, needs, probe)
}

func (j *hashJoin) describe() string {
	text := "Hash join"
	if len(j.probeKeys) == 0 {
		text = "Nested-loop join"
	}
	text += fmt.Sprintf(" (%s", j.node.Kind)
	if j.buildLeft && j.node.Kind != logical.Inner {
		text += ", left side built"
	}
	text += ")"
	if conds := j.node.Conds; len(conds) > 0 {
		text += " on " + expr.And(conds...).String()
	}
	if j.node.Test != nil {
		text += " testing " + j.node.Test.String()
	}
	return text
}

func (j *hashJoin) describeTable() string {
	text := "broadcast"
	if len(j.buildKeys) > 0 {
		text += " by " + expr.Join(j.buildKeys, ", ")
	}
	if j.table != nil {
		text += " as " + j.table.Layout()
	}
	return text
}
