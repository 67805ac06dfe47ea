package function

import (
	"errors"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// regexpOptions are what the option letters and the function itself ask for.
type regexpOptions struct {
	flags  syntax.Flags
	whole  bool // the match must cover the text
	global bool // replace every match
	keep   bool // extract the whole text where nothing matches
}

// parseRegexpOptions takes the letters that all functions share, and those in extra.
func parseRegexpOptions(letters, extra string) (regexpOptions, error) {
	o := regexpOptions{flags: syntax.Perl}
	for _, letter := range letters {
		if allowed := "cilmnps" + extra; !strings.ContainsRune(allowed+" \t\n", letter) {
			return o, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%q is not an option of this function; its options are the letters %s", letter, allowed)
		}
		switch letter {
		case 'c':
			o.flags &^= syntax.FoldCase
		case 'i':
			o.flags |= syntax.FoldCase
		case 'l':
			o.flags |= syntax.Literal
		case 'm', 'n', 'p':
			o.flags &^= syntax.DotNL
		case 's':
			o.flags |= syntax.DotNL
		case 'g':
			o.global = true
		case 'k':
			o.keep = true
		}
	}
	return o, nil
}

// regexpPattern is a compiled expression with what a cheaper search can know of it.
type regexpPattern struct {
	*regexp.Regexp
	literals []string // every match holds these, in order
	anchored bool     // every match begins the text, with literals[0]
	plain    bool     // whatever passes those tests is a match
}

func compileRegexp(pattern string, o regexpOptions) (*regexpPattern, error) {
	tree, err := syntax.Parse(pattern, o.flags)
	if err != nil {
		return nil, badRegexp(pattern, err)
	}
	if o.whole {
		tree = &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{{Op: syntax.OpBeginText}, tree, {Op: syntax.OpEndText}}}
	}
	p := new(regexpPattern)
	if p.Regexp, err = regexp.Compile(tree.String()); err != nil {
		return nil, badRegexp(pattern, err)
	}
	steps := regexpSteps(nil, tree)
	for _, step := range steps {
		if isExactLiteral(step) {
			p.literals = append(p.literals, string(step.Rune))
		}
	}
	p.anchored = len(steps) > 1 && steps[0].Op == syntax.OpBeginText && isExactLiteral(steps[1])
	p.plain = len(p.literals) == 1 && len(steps) == 1+columnar.Count(p.anchored)
	return p, nil
}

func badRegexp(pattern string, err error) error {
	if fault := (*syntax.Error)(nil); errors.As(err, &fault) {
		return badArgument("'%s' is not a regular expression: %s", pattern, fault.Code)
	}
	return badArgument("'%s' is not a regular expression: %w", pattern, err)
}

// regexpSteps appends what a match goes through, one after another.
func regexpSteps(steps []*syntax.Regexp, tree *syntax.Regexp) []*syntax.Regexp {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range tree.Sub {
			steps = regexpSteps(steps, sub)
		}
		return steps
	case syntax.OpPlus:
		steps = regexpSteps(steps, tree.Sub[0])
	}
	return append(steps, tree)
}

func isExactLiteral(step *syntax.Regexp) bool {
	return step.Op == syntax.OpLiteral && step.Flags&syntax.FoldCase == 0 &&
		!slices.ContainsFunc(step.Rune, func(r rune) bool { return !utf8.ValidRune(r) })
}

// candidates marks every string that matches, and perhaps others.
func (p *regexpPattern) candidates(mem *columnar.Lease) textMarker {
	if p.anchored {
		return markPrefix(p.literals[0], math.MaxUint32)
	}
	return markContaining(mem, p.literals)
}

// regexpRows gives one task the pattern of each row, and tells it which rows cannot match.
type regexpRows struct {
	options  regexpOptions
	mem      *columnar.Lease
	constant *regexpPattern
	filter   textMarker
	possible columnar.Bitmap
	compiled map[string]*regexpPattern
}

func openRegexpRows(mem *columnar.Lease, o regexpOptions, constant *regexpPattern) *regexpRows {
	if constant == nil {
		return &regexpRows{options: o, compiled: map[string]*regexpPattern{}}
	}
	return &regexpRows{mem: mem, constant: constant, filter: constant.candidates(mem)}
}

// begin comes before the rows of each batch.
func (x *regexpRows) begin(texts *columnar.Vector) {
	if x.constant != nil {
		x.possible = columnar.Reuse(x.mem, x.possible, columnar.Words(texts.Len))
		x.filter(x.possible, texts.Strings())
	}
}

func (x *regexpRows) pattern(r *argRow) (p *regexpPattern, mayMatch bool, err error) {
	if x.constant != nil {
		return x.constant, x.possible.Get(r.at), nil
	}
	if p = x.compiled[r.text(1)]; p == nil {
		const mostKept = 512
		if len(x.compiled) == mostKept {
			clear(x.compiled)
		}
		pattern := strings.Clone(r.text(1))
		if p, err = compileRegexp(pattern, x.options); err != nil {
			return nil, false, err
		}
		x.compiled[pattern] = p
	}
	return p, true, nil
}
