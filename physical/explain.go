package physical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/list"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/dagscheduler"
)

// explainWidth is where an operator's description wraps, leaving room for the tree on its left.
const explainWidth = 66

// Explain lists the query's stages, in place of Lineage. It builds the lineage from
// estimates and runs nothing or, with analyze, runs the query and shows what ran.
func (q *Query) Explain(analyze bool) ([]string, error) {
	if q.mode = planning; analyze {
		q.mode = analyzing
	}
	rdd, err := q.Lineage()
	if err == nil && analyze {
		err = dagscheduler.Submit(q.group, rdd, func(task *dagscheduler.Task) error {
			return rdd.Compute(task, task.Partition, func(*columnar.Batch) error { return nil })
		}).Wait()
	}
	if err != nil {
		return nil, err
	}
	var lines []string
	for i, stage := range dagscheduler.Describe(q.group, rdd) {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, describeStage(stage)...)
	}
	return lines, nil
}

func describeStage(stage dagscheduler.StagePlan) []string {
	heading := fmt.Sprintf("Stage %d: %s, parents: %s", stage.ID, countOf(stage.Tasks, "task"), stageList(stage.Parents))
	if stage.Ran != nil {
		heading += ", took " + stage.Ran.Elapsed.Round(10*time.Microsecond).String()
	}
	tree := list.NewWriter()
	tree.SetStyle(list.StyleConnectedLight)
	if stage.Exchange == "" {
		tree.AppendItem("Result")
	} else {
		tree.AppendItem(wrap("Exchange: " + stage.Exchange))
	}
	appendSteps(tree, stage.Pipeline)
	return append([]string{heading}, strings.Split(tree.Render(), "\n")...)
}

// appendSteps lists a pipeline from its end to its source. Only a union's branches are indented.
func appendSteps(tree list.Writer, step dagscheduler.Step) {
	// A step that only picks columns has no label of its own.
	if label := step.Label; label != "" && label[0] != '\n' {
		if len(step.Reads) > 0 {
			first, rest, _ := strings.Cut(label, "\n")
			label = strings.TrimSpace(first + " ← stage " + stageList(step.Reads) + "\n" + rest)
		}
		tree.AppendItem(wrap(label))
	}
	if len(step.Inputs) == 1 {
		appendSteps(tree, step.Inputs[0])
		return
	}
	for i, input := range step.Inputs {
		tree.Indent()
		tree.AppendItem(fmt.Sprint("Branch ", i+1))
		tree.Indent()
		appendSteps(tree, input)
		tree.UnIndent()
		tree.UnIndent()
	}
}

// wrap breaks long lines. Control characters in names and literals are spelt out, so that they stay text.
func wrap(label string) string {
	var lines []string
	for i, line := range strings.Split(label, "\n") {
		var spelt strings.Builder
		for _, r := range line {
			if unicode.IsControl(r) {
				fmt.Fprintf(&spelt, `\x%02x`, r)
			} else {
				spelt.WriteRune(r)
			}
		}
		for j, part := range strings.Split(text.WrapSoft(spelt.String(), explainWidth), "\n") {
			lines = append(lines, strings.Repeat("  ", min(i, 1)+min(j, 1))+strings.TrimRight(part, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func stageList(ids []int) string {
	if len(ids) == 0 {
		return "none"
	}
	var names []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		names = append(names, strconv.Itoa(id))
	}
	return strings.Join(names, ", ")
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// fixed is a label that needs no work.
func fixed(label string) func() string { return func() string { return label } }
