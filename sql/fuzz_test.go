package sql

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/sqlerr"
)

// checkScript asserts what holds for any text: an error is the user's and lies in the text,
// and a statement's own text gives the same tree again.
func checkScript(t *testing.T, script string) {
	t.Helper()
	Complete(script)
	for parsed, err := range Statements(script) {
		if err != nil {
			var e *sqlerr.Error
			if !errors.As(err, &e) || e.Kind == sqlerr.Internal || e.Line == 0 {
				t.Fatalf("%q: %v", script, err)
			}
			return
		}
		again, err := Parse(parsed.Text)
		if err != nil {
			t.Fatalf("%q: its own text %q fails: %v", script, parsed.Text, err)
		}
		if a, b := (printer{}).show(parsed), (printer{}).show(again); a != b {
			t.Fatalf("%q:\n%s\n%s", script, a, b)
		}
	}
}

func allScripts(tb testing.TB) (scripts []string) {
	tb.Helper()
	for _, path := range caseFiles(tb) {
		for _, c := range readCases(tb, path) {
			scripts = append(scripts, c.sql)
		}
	}
	return scripts
}

func FuzzStatements(f *testing.F) {
	for _, script := range allScripts(f) {
		f.Add(script)
	}
	f.Fuzz(checkScript)
}

// TestShuffledTokens changes whole tokens, which reaches deeper than changing bytes does.
func TestShuffledTokens(t *testing.T) {
	var scripts [][]string
	for _, script := range allScripts(t) {
		var words []string
		s := scanner{src: script}
		for token := s.next(); token.kind != endToken; token = s.next() {
			words = append(words, script[token.start:token.end])
		}
		scripts = append(scripts, words)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		words, donor := scripts[random.IntN(len(scripts))], scripts[random.IntN(len(scripts))]
		cut, from := random.IntN(len(words)+1), random.IntN(len(donor)+1)
		graft := donor[from:min(from+random.IntN(4), len(donor))]
		rest := words[min(cut+random.IntN(3), len(words)):]
		checkScript(t, strings.Join(words[:cut], " ")+" "+strings.Join(graft, " ")+" "+strings.Join(rest, " "))
	}
}
