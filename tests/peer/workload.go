package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A workload is a generated data set and its queries.
type workload struct {
	name    string
	setup   func(scale float64) string // DuckDB statements that create the tables
	queries func(ctx context.Context, duck *database) ([]query, error)
	targets map[source]float64 // least geometric mean of DuckDB's time over Volley's
}

type query struct {
	number int
	title  string // empty if the query is known by its number
	text   string
}

func (q query) String() string { return strings.TrimSpace(fmt.Sprintf("%d %s", q.number, q.title)) }

var (
	//go:embed weblog/setup.sql
	weblogSetup string
	//go:embed weblog/queries.sql
	weblogQueries string
)

var workloads = map[string]workload{
	"tpch":  tpc("tpch", "dbgen", map[source]float64{memory: 1.0, parquet: 0.8}),
	"tpcds": tpc("tpcds", "dsdgen", nil),
	"weblog": {
		name: "weblog",
		setup: func(scale float64) string {
			return strings.Replace(weblogSetup, "range(10000000)", fmt.Sprintf("range(%.0f)", 1e7*scale), 1)
		},
		queries: func(context.Context, *database) ([]query, error) { return splitTitled(weblogQueries), nil },
	},
}

// tpc describes a benchmark whose generator and queries are built into DuckDB.
func tpc(name, generator string, targets map[source]float64) workload {
	return workload{
		name:    name,
		targets: targets,
		setup:   func(scale float64) string { return fmt.Sprintf("CALL %s(sf = %g)", generator, scale) },
		queries: func(ctx context.Context, duck *database) ([]query, error) {
			texts, err := duck.column(ctx, fmt.Sprintf("SELECT query FROM %s_queries() ORDER BY query_nr", name))
			queries := make([]query, len(texts))
			for i, text := range texts {
				queries[i] = query{number: i + 1, text: text}
			}
			return queries, err
		},
	}
}

// splitTitled reads queries that each follow a line "-- title".
func splitTitled(script string) []query {
	var queries []query
	for i, part := range strings.Split("\n"+script, "\n-- ")[1:] {
		title, text, _ := strings.Cut(part, "\n")
		queries = append(queries, query{i + 1, strings.TrimSpace(title), strings.TrimSpace(text)})
	}
	return queries
}

// choose returns the queries with the given numbers or titles, or all if none are given.
func choose(all []query, names []string) ([]query, error) {
	if len(names) == 0 {
		return all, nil
	}
	var chosen []query
	for _, name := range names {
		i := slices.IndexFunc(all, func(q query) bool { return name == strconv.Itoa(q.number) || name == q.title })
		if i < 0 {
			return nil, fmt.Errorf("no query %q; the workload has queries 1 to %d", name, len(all))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// files returns the paths of the workload's Parquet files, one per table,
// generating them under dataDir the first time.
func (w workload) files(ctx context.Context, dataDir string, scale float64) ([]string, error) {
	dir := filepath.Join(dataDir, fmt.Sprintf("%s-sf%g", w.name, scale))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(os.Stderr, "generating", dir)
		if err := w.generate(ctx, dir, scale); err != nil {
			return nil, fmt.Errorf("generating %s: %w", dir, err)
		}
		entries, err = os.ReadDir(dir)
	}
	var files []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".parquet" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files, err
}

// generate renames dir into place last, so an interrupted run leaves no half data set.
func (w workload) generate(ctx context.Context, dir string, scale float64) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(partial)) }()
	duck, err := open(ctx, config{Engine: duckPlain})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.close()) }()

	if err := duck.exec(ctx, w.setup(scale)); err != nil {
		return err
	}
	tables, err := duck.column(ctx, "SHOW TABLES")
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := duck.exec(ctx, fmt.Sprintf("COPY %s TO %s", table, quote(filepath.Join(partial, table+".parquet")))); err != nil {
			return err
		}
	}
	return os.Rename(partial, dir)
}
