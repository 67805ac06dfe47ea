package function

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
)

func resolveFor(t *testing.T, env *Env, name string, params ...columnar.Type) *Overload {
	t.Helper()
	args := make([]Arg, len(params))
	for i, param := range params {
		args[i].Type = param
	}
	o, err := Resolve(env, name, args)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// randomInstants lie within some years of 1970. Wide spans leave the table of dates.
func randomInstants(r *rand.Rand, years int64, n int) *columnar.Vector {
	v := columnar.NewScratch(lastingPool.Lease()).Reset(columnar.TypeTimestampTZ, columnar.FormInt64, n)
	for i := range n {
		span := years * 365 * calendar.MicrosPerDay
		v.Int64s()[i] = r.Int64N(2*span) - span
	}
	return v
}

func TestDatePartsMatchPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := map[string]func(time.Time) int{
		"year": time.Time.Year, "day": time.Time.Day, "dayofyear": time.Time.YearDay,
		"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second,
		"month":     func(t time.Time) int { return int(t.Month()) },
		"dayofweek": func(t time.Time) int { return int(t.Weekday()) },
		"week":      func(t time.Time) int { _, week := t.ISOWeek(); return week },
		"isoyear":   func(t time.Time) int { year, _ := t.ISOWeek(); return year },
	}
	for _, zoneName := range []string{"UTC", "America/St_Johns"} {
		zone, _ := calendar.LoadZone(zoneName)
		for _, years := range []int64{60, 5000} {
			v := randomInstants(r, years, 1000)
			for name, part := range parts {
				got, err := applyOverload(resolveFor(t, &Env{Zone: zone}, name, v.Type), nil, v)
				for i, x := range v.Int64s() {
					at := time.UnixMicro(x).In(zone)
					want := int64(part(at))
					if err != nil || got.Int64s()[i] != want || got.Range.Known && !columnar.Between(want, want).Within(got.Range) {
						t.Fatalf("%s(%s) = %d in %v, %v", name, at, got.Int64s()[i], got.Range, err)
					}
				}
			}
		}
	}
}

func TestVaryingTextArgumentMatchesRowByRow(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	zone, _ := calendar.LoadZone("Europe/Berlin")
	for name, choices := range map[string][]string{
		"date_part": {"year", "epoch", "HOUR"}, "date_trunc": {"month", "minute"},
		"strftime": {"%Y", "a long text on %A, %B %d"}, "timezone": {"Asia/Tokyo", "UTC"},
	} {
		instants, texts := randomInstants(r, 100, 200), make([]columnar.Value, 200)
		for i := range texts {
			if texts[i] = columnar.TextValue(choices[r.IntN(len(choices))]); r.IntN(9) == 0 {
				instants.Int64s()[i] = calendar.InfiniteInstant
			}
		}
		o := resolveFor(t, &Env{Zone: zone}, name, columnar.TypeVarchar, instants.Type)
		got, err := applyOverload(o, nil, vectorOfValues(texts...), instants)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			if want, err := applyToValues(o, true, text, instants.Value(i)); err != nil || got.Value(i) != want {
				t.Fatalf("%s(%s, %v) = %v, want %v, %v", name, text.Text, instants.Value(i), got.Value(i), want, err)
			}
		}
	}
}

// DuckDB answers with the second 01:00, which is later than the time that was rounded down.
func TestTruncationStaysInARepeatedHour(t *testing.T) {
	zone, _ := calendar.LoadZone("America/New_York")
	checkRecordedCall(t, &Env{Zone: zone}, "date_trunc('hour', timestamptz '2020-11-01 01:30-04')", "TIMESTAMPTZ 2020-11-01 01:00:00-04")
}

func TestNowIsReadInTheSessionZone(t *testing.T) {
	zone, _ := calendar.LoadZone("Asia/Tokyo")
	env := &Env{Zone: zone, Now: time.Date(2024, 2, 28, 20, 30, 0, 0, time.UTC)}
	for name, want := range map[string]string{
		"now": "2024-02-28 20:30:00+00", "today": "2024-02-29", "localtimestamp": "2024-02-29 05:30:00", "localtime": "05:30:00",
	} {
		if got, err := applyToValues(resolveFor(t, env, name), true); err != nil || literal.Format(got) != want {
			t.Errorf("%s() = %s, %v; want %s", name, literal.Format(got), err, want)
		}
	}
}

func BenchmarkTemporalKernels(b *testing.B) {
	instants := randomInstants(rand.New(rand.NewPCG(5, 6)), 30, columnar.BatchRows)
	toDate, _ := Cast(&Env{}, instants.Type, columnar.TypeDate, false)
	dates, _ := applyOverload(toDate, nil, instants)
	for name, c := range map[string]struct {
		kernel Kernel
		in     *columnar.Vector
	}{
		"year of date":    {partKernel(calendar.Year, dates.Type, nil), dates},
		"year of instant": {partKernel(calendar.Year, instants.Type, nil), instants},
		"minute":          {partKernel(calendar.Minute, instants.Type, nil), instants},
		"trunc minute":    {truncateClocks(calendar.Minute, nil), instants},
	} {
		b.Run(name, func(b *testing.B) {
			out, args := columnar.NewScratch(lastingPool.Lease()), []*columnar.Vector{c.in}
			for b.Loop() {
				out.Reset(columnar.TypeBigInt, columnar.FormInt64, c.in.Len)
				if err := c.kernel(out, args); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
