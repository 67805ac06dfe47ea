package function

import (
	"math"
	"sync"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

// dateMap is a function of a date. Nearly all dates lie in a span so short that it is
// tabulated on first use, and a lookup is several times as fast as calendar arithmetic.
type dateMap struct {
	of     func(date int64) int64
	rising bool // the result never falls as the date rises
	once   sync.Once
	table  *[tabulatedDates]int32
	values columnar.Range // of the table
}

// The table covers 1900 to 2079.
const (
	firstTabulatedDate = -25567
	tabulatedDates     = math.MaxUint16 + 1
)

func (m *dateMap) tabulate() {
	m.table = new([tabulatedDates]int32)
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range m.table {
		x := m.of(firstTabulatedDate + int64(i))
		m.table[i], lo, hi = int32(x), min(lo, x), max(hi, x)
	}
	m.values = columnar.Between(lo, hi)
}

// apply maps the dates that in's values show in zone. An infinity gives an infinite date.
func (m *dateMap) apply(out *columnar.Scratch, in *columnar.Vector, zone *time.Location) {
	dates, bounds := datesOf(out, in, zone)
	result := out.Int64s()[:len(dates)]
	if !bounds.Within(columnar.Between(firstTabulatedDate, firstTabulatedDate+tabulatedDates-1)) {
		for i, date := range dates {
			if result[i] = date; calendar.IsFiniteDate(date) {
				result[i] = m.of(date)
			}
		}
		return
	}
	m.once.Do(m.tabulate)
	table := m.table
	for i, date := range dates {
		result[i] = int64(table[uint16(date-firstTabulatedDate)])
	}
	if out.Range = m.values; m.rising {
		out.Range = columnar.Between(m.of(bounds.Min), m.of(bounds.Max))
	}
}

// kernel is apply with NULL for an infinity.
func (m *dateMap) kernel(zone *time.Location) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		if m.apply(out, args[0], zone); !out.Range.Known {
			nullInfinities(out, args[0])
		}
		return nil
	}
}

// datesOf is the dates that in's values show in zone, in out's buffer if they need one.
func datesOf(out *columnar.Scratch, in *columnar.Vector, zone *time.Location) ([]int64, columnar.Range) {
	values, bounds := in.Int64s(), in.Bounds()
	if in.Type == columnar.TypeDate {
		return values, bounds
	}
	dates := out.Int64s()[:len(values)]
	if calendar.IsUTC(zone) && bounds.Within(finiteRange(in.Type)) {
		for i, t := range values {
			dates[i] = calendar.FloorDiv(t, calendar.MicrosPerDay)
		}
		return dates, columnar.Between(dateOfInstant(zone, bounds.Min), dateOfInstant(zone, bounds.Max))
	}
	for i, t := range values {
		dates[i] = dateOfInstant(zone, t)
	}
	return dates, out.Measure()
}
