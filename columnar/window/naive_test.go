package window_test

import (
	"cmp"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/order"
	"github.com/volleysql/volley/columnar/window"
)

func compareValues(key order.Key, a, b columnar.Value) int {
	c, flip := columnar.Count(a.Null)-columnar.Count(b.Null), key.NullsFirst
	if !a.Null && !b.Null {
		c, flip = a.Compare(b), key.Descending
	}
	if flip {
		return -c
	}
	return c
}

func (q *query) compareRows(keys []order.Key, a, b int) int {
	for _, key := range keys {
		if c := compareValues(key, q.columns[key.Column][a], q.columns[key.Column][b]); c != 0 {
			return c
		}
	}
	return 0
}

func ascending(columns []int) (keys []order.Key) {
	for _, column := range columns {
		keys = append(keys, order.Key{Column: column})
	}
	return keys
}

// naive computes the call for each row from the definitions, and lists each partition's rows in order.
func (q *query) naive() (values []columnar.Value, partitions [][]int, err error) {
	values = make([]columnar.Value, len(q.columns[0]))
	rows, by := make([]int, len(values)), ascending(q.partition)
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Or(q.compareRows(by, a, b), q.compareRows(q.keys, a, b)) })
	for len(rows) > 0 {
		p := partition{query: q, groups: []int{0}}
		for i := 1; i < len(rows) && q.compareRows(by, rows[0], rows[i]) == 0; i++ {
			p.groups = append(p.groups, p.groups[i-1]+columnar.Count(q.compareRows(q.keys, rows[i-1], rows[i]) != 0))
		}
		p.rows, rows = rows[:len(p.groups)], rows[len(p.groups):]
		for i, row := range p.rows {
			if values[row], err = p.value(i); err != nil {
				return nil, nil, err
			}
		}
		partitions = append(partitions, p.rows)
	}
	return values, partitions, nil
}

type partition struct {
	*query
	rows   []int
	groups []int // each row's peer group
}

func (p *partition) arg(i, row int) columnar.Value { return p.columns[p.call.Inputs[i]][row] }

// place compares row j with a bound of row i's frame, whose offset is the given input.
func (p *partition) place(i, j int, kind window.BoundKind, input int) int {
	distance := p.groups[j] - p.groups[i]
	if p.call.Frame.Unit == window.Rows {
		distance = j - i
	}
	switch {
	case kind == window.UnboundedPreceding:
		return 1
	case kind == window.UnboundedFollowing:
		return -1
	case kind == window.CurrentRow || p.arg(input, p.rows[i]).Null:
		return distance
	}
	offset := p.arg(input, p.rows[i])
	switch {
	case p.call.Frame.Unit == window.Range:
		return compareValues(p.keys[0], p.columns[p.keys[0].Column][p.rows[j]], offset)
	case kind == window.Preceding:
		return cmp.Compare(int64(distance), -offset.Int.Int64())
	}
	return cmp.Compare(int64(distance), offset.Int.Int64())
}

func (p *partition) frame(i int) (rows []int) {
	frame, input := p.call.Frame, len(p.call.Func.Params)+columnar.Count(p.call.Filtered)
	for j, row := range p.rows {
		if p.place(i, j, frame.Start, input) >= 0 && p.place(i, j, frame.End, input+columnar.Count(frame.Start.HasOffset())) <= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// nth is the first argument in the nth of the rows that count, from 1.
func (p *partition) nth(rows []int, n int64, otherwise columnar.Value) columnar.Value {
	for _, row := range rows {
		if v := p.arg(0, row); !v.Null || !p.call.IgnoreNulls {
			if n--; n == 0 {
				return v
			}
		}
	}
	return otherwise
}

func reversed(rows []int) []int {
	rows = slices.Clone(rows)
	slices.Reverse(rows)
	return rows
}

func (p *partition) value(i int) (columnar.Value, error) {
	f, row := p.call.Func, p.rows[i]
	if !window.Exists(f.Name) {
		return p.aggregate(p.frame(i))
	}
	null, n := columnar.NullValue(f.Result), bigint(1)
	if len(f.Params) > 1 {
		if n = p.arg(1, row); n.Null {
			return null, nil
		}
	}
	switch f.Name {
	case "first_value", "nth_value":
		return p.nth(p.frame(i), n.Int.Int64(), null), nil
	case "last_value":
		return p.nth(reversed(p.frame(i)), 1, null), nil
	case "lag", "lead":
		otherwise, by := null, n.Int.Int64()
		if len(f.Params) > 2 {
			otherwise = p.arg(2, row)
		}
		if by == 0 {
			return p.arg(0, row), nil
		}
		if by > 0 == (f.Name == "lead") {
			return p.nth(p.rows[i+1:], max(by, -by), otherwise), nil
		}
		return p.nth(reversed(p.rows[:i]), max(by, -by), otherwise), nil
	}
	return p.ranking(i), nil
}

func (p *partition) ranking(i int) columnar.Value {
	before, _ := slices.BinarySearch(p.groups, p.groups[i])
	through, _ := slices.BinarySearch(p.groups, p.groups[i]+1)
	switch p.call.Func.Name {
	case "row_number":
		return bigint(int64(i + 1))
	case "rank":
		return bigint(int64(before + 1))
	case "dense_rank":
		return bigint(int64(p.groups[i] + 1))
	case "percent_rank":
		return columnar.DoubleValue(float64(before) / float64(max(len(p.rows)-1, 1)))
	case "cume_dist":
		return columnar.DoubleValue(float64(through) / float64(len(p.rows)))
	}
	buckets := p.arg(0, p.rows[i])
	if buckets.Null {
		return buckets
	}
	var dealt []int64 // like cards
	for j := range p.rows {
		dealt = append(dealt, int64(j)%buckets.Int.Int64()+1)
	}
	slices.Sort(dealt)
	return bigint(dealt[i])
}

// aggregate gives a frame to a new accumulator.
func (p *partition) aggregate(frame []int) (columnar.Value, error) {
	o, err := aggregate.Resolve(p.call.Func.Name, p.args)
	if err != nil {
		return columnar.Value{}, err
	}
	var rows []int
	by := ascending(p.call.Inputs[:len(o.Params)])
	for _, row := range frame {
		if p.call.Filtered && (p.arg(len(by), row).Null || p.arg(len(by), row).Int.Lo == 0) ||
			p.call.Distinct && len(by) > 0 && slices.ContainsFunc(rows, func(seen int) bool { return p.compareRows(by, seen, row) == 0 }) {
			continue
		}
		rows = append(rows, row)
	}
	mem := lastingPool.Lease()
	call, out := aggregate.NewCall(o, mem), columnar.NewScratch(mem)
	for part := range slices.Chunk(rows, columnar.BatchRows) {
		var args []*columnar.Vector
		for _, column := range p.call.Inputs[:len(by)] {
			picked := make([]int32, len(part))
			for j, row := range part {
				picked[j] = int32(row)
			}
			args = append(args, columnar.NewScratch(mem).Flat(p.vector(column), picked))
		}
		if err := call.Update(aggregate.Groups{IDs: make([]int32, len(part)), Count: 1}, args, nil); err != nil {
			return columnar.Value{}, err
		}
	}
	call.Cover(1)
	if err := call.Result(out, 0, 1); err != nil {
		return columnar.Value{}, err
	}
	return out.Value(0), nil
}

func (q *query) vector(column int) *columnar.Vector {
	if q.vectors[column] == nil {
		q.vectors[column] = columnar.NewScratch(lastingPool.Lease()).FromValues(q.columns[column][0].Type, q.columns[column])
	}
	return q.vectors[column]
}
