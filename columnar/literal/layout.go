package literal

import (
	"strings"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Layout is a format of strftime and strptime, such as "%d.%m.%Y".
type Layout struct{ items []layoutItem }

// layoutItem is a specifier, or one byte that stands for itself.
type layoutItem struct {
	char      byte
	specifier bool
	width     int // of a specifier that is a number: its usual count of digits
	padded    bool
}

const (
	namedSpecifiers    = "aAbBhpzZ"
	unpaddedSpecifiers = "dmyHIMSj" // these have a form with a minus, such as %-d
)

var (
	specifierWidths = [256]int{
		'w': 1, 'u': 1, 'd': 2, 'm': 2, 'y': 2, 'H': 2, 'I': 2, 'M': 2, 'S': 2, 'U': 2, 'W': 2, 'V': 2,
		'j': 3, 'g': 3, 'Y': 4, 'G': 4, 'f': 6, 'n': 9,
	}
	shorthands = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%X", "%H:%M:%S", "%T", "%H:%M:%S")
)

// NewLayout compiles a format.
func NewLayout(format string) (*Layout, error) {
	if format == "" {
		return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the time format is empty")
	}
	l := &Layout{}
	for s := (scanner{shorthands.Replace(format)}); !s.done(); s.rest = s.rest[1:] {
		start := s.rest
		if !s.take('%') || s.peek() == '%' {
			l.items = append(l.items, layoutItem{char: s.peek()})
			continue
		}
		padded := !s.take('-')
		c := s.peek()
		known := specifierWidths[c] > 0 || strings.IndexByte(namedSpecifiers, c) >= 0
		if !known || !padded && strings.IndexByte(unpaddedSpecifiers, c) < 0 {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos,
				"the time format '%s' has the unknown specifier %.*s", format, len(start)-len(s.rest)+1, start)
		}
		l.items = append(l.items, layoutItem{char: c, specifier: true, width: specifierWidths[c], padded: padded})
	}
	return l, nil
}

// Has reports whether the layout has any of the specifiers with these letters.
func (l *Layout) Has(letters string) bool {
	for _, item := range l.items {
		if item.specifier && strings.IndexByte(letters, item.char) >= 0 {
			return true
		}
	}
	return false
}

// AppendDate adds a DATE, as the midnight that starts it.
func (l *Layout) AppendDate(dst []byte, date int64) []byte {
	if !calendar.IsFiniteDate(date) {
		return appendInfinity(dst, date)
	}
	return l.appendMoment(dst, &moment{date: date})
}

// Append adds what the clocks of zone show at an instant. For a TIMESTAMP, zone is nil and has no name.
func (l *Layout) Append(dst []byte, instant int64, zone *time.Location) []byte {
	if !calendar.IsFinite(instant) {
		return appendInfinity(dst, instant)
	}
	m := moment{instant: instant, zone: zone}
	m.date, m.clock = calendar.Wall(zone, instant)
	return l.appendMoment(dst, &m)
}

// moment is a time that is being written.
type moment struct {
	instant, date, clock int64
	year, month, day     int64
	zone                 *time.Location
}

func (l *Layout) appendMoment(dst []byte, m *moment) []byte {
	m.year, m.month, m.day = calendar.Civil(m.date)
	for _, item := range l.items {
		switch {
		case !item.specifier:
			dst = append(dst, item.char)
		case item.width == 0:
			dst = m.appendName(dst, item.char)
		default:
			if x := m.number(item.char); x >= 0 && item.padded {
				dst = appendPadded(dst, uint64(x), item.width)
			} else {
				dst = AppendInt(dst, x)
			}
		}
	}
	return dst
}

func (m *moment) appendName(dst []byte, specifier byte) []byte {
	switch specifier {
	case 'z':
		return appendOffset(dst, calendar.Offset(m.zone, m.instant))
	case 'Z':
		if m.zone == nil {
			return dst
		}
		return append(dst, m.zone.String()...)
	case 'p':
		return append(dst, specifierName('p', int64(columnar.Count(m.clock >= 12*calendar.MicrosPerHour)))...)
	case 'a', 'A':
		return append(dst, specifierName(specifier, calendar.Weekday(m.date))...)
	}
	return append(dst, specifierName(specifier, m.month-1)...)
}

// specifierName is the nth of a specifier's names, which wrap around.
func specifierName(specifier byte, n int64) string {
	switch specifier {
	case 'p':
		return [...]string{"AM", "PM"}[n%2]
	case 'A':
		return time.Weekday(n % 7).String()
	case 'a':
		return time.Weekday(n % 7).String()[:3]
	case 'B':
		return time.Month(n%12 + 1).String()
	}
	return time.Month(n%12 + 1).String()[:3]
}

func (m *moment) number(specifier byte) int64 {
	switch specifier {
	case 'Y':
		return m.year
	case 'y':
		return max(m.year, -m.year) % 100
	case 'm':
		return m.month
	case 'd':
		return m.day
	case 'H':
		return m.clock / calendar.MicrosPerHour
	case 'I':
		return (m.clock/calendar.MicrosPerHour+11)%12 + 1
	case 'M':
		return m.clock / calendar.MicrosPerMinute % 60
	case 'S':
		return m.clock / calendar.MicrosPerSecond % 60
	case 'g':
		return m.clock % calendar.MicrosPerSecond / calendar.MicrosPerMilli
	case 'f':
		return m.clock % calendar.MicrosPerSecond
	case 'n':
		return m.clock % calendar.MicrosPerSecond * 1000
	}
	return weekNumber(specifier, m.date)
}

func weekNumber(specifier byte, date int64) int64 {
	switch specifier {
	case 'j':
		return calendar.YearDay(date)
	case 'w':
		return calendar.Weekday(date)
	case 'u':
		return date - calendar.Monday(date) + 1
	case 'U':
		return (calendar.YearDay(date) + 6 - calendar.Weekday(date)) / 7
	case 'W':
		return (calendar.YearDay(date) + 6 - (date - calendar.Monday(date))) / 7
	}
	year, week := calendar.ISOWeek(date)
	if specifier == 'G' {
		return year
	}
	return week
}
