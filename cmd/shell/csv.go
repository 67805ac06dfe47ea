package main

import (
	"bytes"

	"github.com/volleysql/volley"
)

// printCSV streams a header and rows, quoted as RFC 4180 has it, in lines that end in a line feed.
// NULL is an empty field and the empty string is "", a difference that encoding/csv cannot write.
func printCSV(out *output, result *volley.Result) (int64, error) {
	// The header waits for the first rows, so that a query that fails outright prints nothing.
	var text []byte
	for i, field := range result.Fields {
		if i > 0 {
			text = append(text, ',')
		}
		text = quoteField(append(text, field.Name...), len(text), out.terminal)
	}
	text = append(text, '\n')
	var hasData, endsInNulls bool
	rows, err := eachRecord(result, func(columns []volley.Formatter, rows int) error {
		for row := range rows {
			start := len(text)
			for i, column := range columns {
				if i > 0 {
					text = append(text, ',')
				}
				if !column.IsNull(row) {
					text = quoteField(column.Append(text, row), len(text), out.terminal)
				}
			}
			endsInNulls = len(text)-start == len(columns)-1
			hasData = hasData || !endsInNulls
			text = append(text, '\n')
		}
		err := out.write(text)
		text = text[:0]
		return err
	})
	if hasData && endsInNulls && len(result.Fields) > 1 {
		text = append(text, '\n') // or the last rows would read back as a spreadsheet's padding
	}
	if err == nil && len(text) > 0 {
		err = out.write(text)
	}
	return rows, err
}

var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true}

// quoteField puts text[start:] in quotes if it needs them.
func quoteField(text []byte, start int, forTerminal bool) []byte {
	if forTerminal {
		text = append(text[:start], visible(string(text[start:]))...)
	}
	field := text[start:]
	plain := 0
	for plain < len(field) && !needsQuotes[field[plain]] {
		plain++
	}
	if plain == len(field) && plain > 0 {
		return text
	}
	// Move the field to the right, from its end, doubling its quotes on the way.
	from := len(text)
	text = append(text, make([]byte, 2+bytes.Count(field, []byte{'"'}))...)
	to := len(text) - 1
	text[to] = '"'
	for from > start {
		from, to = from-1, to-1
		if text[to] = text[from]; text[to] == '"' {
			to--
			text[to] = '"'
		}
	}
	text[start] = '"'
	return text
}
