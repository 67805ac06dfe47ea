package reference

import (
	"database/sql"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/volleysql/volley"
	"github.com/volleysql/volley/columnar/function"
)

// page reads a page of the manual, and moves to the repository's root, where its examples run.
func page(t *testing.T, name string) string {
	t.Helper()
	t.Chdir("../..")
	text, err := os.ReadFile("docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func open(t *testing.T) *sql.DB {
	t.Helper()
	db, err := sql.Open("volley", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestFunctionListIsCurrent(t *testing.T) {
	if page(t, "functions.md") != Functions() {
		t.Error("docs/functions.md is stale; run: go generate ./internal/reference")
	}
}

// word matches the name of a function and not that of an operator.
var word = regexp.MustCompile(`^[a-z]\w*$`)

func TestScalarFunctionCount(t *testing.T) {
	count := 0
	for _, family := range function.Families() {
		for _, f := range family.Functions {
			if word.MatchString(f.Name) {
				count++
			}
		}
	}
	if count < 150 {
		t.Errorf("there are %d scalar functions besides aliases and operators, want at least 150", count)
	}
}

// Whatever its arguments, a listed name is never unknown and never panics.
func TestEntriesAreDescribedAndKnown(t *testing.T) {
	db := open(t)
	for _, s := range sections() {
		for _, e := range s.entries {
			if e.usage == "" || !strings.HasSuffix(e.doc, ".") {
				t.Errorf("%s needs a usage and a sentence", e.name)
			}
			for _, name := range append([]string{e.name}, e.aliases...) {
				for _, args := range []string{"", "NULL", "1", "'a', 2", "1.5, 2, 3", "NULL, NULL, NULL, NULL"} {
					_, err := db.Exec(`SELECT "` + name + `"(` + args + `)`)
					if own, ok := errors.AsType[*volley.Error](err); ok && (own.Kind == volley.NameError || own.Kind == volley.InternalError) {
						t.Errorf("%s(%s): %v", name, args, err)
					}
				}
			}
		}
	}
}

var example = regexp.MustCompile("(?s)```sql\n(.*?)```")

// The examples of a page run in order, on one database.
func TestExamplesRun(t *testing.T) {
	for _, name := range []string{"sql.md", "files.md", "differences.md"} {
		t.Run(name, func(t *testing.T) {
			db, examples := open(t), example.FindAllStringSubmatch(page(t, name), -1)
			if len(examples) == 0 {
				t.Error("the page has no examples")
			}
			for _, match := range examples {
				if _, err := db.Exec(match[1]); err != nil {
					t.Errorf("%s\n%v", match[1], err)
				}
			}
		})
	}
}
