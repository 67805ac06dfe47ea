// Package estimate guesses how many rows a plan yields, from the statistics of its sources
// and from samples of those in memory. No answer depends on it, only speed.
package estimate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// Estimator estimates the nodes of one plan, and remembers what it found.
type Estimator struct {
	rows    map[logical.Node]float64
	columns map[expr.ColumnID]func() Column
	stats   map[sourceField]columnar.Stats
}

type sourceField struct {
	source columnar.Source
	field  int
}

// Column describes a column's values where they come from, before any filter.
type Column struct {
	columnar.Stats
	Values float64 // how many distinct ones
	Rows   float64 // of the table or aggregate that has them
}

// New returns an estimator that knows nothing yet.
func New() *Estimator {
	return &Estimator{rows: map[logical.Node]float64{}, columns: map[expr.ColumnID]func() Column{}, stats: map[sourceField]columnar.Stats{}}
}

// Stats is a source's exact statistics for one field.
func (e *Estimator) Stats(source columnar.Source, field int) columnar.Stats {
	s, ok := e.stats[sourceField{source, field}]
	if !ok {
		s = source.Stats(field)
		e.stats[sourceField{source, field}] = s
	}
	return s
}

// Assume records the rows of a node that the caller knows better.
func (e *Estimator) Assume(n logical.Node, rows float64) {
	e.describeColumns(n)
	e.rows[n] = max(rows, 1)
}

// Rows estimates how many rows n yields. It is at least one.
func (e *Estimator) Rows(n logical.Node) float64 {
	if _, ok := e.rows[n]; !ok {
		e.Assume(n, min(e.derive(n), math.MaxFloat32))
	}
	return e.rows[n]
}

func (e *Estimator) derive(n logical.Node) float64 {
	const recursions = 100
	var in float64
	for _, input := range n.Inputs() {
		in += e.Rows(input)
	}
	switch n := n.(type) {
	case *logical.Scan:
		return float64(columnar.RowCount(n.Source))
	case *logical.Values:
		return float64(len(n.Rows))
	case *logical.SharedScan:
		return e.Rows(n.Shared.Node)
	case *logical.WorkScan:
		return recursions
	case *logical.Recursive, *logical.Series:
		return in * recursions
	case *logical.Filter:
		return in * e.filterSelectivity(n)
	case *logical.Limit:
		return min(in, float64(n.Count))
	case *logical.Aggregate:
		return e.Groups(n.Keys, in)
	case *logical.Join:
		return e.JoinRows(n, e.Rows(n.Left), e.Rows(n.Right))
	}
	return in
}

// Groups estimates the distinct values of keys among so many rows.
func (e *Estimator) Groups(keys []*expr.Expr, rows float64) float64 {
	combinations := 1.0
	for _, key := range keys {
		combinations = min(combinations*e.Column(key).Values, math.MaxFloat32)
	}
	return min(combinations, rows)
}

// describeColumns notes how to find out about the columns that n defines, should anyone ask.
func (e *Estimator) describeColumns(n logical.Node) {
	like := func(cols, exprs []*expr.Expr) {
		for i, c := range cols {
			e.columns[c.ID] = func() Column { return e.Column(exprs[i]) }
		}
	}
	for _, c := range logical.Defines(n) {
		e.columns[c.ID] = func() Column { return Column{Values: e.rows[n], Rows: e.rows[n]} }
	}
	switch n := n.(type) {
	case *logical.Scan:
		for i, c := range n.Cols {
			e.columns[c.ID] = func() Column { return describe(e.Stats(n.Source, n.Fields[i]), e.rows[n]) }
		}
	case *logical.Compute:
		like(n.Cols, n.Exprs)
	case *logical.Aggregate:
		like(n.KeyCols, n.Keys)
	case *logical.SharedScan:
		like(n.Cols, n.From)
	case *logical.Union:
		for i, c := range n.Cols {
			e.columns[c.ID] = func() (all Column) {
				for _, branch := range n.Branches {
					part := e.Column(branch.Cols[i])
					all.Values, all.Rows = max(all.Values, part.Values, float64(len(n.Branches))), all.Rows+part.Rows
				}
				return all
			}
		}
	}
}

func describe(s columnar.Stats, rows float64) Column {
	c := Column{Stats: s, Values: rows, Rows: rows}
	if s.Distinct > 0 {
		c.Values = min(c.Values, float64(s.Distinct))
	}
	if s.Bounded && s.Min.Type.Form() == columnar.FormInt64 {
		c.Values = min(c.Values, position(s.Max)-position(s.Min)+1)
	}
	return c
}

// Column describes an expression over nodes that have been estimated.
func (e *Estimator) Column(x *expr.Expr) Column {
	const unknownRows = 1000
	if x = x.Unlabel(); x.Op == expr.OpColumn {
		find := e.columns[x.ID]
		if find == nil {
			return Column{Values: unknownRows, Rows: unknownRows}
		}
		c := find()
		e.columns[x.ID] = func() Column { return c }
		return c
	}
	c := Column{Values: 1, Rows: 1}
	for _, arg := range x.Args {
		part := e.Column(arg)
		c.Rows = max(c.Rows, part.Rows)
		c.Values = min(c.Values*part.Values, c.Rows)
	}
	switch {
	case x.Type == columnar.TypeBoolean:
		c.Values = 2
	case x.Op == expr.OpCall && x.Type == columnar.TypeVarchar:
		c.Values = math.Sqrt(c.Values) // a function of text mostly takes a part that many share
	}
	return c
}

// Side is one side of an equality in a join.
type Side struct {
	Values    float64 // distinct ones, before any filter
	Surviving float64 // and at most this many after
}

// Side describes a join key of a relation with so many rows.
func (e *Estimator) Side(key *expr.Expr, rows float64) Side {
	values := e.Column(key).Values
	return Side{values, min(values, rows)}
}

// Among is the side once joins have left so many rows.
func (s Side) Among(rows float64) Side { return Side{s.Values, min(s.Surviving, rows)} }

// Domain is the number of values from which both sides are taken to draw, evenly and
// independently: one pair of rows in that many matches.
func Domain(a, b Side) float64 { return max(min(a.Values, b.Values), a.Surviving, b.Surviving, 1) }

// JoinRows estimates j, given the rows on its two sides.
func (e *Estimator) JoinRows(j *logical.Join, left, right float64) float64 {
	keys, rest := logical.Equijoin(j.Conds, logical.Outputs(j.Left), logical.Outputs(j.Right))
	return e.Matcher(keys, rest, right)(j.Kind, left)
}

// Matcher returns a function that estimates joins to a right side of so many rows.
func (e *Estimator) Matcher(keys, rest []*expr.Expr, right float64) func(kind logical.JoinKind, left float64) float64 {
	domain, largest, rightValues, table := 1.0, 1.0, 1.0, 1.0
	for _, key := range keys {
		a, b := e.Column(key.Args[0]), e.Column(key.Args[1])
		d := Domain(Side{Values: a.Values, Surviving: min(a.Values, b.Values)}, e.Side(key.Args[1], right))
		domain, largest, rightValues, table = domain*d, max(largest, d), rightValues*b.Values, max(table, min(a.Rows, b.Rows))
	}
	domain = min(domain, max(largest, table))
	residual := e.Selectivity(rest...)
	perRow := right / domain * residual
	matched := min(min(rightValues, right)/domain, perRow, 1)
	return func(kind logical.JoinKind, left float64) float64 {
		switch kind {
		case logical.Inner:
			return left * perRow
		case logical.Left:
			return left * max(perRow, 1)
		case logical.Full:
			return max(left*max(perRow, 1), right)
		case logical.Semi:
			return left * matched
		case logical.Anti:
			return left * max(1-matched, defaultSelectivity)
		}
		return left
	}
}
