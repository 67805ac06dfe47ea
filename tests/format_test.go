package tests

import (
	"fmt"
	"regexp"
	"strings"
)

const answerMark = "----"

// record is one paragraph of a script: comments, a directive, SQL and the expected answer.
type record struct {
	line     int      // of its first line in the script
	preamble []string // the comments and directives, as written
	sql      string
	answered bool // it has an answer mark, though perhaps no rows after it
	answer   []string

	ordered    bool   // the rows must come in the answer's order
	header     bool   // the answer starts with the columns' names and types
	connection string // that runs it
}

// parseScript splits a script into its records.
func parseScript(text string) ([]*record, error) {
	var records []*record
	var r *record
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if strings.TrimSpace(line) == "" {
			r = nil
			continue
		}
		if r == nil {
			r = &record{line: i + 1}
			records = append(records, r)
		}
		if err := r.add(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return records, nil
}

func (r *record) add(line string) error {
	switch {
	case r.answered:
		r.answer = append(r.answer, line)
	case line == answerMark:
		r.answered = true
	case r.sql != "":
		r.sql += "\n" + line
	case line[0] == '#':
		r.preamble = append(r.preamble, line)
	case line[0] == '@':
		r.preamble = append(r.preamble, line)
		return r.direct(strings.Fields(line[1:]))
	default:
		r.sql = line
	}
	return nil
}

func (r *record) direct(words []string) error {
	for _, word := range words {
		switch name, isConnection := strings.CutPrefix(word, "connection="); {
		case isConnection:
			r.connection = name
		case word == "ordered":
			r.ordered = true
		case word == "header":
			r.header = true
		default:
			return fmt.Errorf("unknown directive %q", word)
		}
	}
	return nil
}

// formatScript is the inverse of parseScript.
func formatScript(records []*record) string {
	paragraphs := make([]string, len(records))
	for i, r := range records {
		lines := append([]string(nil), r.preamble...)
		if r.sql != "" {
			lines = append(lines, r.sql)
		}
		if r.answered {
			lines = append(append(lines, answerMark), r.answer...)
		}
		paragraphs[i] = strings.Join(lines, "\n") + "\n"
	}
	return strings.Join(paragraphs, "\n")
}

// errorLine matches an expected error, and captures its kind, its place and a part of its message.
var errorLine = regexp.MustCompile(`^error (\w+)(?: at (\d+:\d+))?:\s*(.*)$`)

var cellEscapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", `\0`)

// formatCell keeps a value on one line, and apart from NULL and from the separator.
func formatCell(text string) string {
	text = cellEscapes.Replace(text)
	if text == "" || text == "NULL" || text != strings.TrimSpace(text) || text[0] == '\'' || strings.Contains(text, " | ") {
		return "'" + text + "'"
	}
	return text
}
