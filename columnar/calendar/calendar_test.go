package calendar

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
)

func TestDatesMatchPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range int64(300_000) {
		date := i - 75_000 // every day of 400 years, then any
		if i > 150_000 {
			date = int64(int32(r.Uint32()))
		}
		at := time.Unix(date*24*60*60, 0).UTC()
		isoYear, isoWeek := at.ISOWeek()
		want := [...]int64{int64(at.Year()), int64(at.Month()), int64(at.Day()), int64(at.Weekday()), int64(at.YearDay()), int64(isoYear), int64(isoWeek), date}
		year, month, day := Civil(date)
		weekYear, week := ISOWeek(date)
		if got := [...]int64{year, month, day, Weekday(date), YearDay(date), weekYear, week, Date(year, month, day)}; got != want {
			t.Fatalf("%s: got %v, want %v", at, got, want)
		}
	}
}

func TestInstantIsTheLatestThatShowsAClock(t *testing.T) {
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Europe/Dublin"} {
		zone, ok := LoadZone(name)
		if !ok {
			t.Fatal("no zone", name)
		}
		latest, start := map[[2]int64]int64{}, Date(2011, 1, 1)*MicrosPerDay
		for at := start; at < start+400*MicrosPerDay; at += 30 * MicrosPerMinute {
			date, clock := Wall(zone, at)
			latest[[2]int64{date, clock}] = at
		}
		for wall, want := range latest {
			if got, ok := Instant(zone, wall[0], wall[1]); !ok || got != want {
				t.Fatalf("%s: got %s, want %s", name, time.UnixMicro(got).In(zone), time.UnixMicro(want).In(zone))
			}
		}
	}
}

func TestAddingWhatLiesBetweenArrives(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	zone, _ := LoadZone("Europe/Berlin")
	for range 20_000 {
		from := r.Int64N(20_000 * MicrosPerDay)
		to := from + r.Int64N(400*MicrosPerDay)
		v, ok := Between(zone, from, to)
		if got, fits := AddIn(zone, from, v); !ok || !fits || got != to || v.Micros < 0 || v.Micros >= 25*MicrosPerHour {
			t.Fatalf("from %d to %d is %v, which reaches %d", from, to, v, got)
		}
	}
}

func TestAddReportsOverflow(t *testing.T) {
	for _, v := range []columnar.Interval{{Months: 1 << 30}, {Days: -1 << 30}, {Micros: InfiniteInstant - 1}} {
		if got, ok := Add(1, v); ok {
			t.Errorf("adding %v gave %d", v, got)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for name, minutes := range map[string]int64{"utc": 0, "america/new_york": -300, "US/PACIFIC": -480, "etc/gmt+3": -180, "GMT+3": 180, "UTC-05:30": -330} {
		if zone, ok := LoadZone(name); !ok || Offset(zone, 0) != minutes*MicrosPerMinute {
			t.Errorf("%s: got %v, want an offset of %d minutes", name, zone, minutes)
		}
	}
	for _, name := range []string{"", "Local", "Mars/Olympus", "+02", "UTC+"} {
		if zone, ok := LoadZone(name); ok {
			t.Errorf("%q is the zone %s", name, zone)
		}
	}
}
