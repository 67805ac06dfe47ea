// Command peer checks Volley's answers against DuckDB's and times both.
//
//	go run . check [flags]           compare answers to a workload
//	go run . bench [flags]           compare answers, speed and memory
//	go run . sqllogictest [files]    compare answers to the sqllogictest corpus
//	go run . generate [flags]        compare answers to random queries
//
// The exit status is 1 if any query fails or any answer differs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

type options struct {
	timed      bool // bench rather than check
	workload   workload
	scale      float64
	sources    []source
	threads    int
	runs       int
	queries    []string // all if empty
	subject    engine   // the engine on trial
	timeout    time.Duration
	dataDir    string
	cpuProfile string
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case workerCommand:
			return serve(ctx)
		case "sqllogictest":
			return sqllogictestCommand(ctx, args[1:], os.Stdout)
		case "generate":
			return generateCommand(ctx, args[1:], os.Stdout)
		case "bench", "check":
			o, err := parseOptions(args[0], args[1:])
			if err != nil {
				return err
			}
			return compareEngines(ctx, o, os.Stdout)
		}
	}
	return errors.New("usage: go run . bench|check|sqllogictest|generate [flags]; -h lists the flags")
}

func parseOptions(command string, args []string) (options, error) {
	o := options{timed: command == "bench"}
	flags := flag.NewFlagSet(command, flag.ExitOnError)
	workloadName := flags.String("workload", "tpch", "tpch, tpcds or weblog")
	sourceName := flags.String("source", "both", "memory (tables), parquet (views) or both")
	queries := flags.String("queries", "", "numbers or names of the queries to run, such as 1,6 (default all)")
	subject := flags.String("engine", string(volley), "the engine on trial; duckdb shows how much the timings vary")
	flags.Float64Var(&o.scale, "sf", 1, "scale factor; for weblog, 1 is ten million rows")
	flags.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads for each engine")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "limit for one query, or for loading")
	flags.StringVar(&o.dataDir, "data", "", "`folder` for generated data (default volley-peer in the user's cache)")
	if o.timed {
		flags.IntVar(&o.runs, "runs", 5, "timed runs of each query, after one that warms up")
		flags.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile of Volley's queries to `file`; with both sources, to file.memory and file.parquet")
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}

	o.workload, o.subject = workloads[*workloadName], engine(*subject)
	o.sources = map[string][]source{"memory": {memory}, "parquet": {parquet}, "both": {memory, parquet}}[*sourceName]
	o.queries = strings.FieldsFunc(*queries, func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.workload.name == "":
		return o, fmt.Errorf("no workload %q: choose tpch, tpcds or weblog", *workloadName)
	case o.sources == nil:
		return o, fmt.Errorf("no source %q: choose memory, parquet or both", *sourceName)
	case o.subject != volley && o.subject != duckPlain:
		return o, fmt.Errorf("no engine %q: choose volley or duckdb", *subject)
	case !(o.scale > 0) || o.threads < 1 || o.timeout <= 0 || o.timed && o.runs < 1:
		return o, errors.New("-sf, -threads, -runs and -timeout must be positive")
	}
	if o.dataDir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return o, fmt.Errorf("%w: name a folder with -data", err)
		}
		o.dataDir = filepath.Join(cache, "volley-peer")
	}
	return o, nil
}
