package tests

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/chaos"
	"github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
)

var update = flag.Bool("update", false, "rewrite the scripts' answers from the default configuration")

// configuration is one way through the engine. All must give the same answers.
type configuration struct {
	name string
	engine.Config
	portable bool // no vector instructions
}

// The thread counts are fixed so that plans and task counts are the same on every machine.
var configurations = []configuration{
	{name: "default", Config: engine.Config{Threads: 4}},
	{name: "rules-off", Config: engine.Config{Threads: 2, MinimalRules: true, CheckRules: true}},
	{name: "batch-3", Config: engine.Config{Threads: 2, BatchRows: 3}},
	{name: "batch-65", Config: engine.Config{Threads: 2, BatchRows: 65}},
	{name: "serial", Config: engine.Config{Threads: 1, Partitions: 1, CheckRules: true}},
	{name: "partitions-7", Config: engine.Config{Threads: 3, Partitions: 7, BatchRows: 5}},
	{name: "simd-off", Config: engine.Config{Threads: 2}, portable: true},
	{name: "chaos", Config: engine.Config{Threads: 3, Partitions: 4, BatchRows: 16, Chaos: chaos.New(1, 10, 12)}},
}

func (c configuration) isDefault() bool { return c == configurations[0] }

func eachConfiguration(t *testing.T, test func(*testing.T, configuration)) {
	t.Helper()
	for _, c := range configurations {
		t.Run(c.name, func(t *testing.T) {
			if c.portable {
				defer kernel.SetLevel(kernel.SetLevel(kernel.Portable))
			}
			test(t, c)
		})
	}
}

func TestScripts(t *testing.T) {
	paths := scriptPaths(t)
	eachConfiguration(t, func(t *testing.T, c configuration) {
		if *update && !c.isDefault() {
			t.Skip("answers come from the default configuration")
		}
		for _, path := range paths {
			name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "scripts/"), ".test")
			t.Run(name, func(t *testing.T) { runScript(t, c, path) })
		}
	})
}

func scriptPaths(t *testing.T) (paths []string) {
	t.Helper()
	err := filepath.WalkDir("scripts", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".test" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d scripts: %v", len(paths), err)
	}
	return paths
}

func runScript(t *testing.T, c configuration, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := parseScript(string(text))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	db, sessions := open(t, c.Config), map[string]*engine.Session{}
	for _, r := range records {
		if r.sql == "" {
			continue
		}
		if sessions[r.connection] == nil {
			sessions[r.connection] = db.NewSession()
			defer sessions[r.connection].Close()
		}
		out, err := execute(t.Context(), sessions[r.connection], r.sql)
		if out.plan && !c.isDefault() || r.accepts(out, err) {
			continue
		}
		got := r.render(out, err)
		if *update && r.answered {
			r.answer = got
			continue
		}
		t.Errorf("%s:%d\n%s\n---- want\n%s\n---- got\n%s", path, r.line, r.sql, excerpt(r.answer), excerpt(got))
	}
	if updated := formatScript(records); *update && updated != string(text) {
		if err := os.WriteFile(path, []byte(updated), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// accepts reports whether a statement did as the record expects.
func (r *record) accepts(out outcome, err error) bool {
	if err == nil {
		want := slices.Clone(r.answer)
		r.normalise(want, out)
		return !r.answered || slices.Equal(r.render(out, nil), want)
	}
	var e *sqlerr.Error
	if len(r.answer) != 1 || !errors.As(err, &e) || e.Kind == sqlerr.Internal {
		return false
	}
	want := errorLine.FindStringSubmatch(r.answer[0])
	return want != nil && want[1] == e.Kind.String() &&
		(want[2] == "" || want[2] == fmt.Sprintf("%d:%d", e.Line, e.Column)) &&
		strings.Contains(cellEscapes.Replace(e.Message()), want[3])
}

// render gives the answer that describes what a statement did.
func (r *record) render(out outcome, err error) (lines []string) {
	var e *sqlerr.Error
	switch {
	case errors.As(err, &e) && e.Line != 0:
		return []string{fmt.Sprintf("error %s at %d:%d: %s", e.Kind, e.Line, e.Column, cellEscapes.Replace(e.Message()))}
	case e != nil:
		return []string{fmt.Sprintf("error %s: %s", e.Kind, cellEscapes.Replace(e.Message()))}
	case err != nil:
		return []string{"error without a kind: " + err.Error()}
	case out.fields == nil:
		return []string{fmt.Sprintf("affected %d", out.affected)}
	}
	if r.header {
		names := make([]string, len(out.fields))
		for i, f := range out.fields {
			names[i] = formatCell(f.Name + ":" + f.Type.String())
		}
		lines = append(lines, strings.Join(names, " | "))
	}
	lines = append(lines, out.rows...)
	r.normalise(lines, out)
	return lines
}

// normalise sorts an answer's rows, unless their order matters.
func (r *record) normalise(lines []string, out outcome) {
	if r.header && len(lines) > 0 {
		lines = lines[1:]
	}
	if !r.ordered && !out.plan {
		slices.Sort(lines)
	}
}

func excerpt(lines []string) string {
	const most = 40
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more lines", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
