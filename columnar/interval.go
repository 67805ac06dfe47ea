package columnar

// MicrosPerDay is the length of a day that has no change of clocks.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// DaysPerMonth is the length of a month where intervals are compared or divided.
const DaysPerMonth = 30

// Interval is a span of time. Its parts stay apart because months and days vary in length.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Span is the interval's length in microseconds. Intervals compare, group and join by it.
func (v Interval) Span() Int128 {
	return Mul64(int64(v.Months)*DaysPerMonth+int64(v.Days), MicrosPerDay).Add(Wide(v.Micros))
}
