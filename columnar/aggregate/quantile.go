package aggregate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

func quantiles() []Function {
	return []Function{
		{
			Name: "median", Usage: "median(x)", Resolve: resolveMedian,
			Doc: "The middle value. Of two, it is the point between them for numbers and times, and otherwise the lower.",
		},
		{
			Name: "quantile_cont", Aliases: []string{"percentile"}, Usage: "quantile_cont(x, fraction)", Resolve: resolveQuantile(true),
			Doc: "The point that lies a fraction of the way through the sorted values, from the top if it is negative.",
		},
		{
			Name: "quantile_disc", Aliases: []string{"quantile", "approx_quantile", "approx_percentile", "percentile_approx"},
			Usage: "quantile_disc(x, fraction)", Resolve: resolveQuantile(false),
			Doc: "The first value at or past a fraction of the sorted values, from the top if it is negative.",
		},
		{
			Name: "mad", Usage: "mad(x)", Resolve: resolveMedianDeviation,
			Doc: "The median distance from the median, for numbers other than decimals of over 18 digits.",
		},
	}
}

// fraction is a place in the order, held as a ratio so that a tenth of ten rows is one row.
type fraction struct {
	numerator, denominator int64
	descending             bool
}

// newFraction finds the simplest ratio that rounds to f, from -1 to 1, by its continued fraction.
func newFraction(f float64) fraction {
	const one = 1 << 62
	size := math.Abs(f)
	best, previous := fraction{0, 1, math.Signbit(f)}, fraction{numerator: 1}
	for a, b := int64(one), int64(size*one); b != 0 && best.float() != size; a, b = b, a%b {
		best, previous = fraction{a/b*best.numerator + previous.numerator, a/b*best.denominator + previous.denominator, best.descending}, best
	}
	return best
}

func (f fraction) float() float64 { return float64(f.numerator) / float64(f.denominator) }

// of is the whole part of n times f, and what is left as a fraction.
func (f fraction) of(n int) (int, fraction) {
	whole, rest := columnar.Mul64(int64(n), f.numerator).QuoRem(columnar.Wide(f.denominator))
	return int(whole.Int64()), fraction{numerator: rest.Int64(), denominator: f.denominator}
}

// between is the point a fraction of the way from a to b. It rounds as DuckDB does for values
// of type t: times to the nearest, wide decimals toward a, and other decimals toward zero.
func (f fraction) between(a, b columnar.Int128, t columnar.Type) columnar.Int128 {
	// Whole multiples of the denominator are weighed apart from the rest, so that nothing overflows.
	var whole, rest columnar.Int128
	denominator, weights := columnar.Wide(f.denominator), [2]int64{f.denominator - f.numerator, f.numerator}
	for i, x := range [2]columnar.Int128{a, b} {
		q, r := x.QuoRem(denominator)
		q, _ = q.MulChecked(columnar.Wide(weights[i]))
		whole, rest = whole.Add(q), rest.Add(columnar.Mul64(r.Int64(), weights[i]))
	}
	carry, rest := rest.QuoRem(denominator)
	whole, over := whole.Add(carry), rest.Int64()
	if over < 0 {
		whole, over = whole.Sub(columnar.Wide(1)), over+f.denominator
	}
	var up bool
	switch short := f.denominator - over; {
	case !t.IsExact():
		up = over > short || over == short && whole.Hi >= 0
	case t.Form() == columnar.FormInt128:
		up = over > 0 && b.Less(a)
	default:
		up = over > 0 && whole.Hi < 0
	}
	return whole.Add(columnar.Wide(int64(columnar.Count(up))))
}

// continuousType is the type in which there are points between values of t, if there are any.
func continuousType(t columnar.Type) (columnar.Type, bool) {
	switch t.Kind {
	case columnar.KindBoolean, columnar.KindVarchar, columnar.KindBlob, columnar.KindUUID:
		return t, false
	case columnar.KindDate:
		return columnar.TypeTimestamp, true
	}
	if t.IsInteger() || t == columnar.TypeNull {
		return columnar.TypeDouble, true
	}
	return t, true
}

func resolveMedian(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	t, continuous := continuousType(args[0].Type)
	return quantileOverload(t, fraction{numerator: 1, denominator: 2}, continuous), nil
}

func resolveQuantile(continuous bool) func([]function.Arg) (*Overload, error) {
	return func(args []function.Arg) (*Overload, error) {
		if len(args) != 2 {
			return nil, nil
		}
		t, ok := args[0].Type, true
		if continuous {
			t, ok = continuousType(t)
		}
		if !ok {
			return nil, nil
		}
		f := math.NaN()
		if k := args[1].Const; k != nil && !k.Null && k.Type.IsFloat() {
			f = k.Float
		} else if k != nil && !k.Null && k.Type.IsExact() {
			f = k.Int.Float64() / math.Pow10(int(k.Type.Scale))
		}
		if !(math.Abs(f) <= 1) {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the fraction of a quantile must be a constant number from -1 to 1")
		}
		o := quantileOverload(t, newFraction(f), continuous)
		o.Consumed = 1
		return o, nil
	}
}

func quantileOverload(t columnar.Type, at fraction, continuous bool) *Overload {
	held := t
	if t.IsFloat() {
		held = columnar.TypeBigInt
	}
	return &Overload{Params: types(t), Result: t, New: func(mem *columnar.Lease) Accumulator {
		return &quantile{newCollection(mem, held), t, at, continuous, columnar.NewScratch(mem)}
	}}
}

// quantile collects floats as their keys, which order as integers.
type quantile struct {
	*collection
	typ        columnar.Type
	at         fraction
	continuous bool
	keys       *columnar.Scratch
}

func (q *quantile) Update(groups []int32, args []*columnar.Vector) error {
	if !q.typ.IsFloat() {
		return q.collection.Update(groups, args)
	}
	keys := q.keys.Reset(columnar.TypeBigInt, columnar.FormInt64, len(groups)).Int64s()
	for i, x := range args[0].Float64s() {
		keys[i] = columnar.FloatKey(x)
	}
	return q.collection.Update(groups, []*columnar.Vector{&q.keys.Vector})
}

func floatOfKey(key int64) float64 {
	return math.Copysign(math.Float64frombits(uint64(max(key, -key))), float64(key))
}

func (q *quantile) Result(out *columnar.Scratch, from, n int) (err error) {
	switch form := q.arrange().Form; {
	case q.typ.IsFloat():
		locate(q, out.Reset(q.typ, columnar.FormFloat64, n).Float64s(), from, &integerOrder, floatOfKey, q.betweenFloats)
	case form == columnar.FormInt64:
		locate(q, out.Reset(q.typ, form, n).Int64s(), from, &integerOrder, itself, q.betweenIntegers)
	case form == columnar.FormInt128:
		locate(q, out.Reset(q.typ, form, n).Int128s(), from, &wideOrder, itself, func(a, b columnar.Int128, way fraction) columnar.Int128 {
			return way.between(a, b, q.typ)
		})
	case form == columnar.FormString:
		locate(q, out.Reset(q.typ, form, n).Strings(), from, &stringOrder, itself, nil)
	default:
		locate(q, out.Reset(q.typ, form, n).Intervals(), from, &intervalOrder, itself, func(a, b columnar.Interval, way fraction) columnar.Interval {
			days, micros := way.between(a.Span(), b.Span(), q.typ).QuoRem(columnar.Wide(columnar.MicrosPerDay))
			point, fits := calendar.NewInterval(0, days.Int64(), micros)
			if !fits {
				err = sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "overflow: the quantile does not fit INTERVAL")
			}
			return point
		})
	}
	return err
}

func itself[T any](x T) T { return x }

func (q *quantile) betweenFloats(a, b float64, way fraction) float64 {
	if a == b {
		return a
	}
	point := math.FMA(way.float(), b-a, a) // rounds once
	if math.IsInf(b-a, 0) {
		point = float64(a*(1-way.float())) + float64(b*way.float())
	}
	if q.typ == columnar.TypeFloat {
		return float64(float32(point))
	}
	return point
}

func (q *quantile) betweenIntegers(a, b int64, way fraction) int64 {
	isTime := !q.typ.IsExact()
	switch {
	case isTime && !calendar.IsFinite(a):
		return a
	case isTime && !calendar.IsFinite(b):
		return b
	}
	return way.between(columnar.Wide(a), columnar.Wide(b), q.typ).Int64()
}

// locate finds the quantile of each group in results, which begin with group from.
func locate[T, R columnar.Element](q *quantile, results []R, from int, order *ordering[T], value func(T) R, between func(a, b R, way fraction) R) {
	clear(results)
	for i := range results {
		s := members[T](q.collection, from+i)
		if len(s) == 0 {
			continue
		}
		rank, way := q.at.of(len(s) - columnar.Count(q.continuous))
		if !q.continuous {
			rank, way = max(rank-columnar.Count(way.numerator == 0), 0), fraction{}
		}
		if q.at.descending {
			rank = len(s) - 1 - rank - columnar.Count(way.numerator != 0)
		}
		if results[i] = value(order.nth(s, rank)); way.numerator == 0 {
			continue
		}
		if next := value(order.least(s[rank+1:])); q.at.descending {
			results[i] = between(next, results[i], way)
		} else {
			results[i] = between(results[i], next, way)
		}
	}
}
