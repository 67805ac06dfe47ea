package aggregate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/literal"
)

// row is one input row of a call.
type row struct {
	group    int
	filtered bool
	args     []columnar.Value
}

// driver feeds a Call as an operator does: it numbers groups as they first occur.
type driver struct {
	t       *testing.T
	mem     *columnar.Lease
	o       *Overload
	call    *Call
	numbers map[int]int32
	keys    []int
}

var pool columnar.Pool

func newDriver(t *testing.T, o *Overload) *driver {
	mem := pool.Lease()
	t.Cleanup(mem.Release)
	return &driver{t: t, mem: mem, o: o, call: NewCall(o, mem), numbers: map[int]int32{}}
}

func (d *driver) assign(keys ...int) Groups {
	var ids []int32
	for _, key := range keys {
		if _, known := d.numbers[key]; !known {
			d.numbers[key], d.keys = int32(len(d.keys)), append(d.keys, key)
		}
		ids = append(ids, d.numbers[key])
	}
	return Groups{ids, len(d.keys)}
}

func (d *driver) reset() {
	d.call.Reset()
	d.keys = nil
	clear(d.numbers)
}

// update wipes the batch's strings afterward, since they are only lent.
func (d *driver) update(rows []row) error {
	keys, keep := make([]int, len(rows)), make(columnar.Bitmap, columnar.Words(len(rows)))
	for i, r := range rows {
		keys[i] = r.group
		keep.Put(i, !r.filtered)
	}
	if keep.Count(len(rows)) == len(rows) {
		keep = nil
	}
	var args []*columnar.Vector
	arena, one := columnar.NewArena(d.mem), columnar.NewScratch(d.mem)
	for i, t := range d.o.Params {
		b := columnar.NewBuilder(t, d.mem, arena)
		for _, r := range rows {
			b.Append(one.Repeat(r.args[i], 1), nil)
		}
		args = append(args, b.Vector())
	}
	err := d.call.Update(d.assign(keys...), args, keep)
	for _, v := range args {
		for i := 0; v.Form == columnar.FormString && i < v.Len; i++ {
			clear(v.Strings()[i].Bytes())
		}
	}
	return err
}

const groupsAtOnce = 70 // not a whole number of validity words

// moveTo merges the states into other, and resets d.
func (d *driver) moveTo(other *driver) error {
	defer d.reset()
	out := columnar.NewScratches(d.mem, len(d.o.State))
	for from := 0; from < len(d.keys); from += groupsAtOnce {
		n := min(groupsAtOnce, len(d.keys)-from)
		if err := d.call.Export(out, from, n); err != nil {
			return err
		}
		var states []*columnar.Vector
		for i := range out {
			if states = append(states, &out[i].Vector); out[i].Type != d.o.State[i] {
				d.t.Fatalf("%s exports %s as state %d, not %s", d.o.Name, out[i].Type, i, d.o.State[i])
			}
		}
		if err := other.call.Merge(other.assign(d.keys[from:from+n]...), states); err != nil {
			return err
		}
	}
	return nil
}

// results covers groups 0 to count-1, with or without rows.
func (d *driver) results(count int) ([]columnar.Value, error) {
	for key := range count {
		d.assign(key)
	}
	d.call.Cover(count)
	values, out := make([]columnar.Value, count), columnar.NewScratch(d.mem)
	for from := 0; from < count; from += groupsAtOnce {
		if err := d.call.Result(out, from, min(groupsAtOnce, count-from)); err != nil {
			return nil, err
		}
		for i := range out.Len {
			values[d.keys[from+i]] = out.Value(i)
		}
	}
	return values, nil
}

// compute runs the rows in batches and, if inParts, moves them through exported states.
func compute(t *testing.T, o *Overload, rows []row, groups, batchRows int, inParts bool) ([]columnar.Value, error) {
	final, partial := newDriver(t, o), newDriver(t, o)
	if len(rows) > 0 { // what came before a Reset must leave no trace
		_ = final.update(rows[len(rows)/2:][:min(batchRows, len(rows)-len(rows)/2)])
		final.reset()
	}
	if inParts = inParts && len(o.State) > 0; !inParts {
		partial = final
	}
	for from := 0; from < len(rows); from += batchRows {
		err := partial.update(rows[from:min(from+batchRows, len(rows))])
		if err == nil && inParts && (from/batchRows%2 == 1 || from+batchRows >= len(rows)) {
			err = partial.moveTo(final)
		}
		if err != nil {
			return nil, err
		}
	}
	return final.results(groups)
}

func sameValue(got, want columnar.Value) bool {
	switch {
	case got.Type != want.Type || got.Null || want.Null:
		return got.Type == want.Type && got.Null == want.Null
	case got.Type.IsFloat() && math.Abs(got.Float-want.Float) <= 1e-9*min(max(1, math.Abs(want.Float)), 1e300):
		return true
	}
	return got.Compare(want) == 0
}

func randomValue(rng *rand.Rand, t columnar.Type, wild bool) columnar.Value {
	n := rng.Int64N(41) - 20
	v := columnar.Value{Type: t}
	switch t.Form() {
	case columnar.FormFloat64:
		if v.Float = float64(n) / 8; wild && rng.IntN(9) == 0 {
			v.Float = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[rng.IntN(4)]
		}
	case columnar.FormString:
		v.Text = strings.Repeat("pre", rng.IntN(7)) + strings.Repeat("é", int(n&3))
	case columnar.FormInterval:
		v.Interval = columnar.Interval{Months: int32(n / 8), Days: int32(rng.IntN(3) * 30), Micros: n}
	default:
		switch v.Int = columnar.Wide(n); {
		case t == columnar.TypeBoolean:
			v.Int = columnar.Wide(n & 1)
		case wild && t == columnar.TypeBigInt && rng.IntN(9) == 0:
			v.Int = columnar.Wide(math.MaxInt64 ^ n>>63)
		case wild && t.Form() == columnar.FormInt128 && rng.IntN(200) == 0:
			v.Int.Hi = n
		}
	}
	return v
}

// naive computes one group, from the rows that the accumulator would be shown.
type naive func(rows [][]columnar.Value, result columnar.Type) columnar.Value

func column(rows [][]columnar.Value, i int) (values []columnar.Value) {
	for _, r := range rows {
		values = append(values, r[i])
	}
	return values
}

func sortedValues(rows [][]columnar.Value) []columnar.Value {
	return slices.SortedFunc(slices.Values(column(rows, 0)), columnar.Value.Compare)
}

func naiveBest(key, order int) naive {
	return func(rows [][]columnar.Value, _ columnar.Type) columnar.Value {
		return slices.MaxFunc(rows, func(a, b []columnar.Value) int { return order * a[key].Compare(b[key]) })[0]
	}
}

func naiveFold(f func(a, b columnar.Value) columnar.Value) naive {
	return func(rows [][]columnar.Value, result columnar.Type) columnar.Value {
		v := rows[0][0]
		for _, r := range rows[1:] {
			v = f(v, r[0])
		}
		v.Type = result
		return v
	}
}

func naiveBits(f func(a, b uint64) uint64) naive {
	return naiveFold(func(a, b columnar.Value) columnar.Value {
		return columnar.Value{Int: columnar.Int128{Lo: f(a.Int.Lo, b.Int.Lo), Hi: int64(f(uint64(a.Int.Hi), uint64(b.Int.Hi)))}}
	})
}

var naiveSum = naiveFold(func(a, b columnar.Value) columnar.Value {
	return columnar.Value{Int: a.Int.Add(b.Int), Float: a.Float + b.Float}
})

// centralMoment is the mean product of the given columns' distances from their means.
func centralMoment(rows [][]columnar.Value, columns ...int) (moment float64) {
	var sums [2]float64
	for _, r := range rows {
		for i, v := range r {
			sums[i] += v.Float
		}
	}
	for _, r := range rows {
		product := 1.0
		for _, i := range columns {
			product *= r[i].Float - sums[i]/float64(len(rows))
		}
		moment += product
	}
	return moment / float64(len(rows))
}

func naiveStatistic(f func(rows [][]columnar.Value, n float64) (float64, bool)) naive {
	return func(rows [][]columnar.Value, result columnar.Type) columnar.Value {
		x, ok := f(rows, float64(len(rows)))
		return columnar.Value{Type: result, Float: x, Null: !ok}
	}
}

// naiveTenths is quantile_cont of exact numbers, at so many tenths.
func naiveTenths(tenths int) naive {
	return func(rows [][]columnar.Value, result columnar.Type) columnar.Value {
		values := sortedValues(rows)
		if tenths < 0 {
			slices.Reverse(values)
		}
		at := (len(values) - 1) * max(tenths, -tenths)
		a, b := values[at/10].Int.Big(), values[(at+9)/10].Int.Big()
		ten := big.NewInt(10)
		if b.Mul(b.Sub(b, a), big.NewInt(int64(at%10))); result.Form() == columnar.FormInt128 {
			a.Add(a, b.Quo(b, ten))
		} else {
			a.Quo(a.Add(a.Mul(a, ten), b), ten)
		}
		x, _ := literal.ParseInt128(a.String())
		return columnar.Value{Type: result, Int: x}
	}
}

type property struct {
	name  string
	types []columnar.Type
	want  naive
	pair  bool
	tame  bool            // no infinities or huge numbers
	extra *columnar.Value // a last, constant argument
}

func properties() []property {
	huge, double, narrow, wide := columnar.TypeHugeInt, types(columnar.TypeDouble), columnar.Decimal(9, 2), columnar.Decimal(38, 2)
	every := types(columnar.TypeBoolean, columnar.TypeBigInt, huge, columnar.TypeDouble, columnar.TypeVarchar, columnar.TypeInterval)
	numbers, integers := types(columnar.TypeBigInt, huge, narrow, wide, columnar.TypeDouble), types(columnar.TypeBigInt, huge)
	tenths := func(n int64) *columnar.Value { return new(columnar.IntValue(columnar.Decimal(2, 1), n)) }
	first := naiveFold(func(a, _ columnar.Value) columnar.Value { return a })
	return []property{
		{name: "count", types: every, want: func(rows [][]columnar.Value, t columnar.Type) columnar.Value {
			return columnar.IntValue(t, int64(len(rows)))
		}},
		{name: "sum", types: numbers, want: naiveSum},
		{name: "avg", types: numbers, want: naiveStatistic(func(rows [][]columnar.Value, n float64) (float64, bool) {
			sum := naiveSum(rows, huge)
			return (sum.Float + sum.Int.Float64()) / n / math.Pow10(int(rows[0][0].Type.Scale)), true
		})},
		{name: "min", types: every, want: naiveBest(0, -1)},
		{name: "max", types: every, want: naiveBest(0, 1)},
		{name: "arg_min", types: every, pair: true, want: naiveBest(1, -1)},
		{name: "arg_max", types: every, pair: true, want: naiveBest(1, 1)},
		{name: "first", types: every, want: first},
		{name: "any_value", types: every, want: first},
		{name: "last", types: every, want: naiveFold(func(_, b columnar.Value) columnar.Value { return b })},
		{name: "bool_and", types: every[:1], want: naiveBest(0, -1)},
		{name: "count_if", types: every[:1], want: naiveSum},
		{name: "bit_and", types: integers, want: naiveBits(func(a, b uint64) uint64 { return a & b })},
		{name: "bit_or", types: integers, want: naiveBits(func(a, b uint64) uint64 { return a | b })},
		{name: "bit_xor", types: integers, want: naiveBits(func(a, b uint64) uint64 { return a ^ b })},
		{name: "product", types: double, tame: true, want: naiveFold(func(a, b columnar.Value) columnar.Value { return columnar.DoubleValue(a.Float * b.Float) })},
		{name: "var_samp", types: double, tame: true, want: naiveStatistic(func(rows [][]columnar.Value, n float64) (float64, bool) {
			return centralMoment(rows, 0, 0) * n / (n - 1), n > 1
		})},
		{name: "kurtosis_pop", types: double, tame: true, want: naiveStatistic(func(rows [][]columnar.Value, _ float64) (float64, bool) {
			variance := centralMoment(rows, 0, 0)
			return centralMoment(rows, 0, 0, 0, 0)/(variance*variance) - 3, variance > 0
		})},
		{name: "corr", types: double, tame: true, pair: true, want: naiveStatistic(func(rows [][]columnar.Value, _ float64) (float64, bool) {
			return centralMoment(rows, 0, 1) / math.Sqrt(centralMoment(rows, 0, 0)*centralMoment(rows, 1, 1)), true
		})},
		{name: "median", types: types(narrow, wide), want: naiveTenths(5)},
		{name: "quantile_cont", types: types(narrow, wide), extra: tenths(-3), want: naiveTenths(-3)},
		{name: "quantile_disc", types: every, extra: tenths(7), want: func(rows [][]columnar.Value, _ columnar.Type) columnar.Value {
			return sortedValues(rows)[(7*len(rows)+9)/10-1]
		}},
		{name: "mode", types: every, want: func(rows [][]columnar.Value, _ columnar.Type) columnar.Value {
			counts := make([]int, len(rows))
			for _, r := range rows {
				counts[slices.IndexFunc(rows, func(s []columnar.Value) bool { return r[0].Compare(s[0]) == 0 })]++
			}
			return rows[slices.Index(counts, slices.Max(counts))][0]
		}},
		{
			name: "string_agg", types: types(columnar.TypeVarchar), extra: new(columnar.TextValue("; ")),
			want: naiveFold(func(a, b columnar.Value) columnar.Value { return columnar.TextValue(a.Text + "; " + b.Text) }),
		},
	}
}

func TestAgainstNaiveLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, p := range properties() {
		t.Run(p.name, func(t *testing.T) {
			for _, typ := range p.types {
				for trial := range 12 {
					args := []function.Arg{{Type: typ}}
					if p.pair {
						args = append(args, function.Arg{Type: p.types[rng.IntN(len(p.types))]})
					} else if p.extra != nil {
						args = append(args, function.Arg{Type: p.extra.Type, Const: p.extra})
					}
					o, err := Resolve(p.name, args)
					if err != nil {
						t.Fatal(err)
					}
					p.check(t, rng, o, []int{1, 5, 150}[trial%3], trial/3%2 == 1)
				}
			}
		})
	}
}

func (p property) check(t *testing.T, rng *rand.Rand, o *Overload, groups int, inParts bool) {
	rows, shown := make([]row, rng.IntN(500)), make([][][]columnar.Value, groups)
	cleanRows, gapShare := rng.IntN(len(rows)+1), []float64{0, 0.2, 0.9}[rng.IntN(3)]
	for i := range rows {
		gap := func() bool { return (i >= cleanRows || cleanRows%2 == 0) && rng.Float64() < gapShare }
		r, hasNull := row{group: rng.IntN(groups), filtered: gap()}, false
		for _, param := range o.Params {
			v := randomValue(rng, param, !p.tame)
			v.Null = gap()
			r.args, hasNull = append(r.args, v), hasNull || v.Null
		}
		if rows[i] = r; !r.filtered && (!hasNull || o.Is(SeesNulls)) {
			shown[r.group] = append(shown[r.group], r.args)
		}
	}
	got, err := compute(t, o, rows, groups, 1+rng.IntN(130), inParts)
	if err != nil {
		t.Fatal(err)
	}
	for g := range got {
		want := columnar.NullValue(o.Result)
		if len(shown[g]) > 0 || o.Is(ZeroWhenEmpty) {
			want = p.want(shown[g], o.Result)
		}
		if !sameValue(got[g], want) {
			t.Fatalf("%v in parts %t: group %d of %d is %s, want %s", o.Params, inParts, g, groups, literal.Format(got[g]), literal.Format(want))
		}
	}
}
