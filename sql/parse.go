package sql

import (
	"fmt"
	"sort"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/volleysql/volley/internal/sqlerr"
)

// TiDB's parser insists on hooks that build literals. Lowered text has no literals, so ours are
// never called, and any that another user of TiDB in the same program installs serve as well.
func init() {
	if ast.NewValueExpr != nil {
		return
	}
	unused := func(string) (any, error) {
		return nil, sqlerr.Errorf(sqlerr.Internal, sqlerr.NoPos, "a literal reached the parser")
	}
	ast.NewDecimal, ast.NewHexLiteral, ast.NewBitLiteral = unused, unused, unused
	ast.NewValueExpr = func(any, string, string) ast.ValueExpr { return nil }
	ast.NewParamMarkerExpr = func(int) ast.ParamMarkerExpr { return nil }
}

func newTiDBParser() *parser.Parser {
	p := parser.New()
	p.SetSQLMode(mysql.ModePipesAsConcat)
	p.SetParserConfig(parser.ParserConfig{EnableWindowFunction: true, SkipPositionRecording: true})
	return p
}

// parse lowers the tokens at the cursor after prefix, and has TiDB parse the result.
func (r *reader) parse(prefix string, lower func()) (ast.StmtNode, lifter) {
	r.reset()
	r.emit(prefix)
	lower()
	statements, warnings, err := r.tidb.ParseSQL(string(r.out))
	if err != nil {
		r.at = r.blame(err)
		r.unexpected("")
	}
	if len(statements) != 1 || len(warnings) != 0 {
		r.failAt(r.at, sqlerr.Internal, "the parser gave %d statements and %d warnings", len(statements), len(warnings))
	}
	return statements[0], lifter{&r.cursor, r.marks}
}

// blame finds the user's token behind a syntax error of TiDB's. Its message is the only source:
// it gives the column at which the offending piece of the lowered text ends.
func (r *reader) blame(err error) int {
	var column int32
	if _, err := fmt.Sscanf(err.Error(), "line 1 column %d", &column); err != nil {
		return r.at
	}
	next := sort.Search(len(r.origins), func(i int) bool { return r.origins[i].offset >= column })
	return int(r.origins[max(next-1, 0)].token)
}

// readQuery takes the query at the cursor through the three steps.
func (r *reader) readQuery() *Query {
	statement, lifter := r.parse("", r.query)
	return lifter.query(statement)
}

// readExpr does the same for an expression.
func (r *reader) readExpr() Expr {
	statement, lifter := r.parse("do", r.expr)
	return lifter.expr(only(as[*ast.DoStmt](statement).Exprs))
}

// readTables does the same for the tables of a FROM clause.
func (r *reader) readTables() TableExpr {
	statement, lifter := r.parse("select * from", r.tables)
	return lifter.from(statement)
}
