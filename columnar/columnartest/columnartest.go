// Package columnartest makes random columns for tests, and dresses them as vectors of every form.
package columnartest

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// Types has a type of every form.
var Types = []columnar.Type{
	columnar.TypeBoolean, columnar.TypeBigInt, columnar.TypeHugeInt,
	columnar.TypeDouble, columnar.TypeVarchar, columnar.TypeInterval,
}

// Pool returns a pool that must be empty when the test ends.
func Pool(t testing.TB) *columnar.Pool {
	pool := new(columnar.Pool)
	t.Cleanup(func() {
		if used := pool.InUse(); used != 0 {
			t.Errorf("%d bytes were never freed", used)
		}
		pool.Trim()
	})
	return pool
}

// Lease returns a lease that ends with the test.
func Lease(t testing.TB) *columnar.Lease {
	mem := Pool(t).Lease()
	t.Cleanup(mem.Release)
	return mem
}

// Random is a seeded source of test data.
type Random struct{ *rand.Rand }

// New returns the source with the given seed.
func New(seed int) Random { return Random{rand.New(rand.NewPCG(uint64(seed), 0))} }

// Pick returns one of options.
func Pick[T any](r Random, options ...T) T { return options[r.IntN(len(options))] }

// Values returns n values. Each call picks their spread, number of repeats, NULLs and order.
func (r Random) Values(t columnar.Type, n int) []columnar.Value {
	domain, salt := Pick[uint64](r, 1, 3, 100, 3000, 1<<40), r.Uint64()
	shift, nulls := Pick(r, 0, 20, 34, 50, 58), Pick(r, 0, 0, 0, 0, 0.01, 0.5, 1)
	stem := Pick(r, "", "", "a", "common", strings.Repeat("a long common prefix ", 3))
	values := make([]columnar.Value, n)
	for i := range values {
		values[i] = valueOf(t, kernel.Hash(salt+r.Uint64N(domain)), shift, stem)
		if r.Float64() < nulls {
			values[i] = columnar.NullValue(t)
		}
	}
	if r.IntN(3) == 0 {
		slices.SortFunc(values, Compare)
		if r.IntN(3) == 0 {
			slices.Reverse(values)
		}
	}
	return values
}

// awkwardDigits brings in the bytes that padding and signed comparison get wrong.
var awkwardDigits = strings.NewReplacer("0", "\x00", "2", "é")

func valueOf(t columnar.Type, bits uint64, shift int, stem string) columnar.Value {
	v, x, rare := columnar.Value{Type: t}, int64(bits)>>shift, bits%8 == 0
	switch t.Form() {
	case columnar.FormFloat64:
		if v.Float = float64(x) / 8; rare {
			v.Float = []float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1)}[bits/8%6]
		}
	case columnar.FormString:
		digits := strconv.FormatUint(bits>>shift, 3)
		if v.Text = stem + awkwardDigits.Replace(digits); rare {
			v.Text = v.Text[:bits/8%uint64(len(stem)+1)]
		}
	case columnar.FormInterval:
		v.Interval = columnar.Interval{Months: int32(x >> 32), Days: int32(bits%3) * columnar.DaysPerMonth, Micros: x >> 4}
		v.Interval.Months -= int32(bits % 2) // so that different fields add up to the same span
	case columnar.FormInt128:
		if v.Int = columnar.Wide(x); shift <= 20 && (rare || shift == 0) {
			v.Int.Hi = x >> 40
		}
	default:
		if v.Int = columnar.Wide(x); t == columnar.TypeBoolean {
			v.Int = columnar.Wide(x & 1)
		} else if rare && shift == 0 {
			v.Int = columnar.Wide(math.MaxInt64 ^ x>>63)
		}
	}
	return v
}

// Compare orders values as SQL does, with NULLs last.
func Compare(a, b columnar.Value) int {
	if a.Null || b.Null {
		return columnar.Count(a.Null) - columnar.Count(b.Null)
	}
	return a.Compare(b)
}

// Check fails the test unless the given rows of v, or all when rows is nil, are exactly want.
func Check(t testing.TB, v *columnar.Vector, rows []int32, want []columnar.Value) {
	t.Helper()
	if rows == nil && v.Len != len(want) || rows != nil && len(rows) != len(want) {
		t.Fatalf("got %d of %d rows, want %d", len(rows), v.Len, len(want))
	}
	for i, w := range want {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		got := v.Value(row)
		sameFloat := math.Float64bits(got.Float) == math.Float64bits(w.Float)
		if got.Float, w.Float = 0, 0; !sameFloat || got != w {
			t.Fatalf("row %d is %+v, want %+v", i, v.Value(row), want[i])
		}
		if r, x := v.Range, w.Int.Int64(); r.Known && !w.Null && v.Dict == nil && (x < r.Min || x > r.Max) {
			t.Fatalf("row %d is %d, outside its vector's range %+v", i, x, r)
		}
	}
}

// Push passes columns, which are of one length, to push in batches of random sizes and forms.
// Each batch is overwritten once push returns.
func (r Random) Push(t testing.TB, columns [][]columnar.Value, push columnar.Consumer) {
	t.Helper()
	dictionaries := make([]*Coding, len(columns))
	for i, values := range columns {
		if len(values) > 0 && values[0].Type.Form() == columnar.FormString {
			dictionaries[i] = r.Coding(values)
		}
	}
	steady := r.IntN(2) == 0
	for from := 0; from < len(columns[0]); {
		n := min(len(columns[0])-from, Pick(r, 1, 1+r.IntN(columnar.BatchRows), columnar.BatchRows))
		batch := columnar.Batch{Len: n}
		for i, values := range columns {
			coding := dictionaries[i]
			if coding != nil && !steady {
				coding = Pick(r, coding, nil, nil, r.Coding(values[from:from+n]))
			}
			batch.Cols = append(batch.Cols, r.Column(values[from:from+n], coding))
		}
		if err := push(&batch); err != nil {
			t.Fatal(err)
		}
		for _, c := range batch.Cols {
			Overwrite(c.Vec)
		}
		from += n
	}
}

// Overwrite destroys the values of a vector that Column made, as its reuse would.
func Overwrite(v *columnar.Vector) {
	clear(v.Data[:cap(v.Data)])
	clear(v.Valid)
}

// Coding is a dictionary and the codes of its strings.
type Coding struct {
	dict  *columnar.Dictionary
	codes map[string][]int64
}

// Coding returns a dictionary that has all of values, some twice, and one string more.
func (r Random) Coding(values []columnar.Value) *Coding {
	c := &Coding{codes: map[string][]int64{}}
	arena := columnar.NewArena(new(columnar.Lease))
	entries := []columnar.String{arena.CopyText("an entry that no row has")}
	for _, i := range r.Perm(len(values)) {
		if text := values[i].Text; len(c.codes[text]) <= columnar.Count(r.IntN(50) == 0) {
			c.codes[text] = append(c.codes[text], int64(len(entries)))
			entries = append(entries, arena.CopyText(text))
		}
	}
	c.dict = columnar.NewDictionary(entries)
	runtime.KeepAlive(arena)
	return c
}

// Column returns values, which are not none, in a random form. Text is coded unless coding is nil.
func (r Random) Column(values []columnar.Value, coding *Coding) columnar.Column {
	if r.IntN(2) == 0 {
		return columnar.Column{Vec: r.vector(values, coding)}
	}
	slots := slices.Concat(values, values[:r.IntN(len(values))])
	rows := make([]int32, len(values))
	for i, row := range r.Perm(len(slots))[:len(values)] {
		rows[i], slots[row] = int32(row), values[i]
	}
	return columnar.Column{Vec: r.vector(slots, coding), Rows: rows}
}

func (r Random) vector(values []columnar.Value, coding *Coding) *columnar.Vector {
	v := &columnar.Vector{Type: values[0].Type, Form: values[0].Type.Form(), Len: len(values)}
	values = r.hideNulls(v, values)
	switch {
	case coding != nil:
		v.Dict = coding.dict
		r.setInts(v, project(values, func(x columnar.Value) int64 {
			if codes := coding.codes[x.Text]; codes != nil {
				return Pick(r, codes...)
			}
			return 0
		}))
	case v.Form == columnar.FormString:
		setStrings(v, values)
	case v.Form == columnar.FormFloat64:
		v.Data = columnar.Reinterpret[byte](project(values, func(x columnar.Value) float64 { return x.Float }))
	case v.Form == columnar.FormInterval:
		v.Data = columnar.Reinterpret[byte](project(values, func(x columnar.Value) columnar.Interval { return x.Interval }))
	case v.Form == columnar.FormInt128 && (r.IntN(4) == 0 || slices.ContainsFunc(values, func(x columnar.Value) bool { return !x.Int.IsInt64() })):
		v.Data = columnar.Reinterpret[byte](project(values, func(x columnar.Value) columnar.Int128 { return x.Int }))
	default:
		r.setInts(v, project(values, func(x columnar.Value) int64 { return x.Int.Int64() }))
	}
	return v
}

// hideNulls gives v its validity, with noise past the end, and returns what its slots hold.
func (r Random) hideNulls(v *columnar.Vector, values []columnar.Value) []columnar.Value {
	if r.IntN(8) > 0 && !slices.ContainsFunc(values, func(x columnar.Value) bool { return x.Null }) {
		return values
	}
	values = slices.Clone(values)
	v.Valid = make(columnar.Bitmap, columnar.Words(v.Len))
	v.Valid[len(v.Valid)-1] = r.Uint64()
	shift := Pick(r, 0, 58)
	for i := range values {
		if v.Valid.Put(i, !values[i].Null); values[i].Null {
			values[i] = valueOf(v.Type, r.Uint64(), shift, "")
		}
	}
	return values
}

func project[T any](values []columnar.Value, f func(columnar.Value) T) []T {
	out := make([]T, len(values))
	for i, x := range values {
		out[i] = f(x)
	}
	return out
}

// setStrings puts the bytes in the spare capacity of v's data, which keeps them alive.
func setStrings(v *columnar.Vector, values []columnar.Value) {
	size := v.Form.Size(v.Len)
	for _, x := range values {
		size += len(x.Text)
	}
	v.Data = columnar.Alloc[byte](new(columnar.Lease), size)[:v.Form.Size(v.Len)]
	free := v.Data[len(v.Data):size]
	for i, x := range values {
		n := copy(free, x.Text)
		v.Strings()[i], free = columnar.View(free[:n]), free[n:]
	}
}

func (r Random) setInts(v *columnar.Vector, ints []int64) {
	v.Form = columnar.FormInt64
	lo, hi := slices.Min(ints), slices.Max(ints)
	for bits := 32; bits >= 8 && lo >= -1<<(bits-1) && hi < 1<<(bits-1) && r.IntN(4) > 0; bits /= 2 {
		v.Form--
	}
	if v.Form == columnar.FormInt8 && v.Type == columnar.TypeBoolean && r.IntN(3) > 0 {
		v.Form = columnar.FormBits
	}
	v.Data = columnar.Zeroed[byte](new(columnar.Lease), v.Form.Size(v.Len))
	switch v.Form {
	case columnar.FormBits:
		for i, x := range ints {
			v.Bits().Put(i, x != 0)
		}
	case columnar.FormInt8:
		kernel.Narrow(columnar.Values[int8](v), ints)
	case columnar.FormInt16:
		kernel.Narrow(columnar.Values[int16](v), ints)
	case columnar.FormInt32:
		kernel.Narrow(columnar.Values[int32](v), ints)
	default:
		copy(v.Int64s(), ints)
	}
	if r.IntN(2) == 0 {
		return
	}
	for i, x := range ints {
		switch {
		case v.IsNull(i): // a range does not cover the slots of NULLs
		case v.Range.Known:
			v.Range = v.Range.Union(columnar.Between(x, x))
		default:
			v.Range = columnar.Between(x, x)
		}
	}
}
