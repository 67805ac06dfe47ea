package sql

import "github.com/pingcap/tidb/pkg/parser/ast"

// from lifts the FROM clause of a SELECT.
func (l lifter) from(node ast.Node) TableExpr {
	return l.table(as[*ast.SelectStmt](node).From.TableRefs)
}

func (l lifter) table(node ast.ResultSetNode) TableExpr {
	if join, ok := node.(*ast.Join); ok {
		return l.join(join)
	}
	source := as[*ast.TableSource](node)
	if name, ok := source.Source.(*ast.TableName); ok {
		note := l.mark(name.Name).note
		if absent, ok := note.(*part); ok && absent.role == noTableRole {
			return nil
		}
		return as[TableExpr](note)
	}
	note := l.mark(source.AsName).note
	switch table := note.(type) {
	case *TableQuery:
		table.Query = l.query(source.Source)
	case *TableFunc:
		call := as[*Call](l.expr(only(as[*ast.SelectStmt](source.Source).Fields.Fields).Expr))
		table.Args, table.Named = call.Args, call.Named
	case *tableGroup:
		inner := l.from(source.Source)
		if table.alias.Name.Name != "" {
			rename(inner.aliasOf(), table.alias)
		}
		return inner
	}
	return as[TableExpr](note)
}

// rename puts an outer alias over an inner one, whose further column names stay.
func rename(inner *Alias, outer Alias) {
	if len(inner.Columns) > len(outer.Columns) {
		outer.Columns = append(outer.Columns, inner.Columns[len(outer.Columns):]...)
	}
	*inner = outer
}

func (l lifter) join(node *ast.Join) TableExpr {
	if node.NaturalJoin || node.StraightJoin || node.Using != nil {
		refuseNode(node)
	}
	left := l.table(node.Left)
	if node.Right == nil {
		return left
	}
	right := l.table(node.Right)
	if node.On == nil { // a comma
		return &Join{Place: Place{right.Position()}, Kind: CrossJoin, Left: left, Right: right}
	}
	note, condition := l.note(node.On.Expr)
	join := as[*Join](note)
	join.Left, join.Right = left, right
	if len(condition) > 0 {
		join.On = l.expr(only(condition))
	}
	return join
}
