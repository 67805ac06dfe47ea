package function

import (
	"slices"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/internal/sqlerr"
)

func dateFunctions() []Scalar {
	return slices.Concat(datePartFunctions(), dateRoundingFunctions(), dateSpanFunctions(), dateTextFunctions(),
		dateConstructors(), dateNowFunctions(), intervalFunctions())
}

var (
	datedTypes    = types(columnar.TypeDate, columnar.TypeTimestamp, columnar.TypeTimestampTZ)
	clockedTypes  = append(slices.Clip(datedTypes), columnar.TypeTime)
	temporalTypes = append(slices.Clip(clockedTypes), columnar.TypeInterval)
)

// forTemporal resolves a call among one overload for each type, given the zone in which that type is read.
func forTemporal(choices []columnar.Type, overload func(t columnar.Type, zone *time.Location) Overload) func(*Env, []Arg) (*Overload, error) {
	return func(env *Env, args []Arg) (*Overload, error) {
		overloads := make([]Overload, len(choices))
		for i, t := range choices {
			overloads[i] = overload(t, zoneOf(t, env.Zone))
		}
		return cheapest(overloads, args), nil
	}
}

// finiteRange is the values of a temporal type that are not infinite.
func finiteRange(t columnar.Type) columnar.Range {
	if t == columnar.TypeDate {
		return finiteDates
	}
	return columnar.Between(1-calendar.InfiniteInstant, calendar.InfiniteInstant-1)
}

// nullInfinities makes the result NULL wherever a temporal argument is infinite.
func nullInfinities(out *columnar.Scratch, in *columnar.Vector) {
	finite := finiteRange(in.Type)
	if in.Bounds().Within(finite) {
		return
	}
	for i, x := range in.Int64s() {
		if x < finite.Min || x > finite.Max {
			out.SetNull(i)
		}
	}
}

// onFinite makes a kernel of a function whose result is NULL for an infinity.
func onFinite[R columnar.Element](f func(int64) R) Kernel {
	each := unary(f)
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		err := each(out, args)
		nullInfinities(out, args[0])
		return err
	}
}

// wallOf is the date and clock that a finite DATE, TIME or timestamp shows in zone.
func wallOf(t columnar.Type, zone *time.Location, x int64) (date, clock int64) {
	switch t.Kind {
	case columnar.KindDate:
		return x, 0
	case columnar.KindTime:
		return 0, x
	}
	return calendar.Wall(zone, x)
}

// withUnit is an overload whose first argument names a unit. build returns nil for a unit
// that means nothing to the type of the last.
func withUnit(name string, params []columnar.Type, result columnar.Type, build func(calendar.Unit) Kernel) Overload {
	return specialised(append(types(columnar.TypeVarchar), params...), result, 0, func(text string) (Kernel, error) {
		unit, ok := calendar.ParseUnit(text)
		if !ok {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%s knows no part '%s'; try one such as 'year', 'day' or 'minute'", name, text)
		}
		if k := build(unit); k != nil {
			return k, nil
		}
		return nil, unitMismatch(name, unit, params[0])
	})
}

func unitMismatch(name string, unit calendar.Unit, t columnar.Type) error {
	return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%s does not take the part '%s' for %s", name, unit, t)
}

// withZone is an overload whose argument at the given place names a time zone.
func withZone(params []columnar.Type, result columnar.Type, at int, build func(*time.Location) Kernel) Overload {
	return specialised(params, result, at, func(name string) (Kernel, error) {
		zone, ok := calendar.LoadZone(name)
		if !ok {
			return nil, sqlerr.Errorf(sqlerr.Name, sqlerr.NoPos, "no time zone '%s'; use a name such as 'Europe/Paris' or 'UTC+02'", name)
		}
		return build(zone), nil
	})
}
