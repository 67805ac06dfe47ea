package function

import (
	"strings"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// temporalOperators lists the overloads of an arithmetic operator on dates, times and intervals.
func temporalOperators(env *Env, op string) []Overload {
	interval := columnar.TypeInterval
	switch op {
	case "+":
		return commuted(append(temporalShifts(env, op, 1), Overload{
			Params: types(columnar.TypeDate, columnar.TypeTime), Result: columnar.TypeTimestamp,
			Kernel: temporalBinary(op, func(date, clock int64) (int64, bool) { return dateToInstant(time.UTC, date, clock) }),
		}))
	case "-":
		return append(temporalShifts(env, op, -1),
			Overload{Params: types(columnar.TypeDate, columnar.TypeDate), Result: columnar.TypeBigInt, Traits: Infallible, Kernel: subtractDates},
			subtractInstants(env, columnar.TypeTimestamp), subtractInstants(env, columnar.TypeTimestampTZ),
			Overload{Params: types(interval), Result: interval, Kernel: temporalUnary(op, func(v columnar.Interval) (columnar.Interval, bool) {
				return intervalTimes(v, -1)
			})})
	case "*":
		return commuted([]Overload{
			{Params: types(interval, columnar.TypeBigInt), Result: interval, Kernel: temporalBinary(op, intervalTimes)},
			{Params: types(interval, columnar.TypeDouble), Result: interval, Kernel: temporalBinary(op, func(v columnar.Interval, x float64) (columnar.Interval, bool) {
				return calendar.Scale(v, x, 1)
			})},
		})
	case "/":
		return []Overload{{Params: types(interval, columnar.TypeDouble), Result: interval, Kernel: binaryChecked(divideInterval)}}
	}
	return nil
}

// commuted adds to each binary overload of unlike types the one that takes them in the other order.
func commuted(overloads []Overload) []Overload {
	for _, o := range overloads {
		if straight := o.Kernel; o.Params[0] != o.Params[1] {
			o.Params = types(o.Params[1], o.Params[0])
			o.Kernel = func(out *columnar.Scratch, args []*columnar.Vector) error {
				args[0], args[1] = args[1], args[0]
				defer func() { args[0], args[1] = args[1], args[0] }()
				return straight(out, args)
			}
			overloads = append(overloads, o)
		}
	}
	return overloads
}

// temporalShifts add their second operand to their first, times sign.
func temporalShifts(env *Env, op string, sign int64) []Overload {
	interval, zone := columnar.TypeInterval, env.Zone
	shift := func(from, to columnar.Type, add func(int64, columnar.Interval) (int64, bool)) Overload {
		return Overload{Params: types(from, interval), Result: to, Kernel: temporalBinary(op, func(t int64, v columnar.Interval) (int64, bool) {
			v, negated := intervalTimes(v, sign)
			t, fits := add(t, v)
			return t, negated && fits
		})}
	}
	return []Overload{
		{Params: types(columnar.TypeDate, columnar.TypeInteger), Result: columnar.TypeDate, Kernel: shiftDates(op, sign)},
		shift(columnar.TypeTimestamp, columnar.TypeTimestamp, calendar.Add),
		shift(columnar.TypeDate, columnar.TypeTimestamp, func(date int64, v columnar.Interval) (int64, bool) {
			midnight, ok := dateToInstant(time.UTC, date, 0)
			moved, fits := calendar.Add(midnight, v)
			return moved, ok && fits
		}),
		shift(columnar.TypeTimestampTZ, columnar.TypeTimestampTZ, func(t int64, v columnar.Interval) (int64, bool) {
			return calendar.AddIn(zone, t, v)
		}),
		shift(columnar.TypeTime, columnar.TypeTime, func(clock int64, v columnar.Interval) (int64, bool) {
			return calendar.FloorMod(clock+v.Micros%calendar.MicrosPerDay, calendar.MicrosPerDay), true
		}),
		{Params: types(interval, interval), Result: interval, Kernel: temporalBinary(op, func(a, b columnar.Interval) (columnar.Interval, bool) {
			return calendar.AddMultiple(a, sign, b)
		})},
	}
}

var finiteDates = columnar.Between(1-calendar.InfiniteDate, calendar.InfiniteDate-1)

func shiftDates(op string, sign int64) Kernel {
	checked := temporalBinary(op, func(date, days int64) (int64, bool) {
		if !calendar.IsFiniteDate(date) {
			return date, true
		}
		return date + sign*days, calendar.IsFiniteDate(date + sign*days)
	})
	loop := kernel.Add
	if sign < 0 {
		loop = kernel.Sub
	}
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		dates, days := args[0].Bounds(), args[1].Bounds()
		result := columnar.Between(dates.Min+min(sign*days.Min, sign*days.Max), dates.Max+max(sign*days.Min, sign*days.Max))
		if !dates.Union(days).Union(result).Within(finiteDates) {
			return checked(out, args)
		}
		loop(out.Int64s(), args[0].Int64s(), args[1].Int64s())
		out.Range = result
		return nil
	}
}

func subtractDates(out *columnar.Scratch, args []*columnar.Vector) error {
	kernel.Sub(out.Int64s(), args[0].Int64s(), args[1].Int64s())
	if a, b := args[0].Range, args[1].Range; a.Union(b).Within(finiteDates) {
		out.Range = columnar.Between(a.Min-b.Max, a.Max-b.Min)
	}
	return nil
}

func subtractInstants(env *Env, t columnar.Type) Overload {
	zone := zoneOf(t, env.Zone)
	return Overload{Params: types(t, t), Result: columnar.TypeInterval, Kernel: temporalBinary("-", func(a, b int64) (columnar.Interval, bool) {
		if !calendar.IsFinite(a) || !calendar.IsFinite(b) {
			return columnar.Interval{}, false
		}
		return calendar.Between(zone, b, a)
	})}
}

func intervalTimes(v columnar.Interval, n int64) (columnar.Interval, bool) {
	if n == 1 {
		return v, true
	}
	return calendar.AddMultiple(columnar.Interval{}, n, v)
}

func divideInterval(v columnar.Interval, divisor float64) (columnar.Interval, error) {
	quotient, ok := calendar.Scale(v, 1, divisor)
	if ok {
		return quotient, nil
	}
	problem := "overflow"
	if divisor == 0 {
		problem = "division by zero"
	}
	return quotient, sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "%s in %s / %g", problem, literal.AppendInterval(nil, v), divisor)
}

// temporalUnary makes a kernel of a function that reports whether its result is in range.
func temporalUnary[A, R columnar.Element](name string, f func(A) (R, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result := columnar.Values[R](&out.Vector)
		for i, a := range columnar.Values[A](args[0]) {
			var ok bool
			if result[i], ok = f(a); !ok {
				return temporalOverflow(name, out.Type, args, i)
			}
		}
		return nil
	}
}

// temporalBinary is temporalUnary for two arguments.
func temporalBinary[A, B, R columnar.Element](name string, f func(A, B) (R, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result, b := columnar.Values[R](&out.Vector), columnar.Values[B](args[1])
		for i, a := range columnar.Values[A](args[0]) {
			var ok bool
			if result[i], ok = f(a, b[i]); !ok {
				return temporalOverflow(name, out.Type, args, i)
			}
		}
		return nil
	}
}

// temporalOverflow is the error for a row on which a function or operator has no result.
func temporalOverflow(name string, result columnar.Type, args []*columnar.Vector, row int) error {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = literal.Format(arg.Value(row))
	}
	call := name + "(" + strings.Join(shown, ", ") + ")"
	if len(name) == 1 && len(args) == 2 {
		call = strings.Join(shown, " "+name+" ")
	}
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "%s is out of range for %s", call, result)
}
