package function

import (
	"bytes"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

func regexpFunctions() []Scalar {
	text := columnar.TypeVarchar
	return []Scalar{
		{
			Name: "regexp_matches", Aliases: []string{"regexp_like"}, Usage: "regexp_matches(text, pattern[, options])", Resolve: resolveRegexpMatch(false),
			Doc: "Whether an RE2 pattern occurs in the text. Options: i ignores case, s lets . match a newline, l takes the pattern literally.",
		},
		{
			Name: "regexp_full_match", Usage: "regexp_full_match(text, pattern[, options])", Resolve: resolveRegexpMatch(true),
			Doc: "Whether a pattern matches all of the text.",
		},
		{
			Name: "regexp_extract", Usage: "regexp_extract(text, pattern[, group][, options])", Resolve: resolveRegexpExtract,
			Doc: "The first match or one of its groups. Without a match it is '', or the whole text with option k.",
		},
		{
			Name: "regexp_replace", Usage: "regexp_replace(text, pattern, replacement[, options])", Resolve: resolveRegexpReplace,
			Doc: `Replaces the first match, or all with option g. In the replacement, \1 to \9 are groups and \0 is the match.`,
		},
		{
			Name: "regexp_escape", Usage: "regexp_escape(text)", Doc: "A pattern that matches just this text.",
			Overloads: []Overload{mayFail(rowText(appendRegexpEscaped), text, text)},
		},
	}
}

// regexpCall is a resolved call whose kernel is yet to be chosen.
type regexpCall struct {
	Overload
	options  regexpOptions
	constant *regexpPattern
}

// resolveRegexp takes params and, after them, an optional constant of option letters.
func resolveRegexp(args []Arg, whole bool, extraOptions string, result columnar.Type, params ...columnar.Type) (*regexpCall, error) {
	o := cheapest([]Overload{mayFail(nil, result, params...), mayFail(nil, result, append(params, columnar.TypeVarchar)...)}, args)
	if o == nil {
		return nil, nil
	}
	letters := ""
	if len(args) > len(params) {
		k := knownArg(args[len(params)])
		if k == nil {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the options of a regular expression must be a constant other than NULL")
		}
		letters = k.Text
	}
	call := &regexpCall{Overload: *o}
	var err error
	if call.options, err = parseRegexpOptions(letters, extraOptions); err != nil {
		return nil, err
	}
	if call.options.whole = whole; knownArg(args[1]) != nil {
		if call.constant, err = compileRegexp(args[1].Const.Text, call.options); err != nil {
			return nil, err
		}
		call.Traits = Infallible
	}
	return call, nil
}

// with completes the overload with a kernel that each task makes for itself.
func (c *regexpCall) with(kernel func(*regexpRows) Kernel) *Overload {
	c.Open = func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
		rows := openRegexpRows(mem, c.options, c.constant)
		k := kernel(rows)
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			rows.begin(args[0])
			return k(out, args)
		}, nil
	}
	return &c.Overload
}

func resolveRegexpMatch(whole bool) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		call, err := resolveRegexp(args, whole, "", columnar.TypeBoolean, columnar.TypeVarchar, columnar.TypeVarchar)
		if call == nil {
			return nil, err
		}
		return call.with(func(rows *regexpRows) Kernel {
			return func(out *columnar.Scratch, args []*columnar.Vector) error {
				mask, r := out.Bits(), openArgRow(args)
				defer r.close()
				if rows.constant != nil && rows.constant.plain {
					copy(mask, rows.possible)
					return nil
				}
				for r.at = range out.Len {
					p, mayMatch, err := rows.pattern(r)
					if err != nil {
						return err
					}
					mask.Put(r.at, mayMatch && p.Match(r.bytes(0)))
				}
				return nil
			}
		}), nil
	}
}

func resolveRegexpExtract(_ *Env, args []Arg) (*Overload, error) {
	text := columnar.TypeVarchar
	params, group := types(text, text), int64(0)
	if len(args) == 4 || len(args) == 3 && args[2].Type != text {
		params = append(params, columnar.TypeInteger)
	}
	call, err := resolveRegexp(args, false, "k", text, params...)
	if call == nil {
		return nil, err
	}
	if len(params) == 3 {
		k := args[2].Const
		if k == nil || k.Type == text || uint64(k.Int.Int64()) > 9 {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the group to extract must be a constant from 0 to 9")
		}
		group = k.Int.Int64()
	}
	return call.with(func(rows *regexpRows) Kernel {
		return rowValueChecked(func(r *argRow) (columnar.String, error) {
			p, mayMatch, err := rows.pattern(r)
			var bounds []int
			switch s := r.bytes(0); {
			case !mayMatch:
			case group == 0:
				bounds = p.FindIndex(s)
			default:
				bounds = p.FindSubmatchIndex(s)
			}
			if len(bounds) <= int(2*group) && call.options.keep {
				return r.strings[0][r.at], err
			}
			return columnar.View(matchedGroup(r.bytes(0), bounds, int(group))), err
		})
	}), nil
}

func matchedGroup(s []byte, bounds []int, group int) []byte {
	if 2*group >= len(bounds) || bounds[2*group] < 0 {
		return nil
	}
	return s[bounds[2*group]:bounds[2*group+1]]
}

func resolveRegexpReplace(_ *Env, args []Arg) (*Overload, error) {
	text := columnar.TypeVarchar
	call, err := resolveRegexp(args, false, "g", text, text, text, text)
	if call == nil {
		return nil, err
	}
	call.Traits = 0
	most := 1
	if call.options.global {
		most = -1
	}
	return call.with(func(rows *regexpRows) Kernel {
		return rowText(func(dst []byte, r *argRow) ([]byte, error) {
			s, replacement, done := r.bytes(0), r.bytes(2), 0
			p, mayMatch, err := rows.pattern(r)
			if err == nil {
				err = checkReplacement(replacement, p.NumSubexp())
			}
			if err != nil || !mayMatch {
				return append(dst, s...), err
			}
			for _, bounds := range p.FindAllSubmatchIndex(s, most) {
				if dst, done = appendReplacement(append(dst, s[done:bounds[0]]...), replacement, s, bounds), bounds[1]; len(dst) > MaxTextBytes {
					return nil, TextTooLong()
				}
			}
			return append(dst, s[done:]...), nil
		})
	}), nil
}

func checkReplacement(replacement []byte, groups int) error {
	for rest := replacement; ; rest = rest[1:] {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte{'\\'}); !found {
			return nil
		}
		if len(rest) == 0 || rest[0] != '\\' && int(rest[0]-'0') > min(groups, 9) {
			return badArgument(`in the replacement '%s', \ must be followed by \ or by a group from 0 to %d`, replacement, min(groups, 9))
		}
	}
}

// appendReplacement stops early once dst is too long.
func appendReplacement(dst, replacement, s []byte, bounds []int) []byte {
	for i := 0; i < len(replacement) && len(dst) <= MaxTextBytes; i++ {
		if replacement[i] == '\\' {
			if i++; replacement[i] != '\\' {
				dst = append(dst, matchedGroup(s, bounds, int(replacement[i]-'0'))...)
				continue
			}
		}
		dst = append(dst, replacement[i])
	}
	return dst
}

func appendRegexpEscaped(dst []byte, r *argRow) ([]byte, error) {
	for _, c := range r.bytes(0) {
		switch {
		case c == 0:
			dst = append(dst, `\x00`...)
		case c >= utf8.RuneSelf || c == '_' || isAlphanumericByte(c):
			dst = append(dst, c)
		default:
			dst = append(dst, '\\', c)
		}
	}
	return dst, nil
}
