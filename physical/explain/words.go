package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// This file words the facts of a plan, so that every format for people says the same.

// spell writes out, as Go would, the characters that show nothing or that command a terminal.
func spell(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !strconv.IsGraphic(r) || r == utf8.RuneError {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

// exact writes a count with its digits in threes.
func exact(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return exact(int64(n)) + " " + many
}

// scaled writes a value in the first of units that keeps it below 1000, with a decimal below 10.
func scaled(value, step float64, units ...string) string {
	for len(units) > 1 && value >= 999.5 {
		value, units = value/step, units[1:]
	}
	if value >= 9.95 {
		return fmt.Sprintf("%.0f%s", value, units[0])
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + units[0]
}

func size(bytes int64) string {
	return scaled(float64(bytes), 1024, " B", " KiB", " MiB", " GiB", " TiB")
}

func duration(d time.Duration) string {
	return scaled(float64(d)/float64(time.Microsecond), 1000, " µs", " ms", " s")
}

func numbers(ids []int) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(id)
	}
	return strings.Join(texts, ", ")
}

// summary says how much there was to do.
func (p *Plan) summary() string {
	tasks := 0
	for _, stage := range p.Stages {
		tasks += stage.Tasks
	}
	text := fmt.Sprintf("%s and %s on %s", count(len(p.Stages), "stage", "stages"), count(tasks, "task", "tasks"), count(p.Threads, "thread", "threads"))
	if p.Analyzed {
		return fmt.Sprintf("Ran %s in %s", text, duration(p.Elapsed))
	}
	return text
}

func (p *Plan) stagesByID() map[int]*Stage {
	byID := map[int]*Stage{}
	for i := range p.Stages {
		byID[p.Stages[i].ID] = &p.Stages[i]
	}
	return byID
}

// flow says what passed along the edges that leave a stage, if that is known.
func (p *Plan) flow(s *Stage) string {
	if !p.Analyzed || s == nil || s.Exchange == nil {
		return ""
	}
	return count(s.Exchange.Rows, "row", "rows") + ", " + size(s.Exchange.Bytes)
}

func (s *Stage) name() string { return "Stage " + strconv.Itoa(s.ID) }

func (s *Stage) outline() string {
	return count(s.Tasks, "task", "tasks") + ", parents: " + cmp.Or(numbers(s.Parents), "none")
}

// busy is the time for which a run had a worker.
func (r Run) busy() (total time.Duration) {
	for _, span := range r.Spans {
		total += span.End - span.Start
	}
	return total
}

// taskTimes gives the least, the median and the greatest busy time of the runs that did not fail.
func (s *Stage) taskTimes() (least, median, greatest time.Duration, runs int) {
	var times []time.Duration
	for _, run := range s.Runs {
		if !run.Failed {
			times = append(times, run.busy())
		}
	}
	if runs = len(times); runs == 0 {
		return 0, 0, 0, 0
	}
	slices.Sort(times)
	return times[0], (times[(runs-1)/2] + times[runs/2]) / 2, times[runs-1], runs
}

// history says how a stage's tasks went, leaving out what is as usual.
func (s *Stage) history() (lines []string) {
	least, median, greatest, runs := s.taskTimes()
	if runs == 1 {
		lines = append(lines, "task time: "+duration(median))
	} else if runs > 1 {
		lines = append(lines, fmt.Sprintf("task time: min %s, median %s, max %s", duration(least), duration(median), duration(greatest)))
	}
	if s.Attempts > 0 && runs < s.Tasks {
		lines = append(lines, exact(int64(runs))+" of "+count(s.Tasks, "task", "tasks")+" ran")
	}
	if s.Attempts > 1 || s.Retries > 0 {
		lines = append(lines, count(s.Attempts, "attempt", "attempts")+", "+count(s.Retries, "task retry", "task retries"))
	}
	return lines
}

// step is an exchange or an operator in words, all of them spelt.
type step struct {
	Depth                int // how far it is nested in the branches of unions
	Title                string
	Tail                 string // follows the title, and is best kept in one piece
	Notes                []string
	Estimate, Rows, Time string        // empty if unknown
	Busy                 time.Duration // what Time says
}

// steps lists a stage from its exchange to its sources.
func (p *Plan) steps(s *Stage) []step {
	end := step{Title: "Result"}
	if e := s.Exchange; e != nil {
		end.Title = "Exchange: " + spell(e.Label)
		if p.Analyzed {
			end.Tail, end.Rows = "("+e.traffic()+")", exact(e.Rows)
		}
	}
	return p.appendPipeline([]step{end}, &s.Root, 0, 0)
}

func (e *Exchange) traffic() string {
	if e.SpilledBytes > 0 {
		return size(e.Bytes) + " shuffled, " + size(e.SpilledBytes) + " spilled"
	}
	return size(e.Bytes) + " shuffled"
}

// appendPipeline puts op at depth, and the operators that lead up to it at restDepth.
func (p *Plan) appendPipeline(steps []step, op *Operator, depth, restDepth int) []step {
	for ; len(op.Inputs) == 1; op, depth = &op.Inputs[0], restDepth {
		steps = append(steps, p.step(op, depth))
	}
	steps = append(steps, p.step(op, depth))
	for i := range op.Inputs {
		steps = p.appendPipeline(steps, &op.Inputs[i], depth+1, depth+2)
	}
	return steps
}

func (p *Plan) step(op *Operator, depth int) step {
	s := step{Depth: depth, Title: spell(op.Title)}
	if op.Cached {
		s.Title += " (cached)"
	}
	if len(op.Reads) == 1 {
		s.Tail = "← stage " + numbers(op.Reads)
	} else if len(op.Reads) > 1 {
		s.Tail = "← stages " + numbers(op.Reads)
	}
	for _, detail := range op.Details {
		s.Notes = append(s.Notes, spell(detail))
	}
	if op.PrunedRowGroups > 0 {
		s.Notes = append(s.Notes, "pruned "+exact(int64(op.PrunedRowGroups))+" of "+count(op.RowGroups, "row group", "row groups"))
	}
	for _, decision := range op.Decisions {
		s.Notes = append(s.Notes, "adaptive: "+spell(decision))
	}
	if op.EstimatedRows >= 0 {
		s.Estimate = "~" + scaled(float64(op.EstimatedRows), 1000, "", "k", "M", "G", "T", "P", "E")
	}
	if p.Analyzed {
		s.Rows, s.Time, s.Busy = exact(op.Rows), duration(op.Time), op.Time
	}
	return s
}
