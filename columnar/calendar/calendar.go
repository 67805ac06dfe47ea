// Package calendar is the arithmetic of dates and clocks.
//
// A date is a count of days since 1970-01-01 in the Gregorian calendar, which is extended to
// all years; year 0 is 1 BC. A clock is microseconds since midnight, and an instant is
// microseconds since 1970 began in UTC. A TIMESTAMP behaves as an instant in the zone UTC.
// No function panics on a value outside its type's range, since the slot of a NULL may hold one.
package calendar

import (
	"math"

	"github.com/volleysql/volley/columnar"
)

// Lengths in microseconds.
const (
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = columnar.MicrosPerDay
)

// These stand for infinity, and their negations for minus infinity.
const (
	InfiniteDate    = math.MaxInt32
	InfiniteInstant = math.MaxInt64
)

// MaxInstantDate is the last date that has instants. Its negation is the first.
const MaxInstantDate = InfiniteInstant / MicrosPerDay

// IsFiniteDate reports whether date lies strictly between the infinities.
func IsFiniteDate(date int64) bool { return -InfiniteDate < date && date < InfiniteDate }

// IsFinite reports whether instant lies strictly between the infinities.
func IsFinite(instant int64) bool { return -InfiniteInstant < instant && instant < InfiniteInstant }

// FloorDiv is a/b rounded down, for a positive b.
func FloorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// FloorMod is the remainder of FloorDiv, which is never negative.
func FloorMod(a, b int64) int64 { return a%b + a%b>>63&b }

// Years are counted from March, which puts the leap day last, and from so far back that all
// arithmetic is unsigned.
const (
	daysPer400Years = 146097
	daysPer4Years   = 1461
	shiftedYears    = 400 << 20
	shiftedDays     = shiftedYears/400*daysPer400Years + 719468
)

// Civil is the year, month and day of a date.
func Civil(date int64) (year, month, day int64) {
	quarterDays := 4*uint64(date+shiftedDays) + 3
	ofCentury := uint32(quarterDays%daysPer400Years) | 3
	sinceMarch := ofCentury % daysPer4Years / 4
	fifths := 5*sinceMarch + 2 // five months are 153 days
	year = int64(quarterDays/daysPer400Years*100) + int64(ofCentury/daysPer4Years) - shiftedYears
	month, day = int64(fifths/153)+3, int64(fifths%153/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// Date is the inverse of Civil. A month or day past its range carries over.
func Date(year, month, day int64) int64 {
	months := uint64((year+shiftedYears)*12 + month - 3)
	y, m := months/12, months%12
	return int64(365*y+y/4-y/100+y/400+(153*m+2)/5) + day - 1 - shiftedDays
}

// CheckedDate is Date, and whether there is such a day and it is a finite DATE.
func CheckedDate(year, month, day int64) (int64, bool) {
	date := Date(year, month, day)
	return date, -shiftedYears < year && year < shiftedYears && 1 <= month && month <= 12 &&
		1 <= day && (day <= 28 || day <= DaysInMonth(year, month)) && IsFiniteDate(date)
}

// DaysInMonth is the length of a month.
func DaysInMonth(year, month int64) int64 { return Date(year, month+1, 1) - Date(year, month, 1) }

// YearOf is the year of a date.
func YearOf(date int64) int64 {
	year, _, _ := Civil(date)
	return year
}

// MonthNumber counts the months from January of year 0 to that of date.
func MonthNumber(date int64) int64 {
	year, month, _ := Civil(date)
	return 12*year + month - 1
}

// MonthStart is the first date of the month that MonthNumber gave.
func MonthStart(number int64) int64 { return Date(0, number+1, 1) }

// AddMonths moves a date by whole months, to the month's last day if it is too short.
func AddMonths(date, months int64) int64 {
	year, month, day := Civil(date)
	if month += months; day > 28 {
		day = min(day, DaysInMonth(year, month))
	}
	return Date(year, month, day)
}

// Weekday is 0 for a Sunday, up to 6 for a Saturday.
func Weekday(date int64) int64 { return FloorMod(date+4, 7) }

// Monday is the first date of the ISO week that holds date.
func Monday(date int64) int64 { return date - FloorMod(date+3, 7) }

// YearDay is 1 for the first of January.
func YearDay(date int64) int64 { return date - Date(YearOf(date), 1, 0) }

// ISOWeek numbers the week of a date. A week belongs to the year of its Thursday.
func ISOWeek(date int64) (year, week int64) {
	thursday := Monday(date) + 3
	return YearOf(thursday), (YearDay(thursday) + 6) / 7
}

// ISOYearStart is the Monday of an ISO year's first week.
func ISOYearStart(year int64) int64 { return Monday(Date(year, 1, 4)) }

// Split is the date and clock of an instant in UTC.
func Split(instant int64) (date, clock int64) {
	date = FloorDiv(instant, MicrosPerDay)
	return date, instant - date*MicrosPerDay
}

// Join is the inverse of Split, for a clock of any size, and whether the result is finite.
func Join(date, clock int64) (int64, bool) {
	sum := columnar.Mul64(date, MicrosPerDay).Add(columnar.Wide(clock))
	instant := sum.Int64()
	return instant, sum.IsInt64() && -MaxInstantDate*MicrosPerDay <= instant && instant < InfiniteInstant
}
