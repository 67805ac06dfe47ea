package function

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// applyOverload runs o as the evaluator does on arguments without NULLs. consts may be nil.
func applyOverload(o *Overload, consts []*columnar.Value, args ...*columnar.Vector) (*columnar.Vector, error) {
	if o.Is(Relabel) {
		relabelled := *args[0]
		relabelled.Type = o.Result
		return &relabelled, nil
	}
	mem, kernel, rows := lastingPool.Lease(), o.Kernel, 1
	if consts == nil {
		consts = make([]*columnar.Value, len(args))
	}
	if kernel == nil {
		var err error
		if kernel, err = o.Open(mem, consts); err != nil {
			return nil, err
		}
	}
	inputs := make([]*columnar.Vector, len(args))
	for i, arg := range args {
		if inputs[i], rows = arg, arg.Len; !o.Is(AnyWidth) {
			inputs[i] = columnar.NewScratch(mem).Full(arg, nil)
		}
	}
	out, form := columnar.NewScratch(mem), o.Result.Form()
	if o.Result == columnar.TypeBoolean {
		form = columnar.FormBits
	}
	out.Reset(o.Result, form, rows)
	return &out.Vector, kernel(out, inputs)
}

// vectorOfValues is a flat vector of values of one type, none of them NULL.
func vectorOfValues(values ...columnar.Value) *columnar.Vector {
	mem := lastingPool.Lease()
	builder := columnar.NewBuilder(values[0].Type, mem, nil)
	for _, value := range values {
		builder.Append(columnar.NewScratch(mem).Repeat(value, 1), nil)
	}
	return builder.Vector()
}

func castValue(env *Env, v columnar.Value, to columnar.Type, try bool) (columnar.Value, error) {
	o, err := Cast(env, v.Type, to, try)
	if err != nil {
		return v, err
	}
	return applyToValues(o, true, v)
}

func applyToValues(o *Overload, constant bool, values ...columnar.Value) (columnar.Value, error) {
	consts, args := make([]*columnar.Value, len(values)), make([]*columnar.Vector, len(values))
	for i := range values {
		if args[i] = columnar.NewScratch(lastingPool.Lease()).Repeat(values[i], 1); constant {
			consts[i] = &values[i]
		}
	}
	out, err := applyOverload(o, consts, args...)
	if err != nil {
		return columnar.Value{}, err
	}
	if x := out.Value(0); out.Range.Known && !x.Null && !columnar.Between(x.Int.Int64(), x.Int.Int64()).Within(out.Range) {
		return x, sqlerr.Errorf(sqlerr.Internal, sqlerr.NoPos, "%v is outside %v", x, out.Range)
	}
	return out.Value(0), nil
}

// An argument of a recorded call is a type, a quoted text, or both.
var recordedArgument = regexp.MustCompile(`(?:([a-z]+)(?:\((\d+),(\d+)\))? ?)?('[^']*')?(?:, |\)$)`)

func evalRecordedCall(env *Env, call string, constant bool) (columnar.Value, error) {
	name, list, _ := strings.Cut(call, "(")
	var args []Arg
	for _, match := range recordedArgument.FindAllStringSubmatch(list, -1) {
		arg, err := parseRecordedArgument(env, match)
		if err != nil {
			return columnar.Value{}, err
		}
		args = append(args, arg)
	}
	if name == "cast" || name == "try_cast" {
		return castValue(env, *args[0].Const, args[1].Type, name == "try_cast")
	}
	o, err := Resolve(env, name, args)
	values := make([]columnar.Value, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		values[i], err = castValue(env, *args[i].Const, o.Param(i), false)
	}
	if err != nil {
		return columnar.Value{}, err
	}
	return applyToValues(o, constant, values...)
}

func parseRecordedArgument(env *Env, match []string) (Arg, error) {
	value := columnar.TextValue(strings.Trim(match[4], "'"))
	if match[1] == "" {
		return Arg{Type: value.Type, Const: &value, Literal: true}, nil
	}
	var modifiers []int
	for _, digits := range match[2:4] {
		if n, err := strconv.Atoi(digits); err == nil {
			modifiers = append(modifiers, n)
		}
	}
	t, err := ParseType(match[1], modifiers)
	if err == nil && match[4] != "" {
		value, err = castValue(env, value, t, false)
	}
	return Arg{Type: t, Const: &value}, err
}

// TestRecordedCalls replays lines of the form "call => type and value", whose answers are DuckDB's.
func TestRecordedCalls(t *testing.T) {
	files, err := filepath.Glob("testdata/*.calls")
	if err != nil || len(files) == 0 {
		t.Fatal("no recorded calls", err)
	}
	for _, file := range files {
		script, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		env := &Env{Zone: time.UTC}
		for line := range strings.Lines(string(script)) {
			line = strings.TrimRight(line, "\r\n")
			if name, found := strings.CutPrefix(line, "zone "); found {
				env.Zone, _ = calendar.LoadZone(name)
			} else if call, want, found := strings.Cut(line, " => "); found {
				checkRecordedCall(t, env, call, want)
			}
		}
	}
}

func checkRecordedCall(t *testing.T, env *Env, call, want string) {
	t.Helper()
	for _, constant := range []bool{true, false} {
		value, err := evalRecordedCall(env, call, constant)
		got := "error"
		if e := new(sqlerr.Error); err == nil {
			got = strings.Replace(value.Type.String(), " WITH TIME ZONE", "TZ", 1) + " " + string(literal.Append(nil, value, env.Zone))
		} else if !errors.As(err, &e) || e.Kind == sqlerr.Internal {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %s = %s, want %s", env.Zone, call, got, want)
			return
		}
	}
}
