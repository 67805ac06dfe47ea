// Package binder resolves the names and types in a syntax tree and writes the logical plan
// that it literally asks for. Subqueries become joins, dependent ones where they are
// correlated, and every cast becomes explicit. Making the plan fast is the optimizer's job.
package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// Limits on what views, CTEs and aliases can expand to. The parser has limited the text.
const (
	maxColumns        = 1 << 20
	maxExpressionSize = 1 << 20
	maxViewDepth      = 100
	maxGroupingSets   = 4096
)

// Context is what a statement is bound against.
type Context struct {
	Catalog *catalog.Catalog
	Env     *function.Env
	Args    []columnar.Value // the parameters' values
	// OpenFiles opens files for as long as the statement runs.
	OpenFiles func(files.Request) (Files, error)
	Cache     Cache // nil to read no copies

	inputs *Inputs // nil unless they are wanted
}

type binder struct {
	Context
	plan *logical.Plan
	// literals are the constants that may still take the type of what they meet.
	literals map[*expr.Expr]bool
	// unreadable has the error for each column of a type that Volley lacks.
	unreadable map[expr.ColumnID]error
	// callPlaces has where each aggregate and window function was last written.
	callPlaces map[expr.ColumnID]sql.Place

	views    []*catalog.Entry // being expanded
	viewPos  sqlerr.Pos       // where the outermost of them was named
	cteDepth int
}

// relation is a bound query or table.
type relation struct {
	logical.Relation
	names []string
}

func newBinder(c Context) *binder {
	return &binder{
		Context: c, plan: &logical.Plan{Env: c.Env},
		literals: map[*expr.Expr]bool{}, unreadable: map[expr.ColumnID]error{}, callPlaces: map[expr.ColumnID]sql.Place{},
	}
}

// Query binds a query.
func Query(c Context, q *sql.Query) (*logical.Plan, error) {
	b := newBinder(c)
	r, err := b.query(q, &scope{})
	if err != nil {
		return nil, err
	}
	return b.finish(r)
}

// TableQuery binds the query of CREATE TABLE AS, with the names and types that the table gets.
func TableQuery(c Context, create *sql.CreateTable) (*logical.Plan, error) {
	b := newBinder(c)
	r, err := b.query(create.Query, &scope{})
	if err == nil {
		r.names, err = b.rename(r.names, create.Aliases, create.Name.Name)
	}
	if err == nil {
		err = b.checkReadable(r.Cols...)
	}
	if err != nil {
		return nil, err
	}
	typed := slices.Clone(r.Cols)
	for i, col := range typed {
		if col.Type == columnar.TypeNull {
			typed[i] = expr.Null(columnar.TypeInteger)
		}
	}
	return b.finish(relation{b.plan.Project(r.Node, typed), uniqueNames(r.names)})
}

// CheckView binds a view that is being created, for its errors.
func CheckView(c Context, create *sql.CreateView) error {
	b := newBinder(c)
	r, err := b.query(create.Query, &scope{})
	if err == nil {
		_, err = b.rename(r.names, create.Aliases, create.Name.Name)
	}
	return err
}

func (b *binder) finish(r relation) (*logical.Plan, error) {
	b.plan.Relation, b.plan.Names = r.Relation, r.names
	return b.plan, b.checkReadable(r.Cols...)
}

// checkReadable fails if a column is of a type that Volley lacks. A star may pass such a
// column along, so that it fails only the queries that use it.
func (b *binder) checkReadable(cols ...*expr.Expr) error {
	for _, c := range cols {
		if err := b.unreadable[c.ID]; err != nil && c.Op == expr.OpColumn {
			return err
		}
	}
	return nil
}

// pos is where errors at n point. A view's text is not the statement's, so within one they
// point at its name.
func (b *binder) pos(n sql.Node) sqlerr.Pos {
	if len(b.views) > 0 {
		return b.viewPos
	}
	return n.Position()
}

func (b *binder) errorf(kind sqlerr.Kind, at sql.Node, format string, args ...any) error {
	if len(b.views) > 0 {
		format, args = "in view %q: "+format, append([]any{b.views[len(b.views)-1].Name}, args...)
	}
	return sqlerr.Errorf(kind, b.pos(at), format, args...)
}

func (b *binder) unsupported(at sql.Node, what string) error {
	return b.errorf(sqlerr.Unsupported, at, "%s is not supported", what)
}

// mapAll applies f to each item until one fails.
func mapAll[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	out := make([]Out, len(items))
	for i, item := range items {
		var err error
		if out[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return out, nil
}
