package physical

import (
	"fmt"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
)

// broadcastRows is the most rows of one shared table. Up to there, not shuffling the probe side
// and passing it filters outweighs the cache misses.
const broadcastRows = 1 << 26

// isPartitioned decides by the build side's size. NOT IN and a join without keys need it whole.
func (j *hashJoin) isPartitioned() bool {
	limit := broadcastRows
	if j.Partitions > 0 { // so that small tests reach it
		limit = j.scaled(forkRows)
	}
	return j.gathered.rows > limit && len(j.buildKeys) > 0 && !j.nullAware
}

// planPartitioned adds the exchanges that hash both sides by their keys.
func (j *hashJoin) planPartitioned(probe stream, estimate func() float64) {
	keyed, positions := j.withColumns(probe, expr.ColumnsOf(probe.cols...), j.probeKeys)
	keyed.needs = append([]*exchange{j.broadcast}, keyed.needs...) // which has been decided by then
	j.buildBuckets = j.hashExchange(j.read(fixed("Read"), j.gathered), j.keyPositions, j.gathered.estimate)
	j.probeBuckets = j.hashExchange(keyed, positions, estimate)
	j.buildBuckets.start = func() (bool, error) { return j.isPartitioned(), nil }
	j.probeBuckets.start = j.buildBuckets.start
}

// joinPart is one task's work: all build rows of some buckets, and a share of their probe rows.
type joinPart struct {
	unit
	share, shares int
}

// joinParts merges small buckets and splits skewed ones, whose build rows each share reads again.
// A join with a tail cannot split, since a task must see every match of its table.
func (j *hashJoin) joinParts() (parts []joinPart, split int) {
	build, probe := j.buildBuckets.bucketRows(), j.probeBuckets.bucketRows()
	rows, total := make([]int, j.buckets()), j.buildBuckets.rows+j.probeBuckets.rows
	for _, side := range [][]int{build, probe} {
		for bucket, n := range side {
			rows[bucket] += n
		}
	}
	fair := max(total/j.tasks(total, medium), 1)
	for _, u := range merged(rows, min(fair, j.scaled(unitRows))) {
		shares := 1
		if probe != nil && !j.hasTail() {
			shares = max(slices.Max(probe[u.from:u.to])/fair, 1)
		}
		for share := range shares {
			parts = append(parts, joinPart{u, share, shares})
		}
		split += columnar.Count(shares > 1)
	}
	return parts, split
}

func (j *hashJoin) partitionedLineage(scalars []*exchange) *RDD {
	parts, split := j.joinParts()
	tasks := len(parts)
	if j.mode == planning {
		tasks = j.buckets()
	}
	rdd := j.newRDD(j.describe, tasks, func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		return j.joinPart(task, parts[partition], push)
	}, append(scalars, j.buildBuckets, j.probeBuckets))
	return j.decided(rdd, func() string {
		return fmt.Sprintf("%s are too many for one table: joined %d partitions in %s, with %d split for skew",
			countOf(j.gathered.rows, "row"), j.buckets(), countOf(tasks, "task"), split)
	})
}

func (j *hashJoin) joinPart(task *dagscheduler.Task, part joinPart, push columnar.Consumer) error {
	builds, err := j.fetchBuckets(task, j.buildBuckets)
	if err != nil {
		return err
	}
	probes, err := j.fetchBuckets(task, j.probeBuckets)
	if err != nil {
		return err
	}
	table, err := j.buildTable(task.Mem, alone(task), part.blocks(builds))
	if err != nil {
		return err
	}
	p, blocks := j.newProber(task, table, j.newMarks(table.rows), push), part.blocks(probes)
	from, to := cut(countRows(blocks), part.shares, part.share)
	err = j.pushRows(task, blocks, from, to, func(b *columnar.Batch) error {
		return p.probe(&columnar.Batch{Len: b.Len, Cols: b.Cols[:len(j.probeCols)]})
	})
	if err != nil || !j.hasTail() {
		return err
	}
	return p.emitTail(0, table.rows)
}
