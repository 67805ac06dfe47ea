package sql

import (
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"

	"github.com/volleysql/volley/internal/sqlerr"
)

// Statements parses a script one statement at a time, so that the caller can run each before
// the next is read. It skips empty statements, and ends after the first error.
func Statements(script string) iter.Seq2[Parsed, error] {
	return func(yield func(Parsed, error) bool) {
		s := scanner{src: script}
		for s.at < len(script) {
			parsed, err := parseNext(&s)
			if err != nil {
				yield(Parsed{}, sqlerr.Locate(err, script))
				return
			}
			if parsed.Statement != nil && !yield(parsed, nil) {
				return
			}
		}
	}
}

// Parse parses text that holds exactly one statement.
func Parse(text string) (Parsed, error) {
	var only Parsed
	for parsed, err := range Statements(text) {
		if err != nil {
			return Parsed{}, err
		}
		if only.Statement != nil {
			err = sqlerr.Errorf(sqlerr.Syntax, parsed.Statement.Position(), "only one statement is allowed here")
			return Parsed{}, sqlerr.Locate(err, text)
		}
		only = parsed
	}
	if only.Statement == nil {
		return Parsed{}, sqlerr.Errorf(sqlerr.Syntax, sqlerr.NoPos, "the text holds no statement")
	}
	return only, nil
}

// Complete reports whether text ends in a semicolon, outside strings, quoted names and comments.
func Complete(text string) bool {
	s := scanner{src: text}
	complete := false
	for t := s.next(); t.kind != endToken; t = s.next() {
		complete = t.key() == ";"
	}
	return complete
}

// A reader takes one statement through the three steps.
type reader struct {
	lowerer
	tidb *parser.Parser
}

var readers = sync.Pool{New: func() any { return &reader{tidb: newTiDBParser()} }}

// maxPooledTokens keeps the buffers of an unusually long statement out of the pool.
const maxPooledTokens = 1 << 14

// parseNext reads up to the next semicolon. The result has no Statement if nothing is there.
func parseNext(s *scanner) (parsed Parsed, err error) {
	if len(s.src) > maxScriptBytes {
		return parsed, sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos, "the script is longer than %d bytes", maxScriptBytes)
	}
	r, _ := readers.Get().(*reader)
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case failure:
			err = fault.err
		default:
			err = sqlerr.FromPanic(fault)
			return
		}
		if cap(r.tokens) <= maxPooledTokens {
			readers.Put(r)
		}
	}()
	r.load(s)
	if r.atEnd() {
		return parsed, nil
	}
	parsed.Params, parsed.ParamNames = r.numberParams()
	parsed.Statement = r.statement()
	if !r.atEnd() {
		r.unexpected("")
	}
	parsed.Text = r.textFrom(0)
	return parsed, nil
}

// load takes one statement's tokens from s, closes them with an endToken, and pairs brackets.
func (r *reader) load(s *scanner) {
	r.cursor = cursor{src: s.src, tokens: r.tokens[:0]}
	r.connectives, r.setOperations, r.insertValues = 0, 0, nil
	open := make([]int, 0, 16)
	for {
		t, i := s.next(), len(r.tokens)
		if t.key() == ";" {
			t.kind = endToken
		}
		r.tokens = append(r.tokens, t)
		switch key := t.key(); {
		case t.kind == endToken:
			for _, unclosed := range open {
				r.pair(unclosed, i)
			}
			return
		case i == maxTokens:
			r.failAt(i, sqlerr.Limit, "the statement has more than %d tokens", maxTokens)
		case key == "(" || key == "[":
			if open = append(open, i); len(open) > MaxDepth {
				r.tooDeep(i)
			}
		case (key == ")" || key == "]") && len(open) > 0:
			r.pair(open[len(open)-1], i)
			open = open[:len(open)-1]
		}
	}
}

// pair links two brackets. Those between them are already paired.
func (c *cursor) pair(open, closing int) {
	t := c.token(open)
	t.link = int32(closing)
	if t.text != "(" {
		return
	}
	if c.token(open + 1).opensQuery {
		next := c.after(open + 1)
		t.opensQuery = next >= closing || queryTails[c.token(next).key()]
	} else {
		t.opensQuery = c.startsQuery(open + 1)
	}
}

// numberParams gives every parameter its number. A ? follows the highest number before it.
func (c *cursor) numberParams() (count int, names []string) {
	var numbers map[string]int
	for i := range c.tokens {
		t := &c.tokens[i]
		if t.kind != paramToken {
			continue
		}
		named, number := t.isNamedParam(), count+1
		switch {
		case count > 0 && named != (names != nil):
			c.failAt(i, sqlerr.Syntax, "named and numbered parameters cannot be mixed")
		case named:
			if numbers == nil {
				numbers = map[string]int{}
			}
			name := strings.ToLower(t.text)
			if numbers[name] == 0 {
				numbers[name], names = number, append(names, t.text)
			}
			number = numbers[name]
		case t.text != "":
			if number, _ = strconv.Atoi(t.text); number < 1 {
				c.failAt(i, sqlerr.Syntax, "a parameter's number counts from 1")
			}
		}
		if number > maxParams {
			c.failAt(i, sqlerr.Limit, "the statement has more than %d parameters", maxParams)
		}
		t.link, count = int32(number), max(count, number)
	}
	return count, names
}

func (t *token) isNamedParam() bool { return t.text != "" && !isDigit(t.text[0]) }
