package aggregate

import (
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// compensatedTotals are the aggregates that sum a term and a weight for each row, as doubles.
func compensatedTotals() []Function {
	mean := func(terms, weights float64) float64 { return terms / weights }
	return []Function{
		{
			Name: "fsum", Aliases: []string{"kahan_sum", "sumkahan"}, Usage: "fsum(x)", Doc: "The total as a DOUBLE, with rounding errors added back.",
			Resolve: resolveWeighted(1, itself, func(terms, _ float64) float64 { return terms }),
		},
		{Name: "favg", Usage: "favg(x)", Doc: "The mean, summed as by fsum.", Resolve: resolveWeighted(1, itself, mean)},
		{
			Name: "weighted_avg", Aliases: []string{"wavg"}, Usage: "weighted_avg(x, weight)",
			Doc: "The weighted mean of the rows where neither is NULL.", Resolve: resolveWeighted(2, itself, mean),
		},
		{
			Name: "geomean", Aliases: []string{"geometric_mean"}, Usage: "geomean(x)", Doc: "The geometric mean.",
			Resolve: resolveWeighted(1, math.Log, func(terms, weights float64) float64 { return math.Exp(terms / weights) }),
		},
	}
}

// resolveWeighted takes a value and, if there are two parameters, its weight.
func resolveWeighted(params int, term func(x float64) float64, finish func(terms, weights float64) float64) func([]function.Arg) (*Overload, error) {
	double := types(columnar.TypeDouble)
	return func(args []function.Arg) (*Overload, error) {
		if len(args) != params || slices.ContainsFunc(args, func(arg function.Arg) bool { return !function.CanCoerce(arg, columnar.TypeDouble) }) {
			return nil, nil
		}
		return &Overload{
			Params: slices.Repeat(double, params), Result: columnar.TypeDouble, State: slices.Repeat(double, 4),
			New: func(mem *columnar.Lease) Accumulator { return &weightedSum{mem: mem, term: term, finish: finish} },
		}, nil
	}
}

// compensatedSums is a sum for each group, beside what rounding has taken from it (Neumaier's method).
type compensatedSums struct{ sums, lost []float64 }

func (c *compensatedSums) resize(mem *columnar.Lease, groups int) {
	c.sums, c.lost = resized(mem, c.sums, groups, 0), resized(mem, c.lost, groups, 0)
}

func (c *compensatedSums) add(group int32, x float64) {
	large, small := c.sums[group], x
	if math.Abs(large) < math.Abs(small) {
		large, small = small, large
	}
	sum := large + small
	if c.sums[group] = sum; !math.IsInf(sum, 0) {
		c.lost[group] += large - sum + small
	}
}

func (c *compensatedSums) merge(groups []int32, states []*columnar.Vector) {
	for i, sum := range states[0].Float64s() {
		c.add(groups[i], sum)
	}
	addTo(c.lost, groups, states[1].Float64s())
}

func (c *compensatedSums) export(out []columnar.Scratch, from, n int) {
	emit(&out[0], columnar.TypeDouble, c.sums[from:from+n])
	emit(&out[1], columnar.TypeDouble, c.lost[from:from+n])
}

func (c *compensatedSums) total(group int) float64 { return c.sums[group] + c.lost[group] }

type weightedSum struct {
	mem            *columnar.Lease
	term           func(x float64) float64
	finish         func(terms, weights float64) float64
	terms, weights compensatedSums
}

func (w *weightedSum) Resize(groups int) {
	w.terms.resize(w.mem, groups)
	w.weights.resize(w.mem, groups)
}

func (w *weightedSum) Update(groups []int32, args []*columnar.Vector) error {
	values, weights := args[0].Float64s(), args[len(args)-1].Float64s()
	for i, g := range groups {
		weight := 1.0
		if len(args) > 1 {
			weight = weights[i]
		}
		w.terms.add(g, float64(weight*w.term(values[i])))
		w.weights.add(g, weight)
	}
	return nil
}

func (w *weightedSum) Merge(groups []int32, states []*columnar.Vector) error {
	w.terms.merge(groups, states[:2])
	w.weights.merge(groups, states[2:])
	return nil
}

func (w *weightedSum) Export(out []columnar.Scratch, from, n int) error {
	w.terms.export(out[:2], from, n)
	w.weights.export(out[2:], from, n)
	return nil
}

func (w *weightedSum) Result(out *columnar.Scratch, from, n int) error {
	results := out.Reset(columnar.TypeDouble, columnar.FormFloat64, n).Float64s()
	for i := range results {
		results[i] = w.finish(w.terms.total(from+i), w.weights.total(from+i))
	}
	return nil
}
