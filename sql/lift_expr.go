package sql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/volleysql/volley/internal/sqlerr"
)

// expr lifts an expression. An absent one stays absent.
func (l lifter) expr(node ast.ExprNode) Expr {
	if node == nil {
		return nil
	}
	expr, _ := l.operand(node)
	return expr
}

func (l lifter) exprs(nodes []ast.ExprNode) []Expr {
	exprs := slices.Grow([]Expr(nil), len(nodes))
	for _, node := range nodes {
		exprs = append(exprs, l.expr(node))
	}
	return exprs
}

// operand lifts an expression and gives the index of its first token. That places the operators
// that passed through TiDB without a marker: each stands just before its last operand.
func (l lifter) operand(node ast.ExprNode) (expr Expr, first int) {
	if mark, args := l.carrier(node); mark != nil {
		expr = l.complete(mark.note, args)
		for _, cast := range mark.casts {
			cast.Expr, expr = expr, cast
		}
		return expr, mark.first
	}
	switch n := node.(type) {
	case *ast.UnaryOperationExpr:
		expr, first = l.operand(n.V)
		return l.prefixed(first-1, expr), first - 1
	case *ast.FuncCallExpr: // the || that carries AT TIME ZONE
		expr, first = l.operand(n.Args[0])
		zone, zoneFirst := l.operand(only(n.Args[1:]))
		return newCall("timezone", l.placeOf(zoneFirst-3), zone, expr), first
	}
	n := as[*ast.BinaryOperationExpr](node)
	switch n.Op {
	case opcode.LogicAnd, opcode.LogicOr:
		return l.logic(n)
	case opcode.Or:
		return l.chain(n)
	}
	expr, first = l.operand(n.L)
	right, rightFirst := l.operand(n.R)
	op, ok := arithmetic[l.token(rightFirst-1).key()]
	if !ok {
		refuseNode(n)
	}
	return newCall(op.name, l.placeOf(rightFirst-1), expr, right), first
}

func newCall(name string, place Place, args ...Expr) *Call {
	return &Call{Place: place, Name: name, Args: args}
}

func castTo(typ string, place Place, expr Expr) *Cast {
	return &Cast{Place: place, Expr: expr, Type: TypeName{Place: place, Name: typ}}
}

// prefixed applies the operator at the token op. A minus becomes part of a number, so that the
// lowest integer of a type is a literal of that type.
func (l lifter) prefixed(op int, operand Expr) Expr {
	name := l.token(op).key()
	number, ok := operand.(*Literal)
	if !ok || name != "-" || number.Kind < IntegerLiteral || number.Kind > FloatLiteral {
		return newCall(name, l.placeOf(op), operand)
	}
	text, wasNegative := strings.CutPrefix(number.Text, "-")
	if !wasNegative {
		text = "-" + text
	}
	return &Literal{Place: l.placeOf(op), Kind: number.Kind, Text: text}
}

// flatten lists the operands of a run of one left-associative operator, without recursion.
func flatten(run *ast.BinaryOperationExpr) []ast.ExprNode {
	operands := make([]ast.ExprNode, 0, 3)
	for {
		operands = append(operands, run.R)
		left, ok := run.L.(*ast.BinaryOperationExpr)
		if !ok || left.Op != run.Op {
			operands = append(operands, run.L)
			slices.Reverse(operands)
			return operands
		}
		run = left
	}
}

func (l lifter) logic(run *ast.BinaryOperationExpr) (expr Expr, first int) {
	logic := &Logic{Or: run.Op == opcode.LogicOr}
	for i, node := range flatten(run) {
		arg, argFirst := l.operand(node)
		switch i {
		case 0:
			first = argFirst
		case 1:
			logic.Place = l.placeOf(argFirst - 1)
		}
		if inner, ok := arg.(*Logic); ok && inner.Or == logic.Or {
			logic.Args = append(logic.Args, inner.Args...)
		} else {
			logic.Args = append(logic.Args, arg)
		}
	}
	return logic, first
}

// complete builds an expression from a note and the arguments that it carried.
func (l lifter) complete(note Node, args []ast.ExprNode) Expr {
	switch n := note.(type) {
	case *part:
		return l.expr(only(args))
	case *intervalNote:
		return n.apply(l.expr(only(args)))
	case swappedCall:
		n.Args = l.exprs(args)
		slices.Reverse(n.Args)
		return n.Call
	case *Call:
		l.arguments(n, args)
	case *Cast:
		if n.Expr == nil {
			n.Expr = l.expr(only(args))
		}
	case *Row:
		n.Items = l.exprs(args)
	case *Subquery:
		n.Query = l.subquery(only(args))
	case *Case:
		l.caseArms(n, as[*ast.CaseExpr](only(args)))
	case *Star:
		for i, arg := range args {
			n.Replace[i].Expr = l.expr(arg)
		}
	}
	return as[Expr](note)
}

func (n *intervalNote) apply(amount Expr) Expr {
	if n.unit.function == "" {
		return castTo("interval", n.Place, amount)
	}
	amount = castTo("double", n.Place, amount)
	if n.unit.whole != "" {
		amount = castTo(n.unit.whole, n.Place, newCall("trunc", n.Place, amount))
	}
	return newCall(n.unit.function, n.Place, amount)
}

func (l lifter) caseArms(result *Case, node *ast.CaseExpr) {
	result.Operand, result.Else = l.expr(node.Value), l.expr(node.ElseClause)
	for _, arm := range node.WhenClauses {
		result.Whens = append(result.Whens, When{l.expr(arm.Expr), l.expr(arm.Result)})
	}
}

// arguments sorts what a call carried into its arguments and its clauses.
func (l lifter) arguments(call *Call, args []ast.ExprNode) {
	for _, arg := range args {
		note, inner := l.note(arg)
		switch n := note.(type) {
		case *namedArg:
			call.Named = append(call.Named, NamedArg{n.Ident, l.expr(only(inner))})
			continue
		case *sortKey:
			call.OrderBy = append(call.OrderBy, l.sortKey(arg))
			continue
		case *part:
			if n.role == filterRole {
				call.Filter = l.expr(only(inner))
				continue
			}
		}
		if over, ok := arg.(*ast.WindowFuncExpr); ok {
			note, _ = l.note(only(over.Args))
			call.Over = l.window(as[*Window](note), &over.Spec)
			continue
		}
		expr, first := l.operand(arg)
		if call.Named != nil {
			l.failAt(first, sqlerr.Syntax, "an argument without a name cannot follow a named one")
		}
		call.Args = append(call.Args, expr)
	}
}

func (l lifter) sortKey(node ast.ExprNode) OrderItem {
	note, args := l.note(node)
	item := as[*sortKey](note).item
	if len(args) > 0 {
		item.Expr = l.expr(only(args))
	}
	return item
}

var liftedFrameUnits = map[ast.FrameType]FrameUnit{ast.Rows: RowsFrame, ast.Ranges: RangeFrame, ast.Groups: GroupsFrame}

func (l lifter) window(window *Window, spec *ast.WindowSpec) *Window {
	if spec.PartitionBy != nil {
		for _, item := range spec.PartitionBy.Items {
			window.PartitionBy = append(window.PartitionBy, l.expr(item.Expr))
		}
	}
	if spec.OrderBy != nil {
		for _, item := range spec.OrderBy.Items {
			window.OrderBy = append(window.OrderBy, l.sortKey(item.Expr))
		}
	}
	if spec.Frame != nil {
		start, end := l.frameBound(&spec.Frame.Extent.Start), l.frameBound(&spec.Frame.Extent.End)
		if start.Kind > end.Kind || start.Kind == UnboundedFollowing || end.Kind == UnboundedPreceding {
			fail(sqlerr.Syntax, window.Pos, "this window's frame starts after it ends")
		}
		window.Frame = &Frame{Unit: liftedFrameUnits[spec.Frame.Type], Start: start, End: end}
	}
	return window
}

func (l lifter) frameBound(bound *ast.FrameBound) FrameBound {
	switch {
	case bound.Type == ast.CurrentRow:
		return FrameBound{Kind: CurrentRow}
	case bound.Type == ast.Preceding && bound.UnBounded:
		return FrameBound{Kind: UnboundedPreceding}
	case bound.UnBounded:
		return FrameBound{Kind: UnboundedFollowing}
	case bound.Type == ast.Preceding:
		return FrameBound{Kind: Preceding, Offset: l.expr(bound.Expr)}
	}
	return FrameBound{Kind: Following, Offset: l.expr(bound.Expr)}
}
