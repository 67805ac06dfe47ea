package function

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
)

// foreignFunctions are everyday functions of other dialects, under names that DuckDB leaves free.
func foreignFunctions() []Scalar {
	text, date, count := columnar.TypeVarchar, columnar.TypeDate, columnar.TypeBigInt
	return []Scalar{
		{
			Name: "initcap", Usage: "initcap(text)", Doc: "Capitalises each run of letters and digits, as PostgreSQL does.",
			Overloads: []Overload{mayFail(rowText(appendCapitalised), text, text)},
		},
		{
			Name: "substring_index", Usage: "substring_index(text, separator, n)",
			Doc:       "What precedes the nth separator or, if n is negative, what follows the nth from the end.",
			Overloads: []Overload{neverFailing(rowSlice(upToSeparator), text, text, text, count)},
		},
		{
			Name: "pmod", Usage: "pmod(x, y)", Doc: "The remainder of integers, which is never negative for a positive y.",
			Overloads: []Overload{mayFail(binaryChecked(positiveRemainder), count, count, count)},
		},
		{
			Name: "add_months", Usage: "add_months(date, n)", Doc: "The date n months later, or that month's last day if it is too short.",
			Overloads: []Overload{mayFail(binaryChecked(monthsLater), date, date, columnar.TypeInteger)},
		},
	}
}

func appendCapitalised(dst []byte, r *argRow) ([]byte, error) {
	inWord := false
	for _, char := range r.text(0) {
		if inWord {
			char = unicode.ToLower(char)
		} else {
			char = unicode.ToTitle(char)
		}
		dst, inWord = utf8.AppendRune(dst, char), unicode.In(char, unicode.Letter, unicode.Digit, unicode.Mark)
	}
	return dst, nil
}

// upToSeparator counts separators that overlap, as Spark does.
func upToSeparator(r *argRow) []byte {
	s, separator, n := r.bytes(0), r.bytes(1), r.int(2)
	if len(separator) == 0 || n == 0 {
		return nil
	}
	for at := -1; n > 0; n-- {
		next := bytes.Index(s[at+1:], separator)
		if next < 0 {
			return s
		}
		if at += 1 + next; n == 1 {
			return s[:at]
		}
	}
	for end := len(s); ; n++ {
		at := bytes.LastIndex(s[:end], separator)
		if at < 0 {
			return s
		}
		if end = at + len(separator) - 1; n == -1 {
			return s[end+1:]
		}
	}
}

func positiveRemainder(x, y int64) (int64, error) {
	if y == 0 {
		return 0, badArgument("division by zero in pmod(%d, 0)", x)
	}
	rest := x % y
	if rest < 0 && y > 0 {
		rest += y
	}
	return rest, nil
}

func monthsLater(date, months int64) (int64, error) {
	if !calendar.IsFiniteDate(date) {
		return date, nil
	}
	if max(date, -date) < math.MaxInt64/calendar.MicrosPerDay {
		if t, fits := calendar.Add(date*calendar.MicrosPerDay, columnar.Interval{Months: int32(months)}); fits {
			return t / calendar.MicrosPerDay, nil
		}
	}
	return 0, badArgument("overflow: add_months by %d passes the range of TIMESTAMP", months)
}
