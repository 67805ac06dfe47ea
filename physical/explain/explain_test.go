package explain

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

const ms = time.Millisecond

// sample has one of everything.
func sample(analyzed bool) *Plan {
	run := func(partition, worker int, start, end time.Duration) Run {
		return Run{Partition: partition, Spans: []Span{{worker, start, end}}}
	}
	p := &Plan{SQL: "SELECT …", Threads: 2, Stages: []Stage{{
		ID: 0, Tasks: 1, Attempts: 1, End: 2 * ms, Runs: []Run{run(0, 0, 0, 2*ms)},
		Exchange: &Exchange{Label: "broadcast", Rows: 25, Bytes: 627},
		Root:     Operator{Title: "Scan shops: id, city", EstimatedRows: 1, Cached: true, Rows: 25, Time: 1500 * time.Microsecond},
	}, {
		ID: 1, Tasks: 3, Parents: []int{0}, Attempts: 2, Retries: 1, Start: 2 * ms, End: 90 * ms,
		Runs: []Run{
			{Partition: 0, Failed: true, Spans: []Span{{0, 2 * ms, 3 * ms}}}, run(1, 1, 2*ms, 32*ms), run(0, 0, 3*ms, 23*ms),
			{Partition: 2, Spans: []Span{{0, 23 * ms, 43 * ms}, {1, 60 * ms, 90 * ms}}},
		},
		Exchange: &Exchange{Label: "hash by city", Rows: 1_200_345, Bytes: 30 << 20, SpilledBytes: 1536 << 10},
		Root: Operator{
			Title: "Hash join (inner) on id = shop", Reads: []int{0}, EstimatedRows: 1_460_000, Rows: 1_200_345, Time: 12 * ms,
			Decisions: []string{"25 rows became one shared array"},
			Inputs: []Operator{{
				Title: "Scan '/data/shop/sales.parquet': shop, price", EstimatedRows: 999_700, Rows: 1_300_000, Time: 80 * ms, RowGroups: 49, PrunedRowGroups: 40,
				Details: []string{"where (day >= '2024-01-01') AND (price * (1 - discount) > 100) AND (note <> 'a\tb')"},
			}},
		},
	}, {
		ID: 2, Tasks: 4, Parents: []int{0, 1}, Attempts: 1, Start: 90 * ms, End: 100 * ms,
		Runs: []Run{run(0, 0, 90*ms, 100*ms), run(1, 1, 90*ms, 92*ms)},
		Root: Operator{Title: "Union", EstimatedRows: -1, Rows: 13, Inputs: []Operator{
			{Title: "Filter sum(price) > 0", EstimatedRows: 10, Rows: 12, Time: 4000, Inputs: []Operator{
				{Title: "Aggregate sum(price) by city", Reads: []int{0, 1}, EstimatedRows: 20, Rows: 12, Time: 11 * ms},
			}},
			{Title: "Values: 1 row", EstimatedRows: 1, Rows: 1, Time: 400},
		}},
	}}}
	if analyzed {
		p.Analyzed, p.Elapsed, p.Skipped = true, 100*ms, []string{"hash by shop"}
		return p
	}
	for i := range p.Stages {
		s := &p.Stages[i]
		s.Attempts, s.Retries, s.Runs, s.Root.Decisions = 0, 0, nil, nil
	}
	return p
}

func write(t *testing.T, name string, p *Plan) string {
	t.Helper()
	format, err := FormatNamed(name, 0)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := format(p)
	if err != nil || name != "text" && len(rows) != 1 {
		t.Fatalf("%s: %d rows, %v", name, len(rows), err)
	}
	return strings.Join(rows, "\n") + "\n"
}

func TestGolden(t *testing.T) {
	for _, file := range []string{"planned.text", "analyzed.text", "planned.json", "analyzed.json", "analyzed.dot"} {
		kind, format, _ := strings.Cut(file, ".")
		got, path := write(t, format, sample(kind == "analyzed")), filepath.Join("testdata", file)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != strings.ReplaceAll(string(want), "\r", "") {
			t.Errorf("%s differs (%v):\n%s", path, err, got)
		}
	}
}

// awkward pairs texts with how they should be shown.
var awkward = [][2]string{
	{`"a" 'b'`, `"a" 'b'`},
	{"</script></title></pre><b>", "</script></title></pre><b>"},
	{`\N\l\"\`, `\N\l\"\`},
	{"{{.SQL}} {a|b} &amp; %d", "{{.SQL}} {a|b} &amp; %d"},
	{"a\nb\r\tc\x00", `a\nb\r\tc\x00`},
	{"\x1b[31m\x7f\u009b\u202e\U000e0001", `\x1b[31m\x7f\u009b\u202e\U000e0001`},
	{"日本語e\u0301🙂", "日本語e\u0301🙂"},
	{"\xff\xc3", `\xff\xc3`},
}

// saying puts text, with a different letter before it, in every place that takes a user's words.
func saying(text string) *Plan {
	op := Operator{Title: "T" + text, Details: []string{"D" + text}, Decisions: []string{"A" + text}}
	return &Plan{SQL: text, Analyzed: true, Skipped: []string{"S" + text}, Stages: []Stage{{Root: op, Exchange: &Exchange{Label: "E" + text}}}}
}

func checkShown(t *testing.T, output, want string) {
	t.Helper()
	for _, place := range "TDASE" {
		if !strings.Contains(output, string(place)+want) {
			t.Errorf("no %c%s in\n%s", place, want, output)
		}
	}
}

var tags = regexp.MustCompile(`<[^>]*>`)

func textOf(markup string) string { return html.UnescapeString(tags.ReplaceAllString(markup, "")) }

func TestNamesStayText(t *testing.T) {
	plainTags := tags.FindAllString(write(t, "html", saying("x")), -1)
	for _, c := range awkward {
		p := saying(c[0])
		checkShown(t, write(t, "text", p), c[1])

		page := write(t, "html", p)
		checkShown(t, textOf(page), c[1])
		if !slices.Equal(tags.FindAllString(page, -1), plainTags) {
			t.Errorf("%q changes the page's tags", c[0])
		}

		var decoded jsonPlan
		if err := json.Unmarshal([]byte(write(t, "json", p)), &decoded); err != nil {
			t.Fatal(err)
		}
		stage := decoded.Stages[0]
		op := stage.Operators[0]
		checkShown(t, op.Title+op.Details[0]+op.Actual.Decisions[0]+stage.Exchange.Label+decoded.Actual.SkippedStages[0], string([]rune(c[0])))
	}
}

func TestGraphvizShowsNames(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	for _, c := range append(awkward, [2]string{strings.Repeat("x ", 20_000), "x x"}) {
		var complaints bytes.Buffer
		dot := exec.Command("dot", "-Tsvg")
		dot.Stdin, dot.Stderr = strings.NewReader(write(t, "dot", saying(c[0]))), &complaints
		svg, err := dot.Output()
		if err != nil {
			t.Fatalf("%.40q: %v: %s", c[0], err, &complaints)
		}
		checkShown(t, textOf(string(svg)), c[1])
	}
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(30) {
		text.WriteString([]string{" ", ", ", " AND ", "(", ")", "name", awkward[r.IntN(len(awkward))][0], strings.Repeat("語", r.IntN(50))}[r.IntN(8)])
	}
	return text.String()
}

func randomOperator(r *rand.Rand, depth int) Operator {
	op := Operator{
		Title: "Op " + randomText(r), Details: []string{randomText(r)}, Reads: r.Perm(r.IntN(25)),
		EstimatedRows: r.Int64()>>r.IntN(64) - 1, Rows: r.Int64() >> r.IntN(64), Time: time.Duration(r.Int64() >> r.IntN(64)),
	}
	if depth > 0 {
		op.Inputs = []Operator{randomOperator(r, depth-1)}
		if r.IntN(2) == 0 {
			op.Inputs = slices.Insert(op.Inputs, r.IntN(2), randomOperator(r, 0))
		}
	}
	return op
}

func randomPlan(r *rand.Rand, stages, depth int) *Plan {
	p := &Plan{SQL: randomText(r), Analyzed: r.IntN(2) == 0, Elapsed: time.Duration(r.Int64N(int64(time.Hour)) >> r.IntN(50)), Skipped: []string{randomText(r)}}
	for i := range stages {
		start := time.Duration(r.Int64N(int64(p.Elapsed) + 1))
		stage := Stage{
			ID: 3 * i, Tasks: r.IntN(5000), Root: randomOperator(r, r.IntN(depth+1)), Exchange: &Exchange{Label: randomText(r)},
			Attempts: 1, Start: start, End: p.Elapsed, Runs: []Run{{Spans: []Span{{r.IntN(4), start, p.Elapsed}}}},
		}
		for parent := range i {
			if r.IntN(3) == 0 {
				stage.Parents = append(stage.Parents, 3*parent)
			}
		}
		p.Stages = append(p.Stages, stage)
	}
	return p
}

func TestAnyPlanFitsATerminal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		p := randomPlan(r, 1+r.IntN(3), 20)
		for _, line := range textLines(p) {
			if uniseg.StringWidth(line) > pageWidth || strings.Contains(line, "\n") {
				t.Fatalf("not a line of the page: %q", line)
			}
		}
		for _, format := range []string{"text", "json", "dot", "html"} {
			output := write(t, format, p)
			unsafe := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }
			if !utf8.ValidString(output) || strings.ContainsFunc(output, unsafe) {
				t.Fatalf("%s has a raw control character", format)
			}
		}
	}
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		text, width := spell(randomText(r)), 2+r.IntN(70)
		rest := text
		for _, line := range wrap(text, width, "", "") {
			after, found := strings.CutPrefix(rest, line)
			if !found {
				after, found = strings.CutPrefix(rest, " "+line)
			}
			if rest = after; !found || uniseg.StringWidth(line) > width {
				t.Fatalf("line %q of %q at width %d", line, text, width)
			}
		}
		if strings.TrimSpace(rest) != "" {
			t.Fatalf("lost %q of %q", rest, text)
		}
	}
}

func TestGraphLayout(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		p := randomPlan(r, 1+r.IntN(20), 0)
		graph, edges := p.htmlGraph(), 0
		nodes := map[int]htmlNode{}
		for _, n := range graph.Nodes {
			if n.X < 0 || n.Y < 0 || n.X+boxWidth > graph.Width || n.Y+boxHeight > graph.Height {
				t.Fatalf("stage %d is outside the picture", n.ID)
			}
			for _, other := range nodes {
				if n.Y == other.Y && max(n.X-other.X, other.X-n.X) < boxWidth {
					t.Fatalf("stages %d and %d overlap", n.ID, other.ID)
				}
			}
			nodes[n.ID] = n
		}
		for _, stage := range p.Stages {
			for _, parent := range stage.Parents {
				if edges++; nodes[parent].Y >= nodes[stage.ID].Y {
					t.Fatalf("stage %d is not above its reader %d", parent, stage.ID)
				}
			}
		}
		if len(nodes) != len(p.Stages) || len(graph.Edges) != edges {
			t.Fatalf("%d nodes and %d edges, want %d and %d", len(nodes), len(graph.Edges), len(p.Stages), edges)
		}
	}
}

func TestPage(t *testing.T) {
	page := write(t, "html", sample(true))
	for text, want := range map[string]int{
		`class="node `: 3, `class="edge"`: 3, `class="bar `: 8, `hued failed"`: 1, "<span>Worker ": 2,
		`<rect x="60%" y="3" width="30%"`: 1, "Stage 1, task 2\n30 ms, from 60 ms\n50 ms in all of its 2 turns": 1,
		"Scan &#39;…/sales.parquet&#39;": 1, "--share: 100%": 1,
		"<script": 0, "src=": 0, "://": 0, "ZgotmplZ": 0, // the last is what html/template puts for a value that it rejects
	} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q occurs %d times, want %d", text, got, want)
		}
	}
	for _, link := range regexp.MustCompile(`href="#?([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(page, fmt.Sprintf("id=%q", link[1])) {
			t.Errorf("%s leads nowhere", link[0])
		}
	}
	if strings.Contains(write(t, "html", sample(false)), "Worker") {
		t.Error("a plan that did not run has a timeline")
	}
}
