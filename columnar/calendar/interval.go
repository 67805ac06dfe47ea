package calendar

import (
	"math"
	"time"

	"github.com/volleysql/volley/columnar"
)

// Each function here also reports whether its result fits.

// NewInterval is the interval of these parts.
func NewInterval(months, days int64, micros columnar.Int128) (columnar.Interval, bool) {
	v := columnar.Interval{Months: int32(months), Days: int32(days), Micros: micros.Int64()}
	return v, int64(v.Months) == months && int64(v.Days) == days && micros.IsInt64()
}

// AddMultiple is a + n*b, part by part.
func AddMultiple(a columnar.Interval, n int64, b columnar.Interval) (columnar.Interval, bool) {
	part := func(x, y int64) columnar.Int128 { return columnar.Mul64(n, y).Add(columnar.Wide(x)) }
	return NewInterval(part(int64(a.Months), int64(b.Months)).Clamp64(), part(int64(a.Days), int64(b.Days)).Clamp64(), part(a.Micros, b.Micros))
}

// Scale is v * factor / divisor. A fraction of a month becomes days, and one of a day time.
func Scale(v columnar.Interval, factor, divisor float64) (columnar.Interval, bool) {
	const secondsPerDay = MicrosPerDay / MicrosPerSecond
	toSixPlaces := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, monthPart := math.Modf(float64(v.Months) * factor / divisor)
	days, dayPart := math.Modf(float64(v.Days) * factor / divisor)
	monthDays := toSixPlaces(monthPart * columnar.DaysPerMonth)
	seconds := toSixPlaces((dayPart + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	days += math.Trunc(monthDays) + carry
	micros := math.RoundToEven(float64(v.Micros)*factor/divisor + float64((seconds-carry*secondsPerDay)*MicrosPerSecond))
	if !(math.Abs(months) < 1<<32 && math.Abs(days) < 1<<32 && math.Abs(micros) < 1<<63) {
		return columnar.Interval{}, false
	}
	return NewInterval(int64(months), int64(days), columnar.Wide(int64(micros)))
}

// Add moves a TIMESTAMP by the months, then the days, then the time of v. Infinities stay.
func Add(timestamp int64, v columnar.Interval) (int64, bool) {
	if !IsFinite(timestamp) {
		return timestamp, true
	}
	date, clock := Split(timestamp)
	if v.Months != 0 {
		date = AddMonths(date, int64(v.Months))
	}
	return Join(date+int64(v.Days)+v.Micros/MicrosPerDay, clock+v.Micros%MicrosPerDay)
}

// AddIn is Add for an instant, whose months and days are those of zone. Going backwards it
// takes the time first, so that it undoes a step forwards across midnight.
func AddIn(zone *time.Location, instant int64, v columnar.Interval) (int64, bool) {
	if !IsFinite(instant) {
		return instant, true
	}
	before, after := int64(0), v.Micros
	if v.Months < 0 || v.Days < 0 || v.Micros < 0 {
		before, after = after, before
	}
	instant, ok := Add(instant, columnar.Interval{Micros: before})
	if ok && v.Months != 0 {
		date, clock := Wall(zone, instant)
		instant, ok = Instant(zone, AddMonths(date, int64(v.Months)), clock)
	}
	if ok && v.Days != 0 {
		instant, ok = addDays(zone, instant, int64(v.Days))
	}
	if !ok {
		return 0, false
	}
	return Add(instant, columnar.Interval{Micros: after})
}

// addDays keeps the offset if it can, which decides between the two readings of a repeated hour.
func addDays(zone *time.Location, instant, days int64) (int64, bool) {
	moved, ok := Join(days, instant)
	if !ok || Offset(zone, moved) == Offset(zone, instant) {
		return moved, ok
	}
	date, clock := Wall(zone, instant)
	return Instant(zone, date+days, clock)
}

// Between is the whole days of zone from one finite instant to another, and the time left over.
func Between(zone *time.Location, from, to int64) (columnar.Interval, bool) {
	if to < from {
		v, ok := Between(zone, to, from)
		return columnar.Interval{Days: -v.Days, Micros: -v.Micros}, ok
	}
	span := to - from
	if IsUTC(zone) || span < 0 {
		return columnar.Interval{Days: int32(span / MicrosPerDay), Micros: span % MicrosPerDay}, span >= 0
	}
	for days := span/MicrosPerDay + 1; ; days-- {
		if reached, ok := addDays(zone, from, days); ok && reached <= to || days == 0 {
			return columnar.Interval{Days: int32(days), Micros: to - reached}, ok
		}
	}
}
