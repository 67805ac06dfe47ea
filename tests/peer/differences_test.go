package main

import (
	"os"
	"strings"
	"testing"
)

func TestGeneratedQueries(t *testing.T) {
	var out strings.Builder
	s := search{out: &out}
	for seed := range uint64(4 * len(settings)) {
		if err := s.trySeed(t.Context(), seed); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if s.differed > 0 {
		t.Errorf("%s%v", &out, &s.tally)
	}
	if made := 4 * len(settings) * queriesPerSeed; s.compared() < made*98/100 {
		t.Errorf("too few of %d queries were compared: %v", made, &s.tally)
	}
}

func TestSqllogictestSample(t *testing.T) {
	if _, err := os.Stat(corpusFolder); err != nil {
		t.Skipf("the sqllogictest corpus is not part of this repository: %v", err)
	}
	var out strings.Builder
	if err := sqllogictestCommand(t.Context(), []string{"-every", "23"}, &out); err != nil {
		t.Errorf("%s%v", &out, err)
	}
}

// A judge that passed everything would make the tests above worthless.
func TestJudgeSeesDifferences(t *testing.T) {
	d := must(openDuel(t.Context(), settings[0]))(t)
	t.Cleanup(func() {
		if err := d.close(); err != nil {
			t.Error(err)
		}
	})
	must(d.volley.query(t.Context(), "CREATE TABLE t AS FROM (VALUES (1, 1, 'a'), (2, 2, 'b')) v(same, wider, word)"))(t)
	ask(t, d.duck, "CREATE TABLE t AS FROM (VALUES (2, 2::BIGINT, '1'), (1, 1, '2')) v(same, wider, word)")
	for _, c := range []struct {
		question
		differs bool
	}{
		{question{text: "SELECT same FROM t"}, false},
		{question{text: "SELECT same FROM t", ordered: true}, true},
		{question{text: "SELECT wider FROM t"}, true},
		{question{text: "SELECT word FROM t"}, true},
		{question{text: "SELECT word::INTEGER FROM t"}, true},
	} {
		if v := d.judge(t.Context(), c.question); v.skipped != "" || (v.difference != nil) != c.differs {
			t.Errorf("%+v: got the verdict %q", c, v)
		}
	}
}
