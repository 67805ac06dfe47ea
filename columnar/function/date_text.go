package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

func dateTextFunctions() []Scalar {
	return []Scalar{
		{
			Name: "dayname", Usage: "dayname(t)", Doc: "The English name of the day of the week.",
			Resolve: resolveDateName(func(date int64) string { return time.Weekday(calendar.Weekday(date)).String() }),
		},
		{
			Name: "monthname", Usage: "monthname(t)", Doc: "The English name of the month.",
			Resolve: resolveDateName(func(date int64) string { return time.Month(dateParts[calendar.Month].of(date)).String() }),
		},
		{Name: "strftime", Usage: "strftime(t, format)", Doc: "Writes a time in a format such as '%Y-%m-%d %H:%M'.", Resolve: resolveStrftime},
		{Name: "strptime", Usage: "strptime(text, format)", Doc: "Reads a timestamp in a format such as '%d/%m/%Y'.", Resolve: resolveStrptime(false)},
		{Name: "try_strptime", Usage: "try_strptime(text, format)", Doc: "Like strptime, with NULL for text that does not fit.", Resolve: resolveStrptime(true)},
	}
}

func resolveDateName(name func(date int64) string) func(*Env, []Arg) (*Overload, error) {
	return forTemporal(datedTypes, func(t columnar.Type, zone *time.Location) Overload {
		return Overload{Params: types(t), Result: columnar.TypeVarchar, Traits: Infallible, Kernel: onFinite(func(x int64) columnar.String {
			date, _ := wallOf(t, zone, x)
			return columnar.View(columnar.TextBytes(name(date)))
		})}
	})
}

func resolveStrftime(env *Env, args []Arg) (*Overload, error) {
	var overloads []Overload
	for _, t := range datedTypes {
		var zone *time.Location // only a TIMESTAMPTZ has one to show
		if t == columnar.TypeTimestampTZ {
			zone = zoneOf(t, env.Zone)
		}
		build := func(format string) (Kernel, error) { return strftimeKernel(format, zone) }
		overloads = append(overloads,
			specialised(types(t, columnar.TypeVarchar), columnar.TypeVarchar, 1, build),
			specialised(types(columnar.TypeVarchar, t), columnar.TypeVarchar, 0, build))
	}
	return cheapest(overloads, args), nil
}

func strftimeKernel(format string, zone *time.Location) (Kernel, error) {
	layout, err := literal.NewLayout(format)
	if err != nil {
		return nil, err
	}
	var text []byte
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result := out.Strings()
		for i, x := range args[0].Int64s() {
			if args[0].Type == columnar.TypeDate {
				text = layout.AppendDate(text[:0], x)
			} else {
				text = layout.Append(text[:0], x, zone)
			}
			result[i] = out.Arena.Copy(text)
		}
		return nil
	}, nil
}

// resolveStrptime needs a constant format, since one with an offset or a zone reads a TIMESTAMPTZ.
func resolveStrptime(try bool) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		overloads := []Overload{{Params: types(columnar.TypeVarchar, columnar.TypeVarchar), Result: columnar.TypeTimestamp, Kernel: castToNulls}}
		o := cheapest(overloads, args)
		switch {
		case o == nil, args[1].Type == columnar.TypeNull, args[1].Const != nil && args[1].Const.Null:
			return o, nil
		case args[1].Const == nil:
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the format of strptime must be a constant")
		}
		format := args[1].Const.Text
		layout, err := literal.NewLayout(format)
		switch {
		case err != nil:
			return nil, err
		case layout.Has("n"):
			return nil, sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "reading nanoseconds with %%n is not supported; TIMESTAMP has microseconds")
		case layout.Has("zZ"):
			o.Result = columnar.TypeTimestampTZ
		}
		if o.Kernel = strptimeKernel(layout, format, try); try {
			o.Traits = Infallible
		}
		return o, nil
	}
}

func strptimeKernel(layout *literal.Layout, format string, try bool) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		texts, result := args[0].Strings(), out.Int64s()
		for i := range texts {
			var ok bool
			switch result[i], ok = layout.Parse(texts[i].Text(), time.UTC); {
			case ok:
			case try:
				out.SetNull(i)
			default:
				return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "cannot read '%.200s' as a time in the format '%s'", texts[i].Text(), format)
			}
		}
		return nil
	}
}
