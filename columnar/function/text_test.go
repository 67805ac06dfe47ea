package function

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

func randomText(rng *rand.Rand, alphabet string, longest int) string {
	letters, chars := []rune(alphabet), make([]rune, rng.IntN(longest+1))
	for i := range chars {
		chars[i] = letters[rng.IntN(len(letters))]
	}
	return string(chars)
}

func randomTexts(rng *rand.Rand, n int, alphabet string, longest int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = randomText(rng, alphabet, longest)
	}
	return texts
}

// packedTexts lays the strings end to end, as a table does.
func packedTexts(tb testing.TB, texts []string) *columnar.Vector {
	mem := pooledLease(tb)
	v := columnar.NewScratch(mem).Reset(columnar.TypeVarchar, columnar.FormString, len(texts))
	joined := strings.Join(texts, "")
	free := columnar.Alloc[byte](mem, len(joined)+4096) // large enough to be pooled, so the views need no keeper
	copy(free, joined)
	for i, s := range texts {
		v.Strings()[i], free = columnar.View(free[:len(s)]), free[len(s):]
	}
	return v
}

var textTestPool columnar.Pool

func pooledLease(tb testing.TB) *columnar.Lease {
	mem := textTestPool.Lease()
	tb.Cleanup(mem.Release)
	return mem
}

// columnOrConstant is a *columnar.Vector, a columnar.Value, or a string for a VARCHAR constant.
type columnOrConstant any

// openCall resolves a function for arguments that need no casts, and returns a way to run it.
func openCall(tb testing.TB, name string, rows int, operands ...columnOrConstant) (func() (*columnar.Vector, error), *Overload) {
	tb.Helper()
	mem := pooledLease(tb)
	args, consts, vectors := make([]Arg, len(operands)), make([]*columnar.Value, len(operands)), make([]*columnar.Vector, len(operands))
	for i, operand := range operands {
		switch x := operand.(type) {
		case string:
			consts[i] = new(columnar.TextValue(x))
		case columnar.Value:
			consts[i] = &x
		case *columnar.Vector:
			vectors[i] = x
		}
		if consts[i] != nil {
			vectors[i] = columnar.NewScratch(mem).Repeat(*consts[i], rows)
		}
		vectors[i] = columnar.NewScratch(mem).Full(vectors[i], nil)
		args[i] = Arg{Type: vectors[i].Type, Const: consts[i]}
	}
	o, err := Resolve(&Env{}, name, args)
	if err != nil {
		tb.Fatal(err)
	}
	k, out, form := o.Kernel, columnar.NewScratch(mem), o.Result.Form()
	if k == nil {
		if k, err = o.Open(mem, consts); err != nil {
			tb.Fatal(err)
		}
	}
	if o.Result == columnar.TypeBoolean {
		form = columnar.FormBits
	}
	return func() (*columnar.Vector, error) {
		out.Reset(o.Result, form, rows)
		return &out.Vector, k(out, vectors)
	}, o
}

// checkRows compares each row of a call, as text, with want.
func checkRows(t *testing.T, name string, rows int, want func(row int) string, operands ...columnOrConstant) {
	t.Helper()
	run, _ := openCall(t, name, rows, operands...)
	out, err := run()
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		if got := literal.Format(out.Value(i)); got != want(i) {
			for j, operand := range operands {
				if v, ok := operand.(*columnar.Vector); ok {
					operands[j] = literal.Format(v.Value(i))
				}
			}
			t.Fatalf("%s%q = %q, want %q", name, operands, got, want(i))
		}
	}
}

func showInt(n int) string { return literal.Format(columnar.IntValue(columnar.TypeBigInt, int64(n))) }

func TestTextAgainstRunes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"azAZ@[`{m\x00\x7f", "aaaaaaaaaZZé", "aÉ日😀İȺ"} {
		texts := randomTexts(rng, 700, alphabet, 40)
		column, n := packedTexts(t, texts), len(texts)
		checkRows(t, "length", n, func(i int) string { return showInt(len([]rune(texts[i]))) }, column)
		checkRows(t, "upper", n, func(i int) string { return strings.Map(unicode.ToUpper, texts[i]) }, column)
		checkRows(t, "lower", n, func(i int) string { return strings.Map(unicode.ToLower, texts[i]) }, column)
		checkRows(t, "||", n, func(i int) string { return texts[i] + "é" }, column, "é")
		for range 40 {
			start, length := rng.IntN(61)-30, rng.IntN(41)-10
			checkRows(t, "substring", n, func(i int) string {
				var kept []rune
				chars, from := []rune(texts[i]), start-1
				if start < 0 {
					from = len(chars) + start
				}
				for at, char := range chars {
					if min(from, from+length) <= at && at < max(from, from+length) {
						kept = append(kept, char)
					}
				}
				return string(kept)
			}, column, columnar.IntValue(columnar.TypeBigInt, int64(start)), columnar.IntValue(columnar.TypeBigInt, int64(length)))
		}
	}
}

func TestJoinsSkipNulls(t *testing.T) {
	null := columnar.NullValue(columnar.TypeVarchar)
	checkRows(t, "concat", 70, func(int) string { return "a long enough text" }, null, "a long ", null, "enough text")
	checkRows(t, "concat_ws", 70, func(int) string { return "1, , 2" }, ", ", null, "1", "", null, "2")
	checkRows(t, "concat_ws", 70, func(int) string { return "" }, ", ", null)
	checkRows(t, "concat_ws", 70, func(int) string { return literal.Format(null) }, null, "a")
}

func TestLongResultsAreRefused(t *testing.T) {
	huge, long := columnar.IntValue(columnar.TypeInteger, 1<<31-1), strings.Repeat("x", 1<<17)
	for name, operands := range map[string][]columnOrConstant{
		"repeat": {"ab", columnar.IntValue(columnar.TypeBigInt, 1<<62)},
		"lpad":   {"a", huge, "b"},
		"rpad":   {"a", huge, "b"},
		"format": {"{:999999999999}", "a"},
		"printf": {"%.*f", huge, columnar.DoubleValue(1)},

		"replace":     {long, "x", long},
		"levenshtein": {long, long},
	} {
		run, _ := openCall(t, name, 1, operands...)
		_, err := run()
		if e := new(sqlerr.Error); !errors.As(err, &e) || e.Kind != sqlerr.Limit {
			t.Errorf("%s: got %v, want a limit error", name, err)
		}
	}
}

func TestInfallibleWhereConstantsAllow(t *testing.T) {
	column, far := packedTexts(t, []string{"a"}), columnar.IntValue(columnar.TypeBigInt, 1<<40)
	for _, c := range []struct {
		want     bool
		name     string
		operands []columnOrConstant
	}{
		{true, "like", []columnOrConstant{column, column}},
		{true, "like", []columnOrConstant{column, "a$%", "$"}},
		{false, "like", []columnOrConstant{column, "a$", "$"}},
		{false, "like", []columnOrConstant{column, column, "$"}},
		{true, "regexp_matches", []columnOrConstant{column, "a+"}},
		{false, "regexp_matches", []columnOrConstant{column, column}},
		{true, "substring", []columnOrConstant{column, columnar.IntValue(columnar.TypeBigInt, 2)}},
		{false, "substring", []columnOrConstant{column, far}},
		{true, "replace", []columnOrConstant{column, "ab", "c"}},
		{false, "replace", []columnOrConstant{column, "a", "bc"}},
	} {
		if _, o := openCall(t, c.name, 1, c.operands...); o.Is(Infallible) != c.want {
			t.Errorf("%s%v: Infallible is %t", c.name, c.operands[1:], !c.want)
		}
	}
}

func FuzzTemplates(f *testing.F) {
	for _, seed := range []string{"{} {:é^9.2} {{", "{2:+#012,.3f} {0:{0}}", "%-5s %2$*d %#x %%", "%.*e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, template string) {
		template = strings.ToValidUTF8(template, "")
		for _, name := range []string{"format", "printf"} {
			run, _ := openCall(t, name, 1, template, columnar.IntValue(columnar.TypeInteger, 7), "é", columnar.DoubleValue(-1234.5), columnar.BoolValue(true))
			if out, err := run(); err == nil && strings.ToValidUTF8(out.Value(0).Text, "") != out.Value(0).Text {
				t.Errorf("%s(%q) is not UTF-8", name, template)
			}
		}
	})
}

// commentLikeTexts are about 50 bytes each, of words from a small vocabulary.
func commentLikeTexts(n int) []string {
	words := strings.Fields(`red green ripe apples pears plums beside the under over slowly quickly carefully bold quiet even
		crates boxes sleep wake rest across among regular express idle spare special requests pending final parcels`)
	rng, texts := rand.New(rand.NewPCG(5, 6)), make([]string, n)
	for i := range texts {
		for size := 19 + rng.IntN(54); len(texts[i]) < size; {
			texts[i] += words[rng.IntN(len(words))] + " "
		}
	}
	return texts
}

func BenchmarkText(b *testing.B) {
	column, two := packedTexts(b, commentLikeTexts(columnar.BatchRows)), columnar.IntValue(columnar.TypeBigInt, 2)
	for _, c := range [][]columnOrConstant{
		{"like", "%special%requests%"}, {"like", "%green%"}, {"like", "ripe%"}, {"like", "%rest "}, {"like", "%b_ld%re_t%"}, {"ilike", "%Green%"},
		{"regexp_matches", `ripe \w+ plums`}, {"length"}, {"upper"}, {"substring", two, two}, {"||", "x"}, {"trim"}, {"md5"},
	} {
		name := c[0].(string)
		run, _ := openCall(b, name, column.Len, append([]columnOrConstant{column}, c[1:]...)...)
		if pattern, ok := c[len(c)-1].(string); ok && len(c) > 1 {
			name += " " + pattern
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*column.Len), "ns/row")
		})
	}
}
