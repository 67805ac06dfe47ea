package function

import (
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/kernel"
)

func datePartFunctions() []Scalar {
	return []Scalar{
		{
			Name: "date_part", Aliases: []string{"datepart"}, Usage: "date_part(part, t), extract(part FROM t)",
			Doc: "One part of a date, time or interval, such as 'year' or 'minute'.", Resolve: resolveDatePart,
		},
		partFunction(calendar.Millennium, "The millennium; the third began in 2001."),
		partFunction(calendar.Century, "The century; the 21st began in 2001."),
		partFunction(calendar.Decade, "The year divided by ten."),
		partFunction(calendar.Year, "The year; 1 BC is 0."),
		partFunction(calendar.Quarter, "The quarter of the year, from 1 to 4."),
		partFunction(calendar.Month, "The month, from 1 to 12."),
		partFunction(calendar.Week, "The ISO week, from 1 to 53.", "weekofyear"),
		partFunction(calendar.Day, "The day of the month.", "dayofmonth"),
		partFunction(calendar.Hour, "The hour."),
		partFunction(calendar.Minute, "The minute of the hour."),
		partFunction(calendar.Second, "The whole seconds of the minute."),
		partFunction(calendar.Millisecond, "The milliseconds of the minute."),
		partFunction(calendar.Microsecond, "The microseconds of the minute."),
		partFunction(calendar.DayOfWeek, "The day of the week, from Sunday, 0, to Saturday, 6.", "weekday"),
		partFunction(calendar.ISODayOfWeek, "The day of the week, from Monday, 1, to Sunday, 7."),
		partFunction(calendar.DayOfYear, "The day of the year, from 1 to 366."),
		partFunction(calendar.YearWeek, "The ISO year and week, as in 202401."),
		partFunction(calendar.ISOYear, "The year that the ISO week belongs to."),
		partFunction(calendar.Era, "1 for AD and 0 for BC."),
		partFunction(calendar.Epoch, "The seconds since 1970 began, or in a time or interval."),
		partFunction(calendar.Julian, "The Julian day number, with the time as a fraction."),
		partFunction(calendar.TimezoneHour, "The hours of the offset from UTC."),
		partFunction(calendar.TimezoneMinute, "The minutes of the offset from UTC."),
		{Name: "nanosecond", Usage: "nanosecond(t)", Doc: "The nanoseconds of the minute.", Resolve: forTemporal(temporalTypes, nanosecondPart)},
		{
			Name: "timezone", Usage: "timezone(zone, t), t AT TIME ZONE zone, timezone(t)", Resolve: resolveTimezone,
			Doc: "Reads a TIMESTAMP in a zone, or shows a TIMESTAMPTZ there; of t alone, its offset from UTC in seconds.",
		},
		dateMapFunction("last_day", "The last day of the month.", columnar.TypeDate, &lastDays),
		dateMapFunction("days_in_month", "How many days the month has.", columnar.TypeBigInt, &monthLengths),
		epochFunction("epoch_ms", "The milliseconds since 1970 began; of a number, the timestamp that many after.", calendar.MicrosPerMilli, 1,
			timestampFromCount("epoch_ms", columnar.TypeTimestamp, calendar.MicrosPerMilli)),
		epochFunction("epoch_us", "The microseconds since 1970 began.", 1, 1),
		epochFunction("epoch_ns", "The nanoseconds since 1970 began.", 1, 1000),
	}
}

func partFunction(unit calendar.Unit, doc string, aliases ...string) Scalar {
	return Scalar{Name: unit.String(), Aliases: aliases, Usage: unit.String() + "(t)", Doc: doc, Resolve: resolvePart(unit)}
}

func resolvePart(unit calendar.Unit) func(*Env, []Arg) (*Overload, error) {
	resolve := forTemporal(temporalTypes, func(t columnar.Type, zone *time.Location) Overload {
		return Overload{Params: types(t), Result: partType(unit), Traits: Infallible, Kernel: partKernel(unit, t, zone)}
	})
	return func(env *Env, args []Arg) (*Overload, error) {
		o, err := resolve(env, args)
		if o != nil && o.Kernel == nil {
			return nil, unitMismatch("date_part", unit, o.Params[0])
		}
		return o, err
	}
}

func partType(unit calendar.Unit) columnar.Type {
	if unit == calendar.Epoch || unit == calendar.Julian {
		return columnar.TypeDouble
	}
	return columnar.TypeBigInt
}

// resolveDatePart gives a constant part its own type. Parts that vary share DOUBLE.
func resolveDatePart(env *Env, args []Arg) (*Overload, error) {
	if len(args) == 2 && args[0].Type == columnar.TypeVarchar && args[0].Const != nil {
		if unit, ok := calendar.ParseUnit(args[0].Const.Text); ok {
			part, err := resolvePart(unit)(env, args[1:])
			if part == nil {
				return nil, err
			}
			return &Overload{
				Params: types(columnar.TypeVarchar, part.Params[0]), Result: part.Result, Traits: part.Traits,
				Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error { return part.Kernel(out, args[1:]) },
			}, nil
		}
	}
	return forTemporal(temporalTypes, func(t columnar.Type, zone *time.Location) Overload {
		return withUnit("date_part", types(t), columnar.TypeDouble, func(unit calendar.Unit) Kernel {
			part := partKernel(unit, t, zone)
			if part == nil || partType(unit) == columnar.TypeDouble {
				return part
			}
			return func(out *columnar.Scratch, args []*columnar.Vector) error {
				err := part(out, args)
				result := out.Float64s()
				for i, x := range out.Int64s() {
					result[i] = float64(x)
				}
				out.Range = columnar.Range{}
				return err
			}
		})
	})(env, args)
}

// partKernel extracts a part from values of type t. It is nil if they have no such part.
func partKernel(unit calendar.Unit, t columnar.Type, zone *time.Location) Kernel {
	const julianDayOf1970 = 2440588
	switch {
	case t == columnar.TypeInterval:
		return intervalPart(unit)
	case calendar.Hour <= unit && unit <= calendar.Microsecond:
		return clockPart(unit, zone)
	case unit == calendar.Epoch && t == columnar.TypeDate:
		return onFinite(func(date int64) float64 { return float64(date * (calendar.MicrosPerDay / calendar.MicrosPerSecond)) })
	case unit == calendar.Epoch:
		return onFinite(func(x int64) float64 { return float64(x) / calendar.MicrosPerSecond })
	case unit >= calendar.Timezone && t != columnar.TypeDate:
		return onFinite(func(x int64) int64 { return offsetPart(unit, calendar.Offset(zone, x)) })
	case unit >= calendar.Timezone || t == columnar.TypeTime:
		return nil
	case unit == calendar.Julian:
		return onFinite(func(x int64) float64 {
			date, clock := wallOf(t, zone, x)
			return float64(date+julianDayOf1970) + float64(clock)/calendar.MicrosPerDay
		})
	}
	return dateParts[unit].kernel(zone)
}

func offsetPart(unit calendar.Unit, offset int64) int64 {
	switch unit {
	case calendar.TimezoneHour:
		return offset / calendar.MicrosPerHour
	case calendar.TimezoneMinute:
		return offset / calendar.MicrosPerMinute % 60
	}
	return offset / calendar.MicrosPerSecond
}

var dateParts = [calendar.Units]dateMap{
	calendar.Millennium:   {rising: true, of: func(date int64) int64 { return ordinalOfYears(date, 1000) }},
	calendar.Century:      {rising: true, of: func(date int64) int64 { return ordinalOfYears(date, 100) }},
	calendar.Decade:       {rising: true, of: func(date int64) int64 { return calendar.YearOf(date) / 10 }},
	calendar.Year:         {rising: true, of: calendar.YearOf},
	calendar.Era:          {rising: true, of: func(date int64) int64 { return int64(columnar.Count(calendar.YearOf(date) > 0)) }},
	calendar.Quarter:      {of: func(date int64) int64 { _, month, _ := calendar.Civil(date); return (month + 2) / 3 }},
	calendar.Month:        {of: func(date int64) int64 { _, month, _ := calendar.Civil(date); return month }},
	calendar.Day:          {of: func(date int64) int64 { _, _, day := calendar.Civil(date); return day }},
	calendar.DayOfWeek:    {of: calendar.Weekday},
	calendar.ISODayOfWeek: {of: func(date int64) int64 { return date - calendar.Monday(date) + 1 }},
	calendar.DayOfYear:    {of: calendar.YearDay},
	calendar.Week:         {of: func(date int64) int64 { _, week := calendar.ISOWeek(date); return week }},
	calendar.ISOYear:      {rising: true, of: isoYearOf},
	calendar.YearWeek: {rising: true, of: func(date int64) int64 {
		year, week := calendar.ISOWeek(date)
		if year <= 0 {
			week = -week
		}
		return 100*year + week
	}},
}

func isoYearOf(date int64) int64 {
	year, _ := calendar.ISOWeek(date)
	return year
}

// ordinalOfYears numbers centuries or millennia, of which none is number zero.
func ordinalOfYears(date, length int64) int64 {
	year := calendar.YearOf(date)
	if year > 0 {
		return (year-1)/length + 1
	}
	return year/length - 1
}

var (
	lastDays     = dateMap{rising: true, of: func(date int64) int64 { return calendar.MonthStart(calendar.MonthNumber(date)+1) - 1 }}
	monthLengths = dateMap{of: func(date int64) int64 {
		year, month, _ := calendar.Civil(date)
		return calendar.DaysInMonth(year, month)
	}}
)

func dateMapFunction(name, doc string, result columnar.Type, m *dateMap) Scalar {
	return Scalar{Name: name, Usage: name + "(t)", Doc: doc, Resolve: forTemporal(datedTypes, func(t columnar.Type, zone *time.Location) Overload {
		apply := m.kernel(zone)
		return Overload{Params: types(t), Result: result, Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
			if err := apply(out, args); err != nil || out.Range.Known {
				return err
			}
			for i, x := range out.Int64s() {
				if !out.IsNull(i) && !calendar.IsFiniteDate(x) {
					return temporalOverflow(name, result, args, i)
				}
			}
			return nil
		}}
	})}
}

func clockPart(unit calendar.Unit, zone *time.Location) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		in, result := args[0], out.Int64s()
		clocks := in.Int64s()
		if in.Type == columnar.TypeDate || !calendar.IsUTC(zone) {
			for i, x := range clocks {
				_, result[i] = wallOf(in.Type, zone, x)
			}
			clocks = result
		}
		switch {
		case unit == calendar.Hour && in.Type == columnar.TypeTime:
			out.Range = clockField(result, clocks, 25*calendar.MicrosPerHour, calendar.MicrosPerHour) // 24:00:00 is a TIME
		case unit == calendar.Hour:
			out.Range = clockField(result, clocks, calendar.MicrosPerDay, calendar.MicrosPerHour)
		case unit == calendar.Minute:
			out.Range = clockField(result, clocks, calendar.MicrosPerHour, calendar.MicrosPerMinute)
		case unit == calendar.Second:
			out.Range = clockField(result, clocks, calendar.MicrosPerMinute, calendar.MicrosPerSecond)
		case unit == calendar.Millisecond:
			out.Range = clockField(result, clocks, calendar.MicrosPerMinute, calendar.MicrosPerMilli)
		default:
			out.Range = clockField(result, clocks, calendar.MicrosPerMinute, 1)
		}
		nullInfinities(out, in)
		return nil
	}
}

// clockField counts the units since a period began. It is inlined, so that it divides by constants.
func clockField(result, clocks []int64, period, unit int64) columnar.Range {
	for i, x := range clocks {
		result[i] = calendar.FloorMod(x, period) / unit
	}
	return columnar.Between(0, period/unit-1)
}

func nanosecondPart(t columnar.Type, zone *time.Location) Overload {
	micros := partKernel(calendar.Microsecond, t, zone)
	return Overload{Params: types(t), Result: columnar.TypeBigInt, Traits: Infallible, Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
		err := micros(out, args)
		kernel.Affine(out.Int64s(), out.Int64s(), 1000, 0)
		out.Range = columnar.Range{}
		return err
	}}
}

func resolveTimezone(env *Env, args []Arg) (*Overload, error) {
	if len(args) == 1 {
		return resolvePart(calendar.Timezone)(env, args)
	}
	plain, zoned := columnar.TypeTimestamp, columnar.TypeTimestampTZ
	convert := func(source, target *time.Location) Kernel {
		return temporalUnary("timezone", func(t int64) (int64, bool) { return rezone(t, source, target) })
	}
	return cheapest([]Overload{
		withZone(types(columnar.TypeVarchar, plain), zoned, 0, func(zone *time.Location) Kernel { return convert(time.UTC, zone) }),
		withZone(types(columnar.TypeVarchar, zoned), plain, 0, func(zone *time.Location) Kernel { return convert(zone, time.UTC) }),
	}, args), nil
}

// epochFunction counts microseconds times factor over divisor. Timestamps are rounded, and times and intervals cut.
func epochFunction(name, doc string, divisor, factor int64, more ...Overload) Scalar {
	count := func(micros columnar.Int128) (int64, bool) {
		scaled, _ := micros.MulChecked(columnar.Wide(factor))
		scaled, _ = scaled.QuoRem(columnar.Wide(divisor))
		return scaled.Int64(), scaled.IsInt64()
	}
	overloads := append(slices.Clone(more), Overload{
		Params: types(columnar.TypeInterval), Result: columnar.TypeBigInt,
		Kernel: temporalUnary(name, func(v columnar.Interval) (int64, bool) { return count(v.Span()) }),
	})
	for _, t := range clockedTypes {
		unit, half, finite := int64(1), divisor/2, finiteRange(t)
		switch t {
		case columnar.TypeDate:
			unit = calendar.MicrosPerDay
		case columnar.TypeTime:
			half = 0
		}
		each := temporalUnary(name, func(x int64) (int64, bool) {
			n, fits := count(columnar.Mul64(x, unit).Add(columnar.Wide((x>>63 | 1) * half)))
			return n, fits || x < finite.Min || x > finite.Max
		})
		overloads = append(overloads, Overload{Params: types(t), Result: columnar.TypeBigInt, Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
			nullInfinities(out, args[0])
			return each(out, args)
		}})
	}
	return Scalar{Name: name, Usage: name + "(t)", Doc: doc, Overloads: overloads}
}
