package table

import (
	"slices"

	"github.com/volleysql/volley/columnar"
)

// Numbered is t with one more column, a BIGINT that tells a [Patch] which row is meant.
func (t *Table) Numbered() columnar.Source { return numbered{t} }

// numbered gives a row the number split*segmentRows + row.
type numbered struct{ *Table }

func (n numbered) Fields() []columnar.Field {
	return append(slices.Clip(n.fields), columnar.Field{Name: "row number", Type: columnar.TypeBigInt})
}

func (n numbered) SplitStats(split, column int) columnar.Stats {
	if column < len(n.fields) {
		return n.Table.SplitStats(split, column)
	}
	return numberStats(split, split+1, int64(n.SplitRows(split)))
}

func (n numbered) Stats(column int) columnar.Stats {
	if column < len(n.fields) {
		return n.Table.Stats(column)
	}
	return numberStats(0, n.Splits(), n.Rows())
}

func numberStats(fromSplit, toSplit int, rows int64) columnar.Stats {
	start := func(split int) columnar.Value {
		return columnar.IntValue(columnar.TypeBigInt, int64(split)*segmentRows)
	}
	return columnar.Stats{Bounded: true, Min: start(fromSplit), Max: start(toSplit), NoNulls: true, Sorted: true, Unique: true, Distinct: rows}
}

func (n numbered) Open(mem *columnar.Lease) columnar.Reader {
	return &numberedReader{reader: n.newReader(mem), numbers: columnar.NewScratch(mem)}
}

type numberedReader struct {
	*reader
	numbers *columnar.Scratch
	first   int64
}

func (r *numberedReader) Seek(split int) error {
	r.first = int64(split) * segmentRows
	return r.reader.Seek(split)
}

func (r *numberedReader) Read(column, from, n int, wanted []int32) (*columnar.Vector, error) {
	if column < len(r.table.fields) {
		return r.reader.Read(column, from, n, wanted)
	}
	v, first := r.numbers.Reset(columnar.TypeBigInt, columnar.FormInt64, n), r.first+int64(from)
	numbers := v.Int64s()
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	v.Range = columnar.Between(first, first+int64(n)-1)
	return v, nil
}
