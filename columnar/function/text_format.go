package function

import (
	"strings"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

func formatFunctions() []Scalar {
	return []Scalar{
		{
			Name: "format", Usage: "format(template, x, ...)", Resolve: resolveTemplate(appendBraceTemplate),
			Doc: "Fills a template whose fields are written {}, {0} or {:>8,.2f}, as in Python.",
		},
		{
			Name: "printf", Usage: "printf(template, x, ...)", Resolve: resolveTemplate(appendPercentTemplate),
			Doc: "Fills a template whose fields are written %s, %5d or %.2f, as in C.",
		},
	}
}

func resolveTemplate(fill func([]byte, *argRow) ([]byte, error)) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		if len(args) == 0 || !CanCoerce(args[0], columnar.TypeVarchar) {
			return nil, nil
		}
		o := mayFail(rowText(fill), columnar.TypeVarchar)
		for _, arg := range args {
			t := arg.Type
			switch {
			case t.IsInteger() || t == columnar.TypeBoolean:
			case t.IsNumeric():
				t = columnar.TypeDouble
			default:
				t = columnar.TypeVarchar
			}
			o.Params = append(o.Params, t)
		}
		return &o, nil
	}
}

// templateReader takes a template apart, and hands out the row's values to its fields.
type templateReader struct {
	row      *argRow
	rest     string
	taken    int  // how many values went to fields without a number
	numbered bool // whether a field had one
	err      error
}

func (t *templateReader) fail(why string) {
	if t.err == nil {
		t.err = badArgument("the template '%s' %s", t.row.text(0), why)
	}
}

// accept consumes the next byte if it is one of those in set, and otherwise returns zero.
func (t *templateReader) accept(set string) (c byte) {
	if t.rest != "" && strings.IndexByte(set, t.rest[0]) >= 0 {
		c, t.rest = t.rest[0], t.rest[1:]
	}
	return c
}

// number is -1 if no digit comes next.
func (t *templateReader) number() int {
	n := -1
	for ; t.rest != "" && t.rest[0]-'0' < 10; t.rest = t.rest[1:] {
		n = min(10*max(n, 0)+int(t.rest[0]-'0'), MaxTextBytes+1)
	}
	return n
}

// value is the one with this index, or the next if that is negative. It is nil after a fault.
func (t *templateReader) value(index int) *columnar.Vector {
	if index >= 0 {
		t.numbered = true
	} else {
		index = t.taken
		t.taken++
	}
	if t.numbered && t.taken > 0 {
		t.fail("has fields both with and without numbers")
	}
	if index+1 >= len(t.row.args) {
		t.fail("needs more values than it was given")
	}
	if t.err != nil {
		return nil
	}
	return t.row.args[index+1]
}

// size is a width or precision that comes from a value.
func (t *templateReader) size(index int) int {
	v := t.value(index)
	if v == nil || !v.Type.IsInteger() {
		t.fail("needs an integer for a width or precision")
		return 0
	}
	return int(min(max(exactAt(v, t.row.at).Clamp64(), -MaxTextBytes-1), MaxTextBytes+1))
}

func (t *templateReader) fill(dst []byte, f *templateField, v *columnar.Vector) []byte {
	if t.err == nil {
		dst, t.err = f.append(dst, v, t.row.at)
	}
	return dst
}

func appendBraceTemplate(dst []byte, r *argRow) ([]byte, error) {
	t := templateReader{row: r, rest: r.text(0)}
	for t.rest != "" && t.err == nil {
		switch brace := t.accept("{}"); {
		case brace == 0:
			dst, t.rest = append(dst, t.rest[0]), t.rest[1:]
		case t.rest != "" && t.rest[0] == brace:
			dst, t.rest = append(dst, brace), t.rest[1:]
		case brace == '}':
			t.fail("has a } that closes nothing")
		default:
			v, f := t.value(t.number()), templateField{fill: " ", precision: -1}
			if t.accept(":") != 0 {
				t.braceField(&f)
			}
			t.closeBrace()
			dst = t.fill(dst, &f, v)
		}
	}
	return dst, t.err
}

func (t *templateReader) closeBrace() {
	if t.accept("}") == 0 {
		t.fail("has a field that is not of the form {number:fill align sign # 0 width , .precision type}")
	}
}

func (t *templateReader) braceField(f *templateField) {
	const alignments = "<>^="
	if _, n := utf8.DecodeRuneInString(t.rest); n < len(t.rest) && t.rest[0] != '}' && strings.IndexByte(alignments, t.rest[n]) >= 0 {
		f.fill, t.rest = t.rest[:n], t.rest[n:]
	}
	f.align, f.sign = t.accept(alignments), t.accept("+- ")
	t.thousands(f)
	f.marked = t.accept("#") != 0
	if t.accept("0") != 0 {
		f.fill, f.align = "0", '='
	}
	f.width = max(t.braceSize(), 0)
	t.thousands(f)
	if t.accept(".") != 0 {
		if f.precision = t.braceSize(); f.precision < 0 {
			t.fail("has a . without a precision")
		}
	}
	f.verb = t.accept("sdxXobBeEfFgG")
}

func (t *templateReader) braceSize() int {
	if t.accept("{") == 0 {
		return t.number()
	}
	defer t.closeBrace()
	n := t.size(t.number())
	if n < 0 {
		t.fail("was given a negative width or precision")
	}
	return n
}

func (t *templateReader) thousands(f *templateField) {
	if c := t.accept(",_'"); c != 0 {
		f.thousands = c
	} else if len(t.rest) > 1 && t.rest[0] == 't' && t.rest[1] < utf8.RuneSelf {
		f.thousands, t.rest = t.rest[1], t.rest[2:]
	}
}

func appendPercentTemplate(dst []byte, r *argRow) ([]byte, error) {
	t := templateReader{row: r, rest: r.text(0)}
	for t.err == nil {
		literal, rest, found := strings.Cut(t.rest, "%")
		if dst, t.rest = append(dst, literal...), rest; !found {
			break
		}
		if t.accept("%") != 0 {
			dst = append(dst, '%')
			continue
		}
		index := t.number() - 1
		if t.accept("$") == 0 {
			index, t.rest = -1, rest
		}
		f := t.percentField()
		dst = t.fill(dst, &f, t.value(index))
	}
	return dst, t.err
}

func (t *templateReader) percentField() templateField {
	f := templateField{fill: " ", align: '>', precision: -1, likeC: true}
	const flags = "-+ #0,_'"
	for flag := t.accept(flags); flag != 0; flag = t.accept(flags) {
		switch flag {
		case '-':
			f.align = '<'
		case '+', ' ':
			f.sign = max(f.sign, flag)
		case '#':
			f.marked = true
		case '0':
			f.fill = "0"
		default:
			f.thousands = flag
		}
	}
	if f.width = max(t.number(), 0); t.accept("*") != 0 {
		if f.width = t.size(-1); f.width < 0 {
			f.width, f.align = -f.width, '<'
		}
	}
	if t.accept(".") != 0 {
		if f.precision = max(t.number(), 0); t.accept("*") != 0 {
			f.precision = max(t.size(-1), -1)
		}
	}
	t.rest = strings.TrimLeft(t.rest, "lhzjtL") // C's sizes: the value knows its own
	if f.verb = t.accept("sdiucxXobBeEfFgG"); f.verb == 0 {
		t.fail("has a field that does not end in one of the letters sdiucxXobeEfgG")
	}
	if f.align == '<' || f.verb == 's' {
		f.fill = " "
	} else if f.fill == "0" {
		f.align = '='
	}
	return f
}
