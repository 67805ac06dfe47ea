package function

import (
	"bytes"
	"encoding/base64"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

const radixDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func encodingFunctions() []Scalar {
	text, blob, big, integer := columnar.TypeVarchar, columnar.TypeBlob, columnar.TypeBigInt, columnar.TypeInteger
	one := func(f func([]byte, *argRow) ([]byte, error), result, param columnar.Type) []Overload {
		return []Overload{mayFail(rowText(f), result, param)}
	}
	size := func(base uint64, units ...string) []Overload {
		return []Overload{neverFailing(rowText(func(dst []byte, r *argRow) ([]byte, error) { return appendByteSize(dst, r.int(0), base, units), nil }), text, big)}
	}
	return []Scalar{
		{Name: "hex", Aliases: []string{"to_hex"}, Usage: "hex(x)", Doc: "An integer, or the bytes of a text or BLOB, in hexadecimal.", Overloads: digitBits(4).writers()},
		{Name: "bin", Aliases: []string{"to_binary"}, Usage: "bin(x)", Doc: "An integer, or the bytes of a text or BLOB, in binary.", Overloads: digitBits(1).writers()},
		{Name: "unhex", Aliases: []string{"from_hex"}, Usage: "unhex(text)", Doc: "Reads hexadecimal digits as a BLOB.", Overloads: one(digitBits(4).read, blob, text)},
		{Name: "unbin", Aliases: []string{"from_binary"}, Usage: "unbin(text)", Doc: "Reads binary digits as a BLOB.", Overloads: one(digitBits(1).read, blob, text)},
		{
			Name: "to_base", Usage: "to_base(n, radix[, length])", Doc: "A number in a radix from 2 to 36, filled with zeros to a length.",
			Overloads: []Overload{mayFail(rowText(appendInRadix), text, big, integer), mayFail(rowText(appendInRadix), text, big, integer, integer)},
		},
		{
			Name: "to_base64", Aliases: []string{"base64"}, Usage: "to_base64(blob)", Doc: "A BLOB in Base64.",
			Overloads: one(func(dst []byte, r *argRow) ([]byte, error) {
				return base64.StdEncoding.AppendEncode(dst, r.bytes(0)), nil
			}, text, blob),
		},
		{Name: "from_base64", Usage: "from_base64(text)", Doc: "Reads Base64 as a BLOB.", Overloads: one(appendFromBase64, blob, text)},
		{
			Name: "encode", Usage: "encode(text)", Doc: "The UTF-8 bytes of a text, as a BLOB.",
			Overloads: []Overload{neverFailing(rowSlice(func(r *argRow) []byte { return r.bytes(0) }), blob, text)},
		},
		{
			Name: "decode", Usage: "decode(blob[, mode])", Doc: "Reads a BLOB as UTF-8. Other bytes are an error, unless the mode is 'replace' or 'ignore'.",
			Overloads: append(one(appendDecodedUTF8, text, blob), mayFail(rowText(appendDecodedUTF8), text, blob, text)),
		},
		{Name: "url_encode", Usage: "url_encode(text)", Doc: "Writes all but letters, digits and -._~ as %XX.", Overloads: one(appendURLEncoded, text, text)},
		{Name: "url_decode", Usage: "url_decode(text)", Doc: "Reads each %XX as a byte.", Overloads: one(appendURLDecoded, text, text)},
		{
			Name: "format_bytes", Aliases: []string{"formatreadablesize"}, Usage: "format_bytes(n)", Doc: "A size in units of 1024, such as 1.5 MiB.",
			Overloads: size(1024, "KiB", "MiB", "GiB", "TiB", "PiB"),
		},
		{
			Name: "formatreadabledecimalsize", Usage: "formatReadableDecimalSize(n)", Doc: "A size in units of 1000, such as 1.5 MB.",
			Overloads: size(1000, "kB", "MB", "GB", "TB", "PB"),
		},
	}
}

// digitBits is a radix that is a power of two, as the number of bits in a digit.
type digitBits int

func (d digitBits) writers() []Overload {
	text := columnar.TypeVarchar
	ofBytes := rowText(func(dst []byte, r *argRow) ([]byte, error) {
		if len(r.bytes(0)) > MaxTextBytes/8*int(d) {
			return nil, TextTooLong()
		}
		for _, b := range r.bytes(0) {
			dst = d.append(dst, uint64(b), 8)
		}
		return dst, nil
	})
	ofInteger := rowText(func(dst []byte, r *argRow) ([]byte, error) {
		x := exactAt(r.args[0], r.at)
		if hi := uint64(x.Hi); hi != 0 && r.args[0].Form == columnar.FormInt128 {
			return d.append(d.append(dst, hi, bits.Len64(hi)), x.Lo, 64), nil
		}
		return d.append(dst, x.Lo, bits.Len64(x.Lo|1)), nil
	})
	return []Overload{
		mayFail(ofBytes, text, text), mayFail(ofBytes, text, columnar.TypeBlob),
		neverFailing(ofInteger, text, columnar.TypeBigInt), neverFailing(ofInteger, text, columnar.TypeHugeInt),
	}
}

// append writes the digits that cover the low n bits of x.
func (d digitBits) append(dst []byte, x uint64, n int) []byte {
	for shift := (n - 1) &^ (int(d) - 1); shift >= 0; shift -= int(d) {
		dst = append(dst, radixDigits[x>>shift&(1<<d-1)])
	}
	return dst
}

// read fills the first byte on the left if the digits do not make whole bytes.
func (d digitBits) read(dst []byte, r *argRow) ([]byte, error) {
	digits, b := r.bytes(0), 0
	for i, c := range digits {
		value := radixDigitValue(c)
		if value >= 1<<d {
			return nil, badArgument("'%s' holds a character that is not a digit in base %d", digits, 1<<d)
		}
		if b = b<<d | value; (len(digits)-1-i)*int(d)%8 == 0 {
			dst, b = append(dst, byte(b)), 0
		}
	}
	return dst, nil
}

// radixDigitValue is past every radix for a byte that is not a digit.
func radixDigitValue(c byte) int {
	switch {
	case c-'0' < 10:
		return int(c - '0')
	case c|0x20-'a' < 26:
		return int(c|0x20-'a') + 10
	}
	return len(radixDigits)
}

func isAlphanumericByte(c byte) bool { return radixDigitValue(c) < len(radixDigits) }

func appendInRadix(dst []byte, r *argRow) ([]byte, error) {
	var digits [64]byte
	n, radix, length := r.int(0), r.int(1), r.intOr(2, 0)
	if n < 0 || radix < 2 || radix > int64(len(radixDigits)) || length < 0 || length > int64(len(digits)) {
		return nil, badArgument("to_base takes a number from 0, a radix from 2 to 36 and a length from 0 to 64, not %d, %d and %d", n, radix, length)
	}
	at := len(digits)
	for ; n > 0 || len(digits)-at < int(max(length, 1)); n /= radix {
		at--
		digits[at] = radixDigits[n%radix]
	}
	return append(dst, digits[at:]...), nil
}

func appendFromBase64(dst []byte, r *argRow) ([]byte, error) {
	dst, err := base64.StdEncoding.AppendDecode(dst, r.bytes(0))
	if err != nil || bytes.ContainsAny(r.bytes(0), "\r\n") {
		return nil, badArgument("'%s' is not Base64", r.bytes(0))
	}
	return dst, nil
}

func appendDecodedUTF8(dst []byte, r *argRow) ([]byte, error) {
	s, mode := r.bytes(0), "strict"
	if len(r.args) > 1 {
		mode = r.text(1)
	}
	replace := strings.EqualFold(mode, "replace")
	switch {
	case replace || strings.EqualFold(mode, "ignore"):
	case !strings.EqualFold(mode, "strict"):
		return nil, badArgument("the mode of decode is 'strict', 'replace' or 'ignore', not '%s'", mode)
	case !utf8.Valid(s):
		return nil, badArgument("the BLOB is not UTF-8; decode(blob, 'replace') or a cast to VARCHAR would take it")
	default:
		return append(dst, s...), nil
	}
	for len(s) > 0 {
		char, size := utf8.DecodeRune(s)
		if char != utf8.RuneError || size > 1 {
			dst = append(dst, s[:size]...)
		} else if replace {
			dst = append(dst, '?')
		}
		s = s[size:]
	}
	return dst, nil
}

func appendURLEncoded(dst []byte, r *argRow) ([]byte, error) {
	for _, c := range r.bytes(0) {
		if isAlphanumericByte(c) || c == '-' || c == '.' || c == '_' || c == '~' {
			dst = append(dst, c)
		} else {
			dst = digitBits(4).append(append(dst, '%'), uint64(c), 8)
		}
	}
	return dst, nil
}

func appendURLDecoded(dst []byte, r *argRow) ([]byte, error) {
	for s := r.bytes(0); len(s) > 0; s = s[1:] {
		if s[0] == '%' && len(s) > 2 && radixDigitValue(s[1])|radixDigitValue(s[2]) < 16 {
			dst, s = append(dst, byte(radixDigitValue(s[1])<<4|radixDigitValue(s[2]))), s[2:]
		} else {
			dst = append(dst, s[0])
		}
	}
	if !utf8.Valid(dst) {
		return nil, badArgument("'%s' does not decode to UTF-8", r.bytes(0))
	}
	return dst, nil
}

func appendByteSize(dst []byte, n int64, base uint64, units []string) []byte {
	size := uint64(n)
	if n < 0 {
		dst, size = append(dst, '-'), -size
	}
	if size < base {
		return append(strconv.AppendUint(dst, size, 10), " bytes"[:6-columnar.Count(size == 1)]...)
	}
	for ; size >= base*base && len(units) > 1; units = units[1:] {
		size /= base
	}
	return append(append(strconv.AppendUint(dst, size/base, 10), '.', radixDigits[size%base*10/base], ' '), units[0]...)
}
