package sql

import "github.com/volleysql/volley/internal/sqlerr"

func (l *lowerer) subquery() {
	l.require("(")
	l.query()
	l.require(")")
}

// query lowers a query. Its own marker is the first sort key, and LIMIT and OFFSET are the
// last, since MySQL takes only numbers there.
func (l *lowerer) query() {
	first, query := l.at, &Query{Place: l.place()}
	l.enter()
	if l.pass("with") {
		query.Recursive = l.pass("recursive")
		for l.cte(); l.accept(","); l.cte() {
			l.emit(",")
		}
		if l.sees("insert") || l.sees("update") || l.sees("delete") {
			l.refuseAt(first, "WITH before INSERT, UPDATE or DELETE")
		}
	}
	for l.body(); l.sees("union") || l.sees("intersect") || l.sees("except"); l.body() {
		l.count(&l.setOperations, MaxSetOperations, "set operations")
		l.pass(l.key())
		if !l.pass("all") {
			l.accept("distinct")
		}
	}
	l.emit("order by")
	l.marker(first, query)
	if l.accept("order", "by") {
		l.emit(",")
		l.orderBy()
	}
	if l.offset() {
		l.limit(false)
	} else if !l.limit(true) {
		l.offset()
	}
	l.leave(1)
}

func (l *lowerer) cte() {
	note := &cteNote{Place: l.place()}
	l.marker(l.at, note)
	note.cte.Name = l.name()
	note.cte.Columns = l.optionalNames()
	l.require("as")
	if l.accept("materialized") {
		note.cte.Hint = Materialized
	} else if l.accept("not", "materialized") {
		note.cte.Hint = NotMaterialized
	}
	l.subquery()
}

func (l *lowerer) orderBy() {
	if !l.sees("all") {
		l.list(l.sortKey)
		return
	}
	note := &sortKey{Place: l.place()}
	l.open(l.at, note)
	l.close(0)
	l.at++
	l.direction(&note.item)
}

// limit lowers LIMIT or FETCH FIRST, and reports whether it was LIMIT offset, count.
func (l *lowerer) limit(allowsOffset bool) (hasOffset bool) {
	switch {
	case l.accept("limit", "all"):
	case l.accept("limit"):
		end := l.find(func(i int) bool { return l.has(i, "offset") })
		if l.has(end-1, "%") {
			l.refuseAt(end-1, refusedSyntax["percent"])
		}
		note := l.rowCount(limitRole)
		if hasOffset = allowsOffset && l.accept(","); hasOffset {
			note.role = offsetRole
			l.rowCount(limitRole)
		}
	case l.accept("fetch", "first"), l.accept("fetch", "next"):
		if l.sees("row") || l.sees("rows") {
			l.emit(",")
			l.open(l.at, l.part(limitRole))
			l.marker(l.at, &Literal{Place: l.place(), Kind: IntegerLiteral, Text: "1"})
			l.close(0)
		} else {
			l.rowCount(limitRole)
		}
		if !l.accept("row") {
			l.expect("rows")
		}
		l.expect("only")
	}
	return hasOffset
}

func (l *lowerer) offset() bool {
	if !l.accept("offset") {
		return false
	}
	l.rowCount(offsetRole)
	l.acceptOne("row", "rows")
	return true
}

func (l *lowerer) rowCount(role role) *part {
	note := l.part(role)
	l.emit(",")
	l.carry(note)
	return note
}

// body lowers one operand of a set operation as a SELECT or a VALUES that starts with a marker.
func (l *lowerer) body() {
	l.enter()
	switch {
	case l.sees("select"), l.sees("from"):
		l.selectBlock()
	case l.sees("values"):
		l.values()
	case l.sees("("):
		// TiDB would merge the clauses inside the brackets with those outside.
		l.emit("select")
		l.marker(l.at, l.part(nestedRole))
		l.emit("from")
		l.subquery()
	default:
		l.unexpected("a query")
	}
	l.leave(1)
}

// insertValues finds the VALUES in which DEFAULT may stand, and records whether it did.
type insertValues struct {
	first      int
	anyDefault *Default
}

func (l *lowerer) values() {
	value := l.expr
	if insert := l.insertValues; insert != nil && insert.first == l.at {
		value = func() {
			if !l.sees("default") {
				l.expr()
				return
			}
			insert.anyDefault = &Default{l.place()}
			l.leaf(insert.anyDefault)
		}
	}
	l.emit("values row(")
	l.marker(l.at, &Values{Place: l.place()})
	l.at++
	width := 0
	for more := true; more; more = l.has(l.at+1, "(") && l.accept(",") {
		first, count := l.at, 0
		l.emit("), row(")
		l.bracketedList(func() { value(); count++ })
		if width != 0 && count != width {
			l.failAt(first, sqlerr.Syntax, "the rows of VALUES differ in length: %d here, %d before", count, width)
		}
		width = count
	}
	l.emit(")")
	if l.sees(",") && l.more() {
		l.at-- // not a trailing comma
	}
}

// selectBlock lowers SELECT … FROM or FROM … SELECT. The block's marker is the first item, and
// carries the keys of DISTINCT ON.
func (l *lowerer) selectBlock() {
	first, block := l.at, &Select{Place: l.place()}
	l.emit("select")
	if l.sees("select") {
		l.selectList(first, block)
		l.from()
	} else {
		l.fromFirst(block)
	}
	if l.pass("where") {
		l.expr()
	}
	if block.GroupByAll = l.accept("group", "by", "all"); !block.GroupByAll && l.pass("group", "by") {
		l.list(l.groupItem)
	}
	if l.pass("having") {
		l.expr()
	}
	beforeQualify := "window"
	if l.pass("window") {
		l.list(l.namedWindow)
		beforeQualify = ","
	}
	if l.accept("qualify") {
		l.emit(beforeQualify)
		l.marker(l.at, l.part(qualifyRole))
		l.emit("as (partition by")
		l.expr()
		l.emit(")")
	}
}

// fromFirst lowers the select list, or a star in its place, before the FROM that precedes it.
func (l *lowerer) fromFirst(block *Select) {
	first := l.at
	list := l.find(func(i int) bool { return l.has(i, "select") || queryTails[l.token(i).key()] })
	if !l.has(list, "select") {
		l.marker(first, block)
		l.emit(",")
		l.marker(first, &Star{Place: block.Place})
		l.emit("as")
		l.marker(first, &itemNote{block.Place, SelectItem{Text: "*"}})
		l.from()
		return
	}
	l.at = list
	l.selectList(first, block)
	end := l.at
	l.at = first
	if l.from(); l.at != list {
		l.unexpected(`"SELECT"`)
	}
	l.at = end
}

func (l *lowerer) selectList(first int, block *Select) {
	l.at++
	l.open(first, block)
	block.Distinct = !l.accept("all") && l.accept("distinct")
	if block.Distinct && l.accept("on") {
		l.bracketedList(l.expr)
	}
	l.close(0)
	l.emit(",")
	l.list(l.selectItem)
}

func (l *lowerer) selectItem() {
	first, note := l.at, &itemNote{Place: l.place()}
	isStar := l.star()
	if !isStar {
		l.expr()
	}
	note.item.Text = l.textFrom(first)
	if !isStar {
		note.item.Alias = l.optionalAlias()
	}
	l.emit("as")
	l.marker(first, note)
}

// star lowers * or t.*, if that is next. It carries the expressions of REPLACE.
func (l *lowerer) star() bool {
	end := l.at
	for l.token(end).isName() && l.has(end+1, ".") {
		end += 2
	}
	if !l.has(end, "*") {
		return false
	}
	star := &Star{Place: l.place()}
	l.open(l.at, star)
	if end > l.at {
		if star.Qualifier = l.path(); len(star.Qualifier) > 2 {
			l.refuse("a * with more than two qualifiers")
		}
	}
	l.at = end + 1
	if l.accept("exclude") || l.has(l.at+1, "(") && !l.peek(1).opensQuery && l.accept("except") {
		l.oneOrList(func() { star.Exclude = append(star.Exclude, l.columnRef()) })
	}
	if l.accept("replace") {
		l.oneOrList(func() {
			first := l.at
			l.separate()
			l.expr()
			item := SelectItem{Text: l.textFrom(first)}
			l.expect("as")
			item.Alias = l.label()
			star.Replace = append(star.Replace, item)
		})
	}
	l.close(1)
	return true
}

// oneOrList reads one item, or a list of them in brackets.
func (l *lowerer) oneOrList(item func()) {
	if !l.accept("(") {
		item()
		return
	}
	for more := true; more; more = l.more() {
		item()
	}
	l.expect(")")
}

// groupItem carries an item of GROUP BY, with its expression or its inner items as arguments.
func (l *lowerer) groupItem() {
	item := &GroupItem{Place: l.place()}
	l.open(l.at, item)
	switch {
	case l.accept("(", ")"):
	case l.sees("rollup", "("):
		item.Kind = GroupRollup
	case l.sees("cube", "("):
		item.Kind = GroupCube
	case l.sees("grouping", "sets"):
		item.Kind = GroupSets
		l.at++
	default:
		l.expr()
	}
	if item.Kind != GroupExprs {
		l.at++
		l.bracketedList(l.groupItem)
	}
	l.close(1)
}

func (l *lowerer) namedWindow() {
	note := &windowNote{Place: l.place()}
	l.marker(l.at, note)
	note.window.Name = l.name()
	l.require("as")
	note.window.Window = &Window{Place: l.place()}
	l.windowSpec(note.window.Window)
}
