package sql

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/volleysql/volley/internal/sqlerr"
)

func (l lifter) subquery(node ast.ExprNode) *Query {
	return l.query(as[*ast.SubqueryExpr](node).Query)
}

func (l lifter) query(node ast.Node) *Query {
	var query *Query
	switch n := node.(type) {
	case *ast.SelectStmt:
		query = l.clauses(n.With, n.OrderBy, n.Limit)
		query.Body, _ = l.body(n)
	case *ast.SetOprStmt:
		query = l.clauses(n.With, n.OrderBy, n.Limit)
		query.Body = l.setOperations(n.SelectList.Selects)
	default:
		refuseNode(node)
	}
	return mergeNested(query)
}

// mergeNested makes one query of (query) and the clauses after it, unless they repeat or
// precede one of its own.
func mergeNested(outer *Query) *Query {
	inner, ok := outer.Body.(*Query)
	if !ok || outer.With != nil || outer.OrderBy != nil {
		return outer
	}
	if outer.Limit == nil && outer.Offset == nil {
		return inner
	}
	if inner.Limit != nil || inner.Offset != nil || inner.With != nil {
		return outer
	}
	inner.Limit, inner.Offset = outer.Limit, outer.Offset
	return inner
}

// clauses lifts all of a query but its body.
func (l lifter) clauses(with *ast.WithClause, order *ast.OrderByClause, limit *ast.Limit) *Query {
	if order == nil || limit != nil {
		refuseNode(limit)
	}
	note, _ := l.note(order.Items[0].Expr)
	query := as[*Query](note)
	for _, item := range order.Items[1:] {
		note, args := l.note(item.Expr)
		switch count, ok := note.(*part); {
		case !ok:
			query.OrderBy = append(query.OrderBy, l.sortKey(item.Expr))
		case count.role == limitRole:
			query.Limit = l.expr(only(args))
		default:
			query.Offset = l.expr(only(args))
		}
	}
	if with != nil {
		for _, definition := range with.CTEs {
			cte := as[*cteNote](l.mark(definition.Name).note).cte
			cte.Query = l.subquery(definition.Query)
			query.With = append(query.With, cte)
		}
	}
	return query
}

var setOperators = map[ast.SetOprType]SetOperation{
	ast.Union: {Op: Union}, ast.UnionAll: {Op: Union, All: true},
	ast.Intersect: {Op: Intersect}, ast.IntersectAll: {Op: Intersect, All: true},
	ast.Except: {Op: Except}, ast.ExceptAll: {Op: Except, All: true},
}

// setOperations associates TiDB's flat list of operands. INTERSECT binds tightest.
func (l lifter) setOperations(operands []ast.Node) QueryBody {
	root, _ := l.body(as[*ast.SelectStmt](operands[0]))
	last := &root // the operand that an INTERSECT would take as its left
	for _, node := range operands[1:] {
		operand := as[*ast.SelectStmt](node)
		operation := setOperators[*operand.AfterSetOperator]
		var first int
		operation.Right, first = l.body(operand)
		if l.has(first-1, "all") || l.has(first-1, "distinct") {
			first--
		}
		operation.Place = l.placeOf(first - 1)
		if operation.Op == Intersect {
			operation.Left, *last = *last, &operation
		} else {
			operation.Left, root, last = root, &operation, &operation.Right
		}
	}
	return root
}

// body lifts a SELECT or VALUES without its query's clauses, and gives its first token.
func (l lifter) body(node *ast.SelectStmt) (QueryBody, int) {
	if node.Distinct || node.IsInBraces || node.LockInfo != nil || node.SelectIntoOpt != nil || node.TableHints != nil {
		refuseNode(node)
	}
	if node.Kind == ast.SelectStmtKindValues {
		mark, _ := l.carrier(only(node.Lists[0].Values))
		values := as[*Values](mark.note)
		values.Rows = make([][]Expr, len(node.Lists)-1)
		for i, row := range node.Lists[1:] {
			values.Rows[i] = l.exprs(row.Values)
		}
		return values, mark.first
	}
	mark, distinctOn := l.carrier(node.Fields.Fields[0].Expr)
	if block, ok := mark.note.(*Select); ok {
		block.DistinctOn = l.exprs(distinctOn)
		l.selectBlock(block, node)
		return block, mark.first
	}
	nested := l.query(as[*ast.TableSource](node.From.TableRefs.Left).Source)
	if nested.With == nil && nested.OrderBy == nil && nested.Limit == nil && nested.Offset == nil {
		return nested.Body, mark.first
	}
	return nested, mark.first
}

func (l lifter) selectBlock(block *Select, node *ast.SelectStmt) {
	block.Items = make([]SelectItem, len(node.Fields.Fields)-1)
	for i, field := range node.Fields.Fields[1:] {
		block.Items[i] = as[*itemNote](l.mark(field.AsName).note).item
		block.Items[i].Expr = l.expr(field.Expr)
	}
	block.From, block.Where = l.from(node), l.expr(node.Where)
	if node.GroupBy != nil {
		for _, item := range node.GroupBy.Items {
			block.GroupBy = append(block.GroupBy, l.groupItem(item.Expr))
		}
	}
	if node.Having != nil {
		block.Having = l.expr(node.Having.Expr)
	}
	for i := range node.WindowSpecs {
		spec := &node.WindowSpecs[i]
		if note, ok := l.mark(spec.Name).note.(*windowNote); ok {
			l.window(note.window.Window, spec)
			block.Windows = append(block.Windows, note.window)
		} else {
			block.Qualify = l.expr(only(spec.PartitionBy.Items).Expr)
		}
	}
}

func (l lifter) groupItem(node ast.ExprNode) GroupItem {
	note, args := l.note(node)
	item := *as[*GroupItem](note)
	if item.Kind == GroupExprs {
		item.Exprs = spreadRows(nil, l.exprs(args))
		return item
	}
	for _, arg := range args {
		inner := l.groupItem(arg)
		if item.Kind != GroupSets && inner.Kind != GroupExprs {
			fail(sqlerr.Syntax, inner.Pos, "ROLLUP and CUBE can hold only expressions")
		}
		item.Items = append(item.Items, inner)
	}
	return item
}

// spreadRows appends exprs to keys. To group by a row is to group by its items.
func spreadRows(keys, exprs []Expr) []Expr {
	for _, expr := range exprs {
		if row, ok := expr.(*Row); ok {
			keys = spreadRows(keys, row.Items)
		} else {
			keys = append(keys, expr)
		}
	}
	return keys
}
