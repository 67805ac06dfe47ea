package aggregate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/volleysql/volley/columnar"
)

// ordering finds values by rank without sorting them.
type ordering[T any] struct {
	compare func(a, b T) int
	// split moves the values below pivot, and with orEqual those equal to it, to the front,
	// and counts them. It is called once for a pass, so that it can be free of calls itself.
	split func(s []T, pivot T, orEqual bool) int
	least func(s []T) T
}

var (
	integerOrder  = ordering[int64]{cmp.Compare[int64], splitIntegers, slices.Min[[]int64]}
	wideOrder     = orderingBy(columnar.Int128.Compare)
	stringOrder   = orderingBy(func(a, b columnar.String) int { return a.Compare(&b) })
	intervalOrder = orderingBy(func(a, b columnar.Interval) int { return a.Span().Compare(b.Span()) })
)

// splitIntegers has no branch for the values to mispredict.
func splitIntegers(s []int64, pivot int64, orEqual bool) (front int) {
	if !orEqual {
		if pivot == math.MinInt64 {
			return 0
		}
		pivot--
	}
	for i, x := range s {
		s[i], s[front] = s[front], x
		front += columnar.Count(x <= pivot)
	}
	return front
}

func orderingBy[T any](compare func(a, b T) int) ordering[T] {
	return ordering[T]{
		compare: compare,
		split: func(s []T, pivot T, orEqual bool) (front int) {
			for i, x := range s {
				s[i], s[front] = s[front], x
				front += columnar.Count(compare(x, pivot) < columnar.Count(orEqual))
			}
			return front
		},
		least: func(s []T) T { return slices.MinFunc(s, compare) },
	}
}

// nth returns the value of rank k, and leaves it at s[k] with none smaller after it. Its
// pivots are random, so it takes linear time on any input.
func (o *ordering[T]) nth(s []T, k int) T {
	for len(s) > 1 {
		pivot := o.pivot(s)
		front := o.split(s, pivot, false)
		if k < front {
			s = s[:front]
			continue
		}
		if front == 0 {
			if front = o.split(s, pivot, true); k < front {
				break
			}
		}
		s, k = s[front:], k-front
	}
	return s[k]
}

func (o *ordering[T]) pivot(s []T) T {
	const few = 32
	if len(s) <= few {
		return s[len(s)/2]
	}
	sample := [3]T{s[rand.IntN(len(s))], s[rand.IntN(len(s))], s[rand.IntN(len(s))]}
	slices.SortFunc(sample[:], o.compare)
	return sample[1]
}
