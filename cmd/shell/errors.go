package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/volleysql/volley"
)

// fileError is the failure of a script that came from a file.
type fileError struct {
	path string
	error
}

func (e fileError) Unwrap() error { return e.error }

// printError shows the message and, under it, the line at fault with a caret.
func printError(w io.Writer, err error) {
	var e *volley.Error
	report := visible(err.Error())
	switch {
	case !errors.As(err, &e):
	case e.Kind == volley.InternalError: // it holds a stack trace
		lines := strings.Split(e.Error(), "\n")
		for i, line := range lines {
			lines[i] = visibleCode(line)
		}
		report = strings.Join(lines, "\n")
	case e.Line > 0:
		place := fmt.Sprintf("line %d: ", e.Line)
		if file := (fileError{}); errors.As(err, &file) {
			place = fmt.Sprintf("%s:%d: ", visible(file.path), e.Line)
		}
		before, after := excerpt(e.Source, e.Column)
		indent := strings.Repeat(" ", text.StringWidthWithoutEscSequences(place+before))
		report = visible(e.Message()) + "\n" + place + before + after + "\n" + indent + "^"
	}
	_, _ = fmt.Fprintln(w, "Error:", report) // there is nowhere left to report a failure
}

// excerpt is what is near a column of a line, either side of it.
func excerpt(line string, column int) (before, after string) {
	const reach = 60
	runes := []rune(line)
	at := min(column-1, len(runes))
	from, to := max(at-reach, 0), min(at+reach, len(runes))
	before, after = visibleCode(string(runes[from:at])), visibleCode(string(runes[at:to]))
	if from > 0 {
		before = "..." + before
	}
	if to < len(runes) {
		after += "..."
	}
	return before, after
}

func visibleCode(line string) string { return visible(strings.ReplaceAll(line, "\t", "    ")) }
