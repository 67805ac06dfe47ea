package sql

import "github.com/volleysql/volley/internal/sqlerr"

// call carries f(x ORDER BY y) FILTER (WHERE p) OVER w as m(x, m(y), m(p), sum(m) OVER (w)).
func (l *lowerer) call() {
	call := l.openCall(l.at, lowerASCII(l.peek(0).text))
	l.at += 2
	if l.sees("*", ")") || l.sees("all", "*", ")") {
		l.accept("all")
		l.at++
		call.Star = true
	} else {
		l.callArguments(call)
	}
	l.expect(")")
	if l.sees("within", "group") {
		if call.WithinGroup = true; call.OrderBy != nil {
			l.failAt(l.at, sqlerr.Syntax, "a call cannot have both ORDER BY and WITHIN GROUP")
		}
		l.expect("within", "group", "(", "order", "by")
		l.separate()
		l.list(l.sortKey)
		l.expect(")")
	}
	if l.accept("filter", "(") {
		l.accept("where")
		l.separate()
		l.carry(l.part(filterRole))
		l.expect(")")
	}
	if l.sees("export_state") {
		l.refuse("EXPORT_STATE")
	}
	// Without OVER, the words may belong to a call that has this one for its last argument.
	if l.has(l.at+2, "over") {
		l.nullTreatment(call)
	}
	if l.accept("over") {
		l.separate()
		l.over()
	} else if call.IgnoreNulls {
		fail(sqlerr.Unsupported, call.Pos, "IGNORE NULLS without OVER is not supported")
	}
	l.close(1)
}

func (l *lowerer) openCall(first int, name string) *Call {
	call := &Call{Place: l.placeOf(first), Name: name}
	l.open(first, call)
	return call
}

func (l *lowerer) callArguments(call *Call) {
	call.Distinct = l.accept("distinct")
	if call.Distinct || l.accept("all") || !l.sees(")") && !l.sees("order") {
		l.list(func() { l.argument(false) })
	} else {
		call.Star = call.Name == "count"
	}
	if l.accept("order", "by") {
		call.OrderBy = []OrderItem{} // lifting adds the keys
		l.separate()
		l.list(l.sortKey)
	}
	l.nullTreatment(call)
}

// argument lowers x, name := x or name => x. A table function also has name = x.
func (l *lowerer) argument(ofTable bool) {
	t, sign := l.peek(0), l.peek(1).key()
	named := sign == ":=" || sign == "=>" || sign == "=" && ofTable && t.isName()
	if !named {
		l.expr()
		return
	}
	name := l.label()
	l.at++
	l.carry(&namedArg{name})
}

func (l *lowerer) nullTreatment(call *Call) {
	if !call.IgnoreNulls && !l.accept("respect", "nulls") {
		call.IgnoreNulls = l.accept("ignore", "nulls")
	}
}

func (l *lowerer) sortKey() {
	note := &sortKey{Place: l.place()}
	l.carry(note)
	l.direction(&note.item)
}

func (l *lowerer) direction(item *OrderItem) {
	item.Desc = !l.accept("asc") && l.accept("desc")
	if l.accept("nulls", "first") {
		item.Nulls = NullsFirst
	} else if l.accept("nulls", "last") {
		item.Nulls = NullsLast
	}
}

// over hangs the window on a SUM, because MySQL allows OVER only after functions that it knows.
func (l *lowerer) over() {
	window := &Window{Place: l.place()}
	l.emit("sum(")
	l.marker(l.at, window)
	l.emit(") over")
	if l.sees("(") {
		l.windowSpec(window)
	} else {
		window.Base = l.name()
		l.emit("()")
	}
}

var frameUnits = wordSet("rows range groups")

func (l *lowerer) windowSpec(window *Window) {
	l.require("(")
	l.enter()
	if l.peek(0).isName() && !l.sees("partition", "by") && !frameUnits[l.key()] {
		window.Base = l.name()
	}
	if l.pass("partition", "by") {
		l.list(l.expr)
	}
	if l.pass("order", "by") {
		l.list(l.sortKey)
	}
	if frameUnits[l.key()] {
		l.pass(l.key())
		if l.pass("between") {
			l.frameBound()
			l.require("and")
		}
		l.frameBound()
		l.accept("exclude", "no", "others") // which is the default
	}
	l.leave(2) // the window and its frame
	l.require(")")
}

// frameBound carries an offset as an interval, the one form in which MySQL takes an expression.
func (l *lowerer) frameBound() {
	if l.pass("unbounded", "preceding") || l.pass("unbounded", "following") || l.pass("current", "row") {
		return
	}
	l.emit("interval")
	l.carry(l.part(bracketsRole))
	l.emit("day")
	if !l.pass("preceding") && !l.pass("following") {
		l.unexpected("PRECEDING or FOLLOWING")
	}
}

// callForm makes the rule for a word that has a syntax of its own in the brackets after it.
// inside is given the word's index, opens a carrier, and reads up to the closing bracket.
func callForm(inside func(l *lowerer, first int)) func(*lowerer) bool {
	return func(l *lowerer) bool {
		if !l.has(l.at+1, "(") {
			return false
		}
		l.at += 2
		inside(l, l.at-2)
		l.expect(")")
		l.close(1)
		return true
	}
}

func (l *lowerer) cast(first int) {
	cast := &Cast{Place: l.placeOf(first), Try: l.has(first, "try_cast")}
	l.open(first, cast)
	l.expr()
	l.expect("as")
	cast.Type = l.typeName()
}

func (l *lowerer) row(first int) {
	l.open(first, &Row{Place: l.placeOf(first)})
	l.list(l.expr)
}

func (l *lowerer) extract(first int) {
	l.openCall(first, "date_part")
	if !l.peek(0).isName() && l.peek(0).kind != stringToken {
		l.unexpected("a field such as YEAR")
	}
	l.leaf(&Literal{Place: l.place(), Kind: StringLiteral, Text: lowerASCII(l.peek(0).text)})
	l.expect("from")
	l.emit(",")
	l.expr()
}

func (l *lowerer) position(first int) {
	l.open(first, swappedCall{&Call{Place: l.placeOf(first), Name: "strpos"}})
	l.token(l.find(func(i int) bool { return l.has(i, "in") })).endsExpr = true
	l.expr()
	l.expect("in")
	l.emit(",")
	l.expr()
}

func (l *lowerer) substring(first int) {
	l.openCall(first, "substring")
	l.expr()
	switch {
	case l.accept("from"):
		l.emit(",")
		l.expr()
	case l.sees("for"):
		l.emit(",")
		l.marker(l.at, &Literal{Place: l.place(), Kind: IntegerLiteral, Text: "1"})
	default:
		l.moreArguments()
		return
	}
	if l.accept("for") {
		l.emit(",")
		l.expr()
	}
}

var trimSides = map[string]string{"both": "trim", "leading": "ltrim", "trailing": "rtrim"}

func (l *lowerer) trim(first int) {
	index := len(l.marks)
	call := l.openCall(first, "trim")
	if name, ok := trimSides[l.key()]; ok {
		call.Name = name
		l.at++
	}
	hasCharacters := !l.accept("from")
	l.expr()
	if hasCharacters && l.accept("from") {
		l.marks[index].note = swappedCall{call}
		l.emit(",")
		l.expr()
	} else {
		l.moreArguments()
	}
}
