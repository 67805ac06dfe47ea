package explain

import (
	"cmp"
	"fmt"
	"slices"
)

// The measures of the stage graph, in pixels.
const (
	boxWidth, boxHeight = 208, 46
	columnGap, rowGap   = 14, 28
	margin              = 4
)

// A box is the place of a stage, or of an edge that passes through a row.
type box struct {
	stage   *Stage // nil for an edge
	readers []*box // in the row below
	centre  int
	top     int
}

func (b *box) halfWidth() int {
	if b.stage == nil {
		return 0
	}
	return boxWidth / 2
}

// layOut draws the result at the bottom and each stage as low as its readers allow. It
// returns the boxes by row, from the bottom up.
func layOut(stages []Stage) (rows [][]*box, width, height int) {
	type reader struct {
		box *box
		row int
	}
	readers := map[int][]reader{}
	for i := range slices.Backward(stages) {
		stage, row := &stages[i], 0
		for _, r := range readers[stage.ID] {
			row = max(row, r.row+1)
		}
		if row == len(rows) {
			rows = append(rows, nil)
		}
		b := &box{stage: stage}
		for _, r := range readers[stage.ID] {
			for r.row++; r.row < row; r.row++ {
				r.box = &box{readers: []*box{r.box}}
				rows[r.row] = append(rows[r.row], r.box)
			}
			b.readers = append(b.readers, r.box)
		}
		rows[row] = append(rows[row], b)
		for _, parent := range stage.Parents {
			readers[parent] = append(readers[parent], reader{b, row})
		}
	}

	left, right := 0, 0
	for _, row := range rows {
		spread(row)
		for _, b := range row {
			left, right = min(left, b.centre-b.halfWidth()), max(right, b.centre+b.halfWidth())
		}
	}
	for i, row := range rows {
		for _, b := range row {
			b.centre, b.top = b.centre-left+margin, margin+(len(rows)-1-i)*(boxHeight+rowGap)
		}
	}
	return rows, right - left + 2*margin, len(rows)*(boxHeight+rowGap) - rowGap + 2*margin
}

// spread orders a row by where the boxes' readers are, and centres it, so that the graph is
// no wider than its fullest row.
func spread(row []*box) {
	slices.Reverse(row) // earlier stages to the left
	width := -columnGap
	for _, b := range row {
		for _, reader := range b.readers {
			b.centre += reader.centre / len(b.readers)
		}
		width += 2*b.halfWidth() + columnGap
	}
	slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(a.centre, b.centre) })
	at := -width / 2
	for _, b := range row {
		b.centre = at + b.halfWidth()
		at = b.centre + b.halfWidth() + columnGap
	}
}

// pathTo is the SVG path from the foot of b to the stage that next is or leads to.
func (b *box) pathTo(next *box) string {
	path := fmt.Sprintf("M%d %d", b.centre, b.top+boxHeight)
	for x := b.centre; ; x, next = next.centre, next.readers[0] {
		bend := next.top - rowGap/2
		if next.stage == nil {
			path += fmt.Sprintf("C%d %d %d %d %[3]d %[5]dv%d", x, bend, next.centre, bend, next.top, boxHeight)
			continue
		}
		// Edges arrive apart, each on the side that it comes from.
		const arrow, reach = 8, boxWidth / 3
		end := next.centre + min(max((x-next.centre)/3, -reach), reach)
		return path + fmt.Sprintf("C%d %d %d %d %[3]d %[5]dv2", x, bend, end, bend-arrow/2, next.top-arrow)
	}
}
