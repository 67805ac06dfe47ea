package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

// A report prints a contest's table line by line, since a run can take minutes.
type report struct {
	*contest
	out        io.Writer
	writeErr   error
	labelWidth int

	passed, failed int
	totals         []time.Duration // per contender, over the queries that passed
	bestPeerTotal  time.Duration
	logRatios      float64
}

func newReport(out io.Writer, c *contest, queries []query) *report {
	r := &report{contest: c, out: out, labelWidth: len("geometric mean"), totals: make([]time.Duration, len(c.contenders()))}
	for _, q := range queries {
		r.labelWidth = max(r.labelWidth, len(q.String()))
	}
	r.printf("%s, scale factor %g, source %s, %d threads", c.workload.name, c.scale, c.source, c.threads)
	if c.timed {
		r.printf(", median of %d runs\n", c.runs)
		r.line("query", "speed-up", func(_ int, each *contender) string { return string(each.job.Config.Engine) })
	} else {
		r.printf("\n")
	}
	return r
}

func (r *report) printf(format string, args ...any) {
	if _, err := fmt.Fprintf(r.out, format, args...); err != nil {
		r.writeErr = err
	}
}

// line prints a label, a cell for each contender, and a ratio.
func (r *report) line(label, ratio string, cell func(i int, each *contender) string) {
	text := fmt.Sprintf("%-*s", r.labelWidth, label)
	for i, each := range r.contenders() {
		text += fmt.Sprintf("  %*s", max(11, len(each.job.Config.Engine)), cell(i, each))
	}
	r.printf("%s\n", strings.TrimRight(fmt.Sprintf("%s  %8s", text, ratio), " "))
}

func (r *report) add(q query, times []time.Duration, err error) {
	if err != nil {
		r.failed++
		r.printf("%-*s  FAILED  %s\n", r.labelWidth, q, strings.ReplaceAll(err.Error(), "\n", "\n    "))
		return
	}
	r.passed++
	if !r.timed {
		return
	}
	bestPeer := slices.Min(times[:len(r.peers)])
	ratio := float64(bestPeer) / float64(times[len(r.peers)])
	r.logRatios += math.Log(ratio)
	r.bestPeerTotal += bestPeer
	for i, t := range times {
		r.totals[i] += t
	}
	r.line(q.String(), factor(ratio), func(i int, _ *contender) string { return milliseconds(times[i]) })
}

// finish prints the summary and returns an error if any query failed.
func (r *report) finish() error {
	if r.timed && r.passed > 0 {
		r.summarize()
	}
	r.printf("%d of %d answers agree\n\n", r.passed, r.passed+r.failed)
	if r.failed > 0 {
		return fmt.Errorf("%d of %d queries failed", r.failed, r.passed+r.failed)
	}
	return r.writeErr
}

func (r *report) summarize() {
	mean := math.Exp(r.logRatios / float64(r.passed))
	overall := float64(r.bestPeerTotal) / float64(r.totals[len(r.peers)])
	r.line("total", factor(overall), func(i int, _ *contender) string { return milliseconds(r.totals[i]) })
	r.line("geometric mean", factor(mean), func(int, *contender) string { return "" })
	r.line("load", "", func(_ int, each *contender) string { return milliseconds(each.load) })
	if r.subject.peak > 0 {
		r.line("peak memory", "", func(_ int, each *contender) string { return fmt.Sprintf("%d MiB", each.peak>>20) })
		leanest := !slices.ContainsFunc(r.peers, func(peer *contender) bool { return peer.peak < r.subject.peak })
		r.target("no more memory than DuckDB", leanest)
	}
	if target, ok := r.workload.targets[r.source]; ok {
		r.target("geometric mean at least "+factor(target), mean >= target)
	}
}

// target counts as missed while any query fails, since the figures leave that query out.
func (r *report) target(name string, reached bool) {
	verdict := "missed"
	switch {
	case reached && r.failed > 0:
		verdict = "missed, because not every query passed"
	case reached:
		verdict = "met"
	}
	r.printf("target, %s: %s\n", name, verdict)
}

func factor(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
