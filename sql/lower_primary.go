package sql

import "strings"

// primaryRules lower the primaries that a word or symbol begins. Each emits one marker or one
// carrier. A rule that returns false has read nothing, and leaves its word to be a name.
var primaryRules map[string]func(*lowerer) bool

func init() {
	primaryRules = map[string]func(*lowerer) bool{
		"null":              (*lowerer).keywordLiteral,
		"true":              (*lowerer).keywordLiteral,
		"false":             (*lowerer).keywordLiteral,
		"(":                 (*lowerer).brackets,
		"[":                 (*lowerer).listLiteral,
		"array":             (*lowerer).listLiteral,
		"case":              (*lowerer).caseExpr,
		"exists":            (*lowerer).exists,
		"interval":          (*lowerer).interval,
		"current_date":      (*lowerer).clock,
		"current_time":      (*lowerer).clock,
		"current_timestamp": (*lowerer).clock,
		"localtime":         (*lowerer).clock,
		"localtimestamp":    (*lowerer).clock,
		"cast":              callForm((*lowerer).cast),
		"try_cast":          callForm((*lowerer).cast),
		"row":               callForm((*lowerer).row),
		"extract":           callForm((*lowerer).extract),
		"position":          callForm((*lowerer).position),
		"substring":         callForm((*lowerer).substring),
		"trim":              callForm((*lowerer).trim),
		"columns":           callForm(func(l *lowerer, first int) { l.refuseAt(first, "COLUMNS(…)") }),
	}
}

var literalKinds = [...]LiteralKind{
	stringToken: StringLiteral, integerToken: IntegerLiteral, decimalToken: DecimalLiteral, floatToken: FloatLiteral,
}

func (l *lowerer) primary() {
	t := l.peek(0)
	if rule := primaryRules[t.key()]; rule != nil && rule(l) {
		return
	}
	switch {
	case t.kind == stringToken || t.isNumber():
		l.leaf(&Literal{Place: l.place(), Kind: literalKinds[t.kind], Text: t.text})
	case t.kind == blobToken:
		l.blob()
	case t.kind == paramToken:
		param := &Param{Place: l.place(), Index: int(t.link)}
		if t.isNamedParam() {
			param.Name = t.text
		}
		l.leaf(param)
	case reservedFunctions[t.key()] && l.has(l.at+1, "("):
		l.call()
	case !t.isName():
		l.unexpected("an expression")
	case l.seesTypedLiteral():
		cast := &Cast{Place: l.place()}
		l.open(l.at, cast)
		cast.Type = l.typeName()
		if l.peek(0).kind != stringToken {
			l.unexpected("a string")
		}
		l.primary()
		l.close(1)
	case l.has(l.at+1, "("):
		l.call()
	default:
		first := l.at
		l.marker(first, l.columnRef())
	}
}

// leaf emits the marker of a node that is one token.
func (l *lowerer) leaf(node Expr) {
	l.marker(l.at, node)
	l.at++
}

func (l *lowerer) columnRef() *ColumnRef {
	first := l.at
	ref := &ColumnRef{Place: l.place()}
	ref.Parts = l.path()
	switch {
	case l.sees("("):
		l.refuseAt(first, "a qualified or chained function call")
	case l.sees(".", "*"):
		l.refuseAt(first, "a qualified * inside an expression")
	case len(ref.Parts) > 3:
		l.refuseAt(first, "a column name of more than three parts")
	}
	return ref
}

func (l *lowerer) keywordLiteral() bool {
	if l.sees("null") {
		l.leaf(&Literal{Place: l.place(), Kind: NullLiteral})
	} else {
		l.leaf(&Literal{Place: l.place(), Kind: BoolLiteral, Text: l.key()})
	}
	return true
}

// blob reads x'41' as '\x41'::blob.
func (l *lowerer) blob() {
	var text strings.Builder
	for digits := l.peek(0).text; digits != ""; digits = digits[2:] {
		text.WriteString(`\x` + digits[:2])
	}
	l.leaf(castTo("blob", l.place(), &Literal{Place: l.place(), Kind: StringLiteral, Text: text.String()}))
}

// clock reads current_date and its like as calls without arguments.
func (l *lowerer) clock() bool {
	if l.has(l.at+1, "(") || l.has(l.at+1, ".") {
		return false
	}
	l.leaf(&Call{Place: l.place(), Name: l.key()})
	return true
}

// brackets lowers a scalar subquery, a row, or an expression in brackets.
func (l *lowerer) brackets() bool {
	if l.peek(0).opensQuery {
		l.open(l.at, &Subquery{Place: l.place()})
		l.subquery()
		l.close(1)
		return true
	}
	index, note := len(l.marks), l.part(bracketsRole)
	l.open(l.at, note)
	l.at++
	l.expr()
	if l.sees(",") {
		l.marks[index].note = &Row{Place: note.Place}
		l.moreArguments()
		l.deepen(1)
	}
	l.expect(")")
	l.close(0)
	return true
}

// moreArguments lowers the expressions that follow the first of a list.
func (l *lowerer) moreArguments() {
	for l.more() {
		l.emit(",")
		l.expr()
	}
}

func (l *lowerer) listLiteral() bool {
	first := l.at
	if !l.accept("[") && !l.accept("array", "[") {
		return false
	}
	l.open(first, &Call{Place: l.placeOf(first), Name: "list_value"})
	if !l.sees("]") {
		l.list(l.expr)
	}
	l.expect("]")
	l.close(1)
	return true
}

func (l *lowerer) exists() bool {
	if !l.has(l.at+1, "(") {
		return false
	}
	l.open(l.at, &Subquery{Place: l.place(), Kind: ExistsSubquery})
	l.at++
	l.subquery()
	l.close(1)
	return true
}

func (l *lowerer) caseExpr() bool {
	l.open(l.at, &Case{Place: l.place()})
	l.pass("case")
	if !l.sees("when") {
		l.expr()
	}
	for more := true; more; more = l.sees("when") {
		l.require("when")
		l.expr()
		l.require("then")
		l.expr()
	}
	if l.pass("else") {
		l.expr()
	}
	l.require("end")
	l.close(1)
	return true
}

// An intervalUnit says how INTERVAL n UNIT becomes a call.
type intervalUnit struct {
	function string
	whole    string // the type to which n is cut, or empty if it keeps its fraction
}

var intervalUnits = map[string]intervalUnit{
	"millennium": {"to_millennia", "integer"}, "millennia": {"to_millennia", "integer"},
	"century": {"to_centuries", "integer"}, "centuries": {"to_centuries", "integer"},
	"decade": {"to_decades", "integer"}, "year": {"to_years", "integer"},
	"quarter": {"to_quarters", "integer"}, "month": {"to_months", "integer"},
	"week": {"to_weeks", "integer"}, "day": {"to_days", "integer"},
	"hour": {"to_hours", "bigint"}, "minute": {"to_minutes", "bigint"},
	"second": {"to_seconds", ""}, "millisecond": {"to_milliseconds", ""},
	"microsecond": {"to_microseconds", "bigint"},
}

func intervalUnitOf(word string) (intervalUnit, bool) {
	unit, ok := intervalUnits[word]
	if !ok {
		unit, ok = intervalUnits[strings.TrimSuffix(word, "s")]
	}
	return unit, ok
}

// An intervalNote is the note of m(n) for INTERVAL n UNIT. Without a unit, that is a cast.
type intervalNote struct {
	Place
	unit intervalUnit
}

func (l *lowerer) interval() bool {
	amount := l.at + 1
	signed := (l.has(amount, "-") || l.has(amount, "+")) && l.peek(2).isNumber()
	if signed {
		amount++
	}
	t := l.token(amount)
	unit, hasUnit := intervalUnitOf(l.token(l.after(amount)).key())
	startsAmount := t.kind == stringToken || t.kind == paramToken || t.isNumber() || t.key() == "("
	if !startsAmount || signed && !hasUnit {
		return false
	}
	l.open(l.at, &intervalNote{l.place(), unit})
	if l.at++; signed {
		l.pass(l.key())
	}
	l.primary()
	if hasUnit {
		if l.at++; l.sees("to") {
			l.refuse("an INTERVAL with a range of units")
		}
	} else if t.isNumber() {
		l.unexpected("a unit such as DAY")
	}
	l.close(4)
	return true
}
