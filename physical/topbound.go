package physical

import (
	"slices"
	"sync"

	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/planner/logical"
)

// topBound lets a scan skip the splits whose rows are all worse than those that a top-N in
// the same pipeline already holds. Each task goes by its own top-N, so a rerun is the same.
type topBound struct {
	key   logical.SortKey
	scan  *logical.Scan
	field int
	tops  sync.Map // *order.TopN by *dagscheduler.Task
}

// boundScan returns the bound for a sort whose first key comes straight from a scan, or nil.
func (q *Query) boundScan(sort *logical.Sort) *topBound {
	for n, key := sort.Input, sort.Keys[0]; ; n = n.Inputs()[0] {
		switch n := n.(type) {
		case *logical.Filter, *logical.Compute:
		case *logical.Scan:
			if at := slices.IndexFunc(n.Cols, key.Expr.Equal); at >= 0 {
				q.topBounds[n] = &topBound{key: key, scan: n, field: n.Fields[at]}
			}
			return q.topBounds[n]
		default:
			return nil
		}
	}
}

func (b *topBound) offer(task *dagscheduler.Task, top *order.TopN) {
	if b != nil {
		b.tops.Store(task, top)
		task.Defer(func() { b.tops.Delete(task) })
	}
}

func (b *topBound) excludes(task *dagscheduler.Task, split int) bool {
	if b == nil {
		return false
	}
	top, _ := b.tops.Load(task)
	worst, full := top.(*order.TopN).Bound()
	stats := b.scan.Source.SplitStats(split, b.field)
	switch {
	case !full || worst.Null || !stats.Bounded || b.key.NullsFirst && !stats.NoNulls:
		return false
	case b.key.Descending:
		return stats.Max.Compare(worst) < 0
	}
	return stats.Min.Compare(worst) > 0
}
