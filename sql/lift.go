package sql

import (
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/volleysql/volley/internal/sqlerr"
)

// A lifter turns TiDB's tree of the lowered text into Volley's, by completing the notes of its
// markers. It knows only the nodes and flags that lowering asks for, and refuses all others.
type lifter struct {
	*cursor
	marks []mark
}

// refuseNode fails on a part of TiDB's tree that lowering cannot have meant.
func refuseNode(node any) {
	fail(sqlerr.Internal, sqlerr.NoPos, "internal error: the parser made an unexpected %T", node)
}

// as asserts the type of one of TiDB's nodes, or of a note.
func as[T any](node any) T {
	typed, ok := node.(T)
	if !ok {
		refuseNode(node)
	}
	return typed
}

// only asserts that there is exactly one node.
func only[T any](nodes []T) T {
	if len(nodes) != 1 {
		refuseNode(nodes)
	}
	return nodes[0]
}

// mark finds what a marker stands for.
func (l lifter) mark(marker ast.CIStr) *mark {
	digits, ok := strings.CutPrefix(marker.O, "m")
	index, err := strconv.Atoi(digits)
	if !ok || err != nil || index >= len(l.marks) {
		refuseNode(marker)
	}
	return &l.marks[index]
}

// carrier takes a marker apart into its mark and its arguments. The mark is nil for other nodes.
func (l lifter) carrier(node ast.ExprNode) (*mark, []ast.ExprNode) {
	switch n := node.(type) {
	case *ast.ColumnNameExpr:
		if n.Name.Table.O == "" {
			return l.mark(n.Name.Name), nil
		}
	case *ast.FuncCallExpr:
		if n.FnName.L != ast.Concat && n.Schema.O == "" {
			return l.mark(n.FnName), n.Args
		}
	}
	return nil, nil
}

// note is carrier for callers that need only the note, which is nil for other nodes.
func (l lifter) note(node ast.ExprNode) (Node, []ast.ExprNode) {
	if mark, args := l.carrier(node); mark != nil {
		return mark.note, args
	}
	return nil, nil
}
