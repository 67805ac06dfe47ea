package binder

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// cte is a named query. It is bound when it is first read.
type cte struct {
	sql.CTE
	scope     *scope // in which it was defined
	recursive bool
	names     []string
	read      func() logical.Relation
}

// with returns the scope that has a query's CTEs. Each sees those before it.
func (b *binder) with(q *sql.Query, s *scope) (*scope, error) {
	seen := map[string]bool{}
	for _, def := range q.With {
		if seen[strings.ToLower(def.Name.Name)] {
			return nil, b.errorf(sqlerr.Name, def.Name, "WITH defines %q twice", def.Name.Name)
		}
		seen[strings.ToLower(def.Name.Name)] = true
		s = &scope{parent: s, cte: &cte{CTE: def, scope: s, recursive: q.Recursive}}
	}
	return s, nil
}

func (s *scope) findCTE(name string) *cte {
	for ; s != nil; s = s.parent {
		if s.cte != nil && strings.EqualFold(s.cte.Name.Name, name) {
			return s.cte
		}
	}
	return nil
}

func (b *binder) readCTE(c *cte) (relation, error) {
	if c.read != nil {
		return relation{c.read(), c.names}, nil
	}
	if b.cteDepth++; b.cteDepth > sql.MaxDepth {
		return relation{}, b.errorf(sqlerr.Limit, c.Name, "CTEs read one another more than %d deep", sql.MaxDepth)
	}
	r, err := b.defineCTE(c)
	b.cteDepth--
	if err != nil {
		return r, err
	}
	c.names, c.read = r.names, b.plan.Share(c.Name.Name, r.Relation)
	if c.Hint == sql.NotMaterialized || c.Hint != sql.Materialized && isCheap(r.Node) {
		c.read = func() logical.Relation { return b.plan.Clone(r.Relation) }
	}
	read := c.read
	c.read = func() logical.Relation {
		reader := read()
		for i, col := range r.Cols {
			if err := b.checkReadable(col); err != nil {
				b.unreadable[reader.Cols[i].ID] = err
			}
		}
		return reader
	}
	return b.readCTE(c)
}

// isCheap reports whether n only reads a table, which costs less than keeping its rows would.
func isCheap(n logical.Node) bool {
	switch n.(type) {
	case *logical.Scan:
		return true
	case *logical.Filter, *logical.Compute:
		return !logical.IsVolatile(logical.Exprs(n)...) && isCheap(n.Inputs()[0])
	}
	return false
}

func (b *binder) defineCTE(c *cte) (r relation, err error) {
	if union, ok := c.Query.Body.(*sql.SetOperation); ok && c.recursive && union.Op == sql.Union {
		return b.recursiveCTE(c, union)
	}
	if r, err = b.query(c.Query, c.scope); err != nil {
		return r, err
	}
	r.names, err = b.rename(r.names, c.Columns, c.Name.Name)
	return r, err
}

func (b *binder) recursiveCTE(c *cte, union *sql.SetOperation) (relation, error) {
	s, err := b.with(c.Query, c.scope)
	if err != nil {
		return relation{}, err
	}
	base, err := b.body(union.Left, s)
	if err == nil {
		base.names, err = b.rename(base.names, c.Columns, c.Name.Name)
	}
	if err != nil {
		return base, err
	}
	work, recurs := &logical.WorkTable{Name: c.Name.Name, Pos: b.pos(c.Name)}, false
	self := &cte{CTE: c.CTE, names: base.names, read: func() logical.Relation {
		cols := b.columnsLike(base)
		recurs = true
		return logical.Relation{Node: &logical.WorkScan{Table: work, Cols: cols}, Cols: cols}
	}}
	step, err := b.body(union.Right, &scope{parent: s, cte: self})
	switch {
	case err != nil:
		return step, err
	case !recurs:
		c.recursive = false
		return b.defineCTE(c)
	case len(c.Query.OrderBy) > 0 || c.Query.Limit != nil || c.Query.Offset != nil:
		return step, b.unsupported(c.Query, "ORDER BY, LIMIT or OFFSET on a recursive CTE")
	case len(step.Cols) != len(base.Cols):
		return step, b.errorf(sqlerr.Invalid, union, "the sides of a set operation have %d and %d columns", len(base.Cols), len(step.Cols))
	}
	cast := slices.Clone(step.Cols)
	for i, col := range base.Cols {
		if cast[i], err = b.cast(cast[i], col.Type, union); err != nil {
			return step, err
		}
	}
	node := &logical.Recursive{
		Base: base.Relation, Step: b.plan.Project(step.Node, cast), Cols: b.columnsLike(base), Distinct: !union.All, Table: work,
	}
	return relation{logical.Relation{Node: node, Cols: node.Cols}, base.names}, b.checkReadable(slices.Concat(base.Cols, step.Cols)...)
}

// columnsLike makes columns with the names and types of r's.
func (b *binder) columnsLike(r relation) []*expr.Expr {
	cols := make([]*expr.Expr, len(r.Cols))
	for i, name := range r.names {
		cols[i] = b.plan.NewColumn(name, r.Cols[i].Type)
	}
	return cols
}
