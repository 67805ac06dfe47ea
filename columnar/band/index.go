// Package band finds the rows of a join's build side that satisfy inequalities, without
// looking at those that do not.
//
// Rows are sorted by their equality key and then by one column, so bounds on that column are
// two binary searches. A bound on a second column is answered by a tree of maxima over the
// same order, which skips each run of rows that fail it in logarithmic time.
package band

import (
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/order"
)

// Bound says that a matching row's value in Column has the Relation, which is <, <=, > or >=,
// to a value of the probe. Column is 0 or 1, and at most one bound is on 1.
type Bound struct {
	Column   int
	Relation function.Relation
}

func (b Bound) isLower() bool { return b.Relation.Holds(1) }

// Index is read-only once built. Each task reads it through a Prober.
type Index struct {
	table  *hashtable.JoinTable
	bounds []Bound
	scales []*scale // by column

	rows       []int32 // by position in the order
	values     []int64 // of column 0, by position
	start, end []int32 // of each key's positions, by the first row that the table finds for it
	// maxima is a binary tree over column 1, or its complement under an upper bound. The
	// leaves are its second half.
	maxima []int64
}

// NewIndex sorts the rows of a join table with these keys by one or two columns. A row that is
// NULL in either matches nothing.
func NewIndex(mem *columnar.Lease, poll func() error, table *hashtable.JoinTable, keys, columns []*columnar.Vector, bounds []Bound) (*Index, error) {
	x, n, scratch := &Index{table: table, bounds: bounds}, columns[0].Len, mem.Pool().Lease()
	defer scratch.Release()
	for _, v := range columns {
		s, err := newScale(mem, poll, v)
		if err != nil {
			return nil, err
		}
		x.scales = append(x.scales, s)
	}
	block, err := x.collect(scratch, poll, keys, columns)
	if err != nil {
		return nil, err
	}
	sorted, err := order.NewSorter(scratch, []order.Key{{Column: groupColumn}, {Column: valueColumn}}).Sort(block, poll)
	if err != nil {
		return nil, err
	}
	x.rows, x.values = columnar.Alloc[int32](mem, len(sorted)), columnar.Alloc[int64](mem, len(sorted))
	x.start, x.end = columnar.Zeroed[int32](mem, n), columnar.Zeroed[int32](mem, n)
	groups, rows, values := block.Column(groupColumn).Int64s(), block.Column(rowColumn).Int64s(), block.Column(valueColumn).Int64s()
	for at, i := range sorted {
		if at%columnar.BatchRows == 0 {
			if err := poll(); err != nil {
				return nil, err
			}
		}
		group := groups[i]
		if x.end[group] == 0 {
			x.start[group] = int32(at)
		}
		x.rows[at], x.values[at], x.end[group] = int32(rows[i]), values[i], int32(at+1)
	}
	if len(columns) > 1 {
		x.plant(mem, block.Column(valueColumn+1).Int64s(), sorted)
	}
	return x, nil
}

// The columns of the block that is sorted.
const (
	groupColumn = iota
	rowColumn
	valueColumn
)

// collect lists the rows that can match, with their groups and the ordinals of their values.
func (x *Index) collect(mem *columnar.Lease, poll func() error, keys, columns []*columnar.Vector) (*columnar.Block, error) {
	width := valueColumn + len(columns)
	block := columnar.NewBlock(slices.Repeat([]columnar.Type{columnar.TypeBigInt}, width), mem, nil)
	block.Reserve(columns[0].Len)
	windows, out := columnar.NewScratches(mem, len(keys)+len(columns)), columnar.NewScratches(mem, width)
	prober, flat, selector := x.table.NewProber(mem, columnar.BatchRows), columnar.NewScratch(mem), columnar.NewSelector(mem)
	part, batch := make([]*columnar.Vector, len(windows)), columnar.Batch{Cols: make([]columnar.Column, width)}
	mask := columnar.Alloc[uint64](mem, columnar.Words(columnar.BatchRows))
	for from, total := 0, columns[0].Len; from < total; from += columnar.BatchRows {
		if err := poll(); err != nil {
			return nil, err
		}
		batch.Len = min(columnar.BatchRows, total-from)
		for i, v := range slices.Concat(keys, columns) {
			part[i] = windows[i].Window(v, from, batch.Len)
		}
		for i := range out {
			batch.Cols[i].Vec = out[i].Reset(columnar.TypeBigInt, columnar.FormInt64, batch.Len)
		}
		found := columnar.Bitmap(mask[:columnar.Words(batch.Len)])
		clear(found)
		for prober.Start(part[:len(keys)], batch.Len); !prober.Done(); {
			rows, firsts := prober.NextFirst()
			groups, numbers := out[groupColumn].Int64s(), out[rowColumn].Int64s()
			for i, row := range rows {
				groups[row], numbers[row] = int64(firsts[i]), int64(from)+int64(row)
				found.Set(int(row))
			}
		}
		for i, v := range part[len(keys):] {
			x.scales[i].ordinals(out[valueColumn+i].Int64s(), flat.Full(v, nil))
			found.And(v.Valid)
		}
		if kept := selector.Where(&batch, found); kept != nil {
			block.Append(kept)
		}
	}
	return block, nil
}

func (x *Index) plant(mem *columnar.Lease, values []int64, sorted []int32) {
	leaves := 1 << bits.Len(uint(len(sorted)))
	x.maxima = columnar.Extend(mem, nil, 2*leaves, int64(math.MinInt64))
	flip := int64(0)
	if slices.ContainsFunc(x.bounds, func(b Bound) bool { return b.Column == 1 && !b.isLower() }) {
		flip = -1
	}
	for at, i := range sorted {
		x.maxima[leaves+at] = values[i] ^ flip
	}
	for node := leaves - 1; node > 0; node-- {
		x.maxima[node] = max(x.maxima[2*node], x.maxima[2*node+1])
	}
}

// seek is the first position from at on whose leaf is at least floor, or one past all of them.
func (x *Index) seek(at int32, floor int64) int32 {
	leaves := len(x.maxima) / 2
	node := leaves + int(at)
	for x.maxima[node] < floor {
		// Go to the largest subtree that starts right after this one.
		if node++; node&(node-1) == 0 {
			return int32(leaves)
		}
		node >>= bits.TrailingZeros(uint(node))
	}
	for node < leaves {
		node = 2*node + columnar.Count(x.maxima[2*node] < floor)
	}
	return int32(node - leaves)
}
