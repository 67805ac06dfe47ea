package volley

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/internal/engine"
)

// Field is the name and SQL type of a result's column.
type Field = columnar.Field

// Result is the outcome of one statement.
type Result struct {
	// Fields are the columns. They are nil for a statement that returns no rows.
	Fields []Field
	// RowsAffected counts the rows that the statement inserted, updated or deleted.
	RowsAffected int64
	// Plan marks the output of EXPLAIN: one VARCHAR column, with a row for each line of text
	// or, in the other formats, one row that holds the document.
	Plan bool

	stream *engine.Result
	end    error // io.EOF or the failure, once the stream has given it
}

// Next returns the next rows, or io.EOF after the last. A record is wholly in Go memory: it
// stays valid after the result and the database have closed, and needs no Release.
func (r *Result) Next() (record arrow.Record, err error) {
	if r.end == nil {
		record, r.end = r.stream.Next()
	}
	return record, r.end
}

func (r *Result) close() { r.stream.Close() }

// drain computes the remaining rows for the sake of their errors.
func (r *Result) drain() error {
	for {
		if _, err := r.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Formatter prints the values in one column of a record, as a cast to VARCHAR does in the
// connection's time zone.
type Formatter struct {
	format arrowio.Formatter
	isNull func(row int) bool
}

// Formatters returns a formatter for each column of a record that came from Next.
func (r *Result) Formatters(record arrow.Record) []Formatter {
	formatters := make([]Formatter, len(r.Fields))
	for i, column := range record.Columns() {
		formatters[i] = Formatter{arrowio.NewFormatterIn(r.stream.Zone, r.Fields[i].Type, column), arrowio.Nulls(column)}
	}
	return formatters
}

// IsNull reports whether a row is NULL.
func (f Formatter) IsNull(row int) bool { return f.isNull != nil && f.isNull(row) }

// Append adds the text of a row to dst. It adds nothing for a NULL.
func (f Formatter) Append(dst []byte, row int) []byte {
	if f.IsNull(row) {
		return dst
	}
	return f.format(dst, row)
}
