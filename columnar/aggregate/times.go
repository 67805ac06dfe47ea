package aggregate

import (
	"cmp"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// timeAverageOverload is avg for a type of time, or nil for any other.
func timeAverageOverload(t columnar.Type) *Overload {
	parts := 1
	switch t.Kind {
	case columnar.KindDate:
		t = columnar.TypeTimestamp
	case columnar.KindInterval:
		parts = 3
	case columnar.KindTime, columnar.KindTimestamp, columnar.KindTimestampTZ:
	default:
		return nil
	}
	huge := columnar.TypeHugeInt
	return &Overload{
		Params: types(t), Result: t, State: types(columnar.TypeBigInt, huge, huge, huge)[:1+parts],
		New: func(mem *columnar.Lease) Accumulator {
			a := &timeAverage{typ: t, count: counter{mem: mem}, parts: columnar.NewScratches(mem, 2*parts)}
			for range parts {
				a.sums = append(a.sums, &exactSum{mem: mem, result: huge, widened: columnar.NewScratch(mem)})
			}
			return a
		},
	}
}

// timeAverage sums the microseconds of times, or the months, days and microseconds of intervals.
type timeAverage struct {
	typ   columnar.Type
	count counter
	sums  []*exactSum
	parts []columnar.Scratch
}

func (a *timeAverage) Resize(groups int) {
	a.count.Resize(groups)
	for _, sum := range a.sums {
		sum.Resize(groups)
	}
}

func (a *timeAverage) Update(groups []int32, args []*columnar.Vector) error {
	if a.typ == columnar.TypeInterval {
		part := func(i int) *columnar.Vector {
			return a.parts[i].Reset(columnar.TypeBigInt, columnar.FormInt64, len(groups))
		}
		parts := [...]*columnar.Vector{part(0), part(1), part(2)}
		months, days, micros := parts[0].Int64s(), parts[1].Int64s(), parts[2].Int64s()
		for i, v := range args[0].Intervals() {
			months[i], days[i], micros[i] = int64(v.Months), int64(v.Days), v.Micros
		}
		args = parts[:]
	}
	return cmp.Or(a.count.Update(groups, nil), a.add(groups, args))
}

func (a *timeAverage) add(groups []int32, parts []*columnar.Vector) (err error) {
	for i, sum := range a.sums {
		err = cmp.Or(err, sum.Update(groups, parts[i:]))
	}
	return err
}

func (a *timeAverage) Merge(groups []int32, states []*columnar.Vector) error {
	return cmp.Or(a.count.Merge(groups, states), a.add(groups, states[1:]))
}

func (a *timeAverage) Export(out []columnar.Scratch, from, n int) error {
	err := a.count.Export(out, from, n)
	for i, sum := range a.sums {
		err = cmp.Or(err, sum.Export(out[1+i:], from, n))
	}
	return err
}

func (a *timeAverage) Result(out *columnar.Scratch, from, n int) error {
	var totals [3][]columnar.Int128
	for i, sum := range a.sums {
		if err := sum.Export(a.parts[2*i:], from, n); err != nil {
			return err
		}
		totals[i] = a.parts[2*i+1].Wide(&a.parts[2*i].Vector, nil).Int128s()
	}
	out.Reset(a.typ, a.typ.Form(), n)
	for i, rows := range a.count.counts[from : from+n] {
		count := columnar.Wide(max(rows, 1))
		mean, rest := totals[0][i].QuoRem(count)
		if a.typ != columnar.TypeInterval {
			out.Int64s()[i] = mean.Int64() + int64(columnar.Count(rest.Int64() > rows/2))
			continue
		}
		// What does not divide evenly passes to the next smaller unit.
		days, rest := totals[1][i].Add(columnar.Mul64(rest.Int64(), columnar.DaysPerMonth)).QuoRem(count)
		micros, _ := totals[2][i].Add(columnar.Mul64(rest.Int64(), columnar.MicrosPerDay)).QuoRem(count)
		var fits bool
		if out.Intervals()[i], fits = calendar.NewInterval(mean.Int64(), days.Int64(), micros); !fits {
			return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "overflow: the mean does not fit INTERVAL")
		}
	}
	return nil
}
