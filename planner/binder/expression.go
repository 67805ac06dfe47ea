package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/window"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// expr binds an expression. Its aggregates, windows and subqueries stand as columns, which
// the block defines when it assembles its plan.
func (k *block) expr(e sql.Expr) (*expr.Expr, error) {
	if key := k.writtenKey(e); key != nil {
		return key, nil
	}
	bound, err := k.dispatch(e)
	if err == nil && bound.Size() > maxExpressionSize {
		return nil, k.errorf(sqlerr.Limit, e, "the expression expands to more than %d terms", maxExpressionSize)
	}
	return bound, err
}

func (k *block) exprs(list []sql.Expr) ([]*expr.Expr, error) { return mapAll(list, k.expr) }

func (k *block) dispatch(e sql.Expr) (*expr.Expr, error) {
	switch e := e.(type) {
	case *sql.ColumnRef:
		bound, err := k.column(e, k.scope)
		if err == nil && k.named != nil {
			*k.named = k.named.Union(k.reach(bound))
		}
		return bound, err
	case *sql.Literal:
		return k.literal(e)
	case *sql.Param:
		if len(k.views) > 0 || e.Index > len(k.Args) {
			return nil, k.errorf(sqlerr.Invalid, e, "parameter %d has no value", e.Index)
		}
		return k.untyped(k.Args[e.Index-1]), nil
	case *sql.Call:
		return k.callExpr(e)
	case *sql.Logic:
		args, err := mapAll(e.Args, k.condition)
		if err != nil {
			return nil, err
		}
		if e.Or {
			return expr.Fold(expr.Or(args...)), nil
		}
		return expr.Fold(expr.And(args...)), nil
	case *sql.Case:
		return k.caseExpr(e)
	case *sql.Cast:
		return k.castExpr(e)
	case *sql.Between:
		return k.between(e)
	case *sql.InList:
		return k.inList(e)
	case *sql.Subquery:
		return k.subqueryOnce(e)
	case *sql.Row:
		return nil, k.unsupported(e, "a row value outside a comparison or IN")
	case *sql.Default:
		return nil, k.errorf(sqlerr.Invalid, e, "DEFAULT is not allowed here")
	}
	return nil, k.unsupported(e, "* within an expression")
}

func (k *block) condition(e sql.Expr) (*expr.Expr, error) {
	bound, err := k.expr(e)
	if err != nil {
		return nil, err
	}
	return k.cast(bound, columnar.TypeBoolean, e)
}

func (k *block) castExpr(e *sql.Cast) (*expr.Expr, error) {
	arg, err := k.expr(e.Expr)
	if err != nil {
		return nil, err
	}
	t, err := function.ParseType(e.Type.Name, e.Type.Modifiers)
	if err != nil {
		return nil, sqlerr.At(err, k.pos(e.Type))
	}
	return k.convert(arg, t, e.Try, e)
}

func (k *block) between(e *sql.Between) (*expr.Expr, error) {
	args, err := k.exprs([]sql.Expr{e.Expr, e.Low, e.High})
	if err == nil {
		args, err = k.unify(args, function.Comparable, "BETWEEN", e)
	}
	if err != nil {
		return nil, err
	}
	above := expr.Fold(expr.Compare(function.GreaterOrEqual, args[0], args[1]))
	return expr.Fold(expr.And(above, expr.Fold(expr.Compare(function.LessOrEqual, args[0], args[2])))), nil
}

func (k *block) caseExpr(e *sql.Case) (*expr.Expr, error) {
	var operand *expr.Expr
	var err error
	if e.Operand != nil {
		if operand, err = k.expr(e.Operand); err != nil {
			return nil, err
		}
	}
	var results []sql.Expr
	conditions, err := mapAll(e.Whens, func(w sql.When) (*expr.Expr, error) {
		results = append(results, w.Then)
		if operand == nil {
			return k.condition(w.When)
		}
		value, err := k.expr(w.When)
		if err != nil {
			return nil, err
		}
		return k.call("=", w.When, operand, value)
	})
	if err != nil {
		return nil, err
	}
	results = append(results, e.Else)
	if e.Else == nil {
		results[len(results)-1] = &sql.Literal{Place: e.Place, Kind: sql.NullLiteral}
	}
	values, err := k.exprs(results)
	if err != nil {
		return nil, err
	}
	return k.choose(conditions, values, e)
}

// choose is the CASE with a value for each condition and one more.
func (b *binder) choose(conditions, values []*expr.Expr, at sql.Node) (*expr.Expr, error) {
	values, err := b.unify(values, function.Common, "CASE", at)
	if err != nil {
		return nil, err
	}
	var args []*expr.Expr
	for i, c := range conditions {
		args = append(args, c, values[i])
	}
	return expr.Fold(expr.Case(append(args, values[len(conditions)])...)), nil
}

func (k *block) inList(e *sql.InList) (*expr.Expr, error) {
	if _, ok := e.Expr.(*sql.Row); ok {
		matches, err := mapAll(e.List, func(item sql.Expr) (*expr.Expr, error) { return k.compareRows("=", e.Expr, item, e) })
		if err != nil {
			return nil, err
		}
		return expr.Or(matches...), nil
	}
	args, err := k.exprs(append([]sql.Expr{e.Expr}, e.List...))
	if err == nil {
		args, err = k.unify(args, function.Comparable, "IN", e)
	}
	if err != nil {
		return nil, err
	}
	if len(e.List) == 0 {
		return expr.Fold(expr.Case(expr.Fold(expr.IsNull(args[0])), expr.Null(columnar.TypeBoolean), expr.False)), nil
	}
	var set []columnar.Value
	var matches []*expr.Expr
	for _, item := range args[1:] {
		if item.Op == expr.OpConst && !item.IsNull() && len(args) > 2 {
			set = append(set, *item.Value)
		} else {
			matches = append(matches, expr.Fold(expr.Compare(function.Equal, args[0], item)))
		}
	}
	if len(set) > 0 {
		matches = slices.Insert(matches, 0, expr.Fold(expr.In(args[0], set)))
	}
	return expr.Fold(expr.Or(matches...)), nil
}

// items is the members of a row value, or e alone.
func items(e sql.Expr) []sql.Expr {
	if row, ok := e.(*sql.Row); ok {
		return row.Items
	}
	return []sql.Expr{e}
}

func (k *block) compareRows(op string, left, right sql.Expr, at sql.Node) (*expr.Expr, error) {
	a, err := k.exprs(items(left))
	if err != nil {
		return nil, err
	}
	b, err := k.exprs(items(right))
	if err != nil {
		return nil, err
	}
	return k.compareLists(op, a, b, at)
}

// compareLists compares two rows as standard SQL does: member by member, from the left.
func (b *binder) compareLists(op string, left, right []*expr.Expr, at sql.Node) (*expr.Expr, error) {
	if len(left) != len(right) {
		return nil, b.errorf(sqlerr.Invalid, at, "cannot compare %d values with %d", len(left), len(right))
	}
	var result *expr.Expr
	for i := len(left) - 1; i >= 0; i-- {
		c, err := b.call(op, at, left[i], right[i])
		switch {
		case err != nil:
			return nil, err
		case result == nil:
			result = c
		case op == "<>":
			result = expr.Or(c, result)
		case op[0] != '<' && op[0] != '>':
			result = expr.And(c, result)
		default:
			// The members compare with op, so they do with these too.
			strict, _ := b.call(op[:1], at, left[i], right[i])
			equal, _ := b.call("=", at, left[i], right[i])
			result = expr.Or(strict, expr.And(equal, result))
		}
	}
	return result, nil
}

var comparisonNames = []string{"=", "<>", "<", "<=", ">", ">=", "is not distinct from"}

// specialForms are called like functions but choose which of their arguments to compute.
var specialForms = []string{"coalesce", "ifnull", "nullif", "if", "nvl", "iff"}

// absentFunctions are well known elsewhere, and need lists or other things that Volley lacks.
var absentFunctions = []string{
	"list", "array_agg", "list_value", "unnest", "string_split", "str_split", "split", "string_to_array", "regexp_split_to_array",
	"regexp_extract_all", "generate_series", "range", "struct_pack", "map", "histogram", "json_extract", "to_json",
	"md5_number", "try", "current_setting", "current_schema", "current_time", "nextval",
}

func (k *block) callExpr(c *sql.Call) (*expr.Expr, error) {
	switch {
	case len(c.Named) > 0:
		return nil, k.unsupported(c.Named[0].Name, "a named argument of "+c.Name)
	case c.Name == "grouping" || c.Name == "grouping_id":
		return k.groupingCall(c)
	case c.Over != nil && (window.Exists(c.Name) || aggregate.Exists(c.Name)):
		return k.windowCall(c)
	case aggregate.Exists(c.Name) || c.WithinGroup:
		return k.aggregateCall(c)
	case window.Exists(c.Name):
		return nil, k.errorf(sqlerr.Invalid, c, "%s needs an OVER clause", c.Name)
	case !function.Exists(c.Name) && slices.Contains(absentFunctions, c.Name):
		return nil, k.unsupported(c, "the function "+c.Name)
	case !function.Exists(c.Name) && !slices.Contains(specialForms, c.Name):
		known := slices.Concat(function.Names(), aggregate.Names(), specialForms)
		for _, f := range window.Functions() {
			known = append(known, f.Name)
		}
		return nil, k.errorf(sqlerr.Name, c, "no function %q%s", c.Name, sqlerr.Suggest(c.Name, known))
	case c.Star || c.Distinct || c.OrderBy != nil || c.Filter != nil || c.Over != nil:
		return nil, k.errorf(sqlerr.Invalid, c, "%s is not an aggregate, so it takes no *, DISTINCT, ORDER BY, FILTER or OVER", c.Name)
	case slices.Contains(comparisonNames, c.Name) && len(c.Args) == 2:
		return k.compareRows(c.Name, c.Args[0], c.Args[1], c)
	}
	args, err := k.exprs(c.Args)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(specialForms, c.Name):
		return k.specialForm(c, args)
	}
	return k.call(c.Name, c, args...)
}

func (b *binder) specialForm(c *sql.Call, args []*expr.Expr) (*expr.Expr, error) {
	switch {
	case c.Name == "coalesce" && len(args) > 0, (c.Name == "ifnull" || c.Name == "nvl") && len(args) == 2:
		args, err := b.unify(args, function.Common, c.Name, c)
		if err != nil {
			return nil, err
		}
		return expr.Fold(expr.Coalesce(args...)), nil
	case c.Name == "nullif" && len(args) == 2:
		equal, err := b.call("=", c, args...)
		if err != nil {
			return nil, err
		}
		return b.choose([]*expr.Expr{equal}, []*expr.Expr{expr.Null(columnar.TypeNull), args[0]}, c)
	case (c.Name == "if" || c.Name == "iff") && len(args) == 3:
		condition, err := b.cast(args[0], columnar.TypeBoolean, c)
		if err != nil {
			return nil, err
		}
		return b.choose([]*expr.Expr{condition}, args[1:], c)
	}
	return nil, b.errorf(sqlerr.Invalid, c, "%s does not take %d arguments", c.Name, len(args))
}
