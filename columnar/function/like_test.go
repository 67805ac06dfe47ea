package function

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
)

// naiveLike tracks which prefixes of the text the pattern so far can match.
func naiveLike(text, pattern string) bool {
	chars := []rune(text)
	reached := make([]bool, len(chars)+1)
	reached[0] = true
	for _, p := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			if p == '%' {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && (p == '_' || p == chars[i-1])
			}
		}
		reached = next
	}
	return reached[len(chars)]
}

// searchedTexts has long runs, with short strings that break some of them.
func searchedTexts(rng *rand.Rand, alphabet string) []string {
	texts := randomTexts(rng, 330, alphabet, 14)
	for i := range texts[:290] {
		if rng.IntN(40) > 0 {
			texts[i] += strings.Repeat("c", 13) + randomText(rng, alphabet, 6)
		}
	}
	return texts
}

func TestLikeAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	texts := searchedTexts(rng, "aaabbéB\x00")
	column, n := packedTexts(t, texts), len(texts)
	patterns := slices.Concat(texts[n-10:], randomTexts(rng, 150, "aabé%%_c", 7))
	for range 150 {
		text := []rune(texts[rng.IntN(n)])
		cut := rng.IntN(len(text) + 1)
		patterns = append(patterns, "%"+randomText(rng, "aabbcé%", 7)+"%", string(text[:cut])+"%", "%"+string(text[cut:]))
	}
	for _, pattern := range patterns {
		want := func(i int) string { return strconv.FormatBool(naiveLike(texts[i], pattern)) }
		checkRows(t, "like", n, want, column, pattern)
		checkRows(t, "like", n, want, column, packedTexts(t, slices.Repeat([]string{pattern}, n)))
	}
	for _, pattern := range patterns[:200] {
		checkRows(t, "ilike", n, func(i int) string {
			return strconv.FormatBool(naiveLike(strings.ToLower(texts[i]), strings.ToLower(pattern)))
		}, column, strings.ToUpper(pattern))
	}
}

func TestLiteralTestsAgainstStrings(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	texts := searchedTexts(rng, "aab%\x00")
	column := packedTexts(t, texts)
	for name, test := range map[string]func(string, string) bool{"contains": strings.Contains, "starts_with": strings.HasPrefix, "ends_with": strings.HasSuffix} {
		for _, part := range append(randomTexts(rng, 60, "aabc%\x00", 6), strings.Repeat("c", 5000)) {
			checkRows(t, name, len(texts), func(i int) string { return strconv.FormatBool(test(texts[i], part)) }, column, part)
		}
	}
}

func TestLikeDoesNotBacktrack(t *testing.T) {
	checkRows(t, "like", 1, func(int) string { return "false" }, strings.Repeat("a", 1<<16), strings.Repeat("%a_", 200)+"%_b%")
}

func FuzzLike(f *testing.F) {
	f.Add("a héllo", "%h_l%o")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		text, pattern = strings.ToValidUTF8(text, ""), strings.ToValidUTF8(pattern, "")
		const rows = columnar.BatchRows / 64
		want := strconv.FormatBool(naiveLike(text, pattern))
		checkRows(t, "like", rows, func(int) string { return want }, packedTexts(t, slices.Repeat([]string{text}, rows)), pattern)
	})
}
