package aggregate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

func resolveMedianDeviation(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	t, _ := continuousType(args[0].Type)
	if !t.IsNumeric() || t.Form() == columnar.FormInt128 {
		return nil, nil
	}
	o, err := resolveMedian(args)
	newMedian := o.New
	o.New = func(mem *columnar.Lease) Accumulator { return medianDeviation{newMedian(mem).(*quantile)} }
	return o, err
}

// medianDeviation takes the median twice. In between, each value becomes its distance from the first.
type medianDeviation struct{ *quantile }

func (d medianDeviation) Result(out *columnar.Scratch, from, n int) error {
	if err := d.quantile.Result(out, from, n); err != nil {
		return err
	}
	for group := range n {
		values := members[int64](d.collection, from+group)
		if !d.typ.IsFloat() {
			median := out.Int64s()[group]
			for i, x := range values {
				values[i] = max(x-median, median-x)
			}
			continue
		}
		median := out.Float64s()[group]
		for i, key := range values {
			distance := math.Abs(floatOfKey(key) - median)
			if d.typ == columnar.TypeFloat {
				distance = float64(float32(distance))
			}
			values[i] = columnar.FloatKey(distance)
		}
	}
	return d.quantile.Result(out, from, n)
}
