package physical

import (
	"fmt"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// hashJoin makes a table of its smaller side, and streams the other past it. Without keys, every pair of rows is a candidate.
type hashJoin struct {
	*Query
	node *logical.Join
	// buildLeft says that the table holds the left side. If the join keeps or drops those rows
	// by whether they match, probing marks them and extra partitions emit them afterwards.
	buildLeft bool

	probeKeys, buildKeys []*expr.Expr
	nullSafe             []bool
	band                 inequalities
	bandPositions        []int // of its columns, in buildCols
	residual             []*expr.Expr
	test                 *expr.Expr // of a mark join, unless it has become the one key
	nullAware            bool       // it has

	probeCols, buildCols []*expr.Expr
	keyPositions         []int        // in buildCols
	pairCols             []*expr.Expr // probeCols, buildCols and the mark
	outputs              []int        // in pairCols
	wanted               []bool       // by key: a scan takes its filter

	// The build side is gathered. Its size then decides between one shared table and a
	// partitioned join, and the exchanges of the other are skipped.
	gathered, broadcast        *exchange
	buildBuckets, probeBuckets *exchange
	facts                      tableFacts
}

func (q *Query) join(n *logical.Join, d demand) stream {
	j := &hashJoin{Query: q, node: n}
	leftKeys, rightKeys := j.splitConditions()
	own := d.plus(append(slices.Clip(j.residual), n.Test)...)
	probeSide, buildSide := j.sides(own, leftKeys, rightKeys)
	j.buildLeft = j.prefersLeft(leftKeys)
	if j.buildLeft {
		probeSide, buildSide = buildSide, probeSide
	}
	j.probeKeys, j.buildKeys = probeSide.keys, buildSide.keys
	j.band = j.findInequalities(logical.Outputs(buildSide.node), logical.Outputs(probeSide.node))
	j.planBuild(buildSide, own.columns)
	probe := j.planProbe(probeSide)
	j.chooseOutputs(d.columns)

	scalars := q.scalarsIn(logical.Exprs(n))
	needs := slices.Concat([]*exchange{j.broadcast, j.buildBuckets, j.probeBuckets}, scalars, probe.needs)
	return stream{pick(j.pairCols, j.outputs), needs, func(g grain) *RDD {
		switch {
		case j.isEmpty():
			return j.emptyLineage()
		case j.broadcast.skipped:
			return j.partitionedLineage(scalars)
		}
		return j.broadcastLineage(probe.lineage(max(g, j.probeGrain())), g, scalars)
	}}
}

// joinSide is one input of a join, and what is asked of it.
type joinSide struct {
	demand
	node logical.Node
	keys []*expr.Expr
}

// prefersLeft reports whether the left side should be the table: if it is the smaller, and may be.
func (j *hashJoin) prefersLeft(keys []*expr.Expr) bool {
	n := j.node
	rows := j.estimates.Rows(n.Left)
	// Only a probing row can stop at its first match, which matters where it has many candidates.
	testsMany := !n.Kind.KeepsRight() && (len(keys) == 0 || len(j.residual) > 0 && rows > longChain*j.estimates.Groups(keys, rows))
	return n.Kind != logical.Single && n.Test == nil && !testsMany && rows < j.estimates.Rows(n.Right)
}

func (j *hashJoin) planBuild(side joinSide, payload expr.ColumnSet) {
	build, positions := j.withColumns(j.stream(side.node, side.demand), payload, slices.Concat(side.keys, j.band.columns))
	j.buildCols, j.keyPositions, j.bandPositions = build.cols, positions[:len(side.keys)], positions[len(side.keys):]
	j.wanted = make([]bool, len(side.keys))
	j.gathered = j.newExchange(build, fixed("gather"), func() float64 { return j.estimates.Rows(side.node) })
	j.planBroadcast()
}

// planProbe offers the table's filters to the probe side, and arranges to skip that side if the table is empty.
func (j *hashJoin) planProbe(side joinSide) stream {
	for key, e := range side.keys {
		if col := e.Unlabel(); col.Op == expr.OpColumn && !j.keepsUnmatchedProbes() {
			side.filters = append(side.filters, runtimeFilter{col, j, key})
		}
	}
	plannedBefore := len(j.private)
	probe := j.stream(side.node, side.demand)
	j.probeCols = probe.cols
	j.planPartitioned(probe, func() float64 { return j.estimates.Rows(side.node) })
	dependents := append(slices.Clone(j.private[plannedBefore:]), j.broadcast)
	j.gathered.finish = func() error {
		if j.isEmpty() {
			j.gathered.lasting = true // the empty join is still its reader
			j.skipAll(dependents)
		}
		return nil
	}
	return probe
}

func (j *hashJoin) chooseOutputs(demanded expr.ColumnSet) {
	j.pairCols = slices.Concat(j.probeCols, j.buildCols)
	if j.node.Mark != nil {
		j.pairCols = append(j.pairCols, j.node.Mark)
	}
	outputs := logical.Outputs(j.node)
	for at, c := range j.pairCols {
		if demanded.Has(c.ID) && outputs.Has(c.ID) {
			j.outputs = append(j.outputs, at)
		}
	}
}

func (j *hashJoin) emptyLineage() *RDD {
	j.noteSkipped(func() string { return "reading the other side of " + j.describe() })
	nothing := func(*dagscheduler.Task, int, func(*columnar.Batch) error) error { return nil }
	return j.decided(j.newRDD(j.describe, 1, nothing, []*exchange{j.gathered}), fixed("one side is empty, so the other is not read"))
}

// isEmpty reports whether the build side has proved that the join has no rows.
func (j *hashJoin) isEmpty() bool { return j.gathered.rows == 0 && !j.keepsUnmatchedProbes() }

func (q *Query) skipAll(exchanges []*exchange) {
	for _, e := range exchanges {
		if e.state != ready && e.start == nil {
			q.noteSkipped(func() string { return e.label() + " of " + expr.Join(e.input.cols, ", ") })
		}
		q.skip(e)
	}
}

func (j *hashJoin) splitConditions() (leftKeys, rightKeys []*expr.Expr) {
	n := j.node
	left, right := logical.Outputs(n.Left), logical.Outputs(n.Right)
	var keys []*expr.Expr
	keys, j.residual = logical.Equijoin(n.Conds, left, right)
	if n.Kind == logical.Mark {
		j.test = n.Test
	}
	if j.test != nil && len(n.Conds) == 0 && j.test.Relation() == function.Equal {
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

// sides passes the filters from above to both sides. One on a key also holds for the
// other side's, since a row there could match only rows that are to be dropped.
func (j *hashJoin) sides(d demand, leftKeys, rightKeys []*expr.Expr) (left, right joinSide) {
	n := j.node
	left = joinSide{demand{columns: d.columns}.plus(leftKeys...), n.Left, leftKeys}
	right = joinSide{demand{columns: d.columns}.plus(rightKeys...), n.Right, rightKeys}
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
	return j.recordsProbes() && j.node.Kind != logical.Semi
}

// hasTail reports whether rows of the table are emitted after all probing.
func (j *hashJoin) hasTail() bool {
	return j.node.Kind == logical.Full || j.buildLeft && j.node.Kind != logical.Inner
}

// wantsAnyMatch reports whether one match by key settles a row.
func (j *hashJoin) wantsAnyMatch() bool {
	return !j.node.Kind.KeepsRight() && len(j.residual) == 0 && j.test == nil
}

func (j *hashJoin) describe() string {
	text := "Hash join"
	switch {
	case len(j.probeKeys) > 0:
	case len(j.band.bounds) > 0:
		text = "Sorted join"
	default:
		text = "Nested-loop join"
	}
	text += fmt.Sprintf(" (%s", j.node.Kind)
	if j.buildLeft && j.node.Kind != logical.Inner {
		text += ", left side built"
	}
	text += ")"
	shared, conds := []*expr.Expr(nil), slices.Clone(j.node.Conds)
	conds = slices.DeleteFunc(conds, func(c *expr.Expr) bool {
		alike := c.Relation() == function.Equal && c.Args[0].String() == c.Args[1].String()
		if alike {
			shared = append(shared, c.Args[0])
		}
		return alike
	})
	if len(shared) > 0 {
		text += " using " + expr.Join(shared, ", ")
	}
	if len(conds) > 0 {
		text += " on " + expr.And(conds...).String()
	}
	if j.node.Test != nil {
		text += " testing " + j.node.Test.String()
	}
	return text
}
