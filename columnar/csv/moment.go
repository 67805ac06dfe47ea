package csv

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

// plainDate reads text[from:to] if it is YYYY-MM-DD.
func plainDate(text []byte, from, to int32) (int64, bool) {
	if to-from != 10 {
		return 0, false
	}
	b := text[from:to]
	const pattern, dashes = 0x2d30302d30303030, 0xff0000ff00000000 // 0000-00-
	w, tens, ones := binary.LittleEndian.Uint64(b)^pattern, b[8]-'0', b[9]-'0'
	if nonDigits(w)|w&dashes != 0 || tens > 9 || ones > 9 {
		return 0, false
	}
	pairs := w*10 + w>>8
	return calendar.CheckedDate(int64(pairs&0xff*100+pairs>>16&0xff), int64(pairs>>40&0xff), int64(10*tens+ones))
}

// moment is a date and perhaps a time, as read with the day first and with the month first.
type moment struct {
	dayFirst, monthFirst int64
	clock                int64    // less any offset from UTC
	readings             readings // which of the two dates exist
	traits               traits
}

// moment reads text by the formats that were given, or else by the common spellings.
func (s *spelling) moment(text string) moment {
	if s.dateFormat != nil {
		if instant, ok := s.dateFormat.Parse(text, nil); ok && calendar.IsFinite(instant) {
			date, clock := calendar.Split(instant)
			return moment{date, date, clock, asDate, when(clock != 0, hasClock) | lacksZone}
		}
	}
	if s.timestampFormat != nil {
		if instant, ok := s.timestampFormat.Parse(text, nil); ok && calendar.IsFinite(instant) {
			date, clock := calendar.Split(instant)
			zoned := s.timestampFormat.Has("zZ")
			return moment{date, date, clock, asDate, hasClock | when(zoned, hasZone) | when(!zoned, lacksZone)}
		}
	}
	m, rest, ordered := cutDate(text)
	format := s.dateFormat
	if m.traits |= lacksZone; m.readings != 0 && rest != "" {
		clock, zone, ok := cutClock(strings.TrimLeft(rest[1:], " "))
		offset, zoned := parseOffset(zone)
		if !ok || !strings.ContainsAny(rest[:1], "T ,") || zone != "" && !zoned {
			return moment{}
		}
		m.clock, m.traits, format = clock-offset, hasClock|when(zoned, hasZone)|when(!zoned, lacksZone), s.timestampFormat
	}
	if !ordered && format != nil {
		return moment{} // it would be read in another order than the format's
	}
	m.traits |= when(m.readings == asDate && m.dayFirst != m.monthFirst, inDoubt)
	return m
}

// datePart is a number, or with no digits the name of a month.
type datePart struct {
	value  int64
	digits int
}

func (p datePart) isShort() bool { return p.digits == 1 || p.digits == 2 }

func cutNumber(text string) (datePart, string) {
	digits, rest := cutDigits(text)
	part := datePart{digits: len(digits)}
	for _, c := range []byte(digits) {
		part.value = 10*part.value + int64(c-'0')
	}
	return part, rest
}

func cutDatePart(text string) (datePart, string) {
	letters := 0
	for letters < len(text) && (text[letters]|0x20)-'a' < 26 {
		letters++
	}
	for month := time.January; month <= time.December && letters >= 3; month++ {
		if name := month.String(); letters <= len(name) && strings.EqualFold(text[:letters], name[:letters]) {
			return datePart{value: int64(month)}, text[letters:]
		}
	}
	return cutNumber(text)
}

// cutDate takes a date with a year of four digits. ordered says that its spelling shows which part is the month.
func cutDate(text string) (m moment, rest string, ordered bool) {
	var parts [3]datePart
	var marks [2]byte
	for i := range parts {
		if parts[i], text = cutDatePart(text); i == len(marks) {
			break
		}
		if text == "" || strings.IndexByte("-/., ", text[0]) < 0 {
			return m, "", false
		}
		marks[i], text = text[0], strings.TrimPrefix(text[1:], " ")
	}
	a, b, c := parts[0], parts[1], parts[2]
	numeric := marks[0] == marks[1] && marks[0] != ' ' && marks[0] != ','
	year, month, day := c, b, a
	switch ordered = true; {
	case a.digits == 4 && (b.digits == 0 || b.isShort() && numeric):
		year, day = a, c
	case a.digits == 0:
		month, day = a, b
	case b.digits == 0:
	case b.isShort() && numeric:
		ordered = false
	default:
		return m, "", false
	}
	if year.digits != 4 || !day.isShort() {
		return m, "", false
	}
	dayFirst, exists := calendar.CheckedDate(year.value, month.value, day.value)
	monthFirst, swappedExists := dayFirst, exists
	if !ordered {
		monthFirst, swappedExists = calendar.CheckedDate(year.value, day.value, month.value)
	}
	return moment{dayFirst: dayFirst, monthFirst: monthFirst, readings: when(exists, asDayFirst) | when(swappedExists, asMonthFirst)}, text, ordered
}

// cutField takes a colon and two digits below 60.
func cutField(text string) (value int64, rest string, ok bool) {
	if len(text) < 3 || text[0] != ':' || text[1]-'0' > 5 || !isDigit(text[2]) {
		return 0, text, false
	}
	return int64(10*(text[1]-'0') + text[2] - '0'), text[3:], true
}

// cutClock takes a time of day, unless microseconds cannot hold it.
func cutClock(text string) (clock int64, rest string, ok bool) {
	hour, rest := cutNumber(text)
	minute, rest, ok := cutField(rest)
	second, rest, hasSeconds := cutField(rest)
	if hasSeconds && len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		var places string
		places, rest = cutDigits(rest[1:])
		fraction, _ := cutNumber(strings.TrimRight(places, "0"))
		if fraction.digits > 6 {
			return 0, "", false
		}
		clock = fraction.value * columnar.Pow10(6-fraction.digits).Int64()
	}
	if rest = strings.TrimLeft(rest, " \u202f"); len(rest) >= 2 && rest[1]|0x20 == 'm' && (rest[0]|0x20 == 'a' || rest[0]|0x20 == 'p') {
		ok = ok && 1 <= hour.value && hour.value <= 12
		hour.value = hour.value%12 + 12*int64(columnar.Count(rest[0]|0x20 == 'p'))
		rest = strings.TrimLeft(rest[2:], " ")
	}
	return clock + (3600*hour.value+60*minute+second)*calendar.MicrosPerSecond, rest, ok && hour.isShort() && hour.value < 24
}

// parseOffset reads Z, UTC, GMT, or a sign and HH, HHMM or HH:MM.
func parseOffset(text string) (int64, bool) {
	if text == "" || text[0] != '+' && text[0] != '-' {
		return 0, text == "Z" || text == "UTC" || text == "GMT"
	}
	hours, rest := cutNumber(text[1:])
	minutes, rest, _ := cutField(rest)
	if hours.digits == 4 && len(text) == 5 {
		hours, minutes = datePart{hours.value / 100, 2}, hours.value%100
	}
	offset := (60*hours.value + minutes) * calendar.MicrosPerMinute
	if text[0] == '-' {
		offset = -offset
	}
	return offset, hours.digits == 2 && hours.value < 24 && minutes < 60 && rest == ""
}
