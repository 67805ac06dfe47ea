// Package function is the registry of scalar SQL functions, operators and casts, with their
// kernels and the rules by which argument types meet.
//
// A function is one [Scalar] entry. The binder resolves a call to an [Overload]; planner
// rules read its [Traits], never its name; and the evaluator in package expr runs its
// [Kernel], having dealt with selections, dictionaries, constants and NULLs.
package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
)

// Kernel computes a function for every row of args, which are flat, equally long and in the
// form of their types. out has been reset to that many rows in the form of the result's
// type, or to FormBits for a BOOLEAN. Result strings may point into the arguments' bytes or
// into out.Arena.
//
// A kernel ignores its arguments' validity: the result is NULL wherever an argument is, and
// a kernel that can fail is never shown such a row. It calls out.SetNull for NULLs of its own.
type Kernel func(out *columnar.Scratch, args []*columnar.Vector) error

// Traits are the facts about an overload that others rely on. The zero value is always safe
// for a deterministic function that returns NULL for a NULL argument.
type Traits uint8

const (
	// Infallible promises that the kernel returns no error for any values, so it may run on
	// rows that a filter would have removed.
	Infallible Traits = 1 << iota
	// SeesNulls leaves NULL arguments, and the result's validity, to the kernel.
	SeesNulls
	// Volatile marks a function that may give another answer each time.
	Volatile
	// AnyWidth lets integer arguments arrive in whatever form they have, narrow or not,
	// and makes it cheap to try the kernel on NULLs' slots before leaving them out.
	AnyWidth
	// Relabel marks a cast that changes the type and no bits. It has no kernel.
	Relabel
	// Monotonic marks a function of one argument whose result never falls as that rises.
	Monotonic
	// ReadsClock marks a function whose answer depends on when the statement began.
	ReadsClock
)

// Overload is a function for one list of argument types.
type Overload struct {
	Name     string          // set by the registry
	Params   []columnar.Type // the binder casts the arguments to these
	Variadic bool            // the last parameter may repeat
	Result   columnar.Type
	Traits   Traits
	Relation Relation // of a comparison

	// Kernel is shared by all tasks. An overload that keeps state, or does better knowing
	// its constant arguments, sets Open instead, which each task calls once. consts[i] is
	// nil unless argument i is a constant other than NULL.
	Kernel Kernel
	Open   func(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error)
}

// Is reports whether o has all of the traits.
func (o *Overload) Is(t Traits) bool { return o.Traits&t == t }

// Param is the type of argument i.
func (o *Overload) Param(i int) columnar.Type { return o.Params[min(i, len(o.Params)-1)] }

// Arg is what the binder knows of an argument.
type Arg struct {
	Type  columnar.Type
	Const *columnar.Value // its value, if it is constant
	// Literal marks a string or integer as it was typed. A string literal may be read as
	// any type, and an integer literal as any integer type that holds it.
	Literal bool
}

// Env is what a statement's functions may know of their session.
type Env struct {
	Zone *time.Location
	Now  time.Time // when the statement began
}

// Scalar is one entry of the registry.
type Scalar struct {
	Name    string
	Aliases []string
	Usage   string // such as "left(text, n)"
	Doc     string // one sentence
	// Resolve serves calls whose types or kernel depend on the arguments' precision,
	// constants or the session. It returns nil to leave the choice to Overloads.
	Resolve func(env *Env, args []Arg) (*Overload, error)
	// Overloads compete by the cost of their implicit casts. The first wins a tie.
	Overloads []Overload
}
