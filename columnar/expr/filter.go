package expr

import (
	"cmp"
	"slices"

	"github.com/volleysql/volley/columnar"
)

const (
	// cheapCost is the cost up to which testing every row beats gathering the survivors,
	// unless fewer than one in sparseShare is left.
	cheapCost   = 12
	sparseShare = 16

	textCost    = 20 // of reading a text column that is not codes
	reviewEvery = 8  // batches, between looks at how each condition is doing
)

// cost guesses the work of e per row, where a comparison of integers is one.
func cost(e *Expr) int {
	total := 0
	e.Walk(func(node *Expr) {
		switch {
		case node.Op == OpColumn && node.Type.Form() == columnar.FormString:
			total += textCost
		case node.Op == OpCase || node.Op == OpCoalesce:
			total += cheapCost
		case node.Relation() != 0 || node.Op == OpIn:
			total++
		case node.Op == OpCall && !node.IsNot() && !node.IsNullTest() && node.Unlabel() == node:
			total += 5
		}
	})
	return max(total, 1)
}

// Filter finds the rows of batches for which all of some conditions are TRUE. It learns which
// conditions reject the most for their cost and tests those first. Conditions that can fail
// come last, in the order given, so that those before them guard them.
type Filter struct {
	// Fetch, if set, is called before a condition is tested, to fill in one of the batch's
	// columns. It may be called for a column again, with fewer rows.
	Fetch func(position int, rows []int32) error

	mem        *columnar.Lease
	conditions []*condition
	batches    int

	mask, passed columnar.Bitmap
	rows, spare  []int32
}

type condition struct {
	branch
	columns            []int
	baseCost, cost     int // cost leaves out the text columns that came as codes
	fallible, optional bool
	in, out            int
}

// NewFilter prepares conditions for batches of the given layout. The optional ones remove only
// rows that would be dropped later anyway, and are given up if they remove few.
func NewFilter(mem *columnar.Lease, layout Layout, required, optional []*Expr) *Filter {
	f := &Filter{mem: mem}
	parent := frame{mem: mem, layout: layout}
	for i, e := range slices.Concat(required, optional) {
		c := &condition{branch: parent.branch(e), baseCost: cost(e), fallible: e.Fallible(), optional: i >= len(required)}
		c.cost = c.baseCost
		for id := range ColumnsOf(e).All() {
			c.columns = append(c.columns, parent.position(id))
		}
		f.conditions = append(f.conditions, c)
	}
	f.review()
	return f
}

// rank is the cost of rejecting one row.
func (c *condition) rank() float64 { return float64(c.cost) * float64(c.in+2) / float64(c.in-c.out+1) }

func (f *Filter) review() {
	f.conditions = slices.DeleteFunc(f.conditions, func(c *condition) bool {
		return c.optional && c.in > 4*columnar.BatchRows && c.out > c.in-c.in/8
	})
	slices.SortStableFunc(f.conditions, func(a, b *condition) int {
		if a.fallible || b.fallible {
			return columnar.Count(a.fallible) - columnar.Count(b.fallible)
		}
		return cmp.Compare(a.rank(), b.rank())
	})
}

// Rows returns how many rows of b pass and, unless that is none or all, which. The list is
// valid until the next call.
func (f *Filter) Rows(b *columnar.Batch) (count int, rows []int32, err error) {
	if f.batches++; f.batches%reviewEvery == 2 {
		f.review()
	}
	// The survivors are those of rows, which are width many, whose bit in f.mask is set.
	count, width := b.Len, b.Len
	for _, c := range f.conditions {
		if count < width && (rows != nil || c.fallible || c.cost > cheapCost || count < width/sparseShare) {
			rows, width = f.narrow(rows, width), count
		}
		v, err := f.test(c, b, rows)
		if err != nil {
			return 0, nil, err
		}
		f.passed = TrueRows(f.mem, f.passed, v)
		if count < width {
			f.passed.And(f.mask)
		}
		f.mask, f.passed = f.passed, f.mask
		c.in += count
		count = f.mask.Count(width)
		c.out += count
		if count == 0 {
			return 0, nil, nil
		}
	}
	if count < width {
		rows = f.narrow(rows, width)
	}
	return count, rows, nil
}

func (f *Filter) test(c *condition, b *columnar.Batch, rows []int32) (*columnar.Vector, error) {
	c.cost = c.baseCost
	for _, at := range c.columns {
		if f.Fetch != nil {
			if err := f.Fetch(at, rows); err != nil {
				return nil, err
			}
		}
		if b.Cols[at].Vec.Dict != nil {
			c.cost = max(c.cost-textCost, 1)
		}
	}
	return c.eval(b, rows)
}

// narrow applies the mask to rows.
func (f *Filter) narrow(rows []int32, width int) []int32 {
	f.spare = columnar.Positions(f.mem, f.spare, f.mask, width)
	if rows != nil {
		columnar.Gather(f.spare, rows, f.spare)
	}
	f.rows, f.spare = f.spare, f.rows
	return f.rows
}
