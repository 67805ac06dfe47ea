package calendar

import "github.com/volleysql/volley/columnar"

// Unit is a length of time or a part of a date, as intervals and date_part name them.
type Unit uint8

// The units. Those up to Microsecond are lengths, from long to short.
const (
	Millennium Unit = iota
	Century
	Decade
	Year
	Quarter
	Month
	Week
	Day
	Hour
	Minute
	Second
	Millisecond
	Microsecond
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	YearWeek
	ISOYear
	Era
	Epoch
	Julian
	Timezone
	TimezoneHour
	TimezoneMinute
	Units // how many there are
)

var unitNames = [Units][]string{
	Millennium:     {"millennium", "millennia", "millenniums", "millenium", "mil", "mils"}, //nolint:misspell // DuckDB accepts it
	Century:        {"century", "centuries", "cent", "c"},
	Decade:         {"decade", "decades", "dec", "decs"},
	Year:           {"year", "years", "y", "yr", "yrs"},
	Quarter:        {"quarter", "quarters"},
	Month:          {"month", "months", "mon", "mons"},
	Week:           {"week", "weeks", "w", "weekofyear"},
	Day:            {"day", "days", "d", "dayofmonth"},
	Hour:           {"hour", "hours", "h", "hr", "hrs"},
	Minute:         {"minute", "minutes", "m", "min", "mins"},
	Second:         {"second", "seconds", "s", "sec", "secs"},
	Millisecond:    {"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"},
	Microsecond:    {"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"},
	DayOfWeek:      {"dayofweek", "dow", "weekday"},
	ISODayOfWeek:   {"isodow"},
	DayOfYear:      {"dayofyear", "doy"},
	YearWeek:       {"yearweek"},
	ISOYear:        {"isoyear"},
	Era:            {"era"},
	Epoch:          {"epoch"},
	Julian:         {"julian", "jd"},
	Timezone:       {"timezone"},
	TimezoneHour:   {"timezone_hour"},
	TimezoneMinute: {"timezone_minute"},
}

var unitsByName = func() map[string]Unit {
	byName := map[string]Unit{}
	for unit, names := range unitNames {
		for _, name := range names {
			byName[name] = Unit(unit)
		}
	}
	return byName
}()

func (u Unit) String() string { return unitNames[u][0] }

// ParseUnit reads any spelling of a unit, in any case.
func ParseUnit(name string) (Unit, bool) {
	var buffer [16]byte
	lower := append(buffer[:0], name...)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	unit, ok := unitsByName[string(lower)]
	return unit, ok
}

var unitLengths = [Units]columnar.Interval{
	Millennium: {Months: 12000}, Century: {Months: 1200}, Decade: {Months: 120}, Year: {Months: 12},
	Quarter: {Months: 3}, Month: {Months: 1}, Week: {Days: 7}, Day: {Days: 1},
	Hour: {Micros: MicrosPerHour}, Minute: {Micros: MicrosPerMinute}, Second: {Micros: MicrosPerSecond},
	Millisecond: {Micros: MicrosPerMilli}, Microsecond: {Micros: 1},
}

// Length is one of u, or zero if u is not a length.
func (u Unit) Length() columnar.Interval { return unitLengths[u] }
