package function

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

// textParts are the functions whose result is a view into their first argument.
func textParts() []Scalar {
	text, count := columnar.TypeVarchar, columnar.TypeBigInt
	return []Scalar{
		{
			Name: "substring", Aliases: []string{"substr"}, Usage: "substring(text, start[, length])",
			Doc:     "Characters from a position, counted from 1, or from the end if negative. A negative length runs backward.",
			Resolve: resolveSubstring,
		},
		{
			Name: "left", Usage: "left(text, n)", Doc: "The first n characters, or all but the last -n.",
			Overloads: []Overload{neverFailing(rowSlice(leftChars), text, text, count)},
		},
		{
			Name: "right", Usage: "right(text, n)", Doc: "The last n characters, or all but the first -n.",
			Overloads: []Overload{neverFailing(rowSlice(rightChars), text, text, count)},
		},
		{
			Name: "trim", Aliases: []string{"btrim"}, Usage: "trim(text[, characters])",
			Doc: "Removes spaces, or the given characters, from both ends.", Overloads: trimming(bytes.TrimFunc, bytes.Trim),
		},
		{Name: "ltrim", Usage: "ltrim(text[, characters])", Doc: "Removes spaces, or the given characters, from the start.", Overloads: trimming(bytes.TrimLeftFunc, bytes.TrimLeft)},
		{Name: "rtrim", Usage: "rtrim(text[, characters])", Doc: "Removes spaces, or the given characters, from the end.", Overloads: trimming(bytes.TrimRightFunc, bytes.TrimRight)},
		{
			Name: "split_part", Usage: "split_part(text, separator, n)",
			Doc:       "The nth part between separators, counted from the end if negative, or '' if there is none.",
			Overloads: []Overload{neverFailing(rowSlice(splitPart), text, text, text, count)},
		},
	}
}

const maxSubstringReach = math.MaxUint32

func inSubstringReach(n int64) bool { return -maxSubstringReach-1 <= n && n <= maxSubstringReach }

func resolveSubstring(_ *Env, args []Arg) (*Overload, error) {
	text, count := columnar.TypeVarchar, columnar.TypeBigInt
	checked := func(out *columnar.Scratch, args []*columnar.Vector) error {
		for _, v := range args[1:] {
			for _, n := range v.Int64s() {
				if !inSubstringReach(n) {
					return badArgument("a substring's start and length must be within %d of zero, and %d is not", int64(maxSubstringReach), n)
				}
			}
		}
		return substringKernel(out, args)
	}
	o := cheapest([]Overload{mayFail(checked, text, text, count), mayFail(checked, text, text, count, count)}, args)
	if o == nil {
		return nil, nil
	}
	for _, arg := range args[1:] {
		if k := knownArg(arg); arg.Type.Kind > columnar.KindInteger && (k == nil || !k.Type.IsInteger() || !inSubstringReach(k.Int.Clamp64())) {
			return o, nil
		}
	}
	o.Traits, o.Kernel = Infallible, substringKernel
	return o, nil
}

func substringKernel(out *columnar.Scratch, args []*columnar.Vector) error {
	views, starts, result := args[0].Strings(), args[1].Int64s(), out.Strings()
	lengths := args[len(args)-1].Int64s()
	for i := range views {
		s, from, length := views[i].Bytes(), starts[i]-1, int64(2*maxSubstringReach)
		if len(args) > 2 {
			length = lengths[i]
		}
		if from < -1 {
			from += 1 + int64(charCount(s))
		}
		to := from + length
		if length < 0 {
			from, to = to, from
		}
		from = max(from, 0)
		s = s[charOffset(s, from):]
		result[i] = columnar.View(s[:charOffset(s, to-from)])
	}
	return nil
}

func leftChars(r *argRow) []byte {
	s, n := r.bytes(0), r.int(1)
	if n < 0 {
		n += int64(charCount(s))
	}
	return s[:charOffset(s, n)]
}

func rightChars(r *argRow) []byte {
	s, n := r.bytes(0), r.int(1)
	if n < 0 {
		return s[charOffset(s, -max(n, -math.MaxInt64)):]
	}
	return s[charOffset(s, int64(charCount(s))-n):]
}

func isTrimmedSpace(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

func trimming(byTest func([]byte, func(rune) bool) []byte, bySet func([]byte, string) []byte) []Overload {
	text := columnar.TypeVarchar
	visible := func(b byte) bool { return ' ' < b && b < utf8.RuneSelf }
	spaces := func(r *argRow) []byte {
		s := r.bytes(0)
		if len(s) > 0 && visible(s[0]) && visible(s[len(s)-1]) {
			return s
		}
		return byTest(s, isTrimmedSpace)
	}
	return []Overload{
		neverFailing(rowSlice(spaces), text, text),
		neverFailing(rowSlice(func(r *argRow) []byte { return bySet(r.bytes(0), r.text(1)) }), text, text, text),
	}
}

func splitPart(r *argRow) []byte {
	s, separator, n := r.bytes(0), r.bytes(1), r.int(2)
	switch {
	case n >= 0:
	case len(separator) == 0:
		n += int64(charCount(s)) + 1
	default:
		n += int64(bytes.Count(s, separator)) + 2
	}
	if n <= 0 {
		return nil
	}
	if len(separator) == 0 {
		s = s[charOffset(s, n-1):]
		return s[:charOffset(s, 1)]
	}
	for {
		part, rest, found := bytes.Cut(s, separator)
		if n--; n == 0 {
			return part
		}
		if !found {
			return nil
		}
		s = rest
	}
}
