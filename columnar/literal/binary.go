package literal

import (
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/volleysql/volley/columnar"
)

// hexValue is the value of a hexadecimal digit, or 16.
func hexValue(c byte) byte {
	if isDigit(c) {
		return c - '0'
	}
	return min((c|0x20)-'a', 6) + 10
}

// AppendBlob adds b with \xHH for quotes, backslashes and all that is not printable ASCII.
func AppendBlob(dst, b []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, c := range b {
		if ' ' <= c && c <= '~' && c != '\\' && c != '\'' && c != '"' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '\\', 'x', digits[c>>4], digits[c&15])
		}
	}
	return dst
}

// ParseBlob adds to dst the bytes, never more than len(text), that ASCII text with \xHH escapes stands for.
func ParseBlob(dst []byte, text string) ([]byte, bool) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' {
			if i += 3; i >= len(text) || text[i-2] != 'x' || hexValue(text[i-1])|hexValue(text[i]) > 15 {
				return dst, false
			}
			c = hexValue(text[i-1])<<4 | hexValue(text[i])
		} else if c > 0x7f {
			return dst, false
		}
		dst = append(dst, c)
	}
	return dst, true
}

// UUIDBytes is a UUID's bytes in their written order.
func UUIDBytes(x columnar.Int128) (b [16]byte) {
	binary.BigEndian.PutUint64(b[:], uint64(x.Hi^math.MinInt64))
	binary.BigEndian.PutUint64(b[8:], x.Lo)
	return b
}

// UUIDFromBytes is the inverse of UUIDBytes.
func UUIDFromBytes(b [16]byte) columnar.Int128 {
	return columnar.Int128{Hi: int64(binary.BigEndian.Uint64(b[:])) ^ math.MinInt64, Lo: binary.BigEndian.Uint64(b[8:])}
}

// AppendUUID adds a UUID in five groups of lower-case digits.
func AppendUUID(dst []byte, x columnar.Int128) []byte {
	b := UUIDBytes(x)
	for _, group := range [...][]byte{b[:4], b[4:6], b[6:8], b[8:10]} {
		dst = append(hex.AppendEncode(dst, group), '-')
	}
	return hex.AppendEncode(dst, b[10:])
}

// ParseUUID reads 32 hexadecimal digits, with hyphens anywhere and perhaps in braces.
func ParseUUID(text string) (columnar.Int128, bool) {
	if len(text) > 1 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	var b [16]byte
	digits := 0
	for _, c := range []byte(text) {
		if c == '-' {
			continue
		}
		if hexValue(c) > 15 || digits == 2*len(b) {
			return columnar.Int128{}, false
		}
		b[digits/2] = b[digits/2]<<4 | hexValue(c)
		digits++
	}
	return UUIDFromBytes(b), digits == 2*len(b)
}
