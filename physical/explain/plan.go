// Package explain holds the description of a query's stages, and writes it for people and programs.
package explain

import "time"

// Plan is a query's stages, each after its parents. Its strings hold users' names and
// literals, unescaped.
type Plan struct {
	SQL     string
	Threads int
	Stages  []Stage

	// Analyzed says that the query ran. Fields marked "measured" are zero unless it did.
	Analyzed bool
	Elapsed  time.Duration // measured
	Skipped  []string      // measured: the stages that were planned and proved needless
}

// Stage is a pipeline that runs as one task per partition.
type Stage struct {
	ID       int
	Tasks    int
	Parents  []int
	Exchange *Exchange // that it writes; nil for the last stage, which gives the result
	Root     Operator  // the end of the pipeline

	Attempts   int           // measured: more than one if its input or output was lost
	Retries    int           // measured: of single tasks
	Start, End time.Duration // measured, from the start of the query
	Runs       []Run         // measured
}

// Exchange is where a stage leaves its rows.
type Exchange struct {
	Label        string
	Rows         int64 // measured
	Bytes        int64 // measured
	SpilledBytes int64 // measured
}

// Operator is a step of a pipeline.
type Operator struct {
	Title         string
	Details       []string // such as a scan's pushed filters
	Reads         []int    // the stages whose exchanges it depends on
	EstimatedRows int64    // negative if there is no estimate
	Cached        bool     // its rows come from the cache
	Inputs        []Operator

	RowGroups, PrunedRowGroups int // of a scan

	Rows      int64         // measured: that it passed on
	Time      time.Duration // measured: in this operator alone, over all tasks
	Decisions []string      // measured: what was chosen from the facts of earlier stages
}

// Run is one run of a task.
type Run struct {
	Partition int
	Failed    bool
	Spans     []Span
}

// Span is a stretch of time, from the start of the query, for which a task had a worker.
type Span struct {
	Worker     int
	Start, End time.Duration
}
