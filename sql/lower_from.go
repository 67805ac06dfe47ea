package sql

// from lowers a FROM clause. It makes one up if there is none, since MySQL allows some
// clauses only after FROM.
func (l *lowerer) from() {
	l.emit("from")
	if l.accept("from") {
		l.tables()
	} else {
		l.marker(l.at, l.part(noTableRole))
	}
}

func (l *lowerer) tables() {
	l.enter()
	l.list(l.joinedTables)
	l.leave(0)
}

// joinedTables carries every kind of join as LEFT JOIN … ON m(condition). That form alone has
// a required ON, which leaves TiDB no choice in how joins nest.
func (l *lowerer) joinedTables() {
	var waiting []*Join // for their ON or USING, as in a JOIN b JOIN c ON p ON q
	l.table()
	for {
		join := l.joinOperator()
		switch {
		case join != nil:
			l.emit("left join")
			l.table()
			if join.Natural || join.Kind == CrossJoin {
				l.joinCondition(join)
			} else {
				waiting = append(waiting, join)
			}
		case len(waiting) > 0:
			l.joinCondition(waiting[len(waiting)-1])
			waiting = waiting[:len(waiting)-1]
		default:
			return
		}
	}
}

var joinKinds = map[string]JoinKind{
	"inner": InnerJoin, "left": LeftJoin, "right": RightJoin, "full": FullJoin,
	"cross": CrossJoin, "semi": SemiJoin, "anti": AntiJoin,
}

// joinOperator reads the words up to and including JOIN, or returns nil.
func (l *lowerer) joinOperator() *Join {
	first := l.at
	natural := l.accept("natural")
	asOf := !natural && l.accept("asof")
	kind, hasKind := joinKinds[l.key()]
	if hasKind {
		if kind == CrossJoin && l.at > first {
			l.unexpected(`"JOIN"`)
		}
		l.at++
	}
	switch {
	case l.at == first && !l.sees("join"):
		return nil
	case kind == LeftJoin && (l.sees("semi") || l.sees("anti")): // as Spark spells them
		kind = joinKinds[l.key()]
		l.at++
	case kind == RightJoin && (l.sees("semi") || l.sees("anti")):
		l.refuseAt(first, "a RIGHT SEMI or RIGHT ANTI join")
	case kind == LeftJoin || kind == RightJoin || kind == FullJoin:
		l.accept("outer")
	}
	l.expect("join")
	return &Join{Place: l.placeOf(first), Kind: kind, Natural: natural, AsOf: asOf}
}

func (l *lowerer) joinCondition(join *Join) {
	l.emit("on")
	l.open(l.at, join)
	switch {
	case join.Natural || join.Kind == CrossJoin:
	case l.accept("on"):
		l.expr()
	case l.accept("using"):
		join.Using = l.names()
	default:
		l.unexpected("ON or USING")
	}
	l.close(0)
}

// table lowers one operand of a join: a marker, or a derived table whose alias is a marker.
func (l *lowerer) table() {
	l.deepen(1)
	first, place := l.at, l.place()
	lateral := !l.sees("lateral", "view") && l.accept("lateral")
	switch t := l.peek(0); {
	case t.opensQuery, l.sees("values", "("):
		table := &TableQuery{Place: place, Lateral: lateral}
		l.derivedTable()
		table.Alias = l.tableAlias(first, table)
	case (t.isName() || reservedFunctions[t.key()]) && l.has(l.at+1, "("):
		l.tableFunction(first) // whose arguments may name earlier tables with or without LATERAL
	case lateral:
		l.unexpected("a subquery or a table function")
	case l.accept("("):
		group := &tableGroup{Place: place}
		l.emit("(select * from")
		l.enter()
		l.joinedTables()
		l.leave(0)
		l.require(")")
		group.alias = l.tableAlias(first, group)
	case t.kind == stringToken:
		l.at++
		l.marker(first, &TableFile{Place: place, Path: t.text, Alias: l.alias()})
	case t.isName():
		name := l.tableName()
		if l.sees("(") {
			l.refuseAt(first, "a qualified table function")
		}
		l.marker(first, &TableRef{TableName: name, Alias: l.alias()})
	default:
		l.unexpected("a table")
	}
}

func (l *lowerer) derivedTable() {
	if l.sees("(") {
		l.subquery()
		return
	}
	query := &Query{Place: l.place()}
	l.emit("(")
	l.body()
	l.emit("order by")
	l.marker(l.at, query)
	l.emit(")")
}

// tableFunction carries f(x) as (SELECT m(x)) AS m.
func (l *lowerer) tableFunction(first int) {
	function := &TableFunc{Place: l.place(), Name: lowerASCII(l.peek(0).text)}
	l.emit("(select")
	l.openCall(l.at, function.Name)
	l.at++
	if !l.accept("(", ")") {
		l.bracketedList(func() { l.argument(true) })
	}
	l.close(1)
	l.emit(")")
	function.Alias = l.tableAlias(first, function)
}

// tableAlias reads a derived table's alias, and emits the table's marker in its place.
func (l *lowerer) tableAlias(first int, note Node) Alias {
	l.emit("as")
	l.marker(first, note)
	return l.alias()
}

func (c *cursor) alias() Alias {
	alias := Alias{Name: c.optionalAlias()}
	if alias.Name.Name != "" {
		alias.Columns = c.optionalNames()
	}
	return alias
}
