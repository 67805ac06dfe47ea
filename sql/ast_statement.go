package sql

// Parsed is one statement of a script.
type Parsed struct {
	Statement Statement
	Text      string // from its first token to its last, without the semicolon
	Params    int    // the highest Param.Index in it
	// ParamNames[i] is the name of the parameter with Index i+1. It is nil unless they are named.
	ParamNames []string
}

// Statement is one of *Query, *Explain, *CreateTable, *CreateView, *Drop, *Insert, *Update,
// *Delete, *Transaction, *AddColumn, *DropColumn, *RenameColumn, *RenameTable, *Describe,
// *Summarize, *ShowTables, *Cache and *Set.
type Statement interface {
	Node
	statement()
}

// Explain is EXPLAIN [ANALYZE] [(options)] Statement. Statement is never another Explain.
type Explain struct {
	Place
	Analyze   bool
	Format    Ident // without a name if none is given
	Statement Statement
}

// Create holds what CREATE TABLE and CREATE VIEW share. OrReplace and IfNotExists are never both set.
type Create struct {
	Place
	Name        TableName
	OrReplace   bool
	Temporary   bool
	IfNotExists bool
}

// CreateTable has either Columns and Keys, or a Query and perhaps Aliases.
type CreateTable struct {
	Create
	Columns []ColumnDef
	Keys    []Key // those written on a column too
	Query   *Query
	Aliases []Ident // CREATE TABLE t(a, b) AS …
}

// ColumnDef defines a column.
type ColumnDef struct {
	Name        Ident
	Type        TypeName
	NotNull     bool   // as written: PRIMARY KEY does not set it
	Default     Expr   // nil when absent
	DefaultText string // the user's own text of Default
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	Place
	Primary bool
	Columns []Ident
}

// CreateView defines a view.
type CreateView struct {
	Create
	Aliases   []Ident
	Query     *Query
	QueryText string // the user's own text of Query
}

// Drop is DROP TABLE or DROP VIEW.
type Drop struct {
	Place
	View     bool
	IfExists bool
	Name     TableName
}

// Insert adds the rows of Source, whose body is a *Values for INSERT … VALUES.
// Source is nil for INSERT … DEFAULT VALUES.
type Insert struct {
	Place
	Table   TableName
	Columns []Ident
	Source  *Query
}

// Update is UPDATE Table SET … [FROM From] [WHERE Where].
type Update struct {
	Place
	Table *TableRef
	Set   []Assignment
	From  TableExpr // nil when absent
	Where Expr      // nil when absent
}

// Assignment is one entry of UPDATE's SET.
type Assignment struct {
	Column Ident
	Value  Expr
}

// Delete is DELETE FROM Table [USING Using] [WHERE Where], or TRUNCATE Table.
type Delete struct {
	Place
	Table *TableRef
	Using TableExpr // nil when absent
	Where Expr      // nil when absent
}

// TransactionKind is what a Transaction statement does.
type TransactionKind uint8

// The transaction statements.
const (
	Begin TransactionKind = iota
	Commit
	Rollback
)

// Transaction is BEGIN, COMMIT or ROLLBACK.
type Transaction struct {
	Place
	Kind TransactionKind
}

// Alter holds what the forms of ALTER TABLE [IF EXISTS] share.
type Alter struct {
	Place
	Table         TableName
	IfTableExists bool
}

// AddColumn is ALTER TABLE … ADD [COLUMN] [IF NOT EXISTS].
type AddColumn struct {
	Alter
	IfNotExists bool
	Column      ColumnDef
}

// DropColumn is ALTER TABLE … DROP [COLUMN] [IF EXISTS].
type DropColumn struct {
	Alter
	IfExists bool
	Column   Ident
}

// RenameColumn is ALTER TABLE … RENAME [COLUMN] Column TO To.
type RenameColumn struct {
	Alter
	Column, To Ident
}

// RenameTable is ALTER TABLE … RENAME TO To.
type RenameTable struct {
	Alter
	To Ident
}

// Describe lists a query's columns. DESCRIBE t has the query FROM t, and Table set as well,
// since a table also has keys and defaults to show.
type Describe struct {
	Place
	Query *Query
	Table *TableName // nil unless a name was given
}

// Summarize gives statistics of a query's columns. SUMMARIZE t has the query FROM t.
type Summarize struct {
	Place
	Query *Query
}

// ShowTables is SHOW TABLES.
type ShowTables struct{ Place }

// Set is SET name = value or SET name TO value. A bare word as the value is a string Literal.
// Value is nil for RESET name and SET name = DEFAULT. SET TIME ZONE z has the name "timezone".
type Set struct {
	Place
	Name  Ident
	Value Expr
}

func (*Query) statement()        {}
func (*Explain) statement()      {}
func (*CreateTable) statement()  {}
func (*CreateView) statement()   {}
func (*Drop) statement()         {}
func (*Insert) statement()       {}
func (*Update) statement()       {}
func (*Delete) statement()       {}
func (*Transaction) statement()  {}
func (*AddColumn) statement()    {}
func (*DropColumn) statement()   {}
func (*RenameColumn) statement() {}
func (*RenameTable) statement()  {}
func (*Describe) statement()     {}
func (*Summarize) statement()    {}
func (*ShowTables) statement()   {}
func (*Set) statement()          {}
