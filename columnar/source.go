package columnar

// Source is an unchanging set of rows that a scan can read: a snapshot of a table, a file,
// a range of numbers. Its rows lie, in order, in splits, which are read independently.
// It is safe for concurrent use.
type Source interface {
	Fields() []Field
	Splits() int
	SplitRows(split int) int
	// SplitStats bounds a column within one split, for pruning. Distinct may be left out.
	SplitStats(split, column int) Stats
	// Stats describes a column of the whole source, for planning.
	Stats(column int) Stats
	// Resident reports whether reading any few rows is cheap, so that a planner may sample.
	Resident() bool
	// Open returns a reader for one goroutine, which takes its memory from mem.
	Open(mem *Lease) Reader
}

// Reader reads a source a split at a time, a column at a time.
type Reader interface {
	// Seek starts on a split.
	Seek(split int) error
	// Read returns rows from to from+n of a column of the split, with n at most BatchRows.
	// Reads of one column only move forward, and may skip rows. If wanted is not nil, it lists
	// in ascending order the only rows of the vector that the caller will touch. The vector
	// is valid until that column is next read.
	Read(column, from, n int, wanted []int32) (*Vector, error)
	// Close frees what the reader holds beyond its lease.
	Close()
}

// Stats is what is known of a column without reading it. The zero value knows nothing.
type Stats struct {
	// Bounded says that every value but NULL lies from Min to Max in SQL's order, where NaN is highest.
	Bounded  bool
	Min, Max Value
	NoNulls  bool
	AllNulls bool
	// Sorted says that there are no NULLs and that values never fall from one row to the next.
	Sorted bool
	// Unique says that no two rows are equal and none is NULL.
	Unique bool
	// Distinct estimates the number of distinct values. Zero is unknown.
	Distinct int64
}

// RowCount is the number of rows in s.
func RowCount(s Source) int64 {
	var rows int64
	for split := range s.Splits() {
		rows += int64(s.SplitRows(split))
	}
	return rows
}
