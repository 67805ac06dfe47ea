package expr_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

var errPicky = errors.New("an unwelcome value")

// perValue is a function whose kernel and whose naive evaluation share one definition.
type perValue struct {
	overload *function.Overload
	apply    func(columnar.Value) (columnar.Value, error)
}

// world is some random columns, and a maker of random expressions over them.
type world struct {
	columnartest.Random
	columns   []*expr.Expr
	values    [][]columnar.Value // by column
	functions map[*function.Overload]perValue
	made      []*expr.Expr // to be used again, since equal subexpressions are computed once
	fallible  bool
}

func eachWorld(t *testing.T, seeds int, test func(*testing.T, *world)) {
	t.Helper()
	if testing.Short() {
		seeds /= 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{Random: columnartest.New(seed), functions: map[*function.Overload]perValue{}, fallible: seed%2 == 0}
			rows := columnartest.Pick(w.Random, 1, 5, 70, 70, 300, 2200)
			for i, columnType := range slices.Concat(columnartest.Types, columnartest.Types) {
				w.columns = append(w.columns, expr.Column(expr.ColumnID(i+1), fmt.Sprint("c", i), columnType))
				w.values = append(w.values, w.Values(columnType, rows))
			}
			test(t, w)
		})
	}
}

func (w *world) rows() int { return len(w.values[0]) }

func (w *world) anyType() columnar.Type {
	return columnartest.Pick(w.Random, columnar.TypeBigInt, columnar.TypeVarchar, columnartest.Pick(w.Random, columnartest.Types...))
}

func (w *world) position(t columnar.Type) int {
	return slices.Index(columnartest.Types, t) + w.IntN(2)*len(columnartest.Types)
}

// constant is a value that some row is likely to have.
func (w *world) constant(t columnar.Type) columnar.Value {
	return w.values[w.position(t)][w.IntN(w.rows())]
}

func (w *world) expression(t columnar.Type, depth int) *expr.Expr {
	if len(w.made) > 0 {
		if e := columnartest.Pick(w.Random, w.made...); e.Type == t && e.Size() < 20 && w.IntN(3) == 0 {
			return e
		}
	}
	e := w.newExpression(t, depth)
	w.made = append(w.made, e)
	return e
}

func (w *world) newExpression(t columnar.Type, depth int) *expr.Expr {
	sub := func(t columnar.Type) *expr.Expr { return w.expression(t, depth-1) }
	switch choice := w.IntN(8); {
	case depth <= 0 && choice < 2:
		return expr.Const(w.constant(t))
	case depth > 0 && t == columnar.TypeBoolean && w.IntN(5) > 0:
		return w.condition(sub)
	case depth <= 0 || choice < 3:
		return w.columns[w.position(t)]
	case choice == 3:
		return expr.Coalesce(sub(t), sub(t), sub(t))
	case choice < 6:
		var args []*expr.Expr
		for range 1 + w.IntN(3) {
			args = append(args, sub(columnar.TypeBoolean), sub(t))
		}
		return expr.Case(append(args, sub(t))...)
	}
	return w.call(sub(t))
}

func (w *world) condition(sub func(columnar.Type) *expr.Expr) *expr.Expr {
	t, boolean := w.anyType(), columnar.TypeBoolean
	switch w.IntN(8) {
	case 0:
		return expr.And(sub(boolean), sub(boolean))
	case 1:
		return expr.Or(sub(boolean), sub(boolean), sub(boolean))
	case 2:
		return expr.Not(sub(boolean))
	case 3:
		return expr.IsNull(sub(t))
	case 4:
		var set []columnar.Value
		for range columnartest.Pick(w.Random, 1, 4, 40) {
			if v := w.constant(t); !v.Null {
				set = append(set, v)
			}
		}
		if len(set) > 0 {
			return expr.In(sub(t), set)
		}
	}
	relation := columnartest.Pick(w.Random, function.Less, function.LessOrEqual, function.Equal, function.NotEqual,
		function.GreaterOrEqual, function.Greater, function.Same)
	return expr.Compare(relation, sub(t), sub(t))
}

// call wraps arg in a function that is monotonic, or makes NULLs of its own, or fails for one value.
func (w *world) call(arg *expr.Expr) *expr.Expr {
	t, special := arg.Type, w.constant(arg.Type)
	o := &function.Overload{Name: fmt.Sprint("f", len(w.functions)), Params: []columnar.Type{t}, Result: t, Traits: function.Infallible}
	kind := w.IntN(2)
	if w.fallible && w.IntN(2) == 0 {
		kind, o.Traits = 2, 0
	} else if kind == 0 {
		o.Traits |= function.Monotonic
	}
	f := perValue{o, func(v columnar.Value) (columnar.Value, error) {
		switch {
		case special.Null:
		case kind == 0 && v.Compare(special) < 0:
			return special, nil
		case kind == 1 && v.Compare(special) == 0:
			return columnar.NullValue(t), nil
		case kind == 2 && v.Compare(special) == 0:
			return v, errPicky
		}
		return v, nil
	}}
	o.Kernel, w.functions[o] = f.kernel, f
	return expr.Call(o, sqlerr.NoPos, arg)
}

func (f perValue) kernel(out *columnar.Scratch, args []*columnar.Vector) error {
	arg := *args[0]
	arg.Valid = nil // a kernel cannot tell a NULL's slot from a value
	for i := range arg.Len {
		v, err := f.apply(arg.Value(i))
		if err != nil {
			return err
		}
		if v.Null {
			out.SetNull(i)
		}
		switch out.Form {
		case columnar.FormBits:
			out.Bits().Put(i, isTrue(v))
		case columnar.FormInt128:
			out.Int128s()[i] = v.Int
		case columnar.FormFloat64:
			out.Float64s()[i] = v.Float
		case columnar.FormString:
			out.Strings()[i] = out.Arena.CopyText(v.Text)
		case columnar.FormInterval:
			out.Intervals()[i] = v.Interval
		default:
			out.Int64s()[i] = v.Int.Int64()
		}
	}
	return nil
}

var (
	yes, no = columnar.BoolValue(true), columnar.BoolValue(false)
	unknown = columnar.NullValue(columnar.TypeBoolean)
)

func isTrue(v columnar.Value) bool { return v == yes }

// interpreter evaluates one row at a time, left to right, and only what decides the answer.
type interpreter struct {
	*world
	row    int
	failed bool
}

func (in *interpreter) eval(e *expr.Expr) columnar.Value {
	switch e.Op {
	case expr.OpColumn:
		return in.values[e.ID-1][in.row]
	case expr.OpConst:
		return *e.Value
	case expr.OpAnd:
		return in.connect(e.Args, no, yes)
	case expr.OpOr:
		return in.connect(e.Args, yes, no)
	case expr.OpCase:
		args := e.Args
		for ; len(args) > 1; args = args[2:] {
			if isTrue(in.eval(args[0])) {
				return in.eval(args[1])
			}
		}
		return in.eval(args[0])
	case expr.OpCoalesce:
		for _, arg := range e.Args {
			if v := in.eval(arg); !v.Null {
				return v
			}
		}
		return columnar.NullValue(e.Type)
	}
	return in.apply(e, in.eval(e.Args[0]))
}

func (in *interpreter) connect(args []*expr.Expr, decisive, otherwise columnar.Value) columnar.Value {
	for _, arg := range args {
		switch in.eval(arg) {
		case decisive:
			return decisive
		case unknown:
			otherwise = unknown
		}
	}
	return otherwise
}

func (in *interpreter) apply(e *expr.Expr, a columnar.Value) columnar.Value {
	switch {
	case e.Relation() != 0:
		b := in.eval(e.Args[1])
		if (a.Null || b.Null) && e.Relation() != function.Same {
			return unknown
		}
		outcome := []function.Relation{function.Less, function.Equal, function.Greater}[columnartest.Compare(a, b)+1]
		return columnar.BoolValue(e.Relation()&outcome != 0)
	case e.IsNullTest():
		return columnar.BoolValue(a.Null)
	case a.Null:
		return columnar.NullValue(e.Type)
	case e.IsNot():
		return columnar.BoolValue(!isTrue(a))
	case e.Op == expr.OpIn:
		return columnar.BoolValue(slices.ContainsFunc(e.Set, func(v columnar.Value) bool { return v.Compare(a) == 0 }))
	}
	v, err := in.functions[e.Func].apply(a)
	in.failed = in.failed || err != nil
	return v
}

// interpret gives e's value for n rows, and whether any of them failed.
func (w *world) interpret(e *expr.Expr, from, n int) (values []columnar.Value, failed bool) {
	in := interpreter{world: w}
	for in.row = from; in.row < from+n; in.row++ {
		values = append(values, in.eval(e))
	}
	return values, in.failed
}
