package binder

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/columnar/series"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// table is a bound FROM clause, or part of one.
type table struct {
	node    logical.Node
	columns []scopeColumn
}

func (r relation) scopeColumns(table string) []scopeColumn {
	columns := make([]scopeColumn, len(r.Cols))
	for i, name := range uniqueNames(r.names) {
		columns[i] = scopeColumn{table: table, name: name, col: r.Cols[i]}
	}
	return columns
}

func (b *binder) table(t sql.TableExpr, s *scope) (table, error) {
	var r relation
	var alias sql.Alias
	var name string
	var err error
	switch t := t.(type) {
	case *sql.Join:
		return b.aliasedJoin(t, s)
	case *sql.TableRef:
		alias, name = t.Alias, t.Name
		r, err = b.named(t, s)
	case *sql.TableFile:
		alias, name = t.Alias, fileStem(t.Path)
		r, err = b.file(t.Path, t)
	case *sql.TableFunc:
		alias, name = t.Alias, t.Name
		if r, err = b.tableFunction(t, s); err == nil && isSeries(name) && alias.Name.Name != "" && len(alias.Columns) == 0 {
			// A lone alias names the one column too.
			return table{r.Node, []scopeColumn{{table: alias.Name.Name, name: alias.Name.Name, formerName: name, col: r.Cols[0]}}}, nil
		}
	case *sql.TableQuery:
		alias, name = t.Alias, "unnamed_subquery"
		r, err = b.query(t.Query, s)
	}
	if err != nil {
		return table{}, err
	}
	return b.aliased(r, name, alias)
}

func (b *binder) aliased(r relation, name string, alias sql.Alias) (_ table, err error) {
	if alias.Name.Name != "" {
		name = alias.Name.Name
	}
	if r.names, err = b.rename(r.names, alias.Columns, name); err != nil {
		return table{}, err
	}
	r.Relation = b.withoutRepeats(r.Relation)
	return table{r.Node, r.scopeColumns(name)}, nil
}

// withoutRepeats copies each column that r has again. Two names are two columns, even if they
// are always equal: a grouping set may have one and not the other.
func (b *binder) withoutRepeats(r logical.Relation) logical.Relation {
	var seen expr.ColumnSet
	cols, copies := slices.Clone(r.Cols), &logical.Compute{Input: r.Node}
	for i, c := range r.Cols {
		if seen.Has(c.ID) && b.checkReadable(c) == nil {
			cols[i] = b.plan.ColumnFor(c)
			copies.Cols, copies.Exprs = append(copies.Cols, cols[i]), append(copies.Exprs, c)
		}
		seen.Add(c.ID)
	}
	if len(copies.Cols) == 0 {
		return r
	}
	return logical.Relation{Node: copies, Cols: cols}
}

// rename replaces the first of names with aliases.
func (b *binder) rename(names []string, aliases []sql.Ident, table string) ([]string, error) {
	if len(aliases) > len(names) {
		return nil, b.errorf(sqlerr.Invalid, aliases[len(names)], "%q has %d columns, but %d names are given", table, len(names), len(aliases))
	}
	names = slices.Clone(names)
	for i, alias := range aliases {
		names[i] = alias.Name
	}
	return names, nil
}

func (b *binder) named(t *sql.TableRef, s *scope) (relation, error) {
	if c := s.findCTE(t.Name); c != nil && t.Schema == "" {
		return b.readCTE(c)
	}
	if isInformationSchema(t.Schema) {
		b.inputs.noteListing(b.Catalog)
		return b.informationSchema(t.TableName)
	}
	entry, err := b.lookup(t.TableName)
	switch {
	case err != nil && files.HasExtension(t.Name):
		return b.file(t.Name, t) // in double quotes
	case err != nil:
		return relation{}, err
	case entry.View != nil:
		return b.viewOrCopy(entry, t)
	}
	return b.scan(entry.Name, entry.Data), nil
}

func (b *binder) lookup(name sql.TableName) (*catalog.Entry, error) {
	if !catalog.IsSchema(name.Schema) {
		return nil, b.errorf(sqlerr.Name, name, "no schema %q", name.Schema)
	}
	if entry := b.Catalog.Resolve(name); entry != nil {
		b.inputs.noteEntry(entry)
		return entry, nil
	}
	return nil, b.errorf(sqlerr.Name, name, "no table %q%s", name.Name, sqlerr.Suggest(name.Name, b.Catalog.Names()))
}

func (b *binder) view(entry *catalog.Entry, at sql.Node) (relation, error) {
	switch {
	case slices.Contains(b.views, entry):
		return relation{}, b.errorf(sqlerr.Invalid, at, "view %q refers to itself", entry.Name)
	case len(b.views) == maxViewDepth:
		return relation{}, b.errorf(sqlerr.Limit, at, "views nest more than %d deep", maxViewDepth)
	}
	b.viewPos = b.pos(at)
	b.views = append(b.views, entry)
	defer func() { b.views = b.views[:len(b.views)-1] }()
	r, err := b.query(entry.View.Query, &scope{})
	if err == nil {
		r.names, err = b.rename(r.names, entry.View.Aliases, entry.Name)
	}
	return r, err
}

func (b *binder) scan(name string, source columnar.Source) relation {
	scan, r := &logical.Scan{Name: name, Source: source}, relation{}
	for i, f := range source.Fields() {
		scan.Cols, scan.Fields = append(scan.Cols, b.plan.NewColumn(f.Name, f.Type)), append(scan.Fields, i)
		r.names = append(r.names, f.Name)
	}
	r.Node, r.Cols = scan, scan.Cols
	return r
}

var tableFunctions = append([]string{"range", "generate_series"}, files.Functions()...)

func (b *binder) tableFunction(t *sql.TableFunc, s *scope) (relation, error) {
	switch {
	case !slices.Contains(tableFunctions, t.Name):
		return relation{}, b.errorf(sqlerr.Name, t, "no table function %q%s", t.Name, sqlerr.Suggest(t.Name, tableFunctions))
	case !isSeries(t.Name):
		return b.fileFunction(t)
	case len(t.Named) > 0:
		return relation{}, b.unsupported(t.Named[0].Name, "the option "+t.Named[0].Name.Name+" of "+t.Name)
	}
	return b.series(t, s)
}

func (b *binder) series(t *sql.TableFunc, s *scope) (relation, error) {
	k := b.newBlock(s, nil)
	args, err := mapAll(t.Args, func(e sql.Expr) (*expr.Expr, error) { return k.plain(e, "the arguments of "+t.Name) })
	if err != nil {
		return relation{}, err
	}
	params, err := series.Params(t.Name, b.describe(args))
	if err == nil {
		args, err = b.castTo(args, params, t)
	}
	if err != nil {
		return relation{}, sqlerr.At(err, b.pos(t))
	}
	if expr.ColumnsOf(args...).Len() > 0 || slices.ContainsFunc(args, (*expr.Expr).HasDeferred) {
		n := &logical.Series{Input: k.attach(logical.OneRow(), args...), Name: t.Name, Args: args, Col: b.plan.NewColumn(t.Name, params[0])}
		return relation{logical.Relation{Node: n, Cols: []*expr.Expr{n.Col}}, []string{t.Name}}, nil
	}
	values, err := mapAll(args, expr.Evaluate)
	if err != nil {
		return relation{}, err
	}
	source, err := series.New(t.Name, values, series.IsInclusive(t.Name))
	if err != nil {
		return relation{}, sqlerr.At(err, b.pos(t))
	}
	return b.scan(t.Name+"("+expr.Join(args, ", ")+")", source), nil
}

func isSeries(name string) bool { return name == "range" || name == "generate_series" }
