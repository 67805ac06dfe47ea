package sqlerr

import (
	"fmt"
	"strings"
)

// Suggest returns `; did you mean "x"?` for the candidate nearest to a misspelt name,
// or nothing when none is near.
func Suggest(name string, candidates []string) string {
	const longest = 128 // the distance is quadratic in the length
	if len(name) > longest {
		return ""
	}
	best, least := "", (len(name)+1)/5+2
	for _, c := range candidates {
		if len(c) > longest {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(c)); d < least && d < len(name) {
			best, least = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
