package physical

import (
	"sync/atomic"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/band"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
)

// forkRows is the size from which building a table is worth sharing among tasks.
const forkRows = 1 << 14

// joinTable is rows of a join's build side, one vector per column, and their index.
type joinTable struct {
	rows     int
	copied   int64 // bytes
	vectors  []*columnar.Vector
	index    *hashtable.JoinTable
	sorted   *band.Index            // nil unless inequalities are answered by order
	filters  []*hashtable.KeyFilter // by key, where a scan wants one
	keyFacts []keyFacts
}

type keyFacts struct {
	hasNulls bool
	bounds   columnar.Range
}

// buildTable copies blocks into mem and indexes them.
func (j *hashJoin) buildTable(mem *columnar.Lease, workers hashtable.Workers, blocks []*columnar.Block) (t *joinTable, err error) {
	t = &joinTable{rows: countRows(blocks), vectors: make([]*columnar.Vector, len(j.buildCols)), keyFacts: make([]keyFacts, len(j.keyPositions))}
	if t.rows > hashtable.MaxJoinRows {
		return nil, sqlerr.Errorf(sqlerr.Limit, j.node.Pos, "a join needs a table of more than %d rows", hashtable.MaxJoinRows)
	}
	for _, b := range blocks {
		t.copied += b.Size()
	}
	err = workers.Run(len(t.vectors), func(w hashtable.Worker) error {
		builder, window := columnar.NewBuilder(j.buildCols[w.Part].Type, mem, columnar.NewArena(mem)), columnar.NewScratch(w.Mem)
		builder.Reserve(t.rows)
		for _, b := range blocks {
			for from := 0; from < b.Len; from += forkRows {
				if err := w.Poll(); err != nil {
					return err
				}
				builder.Append(window.Window(b.Column(w.Part), from, min(forkRows, b.Len-from)), nil)
			}
		}
		t.vectors[w.Part] = builder.Vector()
		return nil
	})
	if err != nil {
		return nil, err
	}
	keys := pick(t.vectors, j.keyPositions)
	for i, key := range keys {
		t.keyFacts[i].hasNulls = key.Valid != nil && key.Valid.Count(t.rows) < t.rows
	}
	if t.index, err = hashtable.NewJoinTable(mem, workers, t.rows, keys, j.nullSafe); err != nil || !j.wantsOrder(t) {
		return t, err
	}
	return t, workers.Run(1, func(w hashtable.Worker) (err error) {
		t.sorted, err = band.NewIndex(mem, w.Poll, t.index, keys, pick(t.vectors, j.bandPositions), j.band.bounds)
		return err
	})
}

func countRows(blocks []*columnar.Block) (rows int) {
	for _, b := range blocks {
		rows += b.Len
	}
	return rows
}

// workers lets a task build something from so many rows, with others if that pays.
func (q *Query) workers(task *dagscheduler.Task, rows int) hashtable.Workers {
	if rows < q.scaled(forkRows) || max(q.Threads, q.Partitions) == 1 {
		return alone(task)
	}
	return hashtable.Workers{Count: max(q.Threads, q.Partitions), Run: func(parts int, work func(hashtable.Worker) error) error {
		return task.Fork(parts, func(child *dagscheduler.Task) error {
			return work(hashtable.Worker{Part: child.Partition, Mem: child.Mem, Poll: child.Poll})
		})
	}}
}

func alone(task *dagscheduler.Task) hashtable.Workers {
	return hashtable.Workers{Count: 1, Run: func(parts int, work func(hashtable.Worker) error) (err error) {
		for part := 0; part < parts && err == nil; part++ {
			err = work(hashtable.Worker{Part: part, Mem: task.Mem, Poll: task.Poll})
		}
		return err
	}}
}

// marks has a bit for each row of a table, which any task may set.
type marks []atomic.Uint64

func (j *hashJoin) newMarks(rows int) marks {
	if !j.hasTail() {
		return nil
	}
	return make(marks, columnar.Words(rows))
}

func (m marks) set(rows []int32) {
	for _, row := range rows {
		if word, bit := &m[row>>6], uint64(1)<<(uint(row)&63); word.Load()&bit == 0 {
			word.Or(bit)
		}
	}
}

func (m marks) has(row int) bool { return m[row>>6].Load()>>(uint(row)&63)&1 != 0 }
