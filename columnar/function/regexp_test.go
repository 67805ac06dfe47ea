package function

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// The search for literals must never lose a row that the expression matches.
func TestRegexpAgainstUnfiltered(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	texts := searchedTexts(rng, "aabbéB\n")
	column, n := packedTexts(t, texts), len(texts)
	pieces := []string{"a", "ab", "é", "b", "cc", ".", "a*", "(ab)+", "(?:ba)?", "(a|é)", "(?i:b)", "^", "$", "|", `\b`, "(?m:^)", "b{2}", "()"}
	for range 150 {
		pattern := ""
		for range 1 + rng.IntN(4) {
			pattern += pieces[rng.IntN(len(pieces))]
		}
		re, whole := regexp.MustCompile(pattern), regexp.MustCompile(`\A(?:`+pattern+`)\z`)
		for _, operand := range []columnOrConstant{pattern, packedTexts(t, slices.Repeat([]string{pattern}, n))} {
			checkRows(t, "regexp_matches", n, func(i int) string { return strconv.FormatBool(re.MatchString(texts[i])) }, column, operand)
			checkRows(t, "regexp_full_match", n, func(i int) string { return strconv.FormatBool(whole.MatchString(texts[i])) }, column, operand)
			checkRows(t, "regexp_extract", n, func(i int) string { return re.FindString(texts[i]) }, column, operand)
		}
		checkRows(t, "regexp_replace", n, func(i int) string { return re.ReplaceAllString(texts[i], "<$0>") }, column, pattern, `<\0>`, "g")
	}
}
