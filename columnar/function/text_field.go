package function

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

// templateField says how format or printf writes one value.
type templateField struct {
	fill             string
	align            byte // <, >, ^, or = to fill after the sign; zero for the type's own
	sign             byte // + or a space, to go before a number that is not negative
	thousands        byte
	verb             byte
	marked           bool // with the radix's prefix, or with trailing zeros
	likeC            bool
	width, precision int // precision is -1 if not given
}

func (f *templateField) append(dst []byte, v *columnar.Vector, row int) ([]byte, error) {
	if len(dst)+max(f.width*len(f.fill), f.precision) > MaxTextBytes {
		return nil, TextTooLong()
	}
	start, align := len(dst), byte('>')
	body := start // it follows the sign and prefix
	var ok bool
	switch {
	case v.Form == columnar.FormString:
		s := v.Strings()[row].Bytes()
		if f.precision >= 0 {
			s = s[:charOffset(s, int64(f.precision))]
		}
		dst, align, ok = append(dst, s...), '<', f.verb == 0 || f.verb == 's'
	case v.Form == columnar.FormFloat64:
		dst, body, ok = f.appendFloat(dst, v.Float64s()[row])
	case v.Type == columnar.TypeBoolean && (f.verb == 0 || f.verb == 's'):
		dst, align, ok = strconv.AppendBool(dst, v.Int64s()[row] != 0), '<', true
	default:
		dst, body, ok = f.appendInteger(dst, exactAt(v, row), v.Form)
	}
	if !ok {
		return nil, badArgument("a field of the template does not suit its value, which is of type %s; a cast may help", v.Type)
	}
	if f.align != 0 {
		align = f.align
	}
	missing := max(f.width-charCount(dst[start:]), 0)
	switch align {
	case '<':
		return insertCopies(dst, len(dst), f.fill, missing), nil
	case '^':
		return insertCopies(insertCopies(dst, len(dst), f.fill, missing-missing/2), start, f.fill, missing/2), nil
	case '=':
		start = body
	}
	return insertCopies(dst, start, f.fill, missing), nil
}

func insertCopies(dst []byte, at int, s string, n int) []byte {
	size := len(s) * max(n, 0)
	dst = slices.Grow(dst, size)[:len(dst)+size]
	copy(dst[at+size:], dst[at:])
	for i := 0; i < size; i += len(s) {
		copy(dst[at+i:], s)
	}
	return dst
}

func (f *templateField) appendSign(dst []byte, negative bool) []byte {
	if negative {
		return append(dst, '-')
	}
	if f.sign == '+' || f.sign == ' ' {
		return append(dst, f.sign)
	}
	return dst
}

// group separates the thousands in the run of digits that begins at from.
func (f *templateField) group(dst []byte, from int) []byte {
	end := from
	for f.thousands != 0 && end < len(dst) && dst[end]-'0' < 10 {
		end++
	}
	for end -= 3; end > from; end -= 3 {
		dst = slices.Insert(dst, end, f.thousands)
	}
	return dst
}

func (f *templateField) appendInteger(dst []byte, x columnar.Int128, form columnar.Form) (_ []byte, body int, ok bool) {
	if f.verb == 'c' {
		return utf8.AppendRune(dst, rune(x.Lo)), len(dst), x.IsInt64() && x.Lo <= utf8.MaxRune
	}
	unsigned := f.likeC && f.verb != 'd' && f.verb != 'i'
	if unsigned && form == columnar.FormInt64 {
		x.Hi = 0
	}
	negative := x.Hi < 0 && (!unsigned || f.verb == 'u')
	if dst = f.appendSign(dst, negative); negative {
		x = x.Neg()
	}
	digit := 0 // its bits, unless it is decimal
	switch f.verb {
	case 0, 'd', 'i', 'u':
	case 'x', 'X':
		digit = 4
	case 'o':
		digit = 3
	case 'b', 'B':
		digit = 1
	default:
		return dst, 0, false
	}
	if f.marked && digit > 0 {
		if dst = append(dst, '0'); digit != 3 {
			dst = append(dst, f.verb)
		}
	}
	body = len(dst)
	if digit == 0 {
		dst = literal.AppendInt128(dst, x)
		if dst[body] == '-' { // the least HUGEINT is its own absolute value
			dst = slices.Delete(dst, body, body+1)
		}
		dst = f.group(dst, body)
	} else {
		for hi, lo := uint64(x.Hi), x.Lo; hi|lo != 0 || len(dst) == body; hi, lo = hi>>digit, lo>>digit|bits.RotateLeft64(hi&(1<<digit-1), -digit) {
			dst = append(dst, radixDigits[lo&(1<<digit-1)]|f.verb&0x20) // in the case of the verb
		}
		slices.Reverse(dst[body:])
	}
	return insertCopies(dst, body, "0", f.precision-(len(dst)-body)), body, f.likeC || f.precision < 0
}

func (f *templateField) appendFloat(dst []byte, x float64) (_ []byte, body int, ok bool) {
	dst, x = f.appendSign(dst, math.Signbit(x) && !math.IsNaN(x)), math.Abs(x)
	body = len(dst)
	style, precision := f.verb|0x20, f.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case f.verb != 0 && (style < 'e' || style > 'g'):
		return dst, 0, false
	case !isFiniteFloat(x) || f.verb == 0 && f.precision < 0:
		dst = literal.AppendDouble(dst, x)
	case style == 'e' || style == 'f':
		dst = strconv.AppendFloat(dst, x, style, precision, 64)
	default:
		dst = appendSignificant(dst, x, max(precision, 1), f.marked || f.verb == 0)
	}
	for i := body; f.verb != 0 && f.verb != style && i < len(dst); i++ {
		if dst[i] >= 'a' {
			dst[i] -= 'a' - 'A'
		}
	}
	if point := bytes.IndexByte(dst[body:], '.'); point >= 0 && f.thousands == '.' {
		dst[body+point] = ','
	}
	return f.group(dst, body), body, true
}

// appendSignificant writes so many digits, with an exponent only if the number is small or they do not reach its units.
func appendSignificant(dst []byte, x float64, digits int, keepZeros bool) []byte {
	start := len(dst)
	dst = strconv.AppendFloat(dst, x, 'e', digits-1, 64)
	end := bytes.LastIndexByte(dst, 'e')
	if exponent, _ := strconv.Atoi(string(dst[end+1:])); -4 <= exponent && exponent < digits {
		dst = strconv.AppendFloat(dst[:start], x, 'f', digits-1-exponent, 64)
		end = len(dst)
	}
	if keepZeros || !slices.Contains(dst[start:end], '.') {
		return dst
	}
	return append(bytes.TrimSuffix(bytes.TrimRight(dst[:end], "0"), []byte{'.'}), dst[end:]...)
}
