package explain

import (
	"math"
	"strings"

	"github.com/rivo/uniseg"
)

// wrap breaks spelt text into lines of at most width columns. The first line starts with
// indent and the others with hanging.
func wrap(text string, width int, indent, hanging string) (lines []string) {
	for {
		line, rest := cutLine(text, width-uniseg.StringWidth(indent))
		if lines = append(lines, indent+line); rest == "" {
			return lines
		}
		text, indent = rest, hanging
	}
}

// cutLine takes a line from text, of one character at least. Of the spaces in the line's second
// half, it ends at the last that is least deep in brackets, and before a clause if it can.
func cutLine(text string, width int) (line, rest string) {
	var at, used, depth, space int
	best := math.MaxInt
	for state := -1; at < len(text); {
		char, after, columns, next := uniseg.FirstGraphemeClusterInString(text[at:], state)
		switch char {
		case "(":
			depth++
		case ")":
			depth--
		case " ":
			cost := 2 * depth
			if used < width/2 {
				cost = math.MaxInt
			} else if !strings.HasSuffix(text[:at], ",") && !startsClause(after) {
				cost += 3
			}
			if cost <= best {
				best, space = cost, at
			}
		}
		if used += columns; used > width && at > 0 {
			if space > 0 {
				return text[:space], text[space+1:]
			}
			break
		}
		at, state = at+len(char), next
	}
	return text[:at], text[at:]
}

func startsClause(text string) bool {
	word, _, _ := strings.Cut(text[:min(len(text), len("WHEN "))], " ")
	switch word {
	case "AND", "OR", "WHEN", "ELSE", "by", "on":
		return true
	}
	return false
}

// shorten cuts text that is wider than width, and says so.
func shorten(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	at := 0
	for chars := uniseg.NewGraphemes(text); chars.Next() && chars.Width() < width; width -= chars.Width() {
		_, at = chars.Positions()
	}
	return text[:at] + "…"
}

func padRight(text string, width int) string { return text + padding(text, width) }
func padLeft(text string, width int) string  { return padding(text, width) + text }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}
