package aggregate

import (
	"cmp"
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

func totals() []Function {
	return []Function{
		{Name: "count", Aliases: []string{"count_star"}, Usage: "count(*), count(x)", Doc: "The number of rows, or of values that are not NULL.", Resolve: resolveCount},
		{Name: "sum", Usage: "sum(x)", Doc: "The total. It is exact for integers and decimals.", Resolve: resolveSum},
		{Name: "avg", Aliases: []string{"mean"}, Usage: "avg(x)", Doc: "The mean of numbers, as a DOUBLE, or of times or intervals.", Resolve: resolveAverage},
	}
}

func resolveCount(args []function.Arg) (*Overload, error) {
	if len(args) > 1 {
		return nil, nil
	}
	o := &Overload{
		Result: columnar.TypeBigInt, Traits: ZeroWhenEmpty | CountsRows, Rollup: "sum", State: []columnar.Type{columnar.TypeBigInt},
		New: func(mem *columnar.Lease) Accumulator { return &counter{mem: mem} },
	}
	for _, arg := range args {
		o.Params = append(o.Params, arg.Type)
	}
	return o, nil
}

func resolveSum(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	param, result := args[0].Type, columnar.TypeHugeInt
	switch {
	case param.IsFloat():
		param, result = columnar.TypeDouble, columnar.TypeDouble
	case param.Kind == columnar.KindDecimal:
		result = columnar.Decimal(columnar.MaxPrecision, int(param.Scale))
	case param.Kind > columnar.KindHugeInt:
		return nil, nil
	}
	return &Overload{
		Params: []columnar.Type{param}, Result: result, Rollup: "sum", State: []columnar.Type{result},
		New: func(mem *columnar.Lease) Accumulator {
			if param.IsFloat() {
				return &floatSum{mem: mem}
			}
			return &exactSum{mem: mem, result: result, widened: columnar.NewScratch(mem)}
		},
	}, nil
}

func resolveAverage(args []function.Arg) (*Overload, error) {
	if len(args) != 1 || args[0].Type == columnar.TypeBoolean {
		return nil, nil
	}
	sum, err := resolveSum(args)
	if sum == nil {
		return timeAverageOverload(args[0].Type), err
	}
	return &Overload{
		Params: sum.Params, Result: columnar.TypeDouble, State: []columnar.Type{sum.Result, columnar.TypeBigInt},
		Ratio: &function.Overload{
			Name: "/", Params: []columnar.Type{sum.Result, columnar.TypeBigInt}, Result: columnar.TypeDouble,
			Traits: function.Infallible,
			Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
				divide(out.Float64s(), args[0], args[1].Int64s())
				return nil
			},
		},
		New: func(mem *columnar.Lease) Accumulator {
			return &average{sum: sum.New(mem).(summer), count: counter{mem: mem}, parts: columnar.NewScratches(mem, 2)}
		},
	}, nil
}

type counter struct {
	mem    *columnar.Lease
	counts []int64
}

func (c *counter) Resize(groups int) { c.counts = resized(c.mem, c.counts, groups, 0) }

func (c *counter) Update(groups []int32, _ []*columnar.Vector) error {
	counts := c.counts
	for _, g := range groups {
		counts[g]++
	}
	return nil
}

func (c *counter) UpdateAll(group int32, rows int, _ []*columnar.Vector) error {
	c.counts[group] += int64(rows)
	return nil
}

func (c *counter) Merge(groups []int32, states []*columnar.Vector) error {
	addTo(c.counts, groups, states[0].Int64s())
	return nil
}

func (c *counter) Export(out []columnar.Scratch, from, n int) error {
	return c.Result(&out[0], from, n)
}

func (c *counter) Result(out *columnar.Scratch, from, n int) error {
	emit(out, columnar.TypeBigInt, c.counts[from:from+n])
	return nil
}

func addTo[T int64 | float64](sums []T, groups []int32, values []T) {
	values = values[:len(groups)]
	for i, g := range groups {
		sums[g] += values[i]
	}
}

type summer interface {
	Partial
	Whole
}

type floatSum struct {
	mem  *columnar.Lease
	sums []float64
}

func (s *floatSum) Resize(groups int) { s.sums = resized(s.mem, s.sums, groups, 0) }

func (s *floatSum) Update(groups []int32, args []*columnar.Vector) error {
	addTo(s.sums, groups, args[0].Float64s())
	return nil
}

func (s *floatSum) UpdateAll(group int32, _ int, args []*columnar.Vector) error {
	var a, b, c, d float64 // apart, so that the additions overlap
	values := args[0].Float64s()
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
	}
	for _, x := range values {
		a += x
	}
	s.sums[group] += (a + b) + (c + d)
	return nil
}

func (s *floatSum) Merge(groups []int32, states []*columnar.Vector) error {
	return s.Update(groups, states)
}

func (s *floatSum) Export(out []columnar.Scratch, from, n int) error {
	return s.Result(&out[0], from, n)
}

func (s *floatSum) Result(out *columnar.Scratch, from, n int) error {
	emit(out, columnar.TypeDouble, s.sums[from:from+n])
	return nil
}

// exactSum adds in 64 bits without checks for as long as the values' ranges prove that no
// group can overflow, and after that in 128.
type exactSum struct {
	mem     *columnar.Lease
	result  columnar.Type
	narrow  []int64
	reach   uint64            // no narrow sum is further from zero
	wide    []columnar.Int128 // a group's total is the sum of both; nil until needed
	widened *columnar.Scratch
}

func (s *exactSum) Resize(groups int) {
	s.narrow = resized(s.mem, s.narrow, groups, 0)
	if groups == 0 {
		columnar.Free(s.mem, s.wide)
		s.reach, s.wide = 0, nil
	} else if s.wide != nil {
		s.wide = resized(s.mem, s.wide, groups, columnar.Int128{})
	}
}

// fits reports whether v can be added to the narrow sums, and counts it in if so.
func (s *exactSum) fits(v *columnar.Vector) bool {
	if v.Form != columnar.FormInt64 {
		return false
	}
	r := v.Bounds()
	largest := uint64(max(r.Max, ^r.Min)) + 1
	if largest > (math.MaxInt64-s.reach)/uint64(v.Len) {
		return false
	}
	s.reach += largest * uint64(v.Len)
	return true
}

func (s *exactSum) Update(groups []int32, args []*columnar.Vector) error {
	if s.fits(args[0]) {
		addTo(s.narrow, groups, args[0].Int64s())
		return nil
	}
	return s.addWide(args[0], groups, 0)
}

func (s *exactSum) UpdateAll(group int32, _ int, args []*columnar.Vector) error {
	if s.fits(args[0]) {
		s.narrow[group] += kernel.Sum(args[0].Int64s())
		return nil
	}
	return s.addWide(args[0], nil, group)
}

// addWide adds v's rows to their groups or, if groups is nil, all to one.
func (s *exactSum) addWide(v *columnar.Vector, groups []int32, group int32) error {
	s.wide = resized(s.mem, s.wide, len(s.narrow), columnar.Int128{})
	for i, x := range s.widened.Wide(v, nil).Int128s() {
		if groups != nil {
			group = groups[i]
		}
		var ok bool
		if s.wide[group], ok = s.wide[group].AddChecked(x); !ok {
			return s.overflow()
		}
	}
	return nil
}

func (s *exactSum) overflow() error {
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "overflow: the sum does not fit %s", s.result)
}

func (s *exactSum) Merge(groups []int32, states []*columnar.Vector) error {
	return s.Update(groups, states)
}

func (s *exactSum) Export(out []columnar.Scratch, from, n int) error {
	return s.totals(&out[0], from, n)
}

func (s *exactSum) totals(out *columnar.Scratch, from, n int) error {
	if s.wide == nil {
		copy(out.Reset(s.result, columnar.FormInt64, n).Int64s(), s.narrow[from:])
		return nil
	}
	sums := out.Reset(s.result, columnar.FormInt128, n).Int128s()
	for i := range sums {
		var ok bool
		if sums[i], ok = s.wide[from+i].AddChecked(columnar.Wide(s.narrow[from+i])); !ok {
			return s.overflow()
		}
	}
	return nil
}

func (s *exactSum) Result(out *columnar.Scratch, from, n int) error {
	if err := s.totals(out, from, n); err != nil || s.wide == nil {
		return err
	}
	lo, hi := s.result.Limits()
	for _, sum := range out.Int128s() {
		if sum.Less(lo) || hi.Less(sum) {
			return s.overflow()
		}
	}
	return nil
}

type average struct {
	sum   summer
	count counter
	parts []columnar.Scratch
}

func (a *average) Resize(groups int) {
	a.sum.Resize(groups)
	a.count.Resize(groups)
}

func (a *average) Update(groups []int32, args []*columnar.Vector) error {
	return cmp.Or(a.sum.Update(groups, args), a.count.Update(groups, nil))
}

func (a *average) UpdateAll(group int32, rows int, args []*columnar.Vector) error {
	return cmp.Or(a.sum.UpdateAll(group, rows, args), a.count.UpdateAll(group, rows, nil))
}

func (a *average) Merge(groups []int32, states []*columnar.Vector) error {
	return cmp.Or(a.sum.Merge(groups, states[:1]), a.count.Merge(groups, states[1:]))
}

func (a *average) Export(out []columnar.Scratch, from, n int) error {
	return cmp.Or(a.sum.Export(out[:1], from, n), a.count.Export(out[1:], from, n))
}

func (a *average) Result(out *columnar.Scratch, from, n int) error {
	if err := a.sum.Export(a.parts[:1], from, n); err != nil {
		return err
	}
	sums := a.parts[1].Full(&a.parts[0].Vector, nil)
	divide(out.Reset(columnar.TypeDouble, columnar.FormFloat64, n).Float64s(), sums, a.count.counts[from:from+n])
	return nil
}

// divide rounds once where it can: it scales the count, not the sum.
func divide(means []float64, sums *columnar.Vector, counts []int64) {
	if sums.Form == columnar.FormFloat64 {
		copy(means, sums.Float64s())
	} else {
		for i, sum := range sums.Int128s() {
			means[i] = sum.Float64()
		}
	}
	unit := math.Pow10(int(sums.Type.Scale))
	for i, count := range counts {
		means[i] /= float64(count) * unit
	}
}
