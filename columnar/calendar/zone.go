package calendar

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for systems that have no zone database
)

// Offset is how many microseconds the clocks of zone are ahead of UTC at an instant.
// Throughout this package a nil zone is UTC.
func Offset(zone *time.Location, instant int64) int64 {
	if IsUTC(zone) {
		return 0
	}
	return offsetAt(zone, FloorDiv(instant, MicrosPerSecond)) * MicrosPerSecond
}

// IsUTC reports whether zone is UTC itself, for which there are shortcuts.
func IsUTC(zone *time.Location) bool { return zone == nil || zone == time.UTC }

func offsetAt(zone *time.Location, second int64) int64 {
	_, offset := time.Unix(second, 0).In(zone).Zone()
	return int64(offset)
}

// Wall is the date and clock that zone shows at an instant.
func Wall(zone *time.Location, instant int64) (date, clock int64) {
	date, clock = Split(instant)
	if IsUTC(zone) {
		return date, clock
	}
	carry, clock := Split(clock + Offset(zone, instant))
	return date + carry, clock
}

// Instant is when zone shows a date and clock, and whether that is finite. A time that is
// shown twice is the later one, and one that is skipped is read with the offset from before.
func Instant(zone *time.Location, date, clock int64) (int64, bool) {
	if IsUTC(zone) {
		return Join(date, clock)
	}
	const day = MicrosPerDay / MicrosPerSecond
	second := date*day + FloorDiv(clock, MicrosPerSecond)
	offset := offsetAt(zone, second+day)
	if offsetAt(zone, second-offset) != offset {
		offset = offsetAt(zone, second-day)
	}
	return Join(date, clock-offset*MicrosPerSecond)
}

// zones remembers what names came to, because reading the zone database is slow.
var zones = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

// LoadZone finds a zone by a name such as Europe/Paris, EST or UTC+05:30.
func LoadZone(name string) (*time.Location, bool) {
	const longestName, mostRemembered = 64, 4096
	if strings.EqualFold(name, "UTC") {
		return time.UTC, true
	}
	if name == "" || len(name) > longestName {
		return nil, false
	}
	zones.RLock()
	zone, seen := zones.byName[name]
	zones.RUnlock()
	if !seen {
		own := strings.Clone(name)
		zone = findZone(own)
		zones.Lock()
		if len(zones.byName) == mostRemembered {
			clear(zones.byName)
		}
		zones.byName[own] = zone
		zones.Unlock()
	}
	return zone, zone != nil
}

// zoneAliases are the common abbreviations that the zone database lacks.
var zoneAliases = map[string]string{
	"PST": "America/Los_Angeles", "CST": "America/Chicago", "JST": "Asia/Tokyo", "IST": "Asia/Kolkata",
}

func findZone(name string) *time.Location {
	upper := strings.ToUpper(name)
	if upper == "LOCAL" {
		return nil // package time would answer with the machine's own zone
	}
	for _, spelling := range []string{name, usualSpelling(upper), upper, zoneAliases[upper]} {
		if zone, err := time.LoadLocation(spelling); err == nil && spelling != "" {
			return zone
		}
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		offset, found := strings.CutPrefix(strings.Replace(upper, "GMT", "UTC", 1), "UTC")
		if len(offset) == 2 {
			offset = offset[:1] + "0" + offset[1:]
		}
		if t, err := time.Parse(layout, offset); err == nil && found {
			_, seconds := t.Zone()
			return time.FixedZone(name, seconds)
		}
	}
	return nil
}

// usualSpelling turns AMERICA/NEW_YORK into America/New_York.
func usualSpelling(upper string) string {
	name := []byte(upper)
	for i := 1; i < len(name); i++ {
		if c := name[i]; 'A' <= c && c <= 'Z' && !strings.ContainsRune("/_-", rune(name[i-1])) {
			name[i] += 'a' - 'A'
		}
	}
	return strings.NewReplacer("Us/", "US/", "Gmt", "GMT", "Utc", "UTC").Replace(string(name))
}
