// Package optimizer rewrites a bound plan into one that can run, and runs fast.
//
// A rule is a function from a plan to an equivalent one, with a comment that says why it is
// sound, and a row in the table of rules.
package optimizer

import (
	"github.com/volleysql/volley/planner/estimate"
	"github.com/volleysql/volley/planner/logical"
)

type optimizer struct {
	plan      *logical.Plan
	estimates *estimate.Estimator
	chained   map[logical.Node]bool // the joins that chain has made
}

type rule struct {
	apply    func(*optimizer)
	required bool // the plan cannot run without it
}

var rules = []rule{
	{apply: (*optimizer).shareEqualPlans}, // first, while copies are still alike
	{apply: (*optimizer).pruneColumns},    // so that unused columns correlate nothing
	{apply: eachRoot((*optimizer).simplify)},
	{apply: eachRoot((*optimizer).pushFilters)}, // so that subqueries run for few rows
	{apply: eachRoot((*optimizer).decorrelate), required: true},
	{apply: (*optimizer).inlineShared},
	{apply: eachRoot((*optimizer).pushFilters)},
	{apply: (*optimizer).filterShared},
	{apply: eachRoot((*optimizer).reduceQuantified)},
	{apply: eachRoot((*optimizer).dropSorts)},
	{apply: eachRoot((*optimizer).simplifyAggregates)},
	{apply: (*optimizer).pruneColumns},
	{apply: eachRoot((*optimizer).orderJoins)},
}

// Optimize rewrites p in place, with only the required rules if minimal is set. It returns
// the estimates that it made.
func Optimize(p *logical.Plan, minimal bool) *estimate.Estimator {
	o := &optimizer{plan: p, estimates: estimate.New(), chained: map[logical.Node]bool{}}
	for _, r := range rules {
		if r.required || !minimal {
			r.apply(o)
		}
	}
	return o.estimates
}

// eachRoot makes a rule of a rewrite of one tree. It reaches the shared plans that the
// rewrite itself makes, too.
func eachRoot(rewrite func(*optimizer, logical.Node) logical.Node) func(*optimizer) {
	return func(o *optimizer) {
		seen := map[*logical.Shared]bool{}
		var visit func(root *logical.Node)
		visit = func(root *logical.Node) {
			enter := func(s *logical.SharedScan) {
				if !seen[s.Shared] {
					seen[s.Shared] = true
					visit(&s.Shared.Node)
				}
			}
			logical.SharedScans(*root, enter) // first, so that estimates of their readers hold
			*root = rewrite(o, *root)
			logical.SharedScans(*root, enter)
		}
		for i := range o.plan.Scalars {
			visit(&o.plan.Scalars[i].Node)
		}
		visit(&o.plan.Node)
	}
}

// split parts items into those that pass the test and the rest.
func split[T any](items []T, test func(T) bool) (passed, rest []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
