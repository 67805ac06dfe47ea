package function

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/volleysql/volley/columnar"
)

func textFunctions() []Scalar {
	return slices.Concat(textMeasures(), textJoins(), textParts(), textSearches(), textEdits())
}

func textMeasures() []Scalar {
	text, count := columnar.TypeVarchar, columnar.TypeBigInt
	size := func(unit int64, t columnar.Type) []Overload {
		return []Overload{neverFailing(func(out *columnar.Scratch, args []*columnar.Vector) error {
			result := out.Int64s()
			for i, s := range args[0].Strings() {
				result[i] = unit * int64(s.Len())
			}
			return nil
		}, count, t)}
	}
	firstChar := func(ifEmpty int64) []Overload {
		return []Overload{neverFailing(rowValue(func(r *argRow) int64 {
			if char, size := utf8.DecodeRune(r.bytes(0)); size > 0 {
				return int64(char)
			}
			return ifEmpty
		}), columnar.TypeInteger, text)}
	}
	return []Scalar{
		{
			Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Usage: "length(text)",
			Doc: "The number of characters (code points).", Overloads: []Overload{neverFailing(lengthKernel, count, text)},
		},
		{
			Name: "length_grapheme", Usage: "length_grapheme(text)", Doc: "The number of characters as a reader sees them.",
			Overloads: []Overload{neverFailing(rowValue(graphemeCount), count, text)},
		},
		{Name: "strlen", Usage: "strlen(text)", Doc: "The number of bytes in UTF-8.", Overloads: size(1, text)},
		{Name: "bit_length", Usage: "bit_length(text)", Doc: "The number of bits in UTF-8.", Overloads: size(8, text)},
		{Name: "octet_length", Usage: "octet_length(blob)", Doc: "The number of bytes of a BLOB or text.", Overloads: append(size(1, columnar.TypeBlob), size(1, text)...)},
		{Name: "ascii", Usage: "ascii(text)", Doc: "The code point of the first character, or 0 if there is none.", Overloads: firstChar(0)},
		{Name: "unicode", Aliases: []string{"ord"}, Usage: "unicode(text)", Doc: "The code point of the first character, or -1 if there is none.", Overloads: firstChar(-1)},
	}
}

func textEdits() []Scalar {
	text, blob, integer, count := columnar.TypeVarchar, columnar.TypeBlob, columnar.TypeInteger, columnar.TypeBigInt
	return []Scalar{
		{Name: "upper", Aliases: []string{"ucase"}, Usage: "upper(text)", Doc: "The text in upper case.", Overloads: []Overload{neverFailing(upperCase.kernel, text, text)}},
		{Name: "lower", Aliases: []string{"lcase"}, Usage: "lower(text)", Doc: "The text in lower case.", Overloads: []Overload{neverFailing(lowerCase.kernel, text, text)}},
		{Name: "chr", Usage: "chr(n)", Doc: "The character with a code point.", Overloads: []Overload{mayFail(rowText(appendChar), text, integer)}},
		{
			Name: "reverse", Usage: "reverse(text)", Doc: "The text backward. Accents stay on their letters.",
			Overloads: []Overload{neverFailing(rowText(appendReversed), text, text)},
		},
		{
			Name: "repeat", Usage: "repeat(text, n)", Doc: "The text, or a BLOB, n times over.",
			Overloads: []Overload{mayFail(rowText(appendRepeated), text, text, count), mayFail(rowText(appendRepeated), blob, blob, count)},
		},
		{
			Name: "lpad", Usage: "lpad(text, n, fill)", Doc: "The text filled on the left, or cut, to n characters.",
			Overloads: []Overload{mayFail(rowText(padding(true)), text, text, integer, text)},
		},
		{
			Name: "rpad", Usage: "rpad(text, n, fill)", Doc: "The text filled on the right, or cut, to n characters.",
			Overloads: []Overload{mayFail(rowText(padding(false)), text, text, integer, text)},
		},
		{Name: "replace", Usage: "replace(text, from, to)", Doc: "Replaces every occurrence of from.", Resolve: resolveReplace},
		{
			Name: "translate", Usage: "translate(text, from, to)",
			Doc:       "Replaces each character of from with the one at the same place in to, or removes it if there is none.",
			Overloads: []Overload{mayFail(rowText(appendTranslated), text, text, text, text)},
		},
		{
			Name: "overlay", Usage: "overlay(text, part, start[, length])", Doc: "Puts part in place of the characters from a position.",
			Overloads: []Overload{
				mayFail(rowText(appendOverlaid), text, text, text, count), mayFail(rowText(appendOverlaid), text, text, text, count, count),
			},
		},
		{
			Name: "strip_accents", Usage: "strip_accents(text)", Doc: "The text without accents and other marks.",
			Overloads: []Overload{mayFail(rowText(appendUnaccented), text, text)},
		},
		{
			Name: "nfc_normalize", Usage: "nfc_normalize(text)", Doc: "The text in Unicode's composed normal form.",
			Overloads: []Overload{mayFail(rowText(func(dst []byte, r *argRow) ([]byte, error) { return norm.NFC.Append(dst, r.bytes(0)...), nil }), text, text)},
		},
	}
}

func graphemeCount(r *argRow) int64 {
	s := r.bytes(0)
	if isASCIIText(s) {
		return int64(len(s))
	}
	return int64(uniseg.GraphemeClusterCount(r.text(0)))
}

func appendChar(dst []byte, r *argRow) ([]byte, error) {
	if !utf8.ValidRune(rune(r.int(0))) {
		return nil, badArgument("%d is not the code point of a character", r.int(0))
	}
	return utf8.AppendRune(dst, rune(r.int(0))), nil
}

func appendReversed(dst []byte, r *argRow) ([]byte, error) {
	s := r.bytes(0)
	if dst = append(dst, s...); isASCIIText(s) {
		slices.Reverse(dst)
		return dst, nil
	}
	for state := -1; len(s) > 0; {
		var cluster []byte
		cluster, s, _, state = uniseg.FirstGraphemeCluster(s, state)
		copy(dst[len(s):], cluster)
	}
	return dst, nil
}

func appendRepeated(dst []byte, r *argRow) ([]byte, error) {
	return appendCopies(dst, r.bytes(0), r.int(1))
}

func appendCopies(dst, s []byte, n int64) ([]byte, error) {
	if n <= 0 || len(s) == 0 {
		return dst, nil
	}
	if n > int64((MaxTextBytes-len(dst))/len(s)) {
		return nil, TextTooLong()
	}
	start, size := len(dst), int(n)*len(s)
	dst = slices.Grow(dst, size)[:start+size]
	for done := copy(dst[start:], s); done < size; done *= 2 {
		copy(dst[start+done:], dst[start:start+done])
	}
	return dst, nil
}

func padding(onLeft bool) func([]byte, *argRow) ([]byte, error) {
	return func(dst []byte, r *argRow) ([]byte, error) {
		s, fill := r.bytes(0), r.bytes(2)
		missing, fillChars := r.int(1)-int64(charCount(s)), int64(charCount(fill))
		switch {
		case missing <= 0:
			return append(dst, s[:charOffset(s, r.int(1))]...), nil
		case fillChars == 0:
			return nil, badArgument("cannot pad '%s' to %d characters with ''", s, r.int(1))
		case !onLeft:
			dst, s = append(dst, s...), nil
		}
		dst, err := appendCopies(dst, fill, missing/fillChars)
		return append(append(dst, fill[:charOffset(fill, missing%fillChars)]...), s...), err
	}
}

func resolveReplace(_ *Env, args []Arg) (*Overload, error) {
	text := columnar.TypeVarchar
	o := cheapest([]Overload{mayFail(rowText(appendReplaced), text, text, text, text)}, args)
	if o != nil && knownArg(args[1]) != nil && knownArg(args[2]) != nil && len(args[2].Const.Text) <= len(args[1].Const.Text) {
		o.Traits = Infallible
	}
	return o, nil
}

func appendReplaced(dst []byte, r *argRow) ([]byte, error) {
	s, from, to := r.bytes(0), r.bytes(1), r.bytes(2)
	for len(from) > 0 {
		before, after, found := bytes.Cut(s, from)
		if !found {
			break
		}
		if len(to) > len(from) && len(dst)+len(to) > MaxTextBytes {
			return nil, TextTooLong()
		}
		dst, s = append(append(dst, before...), to...), after
	}
	return append(dst, s...), nil
}

func appendTranslated(dst []byte, r *argRow) ([]byte, error) {
	from, to := r.bytes(1), r.bytes(2)
	for _, char := range r.text(0) {
		at := strings.IndexRune(r.text(1), char)
		if at < 0 {
			dst = utf8.AppendRune(dst, char)
			continue
		}
		rest := to[charOffset(to, int64(charCount(from[:at]))):]
		dst = append(dst, rest[:charOffset(rest, 1)]...)
	}
	return dst, nil
}

func appendOverlaid(dst []byte, r *argRow) ([]byte, error) {
	s, part := r.bytes(0), r.bytes(1)
	start, length := min(max(r.int(2), -maxSubstringReach), maxSubstringReach)-1, min(r.intOr(3, -1), maxSubstringReach)
	if length < 0 {
		length = int64(charCount(part))
	}
	dst = append(append(dst, s[:charOffset(s, start)]...), part...)
	return append(dst, s[charOffset(s, start+length):]...), nil
}

func appendUnaccented(dst []byte, r *argRow) ([]byte, error) {
	s := r.bytes(0)
	if isASCIIText(s) {
		return append(dst, s...), nil
	}
	dst = norm.NFD.Append(dst, s...)
	kept := dst[:0]
	for rest := dst; len(rest) > 0; {
		char, size := utf8.DecodeRune(rest)
		if !unicode.IsMark(char) {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	if !norm.NFC.IsNormal(kept) { // Hangul comes apart into letters, which must be joined again
		kept = append(kept[:0], norm.NFC.Bytes(kept)...)
	}
	return kept, nil
}
