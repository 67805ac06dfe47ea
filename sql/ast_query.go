package sql

// Query is a body with the clauses that can surround any body.
type Query struct {
	Place
	With      []CTE
	Recursive bool // WITH RECURSIVE
	Body      QueryBody
	OrderBy   []OrderItem // ORDER BY ALL is one item with a nil Expr
	Limit     Expr        // nil when absent, and for LIMIT ALL
	Offset    Expr        // nil when absent
}

// Materialization is the hint on a common table expression.
type Materialization uint8

// The hints.
const (
	MaterializeDefault Materialization = iota
	Materialized
	NotMaterialized
)

// CTE is one definition in a WITH clause.
type CTE struct {
	Name    Ident
	Columns []Ident
	Hint    Materialization
	Query   *Query
}

// QueryBody is one of *Select, *SetOperation, *Values and *Query. A nested *Query occurs only
// where brackets enclose a WITH, ORDER BY, LIMIT or OFFSET of its own.
type QueryBody interface {
	Node
	queryBody()
}

// Select is one SELECT block. FROM-first without a select list has a single Star.
type Select struct {
	Place
	Distinct   bool   // also set with DistinctOn
	DistinctOn []Expr // DISTINCT ON (…)
	Items      []SelectItem
	From       TableExpr // nil when absent
	Where      Expr      // nil when absent
	GroupBy    []GroupItem
	GroupByAll bool // GROUP BY ALL, with no GroupBy
	Having     Expr // nil when absent
	Windows    []NamedWindow
	Qualify    Expr // nil when absent
}

// SelectItem is one entry of a select list.
type SelectItem struct {
	Expr  Expr
	Alias Ident
	Text  string // the user's own text of Expr, which names a column that has no alias
}

// GroupKind is the kind of a GroupItem.
type GroupKind uint8

// The kinds of GroupItem.
const (
	GroupExprs  GroupKind = iota // one set: x, (x, y) or ()
	GroupRollup                  // Items are all GroupExprs
	GroupCube                    // Items are all GroupExprs
	GroupSets                    // Items are of any kind
)

// GroupItem is one entry of GROUP BY. It stands for a list of grouping sets, and the clause
// stands for the product of its entries. A position, as in GROUP BY 1, is an integer Literal.
type GroupItem struct {
	Place
	Kind  GroupKind
	Exprs []Expr      // for GroupExprs
	Items []GroupItem // for the others
}

// NamedWindow is one definition in a WINDOW clause.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// SetOp is a set operator.
type SetOp uint8

// The set operators.
const (
	Union SetOp = iota
	Intersect
	Except
)

// SetOperation combines two bodies. A chain nests to the left, and may be deeper than MaxDepth:
// up to MaxSetOperations.
type SetOperation struct {
	Place
	Op          SetOp
	All         bool
	Left, Right QueryBody
}

// Values is a VALUES list. It has at least one row, and all rows have the same length.
type Values struct {
	Place
	Rows [][]Expr
}

// TableExpr is one of *TableRef, *TableFunc, *TableFile, *TableQuery and *Join.
type TableExpr interface {
	Node
	aliasOf() *Alias
}

// Alias is AS name(columns…). Name.Name is empty when there is none.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// TableName names a table, view or CTE. Schema is empty when absent.
type TableName struct {
	Place
	Schema, Name string
}

// TableRef reads a table, view or CTE.
type TableRef struct {
	TableName
	Alias Alias
}

// TableFunc reads a table function. An argument written name = value is among Named.
type TableFunc struct {
	Place
	Name  string // lower case
	Args  []Expr
	Named []NamedArg
	Alias Alias
}

// TableFile is FROM 'path'.
type TableFile struct {
	Place
	Path  string
	Alias Alias
}

// TableQuery is a subquery in FROM. An aliased join, (a JOIN b ON p) AS j, is a Join instead.
type TableQuery struct {
	Place
	Lateral bool
	Query   *Query
	Alias   Alias
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	CrossJoin // CROSS JOIN, or a comma, which binds looser than any JOIN
	SemiJoin
	AntiJoin
)

// Join joins two table expressions. A CrossJoin has no condition; every other kind has
// exactly one of Natural, Using and On.
type Join struct {
	Place
	Kind        JoinKind
	AsOf        bool
	Left, Right TableExpr
	Natural     bool
	Using       []Ident
	On          Expr
	Alias       Alias // (a JOIN b ON p) AS j
}

func (*Select) queryBody()       {}
func (*SetOperation) queryBody() {}
func (*Values) queryBody()       {}
func (*Query) queryBody()        {}

func (t *TableRef) aliasOf() *Alias   { return &t.Alias }
func (t *TableFunc) aliasOf() *Alias  { return &t.Alias }
func (t *TableFile) aliasOf() *Alias  { return &t.Alias }
func (t *TableQuery) aliasOf() *Alias { return &t.Alias }
func (t *Join) aliasOf() *Alias       { return &t.Alias }
