package explain

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// These types are apart from Plan because programs rely on their names, which docs/explain.md lists.
type (
	jsonPlan struct {
		Version int             `json:"version"`
		SQL     string          `json:"sql"`
		Threads int             `json:"threads"`
		Actual  *jsonPlanActual `json:"actual,omitempty"`
		Stages  []jsonStage     `json:"stages"`
	}
	jsonPlanActual struct {
		Elapsed       time.Duration `json:"elapsed_ns"`
		SkippedStages []string      `json:"skipped_stages"`
	}
	jsonStage struct {
		ID        int              `json:"id"`
		Tasks     int              `json:"tasks"`
		Parents   []int            `json:"parents"`
		Exchange  *jsonExchange    `json:"exchange"`
		Operators []jsonOperator   `json:"operators"`
		Actual    *jsonStageActual `json:"actual,omitempty"`
	}
	jsonStageActual struct {
		Start      time.Duration `json:"start_ns"`
		End        time.Duration `json:"end_ns"`
		Attempts   int           `json:"attempts"`
		Retries    int           `json:"retries"`
		TaskMin    time.Duration `json:"task_min_ns"`
		TaskMedian time.Duration `json:"task_median_ns"`
		TaskMax    time.Duration `json:"task_max_ns"`
		Runs       []jsonRun     `json:"runs"`
	}
	jsonRun struct {
		Partition int        `json:"partition"`
		Failed    bool       `json:"failed"`
		Spans     []jsonSpan `json:"spans"`
	}
	jsonSpan struct {
		Worker int           `json:"worker"`
		Start  time.Duration `json:"start_ns"`
		End    time.Duration `json:"end_ns"`
	}
	jsonExchange struct {
		Label  string              `json:"label"`
		Actual *jsonExchangeActual `json:"actual,omitempty"`
	}
	jsonExchangeActual struct {
		Rows          int64 `json:"rows"`
		ShuffledBytes int64 `json:"shuffled_bytes"`
		SpilledBytes  int64 `json:"spilled_bytes"`
	}
	jsonOperator struct {
		Title           string              `json:"title"`
		Details         []string            `json:"details"`
		Reads           []int               `json:"reads"`
		EstimatedRows   *int64              `json:"estimated_rows"`
		Cached          bool                `json:"cached"`
		RowGroups       int                 `json:"row_groups"`
		PrunedRowGroups int                 `json:"pruned_row_groups"`
		Actual          *jsonOperatorActual `json:"actual,omitempty"`
		Branches        [][]jsonOperator    `json:"branches,omitempty"`
	}
	jsonOperatorActual struct {
		Rows      int64         `json:"rows"`
		Time      time.Duration `json:"time_ns"`
		Decisions []string      `json:"decisions"`
	}
)

func writeJSON(out *strings.Builder, p *Plan) error {
	plan := jsonPlan{Version: 1, SQL: p.SQL, Threads: p.Threads, Stages: convert(p.Stages, p.jsonStage)}
	if p.Analyzed {
		plan.Actual = &jsonPlanActual{p.Elapsed, notNull(p.Skipped)}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(plan); err != nil {
		return err
	}
	// JSON lets more characters through than a terminal should see. They occur only in strings.
	for _, r := range text.String() {
		if r == '\n' || strconv.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return nil
}

func (p *Plan) jsonStage(s Stage) jsonStage {
	stage := jsonStage{ID: s.ID, Tasks: s.Tasks, Parents: notNull(s.Parents), Operators: p.jsonPipeline(s.Root)}
	if e := s.Exchange; e != nil {
		if stage.Exchange = (&jsonExchange{Label: e.Label}); p.Analyzed {
			stage.Exchange.Actual = &jsonExchangeActual{e.Rows, e.Bytes, e.SpilledBytes}
		}
	}
	if p.Analyzed {
		least, median, greatest, _ := s.taskTimes()
		runs := convert(s.Runs, func(r Run) jsonRun {
			return jsonRun{r.Partition, r.Failed, convert(r.Spans, func(s Span) jsonSpan { return jsonSpan(s) })}
		})
		stage.Actual = &jsonStageActual{s.Start, s.End, s.Attempts, s.Retries, least, median, greatest, runs}
	}
	return stage
}

// jsonPipeline lists op and the operators that lead up to it, as far as a source or a union.
func (p *Plan) jsonPipeline(op Operator) (pipeline []jsonOperator) {
	for ; len(op.Inputs) == 1; op = op.Inputs[0] {
		pipeline = append(pipeline, p.jsonOperator(op))
	}
	first := p.jsonOperator(op)
	first.Branches = convert(op.Inputs, p.jsonPipeline)
	return append(pipeline, first)
}

func (p *Plan) jsonOperator(op Operator) jsonOperator {
	out := jsonOperator{
		Title: op.Title, Details: notNull(op.Details), Reads: notNull(op.Reads),
		Cached: op.Cached, RowGroups: op.RowGroups, PrunedRowGroups: op.PrunedRowGroups,
	}
	if op.EstimatedRows >= 0 {
		out.EstimatedRows = &op.EstimatedRows
	}
	if p.Analyzed {
		out.Actual = &jsonOperatorActual{op.Rows, op.Time, notNull(op.Decisions)}
	}
	return out
}

// notNull makes an empty list come out as [].
func notNull[T any](list []T) []T { return append([]T{}, list...) }

// convert maps a list. It never returns nil.
func convert[From, To any](list []From, each func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = each(item)
	}
	return out
}
