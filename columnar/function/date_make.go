package function

import (
	"math"
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

func dateConstructors() []Scalar {
	dateFields := types(columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeBigInt)
	clockFields := types(columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeDouble)
	fields, plain, zoned := slices.Concat(dateFields, clockFields), columnar.TypeTimestamp, columnar.TypeTimestampTZ
	return []Scalar{
		{
			Name: "make_date", Usage: "make_date(year, month, day), make_date(days)", Doc: "The date of these parts, or that many days after 1970 began.",
			Overloads: []Overload{
				{Params: dateFields, Result: columnar.TypeDate, Kernel: fromFields("make_date", dateFromFields)},
				{Params: types(columnar.TypeInteger), Result: columnar.TypeDate, Kernel: temporalUnary("make_date", func(days int64) (int64, bool) {
					return days, days >= -calendar.InfiniteDate
				})},
			},
		},
		{
			Name: "make_time", Usage: "make_time(hour, minute, seconds)", Doc: "The time of these parts.",
			Overloads: []Overload{{Params: clockFields, Result: columnar.TypeTime, Kernel: fromFields("make_time", clockFromFields)}},
		},
		{
			Name: "make_timestamp", Usage: "make_timestamp(year, month, day, hour, minute, seconds), make_timestamp(microseconds)",
			Doc: "The timestamp of these parts, or that long after 1970 began.",
			Overloads: []Overload{
				{Params: fields, Result: plain, Kernel: fromFields("make_timestamp", timestampFromFields)},
				timestampFromCount("make_timestamp", plain, 1),
			},
		},
		{
			Name: "make_timestamp_ms", Usage: "make_timestamp_ms(milliseconds)", Doc: "The timestamp that long after 1970 began.",
			Overloads: []Overload{timestampFromCount("make_timestamp_ms", plain, calendar.MicrosPerMilli)},
		},
		{
			Name: "make_timestamptz", Usage: "make_timestamptz(year, month, day, hour, minute, seconds [, zone]), make_timestamptz(microseconds)",
			Doc: "The instant of these parts, which carry over when too large, or that long after 1970 began.",
			Resolve: func(env *Env, args []Arg) (*Overload, error) {
				return cheapest([]Overload{
					{Params: fields, Result: zoned, Kernel: instantsFromFields(env.Zone)},
					withZone(slices.Concat(fields, types(columnar.TypeVarchar)), zoned, len(fields), instantsFromFields),
					timestampFromCount("make_timestamptz", zoned, 1),
				}, args), nil
			},
		},
		{
			Name: "to_timestamp", Usage: "to_timestamp(seconds)", Doc: "The instant that long after 1970 began.",
			Overloads: []Overload{{Params: types(columnar.TypeDouble), Result: zoned, Kernel: temporalUnary("to_timestamp", func(seconds float64) (int64, bool) {
				micros, ok := microsOfFloat(seconds, calendar.MicrosPerSecond)
				instant, fits := calendar.Join(0, micros)
				return instant, ok && fits
			})}},
		},
	}
}

func microsOfFloat(count, unit float64) (int64, bool) {
	micros := math.RoundToEven(count * unit)
	return int64(micros), math.Abs(micros) < 1<<63
}

func timestampFromCount(name string, result columnar.Type, unit int64) Overload {
	return Overload{Params: types(columnar.TypeBigInt), Result: result, Kernel: temporalUnary(name, func(count int64) (int64, bool) {
		micros := columnar.Mul64(count, unit)
		instant, ok := calendar.Join(0, micros.Int64())
		return instant, ok && micros.IsInt64()
	})}
}

func fromFields(name string, build func(fields []*columnar.Vector, row int) (int64, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result := out.Int64s()
		for i := range result {
			var ok bool
			if result[i], ok = build(args, i); !ok {
				return temporalOverflow(name, out.Type, args, i)
			}
		}
		return nil
	}
}

func dateFromFields(fields []*columnar.Vector, row int) (int64, bool) {
	return calendar.CheckedDate(fields[0].Int64s()[row], fields[1].Int64s()[row], fields[2].Int64s()[row])
}

// clockFromFields allows a leap second, which carries into the next minute.
func clockFromFields(fields []*columnar.Vector, row int) (int64, bool) {
	hour, minute, seconds := fields[0].Int64s()[row], fields[1].Int64s()[row], fields[2].Float64s()[row]
	clock := hour*calendar.MicrosPerHour + minute*calendar.MicrosPerMinute + microsOfSeconds(seconds)
	return clock, uint64(hour) <= 24 && uint64(minute) < 60 && 0 <= seconds && seconds <= 60.5 && clock <= calendar.MicrosPerDay
}

func microsOfSeconds(seconds float64) int64 {
	whole, fraction := math.Modf(seconds)
	return int64(whole)*calendar.MicrosPerSecond + int64(math.Round(fraction*calendar.MicrosPerSecond))
}

func timestampFromFields(fields []*columnar.Vector, row int) (int64, bool) {
	date, isDate := dateFromFields(fields, row)
	clock, isClock := clockFromFields(fields[3:], row)
	timestamp, fits := calendar.Join(date, clock)
	return timestamp, isDate && isClock && fits
}

func instantsFromFields(zone *time.Location) Kernel {
	return fromFields("make_timestamptz", func(fields []*columnar.Vector, row int) (int64, bool) {
		var f [5]int64
		seconds := fields[len(f)].Float64s()[row]
		ok := math.Abs(seconds) <= math.MaxInt32
		for i := range f {
			f[i] = fields[i].Int64s()[row]
			ok = ok && f[i] == int64(int32(f[i]))
		}
		year := f[0] + int64(columnar.Count(f[0] < 0)) // here -1 is 1 BC
		clock := f[3]*calendar.MicrosPerHour + f[4]*calendar.MicrosPerMinute + microsOfSeconds(seconds)
		instant, fits := calendar.Instant(zone, calendar.Date(year, f[1], f[2]), clock)
		return instant, ok && fits
	})
}

func dateNowFunctions() []Scalar {
	local := func(env *Env) int64 { return env.Now.UnixMicro() + calendar.Offset(env.Zone, env.Now.UnixMicro()) }
	return []Scalar{
		nowFunction("now", "When the statement began.", columnar.TypeTimestampTZ, func(env *Env) int64 { return env.Now.UnixMicro() },
			"current_timestamp", "get_current_timestamp", "transaction_timestamp"),
		nowFunction("current_date", "Today's date in the session's time zone.", columnar.TypeDate,
			func(env *Env) int64 { return calendar.FloorDiv(local(env), calendar.MicrosPerDay) }, "today"),
		nowFunction("current_localtimestamp", "The date and time in the session's time zone.", columnar.TypeTimestamp, local, "localtimestamp"),
		nowFunction("current_localtime", "The time of day in the session's time zone.", columnar.TypeTime,
			func(env *Env) int64 { return calendar.FloorMod(local(env), calendar.MicrosPerDay) }, "localtime"),
		{
			Name: "ago", Usage: "ago(interval)", Doc: "The instant that long before the statement began.",
			Resolve: func(env *Env, args []Arg) (*Overload, error) {
				now, zone := env.Now.UnixMicro(), env.Zone
				return cheapest([]Overload{{
					Params: types(columnar.TypeInterval), Result: columnar.TypeTimestampTZ, Traits: ReadsClock,
					Kernel: temporalUnary("ago", func(v columnar.Interval) (int64, bool) {
						back, negated := intervalTimes(v, -1)
						instant, fits := calendar.AddIn(zone, now, back)
						return instant, negated && fits
					}),
				}}, args), nil
			},
		},
	}
}

func nowFunction(name, doc string, t columnar.Type, read func(*Env) int64, aliases ...string) Scalar {
	return Scalar{Name: name, Aliases: aliases, Usage: name + "()", Doc: doc, Resolve: func(env *Env, args []Arg) (*Overload, error) {
		value := columnar.IntValue(t, read(env))
		return cheapest([]Overload{{Result: t, Traits: Infallible | ReadsClock, Kernel: func(out *columnar.Scratch, _ []*columnar.Vector) error {
			out.Repeat(value, out.Len)
			return nil
		}}}, args), nil
	}}
}
