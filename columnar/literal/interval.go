package literal

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

// AppendInterval adds an INTERVAL, such as 1 year 2 months -3 days 04:05:06.
func AppendInterval(dst []byte, v columnar.Interval) []byte {
	start := len(dst)
	for i, n := range [...]int32{v.Months / 12, v.Months % 12, v.Days} {
		if n == 0 {
			continue
		}
		dst = append(AppendInt(dst, int64(n)), [...]string{" year", " month", " day"}[i]...)
		if n != 1 && n != -1 {
			dst = append(dst, 's')
		}
		dst = append(dst, ' ')
	}
	switch {
	case v.Micros < 0:
		return AppendTime(append(dst, '-'), -v.Micros)
	case v.Micros > 0 || len(dst) == start:
		return AppendTime(dst, v.Micros)
	}
	return dst[:len(dst)-1]
}

// ParseInterval reads amounts with units and times such as 4:05:06, perhaps followed by "ago".
// A number alone is seconds.
func ParseInterval(text string) (sum columnar.Interval, ok bool) {
	s := scanner{trimSpace(text)}
	s.take('@')
	for first := true; first || !s.done(); first = false {
		if s.space(); !first && s.word("ago") {
			sum, ok = calendar.AddMultiple(columnar.Interval{}, -1, sum)
			return sum, ok && s.done()
		}
		sign := int64(1 - 2*columnar.Count(s.take('-')))
		term, ok := s.intervalTerm(sign, first)
		if !ok {
			return sum, false
		}
		if sum, ok = calendar.AddMultiple(sum, 1, term); !ok {
			return sum, false
		}
	}
	return sum, true
}

func (s *scanner) intervalTerm(sign int64, first bool) (columnar.Interval, bool) {
	start := *s
	count, ok := ParseInt(s.span(isDigit))
	if s.peek() == ':' {
		*s = start
		clock, ok := s.clock()
		return columnar.Interval{Micros: sign * clock}, ok
	}
	var fraction float64
	if point := s.rest; s.take('.') {
		if digits := s.span(isDigit); digits != "" {
			fraction, _ = ParseDouble(point[:1+len(digits)])
		}
	}
	unit, known := calendar.Second, first
	if s.space(); !s.done() {
		unit, known = calendar.ParseUnit(s.span(isLetter))
	}
	if !ok || !known || unit > calendar.Microsecond {
		return columnar.Interval{}, false
	}
	return calendar.AddMultiple(fractionOf(unit, float64(sign)*fraction), sign*count, unit.Length())
}

// fractionOf is less than one unit, in smaller units. Parts of years round to whole months.
func fractionOf(unit calendar.Unit, fraction float64) columnar.Interval {
	length := unit.Length()
	switch {
	case unit <= calendar.Year:
		return columnar.Interval{Months: int32(math.Round(fraction * float64(length.Months)))}
	case unit == calendar.Microsecond:
		return columnar.Interval{}
	case unit > calendar.Day:
		return columnar.Interval{Micros: int64(math.Round(fraction * float64(length.Micros)))}
	}
	months, monthPart := math.Modf(fraction * float64(length.Months))
	if unit == calendar.Quarter {
		return columnar.Interval{Months: int32(months), Days: int32(math.Round(monthPart * columnar.DaysPerMonth))}
	}
	days, dayPart := math.Modf(monthPart*columnar.DaysPerMonth + fraction*float64(length.Days))
	return columnar.Interval{Months: int32(months), Days: int32(days), Micros: int64(math.Round(dayPart * calendar.MicrosPerDay))}
}
