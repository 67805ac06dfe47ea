package literal

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar"
)

// AppendBool adds true or false.
func AppendBool(dst []byte, b bool) []byte { return strconv.AppendBool(dst, b) }

// ParseBool reads true, t, yes, y or 1, or their opposites, in any case.
func ParseBool(text string) (value, ok bool) {
	for i, spelling := range [...]string{"true", "false", "t", "f", "1", "0", "yes", "no", "y", "n"} {
		if len(text) == len(spelling) && strings.EqualFold(text, spelling) {
			return i%2 == 0, true
		}
	}
	return false, false
}

// AppendInt adds an integer.
func AppendInt(dst []byte, x int64) []byte { return strconv.AppendInt(dst, x, 10) }

// AppendInt128 adds a wide integer.
func AppendInt128(dst []byte, x columnar.Int128) []byte {
	if x.IsInt64() {
		return AppendInt(dst, x.Int64())
	}
	if x.Hi < 0 {
		dst, x = append(dst, '-'), x.Neg()
	}
	high, low := bits.Div64(uint64(x.Hi), x.Lo, 1e19)
	if high == 0 {
		return appendPadded(dst, low, 1)
	}
	return appendPadded(appendPadded(dst, high, 1), low, 19)
}

// AppendDecimal adds a value of the DECIMAL type t, with all of its places.
func AppendDecimal(dst []byte, x columnar.Int128, t columnar.Type) []byte {
	var buffer [40]byte
	digits, scale := AppendInt128(buffer[:0], x), int(t.Scale)
	if scale == 0 {
		return append(dst, digits...)
	}
	if x.Hi < 0 {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := max(len(digits)-scale, 0)
	if dst = append(dst, digits[:whole]...); whole == 0 && t.Precision > t.Scale {
		dst = append(dst, '0')
	}
	dst = append(dst, '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

// ParseInt reads a BIGINT, as ParseInt128 does.
func ParseInt(text string) (int64, bool) {
	if x, ok := parsePlain(text, 0); ok {
		return x, true
	}
	x, ok := ParseInt128(text)
	return x.Int64(), ok && x.IsInt64()
}

// ParseInt128 reads an integer. It takes 0x and 0b prefixes, and rounds a fraction half away from zero.
func ParseInt128(text string) (columnar.Int128, bool) {
	s := scanner{text}
	switch s.space(); {
	case s.word("0x"):
		return parseRadix(s.rest, 16)
	case s.word("0b"):
		return parseRadix(s.rest, 2)
	}
	return parseScaled(text, 0)
}

// ParseDecimal reads a value of the DECIMAL type t, rounding half away from zero.
func ParseDecimal(text string, t columnar.Type) (columnar.Int128, bool) {
	limit := columnar.Pow10(int(t.Precision))
	if x, ok := parsePlain(text, int(t.Scale)); ok {
		return columnar.Wide(x), columnar.Wide(max(x, -x)).Less(limit)
	}
	x, ok := parseScaled(text, int(t.Scale))
	return x, ok && x.Less(limit) && limit.Neg().Less(x)
}

// parsePlain is parseScaled for the common case: digits and a point that need no rounding and fit 64 bits.
func parsePlain(text string, scale int) (int64, bool) {
	s := scanner{text}
	negative := s.take('-')
	x, digits := s.number(columnar.Int64Precision - scale)
	if digits == 0 {
		return 0, false
	}
	if scale > 0 {
		x *= columnar.Pow10(scale).Int64()
		if s.take('.') {
			fraction, places := s.number(scale)
			x += fraction * columnar.Pow10(scale-places).Int64()
		}
	}
	if negative {
		x = -x
	}
	return x, s.done()
}

// numeral is a number in decimal notation. Its digits may have underscores between them.
type numeral struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scanNumeral(text string) (n numeral, ok bool) {
	s := scanner{text}
	n.negative, n.whole = s.sign(), s.grouped()
	if s.take('.') {
		n.fraction = s.grouped()
	}
	if s.take('e') || s.take('E') {
		negative, digits := s.sign(), s.grouped()
		for _, c := range []byte(digits) {
			if c != '_' {
				n.exponent = min(10*n.exponent+int(c-'0'), 1<<24)
			}
		}
		if negative {
			n.exponent = -n.exponent
		}
		if digits == "" {
			return n, false
		}
	}
	return n, s.done() && len(n.whole)+len(n.fraction) > 0
}

// parseScaled is the integer nearest to a numeral times 10^scale.
func parseScaled(text string, scale int) (columnar.Int128, bool) {
	n, ok := scanNumeral(trimSpace(text))
	sign := int64(1 - 2*columnar.Count(n.negative))
	wanted := len(n.whole) - strings.Count(n.whole, "_") + n.exponent + scale
	var x columnar.Int128
	for _, digits := range [...]string{n.whole, n.fraction} {
		for i := 0; i < len(digits) && ok && wanted >= 0; i++ {
			switch c := digits[i]; {
			case c == '_':
				continue
			case wanted > 0:
				x, ok = shiftIn(x, 10, sign*int64(c-'0'))
			case c >= '5':
				x, ok = shiftIn(x, 1, sign)
			}
			wanted--
		}
	}
	for ; wanted > 0 && ok && x != (columnar.Int128{}); wanted-- {
		x, ok = shiftIn(x, 10, 0)
	}
	return x, ok
}

func shiftIn(x columnar.Int128, radix, digit int64) (columnar.Int128, bool) {
	x, shifted := x.MulChecked(columnar.Wide(radix))
	x, added := x.AddChecked(columnar.Wide(digit))
	return x, shifted && added
}

func parseRadix(digits string, radix int64) (x columnar.Int128, ok bool) {
	for i := range len(digits) {
		if digits[i] == '_' && i > 0 && i < len(digits)-1 && digits[i-1] != '_' {
			continue
		}
		digit := int64(hexValue(digits[i]))
		if x, ok = shiftIn(x, radix, digit); !ok || digit >= radix {
			return x, false
		}
	}
	return x, ok
}

// AppendDouble adds the shortest text that reads back as x.
func AppendDouble(dst []byte, x float64) []byte { return appendShortest(dst, x, 64, 1e-4, 1e16) }

// AppendFloat is AppendDouble for a FLOAT.
func AppendFloat(dst []byte, x float64) []byte {
	return appendShortest(dst, x, 32, float64(float32(1e-4)), float64(float32(1e16)))
}

// appendShortest writes an exponent for magnitudes outside small to large.
func appendShortest(dst []byte, x float64, size int, small, large float64) []byte {
	if math.Signbit(x) {
		dst, x = append(dst, '-'), math.Abs(x)
	}
	switch {
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case math.IsInf(x, 0):
		return append(dst, "inf"...)
	case x >= large || x < small && x != 0:
		return strconv.AppendFloat(dst, x, 'e', -1, size)
	case x == math.Trunc(x):
		return append(strconv.AppendFloat(dst, x, 'f', -1, size), ".0"...)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, size)
}

// ParseDouble reads a numeral, inf, infinity or nan. What is too large is infinite.
func ParseDouble(text string) (float64, bool) { return parseFloating(text, 64) }

// ParseFloat is ParseDouble for a FLOAT.
func ParseFloat(text string) (float64, bool) { return parseFloating(text, 32) }

func parseFloating(text string, size int) (float64, bool) {
	text = trimSpace(text)
	if _, ok := scanNumeral(text); ok {
		x, err := strconv.ParseFloat(text, size)
		return x, err == nil || math.IsInf(x, 0)
	}
	s := scanner{text}
	sign := float64(1 - 2*columnar.Count(s.sign()))
	if s.word("nan") {
		return math.Copysign(math.NaN(), sign), s.done()
	}
	return math.Inf(int(sign)), (s.word("infinity") || s.word("inf")) && s.done()
}
