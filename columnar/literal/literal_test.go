package literal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

var samples = []string{
	"true", "-12", "1_000.505e-1", "0x1F", "170141183460469231731687303715884105727", "1e300", "-inf", "2020-02-29", "0044-03-15 (BC) 12:00:00.5",
	"2020-01-02T03:04:05+05:30", "24:00:00", "1.5 years -3 days 04:05:06 ago", `a\x00`, "{550e8400-e29b-41d4-a716-446655440000}", "",
}

func roundTrip[T comparable](t *testing.T, x T, write func([]byte, T) []byte, read func(string) (T, bool)) {
	t.Helper()
	text := string(write(nil, x))
	if got, ok := read(text); !ok || got != x {
		t.Fatalf("%v was written as %q and read as %v, %t", x, text, got, ok)
	}
}

func TestValuesSurviveText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	zone, _ := calendar.LoadZone("Asia/Kathmandu")
	for range 10_000 {
		n := int64(r.Uint64()) >> r.IntN(64)
		wide := columnar.Int128{Hi: n, Lo: r.Uint64()}
		roundTrip(t, n, AppendInt, ParseInt)
		roundTrip(t, wide, AppendInt128, ParseInt128)
		roundTrip(t, wide, AppendUUID, ParseUUID)
		roundTrip(t, math.Ldexp(r.NormFloat64(), r.IntN(200)-100), AppendDouble, ParseDouble)
		roundTrip(t, float64(float32(n)/7), AppendFloat, ParseFloat)
		roundTrip(t, n>>33, AppendDate, ParseDate)
		roundTrip(t, r.Int64N(calendar.MicrosPerDay), AppendTime, ParseTime)
		roundTrip(t, n/2, AppendTimestamp, ParseTimestamp)
		roundTrip(t, columnar.Interval{Months: int32(n), Days: r.Int32N(5) - 2, Micros: n / 2}, AppendInterval, ParseInterval)
		roundTrip(t, r.Int64N(1<<52),
			func(dst []byte, x int64) []byte { return AppendTimestampTZ(dst, x, zone) },
			func(text string) (int64, bool) { return ParseTimestampTZ(text, nil) })
		precision := 1 + r.IntN(columnar.MaxPrecision)
		decimal := columnar.Decimal(precision, r.IntN(precision+1))
		_, x := wide.QuoRem(columnar.Pow10(precision))
		roundTrip(t, x,
			func(dst []byte, x columnar.Int128) []byte { return AppendDecimal(dst, x, decimal) },
			func(text string) (columnar.Int128, bool) { return ParseDecimal(text, decimal) })
	}
}

func TestLayoutsMatchPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for format, goFormat := range map[string]string{
		"%A %B %-d %Y, %I:%M:%S.%f %p %%": "Monday January 2 2006, 03:04:05.000000 PM %", "%Y%j %T.%f": "2006002 15:04:05.000000",
		"%G-%V-%u %X.%f": "", "%Y %U %w %X.%f": "", "%Y %W %w %X.%f": "",
	} {
		layout, err := NewLayout(format)
		if err != nil {
			t.Fatal(err)
		}
		for range 3000 {
			x := r.Int64N(1<<56) - 1<<55
			if got := string(layout.Append(nil, x, nil)); goFormat != "" && got != time.UnixMicro(x).UTC().Format(goFormat) {
				t.Fatalf("%s was written as %q", time.UnixMicro(x).UTC(), got)
			}
			roundTrip(t, x,
				func(dst []byte, x int64) []byte { return layout.Append(dst, x, nil) },
				func(text string) (int64, bool) { return layout.Parse(text, nil) })
		}
	}
}

func TestTextThatWouldLoseItsMeaningIsRefused(t *testing.T) {
	if clock, ok := ParseTime("1:00:00 PM"); ok {
		t.Errorf("read as %s", AppendTime(nil, clock))
	}
	if timestamp, ok := ParseTimestamp("2020-01-02 1:00:00 PM"); ok {
		t.Errorf("read as %s", AppendTimestamp(nil, timestamp))
	}
	if v, ok := ParseInterval("01:02:03 fortnights"); ok {
		t.Errorf("read as %v", v)
	}
}

func TestNothingAllocates(t *testing.T) {
	buffer, decimal := make([]byte, 0, 256), columnar.Decimal(38, 4)
	layout, _ := NewLayout("%c %b")
	allocations := testing.AllocsPerRun(10, func() {
		for _, text := range samples {
			x, _ := ParseDecimal(text, decimal)
			n, _ := ParseInt(text)
			timestamp, _ := ParseTimestampTZ(text, nil)
			read, _ := layout.Parse(text, nil)
			v, _ := ParseInterval(text)
			id, _ := ParseUUID(text)
			f, _ := ParseDouble(text)
			dst := AppendInterval(AppendTimestampTZ(AppendInt(AppendDecimal(buffer, x, decimal), n), timestamp, nil), v)
			layout.Append(AppendDouble(AppendUUID(dst, id), f), read, nil)
		}
	})
	if allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func reread[T comparable](t *testing.T, text string, write func([]byte, T) []byte, read func(string) (T, bool)) {
	t.Helper()
	if x, ok := read(text); ok && string(write(nil, x)) != text {
		roundTrip(t, x, write, read)
	}
}

// FuzzParsers demands that whatever is read can be written and read again.
func FuzzParsers(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reread(t, text, AppendBool, ParseBool)
		reread(t, text, AppendInt, ParseInt)
		reread(t, text, AppendInt128, ParseInt128)
		reread(t, text, AppendDate, ParseDate)
		reread(t, text, AppendTime, ParseTime)
		reread(t, text, AppendTimestamp, ParseTimestamp)
		reread(t, text, AppendInterval, ParseInterval)
		reread(t, text, AppendUUID, ParseUUID)
		if x, _ := ParseDouble(text); !math.IsNaN(x) {
			reread(t, text, AppendDouble, ParseDouble)
		}
		reread(t, text,
			func(dst []byte, blob string) []byte { return AppendBlob(dst, []byte(blob)) },
			func(text string) (string, bool) { blob, ok := ParseBlob(nil, text); return string(blob), ok })
	})
}

func FuzzDecimalsMatchBigRationals(f *testing.F) {
	plain := regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?$`)
	for _, text := range []string{"1.005", "-.5", "999.995", "12345678901234567890.123456789e-3", "007"} {
		f.Add(text, uint8(4), uint8(2))
		f.Add(text, uint8(37), uint8(9))
	}
	f.Fuzz(func(t *testing.T, text string, digits, places uint8) {
		precision := 1 + int(digits)%columnar.MaxPrecision
		scale := int(places) % (precision + 1)
		got, ok := ParseDecimal(text, columnar.Decimal(precision, scale))
		if !plain.MatchString(text) {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		want, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(scale), ".", "", 1), 10)
		if fits := want.CmpAbs(columnar.Pow10(precision).Big()) < 0; ok != fits || ok && got.Big().Cmp(want) != 0 {
			t.Errorf("got %v, %t; want %v, %t", got, ok, want, fits)
		}
	})
}

func FuzzLayouts(f *testing.F) {
	f.Add("%Y-%m-%d %I %p %z", "2020-01-02 11 pm +02", int64(1))
	f.Add("%G %V %-j %a %%", "2020 53 7 Mon %", int64(math.MinInt64))
	f.Fuzz(func(t *testing.T, format, text string, instant int64) {
		layout, err := NewLayout(format)
		if err != nil {
			return
		}
		if x, ok := layout.Parse(text, nil); ok && calendar.IsFinite(x) && calendar.YearOf(x/calendar.MicrosPerDay) > 10_001 {
			t.Errorf("four digits gave %s", AppendTimestamp(nil, x))
		}
		if len(layout.Append(nil, instant, time.UTC)) == 0 {
			t.Error("nothing was written")
		}
	})
}
