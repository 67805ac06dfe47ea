package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/list"
	"github.com/rivo/uniseg"
)

const (
	pageWidth = 80
	treeWidth = 3 // of one level of a tree
	maxDepth  = 6 // below which there is no room to indent
	gap       = "  "
)

// textLines writes the plan as lines of at most 80 columns.
func textLines(p *Plan) []string {
	lines := stageLines(p, p.Stages)
	if !p.Analyzed {
		return lines
	}
	return slices.Concat(lines, []string{""}, p.closingLines(), timeline(p))
}

// stageLines writes stages with their figures in the same columns.
func stageLines(p *Plan, stages []Stage) []string {
	steps := make([][]step, len(stages))
	page := page{analyzed: p.Analyzed}
	for i := range stages {
		steps[i] = p.steps(&stages[i])
		page.makeRoom(steps[i])
	}
	for i := range stages {
		if i > 0 {
			page.add(nil, "")
		}
		page.addStage(&stages[i], steps[i])
	}
	return page.render()
}

func (p *Plan) closingLines() (lines []string) {
	for _, skipped := range p.Skipped {
		lines = append(lines, wrap("Skipped stage: "+spell(skipped), pageWidth, "", gap)...)
	}
	return append(lines, wrap(p.summary(), pageWidth, "", gap)...)
}

// page is text on the left and columns of figures on the right.
type page struct {
	analyzed bool
	widths   [3]int // of the columns
	lines    []line
}

type line struct {
	text    string
	figures []string
}

var columnTitles = []string{"est.", "rows", "time"}

func (pg *page) figures(s step) []string {
	switch {
	case pg.analyzed:
		return []string{s.Estimate, s.Rows, s.Time}
	case s.Estimate == "":
		return nil
	case s.Estimate == "~1":
		return []string{"~1 row "}
	}
	return []string{s.Estimate + " rows"}
}

func (pg *page) makeRoom(steps []step) {
	for _, s := range steps {
		for i, figure := range pg.figures(s) {
			pg.widths[i] = len(gap) + max(pg.widths[i]-len(gap), uniseg.StringWidth(figure), len(columnTitles[i]))
		}
	}
}

func (pg *page) textWidth() int { return pageWidth - pg.widths[0] - pg.widths[1] - pg.widths[2] }

// add puts figures beside the first of texts.
func (pg *page) add(figures []string, texts ...string) {
	for _, text := range texts {
		pg.lines, figures = append(pg.lines, line{text, figures}), nil
	}
}

func (pg *page) addStage(stage *Stage, steps []step) {
	var titles []string
	if pg.analyzed {
		titles = columnTitles
	}
	pg.add(titles, wrap(stage.name()+": "+stage.outline(), pg.textWidth(), "", gap)...)

	tree := list.NewWriter()
	tree.SetStyle(list.StyleConnectedLight)
	heights, level := make([]int, len(steps)), 0
	for i, s := range steps {
		if s.Depth > maxDepth {
			s.Title = fmt.Sprintf("(depth %d) %s", s.Depth, s.Title)
		}
		for ; level > s.Depth; level-- {
			tree.UnIndent()
		}
		for ; level < min(s.Depth, maxDepth); level++ {
			tree.Indent()
		}
		lines := s.lines(pg.textWidth() - treeWidth*(level+1))
		heights[i] = len(lines)
		tree.AppendItem(strings.Join(lines, "\n"))
	}
	drawn := strings.Split(tree.Render(), "\n")
	for i, s := range steps {
		pg.add(pg.figures(s), drawn[:heights[i]]...)
		drawn = drawn[heights[i]:]
	}
	for _, text := range stage.history() {
		pg.add(nil, wrap(text, pageWidth, "", gap)...)
	}
}

// lines indents the notes under the title, and the rest of a long line further still.
func (s step) lines(width int) []string {
	lines := wrap(s.Title, width, "", gap+gap)
	if last := &lines[len(lines)-1]; s.Tail != "" && uniseg.StringWidth(*last+" "+s.Tail) <= width {
		*last += " " + s.Tail
	} else if s.Tail != "" {
		lines = append(lines, wrap(s.Tail, width, gap+gap, gap+gap)...)
	}
	for _, note := range s.Notes {
		lines = append(lines, wrap(note, width, gap, gap+gap)...)
	}
	return lines
}

// render sets the figures as close to the text as its longest line allows.
func (pg *page) render() []string {
	edge := 0
	for _, l := range pg.lines {
		edge = min(max(edge, uniseg.StringWidth(l.text)), pg.textWidth())
	}
	lines := make([]string, len(pg.lines))
	for i, l := range pg.lines {
		text := padRight(l.text, edge)
		for column, figure := range l.figures {
			text += padLeft(figure, pg.widths[column])
		}
		lines[i] = strings.TrimRight(text, " ")
	}
	return lines
}

// timeline draws a bar for each stage: solid while one of its tasks had a worker, and thin
// while they all waited.
func timeline(p *Plan) (lines []string) {
	labelWidth := 0
	for i := range p.Stages {
		labelWidth = max(labelWidth, len(p.Stages[i].name()))
	}
	const timeWidth = len("  999 ms")
	cells := pageWidth - labelWidth - len(gap) - timeWidth
	total := p.extent()
	for i := range p.Stages {
		stage := &p.Stages[i]
		bar := []rune(strings.Repeat("·", cells))
		paint := func(start, end time.Duration, mark rune) {
			cell := func(at time.Duration) int { return min(max(int(at*time.Duration(cells)/total), 0), cells-1) }
			for at := cell(start); at <= cell(max(start, end-1)); at++ {
				bar[at] = mark
			}
		}
		if stage.Attempts > 0 {
			paint(stage.Start, stage.End, '─')
		}
		for _, run := range stage.Runs {
			for _, span := range run.Spans {
				paint(span.Start, span.End, '█')
			}
		}
		lines = append(lines, padRight(stage.name(), labelWidth)+gap+string(bar)+padLeft(duration(stage.End-stage.Start), timeWidth))
	}
	return append(lines, padRight("", labelWidth)+gap+"0"+padLeft(duration(total), cells-1))
}

// extent is the length of a timeline. It is never zero.
func (p *Plan) extent() time.Duration { return max(p.Elapsed, 1) }
