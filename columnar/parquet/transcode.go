package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
)

// transcoder rewrites the values of a page as PLAIN values of its column's width.
type transcoder struct {
	col *column
	mem *columnar.Lease

	plain, decimals    buffer
	prefixes, suffixes buffer // lengths, as int32
}

// hasVaryingDecimals reports whether values have lengths in the file but a width once loaded.
func (c *column) hasVaryingDecimals() bool { return c.physical == format.ByteArray && c.width > 0 }

// needsTranscoding reports whether a page of values cannot be used as it is.
func (c *column) needsTranscoding(encoding format.Encoding) bool {
	return encoding != format.Plain || c.physical == format.Boolean || c.hasVaryingDecimals()
}

// room is resize for a size that the file claims.
func (t *transcoder) room(b *buffer, size int) ([]byte, error) {
	if size > maxBuffer {
		return nil, damaged("a page claims %d bytes of values, and the limit is %d", size, maxBuffer)
	}
	return b.resize(t.mem, size), nil
}

// toPlain rewrites the n values in data. The result is valid until the next call.
func (t *transcoder) toPlain(encoding format.Encoding, data []byte, n int) (plain []byte, err error) {
	physical := t.col.physical
	isBytes := physical == format.ByteArray || physical == format.FixedLenByteArray
	switch {
	case n == 0:
		return data[:0], nil
	case physical == format.Boolean && (encoding == format.Plain || encoding == format.RLE):
		plain, err = t.booleans(encoding, data, n)
	case encoding == format.Plain:
		plain = data
	case encoding == format.DeltaBinaryPacked && physical == format.Int32:
		plain, _, err = readDeltas[int32](t, &t.plain, data, n)
	case encoding == format.DeltaBinaryPacked && physical == format.Int64:
		plain, _, err = readDeltas[int64](t, &t.plain, data, n)
	case isBytes && (encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray):
		plain, err = t.deltaBytes(data, n, encoding == format.DeltaByteArray)
	case encoding == format.ByteStreamSplit && physical != format.Boolean && physical != format.ByteArray:
		plain, err = t.joinStreams(data, n)
	default:
		err = unsupported("encoding %d (%s) for %s", int32(encoding), encoding, physical)
	}
	if err == nil && t.col.hasVaryingDecimals() {
		return t.widenDecimals(plain, n)
	}
	return plain, err
}

// cutSized splits b after the bytes that its leading 32-bit length counts.
func cutSized(b []byte) (body, rest []byte, ok bool) {
	if len(b) < 4 {
		return nil, nil, false
	}
	end := 4 + uint64(binary.LittleEndian.Uint32(b))
	if end > uint64(len(b)) {
		return nil, nil, false
	}
	return b[4:end], b[end:], true
}

func (t *transcoder) booleans(encoding format.Encoding, data []byte, n int) ([]byte, error) {
	bits := packedBits(data)
	if encoding == format.RLE {
		runs, _, _ := cutSized(data)
		bits = hybrid{rest: runs, width: 1}
	}
	trial := bits
	if err := trial.skip(n); err != nil {
		return nil, err
	}
	out, err := t.room(&t.plain, n*t.col.width)
	if err != nil {
		return nil, err
	}
	return out, bits.read(columnar.Reinterpret[int32](out))
}

func (t *transcoder) joinStreams(data []byte, n int) ([]byte, error) {
	if len(data) != n*t.col.width {
		return nil, damaged("a page has %d bytes for %d values of %d bytes", len(data), n, t.col.width)
	}
	var streams bytestreamsplit.Encoding
	out := t.plain.resize(t.mem, len(data))
	switch t.col.width {
	case 4:
		joined, err := streams.DecodeInt32(columnar.Reinterpret[int32](out), data)
		return columnar.Reinterpret[byte](joined), err
	case 8:
		joined, err := streams.DecodeInt64(columnar.Reinterpret[int64](out), data)
		return columnar.Reinterpret[byte](joined), err
	}
	return streams.DecodeFixedLenByteArray(out, data, t.col.width)
}

func (t *transcoder) widenDecimals(data []byte, n int) ([]byte, error) {
	if n > len(data)/4 {
		return nil, errValuesEnd()
	}
	out, err := t.room(&t.decimals, n*decimalSize)
	if err != nil {
		return nil, err
	}
	for i := range n {
		value, rest, ok := cutSized(data)
		if !ok {
			return nil, errValuesEnd()
		}
		if data = rest; !signExtend((*[decimalSize]byte)(out[i*decimalSize:]), value) {
			return nil, t.col.errOutOfRange()
		}
	}
	return out, nil
}
