package expr

import (
	"fmt"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/literal"
)

// String writes e much as SQL, for plans and messages.
func (e *Expr) String() string {
	switch e = e.Unlabel(); e.Op {
	case OpColumn:
		return e.Name
	case OpConst:
		return formatValue(*e.Value)
	case OpDeferred:
		return fmt.Sprintf("subquery%d", e.ID+1)
	case OpAnd:
		return joinConditions(e.Args, " AND ")
	case OpOr:
		return joinConditions(e.Args, " OR ")
	case OpCoalesce:
		return "coalesce(" + Join(e.Args, ", ") + ")"
	case OpCase:
		text := "CASE"
		for i := 0; i+1 < len(e.Args); i += 2 {
			text += fmt.Sprintf(" WHEN %s THEN %s", e.Args[i], e.Args[i+1])
		}
		return fmt.Sprintf("%s ELSE %s END", text, e.Args[len(e.Args)-1])
	case OpIn:
		const shown = 8
		var items []string
		for _, v := range e.Set[:min(len(e.Set), shown)] {
			items = append(items, formatValue(v))
		}
		if len(e.Set) > shown {
			items = append(items, fmt.Sprintf("and %d more", len(e.Set)-shown))
		}
		return operand(e.Args[0]) + " IN (" + strings.Join(items, ", ") + ")"
	}
	return e.formatCall()
}

func (e *Expr) formatCall() string {
	name := e.Func.Name
	switch {
	case e.IsNullTest():
		return operand(e.Args[0]) + " IS NULL"
	case e.IsNot():
		return "NOT " + operand(e.Args[0])
	case name == function.CastName || name == "try_"+function.CastName:
		return fmt.Sprintf("%s(%s AS %s)", name, e.Args[0], e.Type)
	case e.isInfix():
		return joinOperands(e.Args, " "+strings.ToUpper(name)+" ")
	}
	return name + "(" + Join(e.Args, ", ") + ")"
}

func (e *Expr) isInfix() bool {
	if e.Op != OpCall || len(e.Args) != 2 {
		return false
	}
	name := e.Func.Name
	return name[0] < 'a' || name[0] > 'z' || e.Relation() != 0 || strings.HasSuffix(name, "like")
}

func operand(e *Expr) string {
	if e = e.Unlabel(); e.Op == OpAnd || e.Op == OpOr || e.isInfix() {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func joinOperands(args []*Expr, operator string) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = operand(arg)
	}
	return strings.Join(parts, operator)
}

func joinConditions(args []*Expr, connective string) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = arg.String()
		if arg.Op == OpAnd || arg.Op == OpOr {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, connective)
}

// Join writes expressions with a separator between them.
func Join(exprs []*Expr, separator string) string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = e.String()
	}
	return strings.Join(parts, separator)
}

func formatValue(v columnar.Value) string {
	if v.Null || v.Type.IsNumeric() || v.Type == columnar.TypeBoolean {
		return literal.Format(v)
	}
	return "'" + strings.ReplaceAll(literal.Format(v), "'", "''") + "'"
}
