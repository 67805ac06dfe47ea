package binder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// block is the state of one SELECT, or of any other place that has expressions.
type block struct {
	*binder
	scope *scope
	items []*item

	subqueries    []*pendingSubquery
	selected      []spelling // the subqueries of the select list
	grouping      grouping
	windows       []*logical.Window // without inputs
	windowResults expr.ColumnSet
	named         *expr.ColumnSet // collects the columns that an aggregate's arguments name themselves
	namedWindows  []sql.NamedWindow

	// afterGrouping is set in clauses where an alias hides a column that is not a key.
	afterGrouping bool
}

// item is one column of a select list. It is bound when first needed, since any clause may
// name it by its alias.
type item struct {
	name    string
	aliased bool
	source  sql.Expr // nil for a column that a star stands for
	at      sql.Node
	bound   *expr.Expr
	binding bool
}

func (b *binder) newBlock(parent *scope, columns []scopeColumn) *block {
	k := &block{binder: b}
	k.scope = &scope{parent: parent, columns: columns, block: k}
	return k
}

func (k *block) alias(name string) *item {
	for _, it := range slices.Backward(k.items) {
		if it.aliased && !it.binding && strings.EqualFold(it.name, name) {
			return it
		}
	}
	return nil
}

func (k *block) prefersAlias(col *expr.Expr) bool {
	return k.afterGrouping && (col == nil || !slices.ContainsFunc(k.grouping.keys, col.Equal))
}

func (k *block) bindItem(it *item) (_ *expr.Expr, err error) {
	if it.bound == nil {
		was := k.afterGrouping
		it.binding, k.afterGrouping = true, false
		it.bound, err = k.expr(it.source)
		it.binding, k.afterGrouping = false, was
	}
	return it.bound, err
}

// plain binds an expression for a clause that comes before grouping.
func (k *block) plain(e sql.Expr, clause string) (*expr.Expr, error) {
	bound, err := k.expr(e)
	if err != nil {
		return nil, err
	}
	return bound, k.forbidAggregates(clause, bound)
}

func (k *block) plainCondition(e sql.Expr, clause string) (*expr.Expr, error) {
	bound, err := k.plain(e, clause)
	if err != nil {
		return nil, err
	}
	return k.cast(bound, columnar.TypeBoolean, e)
}

// forbidAggregates fails if the expressions have an aggregate or a window function.
func (k *block) forbidAggregates(clause string, exprs ...*expr.Expr) error {
	if err := k.forbid(k.grouping.results, "an aggregate", clause, exprs); err != nil {
		return err
	}
	return k.forbidWindows(clause, exprs...)
}

func (k *block) forbidWindows(clause string, exprs ...*expr.Expr) error {
	return k.forbid(k.windowResults, "a window function", clause, exprs)
}

func (k *block) forbid(results expr.ColumnSet, what, clause string, exprs []*expr.Expr) error {
	if len(results) == 0 {
		return nil
	}
	for id := range k.reach(exprs...).All() {
		if results.Has(id) {
			return k.errorf(sqlerr.Invalid, k.callPlaces[id], "%s is not allowed in %s", what, clause)
		}
	}
	return nil
}

// clauses are a SELECT's bound expressions from grouping on.
type clauses struct {
	outputs         []*expr.Expr
	having, qualify *expr.Expr // TRUE when absent
	distinctOn      []*expr.Expr
	order           []logical.SortKey
}

func (b *binder) selectBlock(s *sql.Select, orderBy []sql.OrderItem, parent *scope) (relation, error) {
	from := table{node: logical.OneRow()}
	var err error
	if s.From != nil {
		if from, err = b.table(s.From, parent); err != nil {
			return relation{}, err
		}
	}
	k, node := b.newBlock(parent, from.columns), from.node
	k.namedWindows, k.grouping.inputs = s.Windows, logical.Outputs(node)
	if err := k.listItems(s); err != nil {
		return relation{}, err
	}
	if s.Where != nil {
		where, err := k.plainCondition(s.Where, "WHERE")
		if err != nil {
			return relation{}, err
		}
		node = k.filter(node, where)
	}
	c, err := k.bindClauses(s, orderBy)
	if err != nil {
		return relation{}, err
	}
	if k.grouping.sets != nil || k.grouping.results.Len() > 0 || s.Having != nil {
		if node, err = k.group(node, &c, s); err != nil {
			return relation{}, err
		}
	}
	r := relation{Relation: k.assemble(node, c, s.Distinct)}
	for _, it := range k.items {
		r.names = append(r.names, it.name)
	}
	return r, nil
}

func (k *block) bindClauses(s *sql.Select, orderBy []sql.OrderItem) (c clauses, err error) {
	c.having, c.qualify = expr.True, expr.True
	if c.outputs, err = mapAll(k.items, k.bindItem); err != nil {
		return c, err
	}
	if s.Distinct {
		if err := k.checkReadable(c.outputs...); err != nil {
			return c, err
		}
	}
	if err := k.bindGroupBy(s); err != nil {
		return c, err
	}
	k.afterGrouping = k.grouping.sets != nil || k.grouping.results.Len() > 0 || s.Having != nil
	if s.Having != nil {
		if c.having, err = k.condition(s.Having); err == nil {
			err = k.forbidWindows("HAVING", c.having)
		}
		if err != nil {
			return c, err
		}
	}
	if s.Qualify != nil {
		if c.qualify, err = k.condition(s.Qualify); err != nil {
			return c, err
		}
		if len(k.windows) == 0 {
			return c, k.errorf(sqlerr.Invalid, s.Qualify, "QUALIFY needs a window function; use WHERE or HAVING")
		}
	}
	if c.distinctOn, err = mapAll(s.DistinctOn, k.outputOrExpr); err != nil {
		return c, err
	}
	c.order, err = k.orderBy(orderBy)
	return c, err
}

// assemble stacks the steps that follow grouping.
func (k *block) assemble(node logical.Node, c clauses, distinct bool) logical.Relation {
	if c.having != expr.True {
		node = k.filter(node, c.having)
	}
	for _, w := range k.windows {
		node = logical.WithInputs(w, k.attach(node, logical.Exprs(w)...))
	}
	if c.qualify != expr.True {
		node = k.filter(node, c.qualify)
	}
	all := slices.Concat(c.outputs, c.distinctOn)
	for _, key := range c.order {
		all = append(all, key.Expr)
	}
	r := k.project(node, all)
	outputs, on, sortCols := len(c.outputs), len(c.outputs)+len(c.distinctOn), r.Cols[len(c.outputs)+len(c.distinctOn):]
	sortKeys := func(cols []*expr.Expr) []logical.SortKey {
		keys := slices.Clone(c.order)
		for i := range keys {
			keys[i].Expr = cols[i]
		}
		return keys
	}
	switch {
	case on > outputs:
		r.Node = k.firstOfEach(r.Node, r.Cols[outputs:on], sortKeys(sortCols))
	case distinct && expr.ColumnsOf(sortCols...).Within(expr.ColumnsOf(r.Cols[:outputs]...)):
		unique := k.plan.Distinct(logical.Relation{Node: r.Node, Cols: r.Cols[:outputs]})
		r = logical.Relation{Node: unique.Node, Cols: logical.Substituting(logical.Binding(r.Cols[:outputs], unique.Cols)).All(r.Cols)}
	case distinct:
		r.Node = k.firstOfEach(r.Node, r.Cols[:outputs], sortKeys(sortCols))
	}
	if len(c.order) > 0 {
		r.Node = &logical.Sort{Input: r.Node, Keys: sortKeys(r.Cols[on:])}
	}
	return logical.Relation{Node: r.Node, Cols: r.Cols[:outputs]}
}

func (b *binder) firstOfEach(input logical.Node, partition []*expr.Expr, order []logical.SortKey) logical.Node {
	numbered, number := b.plan.NumberRows(input, partition, order)
	return logical.Where(numbered, expr.Compare(function.Equal, number, logical.BigInt(1)))
}

func (k *block) orderBy(items []sql.OrderItem) ([]logical.SortKey, error) {
	if len(items) == 1 && items[0].Expr == nil {
		return mapAll(k.items, func(it *item) (logical.SortKey, error) { return sortKey(it.bound, items[0]), k.checkReadable(it.bound) })
	}
	return mapAll(items, func(o sql.OrderItem) (logical.SortKey, error) {
		e, err := k.outputOrExpr(o.Expr)
		return sortKey(e, o), err
	})
}

func sortKey(e *expr.Expr, o sql.OrderItem) logical.SortKey {
	return logical.SortKey{Expr: e, Descending: o.Desc, NullsFirst: o.Nulls == sql.NullsFirst}
}

// outputOrExpr binds a key of ORDER BY or DISTINCT ON, where a bare name is first an
// output's, and so is an expression that the select list has.
func (k *block) outputOrExpr(e sql.Expr) (*expr.Expr, error) {
	if ref, ok := e.(*sql.ColumnRef); ok && len(ref.Parts) == 1 {
		it := k.alias(ref.Parts[0])
		if at := slices.IndexFunc(k.items, func(it *item) bool { return strings.EqualFold(it.name, ref.Parts[0]) }); it == nil && at >= 0 {
			it = k.items[at]
		}
		if it != nil {
			return it.bound, k.checkReadable(it.bound)
		}
	}
	if _, isLiteral := e.(*sql.Literal); !isLiteral {
		if at := slices.IndexFunc(k.items, func(it *item) bool { return sql.Alike(it.source, e) }); at >= 0 {
			return k.items[at].bound, nil
		}
	}
	return k.positionOrExpr(e)
}

// positionOrExpr binds a key, where an integer is the position of a select item.
func (k *block) positionOrExpr(e sql.Expr) (*expr.Expr, error) {
	l, ok := e.(*sql.Literal)
	if !ok || l.Kind != sql.IntegerLiteral {
		return k.expr(e)
	}
	n, err := strconv.Atoi(l.Text)
	if err != nil || n < 1 || n > len(k.items) {
		return nil, k.errorf(sqlerr.Invalid, e, "position %s is not in the select list, which has columns 1 to %d", l.Text, len(k.items))
	}
	return k.items[n-1].bound, k.checkReadable(k.items[n-1].bound)
}
