package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/kernel"
)

// zoneOf is the zone in which values of type t are read: the session's for a TIMESTAMPTZ.
func zoneOf(t columnar.Type, session *time.Location) *time.Location {
	if t != columnar.TypeTimestampTZ || session == nil {
		return time.UTC
	}
	return session
}

// temporal casts between dates and timestamps. Clocks that are put back or forward upset
// the order of values, so a cast through a zone other than UTC is not monotonic.
func (c caster) temporal() Overload {
	source, target := zoneOf(c.from, c.zone), zoneOf(c.to, c.zone)
	var order Traits
	if source == target {
		order = Monotonic
	}
	switch {
	case c.to == columnar.TypeTime:
		return Overload{Kernel: castEach(c, func(t *int64) (int64, bool) {
			return calendar.FloorMod(*t, calendar.MicrosPerDay), calendar.IsFinite(*t)
		})}
	case c.to == columnar.TypeDate:
		return Overload{Traits: order | Infallible, Kernel: unary(func(t int64) int64 { return dateOfInstant(source, t) })}
	case c.from == columnar.TypeDate:
		checked := castEach(c, func(date *int64) (int64, bool) { return dateToInstant(target, *date, 0) })
		return Overload{Traits: order, Kernel: func(out *columnar.Scratch, args []*columnar.Vector) error {
			if source == target && datesToTimestamps(out, args[0]) {
				return nil
			}
			return checked(out, args)
		}}
	case source == target:
		return Overload{Traits: relabelling}
	}
	return Overload{Kernel: castEach(c, func(t *int64) (int64, bool) { return rezone(*t, source, target) })}
}

// dateOfInstant is the date that zone shows at an instant, which may be infinite.
func dateOfInstant(zone *time.Location, instant int64) int64 {
	if !calendar.IsFinite(instant) {
		return (instant>>63 | 1) * calendar.InfiniteDate
	}
	date, _ := calendar.Wall(zone, instant)
	return date
}

// dateToInstant is when zone shows a clock on a date, which may be infinite.
func dateToInstant(zone *time.Location, date, clock int64) (int64, bool) {
	if !calendar.IsFiniteDate(date) {
		return (date>>63 | 1) * calendar.InfiniteInstant, true
	}
	return calendar.Instant(zone, date, clock)
}

// datesToTimestamps converts without checks, if the dates' bounds prove that safe.
func datesToTimestamps(out *columnar.Scratch, dates *columnar.Vector) bool {
	r := dates.Bounds()
	if !r.Within(columnar.Between(-calendar.MaxInstantDate, calendar.MaxInstantDate)) {
		return false
	}
	kernel.Affine(out.Int64s(), dates.Int64s(), calendar.MicrosPerDay, 0)
	out.Range = columnar.Between(r.Min*calendar.MicrosPerDay, r.Max*calendar.MicrosPerDay)
	return true
}

// rezone is when the clocks of target show what those of source show at an instant.
func rezone(instant int64, source, target *time.Location) (int64, bool) {
	if !calendar.IsFinite(instant) {
		return instant, true
	}
	date, clock := calendar.Wall(source, instant)
	return calendar.Instant(target, date, clock)
}
