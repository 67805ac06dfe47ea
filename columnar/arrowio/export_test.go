package arrowio_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

func randomValue(r *rand.Rand, t columnar.Type) columnar.Value {
	v := columnar.Value{Type: t, Null: t == columnar.TypeNull}
	switch t.Kind {
	case columnar.KindBoolean:
		v.Int = columnar.Wide(r.Int64N(2))
	case columnar.KindFloat, columnar.KindDouble:
		v.Float = float64(float32(r.NormFloat64()))
	case columnar.KindVarchar, columnar.KindBlob:
		v.Text = strings.Repeat(string(rune('a'+r.IntN(200))), r.IntN(20))
	case columnar.KindInterval:
		v.Interval = columnar.Interval{Months: r.Int32() - r.Int32(), Days: r.Int32(), Micros: int64(r.Uint64()) >> 11}
	case columnar.KindTime:
		v.Int = columnar.Wide(r.Int64N(columnar.MicrosPerDay))
	default:
		_, hi := t.Limits()
		_, v.Int = columnar.Int128{Lo: r.Uint64(), Hi: int64(r.Uint64())}.QuoRem(hi)
	}
	return v
}

// randomVector is in the form of its type, or else in the most compact form that the type has.
func randomVector(r *rand.Rand, mem *columnar.Lease, t columnar.Type, n int) *columnar.Vector {
	values := make([]columnar.Value, n)
	nullable := r.IntN(2) == 0
	for i := range values {
		values[i] = randomValue(r, t)
		values[i].Null = values[i].Null || nullable && r.IntN(3) == 0
	}
	flat := columnar.NewScratch(mem).FromValues(t, values)
	if r.IntN(2) == 0 || t.IsFloat() || t == columnar.TypeInterval {
		return flat
	}
	compact := &columnar.Vector{Type: t, Form: columnar.FormInt8, Len: n, Valid: flat.Valid, Data: columnar.Alloc[byte](mem, n+8)}
	for i := range compact.Data {
		compact.Data[i] = byte(r.IntN(min(n, 128)))
	}
	switch {
	case t == columnar.TypeBoolean:
		compact.Form = columnar.FormBits
	case flat.Form == columnar.FormString:
		compact.Dict = columnar.NewDictionary(flat.Strings())
	}
	return compact
}

func TestExportKeepsEveryValue(t *testing.T) {
	fields := []columnar.Field{{Type: columnar.Decimal(9, 2)}, {Type: columnar.Decimal(38, 38)}}
	for kind := columnar.KindNull; kind <= columnar.KindUUID; kind++ {
		if kind != columnar.KindDecimal {
			fields = append(fields, columnar.Field{Name: kind.String(), Type: columnar.Type{Kind: kind}})
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	var pool columnar.Pool
	mem := pool.Lease()
	defer mem.Release()
	exporter := arrowio.NewExporter(mem, fields)
	var records []arrow.Record
	var wants [][][]string
	for range 60 {
		input := pool.Lease()
		n := 1 + r.IntN(300)
		batch, rows := &columnar.Batch{Len: n}, columnar.Sequence(0, n)
		var selected []int32
		if r.IntN(2) == 0 {
			for range 1 + r.IntN(200) {
				selected = append(selected, r.Int32N(int32(n)))
			}
			batch.Len, rows = len(selected), selected
		}
		want := make([][]string, len(fields))
		for i, f := range fields {
			v := randomVector(r, input, f.Type, n)
			batch.Cols = append(batch.Cols, columnar.Column{Vec: v, Rows: selected})
			for _, row := range rows {
				want[i] = append(want[i], literal.Format(v.Value(int(row))))
			}
		}
		record, err := exporter.Export(batch)
		if err != nil {
			t.Fatal(err)
		}
		input.Release() // the record must not depend on it, nor on the exporter's scratch
		records, wants = append(records, record), append(wants, want)
	}
	for at, record := range records {
		if !record.Schema().Equal(arrowio.Schema(fields)) {
			t.Fatalf("the schema is %v", record.Schema())
		}
		for i, f := range fields {
			format, isNull := arrowio.NewFormatter(f.Type, record.Column(i)), arrowio.Nulls(record.Column(i))
			for row, want := range wants[at][i] {
				got := "NULL"
				if isNull == nil || !isNull(row) {
					got = string(format(nil, row))
				}
				if got != want {
					t.Fatalf("%v, row %d: got %s, want %s", f.Type, row, got, want)
				}
			}
		}
	}
}

func exportOne(v columnar.Value) (arrow.Record, error) {
	mem := lastingPool.Lease()
	vector := columnar.NewScratch(mem).Repeat(v, 1)
	return arrowio.NewExporter(mem, []columnar.Field{{Name: "x", Type: v.Type}}).
		Export(&columnar.Batch{Len: 1, Cols: []columnar.Column{{Vec: vector}}})
}

func TestUUIDIsInWrittenOrder(t *testing.T) {
	id, _ := literal.ParseUUID("30313233-3435-3637-3839-616263646566")
	record, err := exportOne(columnar.Value{Type: columnar.TypeUUID, Int: id})
	if err != nil {
		t.Fatal(err)
	}
	if ids, ok := record.Column(0).(*array.FixedSizeBinary); !ok || string(ids.Value(0)) != "0123456789abcdef" {
		t.Errorf("got %v", record.Column(0))
	}
	if name, _ := record.Schema().Field(0).Metadata.GetValue(arrowio.TypeKey); name != "UUID" {
		t.Errorf("the metadata names the type %q", name)
	}
}

func TestIntervalTooLongForNanoseconds(t *testing.T) {
	long := columnar.Value{Type: columnar.TypeInterval, Interval: columnar.Interval{Micros: math.MaxInt64/1000 + 1}}
	var e *sqlerr.Error
	if _, err := exportOne(long); !errors.As(err, &e) || e.Kind != sqlerr.Data {
		t.Errorf("got %v, want a data error", err)
	}
	long.Null = true
	if _, err := exportOne(long); err != nil {
		t.Errorf("the slot of a NULL raised %v", err)
	}
}
