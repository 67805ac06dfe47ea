package physical

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
)

// inlineRows is the size up to which the query loop builds something itself, in less time
// than a job would take to start.
const inlineRows = 1 << 14

// workers returns the means to build a shared structure from so many rows.
func (q *Query) workers(rows int) hashtable.Workers {
	if rows <= q.scaled(inlineRows) {
		return hashtable.Workers{Count: 1, Run: q.runInline}
	}
	return hashtable.Workers{Count: max(q.Threads, q.Partitions), Run: q.runAsJob}
}

func (q *Query) runInline(parts int, work func(hashtable.Worker) error) error {
	mem := q.Pool.Lease()
	defer mem.Release()
	for part := range parts {
		if err := work(hashtable.Worker{Part: part, Mem: mem, Poll: func() error { return nil }}); err != nil {
			return err
		}
	}
	return nil
}

func (q *Query) runAsJob(parts int, work func(hashtable.Worker) error) error {
	rdd := dagscheduler.NewRDD[*columnar.Batch](fixed("Build"), parts, nil)
	return dagscheduler.Submit(q.group, rdd, func(task *dagscheduler.Task) error {
		return work(hashtable.Worker{Part: task.Partition, Mem: task.Mem, Poll: task.Poll})
	}).Wait()
}
