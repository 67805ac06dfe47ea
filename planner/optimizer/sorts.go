package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/planner/logical"
)

// dropSorts removes the sorts whose order nothing above them can observe.
func (o *optimizer) dropSorts(n logical.Node) logical.Node { return withoutSorts(n, true) }

func withoutSorts(n logical.Node, orderMatters bool) logical.Node {
	switch n := n.(type) {
	case *logical.Sort:
		if !orderMatters {
			return withoutSorts(n.Input, false)
		}
	case *logical.Limit, *logical.Window:
		orderMatters = true
	case *logical.Join:
		return logical.WithInputs(n, withoutSorts(n.Left, orderMatters && n.Kind != logical.Inner), withoutSorts(n.Right, false))
	case *logical.Aggregate:
		orderMatters = slices.ContainsFunc(n.Calls, func(c logical.AggregateCall) bool { return c.Func.Is(aggregate.OrderMatters) })
	}
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return withoutSorts(input, orderMatters) })
}
