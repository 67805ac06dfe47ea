package aggregate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
)

// An end of the order is a type with its own array length, so that each gets its own loops.
type (
	lowest  [1]byte
	highest [2]byte
)

type end interface{ lowest | highest }

func isLowest[E end]() bool {
	var e E
	return len(e) == len(lowest{})
}

func extremes() []Function {
	return []Function{
		{Name: "min", Usage: "min(x)", Doc: "The least value.", Resolve: resolveExtreme[lowest]},
		{Name: "max", Usage: "max(x)", Doc: "The greatest value. NaN is above every number.", Resolve: resolveExtreme[highest]},
		{
			Name: "arg_min", Aliases: []string{"argmin", "min_by"}, Usage: "arg_min(x, key)",
			Doc: "The x of the first row with the least key, among those where neither is NULL.", Resolve: resolveArgExtreme[lowest](0),
		},
		{
			Name: "arg_max", Aliases: []string{"argmax", "max_by"}, Usage: "arg_max(x, key)",
			Doc: "The x of the first row with the greatest key, among those where neither is NULL.", Resolve: resolveArgExtreme[highest](0),
		},
		{Name: "arg_min_null", Usage: "arg_min_null(x, key)", Doc: "As arg_min, but x may be NULL.", Resolve: resolveArgExtreme[lowest](SeesNulls)},
		{Name: "arg_max_null", Usage: "arg_max_null(x, key)", Doc: "As arg_max, but x may be NULL.", Resolve: resolveArgExtreme[highest](SeesNulls)},
		{Name: "any_value", Usage: "any_value(x)", Doc: "The first value that is not NULL.", Resolve: resolveEdge[lowest](IgnoresDuplicates)},
		{
			Name: "first", Aliases: []string{"arbitrary"}, Usage: "first(x)", Doc: "The value in the first row, even if it is NULL.",
			Resolve: resolveEdge[lowest](SeesNulls | IgnoresDuplicates),
		},
		{Name: "last", Usage: "last(x)", Doc: "The value in the last row, even if it is NULL.", Resolve: resolveEdge[highest](SeesNulls)},
	}
}

func types(t ...columnar.Type) []columnar.Type { return t }

func resolveExtreme[E end](args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	t := args[0].Type
	return &Overload{
		Params: types(t), Result: t, Traits: IgnoresDuplicates, State: types(t), Rollup: pick[E]("min", "max"),
		New: func(mem *columnar.Lease) Accumulator {
			switch t.Form() {
			case columnar.FormInt64:
				return &intExtreme[E]{perGroup[int64]{mem: mem, typ: t, empty: pick[E, int64](math.MaxInt64, math.MinInt64)}}
			case columnar.FormFloat64:
				return &floatExtreme[E]{perGroup[float64]{mem: mem, typ: t, empty: pick[E](math.NaN(), math.Inf(-1))}}
			}
			return &wideExtreme[E]{contest[E]{best: newCells(mem, t)}}
		},
	}, nil
}

func pick[E end, T any](ifLowest, ifHighest T) T {
	if isLowest[E]() {
		return ifLowest
	}
	return ifHighest
}

// perGroup is most of an accumulator whose state and result are the same one value.
type perGroup[T columnar.Element] struct {
	mem    *columnar.Lease
	typ    columnar.Type
	empty  T
	values []T
}

func (p *perGroup[T]) Resize(groups int) { p.values = resized(p.mem, p.values, groups, p.empty) }

func (p *perGroup[T]) Export(out []columnar.Scratch, from, n int) error {
	return p.Result(&out[0], from, n)
}

func (p *perGroup[T]) Result(out *columnar.Scratch, from, n int) error {
	emit(out, p.typ, p.values[from:from+n])
	return nil
}

type intExtreme[E end] struct{ perGroup[int64] }

func (e *intExtreme[E]) Update(groups []int32, args []*columnar.Vector) error {
	var side E
	best, values := e.values, args[0].Int64s()[:len(groups)]
	for i, g := range groups {
		if len(side) == len(lowest{}) {
			best[g] = min(best[g], values[i])
		} else {
			best[g] = max(best[g], values[i])
		}
	}
	return nil
}

func (e *intExtreme[E]) UpdateAll(group int32, _ int, args []*columnar.Vector) error {
	lo, hi := kernel.MinMax(args[0].Int64s())
	e.values[group] = pick[E](min(e.values[group], lo), max(e.values[group], hi))
	return nil
}

func (e *intExtreme[E]) Merge(groups []int32, states []*columnar.Vector) error {
	return e.Update(groups, states)
}

type floatExtreme[E end] struct{ perGroup[float64] }

// floatBeats reports whether x lies strictly further toward the end than best, with NaN highest.
func floatBeats[E end](x, best float64) bool {
	var side E
	if len(side) == len(lowest{}) {
		return !(x >= best) && !math.IsNaN(x)
	}
	return !(x <= best) && !math.IsNaN(best)
}

func (e *floatExtreme[E]) Update(groups []int32, args []*columnar.Vector) error {
	best, values := e.values, args[0].Float64s()[:len(groups)]
	for i, g := range groups {
		if floatBeats[E](values[i], best[g]) {
			best[g] = values[i]
		}
	}
	return nil
}

func (e *floatExtreme[E]) UpdateAll(group int32, _ int, args []*columnar.Vector) error {
	best := e.values[group]
	for _, x := range args[0].Float64s() {
		if floatBeats[E](x, best) {
			best = x
		}
	}
	e.values[group] = best
	return nil
}

func (e *floatExtreme[E]) Merge(groups []int32, states []*columnar.Vector) error {
	return e.Update(groups, states)
}

// contest keeps each group's best key, of any type.
type contest[E end] struct {
	best    *cells
	winners []int32
}

// enter returns the rows, in order, whose key was the best of its group so far. NULL never is.
func (c *contest[E]) enter(groups []int32, keys *columnar.Vector) []int32 {
	keys = c.best.wide.Full(keys, nil)
	c.winners = columnar.Reuse(c.best.mem, c.winners, len(groups))[:0]
	better := pick[E](-1, 1)
	switch keys.Form {
	case columnar.FormInt64:
		compete(c, groups, keys, func(x, best *int64) bool { return pick[E](*x < *best, *x > *best) })
	case columnar.FormFloat64:
		compete(c, groups, keys, func(x, best *float64) bool { return floatBeats[E](*x, *best) })
	case columnar.FormInt128:
		compete(c, groups, keys, func(x, best *columnar.Int128) bool { return x.Compare(*best) == better })
	case columnar.FormString:
		compete(c, groups, keys, func(x, best *columnar.String) bool { return x.Compare(best) == better })
	default:
		compete(c, groups, keys, func(x, best *columnar.Interval) bool { return x.Span().Compare(best.Span()) == better })
	}
	c.best.adopt(groups, keys, c.winners)
	return c.winners
}

func compete[E end, T columnar.Element](c *contest[E], groups []int32, v *columnar.Vector, beats func(x, best *T) bool) {
	keys, best, entered := columnar.Values[T](v), cellValues[T](c.best), c.best.valid
	for i, g := range groups {
		if !v.IsNull(i) && (!entered.Get(int(g)) || beats(&keys[i], &best[g])) {
			entered.Set(int(g))
			best[g] = keys[i]
			c.winners = append(c.winners, int32(i))
		}
	}
}

// wideExtreme is min or max for the 16-byte forms.
type wideExtreme[E end] struct{ contest[E] }

func (e *wideExtreme[E]) Resize(groups int) { e.best.resize(groups) }

func (e *wideExtreme[E]) Update(groups []int32, args []*columnar.Vector) error {
	e.enter(groups, args[0])
	return nil
}

func (e *wideExtreme[E]) Merge(groups []int32, states []*columnar.Vector) error {
	return e.Update(groups, states)
}

func (e *wideExtreme[E]) Export(out []columnar.Scratch, from, n int) error {
	return e.Result(&out[0], from, n)
}

func (e *wideExtreme[E]) Result(out *columnar.Scratch, from, n int) error {
	e.best.emit(out, from, n)
	return nil
}

func resolveArgExtreme[E end](traits Traits) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if len(args) != 2 {
			return nil, nil
		}
		value, key := args[0].Type, args[1].Type
		return &Overload{
			// The key leads the state, since only it is never NULL in a group that has rows.
			Params: types(value, key), Result: value, Traits: traits | IgnoresDuplicates | OrderMatters, State: types(key, value),
			New: func(mem *columnar.Lease) Accumulator {
				return &argExtreme[E]{contest[E]{best: newCells(mem, key)}, newCells(mem, value)}
			},
		}, nil
	}
}

type argExtreme[E end] struct {
	contest[E]
	values *cells
}

func (e *argExtreme[E]) Resize(groups int) {
	e.best.resize(groups)
	e.values.resize(groups)
}

func (e *argExtreme[E]) Update(groups []int32, args []*columnar.Vector) error {
	e.values.store(groups, args[0], e.enter(groups, args[1]))
	return nil
}

func (e *argExtreme[E]) Merge(groups []int32, states []*columnar.Vector) error {
	return e.Update(groups, []*columnar.Vector{states[1], states[0]})
}

func (e *argExtreme[E]) Export(out []columnar.Scratch, from, n int) error {
	e.best.emit(&out[0], from, n)
	return e.Result(&out[1], from, n)
}

func (e *argExtreme[E]) Result(out *columnar.Scratch, from, n int) error {
	e.values.emit(out, from, n)
	return nil
}

func resolveEdge[E end](traits Traits) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if len(args) != 1 {
			return nil, nil
		}
		t := args[0].Type
		return &Overload{
			// The value may be NULL in a group that has rows, so it cannot lead the state.
			Params: types(t), Result: t, Traits: traits | OrderMatters, State: types(columnar.TypeBoolean, t),
			New: func(mem *columnar.Lease) Accumulator {
				return &edge[E]{values: newCells(mem, t), window: columnar.NewScratch(mem)}
			},
		}, nil
	}
}

// edge keeps the value of each group's first or last row.
type edge[E end] struct {
	values *cells
	seen   columnar.Bitmap
	rows   []int32
	window *columnar.Scratch
}

func (e *edge[E]) Resize(groups int) {
	e.values.resize(groups)
	e.seen = resized(e.values.mem, e.seen, columnar.Words(groups), 0)
}

func (e *edge[E]) Update(groups []int32, args []*columnar.Vector) error {
	e.rows = columnar.Reuse(e.values.mem, e.rows, len(groups))[:0]
	for i, g := range groups {
		if !isLowest[E]() || !e.seen.Get(int(g)) {
			e.seen.Set(int(g))
			e.rows = append(e.rows, int32(i))
		}
	}
	e.values.store(groups, args[0], e.rows)
	return nil
}

func (e *edge[E]) UpdateAll(group int32, rows int, args []*columnar.Vector) error {
	return e.Update([]int32{group}, []*columnar.Vector{e.window.Window(args[0], pick[E](0, rows-1), 1)})
}

func (e *edge[E]) Merge(groups []int32, states []*columnar.Vector) error {
	return e.Update(groups, states[1:])
}

func (e *edge[E]) Export(out []columnar.Scratch, from, n int) error {
	out[0].Repeat(columnar.BoolValue(true), n)
	return e.Result(&out[1], from, n)
}

func (e *edge[E]) Result(out *columnar.Scratch, from, n int) error {
	e.values.emit(out, from, n)
	return nil
}
