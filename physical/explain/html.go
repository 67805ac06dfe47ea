package explain

import (
	_ "embed" // for the page's template
	"fmt"
	"html/template"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"
)

//go:embed page.html
var pageSource string

// A checkout may have given the source other line ends.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(strings.ReplaceAll(pageSource, "\r", "")))
})

// What the template shows. Shares are percentages.
type (
	htmlPage struct {
		Analyzed     bool
		Summary, SQL string
		Skipped      []string
		Graph        htmlGraph
		Workers      [][]htmlBar
		Ticks        []htmlTick
		Stages       []htmlStage
	}
	htmlStage struct {
		ID, Hue       int
		Outline, Took string
		Steps         []htmlStep
		History       []string
	}
	htmlStep struct {
		step
		Share float64 // of the time of the slowest operator
	}
	htmlGraph struct {
		Width, Height, BoxWidth, BoxHeight int
		Nodes                              []htmlNode
		Edges                              []htmlEdge
	}
	htmlNode struct {
		ID, Hue, X, Y        int
		Figures, Source, Tip string
	}
	htmlEdge struct{ Path, Tip string }
	htmlBar  struct {
		Stage, Hue   int
		Start, Width float64
		Failed       bool
		Tip          string
	}
	htmlTick struct {
		At    float64
		Label string
	}
)

// writeHTML writes a page that needs no script and no other file.
func writeHTML(out *strings.Builder, p *Plan) error {
	sql := strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(p.SQL)
	page := htmlPage{
		Analyzed: p.Analyzed, Summary: p.summary(), SQL: strings.Join(convert(strings.Split(sql, "\n"), spell), "\n"),
		Skipped: convert(p.Skipped, spell), Graph: p.htmlGraph(), Stages: p.htmlStages(),
	}
	if p.Analyzed {
		page.Workers, page.Ticks = p.htmlWorkers(), ticks(p.extent())
	}
	return pageTemplate().Execute(out, page)
}

// hue steps round the colour wheel by the golden angle, so that neighbours differ.
func (s *Stage) hue() int { return (215 + 137*s.ID) % 360 }

func percent(part, whole time.Duration) float64 {
	return math.Round(1e5*float64(part)/float64(whole)) / 1e3
}

func (p *Plan) htmlStages() []htmlStage {
	slowest := time.Duration(1)
	stages := convert(p.Stages, func(s Stage) htmlStage {
		steps := convert(p.steps(&s), func(s step) htmlStep {
			slowest = max(slowest, s.Busy)
			return htmlStep{step: s}
		})
		return htmlStage{ID: s.ID, Hue: s.hue(), Outline: s.outline(), Took: duration(s.End - s.Start), Steps: steps, History: s.history()}
	})
	for _, stage := range stages {
		for i := range stage.Steps {
			stage.Steps[i].Share = percent(stage.Steps[i].Busy, slowest)
		}
	}
	return stages
}

func (p *Plan) htmlGraph() htmlGraph {
	rows, width, height := layOut(p.Stages)
	graph := htmlGraph{Width: width, Height: height, BoxWidth: boxWidth, BoxHeight: boxHeight}
	for _, row := range rows {
		for _, b := range row {
			if b.stage == nil {
				continue
			}
			graph.Nodes = append(graph.Nodes, p.htmlNode(b))
			for _, reader := range b.readers {
				graph.Edges = append(graph.Edges, htmlEdge{b.pathTo(reader), p.flow(b.stage)})
			}
		}
	}
	return graph
}

// folders matches the start of a quoted path, which would crowd the file's name out of a box.
var folders = regexp.MustCompile(`\B'[^']*[/\\]`)

func (p *Plan) htmlNode(b *box) htmlNode {
	s := b.stage
	figures := count(s.Tasks, "task", "tasks")
	if p.Analyzed {
		figures += " · " + duration(s.End-s.Start)
	}
	source := &s.Root
	for len(source.Inputs) == 1 {
		source = &source.Inputs[0]
	}
	const columns = 28 // of the page's smallest type, in a box
	return htmlNode{
		ID: s.ID, Hue: s.hue(), X: b.centre - b.halfWidth(), Y: b.top, Figures: figures,
		Source: shorten(spell(folders.ReplaceAllString(source.Title, "'…/")), columns),
		Tip:    strings.Join(convert(p.steps(s), func(s step) string { return shorten(s.Title, pageWidth) }), "\n"),
	}
}

// htmlWorkers gives each worker, up to the last that had work, the spans that it ran.
func (p *Plan) htmlWorkers() (workers [][]htmlBar) {
	for i := range p.Stages {
		s := &p.Stages[i]
		for _, run := range s.Runs {
			for _, span := range run.Spans {
				for len(workers) <= span.Worker {
					workers = append(workers, nil)
				}
				tip := fmt.Sprintf("%s, task %d\n%s, from %s", s.name(), run.Partition, duration(span.End-span.Start), duration(span.Start))
				if len(run.Spans) > 1 {
					tip += fmt.Sprintf("\n%s in all of its %d turns", duration(run.busy()), len(run.Spans))
				}
				if run.Failed {
					tip += "\nfailed"
				}
				workers[span.Worker] = append(workers[span.Worker], htmlBar{
					Stage: s.ID, Hue: s.hue(), Failed: run.Failed, Tip: tip,
					Start: percent(span.Start, p.extent()), Width: percent(span.End-span.Start, p.extent()),
				})
			}
		}
	}
	return workers
}

// ticks marks an axis at no more than ten round times.
func ticks(extent time.Duration) []htmlTick {
	every := time.Microsecond
	for i := 0; every*10 < extent; i++ {
		every = time.Duration(float64(every) * [...]float64{2, 2.5, 2}[i%3]) // 1, 2, 5, 10, …
	}
	marks := []htmlTick{{Label: "0"}}
	for at := every; at < extent-every/2; at += every {
		marks = append(marks, htmlTick{percent(at, extent), duration(at)})
	}
	return marks
}
