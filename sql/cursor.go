package sql

import (
	"strings"

	"github.com/volleysql/volley/internal/sqlerr"
)

// A failure unwinds the reading of a statement to parseNext, which returns its error.
type failure struct{ err error }

func fail(kind sqlerr.Kind, pos sqlerr.Pos, format string, args ...any) {
	panic(failure{sqlerr.Errorf(kind, pos, format, args...)})
}

// A cursor walks the tokens of one statement. The last of them is an endToken.
type cursor struct {
	src    string
	tokens []token
	at     int
}

// token returns the token with index i, or the endToken if that is past the end.
func (c *cursor) token(i int) *token { return &c.tokens[min(i, len(c.tokens)-1)] }

func (c *cursor) peek(ahead int) *token { return c.token(c.at + ahead) }

func (c *cursor) key() string { return c.peek(0).key() }

func (c *cursor) atEnd() bool { return c.peek(0).kind == endToken }

func (c *cursor) placeOf(i int) Place { return Place{sqlerr.Pos(c.token(i).start + 1)} }

func (c *cursor) place() Place { return c.placeOf(c.at) }

// textFrom is the user's text from the token start up to the cursor.
func (c *cursor) textFrom(start int) string { return c.src[c.token(start).start:c.peek(-1).end] }

// spelling is the user's text of one token.
func (c *cursor) spelling(i int) string { return c.src[c.token(i).start:c.token(i).end] }

// after is the index that follows the token i or, if that is an opening bracket, its partner.
func (c *cursor) after(i int) int {
	if t := c.token(i); t.key() == "(" || t.key() == "[" {
		return int(t.link) + 1
	}
	return i + 1
}

// find gives the index of the first token from the cursor on that matches, ignoring those in
// inner brackets. Failing that, it gives the closing bracket or the end.
func (c *cursor) find(matches func(i int) bool) int {
	i := c.at
	for c.token(i).kind != endToken && c.token(i).key() != ")" && !matches(i) {
		i = c.after(i)
	}
	return i
}

// has reports whether the tokens from i on are the given words or symbols.
func (c *cursor) has(i int, keys ...string) bool {
	for n, key := range keys {
		if c.token(i+n).key() != key {
			return false
		}
	}
	return true
}

func (c *cursor) sees(keys ...string) bool { return c.has(c.at, keys...) }

// accept passes the given words or symbols if all of them are next.
func (c *cursor) accept(keys ...string) bool {
	if !c.sees(keys...) {
		return false
	}
	c.at += len(keys)
	return true
}

// acceptOne passes one word or symbol if it is any of those given.
func (c *cursor) acceptOne(keys ...string) bool {
	for _, key := range keys {
		if c.accept(key) {
			return true
		}
	}
	return false
}

func (c *cursor) expect(keys ...string) {
	for _, key := range keys {
		if !c.accept(key) {
			c.unexpected(`"` + strings.ToUpper(key) + `"`)
		}
	}
}

// more passes a comma, and reports whether another item follows it.
func (c *cursor) more() bool { return c.accept(",") && !c.atEnd() && !listEnds[c.key()] }

// startsQuery reports whether the token i is the first word of a query.
func (c *cursor) startsQuery(i int) bool {
	key := c.token(i).key()
	return key == "select" || key == "from" || key == "with" || c.has(i, "values", "(")
}

func (t *token) isName() bool { return t.kind == nameToken || t.kind == wordToken && !reserved[t.text] }

// name reads a name that is not a reserved word.
func (c *cursor) name() Ident {
	if !c.peek(0).isName() {
		c.unexpected("a name")
	}
	return c.label()
}

// label reads a name where even a reserved word or a string is one, as after AS.
func (c *cursor) label() Ident {
	t := c.peek(0)
	name := Ident{Place: c.place(), Name: t.text}
	switch {
	case t.kind == wordToken:
		name.Name = c.spelling(c.at)
	case t.kind != nameToken && t.kind != stringToken, t.text == "":
		c.unexpected("a name")
	}
	c.at++
	return name
}

// optionalAlias reads [AS] name.
func (c *cursor) optionalAlias() Ident {
	if c.accept("as") || c.peek(0).isName() {
		return c.label()
	}
	return Ident{}
}

// names reads a list of names in brackets.
func (c *cursor) names() []Ident {
	c.expect("(")
	names := []Ident{c.name()}
	for c.more() {
		names = append(names, c.name())
	}
	c.expect(")")
	return names
}

// optionalNames reads a list of names in brackets, if one is next.
func (c *cursor) optionalNames() []Ident {
	if !c.sees("(") || c.peek(0).opensQuery {
		return nil
	}
	return c.names()
}

// path reads names joined by dots. It stops before ".*".
func (c *cursor) path() []string {
	parts := []string{c.name().Name}
	for c.sees(".") && !c.sees(".", "*") {
		c.at++
		parts = append(parts, c.name().Name)
	}
	return parts
}

func (c *cursor) tableName() TableName {
	start := c.at
	parts := c.path()
	name := TableName{Place: c.placeOf(start), Name: parts[len(parts)-1]}
	if len(parts) > 2 {
		c.refuseAt(start, "a table name of more than two parts")
	}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	return name
}

func (c *cursor) failAt(i int, kind sqlerr.Kind, format string, args ...any) {
	fail(kind, c.placeOf(i).Pos, format, args...)
}

func (c *cursor) refuseAt(i int, feature string) {
	c.failAt(i, sqlerr.Unsupported, "%s is not supported", feature)
}

func (c *cursor) refuse(feature string) { c.refuseAt(c.at, feature) }

func (c *cursor) tooDeep(i int) {
	c.failAt(i, sqlerr.Limit, "the statement nests more than %d levels deep", MaxDepth)
}

// unexpected fails at the cursor. It names the feature that starts there if it knows one, and
// otherwise what was expected, if that is not empty.
func (c *cursor) unexpected(expected string) {
	t := c.peek(0)
	switch t.kind {
	case badToken, unclosedToken:
		c.failAt(c.at, sqlerr.Syntax, "%s", t.text)
	case refusedToken:
		c.refuse(t.text)
	}
	for _, keys := range []string{t.key() + " " + c.peek(1).key(), t.key()} {
		if feature, ok := refusedSyntax[keys]; ok {
			c.refuse(feature)
		}
	}
	if expected != "" {
		expected = ": expected " + expected
	}
	if t.kind == endToken {
		fail(sqlerr.Syntax, sqlerr.Pos(c.peek(-1).end+1), "syntax error at the end of the statement%s", expected)
	}
	c.failAt(c.at, sqlerr.Syntax, "syntax error at %.60q%s", c.spelling(c.at), expected)
}
