// Package expr has typed expressions and their one evaluator, which runs queries and folds
// constants alike.
//
// An [Expr] is an immutable tree. Operators, casts and functions are all calls, so a walk
// over it knows only the few forms that decide which rows their arguments see.
package expr

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

// ColumnID identifies a column throughout a plan, wherever it stands in a batch.
type ColumnID int32

// Op is the form of an expression.
type Op uint8

// The forms.
const (
	OpColumn Op = iota
	OpConst
	OpDeferred // a constant that an earlier stage computes; it is replaced before evaluation
	OpCall
	OpAnd
	OpOr
	OpCase     // condition, value, condition, value, …, otherwise
	OpCoalesce // the first argument that is not NULL
	OpIn       // whether the argument is among Set
)

// Expr is an expression. Make one with a constructor and do not change it.
type Expr struct {
	Op   Op
	Type columnar.Type
	Args []*Expr
	Pos  sqlerr.Pos // where its errors point

	ID    ColumnID           // of a column, or the number of a deferred constant
	Name  string             // of a column, for people to read
	Value *columnar.Value    // of a constant
	Func  *function.Overload // of a call
	Set   []columnar.Value   // of OpIn: sorted, distinct and not NULL

	hash               uint64
	size               int
	fallible, volatile bool
	deferred           bool
}

var seed = maphash.MakeSeed()

// seal derives what an expression caches from its parts.
func seal(e Expr) *Expr {
	e.hash = kernel.Hash(uint64(e.Op)<<40 | uint64(e.Type.Kind)<<32 | uint64(uint32(e.ID)))
	e.size, e.fallible, e.volatile, e.deferred = 1, false, false, e.Op == OpDeferred
	if v := e.Value; v != nil {
		e.hash = kernel.Combine(e.hash, kernel.Hash(v.Int.Lo^math.Float64bits(v.Float)^maphash.String(seed, v.Text)))
	}
	if f := e.Func; f != nil {
		e.hash = kernel.Combine(e.hash, maphash.String(seed, f.Name))
		e.fallible, e.volatile = !f.Is(function.Infallible), f.Is(function.Volatile)
	}
	for _, arg := range e.Args {
		e.hash = kernel.Combine(e.hash, arg.hash)
		e.size = min(e.size+arg.size, math.MaxInt32/2)
		e.fallible, e.volatile = e.fallible || arg.fallible, e.volatile || arg.volatile
		e.deferred = e.deferred || arg.deferred
	}
	return &e
}

// Column refers to a column.
func Column(id ColumnID, name string, t columnar.Type) *Expr {
	return seal(Expr{Op: OpColumn, ID: id, Name: name, Type: t})
}

// Const is a constant.
func Const(v columnar.Value) *Expr { return seal(Expr{Op: OpConst, Value: &v, Type: v.Type}) }

// Null is the NULL of type t.
func Null(t columnar.Type) *Expr { return Const(columnar.NullValue(t)) }

// The constant conditions.
var (
	True  = Const(columnar.BoolValue(true))
	False = Const(columnar.BoolValue(false))
)

// Deferred stands for the constant with the given number.
func Deferred(number int, t columnar.Type, pos sqlerr.Pos) *Expr {
	return seal(Expr{Op: OpDeferred, ID: ColumnID(number), Type: t, Pos: pos})
}

// Call applies f to arguments of its parameters' types.
func Call(f *function.Overload, pos sqlerr.Pos, args ...*Expr) *Expr {
	return seal(Expr{Op: OpCall, Func: f, Args: args, Type: f.Result, Pos: pos})
}

// Compare relates two expressions of one type.
func Compare(r function.Relation, a, b *Expr) *Expr {
	return Call(function.Comparison(r, a.Type), sqlerr.NoPos, a, b)
}

// Not negates a condition.
func Not(e *Expr) *Expr { return Call(function.Not, sqlerr.NoPos, e) }

// IsNull tests e for NULL.
func IsNull(e *Expr) *Expr { return Call(function.IsNull(e.Type), sqlerr.NoPos, e) }

// Fail raises err for any row that reaches it, in place of a value of type t.
func Fail(t columnar.Type, err error) *Expr {
	return Call(&function.Overload{
		Name: "error: " + err.Error(), Result: t,
		Kernel: func(*columnar.Scratch, []*columnar.Vector) error { return err },
	}, sqlerr.NoPos)
}

// And is the conjunction of any number of conditions.
func And(args ...*Expr) *Expr { return connect(OpAnd, True, args) }

// Or is the disjunction of any number of conditions.
func Or(args ...*Expr) *Expr { return connect(OpOr, False, args) }

func connect(op Op, none *Expr, args []*Expr) *Expr {
	var flat []*Expr
	for _, arg := range args {
		flat = append(flat, arg.Operands(op)...)
	}
	switch len(flat) {
	case 0:
		return none
	case 1:
		return flat[0]
	}
	return seal(Expr{Op: op, Args: flat, Type: columnar.TypeBoolean})
}

// Operands is e's arguments if it is of the form op, and otherwise e alone.
func (e *Expr) Operands(op Op) []*Expr {
	if e.Op == op {
		return slices.Clip(e.Args)
	}
	return []*Expr{e}
}

// Case takes pairs of a condition and a value, then the value for when none holds.
func Case(args ...*Expr) *Expr {
	return seal(Expr{Op: OpCase, Args: args, Type: args[len(args)-1].Type})
}

// Coalesce is the first of its arguments that is not NULL.
func Coalesce(args ...*Expr) *Expr { return seal(Expr{Op: OpCoalesce, Args: args, Type: args[0].Type}) }

// In tests whether e is among values of its type, at least one and none NULL.
func In(e *Expr, values []columnar.Value) *Expr {
	set := slices.SortedFunc(slices.Values(values), columnar.Value.Compare)
	set = slices.CompactFunc(set, func(a, b columnar.Value) bool { return a.Compare(b) == 0 })
	return seal(Expr{Op: OpIn, Args: []*Expr{e}, Set: set, Type: columnar.TypeBoolean})
}

// Size is the number of nodes, counting a shared one each time it occurs.
func (e *Expr) Size() int { return e.size }

// Fallible reports whether evaluating e can raise an error.
func (e *Expr) Fallible() bool { return e.fallible }

// Volatile reports whether e may give another answer each time.
func (e *Expr) Volatile() bool { return e.volatile }

// HasDeferred reports whether e has a deferred constant.
func (e *Expr) HasDeferred() bool { return e.deferred }

// Relation is the comparison that e makes, or zero.
func (e *Expr) Relation() function.Relation {
	if e.Func == nil {
		return 0
	}
	return e.Func.Relation
}

// IsNot reports whether e is a negation.
func (e *Expr) IsNot() bool { return e.Func != nil && e.Func.Name == function.NotName }

// IsNullTest reports whether e is an IS NULL.
func (e *Expr) IsNullTest() bool { return e.Func != nil && e.Func.Name == function.IsNullName }

// IsNull reports whether e is the constant NULL.
func (e *Expr) IsNull() bool { return e.Op == OpConst && e.Value.Null }

// Unlabel strips the casts that change no bits.
func (e *Expr) Unlabel() *Expr {
	for e.Func != nil && e.Func.Is(function.Relabel) {
		e = e.Args[0]
	}
	return e
}

// Equal reports whether e and other always have the same value. A volatile expression
// equals only itself.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || !e.volatile && e.Alike(other)
}

// Alike reports whether e and other are written the same.
func (e *Expr) Alike(other *Expr) bool {
	switch {
	case e == other:
		return true
	case e.hash != other.hash || e.Op != other.Op || e.Type != other.Type || e.ID != other.ID:
		return false
	case e.Op == OpConst:
		return sameValue(*e.Value, *other.Value)
	case e.Op == OpCall && e.Func.Name != other.Func.Name:
		return false
	}
	return slices.EqualFunc(e.Args, other.Args, (*Expr).Alike) && slices.EqualFunc(e.Set, other.Set, sameValue)
}

func sameValue(a, b columnar.Value) bool {
	x, y := math.Float64bits(a.Float), math.Float64bits(b.Float)
	a.Float, b.Float = 0, 0
	return a == b && x == y
}

// Map is a map whose keys are expressions, compared with Equal. The zero value is empty.
type Map[V any] struct{ buckets map[uint64][]entry[V] }

type entry[V any] struct {
	key   *Expr
	value V
}

// Get looks e up.
func (m *Map[V]) Get(e *Expr) (value V, ok bool) {
	for _, candidate := range m.buckets[e.hash] {
		if candidate.key.Equal(e) {
			return candidate.value, true
		}
	}
	return value, false
}

// Put adds e, which must be absent.
func (m *Map[V]) Put(e *Expr, value V) {
	if m.buckets == nil {
		m.buckets = map[uint64][]entry[V]{}
	}
	m.buckets[e.hash] = append(m.buckets[e.hash], entry[V]{e, value})
}
