package sql

import "github.com/volleysql/volley/internal/sqlerr"

// expr lowers tokens for as long as they continue an expression. It does not group them: AND,
// OR, NOT and arithmetic pass through for TiDB to associate, and other operators join the chain.
func (l *lowerer) expr() {
	l.enter()
	var and, or int // whether the tree has such a node
	for l.condition(); l.sees("and") || l.sees("or"); l.condition() {
		if l.sees("and") {
			and = 1
		} else {
			or = 1
		}
		l.count(&l.connectives, maxConnectives, "AND and OR operators")
		l.pass(l.key())
	}
	l.leave(and + or)
}

// A condition is the state of what lies between two connectives.
type condition struct {
	// MySQL binds a prefix ~ too tightly, and has no NOT after a comparison. Each opens a
	// carrier instead: that of ~ lasts to the end of the arithmetic, that of NOT to the end.
	openTildes, openNots int
	awaitsAnd            bool // in a BETWEEN
	allowsEscape         bool // in a LIKE
}

func (l *lowerer) condition() {
	l.enter()
	for l.pass("not") {
		l.deepen(1)
	}
	var state condition
	for more := true; more; more = l.chainLinks(&state) {
		startsWithTilde := l.sees("~")
		for l.operand(&state); l.arithmeticOperator(); {
			l.operand(&state)
		}
		if state.openTildes > 0 && !startsWithTilde {
			l.refuseAmbiguous("arithmetic on ~")
		}
		for ; state.openTildes > 0; state.openTildes-- {
			l.close(1)
		}
	}
	if state.awaitsAnd {
		l.unexpected(`"AND"`)
	}
	for range state.openNots {
		l.close(1)
	}
	l.leave(0)
}

// operand lowers a primary with its signs and its :: casts.
func (l *lowerer) operand(state *condition) {
	for {
		if l.sees("~") {
			l.openPrefixCall()
			state.openTildes++
			continue
		}
		if !l.pass("-") && !l.pass("+") {
			break
		}
		l.deepen(1)
	}
	index := len(l.marks)
	l.enter()
	l.primary()
	for l.sees("::") {
		cast := &Cast{Place: l.place()}
		l.at++
		cast.Type = l.typeName()
		l.marks[index].casts = append(l.marks[index].casts, cast)
		l.deepen(1)
	}
	l.leave(0)
}

func (l *lowerer) openPrefixCall() {
	l.open(l.at, &Call{Place: l.place(), Name: l.key()})
	l.at++
}

func (l *lowerer) arithmeticOperator() bool {
	if op, ok := arithmetic[l.key()]; ok {
		l.emit(op.mysql)
		l.at++
	} else if l.accept("at", "time", "zone") {
		l.emit("||") // which in MySQL binds just as AT TIME ZONE should
	} else {
		return false
	}
	l.deepen(1)
	return true
}

// chainLinks lowers operators of the chain up to one that needs an operand, if there is one.
func (l *lowerer) chainLinks(state *condition) (needsOperand bool) {
	for {
		first := l.at
		op, ok := l.nextLink(state)
		if !ok {
			return false
		}
		note := &operatorNote{l.placeOf(first), op}
		l.emit("|")
		l.deepen(op.nodes())
		switch {
		case op.shape == inList:
			l.inOperand(first, note)
		case op.precedence == comparePrecedence && (l.sees("any") || l.sees("some") || l.sees("all")):
			l.quantifiedOperand(first, note)
		case op.shape.isPostfix():
			l.marker(first, note)
		default:
			l.marker(first, note)
			l.emit("|")
			for ; op.precedence == comparePrecedence && l.sees("not"); state.openNots++ {
				l.openPrefixCall()
			}
			return true
		}
	}
}

// nextLink reads an operator of the chain, or a word that continues BETWEEN or LIKE.
func (l *lowerer) nextLink(state *condition) (operator, bool) {
	first := l.at
	switch {
	case l.peek(0).endsExpr:
		return operator{}, false
	case state.awaitsAnd && l.accept("and"):
		state.awaitsAnd = false
		return betweenAnd, true
	case state.allowsEscape && l.accept("escape"):
		state.allowsEscape = false
		return likeEscape, true
	case l.sees("escape") && l.peek(1).kind == stringToken:
		l.refuse("ESCAPE without LIKE or ILIKE")
	}
	op, ok := l.chainOperator()
	if ok && op.precedence <= matchPrecedence {
		if state.awaitsAnd {
			l.at = first
			l.unexpected(`"AND"`)
		}
		state.awaitsAnd, state.allowsEscape = op.shape == betweenShape, op.shape == likeShape
	}
	return op, ok
}

// inOperand carries what follows IN as the arguments of the operator's marker.
func (l *lowerer) inOperand(first int, note *operatorNote) {
	l.open(first, note)
	switch t := l.peek(0); {
	case t.opensQuery:
		note.shape = anyQuery
		l.subquery()
	case t.isName() || t.kind == paramToken || t.kind == stringToken || l.sees("["):
		l.failAt(l.at, sqlerr.Unsupported, "IN without brackets is not supported")
	case l.accept("(", ")"):
	default:
		l.bracketedList(l.expr)
	}
	l.close(0)
}

// quantifiedOperand turns a comparison into a postfix operator that carries ANY's or ALL's query.
func (l *lowerer) quantifiedOperand(first int, note *operatorNote) {
	note.precedence, note.shape = concatPrecedence, anyQuery
	if l.sees("all") {
		note.shape = allQuery
	}
	if !l.peek(1).opensQuery {
		l.refuse("ANY or ALL over anything but a subquery")
	}
	l.at++
	l.open(first, note)
	l.subquery()
	l.close(0)
	l.refuseAmbiguous("ANY or ALL")
}

// refuseAmbiguous asks for brackets where DuckDB groups against its own order of precedence:
// it reads a + ~b & c as a + (~b & c), which other engines do not.
func (l *lowerer) refuseAmbiguous(after string) {
	if chainOperators[l.key()].precedence >= concatPrecedence {
		l.failAt(l.at, sqlerr.Syntax, "%s after %s is ambiguous: use brackets", l.key(), after)
	}
}
