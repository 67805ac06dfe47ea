package main

import (
	"errors"
	"io"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/volleysql/volley"
)

// A format prints the whole of a result and returns how many rows it has.
type format func(*output, *volley.Result) (rows int64, err error)

var formats = map[string]format{"table": printTable, "csv": printCSV}

// eachRecord hands a result to visit some rows at a time, and counts them.
func eachRecord(result *volley.Result, visit func(columns []volley.Formatter, rows int) error) (total int64, err error) {
	for {
		record, err := result.Next()
		if errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return total, err
		}
		if err := visit(result.Formatters(record), int(record.NumRows())); err != nil {
			return total, err
		}
		total += record.NumRows()
	}
}

// visible spells out the characters that would move the cursor, reorder the line or command a terminal.
func visible(text string) string {
	var out []byte
	copied := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsControl(r) || r == utf8.RuneError && size == 1 ||
			r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.Quote(text[at : at+size])
			out = append(append(out, text[copied:at]...), quoted[1:len(quoted)-1]...)
			copied = at + size
		}
		at += size
	}
	if out == nil {
		return text
	}
	return string(out) + text[copied:]
}
