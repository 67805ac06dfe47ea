// Package aggregate is the registry of aggregate functions, with their accumulators.
//
// An [Accumulator] holds the state of one call for many groups at once, in flat arrays. It
// knows nothing of NULLs, FILTER or empty groups: a [Call] sees to those.
package aggregate

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// Accumulator folds rows into groups, which are numbered from zero. Its memory is its lease's.
type Accumulator interface {
	// Resize sets the number of groups, adding empty ones. Resize(0) forgets everything.
	Resize(groups int)
	// Update folds row i of args into group groups[i]. The vectors are flat, not empty, and
	// borrowed. Those of a 128-bit type may be in FormInt64.
	Update(groups []int32, args []*columnar.Vector) error
	// Result writes the values of n groups, starting at from, to out, which it resets.
	// Strings may point into the accumulator. It is called at most once for a group.
	Result(out *columnar.Scratch, from, n int) error
}

// Partial is an accumulator whose groups can be folded in parts, on either side of an exchange.
type Partial interface {
	Accumulator
	// Export writes the states of n groups, starting at from, as one vector per Overload.State.
	Export(out []columnar.Scratch, from, n int) error
	// Merge is Update for exported states.
	Merge(groups []int32, states []*columnar.Vector) error
}

// Whole is an accumulator that can do better when all rows belong to one group.
type Whole interface {
	// UpdateAll is Update with every row in the given group.
	UpdateAll(group int32, rows int, args []*columnar.Vector) error
}

// Traits are the facts about an overload that others rely on. The zero value is an aggregate
// that skips each row with a NULL argument and is NULL for a group with no other rows.
type Traits uint8

const (
	// SeesNulls gives the accumulator the rows with NULL arguments too.
	SeesNulls Traits = 1 << iota
	// ZeroWhenEmpty makes the result for a group without rows 0 instead of NULL.
	ZeroWhenEmpty
	// IgnoresDuplicates says that DISTINCT changes nothing.
	IgnoresDuplicates
	// OrderMatters says that the result depends on the order of the rows.
	OrderMatters
	// CountsRows says that the result is the number of rows without a NULL argument.
	CountsRows
)

// Overload is an aggregate function for one list of argument types.
type Overload struct {
	Name   string          // set by the registry
	Params []columnar.Type // the binder casts the arguments to these
	// Consumed is how many trailing arguments were constants that resolution took in, such
	// as a quantile's fraction. They are not in Params and the accumulator does not get them.
	Consumed int
	// Constants is those arguments as text, set by the registry. It tells overloads of one name apart.
	Constants string
	Result    columnar.Type
	Traits    Traits
	// State lists the columns of an exported state. When it is not empty, New returns a
	// Partial; when it is, all the rows of a group are brought to one accumulator.
	State []columnar.Type
	New   func(mem *columnar.Lease) Accumulator

	// Rollup, if set, names the aggregate that gives this one's result from its results for parts of a group.
	Rollup string
	// Ratio, if set, gives the result from the sum and the count of the same argument.
	Ratio *function.Overload
}

// Is reports whether o has the trait.
func (o *Overload) Is(t Traits) bool { return o.Traits&t != 0 }

// Function is one entry of the registry.
type Function struct {
	Name    string
	Aliases []string
	Usage   string // such as "sum(x)"
	Doc     string // one sentence
	// Resolve returns nil when the arguments do not fit.
	Resolve func(args []function.Arg) (*Overload, error)
}
