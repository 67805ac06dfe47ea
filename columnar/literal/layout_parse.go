package literal

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

// reading holds what the specifiers of a layout have read so far.
type reading struct {
	stamp
	numbers ['z' - 'A' + 1]int32 // by letter, and one more than was read, so that zero is absent
}

func (r *reading) set(specifier byte, x int64) { r.numbers[specifier-'A'] = int32(x + 1) }
func (r *reading) has(specifier byte) bool     { return r.numbers[specifier-'A'] != 0 }

func (r *reading) get(specifier byte, otherwise int64) int64 {
	if !r.has(specifier) {
		return otherwise
	}
	return int64(r.numbers[specifier-'A'] - 1)
}

// Parse reads an instant, which is in zone unless the layout has an offset or a zone's name.
// Parts that the layout lacks are those of 1900-01-01 00:00:00.
func (l *Layout) Parse(text string, zone *time.Location) (int64, bool) {
	var r reading
	s := scanner{text}
	named := scanner{trimSpace(text)}
	if t, ok := named.namedStamp(); ok {
		return t.instant(zone)
	}
	spaced := s.space() // a run of white space in the layout matches any such run
	for _, item := range l.items {
		var ok bool
		switch {
		case item.width > 0:
			ok = r.readNumber(&s, item)
		case item.specifier:
			ok = r.readName(&s, item.char)
		case isSpace(item.char):
			ok = s.space() || spaced
		default:
			ok = s.take(item.char)
		}
		if spaced = isSpace(item.char); !ok {
			return 0, false
		}
	}
	s.space()
	if !s.done() || !r.settleDate() || !r.settleClock() {
		return 0, false
	}
	return r.instant(zone)
}

var specifierLimits = [256][2]int64{
	'd': {1, 31}, 'm': {1, 12}, 'y': {0, 99}, 'Y': {0, 9999}, 'G': {0, 9999}, 'H': {0, 23}, 'I': {1, 12}, 'M': {0, 59}, 'S': {0, 59},
	'j': {1, 366}, 'w': {0, 6}, 'u': {1, 7}, 'U': {0, 53}, 'W': {0, 53}, 'V': {1, 53},
}

func (r *reading) readNumber(s *scanner, item layoutItem) bool {
	x, digits := s.number(item.width)
	switch item.char {
	case 'g', 'f', 'n':
		r.set('f', x*columnar.Pow10(9-digits).Int64()/1000)
		return digits > 0
	case 'y':
		r.set('Y', 1969+(x+31)%100)
	case 'I':
		r.set('H', x)
	default:
		r.set(item.char, x)
	}
	limits := specifierLimits[item.char]
	return digits > 0 && limits[0] <= x && x <= limits[1]
}

func (r *reading) readName(s *scanner, specifier byte) (ok bool) {
	switch specifier {
	case 'z':
		r.zone = time.UTC
		r.offset, ok = s.offset()
		return ok
	case 'Z':
		s.space()
		zone, ok := calendar.LoadZone(s.span(func(c byte) bool {
			return isLetter(c) || isDigit(c) || c == '/' || c == '_' || c == '+' || c == '-' || c == ':'
		}))
		if r.zone == nil {
			r.zone = zone
		}
		return ok
	}
	for n := range int64(12) {
		if !s.word(specifierName(specifier, n)) {
			continue
		}
		switch specifier {
		case 'p':
			r.set('p', n)
		case 'b', 'B', 'h':
			r.set('m', n+1)
		}
		return true
	}
	return false
}

// settleDate works out the date from a month and day, or else from a week or a day of the year.
func (r *reading) settleDate() (ok bool) {
	year := r.get('Y', 1900)
	newYear := calendar.Date(year, 1, 1)
	switch {
	case r.has('V') && r.has('Y') && !r.has('G'):
		return false // an ISO week may lie in another year
	case r.has('m') || r.has('d'):
		r.date, ok = calendar.CheckedDate(r.get('Y', r.get('G', year)), r.get('m', 1), r.get('d', 1))
		return ok
	case r.has('G') || r.has('V'):
		r.date = calendar.ISOYearStart(r.get('G', year)) + 7*(r.get('V', 1)-1) + r.get('u', 1) - 1
	case r.has('U'):
		r.date = calendar.Monday(newYear+7) - 1 + 7*(r.get('U', 0)-1) + r.get('w', 0)
	case r.has('W'):
		r.date = calendar.Monday(newYear+6) + 7*(r.get('W', 0)-1) + (r.get('w', 1)+6)%7
	default:
		r.date = newYear + r.get('j', 1) - 1
	}
	return true
}

func (r *reading) settleClock() bool {
	hour := r.get('H', 0)
	if r.has('p') {
		if hour > 12 {
			return false
		}
		hour = hour%12 + 12*r.get('p', 0)
	}
	r.clock = (3600*hour+60*r.get('M', 0)+r.get('S', 0))*calendar.MicrosPerSecond + r.get('f', 0)
	return true
}
