package function

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

func intervalFunctions() []Scalar {
	var entries []Scalar
	for unit, plural := range [...]string{
		calendar.Millennium: "millennia", calendar.Century: "centuries", calendar.Decade: "decades", calendar.Year: "years",
		calendar.Quarter: "quarters", calendar.Month: "months", calendar.Week: "weeks", calendar.Day: "days", calendar.Hour: "hours",
		calendar.Minute: "minutes", calendar.Second: "seconds", calendar.Millisecond: "milliseconds", calendar.Microsecond: "microseconds",
	} {
		name := "to_" + plural
		entries = append(entries, Scalar{
			Name: name, Usage: name + "(n)", Doc: "An interval of n " + plural + ".",
			Overloads: []Overload{intervalOfUnits(name, calendar.Unit(unit))},
		})
	}
	return append(entries, Scalar{
		Name: "normalized_interval", Usage: "normalized_interval(interval)", Doc: "An equal interval with under 30 days and under 24 hours.",
		Overloads: []Overload{{
			Params: types(columnar.TypeInterval), Result: columnar.TypeInterval, Kernel: temporalUnary("normalized_interval", normalizeInterval),
		}},
	})
}

func intervalOfUnits(name string, unit calendar.Unit) Overload {
	length := unit.Length()
	if unit == calendar.Second || unit == calendar.Millisecond {
		return Overload{Params: types(columnar.TypeDouble), Result: columnar.TypeInterval, Kernel: temporalUnary(name, func(n float64) (columnar.Interval, bool) {
			micros, ok := microsOfFloat(n, float64(length.Micros))
			return columnar.Interval{Micros: micros}, ok
		})}
	}
	return Overload{Params: types(columnar.TypeBigInt), Result: columnar.TypeInterval, Kernel: temporalUnary(name, func(n int64) (columnar.Interval, bool) {
		return intervalTimes(length, n)
	})}
}

func normalizeInterval(v columnar.Interval) (columnar.Interval, bool) {
	days, micros := calendar.Split(v.Micros)
	days += int64(v.Days)
	months := int64(v.Months) + calendar.FloorDiv(days, columnar.DaysPerMonth)
	return calendar.NewInterval(months, calendar.FloorMod(days, columnar.DaysPerMonth), columnar.Wide(micros))
}

// intervalPart is the kernel that extracts a part of intervals, or nil if they have none such.
func intervalPart(unit calendar.Unit) Kernel {
	length := unit.Length()
	switch unit {
	case calendar.Millennium, calendar.Century, calendar.Decade, calendar.Year:
		return unary(func(v columnar.Interval) int64 { return int64(v.Months / length.Months) })
	case calendar.Quarter:
		return unary(func(v columnar.Interval) int64 { return int64(v.Months%12/3 + 1) })
	case calendar.Month:
		return unary(func(v columnar.Interval) int64 { return int64(v.Months % 12) })
	case calendar.Day:
		return unary(func(v columnar.Interval) int64 { return int64(v.Days) })
	case calendar.Hour:
		return unary(func(v columnar.Interval) int64 { return v.Micros / calendar.MicrosPerHour })
	case calendar.Minute:
		return unary(func(v columnar.Interval) int64 { return v.Micros / calendar.MicrosPerMinute % 60 })
	case calendar.Second, calendar.Millisecond, calendar.Microsecond:
		return unary(func(v columnar.Interval) int64 { return v.Micros % calendar.MicrosPerMinute / length.Micros })
	case calendar.Epoch:
		return unary(func(v columnar.Interval) float64 {
			// Here a year has 365.25 days.
			hours := int64(v.Months/12)*8766 + 24*(int64(v.Months%12)*columnar.DaysPerMonth+int64(v.Days))
			return float64(3600*hours) + float64(v.Micros)/calendar.MicrosPerSecond
		})
	}
	return nil
}

// intervalTruncation is the kernel that rounds intervals toward zero.
func intervalTruncation(unit calendar.Unit) Kernel {
	if unit == calendar.ISOYear {
		unit = calendar.Year
	}
	length := unit.Length()
	return unary(func(v columnar.Interval) columnar.Interval {
		switch {
		case length.Months != 0:
			return columnar.Interval{Months: v.Months - v.Months%length.Months}
		case length.Days != 0:
			return columnar.Interval{Months: v.Months, Days: v.Days - v.Days%length.Days}
		}
		v.Micros -= v.Micros % length.Micros
		return v
	})
}
