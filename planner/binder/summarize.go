package binder

import (
	"slices"
	"strconv"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

var summaryFields = slices.Concat(
	fieldsOf(columnar.TypeVarchar, "column_name column_type min max"),
	fieldsOf(columnar.TypeBigInt, "approx_unique"),
	fieldsOf(columnar.TypeVarchar, "avg std q25 q50 q75"),
	fieldsOf(columnar.TypeBigInt, "count"),
	fieldsOf(columnar.Decimal(9, 2), "null_percentage"),
)

// Summarize binds SUMMARIZE as a query: one pass computes every statistic into one long row,
// which is then cut into a row for each column.
func Summarize(c Context, s *sql.Summarize) (*logical.Plan, error) {
	subject, err := Query(c, s.Query)
	if err != nil {
		return nil, err
	}
	from := &sql.TableQuery{Place: s.Place, Query: s.Query}
	statistics := &sql.Select{Place: s.Place, From: from}
	for i, f := range subject.Fields() {
		name := sql.Ident{Place: s.Place, Name: "column " + strconv.Itoa(i+1)}
		from.Alias.Columns = append(from.Alias.Columns, name)
		for _, e := range statisticsOf(f, name) {
			statistics.Items = append(statistics.Items, sql.SelectItem{Expr: e})
		}
	}
	b := newBinder(c)
	long, err := b.query(&sql.Query{Place: s.Place, Body: statistics}, &scope{})
	if err != nil {
		return nil, err
	}
	result, read := b.listing(summaryFields, nil), b.plan.Share("statistics", long.Relation)
	union := &logical.Union{Cols: result.Cols}
	for i := range subject.Cols {
		r, row := read(), make([]*expr.Expr, len(summaryFields))
		for j, f := range summaryFields {
			if row[j], err = b.cast(r.Cols[i*len(row)+j], f.Type, s); err != nil {
				return nil, err
			}
		}
		union.Branches = append(union.Branches, b.plan.Project(r.Node, row))
	}
	result.Node = union
	return b.finish(result)
}

// statisticsOf writes the summaryFields of one column.
func statisticsOf(f columnar.Field, name sql.Ident) []sql.Expr {
	place := name.Place
	literal := func(kind sql.LiteralKind, text string) sql.Expr {
		return &sql.Literal{Place: place, Kind: kind, Text: text}
	}
	call := func(function string, args ...sql.Expr) *sql.Call {
		return &sql.Call{Place: place, Name: function, Args: args}
	}
	x, null, rows := &sql.ColumnRef{Place: place, Parts: []string{name.Name}}, literal(sql.NullLiteral, ""), call("count")
	rows.Star = true

	mean, deviation, quartiles := null, null, []sql.Expr{null, null, null}
	if f.Type.IsNumeric() || slices.Contains([]columnar.Type{columnar.TypeDate, columnar.TypeTime, columnar.TypeTimestamp, columnar.TypeTimestampTZ}, f.Type) {
		mean = call("avg", x)
		for i, fraction := range []string{"0.25", "0.5", "0.75"} {
			quartiles[i] = call("quantile_disc", x, literal(sql.DecimalLiteral, fraction))
		}
	}
	if f.Type.IsNumeric() {
		finite := call("stddev_samp", x)
		deviation = finite
		if f.Type.IsFloat() {
			finite.Filter = call("isfinite", x) // one NaN must not fail the whole summary
		}
	}
	nulls := call("*", call("-", rows, call("count", x)), literal(sql.FloatLiteral, "1e2"))
	return []sql.Expr{
		literal(sql.StringLiteral, f.Name), literal(sql.StringLiteral, f.Type.String()), call("min", x), call("max", x),
		call("approx_count_distinct", x), mean, deviation, quartiles[0], quartiles[1], quartiles[2],
		rows, call("/", nulls, call("nullif", rows, literal(sql.IntegerLiteral, "0"))),
	}
}
