package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// findTies asks DuckDB which rows may stand at each place of want, its answer
// to a query. It reruns the query with its sort keys shown and with a margin of
// rows around the answer, which grows until no tie reaches the margin's edge.
func findTies(ctx context.Context, duck *database, text string, want answer) ([]tie, error) {
	o, err := readOrdering(ctx, duck, text, want.Columns)
	if err != nil {
		return nil, err
	}
	for margin := 64; ; margin *= 16 {
		before := min(margin, o.offset)
		end := before + len(want.Rows)
		around, _, err := duck.query(ctx, fmt.Sprintf("%s LIMIT %d OFFSET %d", o.unlimited, end+margin, o.offset-before))
		if err != nil {
			return nil, err
		}
		if len(around.Columns) != o.width {
			return nil, errors.New("an ORDER BY term stands for several columns")
		}
		var ties []tie
		start, complete := 0, true
		for _, run := range splitTies(around.Rows, o.keys) {
			stop := start + len(run)
			if places := min(stop, end) - max(start, before); places > 0 {
				complete = complete && (start > 0 || before == o.offset) && stop < end+margin
				for i := range run {
					run[i] = run[i][:len(want.Columns)]
				}
				ties = append(ties, tie{places, run})
			}
			start = stop
		}
		if complete {
			return ties, nil
		}
	}
}

// An ordering is what a query's outermost ORDER BY and LIMIT say.
type ordering struct {
	unlimited string // the query without LIMIT, and with hidden sort keys as extra columns
	width     int    // its number of columns
	keys      []int  // those that it is sorted by
	offset    int
}

// The parts of DuckDB's syntax tree that matter here. The rest stays raw JSON.
type (
	syntaxNode     map[string]json.RawMessage
	syntaxModifier struct {
		Type   string
		Orders []struct{ Expression json.RawMessage }
		Offset *syntaxExpression
	}
	syntaxExpression struct {
		ColumnNames []string `json:"column_names"`
		Literal     struct{ Kind, Text string }
	}
)

func readOrdering(ctx context.Context, duck *database, text string, columns []column) (ordering, error) {
	node, err := parseSelect(ctx, duck, text)
	if err != nil {
		return ordering{}, err
	}
	var (
		raw       []json.RawMessage
		modifiers []syntaxModifier
	)
	if err := errors.Join(json.Unmarshal(node["modifiers"], &raw), json.Unmarshal(node["modifiers"], &modifiers)); err != nil {
		return ordering{}, err
	}
	o, kept := ordering{width: len(columns)}, []json.RawMessage{}
	for i, m := range modifiers {
		switch {
		case m.Type != "LIMIT_MODIFIER":
			kept = append(kept, raw[i])
		case m.Offset != nil:
			if o.offset, err = strconv.Atoi(m.Offset.Literal.Text); err != nil {
				return o, errors.New("OFFSET is not a plain number")
			}
		}
		for _, term := range m.Orders {
			if err := o.addKey(node, term.Expression, columns); err != nil {
				return o, err
			}
		}
	}
	if node["modifiers"], err = json.Marshal(kept); err != nil {
		return o, err
	}
	o.unlimited, err = formatSelect(ctx, duck, node)
	return o, err
}

// addKey finds the column that an ORDER BY term names, or else selects the term too.
func (o *ordering) addKey(node syntaxNode, term json.RawMessage, columns []column) (err error) {
	var e syntaxExpression
	if err := json.Unmarshal(term, &e); err != nil {
		return err
	}
	if e.Literal.Kind == "INTEGER" {
		position, err := strconv.Atoi(e.Literal.Text)
		o.keys = append(o.keys, position-1)
		return err
	}
	named := func(c column) bool {
		return len(e.ColumnNames) == 1 && strings.EqualFold(c.Name, e.ColumnNames[0])
	}
	if i := slices.IndexFunc(columns, named); i >= 0 && !slices.ContainsFunc(columns[i+1:], named) {
		o.keys = append(o.keys, i)
		return nil
	}
	var selected []json.RawMessage
	if json.Unmarshal(node["select_list"], &selected) != nil {
		return errors.New("a set operation is not sorted by plain columns")
	}
	o.keys = append(o.keys, o.width)
	o.width++
	node["select_list"], err = json.Marshal(append(selected, term))
	return err
}

type syntaxTree struct {
	Error      bool              `json:"error"`
	Statements []syntaxStatement `json:"statements"`
}

type syntaxStatement struct {
	Node syntaxNode `json:"node"`
}

func parseSelect(ctx context.Context, duck *database, text string) (syntaxNode, error) {
	serialized, err := duck.column(ctx, "SELECT json_serialize_sql("+quote(text)+")::VARCHAR")
	if err != nil {
		return nil, err
	}
	var tree syntaxTree
	if err := json.Unmarshal([]byte(serialized[0]), &tree); err != nil {
		return nil, err
	}
	if len(tree.Statements) != 1 {
		return nil, errors.New("the query is not one SELECT")
	}
	return tree.Statements[0].Node, nil
}

func formatSelect(ctx context.Context, duck *database, node syntaxNode) (string, error) {
	serialized, err := json.Marshal(syntaxTree{Statements: []syntaxStatement{{node}}})
	if err != nil {
		return "", err
	}
	text, err := duck.column(ctx, "SELECT json_deserialize_sql("+quote(string(serialized))+")")
	if err != nil {
		return "", err
	}
	return text[0], nil
}
