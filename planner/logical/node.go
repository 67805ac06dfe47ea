// Package logical has the nodes of a query plan, which say what to compute and not how.
//
// Nodes are immutable. Every column has an identity of its own, given by the one node that
// defines it, and a column is written as the expression that refers to it. There is no
// projection: a node may use any column that its inputs have, and those that nothing uses
// are never read.
package logical

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/window"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Node is an operator of a plan. A field that is neither an input nor an expression must also
// go into the optimizer's settings, which tells equal plans from different ones.
type Node interface {
	Inputs() []Node
	// Columns lists what the nodes above may use.
	Columns() []*expr.Expr
	// Rebuild copies the node with other inputs, and with f applied to each expression that
	// it holds, the columns that it defines among them.
	Rebuild(inputs []Node, f Mapper) Node
}

// Mapper replaces an expression.
type Mapper func(*expr.Expr) *expr.Expr

func (f Mapper) one(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return f(e)
}

// All applies f to each expression.
func (f Mapper) All(exprs []*expr.Expr) []*expr.Expr { return each(exprs, f) }

func (f Mapper) keys(keys []SortKey) []SortKey {
	return each(keys, func(k SortKey) SortKey { return SortKey{f(k.Expr), k.Descending, k.NullsFirst} })
}

func each[T any](items []T, f func(T) T) []T {
	mapped := make([]T, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Relation is a node and some of its columns, in an order that matters.
type Relation struct {
	Node Node
	Cols []*expr.Expr
}

// Scan reads fields of a table or file.
type Scan struct {
	Name   string
	Source columnar.Source
	Cols   []*expr.Expr
	Fields []int // where each column is in the source
	Cached bool  // the source is a cached copy of what Name stands for
}

// Values is rows of expressions that refer to no input.
type Values struct {
	Cols []*expr.Expr
	Rows [][]*expr.Expr
}

// Filter keeps the rows for which every condition is TRUE.
type Filter struct {
	Input Node
	Conds []*expr.Expr
}

// Compute adds columns that are computed from those of its input.
type Compute struct {
	Input       Node
	Cols, Exprs []*expr.Expr
}

// Series repeats each row for the values of range or generate_series over Args, which it adds as Col.
type Series struct {
	Input Node
	Name  string
	Args  []*expr.Expr
	Col   *expr.Expr
}

// JoinKind says what a join makes of the pairs of rows that match.
type JoinKind uint8

// The kinds of join. A right join is a left join with its sides swapped.
const (
	Inner  JoinKind = iota
	Left            // the pairs, and left rows without a match beside NULLs
	Full            // and right rows without a match too
	AsOf            // Left, with only the match for which the inequality Test holds most narrowly
	Single          // Left, where a second match is an error
	Semi            // the left rows that have a match
	Anti            // the left rows that have none
	Mark            // every left row, and whether it has one
)

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "full", "asof", "single", "semi", "anti", "mark"}[k]
}

// KeepsRight reports whether the right side's columns are in the output.
func (k JoinKind) KeepsRight() bool { return k <= Single }

// Join pairs rows for which every condition is TRUE.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Conds       []*expr.Expr
	// Mark is the column of a mark join. With a Test, it is the OR of that over the matches,
	// in three values, as IN and ANY need.
	Mark, Test *expr.Expr
	// Dependent says that Right refers to Left's columns. No such join is left after optimising.
	Dependent bool
	Pos       sqlerr.Pos
}

// AggregateCall is one aggregate of an Aggregate.
type AggregateCall struct {
	Col      *expr.Expr
	Func     *aggregate.Overload
	Args     []*expr.Expr
	Distinct bool
	Filter   *expr.Expr // or nil
	OrderBy  []SortKey
	Pos      sqlerr.Pos
}

// Aggregate has a row for each distinct key, or exactly one row if there are no keys.
type Aggregate struct {
	Input         Node
	KeyCols, Keys []*expr.Expr
	Calls         []AggregateCall
}

// SortKey is one key of an order.
type SortKey struct {
	Expr                   *expr.Expr
	Descending, NullsFirst bool
}

// WindowCall is one function of a Window. Args are as window.Call's Inputs.
type WindowCall struct {
	Col  *expr.Expr
	Spec *window.Spec
	Args []*expr.Expr
}

// Window adds the columns of window functions that share a partitioning and an order.
type Window struct {
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []WindowCall
}

// Sort orders rows. Those that tie keep their order.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// NoLimit is the Count of a Limit that only skips.
const NoLimit = 1 << 62

// Limit skips Offset rows and keeps up to Count. Neither is more than NoLimit.
type Limit struct {
	Input         Node
	Count, Offset int64
}

// Union has the rows of each branch in turn.
type Union struct {
	Branches []Relation
	Cols     []*expr.Expr
}

// Shared is a plan that is computed once and read by several SharedScans. It refers to no
// column outside itself, and is a root of its own: the optimiser replaces its Node in place.
type Shared struct {
	Name string
	Node Node
	// InRecursion says that it reads a work table, and so is computed once per step.
	InRecursion bool
}

// SharedScan reads the columns From of a shared plan, as Cols.
type SharedScan struct {
	Shared     *Shared
	Cols, From []*expr.Expr
}

// Recursive has the rows of Base, then of Step over those, and so on until a step adds none.
type Recursive struct {
	Base, Step Relation
	Cols       []*expr.Expr
	Distinct   bool // a row that has been seen is not added again
	Table      *WorkTable
}

// WorkTable stands for the rows that the last step of a Recursive added.
type WorkTable struct {
	Name string
	Pos  sqlerr.Pos
}

// WorkScan reads all the columns of a work table.
type WorkScan struct {
	Table *WorkTable
	Cols  []*expr.Expr
}
