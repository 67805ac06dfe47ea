package sql

import (
	"reflect"
	"strings"
	"testing"

	"github.com/volleysql/volley/internal/sqlerr"
)

// depth counts the nodes on the longest path, with a chain of set operations as one.
func depth(v reflect.Value) int {
	deepest := 0
	switch v.Kind() {
	case reflect.Interface:
		return depth(v.Elem())
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*SetOperation]() {
			return depth(v.Elem())
		}
		return depth(v.Elem()) + 1
	case reflect.Slice:
		for i := range v.Len() {
			deepest = max(deepest, depth(v.Index(i)))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			deepest = max(deepest, depth(v.Field(i)))
		}
	}
	return deepest
}

// A pattern makes ever larger statements.
type pattern struct{ head, before, middle, after string }

func (p pattern) times(n int) string {
	return p.head + strings.Repeat(p.before, n) + p.middle + strings.Repeat(p.after, n)
}

func TestNestingIsBounded(t *testing.T) {
	for _, p := range []pattern{
		{"select ", "abs(", "1", ")"},
		{"select ", "(", "1", ")"},
		{"select ", "[", "1", "]"},
		{"select ", "", "1", "+1"},
		{"select ", "", "a", "||a"},
		{"select ", "", "a", "::int"},
		{"select a::int", "", "", "[]"},
		{"select ", "", "a", " is not true"},
		{"select ", "", "a", " not in (1)"},
		{"select ", "", "a", " at time zone z"},
		{"select ", "", "a", " = any (from t)"},
		{"select ", "not ", "a", ""},
		{"select ", "- ", "a", ""},
		{"select ", "~ ", "a", ""},
		{"select ", "a = not ", "a", ""},
		{"select ", "(", "a", " and b or c)"},
		{"select ", "(", "a", "+1+1+1+1)"},
		{"select ", "case when a then ", "1", " end"},
		{"select ", "interval (", "1", ") day"},
		{"select ", "sum(a) over (order by ", "a", ")"},
		{"select ", "sum(a) over (rows ", "a", " preceding)"},
		{"select ", "(select ", "1", ")"},
		{"select 1 group by ", "grouping sets (", "a", ")"},
		{"", "from (", "from t", ")"},
		{"", "with c as (", "from t", ") from c"},
		{"", "(", "from t", " limit 1)"},
		{"", "from t union (", "from t", ")"},
		{"from ", "", "t", ", t"},
		{"from ", "", "t", " cross join t"},
		{"from ", "t join ", "t", " on p"},
		{"from ", "(", "t", " cross join t)"},
	} {
		for _, n := range []int{100, 250, 330, 490, 990, 2000, 100_000} {
			parsed, err := Parse(p.times(n))
			switch d := depth(reflect.ValueOf(parsed.Statement)); {
			case err != nil && (n == 100 || kindOf(err) != sqlerr.Limit), err == nil && n > MaxDepth:
				t.Errorf("%v × %d: %v", p, n, err)
			case d > MaxDepth+10:
				t.Errorf("%v × %d is %d deep", p, n, d)
			}
		}
	}
}

var longStatements = map[string]struct {
	pattern
	n int
}{
	"in":     {pattern{"select a in (", "12345, ", "1)", ""}, 60_000},
	"values": {pattern{"insert into t values ", "(1, 'a'), ", "(1, 'a')", ""}, 100_000},
	"union":  {pattern{"", "select 1 union all ", "select 1", ""}, MaxSetOperations},
	"from":   {pattern{"", "from t intersect ", "from t", ""}, MaxSetOperations},
	"or":     {pattern{"select ", "a = 1 or ", "b", ""}, maxConnectives},
	"case":   {pattern{"select case ", "when a then b ", "end", ""}, 20_000},
	"items":  {pattern{"select ", "a + 1 as b, ", "c", ""}, 20_000},
	"ctes":   {pattern{"with ", "c as (from t), ", "d as (from t) from d", ""}, 5_000},
	"table":  {pattern{"create table t (", "a int default 1, ", "b int)", ""}, 20_000},
}

func TestLongStatements(t *testing.T) {
	for name, long := range longStatements {
		parsed, err := Parse(long.times(long.n))
		if d := depth(reflect.ValueOf(parsed.Statement)); err != nil || d > 10 {
			t.Errorf("%s: %d deep, %v", name, d, err)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	for _, text := range []string{
		longStatements["union"].times(MaxSetOperations + 1),
		longStatements["or"].times(maxConnectives + 1),
		longStatements["in"].times(maxTokens / 2),
		"select $99999999999999999999",
	} {
		if _, err := Parse(text); kindOf(err) != sqlerr.Limit {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}

func BenchmarkLongStatement(b *testing.B) {
	for name, long := range longStatements {
		text := long.times(long.n)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
