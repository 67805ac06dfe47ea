package arrowio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

const nanosPerMicro = 1000

// Exporter copies batches into Arrow records. It is for one goroutine.
type Exporter struct {
	fields  []columnar.Field
	scratch *columnar.Scratch
	schema  *arrow.Schema // made with the first record, since many tasks yield none
	arrays  []arrow.Array
}

// NewExporter returns an exporter for batches of the given fields, which works in mem.
func NewExporter(mem *columnar.Lease, fields []columnar.Field) *Exporter {
	return &Exporter{fields: fields, scratch: columnar.NewScratch(mem)}
}

// Export copies the first columns of b, one for each field. The record is wholly in Go memory,
// so it lives for as long as it is referenced and needs no Release.
func (e *Exporter) Export(b *columnar.Batch) (arrow.Record, error) {
	if e.schema == nil {
		e.schema, e.arrays = Schema(e.fields), make([]arrow.Array, len(e.fields))
	}
	for i, field := range e.fields {
		var err error
		if e.arrays[i], err = e.column(field, e.schema.Field(i).Type, b.Cols[i], b.Len); err != nil {
			return nil, err
		}
	}
	return array.NewRecord(e.schema, e.arrays, int64(b.Len)), nil
}

func (e *Exporter) column(field columnar.Field, t arrow.DataType, c columnar.Column, n int) (arrow.Array, error) {
	if field.Type.Kind == columnar.KindNull {
		return array.NewNull(n), nil
	}
	v := e.scratch.Flat(c.Vec, c.Rows)
	buffers, nulls := make([]*memory.Buffer, 2, 3), 0
	if v.Valid != nil {
		if nulls = n - v.Valid.Count(n); nulls > 0 {
			valid := slices.Clone(v.Valid[:columnar.Words(n)])
			valid.ClearTail(n)
			buffers[0] = buffer(valid)
		}
	}
	var err error
	switch field.Type.Kind {
	case columnar.KindVarchar, columnar.KindBlob:
		buffers = buffers[:3]
		buffers[1], buffers[2], err = offsetsAndBytes(v, field.Name)
	case columnar.KindInterval:
		buffers[1], err = intervals(v, field.Name)
	default:
		buffers[1] = fixedWidth(v, field.Type.Kind)
	}
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(array.NewData(t, n, buffers, nil, nulls, 0)), nil
}

func buffer[T columnar.Element](values []T) *memory.Buffer {
	return memory.NewBufferBytes(columnar.Reinterpret[byte](values))
}

func fixedWidth(v *columnar.Vector, kind columnar.Kind) *memory.Buffer {
	switch kind {
	case columnar.KindBoolean:
		bits := make(columnar.Bitmap, columnar.Words(v.Len))
		for i, x := range v.Int64s() {
			bits[i>>6] |= uint64(x&1) << (uint(i) & 63)
		}
		return buffer(bits)
	case columnar.KindTinyInt:
		return narrowed[int8](v.Int64s())
	case columnar.KindSmallInt:
		return narrowed[int16](v.Int64s())
	case columnar.KindInteger, columnar.KindDate:
		return narrowed[int32](v.Int64s())
	case columnar.KindFloat:
		return narrowed[float32](v.Float64s())
	case columnar.KindHugeInt, columnar.KindDecimal:
		return buffer(widened(v))
	case columnar.KindUUID:
		ids := widened(v)
		bytes := columnar.Reinterpret[byte](ids)
		for i, id := range ids {
			*(*[16]byte)(bytes[16*i:]) = literal.UUIDBytes(id)
		}
		return buffer(bytes)
	}
	return buffer(slices.Clone(columnar.Values[int64](v)))
}

// narrowed loses nothing, because a vector's values are within its type's limits.
func narrowed[To int8 | int16 | int32 | float32, From int64 | float64](values []From) *memory.Buffer {
	out := make([]To, len(values))
	for i, x := range values {
		out[i] = To(x)
	}
	return buffer(out)
}

func widened(v *columnar.Vector) []columnar.Int128 {
	if v.Form == columnar.FormInt128 {
		return slices.Clone(v.Int128s())
	}
	out := make([]columnar.Int128, v.Len)
	for i, x := range v.Int64s() {
		out[i] = columnar.Wide(x)
	}
	return out
}

// intervals differ from Arrow's only in that it counts nanoseconds.
func intervals(v *columnar.Vector, name string) (*memory.Buffer, error) {
	out := slices.Clone(v.Intervals())
	for i, x := range out {
		if (x.Micros > math.MaxInt64/nanosPerMicro || x.Micros < math.MinInt64/nanosPerMicro) && !v.IsNull(i) {
			return nil, sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos,
				"the interval %s in column %q has more hours than a result can hold; cast it to VARCHAR",
				literal.AppendInterval(nil, x), name)
		}
		out[i].Micros *= nanosPerMicro
	}
	return buffer(out), nil
}

func offsetsAndBytes(v *columnar.Vector, name string) (offsets, bytes *memory.Buffer, err error) {
	views := v.Strings()
	ends, size := make([]int32, len(views)+1), 0
	for i, s := range views {
		if !v.IsNull(i) {
			size += s.Len()
		}
		ends[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return nil, nil, sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos,
			"%d rows of column %q hold %d bytes, and one batch of a result can hold 2 GiB", len(views), name, size)
	}
	// The slack lets a short string be stored as two words, and keeps an empty BLOB from being a nil slice.
	data := make([]byte, size+columnar.InlineLen)
	for i := range views {
		if s := &views[i]; s.IsInline() {
			head, tail := s.Words()
			to := data[ends[i]:][:columnar.InlineLen]
			binary.LittleEndian.PutUint32(to, uint32(head>>32))
			binary.LittleEndian.PutUint64(to[4:], tail)
		} else {
			copy(data[ends[i]:ends[i+1]], s.Bytes())
		}
	}
	return buffer(ends), buffer(data[:size]), nil
}
