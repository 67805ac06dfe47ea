package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

func dateSpanFunctions() []Scalar {
	return []Scalar{
		{Name: "date", Aliases: []string{"to_date"}, Usage: "date(x)", Doc: "Casts a text or a timestamp to DATE.", Resolve: resolveDate},
		{
			Name: "date_add", Usage: "date_add(t, interval)", Doc: "Adds an interval to a time, or days to a date.",
			Resolve: func(env *Env, args []Arg) (*Overload, error) { return cheapest(temporalOperators(env, "+"), args), nil },
		},
		{
			Name: "date_diff", Aliases: []string{"datediff"}, Usage: "date_diff(part, start, end)",
			Doc:     "How many boundaries of a part, such as 'month', lie between two times.",
			Resolve: resolveUnitCount("date_diff", boundariesBetween),
		},
		{
			Name: "date_sub", Aliases: []string{"datesub"}, Usage: "date_sub(part, start, end)",
			Doc:     "How many whole parts, such as 'month', fit between two times.",
			Resolve: resolveUnitCount("date_sub", wholeUnitsBetween),
		},
		{
			Name: "age", Usage: "age([end,] start)", Resolve: resolveAge,
			Doc: "The years, months, days and time from start to end, or to the start of today.",
		},
	}
}

// unitCount counts from one finite value to another, and reports whether that fits.
type unitCount func(start, end int64) (int64, bool)

func resolveUnitCount(name string, counter func(calendar.Unit, columnar.Type, *time.Location) unitCount) func(*Env, []Arg) (*Overload, error) {
	return forTemporal(clockedTypes, func(t columnar.Type, zone *time.Location) Overload {
		return withUnit(name, types(t, t), columnar.TypeBigInt, func(unit calendar.Unit) Kernel {
			if unit = lengthBehind(unit); unit > calendar.ISOYear || t == columnar.TypeTime && unit.Length().Micros == 0 {
				return nil
			}
			return onFinitePairs(name, counter(unit, t, zone))
		})
	})
}

// onFinitePairs makes a kernel of a function whose result is NULL if either argument is infinite.
func onFinitePairs[R columnar.Element](name string, f func(a, b int64) (R, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		nullInfinities(out, args[0])
		nullInfinities(out, args[1])
		result, b := columnar.Values[R](&out.Vector), args[1].Int64s()
		for i, a := range args[0].Int64s() {
			var ok bool
			if result[i], ok = f(a, b[i]); !ok && !out.IsNull(i) {
				return temporalOverflow(name, out.Type, args, i)
			}
		}
		return nil
	}
}

func boundariesBetween(unit calendar.Unit, t columnar.Type, zone *time.Location) unitCount {
	length := unit.Length()
	if length.Micros != 0 {
		whole := wholeUnitsBetween(unit, t, zone)
		if t == columnar.TypeDate {
			return whole
		}
		return func(start, end int64) (int64, bool) {
			start, startFits := truncateClock(zone, start, length.Micros)
			end, endFits := truncateClock(zone, end, length.Micros)
			n, ok := whole(start, end)
			return n, ok && startFits && endFits
		}
	}
	months := int64(length.Months)
	return func(start, end int64) (int64, bool) {
		from, _ := wallOf(t, zone, start)
		to, _ := wallOf(t, zone, end)
		switch unit {
		case calendar.Day:
			return to - from, true
		case calendar.Week:
			return (to - from) / 7, true
		case calendar.ISOYear:
			return isoYearOf(to) - isoYearOf(from), true
		case calendar.Month, calendar.Quarter:
			return calendar.MonthNumber(to)/months - calendar.MonthNumber(from)/months, true
		}
		return calendar.YearOf(to)*12/months - calendar.YearOf(from)*12/months, true
	}
}

func wholeUnitsBetween(unit calendar.Unit, t columnar.Type, zone *time.Location) unitCount {
	if unit == calendar.ISOYear {
		unit = calendar.Year
	}
	switch length := unit.Length(); {
	case length.Months != 0:
		return func(start, end int64) (int64, bool) {
			return wholeMonthsBetween(t, zone, start, end) / int64(length.Months), true
		}
	case t == columnar.TypeDate && length.Days != 0:
		return func(start, end int64) (int64, bool) { return (end - start) / int64(length.Days), true }
	case t == columnar.TypeDate:
		return func(start, end int64) (int64, bool) {
			n := columnar.Mul64(end-start, calendar.MicrosPerDay/length.Micros)
			return n.Int64(), n.IsInt64()
		}
	case length.Days != 0:
		return func(start, end int64) (int64, bool) {
			v, ok := calendar.Between(zone, start, end)
			return int64(v.Days / length.Days), ok
		}
	default:
		return func(start, end int64) (int64, bool) {
			n := columnar.Wide(end).Sub(columnar.Wide(start))
			if n.IsInt64() {
				return n.Int64() / length.Micros, true
			}
			n, _ = n.QuoRem(columnar.Wide(length.Micros))
			return n.Int64(), n.IsInt64()
		}
	}
}

func wholeMonthsBetween(t columnar.Type, zone *time.Location, start, end int64) int64 {
	if end < start {
		return -wholeMonthsBetween(t, zone, end, start)
	}
	from, clock := wallOf(t, zone, start)
	to, _ := wallOf(t, zone, end)
	months := calendar.MonthNumber(to) - calendar.MonthNumber(from)
	reached, fits := calendar.AddMonths(from, months), true
	if t != columnar.TypeDate {
		reached, fits = calendar.Instant(zone, reached, clock)
	}
	return max(months-int64(columnar.Count(!fits || reached > end)), 0)
}

func resolveAge(env *Env, args []Arg) (*Overload, error) {
	today := dateOfInstant(env.Zone, env.Now.UnixMicro())
	return forTemporal(types(columnar.TypeTimestamp, columnar.TypeTimestampTZ), func(t columnar.Type, zone *time.Location) Overload {
		if len(args) == 1 {
			midnight, _ := calendar.Instant(zone, today, 0)
			return Overload{Params: types(t), Result: columnar.TypeInterval, Traits: Infallible | ReadsClock, Kernel: onFinite(func(start int64) columnar.Interval {
				return ageBetween(zone, start, midnight)
			})}
		}
		return Overload{
			Params: types(t, t), Result: columnar.TypeInterval, Traits: Infallible,
			Kernel: onFinitePairs("age", func(end, start int64) (columnar.Interval, bool) { return ageBetween(zone, start, end), true }),
		}
	})(env, args)
}

// ageBetween subtracts field by field. Days are borrowed from the earlier time's month.
func ageBetween(zone *time.Location, start, end int64) columnar.Interval {
	if end < start {
		v, _ := intervalTimes(ageBetween(zone, end, start), -1)
		return v
	}
	from, fromClock := calendar.Wall(zone, start)
	to, toClock := calendar.Wall(zone, end)
	year, month, day := calendar.Civil(from)
	toYear, toMonth, toDay := calendar.Civil(to)
	borrow, micros := calendar.Split(toClock - fromClock)
	months, days := 12*(toYear-year)+toMonth-month, toDay-day+borrow
	if days < 0 {
		months, days = months-1, days+calendar.DaysInMonth(year, month)
	}
	return columnar.Interval{Months: int32(months), Days: int32(days), Micros: micros}
}

// resolveDate leaves the work to the cast that the binder puts around the argument.
func resolveDate(_ *Env, args []Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	return new(neverFailing(unary(func(date int64) int64 { return date }), columnar.TypeDate, columnar.TypeDate)), nil
}
