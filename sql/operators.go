package sql

import "strings"

// arithmetic maps the operators that bind in MySQL as they do here to MySQL's spelling, and
// to the name of their call.
var arithmetic = map[string]struct{ mysql, name string }{
	"+": {"+", "+"}, "-": {"-", "-"},
	"*": {"*", "*"}, "/": {"/", "/"}, "//": {"div", "//"}, "%": {"%", "%"},
	"^": {"^", "^"}, "**": {"^", "^"},
}

// A precedence orders the operators that bind looser than arithmetic and tighter than NOT.
// MySQL has them in another order or not at all, so TiDB gets them as one flat chain,
// a | m1 | b | m2 | c, and lifting associates it.
type precedence uint8

const (
	separatorPrecedence precedence = iota // ends an operand: BETWEEN's AND, and ESCAPE
	testPrecedence
	distinctPrecedence // this and the next two do not associate
	comparePrecedence
	matchPrecedence
	concatPrecedence
	bitPrecedence
)

// A shape says which operands an operator takes.
type shape uint8

const (
	infix      shape = iota
	likeShape        // infix, and then perhaps ESCAPE x
	foldedCase       // infix, with the regular-expression option 'i'
	betweenShape
	escapeShape
	andShape
	// The rest take nothing more from the chain.
	nullTest
	truthTest // name is "true" or "false"
	inList
	anyQuery
	allQuery
)

func (s shape) isPostfix() bool { return s >= nullTest }

type operator struct {
	name       string
	precedence precedence
	shape      shape
	negated    bool
}

// nodes is the number of nested nodes that the operator becomes.
func (op operator) nodes() int {
	nodes := 1
	if op.negated {
		nodes++
	}
	if op.shape == truthTest {
		nodes++
	}
	return nodes
}

// An operatorNote is the note of a chain's marker.
type operatorNote struct {
	Place
	operator
}

var (
	betweenAnd = operator{shape: andShape}
	likeEscape = operator{shape: escapeShape}
)

// chainOperators maps spellings to operators. No spelling is the start of another.
var chainOperators = map[string]operator{
	"is null":        {"is null", testPrecedence, nullTest, false},
	"isnull":         {"is null", testPrecedence, nullTest, false},
	"is unknown":     {"is null", testPrecedence, nullTest, false},
	"is not null":    {"is null", testPrecedence, nullTest, true},
	"not null":       {"is null", testPrecedence, nullTest, true},
	"notnull":        {"is null", testPrecedence, nullTest, true},
	"is not unknown": {"is null", testPrecedence, nullTest, true},
	"is true":        {"true", testPrecedence, truthTest, false},
	"is not true":    {"true", testPrecedence, truthTest, true},
	"is false":       {"false", testPrecedence, truthTest, false},
	"is not false":   {"false", testPrecedence, truthTest, true},

	"is not distinct from": {"is not distinct from", distinctPrecedence, infix, false},
	"is distinct from":     {"is not distinct from", distinctPrecedence, infix, true},

	"=":  {"=", comparePrecedence, infix, false},
	"==": {"=", comparePrecedence, infix, false},
	"<>": {"<>", comparePrecedence, infix, false},
	"!=": {"<>", comparePrecedence, infix, false},
	"<":  {"<", comparePrecedence, infix, false},
	"<=": {"<=", comparePrecedence, infix, false},
	">":  {">", comparePrecedence, infix, false},
	">=": {">=", comparePrecedence, infix, false},

	"between":        {"", matchPrecedence, betweenShape, false},
	"not between":    {"", matchPrecedence, betweenShape, true},
	"in":             {"=", matchPrecedence, inList, false},
	"not in":         {"=", matchPrecedence, inList, true},
	"like":           {"like", matchPrecedence, likeShape, false},
	"~~":             {"like", matchPrecedence, likeShape, false},
	"not like":       {"like", matchPrecedence, likeShape, true},
	"!~~":            {"like", matchPrecedence, likeShape, true},
	"ilike":          {"ilike", matchPrecedence, likeShape, false},
	"~~*":            {"ilike", matchPrecedence, likeShape, false},
	"not ilike":      {"ilike", matchPrecedence, likeShape, true},
	"!~~*":           {"ilike", matchPrecedence, likeShape, true},
	"similar to":     {"regexp_full_match", matchPrecedence, infix, false},
	"not similar to": {"regexp_full_match", matchPrecedence, infix, true},
	"~":              {"regexp_matches", matchPrecedence, infix, false},
	"!~":             {"regexp_matches", matchPrecedence, infix, true},
	"~*":             {"regexp_matches", matchPrecedence, foldedCase, false},
	"!~*":            {"regexp_matches", matchPrecedence, foldedCase, true},

	"||": {"||", concatPrecedence, infix, false},
	"^@": {"starts_with", concatPrecedence, infix, false},

	"&":  {"&", bitPrecedence, infix, false},
	"|":  {"|", bitPrecedence, infix, false},
	"<<": {"<<", bitPrecedence, infix, false},
	">>": {">>", bitPrecedence, infix, false},
}

type spelledOperator struct {
	words []string
	operator
}

// operatorsByFirstWord indexes chainOperators.
var operatorsByFirstWord = func() map[string][]spelledOperator {
	index := map[string][]spelledOperator{}
	for spelling, op := range chainOperators {
		words := strings.Fields(spelling)
		index[words[0]] = append(index[words[0]], spelledOperator{words, op})
	}
	return index
}()

// chainOperator reads an operator of the chain, if one is next.
func (c *cursor) chainOperator() (operator, bool) {
	for _, candidate := range operatorsByFirstWord[c.key()] {
		if c.accept(candidate.words...) {
			return candidate.operator, true
		}
	}
	if c.accept("is") {
		c.accept("not")
		c.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	return operator{}, false
}
