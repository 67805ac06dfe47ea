package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	volleyengine "github.com/volleysql/volley/internal/engine"
)

const (
	corpusFolder = "../../../shared/sqllogictest"
	leastShare   = 0.999
)

// A record is a statement or query of a sqllogictest file. The answer written
// beneath it is SQLite's, and is not read.
type record struct {
	line    int
	text    string
	isQuery bool
}

// parseRecords leaves out what is only for one engine, and indexes, which change no answer.
func parseRecords(script string) []record {
	var records []record
	line := 1
	for block := range strings.SplitSeq(strings.ReplaceAll(script, "\r\n", "\n"), "\n\n") {
		lines := strings.Split(block, "\n")
		head := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "statement") || strings.HasPrefix(l, "query") })
		if head >= 0 && !slices.ContainsFunc(lines[:head], func(l string) bool { return strings.HasPrefix(l, "onlyif") }) {
			text, _, _ := strings.Cut(strings.Join(lines[head+1:], "\n"), "\n----")
			if !isAboutIndexes(text) {
				records = append(records, record{line + head, text, strings.HasPrefix(lines[head], "query")})
			}
		}
		line += len(lines) + 1
	}
	return records
}

func isAboutIndexes(statement string) bool {
	words := strings.Join(strings.Fields(strings.ToUpper(statement)), " ")
	return slices.ContainsFunc([]string{"CREATE INDEX", "CREATE UNIQUE INDEX", "DROP INDEX", "REINDEX"}, func(start string) bool {
		return strings.HasPrefix(words, start)
	})
}

func sqllogictestCommand(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("sqllogictest", flag.ExitOnError)
	every := flags.Int("every", 1, "run only every `n`th query")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *every < 1 {
		return errors.New("-every must be positive")
	}
	roots := flags.Args()
	if len(roots) == 0 {
		roots = []string{corpusFolder}
	}
	var total tally
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && filepath.Ext(path) != ".test" {
				return err
			}
			return runCorpusFile(ctx, path, *every, &total, out)
		})
		if err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintln(out, &total); err != nil || total.share() >= leastShare {
		return err
	}
	return fmt.Errorf("fewer than %g%% of the answers agree", 100*leastShare)
}

func runCorpusFile(ctx context.Context, path string, every int, total *tally, out io.Writer) (err error) {
	script, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	d, err := openDuel(ctx, volleyengine.Config{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	var own tally
	var report strings.Builder
	start := time.Now()
	for i, r := range parseRecords(string(script)) {
		var v verdict
		switch {
		case !r.isQuery:
			if v.difference = d.exec(ctx, r.text); v.difference == nil {
				continue
			}
		case i%every == 0:
			v = d.judge(ctx, question{text: r.text})
		default:
			continue
		}
		own.add(v)
		total.add(v)
		if v.difference != nil {
			fmt.Fprintf(&report, "%s:%d: %v\n%s\n\n", path, r.line, v.difference, r.text)
		}
	}
	_, err = fmt.Fprintf(out, "%s%s: %d of %d in %.1f s\n", &report, path, own.agreed, own.compared(), time.Since(start).Seconds())
	return err
}
