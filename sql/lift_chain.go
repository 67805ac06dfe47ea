package sql

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/volleysql/volley/internal/sqlerr"
)

// A chain is the rest of a flat run of operands and operator markers, being associated.
type chain struct {
	lifter
	links []ast.ExprNode
}

func (l lifter) chain(run *ast.BinaryOperationExpr) (Expr, int) {
	links := flatten(run)
	left, first := l.operand(links[0])
	c := chain{l, links[1:]}
	expr := c.extend(left, testPrecedence)
	if op, _ := c.operator(); op != nil {
		fail(sqlerr.Syntax, op.Pos, "ESCAPE must follow the pattern of a LIKE")
	}
	return expr, first
}

// operator looks at the next link. It returns nil at the end.
func (c *chain) operator() (*operatorNote, []ast.ExprNode) {
	if len(c.links) == 0 {
		return nil, nil
	}
	note, args := c.note(c.links[0])
	return as[*operatorNote](note), args
}

// rightOperand takes an operand with all the operators that bind tighter than op.
func (c *chain) rightOperand(op *operatorNote) Expr {
	operand := c.expr(c.links[0])
	c.links = c.links[1:]
	return c.extend(operand, op.precedence+1)
}

// extend applies to left all the following operators that bind at least as tightly as lowest.
func (c *chain) extend(left Expr, lowest precedence) Expr {
	var previous *operatorNote
	for {
		op, args := c.operator()
		if op == nil || op.precedence < lowest {
			return left
		}
		if previous != nil && !previous.shape.isPostfix() &&
			op.precedence == previous.precedence && op.precedence <= matchPrecedence {
			fail(sqlerr.Syntax, op.Pos, "comparisons cannot be chained: join them with AND, or use brackets")
		}
		c.links = c.links[1:]
		if left = c.apply(op, left, args); op.negated {
			left = newCall("not", op.Place, left)
		}
		previous = op
	}
}

// apply builds op's node from its left operand, what it carried, and what it takes from the chain.
func (c *chain) apply(op *operatorNote, left Expr, carried []ast.ExprNode) Expr {
	switch op.shape {
	case nullTest:
		return newCall(op.name, op.Place, left)
	case truthTest:
		truth := &Literal{Place: op.Place, Kind: BoolLiteral, Text: op.name}
		return newCall("is not distinct from", op.Place, castTo("boolean", op.Place, left), truth)
	case inList:
		return &InList{Place: op.Place, Expr: left, List: c.exprs(carried)}
	case anyQuery, allQuery:
		subquery := &Subquery{Place: op.Place, Kind: AnySubquery, Left: left, Op: op.name, Query: c.subquery(only(carried))}
		if op.shape == allQuery {
			subquery.Kind = AllSubquery
		}
		return subquery
	case betweenShape:
		low := c.rightOperand(op)
		if !c.skip(andShape) {
			refuseNode(c.links)
		}
		return &Between{Place: op.Place, Expr: left, Low: low, High: c.rightOperand(op)}
	}
	call := newCall(op.name, op.Place, left, c.rightOperand(op))
	switch {
	case op.shape == foldedCase:
		call.Args = append(call.Args, &Literal{Place: op.Place, Kind: StringLiteral, Text: "i"})
	case op.shape == likeShape && c.skip(escapeShape):
		call.Args = append(call.Args, c.rightOperand(op))
	}
	return call
}

// skip passes the next link if it has the given shape.
func (c *chain) skip(shape shape) bool {
	op, _ := c.operator()
	if op == nil || op.shape != shape {
		return false
	}
	c.links = c.links[1:]
	return true
}
