package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

func dateRoundingFunctions() []Scalar {
	return []Scalar{
		{
			Name: "date_trunc", Aliases: []string{"datetrunc"}, Usage: "date_trunc(part, t)",
			Doc:     "Rounds a time or interval down to a whole part, such as 'month'.",
			Resolve: forTemporal(append(types(columnar.TypeInterval), datedTypes...), truncation),
		},
		{
			Name: "time_bucket", Usage: "time_bucket(width, t [, origin | offset | zone])", Overloads: bucketOverloads(),
			Doc: "The start of t's bucket. Buckets count from Monday 2000-01-03 in UTC, or from 2000-01-01 if they are months.",
		},
	}
}

// lengthBehind is the unit that a part such as 'dayofweek' counts.
func lengthBehind(unit calendar.Unit) calendar.Unit {
	switch unit {
	case calendar.DayOfWeek, calendar.ISODayOfWeek, calendar.DayOfYear, calendar.Julian:
		return calendar.Day
	case calendar.YearWeek:
		return calendar.Week
	case calendar.Epoch:
		return calendar.Second
	}
	return unit
}

func truncation(t columnar.Type, zone *time.Location) Overload {
	result := t
	if t == columnar.TypeDate {
		result = columnar.TypeTimestamp
	}
	return withUnit("date_trunc", types(t), result, func(unit calendar.Unit) Kernel {
		switch unit = lengthBehind(unit); {
		case unit > calendar.ISOYear:
			return nil
		case t == columnar.TypeInterval:
			return intervalTruncation(unit)
		case dateStarts[unit].of != nil:
			return truncateDates(&dateStarts[unit], zone)
		case t == columnar.TypeDate:
			return truncateDates(&dateStarts[calendar.Day], zone)
		}
		return truncateClocks(unit, zone)
	})
}

var dateStarts = [calendar.Units]dateMap{
	calendar.Millennium: {rising: true, of: startOfYears(1000)},
	calendar.Century:    {rising: true, of: startOfYears(100)},
	calendar.Decade:     {rising: true, of: startOfYears(10)},
	calendar.Year:       {rising: true, of: startOfYears(1)},
	calendar.Quarter: {rising: true, of: func(date int64) int64 {
		return calendar.MonthStart(calendar.FloorDiv(calendar.MonthNumber(date), 3) * 3)
	}},
	calendar.Month:   {rising: true, of: func(date int64) int64 { return calendar.MonthStart(calendar.MonthNumber(date)) }},
	calendar.Week:    {rising: true, of: calendar.Monday},
	calendar.Day:     {rising: true, of: func(date int64) int64 { return date }},
	calendar.ISOYear: {rising: true, of: func(date int64) int64 { return calendar.ISOYearStart(isoYearOf(date)) }},
}

func startOfYears(n int64) func(int64) int64 {
	return func(date int64) int64 { return calendar.Date(calendar.YearOf(date)/n*n, 1, 1) }
}

func truncateDates(starts *dateMap, zone *time.Location) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		if starts.apply(out, args[0], zone); out.Range.Known && calendar.IsUTC(zone) && datesToTimestamps(out, &out.Vector) {
			return nil
		}
		out.Range = columnar.Range{}
		result, values, finite := out.Int64s(), args[0].Int64s(), finiteRange(args[0].Type)
		for i, date := range result {
			var ok bool
			result[i], ok = dateToInstant(zone, date, 0)
			if !ok || calendar.IsFinite(result[i]) != (finite.Min <= values[i] && values[i] <= finite.Max) {
				return temporalOverflow("date_trunc", out.Type, args, i)
			}
		}
		return nil
	}
}

func truncateClocks(unit calendar.Unit, zone *time.Location) Kernel {
	length := unit.Length().Micros
	checked := temporalUnary("date_trunc", func(t int64) (int64, bool) { return truncateClock(zone, t, length) })
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		bounds := args[0].Bounds()
		if !calendar.IsUTC(zone) || !bounds.Within(columnar.Between(-calendar.MaxInstantDate*calendar.MicrosPerDay, calendar.InfiniteInstant-1)) {
			return checked(out, args)
		}
		switch result, values := out.Int64s(), args[0].Int64s(); unit {
		case calendar.Hour:
			floorInstants(result, values, calendar.MicrosPerHour)
		case calendar.Minute:
			floorInstants(result, values, calendar.MicrosPerMinute)
		case calendar.Second:
			floorInstants(result, values, calendar.MicrosPerSecond)
		default:
			floorInstants(result, values, length)
		}
		out.Range = columnar.Between(bounds.Min-calendar.FloorMod(bounds.Min, length), bounds.Max)
		return nil
	}
}

// floorInstants is inlined, so that it divides by a constant.
func floorInstants(result, instants []int64, length int64) {
	for i, t := range instants {
		result[i] = t - calendar.FloorMod(t, length)
	}
}

// truncateClock rounds down what zone shows. The offset stays, so the two passes through a repeated hour stay apart.
func truncateClock(zone *time.Location, instant, length int64) (int64, bool) {
	_, clock := calendar.Wall(zone, instant)
	return calendar.Add(instant, columnar.Interval{Micros: -(clock % length)})
}

// Buckets count from a Monday, or from the start of its month.
const bucketOriginDate = 10959

func bucketOverloads() []Overload {
	interval, zoned := columnar.TypeInterval, columnar.TypeTimestampTZ
	overloads := []Overload{withZone(types(interval, zoned, columnar.TypeVarchar), zoned, 2, bucketsIn)}
	for _, t := range clockedTypes {
		buckets := bucketsIn(time.UTC)
		overloads = append(overloads,
			Overload{Params: types(interval, t), Result: t, Kernel: buckets},
			Overload{Params: types(interval, t, t), Result: t, Kernel: buckets},
			Overload{Params: types(interval, t, interval), Result: t, Kernel: buckets})
	}
	return overloads
}

// bucketsIn is the kernel of every form of time_bucket. It works on instants, whatever the type.
func bucketsIn(zone *time.Location) Kernel {
	usualOrigin, _ := calendar.Instant(zone, bucketOriginDate, 0)
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		t, widths, result := out.Type, args[0].Intervals(), out.Int64s()
		for i, x := range args[1].Int64s() {
			if err := checkBucketWidth(widths[i], zone); err != nil {
				return err
			}
			instant, ok := bucketInstant(t, x)
			origin, originFits, offset := usualOrigin, true, columnar.Interval{}
			if len(args) == 3 && args[2].Type == t {
				origin, originFits = bucketInstant(t, args[2].Int64s()[i])
			} else if len(args) == 3 {
				offset = args[2].Intervals()[i]
			}
			if ok = ok && originFits; ok && !calendar.IsFinite(origin) {
				out.SetNull(i)
				continue
			}
			if ok && calendar.IsFinite(instant) {
				instant, ok = offsetBucket(t, zone, instant, widths[i], origin, offset)
			}
			if !ok {
				return temporalOverflow("time_bucket", t, args, i)
			}
			switch result[i] = instant; t.Kind {
			case columnar.KindDate:
				result[i] = dateOfInstant(time.UTC, instant)
			case columnar.KindTime:
				_, result[i] = calendar.Split(instant)
			}
		}
		return nil
	}
}

func bucketInstant(t columnar.Type, x int64) (int64, bool) {
	if t == columnar.TypeDate {
		return dateToInstant(time.UTC, x, 0)
	}
	return x, true
}

func checkBucketWidth(width columnar.Interval, zone *time.Location) error {
	problem := "must be above zero"
	switch span := width.Span(); {
	case width.Months != 0 && (width.Days != 0 || width.Micros != 0):
		problem = "cannot mix months with days or time"
	case width.Days != 0 && width.Micros != 0 && !calendar.IsUTC(zone):
		problem = "cannot mix days with time in a time zone"
	case width.Months == 0 && !span.IsInt64():
		problem = "is too large"
	case (columnar.Int128{}).Less(span):
		return nil
	}
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "the bucket width %s %s", literal.AppendInterval(nil, width), problem)
}

func offsetBucket(t columnar.Type, zone *time.Location, instant int64, width columnar.Interval, origin int64, offset columnar.Interval) (int64, bool) {
	if offset == (columnar.Interval{}) {
		return bucketStart(zone, instant, width, origin)
	}
	add := calendar.Add
	if t == columnar.TypeTimestampTZ {
		add = func(instant int64, v columnar.Interval) (int64, bool) { return calendar.AddIn(time.UTC, instant, v) }
	}
	back, negated := intervalTimes(offset, -1)
	instant, shifted := add(instant, back)
	instant, found := bucketStart(zone, instant, width, origin)
	instant, restored := add(instant, offset)
	return instant, negated && shifted && found && restored
}

func bucketStart(zone *time.Location, instant int64, width columnar.Interval, origin int64) (int64, bool) {
	if width.Months == 0 && (width.Days == 0 || calendar.IsUTC(zone)) {
		length := width.Span().Int64()
		past := calendar.FloorMod(calendar.FloorMod(instant, length)-calendar.FloorMod(origin, length), length)
		return instant - past, instant >= past-calendar.MaxInstantDate*calendar.MicrosPerDay
	}
	date, _ := calendar.Wall(zone, instant)
	first, _ := calendar.Wall(zone, origin)
	if width.Months == 0 {
		return calendar.Instant(zone, date-calendar.FloorMod(date-first, int64(width.Days)), 0)
	}
	month := calendar.MonthNumber(date)
	return calendar.Instant(zone, calendar.MonthStart(month-calendar.FloorMod(month-calendar.MonthNumber(first), int64(width.Months))), 0)
}
