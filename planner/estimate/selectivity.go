package estimate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/planner/logical"
)

const (
	defaultSelectivity = 0.25 // of a condition that nothing is known about
	patternSelectivity = 0.05 // of a function that tests text
	sampleRuns         = 256
	sampleRunRows      = 8
	trustedMatches     = 4 // fewer in a sample give only an upper bound
)

// Selectivity guesses from statistics the share of rows that pass all the conditions.
func (e *Estimator) Selectivity(conds ...*expr.Expr) float64 {
	share := 1.0
	// Bounds on one column are not independent: together they leave what neither cuts off.
	var bounded expr.Map[*float64]
	var ranges []*float64
	for _, c := range conds {
		below, ok := e.shareBelow(c)
		if !ok {
			share *= e.selectivity(c)
			continue
		}
		left, ok := bounded.Get(c.Args[0])
		if !ok {
			left = new(1.0)
			bounded.Put(c.Args[0], left)
			ranges = append(ranges, left)
		}
		if c.Relation().Holds(-1) {
			below = 1 - below
		}
		*left = max(*left-below, 1/e.Column(c.Args[0]).Values)
	}
	for _, left := range ranges {
		share *= *left
	}
	return share
}

// shareBelow is the share of a column's range below the constant that c bounds it by.
func (e *Estimator) shareBelow(c *expr.Expr) (float64, bool) {
	if r := c.Relation(); r.Holds(-1) == r.Holds(1) || c.Args[1].Op != expr.OpConst {
		return 0, false
	}
	s := expr.StatsOf(c.Args[0], func(id expr.ColumnID) columnar.Stats { return e.Column(expr.Column(id, "", columnar.TypeNull)).Stats })
	lo, hi := position(s.Min), position(s.Max)
	below := (position(*c.Args[1].Value) - lo) / (hi - lo)
	return min(max(below, 0), 1), s.Bounded && lo < hi && !math.IsNaN(below)
}

// position places a number or time on a line. It is zero for anything else.
func position(v columnar.Value) float64 { return v.Int.Float64() + v.Float }

func (e *Estimator) selectivity(c *expr.Expr) float64 {
	switch r := c.Relation(); {
	case c.Op == expr.OpAnd:
		return e.Selectivity(c.Args...)
	case c.Op == expr.OpOr:
		rejected := 1.0
		for _, arg := range c.Args {
			rejected *= 1 - e.Selectivity(arg)
		}
		return 1 - rejected
	case c.IsNot():
		return max(1-e.Selectivity(c.Args[0]), patternSelectivity)
	case c.Op == expr.OpIn:
		return min(float64(len(c.Set))/e.Column(c.Args[0]).Values, 1)
	case r == function.Equal || r == function.Same:
		return 1 / max(e.Column(c.Args[0]).Values, e.Column(c.Args[1]).Values)
	case r == function.NotEqual:
		return 1 - 1/max(e.Column(c.Args[0]).Values, e.Column(c.Args[1]).Values, 2)
	case r == 0 && c.Op == expr.OpCall:
		return patternSelectivity
	}
	return defaultSelectivity
}

func (e *Estimator) filterSelectivity(f *logical.Filter) float64 {
	scan, ok := f.Input.(*logical.Scan)
	if !ok || !scan.Source.Resident() {
		return e.Selectivity(f.Conds...)
	}
	var testable, rest []*expr.Expr
	for _, c := range f.Conds {
		if c.Volatile() || c.HasDeferred() || !expr.ColumnsOf(c).Within(logical.Outputs(scan)) {
			rest = append(rest, c)
		} else {
			testable = append(testable, c)
		}
	}
	passed, tested, err := sample(scan, testable)
	if err != nil || tested == 0 {
		return e.Selectivity(f.Conds...) // the query itself will report the error, if it meets it
	}
	share := float64(passed) / float64(tested)
	if passed < trustedMatches && float64(tested) < e.Rows(scan) {
		share = min(float64(passed+trustedMatches)/float64(tested), max(share/2, e.Selectivity(testable...)))
	}
	return share * e.Selectivity(rest...)
}

// sample tests short runs of rows from all over a source, or every row of a small one.
func sample(scan *logical.Scan, conds []*expr.Expr) (passed, tested int, err error) {
	mem, used := new(columnar.Lease), expr.ColumnsOf(conds...)
	var cols []*expr.Expr
	var fields []int
	var types []columnar.Type
	for i, c := range scan.Cols {
		if used.Has(c.ID) {
			cols, fields, types = append(cols, c), append(fields, scan.Fields[i]), append(types, c.Type)
		}
	}
	source, block := scan.Source, columnar.NewBlock(types, mem, columnar.NewArena(mem))
	reader, batch := source.Open(mem), columnar.Batch{Cols: make([]columnar.Column, len(cols))}
	defer reader.Close()
	stride := max(int(columnar.RowCount(source)+sampleRuns-1)/sampleRuns, sampleRunRows)
	for split, from := 0, 0; split < source.Splits(); split++ {
		rows := source.SplitRows(split)
		if err := reader.Seek(split); err != nil {
			return 0, 0, err
		}
		for ; from < rows; from += stride {
			batch.Len = min(sampleRunRows, rows-from)
			for i, field := range fields {
				if batch.Cols[i].Vec, err = reader.Read(field, from, batch.Len, nil); err != nil {
					return 0, 0, err
				}
			}
			block.Append(&batch)
		}
		from -= rows
	}
	filter := expr.NewFilter(mem, expr.LayoutOf(cols), conds, nil)
	err = columnar.NewBlockReader(mem, len(cols), columnar.BatchRows).Read(block, 0, block.Len, func(b *columnar.Batch) error {
		count, _, err := filter.Rows(b)
		passed += count
		return err
	})
	return passed, block.Len, err
}
