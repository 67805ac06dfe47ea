package window

import (
	"math"

	"github.com/volleysql/volley/columnar"
)

// stacks folds frames whose sides never move back, in three steps per member and with no
// inverse, so that a sum of floats is untouched by the values that have left its frame.
//
// The members in reach are cut in two. For those before the cut it keeps the fold of every
// suffix, and for those after it one running fold. When a frame starts past the cut, the cut
// moves to that frame's end.
type stacks[T int64 | float64] struct {
	sheet    *sheet
	values   []T
	identity T
	combine  func(earlier, later T) T

	base, cut, next int32
	suffixes        []T // for the members from base to cut
	running         T   // of those from cut to next
}

func (a *aggregation) newIntStacks() (index, error) {
	if a.overload.Name == "min" {
		return newStacks(a, math.MaxInt64, func(x, y int64) int64 { return min(x, y) })
	}
	return newStacks(a, math.MinInt64, func(x, y int64) int64 { return max(x, y) })
}

func (a *aggregation) newFloatStacks() (index, error) {
	switch a.overload.Name {
	case "min":
		return newStacks(a, math.NaN(), func(x, y float64) float64 { return choose(y < x || math.IsNaN(x), y, x) })
	case "max":
		return newStacks(a, math.Inf(-1), func(x, y float64) float64 { return choose(y > x || math.IsNaN(y), y, x) })
	}
	return newStacks(a, 0, func(x, y float64) float64 { return x + y })
}

func choose[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func newStacks[T int64 | float64](a *aggregation, identity T, combine func(T, T) T) (index, error) {
	values, err := memberValues[T](a)
	s := &stacks[T]{sheet: a.sheet, values: values, identity: identity, combine: combine}
	out, t := columnar.NewScratch(a.mem), a.overload.State[0]
	return func(frames spans) (bool, error) {
		v := out.Reset(t, a.args[0].Form, len(frames.lo))
		if ok, err := s.fold(columnar.Values[T](v), frames); !ok {
			return false, err
		}
		return a.total(v, widths(a.scratch, frames))
	}, err
}

// fold reports false if a frame moved back further than it can follow.
func (s *stacks[T]) fold(out []T, frames spans) (bool, error) {
	for i, lo := range frames.lo {
		hi := frames.hi[i]
		if lo < s.base || hi < s.next {
			return false, nil
		}
		if lo >= s.cut {
			if err := s.recut(lo, hi); err != nil {
				return false, err
			}
		}
		for ; s.next < hi; s.next++ {
			s.running = s.combine(s.running, s.values[s.next])
			if err := s.sheet.pass(s.next); err != nil {
				return false, err
			}
		}
		out[i] = s.combine(s.suffixes[lo-s.base], s.running)
	}
	return true, nil
}

func (s *stacks[T]) recut(lo, hi int32) error {
	s.base, s.cut, s.next, s.running = lo, hi, hi, s.identity
	if int(hi-lo) > len(s.suffixes) {
		s.suffixes = columnar.Reuse(s.sheet.mem, s.suffixes, int(hi-lo))
	}
	suffix := s.identity
	for m := hi - 1; m >= lo; m-- {
		suffix = s.combine(s.values[m], suffix)
		s.suffixes[m-lo] = suffix
		if err := s.sheet.pass(m); err != nil {
			return err
		}
	}
	return nil
}
