package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

// compareEngines runs the chosen queries from each source and prints a report for each.
func compareEngines(ctx context.Context, o options, out io.Writer) (err error) {
	files, err := o.workload.files(ctx, o.dataDir, o.scale)
	if err != nil {
		return err
	}
	judge, err := open(ctx, config{duckPlain, parquet, o.threads, files})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, judge.close()) }()
	queries, err := o.workload.queries(ctx, judge)
	if err != nil {
		return err
	}
	if queries, err = choose(queries, o.queries); err != nil {
		return err
	}
	for _, s := range o.sources {
		if failure := newContest(o, s, files, judge).run(ctx, queries, out); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s, failure))
		}
	}
	return err
}

// A contest sets the engine on trial against DuckDB, on one source.
type contest struct {
	options
	source  source
	subject *contender
	peers   []*contender // the first gives the expected answers
	judge   *database    // finds ties, apart from the peers so as not to raise their peak memory
}

func newContest(o options, s source, files []string, judge *database) *contest {
	enter := func(e engine) *contender {
		return &contender{job: job{Config: config{e, s, o.threads, files}}, timeout: o.timeout}
	}
	c := &contest{options: o, source: s, subject: enter(o.subject), peers: []*contender{enter(duckPlain)}, judge: judge}
	if o.timed && s == memory {
		c.peers = append(c.peers, enter(duckCompressed))
	}
	c.subject.job.CPUProfile = o.cpuProfile
	if o.cpuProfile != "" && len(o.sources) > 1 {
		c.subject.job.CPUProfile += "." + string(s)
	}
	return c
}

// contenders lists the peers and then the subject.
func (c *contest) contenders() []*contender { return append(slices.Clone(c.peers), c.subject) }

func (c *contest) run(ctx context.Context, queries []query, out io.Writer) (err error) {
	defer func() {
		for _, each := range c.contenders() {
			err = errors.Join(err, each.stop())
		}
	}()
	for _, each := range c.contenders() {
		if err := each.ready(ctx); err != nil {
			return fmt.Errorf("%s: %w", each.job.Config.Engine, err)
		}
	}
	r := newReport(out, c, queries)
	for _, q := range queries {
		times, err := c.measure(ctx, q)
		r.add(q, times, err)
	}
	return r.finish()
}

// measure returns each contender's median time, in the order of contenders, and
// checks every answer of the subject. The first round is not timed. The rounds
// start with each contender in turn, so that none always follows the same other.
func (c *contest) measure(ctx context.Context, q query) ([]time.Duration, error) {
	var want answer
	ties := sync.OnceValues(func() ([]tie, error) { return findTies(ctx, c.judge, q.text, want) })
	contenders := c.contenders()
	samples := make([][]time.Duration, len(contenders))
	for round := range 1 + c.runs {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			r, err := contenders[i].query(ctx, q.text)
			if err == nil && contenders[i] == c.subject {
				err = compareAnswers(r.Answer, want, ties)
			}
			switch {
			case err != nil:
				return nil, fmt.Errorf("%s: %w", contenders[i].job.Config.Engine, err)
			case round > 0:
				samples[i] = append(samples[i], r.Elapsed)
			case i == 0:
				want = r.Answer
			}
		}
	}
	medians := make([]time.Duration, len(samples))
	for i, s := range samples {
		medians[i] = median(s)
	}
	return medians, nil
}

func median(samples []time.Duration) time.Duration {
	n := len(samples)
	if n == 0 {
		return 0
	}
	slices.Sort(samples)
	return (samples[(n-1)/2] + samples[n/2]) / 2
}
