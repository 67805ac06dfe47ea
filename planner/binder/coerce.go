package binder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

func (b *binder) literal(l *sql.Literal) (*expr.Expr, error) {
	switch l.Kind {
	case sql.NullLiteral:
		return expr.Null(columnar.TypeNull), nil
	case sql.BoolLiteral:
		return expr.Const(columnar.BoolValue(l.Text == "true")), nil
	case sql.StringLiteral:
		return b.untyped(columnar.TextValue(l.Text)), nil
	case sql.IntegerLiteral:
		if x, err := strconv.ParseInt(l.Text, 10, 64); err == nil {
			if x == int64(int32(x)) {
				return b.untyped(columnar.IntValue(columnar.TypeInteger, x)), nil
			}
			return b.untyped(columnar.IntValue(columnar.TypeBigInt, x)), nil
		}
		return b.parseNumber(l, columnar.TypeHugeInt)
	case sql.DecimalLiteral:
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(l.Text, "-"), ".")
		if digits := len(whole) + len(fraction); digits <= columnar.MaxPrecision {
			return b.parseNumber(l, columnar.Decimal(digits, len(fraction)))
		}
	}
	return b.parseNumber(l, columnar.TypeDouble)
}

func (b *binder) parseNumber(l *sql.Literal, t columnar.Type) (*expr.Expr, error) {
	e, err := b.cast(expr.Const(columnar.TextValue(l.Text)), t, l)
	if err != nil {
		return nil, err
	}
	value, err := expr.Evaluate(e)
	return expr.Const(value), err
}

// untyped is a constant that may take the type of what it meets.
func (b *binder) untyped(v columnar.Value) *expr.Expr {
	e := expr.Const(v)
	b.literals[e] = v.Type == columnar.TypeVarchar && !v.Null || v.Type.IsInteger() && !v.Null
	return e
}

func (b *binder) describe(exprs []*expr.Expr) []function.Arg {
	args := make([]function.Arg, len(exprs))
	for i, e := range exprs {
		args[i] = function.Arg{Type: e.Type, Const: e.Value, Literal: b.literals[e]}
	}
	return args
}

func (b *binder) cast(e *expr.Expr, to columnar.Type, at sql.Node) (*expr.Expr, error) {
	return b.convert(e, to, false, at)
}

func (b *binder) convert(e *expr.Expr, to columnar.Type, try bool, at sql.Node) (*expr.Expr, error) {
	switch {
	case e.IsNull():
		return expr.Null(to), nil
	case e.Type == to && b.literals[e]:
		return expr.Const(*e.Value), nil
	case e.Type == to:
		return e, nil
	}
	f, err := function.Cast(b.Env, e.Type, to, try)
	if err != nil {
		return nil, sqlerr.At(err, b.pos(at))
	}
	return expr.Fold(expr.Call(f, b.pos(at), e)), nil
}

func (b *binder) castAll(exprs []*expr.Expr, to columnar.Type, at sql.Node) ([]*expr.Expr, error) {
	return mapAll(exprs, func(e *expr.Expr) (*expr.Expr, error) { return b.cast(e, to, at) })
}

// castTo casts the first len(params) arguments to those types, and drops the rest.
func (b *binder) castTo(args []*expr.Expr, params []columnar.Type, at sql.Node) (cast []*expr.Expr, err error) {
	cast = make([]*expr.Expr, len(params))
	for i, t := range params {
		if cast[i], err = b.cast(args[i], t, at); err != nil {
			return nil, err
		}
	}
	return cast, nil
}

// unify casts expressions to the type that rule finds for them.
func (b *binder) unify(exprs []*expr.Expr, rule func(...function.Arg) (columnar.Type, bool), what string, at sql.Node) ([]*expr.Expr, error) {
	if t, ok := rule(b.describe(exprs)...); ok {
		return b.castAll(exprs, t, at)
	}
	var names []string
	for _, e := range exprs {
		if name := e.Type.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return nil, b.errorf(sqlerr.Invalid, at, "%s cannot mix %s; a cast may help", what, strings.Join(names, " and "))
}

// commonOrText is the rule for columns of several queries, where anything may become text.
func commonOrText(args ...function.Arg) (columnar.Type, bool) {
	if t, ok := function.Common(args...); ok {
		return t, true
	}
	return columnar.TypeVarchar, slices.ContainsFunc(args, func(a function.Arg) bool { return a.Type == columnar.TypeVarchar })
}

// call resolves a scalar function or operator and casts its arguments.
func (b *binder) call(name string, at sql.Node, args ...*expr.Expr) (*expr.Expr, error) {
	f, err := function.Resolve(b.Env, name, b.describe(args))
	if err != nil {
		return nil, sqlerr.At(err, b.pos(at))
	}
	b.inputs.noteCall(f)
	params := make([]columnar.Type, len(args))
	for i := range params {
		params[i] = f.Param(i)
	}
	if args, err = b.castTo(args, params, at); err != nil {
		return nil, err
	}
	return expr.Fold(expr.Call(f, b.pos(at), args...)), nil
}

// constant computes an expression that may refer to no column.
func (b *binder) constant(e sql.Expr, t columnar.Type, what string) (columnar.Value, error) {
	bound, err := b.standalone(e, what)
	if err == nil {
		bound, err = b.cast(bound, t, e)
	}
	if err != nil {
		return columnar.Value{}, err
	}
	return expr.Evaluate(bound)
}

// standalone binds an expression that may have neither columns nor subqueries.
func (b *binder) standalone(e sql.Expr, what string) (*expr.Expr, error) {
	k, scalars := b.newBlock(&scope{}, nil), len(b.plan.Scalars)
	bound, err := k.plain(e, what)
	switch {
	case err != nil:
		return nil, err
	case len(k.subqueries) > 0 || len(b.plan.Scalars) > scalars:
		return nil, b.unsupported(e, "a subquery in "+what)
	}
	return bound, nil
}
