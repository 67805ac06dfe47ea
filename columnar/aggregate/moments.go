package aggregate

import (
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// A group's moments are a few floats: its count, its means, and sums of products of distances
// from those means. Unlike sums of raw squares, these lose nothing to a large offset.
const (
	atCount = iota
	atMean
	atSquares
	spreadWidth
)

// Those of one value, to the fourth power.
const (
	atCubes = spreadWidth + iota
	atFourths
	shapeWidth
)

// Those of a pair (y, x), where the first three are of x.
const (
	atMeanY = spreadWidth + iota
	atSquaresY
	atProducts
	pairWidth
)

// momentSet is one of those three layouts.
type momentSet struct {
	params, width int
	update        func(states []float64, groups []int32, args []*columnar.Vector)
	// summarise, if there is one, finds the moments of a whole batch without a division per row.
	summarise func(state []float64, args []*columnar.Vector)
	combine   func(into, other []float64) // neither is empty
}

var (
	spreadMoments = &momentSet{1, spreadWidth, updateSpread, summariseSpread, combineSpread}
	shapeMoments  = &momentSet{1, shapeWidth, updateShape, nil, combineShape}
	pairMoments   = &momentSet{2, pairWidth, updatePair, summarisePair, combinePair}
)

// statistic is a function of a group's moments, and whether it is defined.
type statistic func(m []float64) (float64, bool)

func statistics() []Function {
	one := func(name, doc string, set *momentSet, s statistic, aliases ...string) Function {
		return Function{Name: name, Aliases: aliases, Usage: name + [...]string{1: "(x)", 2: "(y, x)"}[set.params], Doc: doc, Resolve: set.resolver(s)}
	}
	at := func(i int) statistic { return func(m []float64) (float64, bool) { return m[i], true } }
	return []Function{
		one("var_samp", "The variance of a sample.", spreadMoments, perDegree(atSquares, 1), "variance"),
		one("var_pop", "The variance of a population.", spreadMoments, perDegree(atSquares, 0)),
		one("stddev_samp", "The standard deviation of a sample.", spreadMoments, perDegree(atSquares, 1).root(), "stddev", "std"),
		one("stddev_pop", "The standard deviation of a population.", spreadMoments, perDegree(atSquares, 0).root()),
		one("sem", "The standard error of the mean.", spreadMoments, standardError),
		one("skewness", "The skewness of a sample.", shapeMoments, skewness),
		one("kurtosis", "The excess kurtosis of a sample.", shapeMoments, sampleKurtosis),
		one("kurtosis_pop", "The excess kurtosis of a population.", shapeMoments, populationKurtosis),
		one("covar_samp", "The covariance of a sample.", pairMoments, perDegree(atProducts, 1)),
		one("covar_pop", "The covariance of a population.", pairMoments, perDegree(atProducts, 0)),
		one("corr", "Pearson's correlation coefficient.", pairMoments, correlation),
		one("regr_slope", "The slope of the least-squares line.", pairMoments, slope),
		one("regr_intercept", "Where the least-squares line meets x = 0.", pairMoments, intercept),
		one("regr_r2", "The share of the variance of y that the least-squares line explains.", pairMoments, determination),
		one("regr_avgx", "The mean of x where neither is NULL.", pairMoments, at(atMean)),
		one("regr_avgy", "The mean of y where neither is NULL.", pairMoments, at(atMeanY)),
		one("regr_sxx", "The sum of squared distances of x from its mean.", pairMoments, at(atSquares)),
		one("regr_syy", "The sum of squared distances of y from its mean.", pairMoments, at(atSquaresY)),
		one("regr_sxy", "The sum of products of both distances from their means.", pairMoments, at(atProducts)),
		{
			Name: "regr_count", Usage: "regr_count(y, x)", Doc: "The number of rows where neither is NULL.",
			Resolve: func(args []function.Arg) (*Overload, error) {
				if !allAre(args, 2, columnar.TypeDouble) {
					return nil, nil
				}
				o, err := resolveCount(nil)
				o.Params = types(columnar.TypeDouble, columnar.TypeDouble)
				return o, err
			},
		},
	}
}

// allAre reports whether there are n arguments, which can all be taken as t.
func allAre(args []function.Arg, n int, t columnar.Type) bool {
	return len(args) == n && !slices.ContainsFunc(args, func(arg function.Arg) bool { return !function.CanCoerce(arg, t) })
}

// perDegree divides a sum by the count less the degrees of freedom that were spent.
func perDegree(sum int, spent float64) statistic {
	return func(m []float64) (float64, bool) {
		if m[atCount] == 1 {
			return 0, spent == 0
		}
		return m[sum] / (m[atCount] - spent), true
	}
}

func (s statistic) root() statistic {
	return func(m []float64) (float64, bool) {
		x, ok := s(m)
		return math.Sqrt(x), ok
	}
}

func standardError(m []float64) (float64, bool) {
	return math.Sqrt(m[atSquares]/m[atCount]) / math.Sqrt(m[atCount]), true
}

func skewness(m []float64) (float64, bool) {
	n := m[atCount]
	return n * math.Sqrt(n-1) / (n - 2) * m[atCubes] / (m[atSquares] * math.Sqrt(m[atSquares])), n > 2 && m[atSquares] != 0
}

func populationKurtosis(m []float64) (float64, bool) {
	return m[atCount]*m[atFourths]/(m[atSquares]*m[atSquares]) - 3, m[atSquares] != 0
}

func sampleKurtosis(m []float64) (float64, bool) {
	n := m[atCount]
	excess, ok := populationKurtosis(m)
	return (n - 1) * ((n+1)*excess + 6) / ((n - 2) * (n - 3)), ok && n > 3
}

func correlation(m []float64) (float64, bool) {
	n := m[atCount]
	return m[atProducts] / n / (math.Sqrt(m[atSquares]/n) * math.Sqrt(m[atSquaresY]/n)), true
}

func slope(m []float64) (float64, bool) { return m[atProducts] / m[atSquares], true }

func intercept(m []float64) (float64, bool) {
	return m[atMeanY] - m[atProducts]/m[atSquares]*m[atMean], m[atSquares] != 0
}

func determination(m []float64) (float64, bool) {
	r, _ := correlation(m)
	if m[atSquaresY] == 0 {
		r = 1
	}
	return r * r, m[atSquares] != 0
}

func (set *momentSet) resolver(s statistic) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if !allAre(args, set.params, columnar.TypeDouble) {
			return nil, nil
		}
		doubles := slices.Repeat(types(columnar.TypeDouble), set.width)
		return &Overload{
			Params: doubles[:set.params:set.params], Result: columnar.TypeDouble, State: doubles,
			New: func(mem *columnar.Lease) Accumulator {
				m := &moments{set: set, statistic: s, mem: mem, other: make([]float64, set.width)}
				if set.summarise != nil {
					return batchedMoments{m}
				}
				return m
			},
		}, nil
	}
}

type moments struct {
	set       *momentSet
	statistic statistic
	mem       *columnar.Lease
	states    []float64
	other     []float64 // one state, on its way in
}

func (m *moments) state(group int) []float64 { return m.states[group*m.set.width:][:m.set.width] }

func (m *moments) Resize(groups int) { m.states = resized(m.mem, m.states, groups*m.set.width, 0) }

func (m *moments) Update(groups []int32, args []*columnar.Vector) error {
	m.set.update(m.states, groups, args)
	return nil
}

func (m *moments) absorbOther(group int32) {
	if into := m.state(int(group)); into[atCount] == 0 {
		copy(into, m.other)
	} else {
		m.set.combine(into, m.other)
	}
}

func (m *moments) Merge(groups []int32, states []*columnar.Vector) error {
	var columns [pairWidth][]float64
	for i, v := range states {
		columns[i] = v.Float64s()
	}
	for row, g := range groups {
		for i := range m.other {
			m.other[i] = columns[i][row]
		}
		m.absorbOther(g)
	}
	return nil
}

func (m *moments) Export(out []columnar.Scratch, from, n int) error {
	for i := range m.set.width {
		column := out[i].Reset(columnar.TypeDouble, columnar.FormFloat64, n).Float64s()
		for row := range column {
			column[row] = m.state(from + row)[i]
		}
	}
	return nil
}

func (m *moments) Result(out *columnar.Scratch, from, n int) error {
	results := out.Reset(columnar.TypeDouble, columnar.FormFloat64, n).Float64s()
	for i := range results {
		var defined bool
		if results[i], defined = m.statistic(m.state(from + i)); !defined {
			out.SetNull(i)
		}
	}
	return nil
}

type batchedMoments struct{ *moments }

func (m batchedMoments) UpdateAll(group int32, _ int, args []*columnar.Vector) error {
	m.set.summarise(m.other, args)
	m.absorbOther(group)
	return nil
}

func updateSpread(states []float64, groups []int32, args []*columnar.Vector) {
	values := args[0].Float64s()[:len(groups)]
	for i, g := range groups {
		m, x := (*[spreadWidth]float64)(states[int(g)*spreadWidth:]), values[i]
		m[atCount]++
		d := x - m[atMean]
		m[atMean] += d / m[atCount]
		m[atSquares] += d * (x - m[atMean])
	}
}

func updatePair(states []float64, groups []int32, args []*columnar.Vector) {
	ys, xs := args[0].Float64s()[:len(groups)], args[1].Float64s()[:len(groups)]
	for i, g := range groups {
		m, x, y := (*[pairWidth]float64)(states[int(g)*pairWidth:]), xs[i], ys[i]
		m[atCount]++
		dx, dy := x-m[atMean], y-m[atMeanY]
		m[atMean] += dx / m[atCount]
		m[atMeanY] += dy / m[atCount]
		m[atSquares] += dx * (x - m[atMean])
		m[atSquaresY] += dy * (y - m[atMeanY])
		m[atProducts] += dx * (y - m[atMeanY])
	}
}

func updateShape(states []float64, groups []int32, args []*columnar.Vector) {
	for i, x := range args[0].Float64s() {
		if m := states[int(groups[i])*shapeWidth:]; m[atCount] == 0 {
			m[atCount], m[atMean] = 1, x
		} else {
			combineShape(m, (&[shapeWidth]float64{atCount: 1, atMean: x})[:])
		}
	}
}

// batchMean measures from the first value, so that the mean of equal values is exact.
func batchMean(values []float64) float64 {
	var sum float64
	for _, x := range values[1:] {
		sum += x - values[0]
	}
	return values[0] + sum/float64(len(values))
}

func sumOfProducts(xs, ys []float64, meanX, meanY float64) (sum float64) {
	for i, y := range ys[:len(xs)] {
		sum += (xs[i] - meanX) * (y - meanY)
	}
	return sum
}

func summariseSpread(m []float64, args []*columnar.Vector) {
	xs := args[len(args)-1].Float64s()
	m[atCount], m[atMean] = float64(len(xs)), batchMean(xs)
	m[atSquares] = sumOfProducts(xs, xs, m[atMean], m[atMean])
}

func summarisePair(m []float64, args []*columnar.Vector) {
	summariseSpread(m, args)
	ys, xs := args[0].Float64s(), args[1].Float64s()
	m[atMeanY] = batchMean(ys)
	m[atSquaresY], m[atProducts] = sumOfProducts(ys, ys, m[atMeanY], m[atMeanY]), sumOfProducts(xs, ys, m[atMean], m[atMeanY])
}

func combineSpread(a, b []float64) {
	d, share := b[atMean]-a[atMean], b[atCount]/(a[atCount]+b[atCount])
	a[atSquares] += b[atSquares] + d*d*a[atCount]*share
	a[atMean] += d * share
	a[atCount] += b[atCount]
}

func combinePair(a, b []float64) {
	dx, dy, share := b[atMean]-a[atMean], b[atMeanY]-a[atMeanY], b[atCount]/(a[atCount]+b[atCount])
	a[atSquaresY] += b[atSquaresY] + dy*dy*a[atCount]*share
	a[atProducts] += b[atProducts] + dx*dy*a[atCount]*share
	a[atMeanY] += dy * share
	combineSpread(a, b)
}

// combineShape follows Pébay's formulas for central moments.
func combineShape(a, b []float64) {
	n := a[atCount] + b[atCount]
	p, q, d := a[atCount]/n, b[atCount]/n, b[atMean]-a[atMean]
	between := d * d * n * p * q
	a[atFourths] += b[atFourths] + between*d*d*(p*p-p*q+q*q) + 6*d*d*(p*p*b[atSquares]+q*q*a[atSquares]) + 4*d*(p*b[atCubes]-q*a[atCubes])
	a[atCubes] += b[atCubes] + between*d*(p-q) + 3*d*(p*b[atSquares]-q*a[atSquares])
	combineSpread(a, b)
}
