package sql

import (
	"strings"

	"github.com/volleysql/volley/internal/sqlerr"
)

// statement reads a statement. Apart from a query, a statement is a few keywords and names
// around the queries, tables and expressions that TiDB parses.
func (r *reader) statement() Statement {
	if r.seesQuery() {
		return r.readQuery()
	}
	first, place, word := r.at, r.place(), r.key()
	r.at++
	switch word {
	case "explain":
		return r.explain(place)
	case "create":
		return r.create(first)
	case "drop":
		return r.drop(first)
	case "alter":
		return r.alter(first)
	case "insert":
		return r.insert(place)
	case "update":
		return r.update(place)
	case "delete":
		return r.delete(place)
	case "truncate":
		r.accept("table")
		return &Delete{Place: place, Table: &TableRef{TableName: r.tableName()}}
	case "begin", "start":
		return r.transaction(place, Begin)
	case "commit", "end":
		return r.transaction(place, Commit)
	case "rollback", "abort":
		return r.transaction(place, Rollback)
	case "describe", "desc":
		query, table := r.subject()
		return &Describe{Place: place, Query: query, Table: table}
	case "summarize":
		query, _ := r.subject()
		return &Summarize{Place: place, Query: query}
	case "show":
		if !r.accept("tables") || !r.atEnd() {
			r.refuseStatement(first)
		}
		return &ShowTables{place}
	case "cache", "uncache":
		return r.cache(first, word == "uncache")
	case "set":
		return r.set(first)
	case "reset":
		return &Set{Place: place, Name: r.settingName(first)}
	}
	if r.at = first; refusedStatements[word] {
		r.refuseStatement(first)
	}
	r.unexpected("a statement")
	return nil
}

func (r *reader) seesQuery() bool { return r.startsQuery(r.at) || r.sees("(") }

// refuseStatement names a statement by its words from the token first to the one at the cursor.
func (r *reader) refuseStatement(first int) {
	if r.peek(0).kind != wordToken {
		r.unexpected("")
	}
	var words []string
	for i := first; i <= r.at; i++ {
		words = append(words, r.token(i).text)
	}
	r.refuseAt(first, strings.ToUpper(strings.Join(words, " ")))
}

func (r *reader) explain(place Place) Statement {
	explain := &Explain{Place: place, Analyze: r.acceptOne("analyze", "analyse")}
	if r.sees("(") && !r.peek(0).opensQuery {
		r.explainOptions(explain)
	}
	if r.sees("explain") {
		r.unexpected("")
	}
	explain.Statement = r.statement()
	return explain
}

func (r *reader) explainOptions(explain *Explain) {
	r.expect("(")
	for more := true; more; more = r.accept(",") {
		first := r.at
		switch option := strings.ToUpper(r.label().Name); {
		case option == "ANALYZE" || option == "ANALYSE":
			if explain.Analyze = true; !r.accept("true") && !r.sees(",") && !r.sees(")") && !r.atEnd() {
				r.refuse("a value other than TRUE for EXPLAIN option ANALYZE")
			}
		case option != "FORMAT":
			r.refuseAt(first, "EXPLAIN option "+option)
		case explain.Format.Name != "":
			r.failAt(first, sqlerr.Syntax, "EXPLAIN option FORMAT is given twice")
		default:
			explain.Format = r.label()
		}
	}
	r.expect(")")
}

func (r *reader) insert(place Place) Statement {
	r.expect("into")
	insert := &Insert{Place: place, Table: r.tableName()}
	insert.Columns = r.optionalNames()
	if insert.Columns == nil && r.accept("default", "values") {
		return insert
	}
	values := &insertValues{first: r.at}
	r.insertValues = values
	insert.Source = r.readQuery()
	if _, plain := insert.Source.Body.(*Values); values.anyDefault != nil && !plain {
		fail(sqlerr.Syntax, values.anyDefault.Pos, "DEFAULT cannot stand in a set operation")
	}
	return insert
}

// target reads the table that an UPDATE or DELETE changes.
func (r *reader) target() *TableRef {
	table := &TableRef{TableName: r.tableName()}
	if !r.sees("set") {
		table.Alias.Name = r.optionalAlias()
	}
	return table
}

func (r *reader) update(place Place) Statement {
	update := &Update{Place: place, Table: r.target()}
	r.expect("set")
	for more := true; more; more = r.more() {
		if r.sees("(") {
			r.refuse("setting a list of columns")
		}
		if r.has(r.at+1, ".") {
			r.refuse("a qualified column in SET")
		}
		assignment := Assignment{Column: r.name()}
		r.expect("=")
		if place := r.place(); r.accept("default") {
			assignment.Value = &Default{place}
		} else {
			assignment.Value = r.readExpr()
		}
		update.Set = append(update.Set, assignment)
	}
	update.From, update.Where = r.rowsToChange("from")
	return update
}

func (r *reader) delete(place Place) Statement {
	r.expect("from")
	statement := &Delete{Place: place, Table: r.target()}
	statement.Using, statement.Where = r.rowsToChange("using")
	return statement
}

// rowsToChange reads the further tables that keyword introduces, and WHERE. Both are optional.
func (r *reader) rowsToChange(keyword string) (tables TableExpr, where Expr) {
	if r.accept(keyword) {
		tables = r.readTables()
	}
	if r.accept("where") {
		where = r.readExpr()
	}
	return tables, where
}

func (r *reader) transaction(place Place, kind TransactionKind) Statement {
	r.acceptOne("transaction", "work")
	if kind == Rollback && r.sees("to") {
		r.refuse("ROLLBACK TO a savepoint")
	}
	return &Transaction{Place: place, Kind: kind}
}

// subject reads the query, table or file that DESCRIBE or SUMMARIZE is about.
func (r *reader) subject() (query *Query, name *TableName) {
	if r.seesQuery() {
		return r.readQuery(), nil
	}
	r.accept("table")
	place := r.place()
	block := &Select{Place: place, Items: []SelectItem{{Expr: &Star{Place: place}, Text: "*"}}}
	if t := r.peek(0); t.kind == stringToken {
		block.From = &TableFile{Place: place, Path: t.text}
		r.at++
	} else {
		table := r.tableName()
		block.From, name = &TableRef{TableName: table}, &table
	}
	return &Query{Place: place, Body: block}, name
}

var settingScopes = wordSet("global session local variable")

func (r *reader) settingName(first int) Ident {
	if settingScopes[r.key()] && r.peek(1).isName() {
		r.refuseStatement(first)
	}
	if place := r.place(); r.accept("time", "zone") {
		return Ident{place, "timezone"}
	}
	return r.name()
}

func (r *reader) set(first int) Statement {
	isZone := r.sees("time", "zone")
	set := &Set{Place: r.placeOf(first), Name: r.settingName(first)}
	if !isZone && !r.accept("to") {
		r.expect("=")
	}
	switch {
	case r.accept("default"), isZone && r.accept("local"):
	case (r.peek(0).isName() || r.sees("on")) && r.peek(1).kind == endToken:
		word := r.label()
		set.Value = &Literal{Place: word.Place, Kind: StringLiteral, Text: word.Name}
	default:
		set.Value = r.readExpr()
	}
	return set
}
