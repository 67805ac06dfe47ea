package sql

import "github.com/volleysql/volley/internal/sqlerr"

// Node is a part of the tree that an error can point at.
type Node interface {
	// Position is the node's place in the whole script.
	Position() sqlerr.Pos
}

// Place is embedded in every node. An operator is placed at its symbol, a join at its
// first keyword, and everything else at its first token.
type Place struct{ Pos sqlerr.Pos }

// Position implements Node.
func (p Place) Position() sqlerr.Pos { return p.Pos }

// Ident is a name without its quotes, in the case that the user wrote. Names compare without
// regard to case, quoted or not. An optional name that is absent has an empty Name.
type Ident struct {
	Place
	Name string
}

// Expr is one of *ColumnRef, *Star, *Literal, *Param, *Call, *Logic, *Case, *Cast, *Between,
// *InList, *Row, *Subquery and *Default. Brackets leave no node, and no node is shared.
type Expr interface {
	Node
	expr()
}

// ColumnRef is column, table.column or schema.table.column.
type ColumnRef struct {
	Place
	Parts []string
}

// Star is * or t.*. It occurs only as the whole of a select item.
type Star struct {
	Place
	Qualifier []string // empty, table, or schema and table
	Exclude   []*ColumnRef
	Replace   []SelectItem // each has an alias: the column that it replaces
}

// LiteralKind says how a literal was written.
type LiteralKind uint8

// The kinds of literal, with the form of their text. A number may have any number of digits
// and a leading minus, and never has underscores.
const (
	NullLiteral    LiteralKind = iota // empty
	BoolLiteral                       // "true" or "false"
	IntegerLiteral                    // "42", "-007"
	DecimalLiteral                    // "1.50", ".5", "1."
	FloatLiteral                      // "1e3", "1.5E-3"
	StringLiteral                     // the value, with quotes and escapes resolved
)

// Literal is a constant as written. A minus directly before a number is part of it.
type Literal struct {
	Place
	Kind LiteralKind
	Text string
}

// Param is ?, $1 or $name. Index counts from one within the statement. Named parameters are
// numbered in order of first appearance, and cannot be mixed with the other forms.
type Param struct {
	Place
	Index int
	Name  string // empty unless written $name
}

// Call is a function, aggregate, window function or operator.
//
// Operators are named by their symbol: "+" and "-" (one or two arguments), "*", "/", "//", "%",
// "^", "||", "&", "|", "<<", ">>", "~" (one argument), "=", "<>", "<", "<=", ">", ">=", "not",
// "is null", "is not distinct from", and "like" and "ilike" (a third argument is the escape).
// Negated forms are wrapped in "not". x IS TRUE is CAST(x AS boolean) IS NOT DISTINCT FROM true.
//
// Special syntax becomes ordinary calls: date_part(field, x), substring(s, from[, for]),
// trim, ltrim and rtrim(s[, characters]), strpos(s, sought), regexp_full_match(s, pattern),
// timezone(zone, x), to_days(n) and its siblings, current_date(), current_time(),
// current_timestamp(), localtime() and localtimestamp(). COALESCE, NULLIF, IF and GROUPING
// are calls by those names.
type Call struct {
	Place
	Name     string // lower case
	Args     []Expr
	Named    []NamedArg // name := value and name => value, which follow Args
	Star     bool       // f(*), with no Args
	Distinct bool
	// OrderBy is f(x ORDER BY y), or with WithinGroup set, f(x) WITHIN GROUP (ORDER BY y).
	OrderBy     []OrderItem
	WithinGroup bool
	Filter      Expr // nil when absent
	IgnoreNulls bool
	Over        *Window // nil when absent
}

// NamedArg is an argument passed by name.
type NamedArg struct {
	Name  Ident
	Value Expr
}

// Window is what follows OVER, or a definition in a WINDOW clause.
type Window struct {
	Place
	Base        Ident // w in OVER w and in OVER (w ORDER BY x); the binder resolves it
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame // nil when absent
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	RowsFrame FrameUnit = iota
	RangeFrame
	GroupsFrame
)

// Frame is a window's frame. End is CurrentRow when only the start was written.
// Start.Kind is never greater than End.Kind.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// BoundKind is the kind of one end of a frame.
type BoundKind uint8

// The kinds of bound, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame. Only Preceding and Following have an Offset.
type FrameBound struct {
	Kind   BoundKind
	Offset Expr
}

// NullOrder says where NULLs sort.
type NullOrder uint8

// The places of NULLs.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is one sort key. A position, as in ORDER BY 1, is an integer Literal.
// Expr is nil only for ORDER BY ALL, which is then the one item of a Query's OrderBy.
type OrderItem struct {
	Expr  Expr
	Desc  bool
	Nulls NullOrder
}

// Logic is the AND or the OR of two or more arguments. No argument is a Logic of the same kind.
type Logic struct {
	Place
	Or   bool
	Args []Expr
}

// Case is CASE [Operand] WHEN … THEN … [ELSE Else] END. Operand and Else are nil when absent.
type Case struct {
	Place
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a Case.
type When struct{ When, Then Expr }

// TypeName is a type as written, such as decimal(15, 2). The binder decides whether it exists.
type TypeName struct {
	Place
	// Name is lower case. Spellings of several words are reduced to one: "double", "varchar",
	// "timestamp", "timestamptz", "time" and "timetz". A list type ends in "[]".
	Name      string
	Modifiers []int
}

// Cast is CAST(x AS t), TRY_CAST(x AS t), x::t, or a typed literal such as DATE '2020-01-01'.
type Cast struct {
	Place
	Expr Expr
	Type TypeName
	Try  bool
}

// Between is Expr BETWEEN Low AND High.
type Between struct {
	Place
	Expr, Low, High Expr
}

// InList is Expr IN (List…), with at least one item.
type InList struct {
	Place
	Expr Expr
	List []Expr
}

// Row is (a, b, …) or ROW(a, …).
type Row struct {
	Place
	Items []Expr
}

// SubqueryKind says how a subquery's rows become a value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	AnySubquery // Left Op ANY (Query); IN is = ANY
	AllSubquery // Left Op ALL (Query)
)

// Subquery is a query used as an expression.
type Subquery struct {
	Place
	Kind  SubqueryKind
	Left  Expr   // for ANY and ALL; may be a Row
	Op    string // for ANY and ALL: "=", "<>", "<", "<=", ">" or ">="
	Query *Query
}

// Default is the word DEFAULT. It occurs only as a whole value in the VALUES that are the
// body of an Insert's Source, or as the whole value of an Assignment.
type Default struct{ Place }

func (*ColumnRef) expr() {}
func (*Star) expr()      {}
func (*Literal) expr()   {}
func (*Param) expr()     {}
func (*Call) expr()      {}
func (*Logic) expr()     {}
func (*Case) expr()      {}
func (*Cast) expr()      {}
func (*Between) expr()   {}
func (*InList) expr()    {}
func (*Row) expr()       {}
func (*Subquery) expr()  {}
func (*Default) expr()   {}
