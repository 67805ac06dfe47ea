package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
)

// The DELTA encodings are decoded here because parquet-go's decoders allocate whatever
// count or length a page claims, and take its bit widths on trust.

// deltaHeader starts a DELTA_BINARY_PACKED sequence.
type deltaHeader struct {
	miniBlocks int // in a block
	miniSize   int // values in a miniblock
	first      int64
}

func errBadDeltas() error { return damaged("a page of DELTA values is damaged") }

// readDeltaHeader also checks that the rest of data could hold the n values it must have.
func readDeltaHeader(data []byte, n int) (h deltaHeader, rest []byte, err error) {
	const maxBlock = 1 << 20
	var fields [3]uint64
	for i := range fields {
		var size int
		if fields[i], size = binary.Uvarint(data); size <= 0 {
			return h, nil, errBadDeltas()
		}
		data = data[size:]
	}
	block, miniBlocks, count := fields[0], fields[1], fields[2]
	first, size := binary.Varint(data)
	if size <= 0 || block > maxBlock || miniBlocks == 0 || miniBlocks > block || block%(8*miniBlocks) != 0 {
		return h, nil, errBadDeltas()
	}
	rest = data[size:]
	if count != uint64(n) || (count-1)/block*(1+miniBlocks) > uint64(len(rest)) {
		return h, nil, errValuesEnd()
	}
	return deltaHeader{int(miniBlocks), int(block / miniBlocks), first}, rest, nil
}

// readDeltas decodes n integers, at least one, into a buffer and returns what follows them.
func readDeltas[T int32 | int64](t *transcoder, into *buffer, data []byte, n int) (plain, rest []byte, err error) {
	h, data, err := readDeltaHeader(data, n)
	if err != nil {
		return nil, nil, err
	}
	size := binary.Size(T(0))
	if plain, err = t.room(into, n*size); err != nil {
		return nil, nil, err
	}
	out, last := columnar.Reinterpret[T](plain), T(h.first)
	for out[0], out = last, out[1:]; len(out) > 0; {
		least, used := binary.Varint(data)
		if used <= 0 || h.miniBlocks > len(data)-used {
			return nil, nil, errValuesEnd()
		}
		widths := data[used : used+h.miniBlocks]
		data = data[used+h.miniBlocks:]
		for ; len(widths) > 0 && len(out) > 0; widths = widths[1:] {
			width, deltas := int(widths[0]), out[:min(h.miniSize, len(out))]
			switch {
			case width > 64 || len(deltas)*width > 8*len(data):
				return nil, nil, errBadDeltas()
			case width == 0:
				clear(deltas)
			case width > 8*size:
				unpackLowBits(deltas, data, width)
			default:
				bitpack.Unpack(deltas, data, uint(width))
			}
			for i, delta := range deltas {
				last += delta + T(least)
				deltas[i] = last
			}
			out, data = out[len(deltas):], data[min(h.miniSize*width/8, len(data)):]
		}
	}
	return plain, data, nil
}

// unpackLowBits serves writers that take the differences of 32-bit values in 64 bits.
func unpackLowBits[T int32 | int64](out []T, packed []byte, width int) {
	for i := range out {
		bit := i * width
		out[i] = T(binary.LittleEndian.Uint64(packed[bit/8:bit/8+8]) >> (bit % 8))
	}
}

func (t *transcoder) lengths(into *buffer, data []byte, n int) (lengths []uint32, rest []byte, err error) {
	plain, rest, err := readDeltas[int32](t, into, data, n)
	return columnar.Reinterpret[uint32](plain), rest, err
}

// deltaBytes decodes strings whose lengths come first. With sharing, each also starts with
// some of the one before it.
func (t *transcoder) deltaBytes(data []byte, n int, sharing bool) (plain []byte, err error) {
	var prefixes []uint32
	if sharing {
		if prefixes, data, err = t.lengths(&t.prefixes, data, n); err != nil {
			return nil, err
		}
	}
	suffixes, data, err := t.lengths(&t.suffixes, data, n)
	if err != nil {
		return nil, err
	}
	if !sharing {
		prefixes = columnar.Reinterpret[uint32](t.prefixes.resize(t.mem, 4*n))
		clear(prefixes)
	}
	size, err := t.plainSize(prefixes, suffixes, len(data))
	if err != nil {
		return nil, err
	}
	if plain, err = t.room(&t.plain, size); err != nil {
		return nil, err
	}
	out, previous := plain[:0], plain[:0]
	for i, suffix := range suffixes {
		if t.col.physical == format.ByteArray {
			out = binary.LittleEndian.AppendUint32(out, prefixes[i]+suffix)
		}
		start := len(out)
		out = append(append(out, previous[:prefixes[i]]...), data[:suffix]...)
		previous, data = out[start:], data[suffix:]
	}
	return plain, nil
}

// plainSize checks the lengths of strings and returns the bytes that they take as PLAIN.
func (t *transcoder) plainSize(prefixes, suffixes []uint32, available int) (int, error) {
	fixed := t.col.physical == format.FixedLenByteArray
	size, previous := 0, 0
	for i, suffix := range suffixes {
		length := int(prefixes[i]) + int(suffix)
		if available -= int(suffix); available < 0 || int(prefixes[i]) > previous || fixed && length != t.col.width {
			return 0, errBadDeltas()
		}
		size, previous = size+length+4*columnar.Count(!fixed), length
	}
	return size, nil
}
