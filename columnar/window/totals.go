package window

import "github.com/volleysql/volley/columnar"

// widths returns the number of members in each frame.
func widths(out *columnar.Scratch, frames spans) *columnar.Vector {
	counts := out.Reset(columnar.TypeBigInt, columnar.FormInt64, len(frames.lo)).Int64s()
	for i, lo := range frames.lo {
		counts[i] = int64(frames.hi[i] - lo)
	}
	return &out.Vector
}

func (a *aggregation) newCounts() (index, error) {
	return func(frames spans) (bool, error) { return a.deliver(widths(a.scratch, frames), nil) }, nil
}

// total delivers avg from sums and the counts behind them. For any other function, sums are its values.
func (a *aggregation) total(sums, counts *columnar.Vector) (bool, error) {
	switch {
	case a.overload.Name == "avg":
		return a.deliver(a.feeder.finish(sums, counts))
	case sums.Form == columnar.FormInt128:
		return a.deliver(a.feeder.finish(sums)) // which checks the digits of a DECIMAL
	}
	return a.deliver(sums, nil)
}

// compact returns v, which is in FormInt128, in FormInt64 if all its values fit. It overwrites v.
func compact(v *columnar.Vector) *columnar.Vector {
	wide := v.Int128s()
	for _, x := range wide {
		if !x.IsInt64() {
			return v
		}
	}
	v.Form, v.Data = columnar.FormInt64, v.Data[:len(v.Data)/2]
	narrow := v.Int64s()
	for i, x := range wide {
		narrow[i] = x.Int64()
	}
	return v
}

// newPrefixSums finds an exact total as the difference of two running ones. The halves of
// 128-bit values are summed apart, so that only a frame's own total can overflow.
func (a *aggregation) newPrefixSums() (index, error) {
	size := len(a.members.rows) + 1
	lows := columnar.Alloc[columnar.Int128](a.mem, size)
	lows[0] = columnar.Int128{}
	var highs []columnar.Int128
	if a.args[0].Form == columnar.FormInt128 {
		highs = columnar.Zeroed[columnar.Int128](a.mem, size)
	}
	err := a.eachArgument(func(from int, v *columnar.Vector) {
		low := lows[from]
		if highs == nil {
			for i, x := range v.Int64s() {
				low = low.Add(columnar.Wide(x))
				lows[from+i+1] = low
			}
			return
		}
		for i, x := range v.Int128s() {
			low = low.Add(columnar.Int128{Lo: x.Lo})
			lows[from+i+1], highs[from+i+1] = low, highs[from+i].Add(columnar.Wide(x.Hi))
		}
	})
	out := columnar.NewScratch(a.mem)
	return func(frames spans) (bool, error) {
		sums := out.Reset(a.overload.State[0], columnar.FormInt128, len(frames.lo)).Int128s()
		for i, lo := range frames.lo {
			sums[i] = lows[frames.hi[i]].Sub(lows[lo])
		}
		if highs != nil {
			for i, lo := range frames.lo {
				high := highs[frames.hi[i]].Sub(highs[lo]).Add(columnar.Wide(sums[i].Hi))
				if sums[i].Hi = high.Int64(); !high.IsInt64() {
					return false, nil // for the accumulator to report
				}
			}
		}
		return a.total(compact(&out.Vector), widths(a.scratch, frames))
	}, err
}
