package literal

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// AppendDate adds a DATE, such as 2024-02-29 or 0044-03-15 (BC).
func AppendDate(dst []byte, date int64) []byte {
	if !calendar.IsFiniteDate(date) {
		return appendInfinity(dst, date)
	}
	year, month, day := calendar.Civil(date)
	dst = appendPadded(dst, uint64(max(year, 1-year)), 4)
	dst = appendPair(appendPair(dst, '-', uint64(month)), '-', uint64(day))
	if year < 1 {
		dst = append(dst, " (BC)"...)
	}
	return dst
}

// AppendTime adds a TIME, with as many decimal places as it needs.
func AppendTime(dst []byte, clock int64) []byte {
	seconds, fraction := uint64(clock)/calendar.MicrosPerSecond, uint64(clock)%calendar.MicrosPerSecond
	dst = appendPair(appendPair(appendPadded(dst, seconds/3600, 2), ':', seconds/60%60), ':', seconds%60)
	if fraction == 0 {
		return dst
	}
	places := 6
	for ; fraction%10 == 0; fraction /= 10 {
		places--
	}
	return appendPadded(append(dst, '.'), fraction, places)
}

// AppendTimestamp adds a TIMESTAMP.
func AppendTimestamp(dst []byte, timestamp int64) []byte { return appendWall(dst, timestamp, 0) }

// AppendTimestampTZ adds what the clocks of zone show at an instant, and their offset.
func AppendTimestampTZ(dst []byte, instant int64, zone *time.Location) []byte {
	offset := calendar.Offset(zone, instant)
	if dst = appendWall(dst, instant, offset); !calendar.IsFinite(instant) {
		return dst
	}
	return appendOffset(dst, offset)
}

func appendWall(dst []byte, instant, offset int64) []byte {
	if !calendar.IsFinite(instant) {
		return appendInfinity(dst, instant)
	}
	date, clock := calendar.Split(instant)
	carry, clock := calendar.Split(clock + offset)
	return AppendTime(append(AppendDate(dst, date+carry), ' '), clock)
}

func appendOffset(dst []byte, offset int64) []byte {
	minutes := uint64(max(offset, -offset) / calendar.MicrosPerMinute)
	if dst = appendPair(dst, "+-"[columnar.Count(offset < 0)], minutes/60); minutes%60 != 0 {
		dst = appendPair(dst, ':', minutes%60)
	}
	return dst
}

// stamp is a point in time as it was written.
type stamp struct {
	date, clock int64
	offset      int64          // from zone
	zone        *time.Location // nil if the text has neither a zone nor an offset
}

// instant is when the stamp was, read in zone unless it has its own.
func (t stamp) instant(zone *time.Location) (int64, bool) {
	if !calendar.IsFiniteDate(t.date) {
		return t.date / calendar.InfiniteDate * calendar.InfiniteInstant, true
	}
	if t.zone != nil {
		zone = t.zone
	}
	return calendar.Instant(zone, t.date, t.clock-t.offset)
}

// ParseDate reads a DATE, or the date of a timestamp.
func ParseDate(text string) (int64, bool) {
	t, ok := parseStamp(text)
	return t.date, ok
}

// ParseTime reads a TIME, or the time of a timestamp. An offset after it has no effect.
func ParseTime(text string) (int64, bool) {
	s := scanner{trimSpace(text)}
	if clock, ok := s.clockOfDay(); ok {
		return clock, s.zone(&stamp{})
	}
	t, ok := parseStamp(text)
	return t.clock % calendar.MicrosPerDay, ok && calendar.IsFiniteDate(t.date)
}

// ParseTimestamp reads a TIMESTAMP. An offset or zone after it has no effect.
func ParseTimestamp(text string) (int64, bool) {
	t, ok := parseStamp(text)
	timestamp, fits := stamp{date: t.date, clock: t.clock}.instant(nil)
	return timestamp, ok && fits
}

// ParseTimestampTZ reads an instant, which is in zone unless it ends with an offset or a zone's name.
func ParseTimestampTZ(text string, zone *time.Location) (int64, bool) {
	t, ok := parseStamp(text)
	instant, fits := t.instant(zone)
	return instant, ok && fits
}

func parseStamp(text string) (t stamp, ok bool) {
	s := scanner{trimSpace(text)}
	whole := s
	if t.date, ok = s.date(); !ok {
		return whole.namedStamp()
	}
	if s.done() {
		return t, true
	}
	if !s.take('T') && !s.space() {
		return t, false
	}
	t.clock, ok = s.clockOfDay()
	ok = ok && s.zone(&t)
	return t, ok
}

func (s *scanner) namedStamp() (stamp, bool) {
	sign := int64(1 - 2*columnar.Count(s.take('-')))
	if s.word("infinity") || s.word("inf") {
		return stamp{date: sign * calendar.InfiniteDate}, s.done()
	}
	return stamp{zone: time.UTC}, s.word("epoch") && s.done()
}

func (s *scanner) date() (int64, bool) {
	negative := s.take('-')
	year, digits := s.number(columnar.Int64Precision)
	separator := s.peek()
	if digits == 0 || separator != '-' && separator != '/' && separator != '\\' && separator != ' ' {
		return 0, false
	}
	s.take(separator)
	month, _ := s.number(2)
	if !s.take(separator) {
		return 0, false
	}
	day, _ := s.number(2)
	if negative {
		year = -year
	}
	if year > 0 && len(s.rest) > 1 && s.rest[1] == '(' && s.word(" (BC)") {
		year = 1 - year
	}
	return calendar.CheckedDate(year, month, day)
}

func (s *scanner) clockOfDay() (int64, bool) {
	clock, ok := s.clock()
	return clock, ok && clock <= calendar.MicrosPerDay
}

// clock reads any number of hours, then minutes and perhaps seconds. Places past the sixth are dropped.
func (s *scanner) clock() (int64, bool) {
	hours, digits := s.number(columnar.Int64Precision)
	if digits == 0 || !s.take(':') {
		return 0, false
	}
	minutes, digits := s.number(2)
	var seconds, micros int64
	if digits > 0 && s.take(':') {
		if seconds, digits = s.number(2); digits > 0 && s.take('.') {
			micros = s.micros()
			s.span(isDigit)
		}
	}
	clock := columnar.Mul64(hours, calendar.MicrosPerHour).Add(columnar.Wide((60*minutes+seconds)*calendar.MicrosPerSecond + micros))
	return clock.Int64(), (digits > 0 || s.done()) && minutes < 60 && seconds < 60 && clock.IsInt64()
}

// micros reads up to six decimal places of a second.
func (s *scanner) micros() int64 {
	fraction, places := s.number(6)
	return fraction * columnar.Pow10(6-places).Int64()
}

// zone reads all that follows a time: nothing, Z, an offset, or a space and a zone's name.
func (s *scanner) zone(t *stamp) (ok bool) {
	switch spaced := s.space(); {
	case s.done():
		return true
	case s.rest == "Z":
		t.zone, ok = time.UTC, true
	case spaced && isLetter(s.peek()):
		t.zone, ok = calendar.LoadZone(s.rest)
	default:
		t.zone = time.UTC
		t.offset, ok = s.offset()
		ok = ok && s.done()
	}
	return ok
}

// offset reads a sign and HH, HHMM, HH:MM or HH:MM:SS.
func (s *scanner) offset() (int64, bool) {
	if c := s.peek(); c != '+' && c != '-' {
		return 0, false
	}
	negative := s.sign()
	hours, digits := s.number(2)
	var minutes, seconds int64
	if colon := s.peek() == ':'; digits == 2 && (s.take(':') || isDigit(s.peek())) {
		if minutes, digits = s.number(2); digits == 2 && colon && s.take(':') {
			seconds, digits = s.number(2)
		}
	}
	offset := (3600*hours + 60*minutes + seconds) * calendar.MicrosPerSecond
	if negative {
		offset = -offset
	}
	return offset, digits == 2
}
