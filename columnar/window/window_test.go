package window_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/columnar/window"
)

var (
	rounds   = flag.Int("rounds", 80, "random queries per function")
	testPool = new(columnar.Pool)

	numberTypes = []columnar.Type{columnar.TypeBigInt, columnar.TypeDouble, columnar.TypeHugeInt, columnar.Decimal(12, 2), columnar.TypeInterval}
	allTypes    = append([]columnar.Type{columnar.TypeVarchar, columnar.TypeBoolean, columnar.TypeInteger, columnar.TypeDate}, numberTypes...)
)

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func bigint(x int64) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, x) }

// generate returns n random values with ties and, perhaps, NULLs and extremes.
func generate(r *rand.Rand, t columnar.Type, n, distinct int) []columnar.Value {
	nulls, extreme := oneOf(r, 0, 0, 0, 0.1, 0.1, 0.8, 1), r.IntN(3) == 0
	values := make([]columnar.Value, n)
	for i := range values {
		x, v := int64(r.IntN(distinct)-distinct/3), columnar.Value{Type: t}
		switch {
		case r.Float64() < nulls:
			v.Null = true
		case t.IsFloat() && extreme && r.IntN(30) == 0:
			v.Float = oneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1))
		case t.IsFloat():
			v.Float = float64(x)
		case t == columnar.TypeVarchar:
			v.Text = fmt.Sprint(strings.Repeat("ab", int(x&7)), x)
		case t == columnar.TypeInterval:
			v.Interval.Micros = x
		case t == columnar.TypeBoolean:
			v.Int = columnar.Wide(x & 1)
		case t == columnar.TypeHugeInt && extreme:
			v.Int = columnar.Mul64(x<<20, math.MaxInt64)
		case t == columnar.TypeBigInt && extreme:
			v.Int = columnar.Wide(x << 52)
		default:
			v.Int = columnar.Wide(x)
		}
		values[i] = v
	}
	return values
}

// shifted is v moved by a small amount.
func shifted(v columnar.Value, by int64) columnar.Value {
	switch v.Type.Form() {
	case columnar.FormFloat64:
		v.Float += float64(by)
	case columnar.FormInterval:
		v.Interval.Micros += by
	default:
		v.Int = v.Int.Add(columnar.Wide(by))
	}
	return v
}

// query is one call with its input, whose first column is the row number.
type query struct {
	columns   [][]columnar.Value
	partition []int
	keys      []order.Key
	call      window.Call
	args      []function.Arg
	vectors   map[int]*columnar.Vector // of columns, as they are needed
}

func (q *query) add(values []columnar.Value) int {
	q.columns = append(q.columns, values)
	return len(q.columns) - 1
}

func (q *query) input(values []columnar.Value) { q.call.Inputs = append(q.call.Inputs, q.add(values)) }

func newQuery(n int) *query {
	q := &query{vectors: map[int]*columnar.Vector{}}
	q.add(tabulate(n, func(i int) columnar.Value { return bigint(int64(i)) }))
	return q
}

func tabulate(n int, value func(int) columnar.Value) []columnar.Value {
	values := make([]columnar.Value, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// randomFunction tries argument lists until one fits.
func randomFunction(t *testing.T, r *rand.Rand, name string) (*window.Function, []function.Arg) {
	for range 5000 {
		args := make([]function.Arg, r.IntN(4))
		for i := range args {
			if args[i].Type = oneOf(r, allTypes...); i > 0 && r.IntN(2) == 0 {
				c := oneOf(r, columnar.DoubleValue(float64(r.IntN(21)-10)/10), columnar.IntValue(columnar.Decimal(3, 2), r.Int64N(201)-100), columnar.TextValue("-"))
				args[i] = function.Arg{Type: c.Type, Const: &c}
			}
		}
		if f, err := window.Resolve(name, args); err == nil {
			return f, args
		}
	}
	t.Fatalf("no arguments fit %s", name)
	return nil, nil
}

func randomQuery(t *testing.T, r *rand.Rand, name string, n int) *query {
	q := newQuery(n)
	for range r.IntN(3) {
		q.partition = append(q.partition, q.add(generate(r, oneOf(r, allTypes...), n, oneOf(r, 1, 2, 3, 40))))
	}
	frame := window.Frame{Unit: window.Unit(r.IntN(3)), Start: window.BoundKind(r.IntN(4))}
	frame.End = max(frame.Start, window.BoundKind(1+r.IntN(4)))
	keyCount, keyTypes := r.IntN(3), allTypes
	if frame.Unit == window.Range && (frame.Start.HasOffset() || frame.End.HasOffset()) {
		keyCount, keyTypes = 1, numberTypes
	}
	for range keyCount {
		column := q.add(generate(r, oneOf(r, keyTypes...), n, oneOf(r, 4, 50, 1000)))
		q.keys = append(q.keys, order.Key{Column: column, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
	}
	f, args := randomFunction(t, r, name)
	q.args, q.call.Spec = args, &window.Spec{Func: f, Frame: frame}
	for _, modifier := range []*bool{&q.call.IgnoreNulls, &q.call.Distinct, &q.call.Filtered} {
		*modifier = r.IntN(3) == 0
		*modifier = *modifier && q.call.Check() == nil
	}
	for i, param := range f.Params {
		values := generate(r, param, n, oneOf(r, 5, 30, 1000))
		if window.Exists(f.Name) && (i == 1 || name == "ntile") {
			for j := range values {
				values[j].Int = columnar.Wide(oneOf(r, 1, 2, 7, math.MaxInt64, 1+r.Int64N(20)))
				if i == 1 {
					values[j].Int = oneOf(r, values[j].Int, values[j].Int, values[j].Int.Neg(), columnar.Int128{})
				}
			}
		}
		q.input(values)
	}
	if q.call.Filtered {
		q.input(generate(r, columnar.TypeBoolean, n, 2))
	}
	for _, kind := range []window.BoundKind{frame.Start, frame.End} {
		if kind.HasOffset() {
			q.input(q.randomOffsets(r, kind))
		}
	}
	return q
}

func (q *query) randomOffsets(r *rand.Rand, kind window.BoundKind) []columnar.Value {
	limit, varies, unit := oneOf[int64](r, 0, 1, 3, 20, 90, 700), r.IntN(4) == 0, q.call.Frame.Unit
	return tabulate(len(q.columns[0]), func(i int) columnar.Value {
		offset := limit
		if varies {
			offset = r.Int64N(limit + 1)
		}
		v := bigint(offset)
		if unit == window.Range {
			if key := q.keys[0]; key.Descending == (kind == window.Following) {
				offset = -offset
			}
			v = shifted(q.columns[q.keys[0].Column][i], offset)
		} else if offset == 700 {
			v = bigint(math.MaxInt64)
		}
		v.Null = v.Null || varies && unit != window.Rows && r.IntN(20) == 0
		return v
	})
}

// block copies the columns, some of them as dictionary codes or narrowed to 64 bits.
func (q *query) block(r *rand.Rand, mem *columnar.Lease) *columnar.Block {
	batch := columnar.Batch{Len: len(q.columns[0])}
	var types []columnar.Type
	for _, values := range q.columns {
		t := values[0].Type
		v := columnar.NewScratch(mem).FromValues(t, values)
		narrow := columnar.Vector{Type: t, Form: columnar.FormInt64, Len: v.Len, Valid: v.Valid, Data: columnar.Alloc[byte](mem, 8*v.Len)}
		switch {
		case r.IntN(2) == 0:
		case v.Form == columnar.FormString:
			for i := range values {
				narrow.Int64s()[i] = int64(i)
			}
			narrow.Dict, v = columnar.NewDictionary(v.Strings()), &narrow
		case v.Form == columnar.FormInt128 && !slices.ContainsFunc(values, func(x columnar.Value) bool { return !x.Int.IsInt64() }):
			for i, x := range values {
				narrow.Int64s()[i] = x.Int.Int64()
			}
			v = &narrow
		}
		types, batch.Cols = append(types, t), append(batch.Cols, columnar.Column{Vec: v})
	}
	block := columnar.NewBlock(types, mem, columnar.NewArena(mem))
	block.Append(&batch)
	return block
}

// run returns the call's value for each input row, and the order in which the rows came.
func (q *query) run(t *testing.T, r *rand.Rand, batchRows int) (values []columnar.Value, rows []int, err error) {
	mem := testPool.Lease()
	defer mem.Release()
	block, scratch := q.block(r, mem), columnar.NewScratch(mem)
	values = make([]columnar.Value, block.Len)
	err = window.Compute(mem, block, q.partition, q.keys, []window.Call{q.call}, batchRows, nil, func(b *columnar.Batch) error {
		last := b.Cols[block.Width()]
		v := scratch.Flat(last.Vec, last.Rows)
		if b.Len > batchRows || v.Len != b.Len || v.Type != q.call.Func.Result {
			t.Fatalf("a batch of %d rows has %d values of type %s", b.Len, v.Len, v.Type)
		}
		for i, row := range b.Cols[0].Rows {
			values[row], rows = v.Value(i), append(rows, int(row))
			if x := values[row].Int.Int64(); v.Range.Known && !v.IsNull(i) && !columnar.Between(x, x).Within(v.Range) {
				t.Fatalf("%d is outside %v", x, v.Range)
			}
		}
		return nil
	})
	return values, rows, err
}

func same(a, b columnar.Value) bool {
	if a.Null || b.Null {
		return a.Null == b.Null
	}
	return a.Compare(b) == 0 || a.Type.IsFloat() && math.Abs(a.Float-b.Float) <= 1e-7*(1+min(math.Abs(a.Float), math.Abs(b.Float)))
}

func isLost(v columnar.Value) bool { return math.IsNaN(v.Float) || math.IsInf(v.Float, 0) }

func TestAgainstNaive(t *testing.T) {
	var names []string
	for _, e := range window.Functions() {
		names = append(names, e.Name)
	}
	for _, f := range aggregate.Functions() {
		names = append(names, f.Name)
	}
	defer func() {
		if testPool.InUse() != 0 {
			t.Errorf("%d bytes were not given back", testPool.InUse())
		}
	}()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(*rounds) {
				r := rand.New(rand.NewPCG(seed, uint64(len(name))))
				checkQuery(t, r, seed, randomQuery(t, r, name, oneOf(r, 1, 7, 64, 65, 100, 128, 200)))
			}
		})
	}
}

// Only these reach past a batch of the feeder and the third level of a tree.
func TestLargeInputs(t *testing.T) {
	for seed, name := range []string{"sum", "avg", "min", "arg_max", "arg_min", "any_value", "count", "median", "quantile_cont", "mode", "lag", "dense_rank"} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		checkQuery(t, r, uint64(seed), randomQuery(t, r, name, 2200))
	}
}

func checkQuery(t *testing.T, r *rand.Rand, seed uint64, q *query) {
	t.Helper()
	got, rows, err := q.run(t, r, oneOf(r, 1, 5, 64, columnar.BatchRows))
	want, partitions, wantErr := q.naive()
	about := fmt.Sprintf("seed %d: %s%v %+v", seed, q.call.Func.Name, q.call.Func.Params, *q.call.Spec)
	if (err != nil) != (wantErr != nil) {
		t.Fatalf("%s: error %v, want %v", about, err, wantErr)
	}
	if err != nil {
		return
	}
	for _, partition := range partitions {
		if at := slices.Index(rows, partition[0]); len(rows) != len(want) || !slices.Equal(rows[at:min(at+len(partition), len(rows))], partition) {
			t.Fatalf("%s: rows came as %v, without the run %v", about, rows, partition)
		}
	}
	// Whether an infinity makes a moment infinite or NaN depends on where the rows were split.
	usesMoments := strings.HasPrefix(q.call.Func.Name, "covar_") || strings.HasPrefix(q.call.Func.Name, "regr_")
	for row := range want {
		if bothLost := usesMoments && isLost(got[row]) && isLost(want[row]); !bothLost && !same(got[row], want[row]) {
			t.Fatalf("%s: row %d is %+v, want %+v", about, row, got[row], want[row])
		}
	}
}

// sliding is name(values) over ROWS offset PRECEDING, in input order.
func sliding(t *testing.T, name string, offset columnar.Value, values ...columnar.Value) *query {
	q := newQuery(len(values))
	f, err := window.Resolve(name, []function.Arg{{Type: values[0].Type}})
	if err != nil {
		t.Fatal(err)
	}
	q.call.Spec = &window.Spec{Func: f, Frame: window.Frame{Unit: window.Rows, Start: window.Preceding, End: window.CurrentRow}}
	q.input(values)
	q.input(slices.Repeat([]columnar.Value{offset}, len(values)))
	return q
}

func TestValuesThatLeftTheFrameLeaveNoTrace(t *testing.T) {
	_, most := columnar.TypeHugeInt.Limits()
	huge, one := func(x columnar.Int128) columnar.Value { return columnar.Value{Type: columnar.TypeHugeInt, Int: x} }, columnar.DoubleValue(1)
	for _, c := range []struct {
		values []columnar.Value
		want   columnar.Value
	}{
		{[]columnar.Value{columnar.DoubleValue(1e300), columnar.DoubleValue(math.NaN()), one, one}, columnar.DoubleValue(2)},
		{slices.Repeat([]columnar.Value{huge(columnar.Int128{}), huge(most)}, 40), huge(most)},
	} {
		got, _, err := sliding(t, "sum", bigint(1), c.values...).run(t, rand.New(rand.NewPCG(1, 1)), 16)
		if err != nil || got[len(got)-1] != c.want {
			t.Errorf("got %v, %v; want %v", got[len(got)-1], err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	_, most := columnar.TypeHugeInt.Limits()
	huge := columnar.Value{Type: columnar.TypeHugeInt, Int: most}
	backwards, unordered, ignoring := sliding(t, "sum", bigint(9), bigint(1)), sliding(t, "sum", bigint(9), bigint(1)), sliding(t, "sum", bigint(1), bigint(1))
	backwards.call.Frame.Unit, backwards.keys = window.Range, []order.Key{{Column: 1}}
	unordered.call.Frame.Unit, ignoring.call.IgnoreNulls = window.Range, true
	for want, q := range map[string]*query{
		"ROWS … PRECEDING cannot be negative":  sliding(t, "sum", bigint(-1), bigint(1)),
		"ROWS … PRECEDING cannot be NULL":      sliding(t, "sum", columnar.NullValue(columnar.TypeBigInt), bigint(1)),
		"RANGE … PRECEDING cannot be negative": backwards,
		"exactly one ORDER BY key":             unordered,
		"sum does not take IGNORE NULLS":       ignoring,
		"at least one bucket":                  sliding(t, "ntile", bigint(1), bigint(0)),
		"overflow":                             sliding(t, "sum", bigint(1), huge, huge, huge),
	} {
		if _, _, err := q.run(t, rand.New(rand.NewPCG(1, 1)), 16); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryPollCanStopTheWork(t *testing.T) {
	mem, stop := testPool.Lease(), errors.New("stop")
	defer mem.Release()
	block := numbers(mem, 70_000, 2)
	for _, c := range workloads(t) {
		for allowed := 0; ; allowed += 1 + allowed/2 {
			polls := 0
			err := window.Compute(mem, block, []int{partitionColumn}, []order.Key{{Column: keyColumn}}, []window.Call{c.call}, columnar.BatchRows, func() error {
				if polls++; polls > allowed {
					return stop
				}
				return nil
			}, func(*columnar.Batch) error { return nil })
			if stopped := polls > allowed; stopped != errors.Is(err, stop) || polls > allowed+1 || polls == 0 {
				t.Fatalf("%s: %d polls with %d allowed gave %v", c.name, polls, allowed, err)
			}
			if err == nil {
				break
			}
		}
	}
}
