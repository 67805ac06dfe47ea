package sql

import (
	"strconv"

	"github.com/volleysql/volley/internal/sqlerr"
)

// A lowerer rewrites the tokens at its cursor as text that MySQL's grammar reads with the
// meaning that they have in Volley.
//
// That text holds keywords, punctuation and markers, and nothing that the user wrote. A marker
// is an identifier such as m12 that indexes marks. Alone it stands for a name or a value. Called,
// as in m12(a, b), it is a carrier: it stands for a construct that MySQL lacks or reads
// differently, and its arguments are the parts that TiDB is to parse.
type lowerer struct {
	cursor
	out     []byte
	origins []origin
	marks   []mark
	levels  []level

	connectives, setOperations int // counted over the statement
	// insertValues is set while reading an INSERT whose source starts with VALUES.
	insertValues *insertValues
}

// A mark is what one marker stands for.
type mark struct {
	// note is a finished node, a node whose children are missing, or one of the notes below.
	note  Node
	first int     // the index of its first token
	casts []*Cast // the :: casts that follow it, which bind tighter than anything in MySQL
}

// An origin says which token a piece of the lowered text came from.
type origin struct{ offset, token int32 }

// A part is the note for a construct that has nothing to record but its role.
type part struct {
	Place
	role role
}

type role uint8

const (
	bracketsRole role = iota // m(x): brackets around an expression
	filterRole               // m(p), among a call's arguments
	limitRole                // m(n), among a query's sort keys
	offsetRole               // likewise
	qualifyRole              // m AS (PARTITION BY p), among the named windows
	noTableRole              // FROM m, where the user wrote no FROM
	nestedRole               // SELECT m FROM (query): a query in brackets as a body
)

// A sortKey is the note of m(x) in any ORDER BY. ORDER BY ALL has no argument.
type sortKey struct {
	Place
	item OrderItem
}

// A namedArg is the note of m(x) for name := x.
type namedArg struct{ Ident }

// A swappedCall is the note of a call whose two arguments are written in the other order.
type swappedCall struct{ *Call }

// An itemNote is the note of x AS m in a select list.
type itemNote struct {
	Place
	item SelectItem
}

// A cteNote is the note of m AS (query) in a WITH clause.
type cteNote struct {
	Place
	cte CTE
}

// A windowNote is the note of m AS (…) in a WINDOW clause.
type windowNote struct {
	Place
	window NamedWindow
}

// A tableGroup is the note of (SELECT m FROM tables) AS m, for tables in brackets.
type tableGroup struct {
	Place
	alias Alias
}

func (l *lowerer) reset() {
	l.out, l.origins, l.marks = l.out[:0], l.origins[:0], l.marks[:0]
	l.levels = append(l.levels[:0], level{})
}

func (l *lowerer) emit(text string) {
	l.origins = append(l.origins, origin{int32(len(l.out)), int32(l.at)})
	l.out = append(append(l.out, text...), ' ')
}

// pass copies keywords that MySQL shares, if they are next.
func (l *lowerer) pass(keys ...string) bool {
	if !l.sees(keys...) {
		return false
	}
	for _, key := range keys {
		l.emit(key)
		l.at++
	}
	return true
}

// require copies keywords that must be next.
func (l *lowerer) require(keys ...string) {
	if !l.pass(keys...) {
		l.expect(keys...)
	}
}

// marker emits a marker for note, whose first token is given.
func (l *lowerer) marker(first int, note Node) {
	index := len(l.marks)
	l.marks = append(l.marks, mark{note: note, first: first})
	l.origins = append(l.origins, origin{int32(len(l.out)), int32(first)})
	l.out = append(strconv.AppendInt(append(l.out, 'm'), int64(index), 10), ' ')
}

// part makes the note for a role at the cursor.
func (l *lowerer) part(role role) *part { return &part{l.place(), role} }

// open begins a carrier. Its arguments follow, and then close.
func (l *lowerer) open(first int, note Node) {
	l.marker(first, note)
	l.emit("(")
	l.enter()
}

// close ends a carrier that becomes the given number of nested nodes.
func (l *lowerer) close(nodes int) {
	l.emit(")")
	l.leave(nodes)
}

// carry lowers one expression as the argument of a carrier that leaves no node of its own.
func (l *lowerer) carry(note Node) {
	l.open(l.at, note)
	l.expr()
	l.close(0)
}

// list lowers items that commas separate. A trailing comma is dropped.
func (l *lowerer) list(item func()) {
	for item(); l.more(); item() {
		l.emit(",")
	}
}

// bracketedList lowers the items of a list in round brackets, and drops the brackets.
func (l *lowerer) bracketedList(item func()) {
	l.expect("(")
	l.list(item)
	l.expect(")")
}

// separate emits a comma unless an argument list has just been opened.
func (l *lowerer) separate() {
	if l.out[len(l.out)-2] != '(' {
		l.emit(",")
	}
}

// A level bounds the depth of the tree that a construct will become, before TiDB builds it:
// at worst its tallest operand lies under all its operators.
type level struct{ tallest, operators int }

// maxLevels bounds the lowering's own recursion, which runs before any depth is known.
const maxLevels = 5 * MaxDepth

func (l *lowerer) enter() {
	if l.levels = append(l.levels, level{}); len(l.levels) > maxLevels {
		l.tooDeep(l.at)
	}
}

// deepen counts nodes that may lie above all else in the current level, and returns its depth.
func (l *lowerer) deepen(nodes int) int {
	top := &l.levels[len(l.levels)-1]
	top.operators += nodes
	if top.tallest+top.operators > MaxDepth {
		l.tooDeep(l.at)
	}
	return top.tallest + top.operators
}

func (l *lowerer) leave(nodes int) {
	depth := l.deepen(nodes)
	l.levels = l.levels[:len(l.levels)-1]
	top := &l.levels[len(l.levels)-1]
	top.tallest = max(top.tallest, depth)
}

// count adds one to a tally that has a limit.
func (l *lowerer) count(tally *int, limit int, what string) {
	if *tally++; *tally > limit {
		l.failAt(l.at, sqlerr.Limit, "the statement has more than %d %s", limit, what)
	}
}
