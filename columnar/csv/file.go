// Package csv reads delimited text files as a [columnar.Source].
//
// [Survey] detects the dialect and the header from a file's head, and then reads all of it once.
// That pass checks every row's width and encoding, cuts the text into splits of whole rows, and
// keeps for each column the readings that fit all its cells. So a type never rests on a sample,
// and where two readings are left that disagree, the column is refused rather than guessed.
//
// A reader loads one split, checks it against the survey's checksum, finds its fields, and converts
// only the cells that it is asked for. Plain numbers and dates are read a word at a time, and
// other spellings by the same code that the survey judged them with.
package csv

import (
	"math"

	"github.com/volleysql/volley/columnar"
)

// File is an open CSV file. It is safe for concurrent use.
type File struct {
	path    string
	layout  *Layout
	content *content
}

// Open opens the file at path, of which l is the survey.
func Open(path string, l *Layout) (*File, error) {
	c, err := openContent(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	if c.coding = l.coding; !sameVersion(l.info, c.info) {
		_ = c.handle.Close() // the first failure is the one to report
		return nil, fileError(path, errChanged)
	}
	return &File{path, l, c}, nil
}

// Close closes the file, which its readers must be done with.
func (f *File) Close() error {
	if err := f.content.handle.Close(); err != nil {
		return fileError(f.path, err)
	}
	return nil
}

// Fields lists the columns.
func (f *File) Fields() []columnar.Field { return f.layout.fields }

// ColumnError says why column i cannot be read, or is nil if it can.
func (f *File) ColumnError(i int) error { return f.layout.columns[i].refusal }

// Splits is the number of splits, none of which is empty.
func (f *File) Splits() int { return len(f.layout.splits) }

// SplitRows is the number of rows in a split.
func (f *File) SplitRows(split int) int { return f.layout.splits[split].rows }

// Resident is false, because reading one row loads its whole split.
func (f *File) Resident() bool { return false }

// SplitStats bounds a column of plain integers or dates.
func (f *File) SplitStats(split, column int) columnar.Stats {
	return f.layout.columns[column].stats(f.layout.splits[split].extents[column])
}

// Stats is SplitStats for the whole file.
func (f *File) Stats(column int) columnar.Stats {
	all := extent{min: math.MaxInt64, max: math.MinInt64, complete: true, noNulls: true}
	for _, sp := range f.layout.splits {
		x := sp.extents[column]
		all = extent{min(all.min, x.min), max(all.max, x.max), all.complete && x.complete, all.noNulls && x.noNulls}
	}
	return f.layout.columns[column].stats(all)
}

func (c *column) stats(x extent) columnar.Stats {
	// A declared type may yet fail to fit, which pruning must not hide.
	if c.declared || c.refusal != nil || c.Type == columnar.TypeVarchar {
		return columnar.Stats{}
	}
	stats := columnar.Stats{NoNulls: x.noNulls}
	if x.complete && x.min <= x.max && (c.Type == columnar.TypeBigInt || c.Type == columnar.TypeDate) {
		stats.Bounded, stats.Min, stats.Max = true, columnar.IntValue(c.Type, x.min), columnar.IntValue(c.Type, x.max)
	}
	return stats
}
