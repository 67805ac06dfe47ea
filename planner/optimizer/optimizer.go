// Package optimizer rewrites a bound plan into one that can run, and runs fast.
//
// A rule is a function from a plan to an equivalent one, with a comment that says why it is
// sound, and a row in the table of rules.
package optimizer

import (
	"fmt"

	"github.com/volleysql/volley/planner/estimate"
	"github.com/volleysql/volley/planner/logical"
)

type optimizer struct {
	plan      *logical.Plan
	estimates *estimate.Estimator
	chained   map[logical.Node]bool // the joins that chain has made
}

type rule struct {
	name     string
	apply    func(*optimizer)
	required bool // the plan cannot run without it
}

var rules = []rule{
	{name: "share equal plans", apply: (*optimizer).shareEqualPlans}, // first, while copies are still alike
	{name: "prune", apply: (*optimizer).pruneColumns},                // so that unused columns correlate nothing
	{name: "simplify", apply: eachRoot((*optimizer).simplify)},
	{name: "push filters", apply: eachRoot((*optimizer).pushFilters)}, // so that subqueries run for few rows
	{name: "decorrelate", apply: eachRoot((*optimizer).decorrelate), required: true},
	{name: "inline shared plans", apply: (*optimizer).inlineShared},
	{name: "push filters again", apply: eachRoot((*optimizer).pushFilters)},
	{name: "filter shared plans", apply: (*optimizer).filterShared},
	{name: "reduce quantified", apply: eachRoot((*optimizer).reduceQuantified)},
	{name: "drop sorts", apply: eachRoot((*optimizer).dropSorts)},
	{name: "simplify aggregates", apply: eachRoot((*optimizer).simplifyAggregates)},
	{name: "prune again", apply: (*optimizer).pruneColumns},
	{name: "order joins", apply: eachRoot((*optimizer).orderJoins)},
}

// Options are for tests. The zero value applies every rule.
type Options struct {
	Minimal bool // apply only the required rules
	Checked bool // check the plan after each rule, and panic with the name of one that breaks it
}

// Optimize rewrites p in place, and returns the estimates that it made.
func Optimize(p *logical.Plan, options Options) *estimate.Estimator {
	o := &optimizer{plan: p, estimates: estimate.New(), chained: map[logical.Node]bool{}}
	for _, r := range rules {
		if options.Minimal && !r.required {
			continue
		}
		r.apply(o)
		if !options.Checked {
			continue
		}
		if err := p.Check(); err != nil {
			panic(fmt.Sprintf("after the rule %q, %v", r.name, err))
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
