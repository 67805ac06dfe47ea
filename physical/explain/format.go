package explain

import (
	"strings"

	"github.com/volleysql/volley/internal/sqlerr"
)

// A Format writes a plan as the rows of EXPLAIN: one for each line of text, or else one for
// the whole document. Their only control character is the line feed of a document.
type Format func(*Plan) (rows []string, err error)

// FormatNamed finds the format that a statement asks for at pos. Without a name it is text.
func FormatNamed(name string, pos sqlerr.Pos) (Format, error) {
	switch strings.ToLower(name) {
	case "", "text":
		return func(p *Plan) ([]string, error) { return textLines(p), nil }, nil
	case "json":
		return document(writeJSON), nil
	case "dot", "graphviz":
		return document(writeDOT), nil
	case "html":
		return document(writeHTML), nil
	}
	return nil, sqlerr.Errorf(sqlerr.Unsupported, pos, "EXPLAIN format %q is not supported; use text, json, dot or html", name)
}

func document(write func(*strings.Builder, *Plan) error) Format {
	return func(p *Plan) ([]string, error) {
		var out strings.Builder
		if err := write(&out, p); err != nil {
			return nil, sqlerr.Errorf(sqlerr.Internal, 0, "cannot write the plan: %w", err)
		}
		return []string{strings.TrimSuffix(out.String(), "\n")}, nil
	}
}
