package table

import (
	"fmt"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// BenchmarkLoad writes a segment of one column; the time is for 65,536 values.
func BenchmarkLoad(b *testing.B) {
	r := columnartest.New(1)
	integer := func(domain int64) func(int) columnar.Value {
		return func(int) columnar.Value { return columnar.IntValue(columnar.TypeBigInt, r.Int64N(domain)) }
	}
	text := func(format string, domain int64) func(int) columnar.Value {
		return func(int) columnar.Value { return columnar.TextValue(fmt.Sprintf(format, r.Int64N(domain))) }
	}
	for _, c := range []struct {
		name  string
		value func(int) columnar.Value
		coded bool
	}{
		{"few integers", integer(50), false},
		{"many integers", integer(1e9), false},
		{"few strings", text("%d", 7), false},
		{"codes", text("%d", 7), true},
		{"many strings", text("%d and some more words", 1e9), false},
	} {
		values := generate(segmentRows, c.value)
		var coding *columnartest.Coding
		if c.coded {
			coding = r.Coding(values)
		}
		var batches []columnar.Batch
		for from := 0; from < len(values); from += columnar.BatchRows {
			col := r.Column(values[from:from+columnar.BatchRows], coding)
			batches = append(batches, columnar.Batch{Len: columnar.BatchRows, Cols: []columnar.Column{col}})
		}
		b.Run(c.name, func(b *testing.B) {
			empty := New(columnartest.Pool(b), fieldsOf(values[0].Type))
			for b.Loop() {
				empty.Append(fill(b, empty, batches...)).Release()
			}
		})
	}
}

func fill(b *testing.B, table *Table, batches ...columnar.Batch) *Writer {
	w := NewWriter(table.pool, table.fields)
	for i := range batches {
		if err := w.Append(&batches[i]); err != nil {
			b.Fatal(err)
		}
	}
	return w
}

func BenchmarkInsertOneRow(b *testing.B) {
	r := columnartest.New(1)
	table := New(columnartest.Pool(b), fieldsOf(columnar.TypeBigInt, columnar.TypeDouble, columnar.TypeVarchar))
	row := columnar.Batch{Len: 1}
	for _, f := range table.fields {
		row.Cols = append(row.Cols, r.Column(r.Values(f.Type, 1), nil))
	}
	for b.Loop() {
		grow(&table, fill(b, table, row))
	}
	table.Release()
}
