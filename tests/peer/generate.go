package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	volleyengine "github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/tests/peer/querygen"
)

// queriesPerSeed is how many queries share one set of tables.
const queriesPerSeed = 100

// settings are the ways in which Volley runs. The seeds take them in turn.
var settings = []volleyengine.Config{
	{},
	{BatchRows: 3},
	{Partitions: 5},
	{MinimalRules: true},
	{Threads: 1},
	{BatchRows: 2, Partitions: 3},
	{BatchRows: 64, Partitions: 2, MinimalRules: true},
}

// A search looks for differences among generated queries.
type search struct {
	tally
	out       io.Writer
	showSkips bool
}

func generateCommand(ctx context.Context, args []string, out io.Writer) error {
	s := search{out: out}
	flags := flag.NewFlagSet("generate", flag.ExitOnError)
	first := flags.Uint64("seed", 1, fmt.Sprintf("the first seed; each gives its own tables and %d queries", queriesPerSeed))
	queries := flags.Int("queries", 5000, "take further seeds until this many queries have been compared")
	flags.BoolVar(&s.showSkips, "skipped", false, "also print the queries for which DuckDB is no reference")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	seed := *first
	for ; seed == *first || s.compared() < *queries; seed++ {
		if err := s.trySeed(ctx, seed); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	if _, err := fmt.Fprintf(out, "seeds %d to %d: %v\n", *first, seed-1, &s.tally); err != nil || s.differed == 0 {
		return err
	}
	return fmt.Errorf("%d answers differ", s.differed)
}

func (s *search) trySeed(ctx context.Context, seed uint64) error {
	g, setting := querygen.New(seed), settings[seed%uint64(len(settings))]
	return withTables(ctx, setting, g.Tables, func(d *duel) error {
		for i := range queriesPerSeed {
			q := g.Query()
			v := d.judge(ctx, questionOf(q))
			s.add(v)
			if v.difference != nil || v.skipped != "" && s.showSkips {
				report := reduce(ctx, d, setting, g.Tables, q, v)
				if _, err := fmt.Fprintf(s.out, "-- seed %d, query %d, %+v\n%s\n", seed, i+1, setting, report); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func questionOf(q querygen.Query) question { return question{q.String(), q.Paraphrases(), q.Ordered} }

func withTables(ctx context.Context, setting volleyengine.Config, tables []querygen.Table, use func(*duel) error) (err error) {
	d, err := openDuel(ctx, setting)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	for _, t := range tables {
		for _, statement := range t.Statements() {
			if err := d.exec(ctx, statement); err != nil {
				return err
			}
		}
	}
	return use(d)
}

// reduce shrinks a query and its tables while the verdict stays of the same sort, and returns
// them as a script.
func reduce(ctx context.Context, d *duel, setting volleyengine.Config, tables []querygen.Table, q querygen.Query, v verdict) string {
	holds := func(d *duel, q querygen.Query) bool {
		next := d.judge(ctx, questionOf(q))
		if next.summary() != v.summary() {
			return false
		}
		v = next
		return true
	}
	if !errors.Is(v.difference, context.DeadlineExceeded) && !errors.Is(v.refusal, context.DeadlineExceeded) {
		q = q.Shrink(func(smaller querygen.Query) bool { return holds(d, smaller) })
	}
	var script strings.Builder
	if v.difference != nil && !errors.Is(v.difference, context.DeadlineExceeded) {
		tables = querygen.ShrinkTables(tables, q, func(fewer []querygen.Table) (held bool) {
			// A failure to load leaves held false, and one to close may be the very fault at hand.
			_ = withTables(ctx, setting, fewer, func(d *duel) error {
				held = holds(d, q)
				return nil
			})
			return held
		})
		for _, t := range tables {
			script.WriteString(strings.Join(t.Statements(), ";\n") + ";\n")
		}
	}
	return fmt.Sprintf("%s%v;\n-- %s\n", &script, q, strings.ReplaceAll(v.String(), "\n", "\n-- "))
}
