package series

import "github.com/volleysql/volley/columnar"

// Expander makes a series for each row of its arguments, for one task.
type Expander struct {
	series    Series
	inclusive bool
	args      []columnar.Value
	flat      []columnar.Scratch
	out       *columnar.Scratch
	rows      []int32
}

// NewExpander returns an expander for arguments of the types that Params gave, which makes up
// to batchRows values at a time.
func NewExpander(mem *columnar.Lease, name string, params []columnar.Type, batchRows int) *Expander {
	e := &Expander{
		series: Series{field: columnar.Field{Name: name, Type: params[0]}}, inclusive: IsInclusive(name),
		flat: columnar.NewScratches(mem, len(params)), out: columnar.NewScratch(mem), rows: columnar.Alloc[int32](mem, batchRows),
	}
	for _, t := range params {
		e.args = append(e.args, columnar.Value{Type: t})
	}
	return e
}

// Expand calls push with the values of every row's series, and the row that each belongs to.
func (e *Expander) Expand(args []*columnar.Vector, push func(values *columnar.Vector, rows []int32) error) error {
	for i, v := range args {
		args[i] = e.flat[i].Widen(v, nil)
	}
	values, filled := e.out.Reset(e.series.field.Type, columnar.FormInt64, len(e.rows)).Int64s(), 0
	for row := range args[0].Len {
		for i, v := range args {
			if e.args[i].Null = v.IsNull(row); v.Form == columnar.FormInterval {
				e.args[i].Interval = v.Intervals()[row]
			} else {
				e.args[i].Int = columnar.Wide(v.Int64s()[row])
			}
		}
		if err := e.series.set(e.args, e.inclusive); err != nil {
			return err
		}
		for i := range e.series.rows {
			values[filled], e.rows[filled] = e.series.at(i), int32(row)
			if filled++; filled < len(values) {
				continue
			}
			if err := push(&e.out.Vector, e.rows); err != nil {
				return err
			}
			filled = 0
		}
	}
	if filled == 0 {
		return nil
	}
	return push(e.flat[0].Window(&e.out.Vector, 0, filled), e.rows[:filled])
}

// IsInclusive reports whether the function of this name takes in its stop.
func IsInclusive(name string) bool { return name == "generate_series" }
