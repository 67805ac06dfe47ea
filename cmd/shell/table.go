package main

import (
	"os"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/volleysql/volley"
)

// terminalRows is the most rows of a table that a terminal shows. A pipe or file gets them all.
const terminalRows = 40

func printTable(out *output, result *volley.Result) (int64, error) {
	if result.Plan {
		return printPlan(out, result)
	}
	t := newTable(result.Fields)
	null := "NULL"
	if out.terminal && os.Getenv("NO_COLOR") == "" {
		null = text.Faint.Sprint(null)
	}
	rows, err := eachRecord(result, func(columns []volley.Formatter, rows int) error {
		if out.terminal {
			rows = min(rows, terminalRows-t.Length())
		}
		for row := range rows {
			cells := make(table.Row, len(columns))
			for i, column := range columns {
				cells[i] = cell(column, row, null)
			}
			t.AppendRow(cells)
		}
		return nil
	})
	if err != nil {
		return rows, err
	}
	if hidden := rows - int64(t.Length()); hidden > 0 {
		t.SetCaption("… and %s more", countOfRows(hidden))
	}
	return rows, out.write([]byte(t.Render() + "\n"))
}

func newTable(fields []volley.Field) table.Writer {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	header, configs := make(table.Row, len(fields)), make([]table.ColumnConfig, len(fields))
	for i, field := range fields {
		align := text.AlignLeft
		if field.Type.IsNumeric() {
			align = text.AlignRight
		}
		header[i], configs[i] = visible(field.Name), table.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align}
	}
	t.AppendHeader(header)
	t.SetColumnConfigs(configs)
	return t
}

func cell(column volley.Formatter, row int, null string) string {
	if column.IsNull(row) {
		return null
	}
	value := string(column.Append(nil, row))
	if value == "NULL" {
		return "'NULL'"
	}
	return visible(value)
}

// printPlan prints the rows of EXPLAIN without a frame. A document keeps its line ends.
func printPlan(out *output, result *volley.Result) (int64, error) {
	return eachRecord(result, func(columns []volley.Formatter, rows int) error {
		var lines []byte
		for row := range rows {
			for line := range strings.SplitSeq(string(columns[0].Append(nil, row)), "\n") {
				lines = append(append(lines, visible(line)...), '\n')
			}
		}
		return out.write(lines)
	})
}
