package aggregate

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/literal"
)

// An argument is a type and its rows, as in decimal(4,1)[1.5; NULL], or a constant, as in double{0.5}.
var recordedColumn = regexp.MustCompile(`([a-z]+)(?:\((\d+),(\d+)\))?([\[{])(.*?)[\]}]`)

func convert(t *testing.T, v columnar.Value, to columnar.Type) columnar.Value {
	cast, err := function.Cast(&function.Env{Zone: time.UTC}, v.Type, to, false)
	if err == nil {
		v, err = expr.Evaluate(expr.Call(cast, 0, expr.Const(v)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parseColumn(t *testing.T, match []string) (arg function.Arg, values []columnar.Value) {
	var modifiers []int
	for _, digits := range match[2:4] {
		if n, err := strconv.Atoi(digits); err == nil {
			modifiers = append(modifiers, n)
		}
	}
	var err error
	if arg.Type, err = function.ParseType(match[1], modifiers); err != nil {
		t.Fatal(err)
	}
	for text := range strings.SplitSeq(match[5], "; ") {
		values = append(values, convert(t, columnar.Value{Type: columnar.TypeVarchar, Text: text, Null: text == "NULL"}, arg.Type))
	}
	if match[4] == "{" {
		arg.Const = &values[0]
	}
	return arg, values
}

func replay(t *testing.T, call string, inParts bool) (columnar.Value, error) {
	name, list, _ := strings.Cut(call, "(")
	var args []function.Arg
	var columns [][]columnar.Value
	for _, match := range recordedColumn.FindAllStringSubmatch(list, -1) {
		arg, values := parseColumn(t, match)
		args, columns = append(args, arg), append(columns, values)
	}
	o, err := Resolve(name, args)
	if err != nil {
		return columnar.Value{}, err
	}
	rows := make([]row, len(columns[0]))
	for i := range rows {
		for j, param := range o.Params {
			rows[i].args = append(rows[i].args, convert(t, columns[j][i], param))
		}
	}
	results, err := compute(t, o, rows, 1, 2, inParts)
	if err != nil {
		return columnar.Value{}, err
	}
	return results[0], nil
}

// TestRecordedAnswers replays lines of the form "call => type = value", whose answers are DuckDB's.
func TestRecordedAnswers(t *testing.T) {
	script, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(script)) {
		call, want, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " => ")
		for _, inParts := range []bool{false, true} {
			value, err := replay(t, call, inParts)
			got := "error"
			if err == nil {
				got = value.Type.String() + " = " + literal.Format(value)
			}
			if digits, isDouble := strings.CutPrefix(want, "DOUBLE = "); isDouble {
				if x, ok := literal.ParseDouble(digits); ok && sameValue(value, columnar.DoubleValue(x)) {
					continue
				}
			}
			if got != want {
				t.Errorf("%s is %s, want %s", call, got, want)
				break
			}
		}
	}
}
