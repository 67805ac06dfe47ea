package function

import (
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

func distanceFunctions() []Scalar {
	text, count, double := columnar.TypeVarchar, columnar.TypeBigInt, columnar.TypeDouble
	similarity := func(measure func(*argRow) float64) []Overload {
		k := rowValueChecked(func(r *argRow) (float64, error) {
			if err := checkComparisonSize(r, mostComparedPairs); err != nil {
				return 0, err
			}
			if score := measure(r); len(r.args) == 2 || score >= r.args[2].Float64s()[r.at] {
				return score, nil
			}
			return 0, nil
		})
		return []Overload{mayFail(k, double, text, text), mayFail(k, double, text, text, double)}
	}
	return []Scalar{
		{
			Name: "levenshtein", Aliases: []string{"editdist3"}, Usage: "levenshtein(a, b)",
			Doc:       "The fewest bytes to insert, delete or replace to turn a into b.",
			Overloads: []Overload{mayFail(rowValueChecked(levenshtein), count, text, text)},
		},
		{
			Name: "damerau_levenshtein", Usage: "damerau_levenshtein(a, b)", Doc: "Like levenshtein, with a swap of neighbours as one more kind of edit.",
			Overloads: []Overload{mayFail(rowValueChecked(damerauLevenshtein), count, text, text)},
		},
		{
			Name: "hamming", Aliases: []string{"mismatches"}, Usage: "hamming(a, b)", Doc: "The number of bytes that differ between texts of one length.",
			Overloads: []Overload{mayFail(rowValueChecked(hamming), count, text, text)},
		},
		{
			Name: "jaccard", Usage: "jaccard(a, b)", Doc: "The share of all distinct bytes that occur in both texts.",
			Overloads: []Overload{mayFail(rowValueChecked(jaccard), double, text, text)},
		},
		{Name: "jaro_similarity", Usage: "jaro_similarity(a, b[, cutoff])", Doc: "The Jaro similarity, from 0 to 1; 0 if below the cutoff.", Overloads: similarity(jaro)},
		{
			Name: "jaro_winkler_similarity", Usage: "jaro_winkler_similarity(a, b[, cutoff])",
			Doc: "The Jaro similarity, raised for a common prefix.", Overloads: similarity(jaroWinkler),
		},
	}
}

// A row cannot be cancelled halfway, so its quadratic time and memory are bounded.
const (
	mostComparedPairs = 1 << 32
	mostStoredPairs   = 1 << 26
)

func checkComparisonSize(r *argRow, mostPairs uint64) error {
	if a, b := len(r.bytes(0)), len(r.bytes(1)); uint64(a)*uint64(b) > mostPairs {
		return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos, "texts of %d and %d bytes are too long to compare; their lengths may multiply to %d", a, b, mostPairs)
	}
	return nil
}

// workCells returns n cells that hold anything.
func (r *argRow) workCells(n int) []int32 {
	r.cells = slices.Grow(r.cells[:0], n)[:n]
	return r.cells
}

func levenshtein(r *argRow) (int64, error) {
	a, b := r.bytes(0), r.bytes(1)
	if err := checkComparisonSize(r, mostComparedPairs); err != nil {
		return 0, err
	}
	if len(b) > len(a) {
		a, b = b, a
	}
	costs, last := r.workCells(len(b)), int32(len(b))
	for j := range costs {
		costs[j] = int32(j + 1)
	}
	for i, x := range a {
		diagonal := int32(i)
		last = diagonal + 1
		for j, above := range costs {
			last = min(diagonal+int32(columnar.Count(x != b[j])), above+1, last+1)
			costs[j], diagonal = last, above
		}
	}
	return int64(last), nil
}

func damerauLevenshtein(r *argRow) (int64, error) {
	a, b := r.bytes(0), r.bytes(1)
	if err := checkComparisonSize(r, mostStoredPairs); err != nil {
		return 0, err
	}
	width := len(b) + 1
	costs := r.workCells((len(a) + 1) * width)
	for j := range width {
		costs[j] = int32(j)
	}
	var lastRow [256]int32 // where in a, counted from 1, each byte last stood
	for i := 1; i <= len(a); i++ {
		above, row, lastColumn := costs[(i-1)*width:], costs[i*width:], 0
		row[0] = int32(i)
		for j := 1; j < width; j++ {
			row[j] = min(above[j-1]+int32(columnar.Count(a[i-1] != b[j-1])), above[j]+1, row[j-1]+1)
			if k := int(lastRow[b[j-1]]); k > 0 && lastColumn > 0 {
				row[j] = min(row[j], costs[(k-1)*width+lastColumn-1]+int32(i-k+j-lastColumn-1))
			}
			if a[i-1] == b[j-1] {
				lastColumn = j
			}
		}
		lastRow[a[i-1]] = int32(i)
	}
	return int64(costs[len(costs)-1]), nil
}

func hamming(r *argRow) (n int64, _ error) {
	a, b := r.bytes(0), r.bytes(1)
	if len(a) != len(b) || len(a) == 0 {
		return 0, badArgument("hamming takes texts of equal length that are not empty, not of %d and %d bytes", len(a), len(b))
	}
	for i, x := range a {
		n += int64(columnar.Count(x != b[i]))
	}
	return n, nil
}

func jaccard(r *argRow) (float64, error) {
	var sets [2][4]uint64
	for side := range sets {
		if len(r.bytes(side)) == 0 {
			return 0, badArgument("jaccard does not take an empty text")
		}
		for _, c := range r.bytes(side) {
			columnar.Bitmap(sets[side][:]).Set(int(c))
		}
	}
	both, either := 0, 0
	for w, a := range sets[0] {
		both += bits.OnesCount64(a & sets[1][w])
		either += bits.OnesCount64(a | sets[1][w])
	}
	return float64(both) / float64(either), nil
}

func jaro(r *argRow) float64 {
	a, b := r.bytes(0), r.bytes(1)
	reach, taken := max(max(len(a), len(b))/2-1, 0), r.workCells(len(b))
	clear(taken)
	matched := r.buffer[:0] // the bytes of a that have a partner in b
	for i, x := range a {
		for j := max(i-reach, 0); j < min(i+reach+1, len(b)); j++ {
			if taken[j] == 0 && b[j] == x {
				taken[j], matched = 1, append(matched, x)
				break
			}
		}
	}
	if r.buffer = matched; len(matched) == 0 {
		return 0
	}
	m, misplaced := float64(len(matched)), 0
	for j, y := range b {
		if taken[j] != 0 {
			misplaced += columnar.Count(y != matched[0])
			matched = matched[1:]
		}
	}
	return (m/float64(len(a)) + m/float64(len(b)) + (m-float64(misplaced/2))/m) / 3
}

func jaroWinkler(r *argRow) float64 {
	const threshold, longestPrefix, weight = 0.7, 4, 0.1
	a, b, score, prefix := r.bytes(0), r.bytes(1), jaro(r), 0
	for score > threshold && prefix < min(len(a), len(b), longestPrefix) && a[prefix] == b[prefix] {
		prefix++
	}
	return score + float64(float64(prefix)*weight*(1-score))
}
