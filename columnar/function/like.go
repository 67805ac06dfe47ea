package function

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

func likeOperators() []Scalar {
	return []Scalar{
		{
			Name: "like", Aliases: []string{"~~", "like_escape"}, Usage: "text LIKE pattern [ESCAPE character]",
			Doc: "Matches a pattern in which % is any run of characters and _ is any one.", Resolve: resolveLike(openLike),
		},
		{
			Name: "ilike", Aliases: []string{"~~*", "ilike_escape"}, Usage: "text ILIKE pattern [ESCAPE character]",
			Doc: "LIKE without regard to case.", Resolve: resolveLike(openCaselessLike),
		},
	}
}

func resolveLike(open func(*columnar.Lease, []*columnar.Value) (Kernel, error)) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		text := columnar.TypeVarchar
		o := cheapest([]Overload{neverFailing(nil, columnar.TypeBoolean, text, text), mayFail(nil, columnar.TypeBoolean, text, text, text)}, args)
		if o == nil {
			return nil, nil
		}
		if o.Open = open; len(args) == 3 && knownArg(args[1]) != nil && knownArg(args[2]) != nil {
			// ILIKE lowers its escape too, so a letter may escape more than it seems to.
			pattern, escape := args[1].Const.Text, args[2].Const.Text
			if _, err := compileLike(nil, pattern, escape); err == nil && strings.ToLower(escape) == strings.ToUpper(escape) {
				o.Traits = Infallible
			}
		}
		return o, nil
	}
}

// likePattern is a pattern without escapes: its wildcards are bytes that UTF-8 never uses.
type likePattern []byte

const (
	likeAnyRun  = 0xFF
	likeAnyChar = 0xFE
)

// compileLike reuses the memory of p.
func compileLike(p likePattern, pattern, escape string) (likePattern, error) {
	if len(escape) > 1 {
		return p, badArgument("the ESCAPE of a LIKE must be empty or one ASCII character, not '%s'", escape)
	}
	p = p[:0]
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case escape != "" && c == escape[0]:
			if i++; i == len(pattern) {
				return p, badArgument("the LIKE pattern '%s' ends with its escape character", pattern)
			}
			p = append(p, pattern[i])
		case c == '_':
			p = append(p, likeAnyChar)
		case c != '%':
			p = append(p, c)
		case len(p) == 0 || p[len(p)-1] != likeAnyRun:
			p = append(p, likeAnyRun)
		}
	}
	return p, nil
}

// cut splits p at its first %.
func (p likePattern) cut() (segment, rest likePattern, found bool) {
	if at := bytes.IndexByte(p, likeAnyRun); at >= 0 {
		return p[:at], p[at+1:], true
	}
	return p, nil, false
}

// matches never goes back over a %. What lies between two of them has a fixed number of
// characters, so its leftmost occurrence leaves the most text for the rest.
func (p likePattern) matches(text []byte) bool {
	segment, p, more := p.cut()
	text, ok := segment.consume(text)
	if !more {
		return ok && len(text) == 0
	}
	for ok {
		if segment, p, more = p.cut(); !more {
			return segment.ends(text)
		}
		text, ok = segment.seek(text)
	}
	return false
}

// consume matches a pattern without % at the start of text, and returns what follows.
func (p likePattern) consume(text []byte) (rest []byte, ok bool) {
	for _, c := range p {
		switch {
		case len(text) == 0:
			return nil, false
		case c == likeAnyChar:
			_, size := utf8.DecodeRune(text)
			text = text[size:]
		case c == text[0]:
			text = text[1:]
		default:
			return nil, false
		}
	}
	return text, true
}

// seek is consume at the first place where it succeeds.
func (p likePattern) seek(text []byte) (rest []byte, ok bool) {
	for ; len(p) > 0 && p[0] == likeAnyChar; p = p[1:] {
		if text, ok = p[:1].consume(text); !ok {
			return nil, false
		}
	}
	anchor := p.literalStart()
	for {
		at := bytes.Index(text, anchor)
		if at < 0 {
			return nil, false
		}
		if rest, ok = p[len(anchor):].consume(text[at+len(anchor):]); ok {
			return rest, true
		}
		text = text[at+1:]
	}
}

// ends matches a pattern without % at the end of text.
func (p likePattern) ends(text []byte) bool {
	for _, c := range slices.Backward(p) {
		switch {
		case len(text) == 0:
			return false
		case c == likeAnyChar:
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		case c == text[len(text)-1]:
			text = text[:len(text)-1]
		default:
			return false
		}
	}
	return true
}

// literalStart is what comes before the first wildcard.
func (p likePattern) literalStart() []byte {
	for i, c := range p {
		if c >= likeAnyChar {
			return p[:i]
		}
	}
	return p
}

// marker picks the quickest way to match many rows. Where that cannot decide, it narrows
// the rows down for the general matcher.
func (p likePattern) marker(mem *columnar.Lease) textMarker {
	prefix := string(p.literalStart())
	if len(prefix) == len(p) {
		return markPrefix(prefix, uint32(len(prefix)))
	}
	var literals []string
	for rest := p; len(rest) > 0; {
		literal := rest.literalStart()
		literals, rest = append(literals, string(literal)), rest[min(len(literal)+1, len(rest)):]
	}
	plain := !slices.Contains(p, likeAnyChar)
	mark, decided := markContaining(mem, literals), plain && p[len(p)-1] == likeAnyRun
	switch {
	case prefix != "":
		mark, decided = markPrefix(prefix, math.MaxUint32), plain && len(p) == len(prefix)+1
	case plain && len(literals) == 2 && !decided:
		mark, decided = markSuffix(literals[1]), true
	}
	if decided {
		return mark
	}
	return mark.and(func(s *columnar.String) bool { return p.matches(s.Bytes()) })
}

func openLike(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error) {
	if !slices.Contains(consts[1:], nil) {
		escape := ""
		if len(consts) > 2 {
			escape = consts[2].Text
		}
		// A faulty pattern is left to fail on the first row, if there is one.
		if p, err := compileLike(nil, consts[1].Text, escape); err == nil {
			return p.marker(mem).kernel, nil
		}
	}
	var p likePattern
	return func(out *columnar.Scratch, args []*columnar.Vector) (err error) {
		mask, r := out.Bits(), openArgRow(args)
		defer r.close()
		for r.at = range out.Len {
			escape := ""
			if len(args) > 2 {
				escape = r.text(2)
			}
			if p, err = compileLike(p, r.text(1), escape); err != nil {
				return err
			}
			mask.Put(r.at, p.matches(r.bytes(0)))
		}
		return nil
	}, nil
}

func openCaselessLike(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error) {
	lowConsts := make([]*columnar.Value, len(consts))
	for i, k := range consts {
		if k != nil {
			lowConsts[i] = new(columnar.TextValue(strings.ToLower(k.Text)))
		}
	}
	like, err := openLike(mem, lowConsts)
	scratches, lowered := columnar.NewScratches(mem, len(consts)), make([]*columnar.Vector, len(consts))
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		for i := range args {
			if k := lowConsts[i]; k != nil {
				if lowered[i] == nil || lowered[i].Len != out.Len {
					lowered[i] = scratches[i].Repeat(*k, out.Len)
				}
				continue
			}
			lowered[i] = scratches[i].Reset(columnar.TypeVarchar, columnar.FormString, out.Len)
			if err := lowerCase.kernel(&scratches[i], args[i:i+1]); err != nil {
				return err
			}
		}
		return like(out, lowered)
	}, err
}
