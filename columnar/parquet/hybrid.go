package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/volleysql/volley/columnar"
)

// hybrid decodes Parquet's mix of repeated and bit-packed runs, which holds definition
// levels, dictionary codes and booleans. Its input has padding.
type hybrid struct {
	rest   []byte // what follows the current run
	width  uint   // bits in a value, at most 32
	left   int    // values that remain in the current run
	packed []byte // the current run, or nil if it repeats value
	at     int    // how many of its values were consumed
	value  int32
}

// packedBits is a decoder of bits that have no run header, as PLAIN booleans are.
func packedBits(b []byte) hybrid { return hybrid{width: 1, left: 8 * len(b), packed: b} }

// run starts the next run if need be, and returns how many of n values it can supply.
func (h *hybrid) run(n int) (int, error) {
	for h.left == 0 {
		if err := h.startRun(); err != nil {
			return 0, err
		}
	}
	return min(n, h.left), nil
}

func (h *hybrid) startRun() error {
	header, size := binary.Uvarint(h.rest)
	if size <= 0 || header > math.MaxUint32 {
		return errValuesEnd()
	}
	body, count, width := h.rest[size:], int(header>>1), int(h.width)
	h.packed, h.at, h.value = nil, 0, 0
	switch isPacked := header&1 != 0; {
	case isPacked && width == 0:
		h.left, h.rest = 8*count, body
	case isPacked && count*width <= len(body):
		h.left, h.packed, h.rest = 8*count, body[:count*width], body[count*width:]
	case isPacked: // some writers leave out the unused end of the last run
		h.left, h.packed, h.rest = 8*len(body)/width, body, nil
	default:
		size = (width + 7) / 8
		if size > len(body) {
			return errValuesEnd()
		}
		value := binary.LittleEndian.Uint64(body[:8]) & (1<<(8*size) - 1)
		if value>>h.width != 0 {
			return damaged("a run repeats %d, which does not fit its %d bits", value, h.width)
		}
		h.left, h.value, h.rest = count, int32(value), body[size:]
	}
	return nil
}

func (h *hybrid) consume(n int) { h.left, h.at = h.left-n, h.at+n }

// peek is the value that lies i places ahead in the current run.
func (h *hybrid) peek(i int) int32 {
	if h.packed == nil {
		return h.value
	}
	bit := uint(h.at+i) * h.width
	return int32(binary.LittleEndian.Uint64(h.packed[bit/8:bit/8+8]) >> (bit % 8) & (1<<(h.width&63) - 1))
}

func (h *hybrid) skip(n int) error { return h.pick(nil, stretch{n: n}) }

// pick consumes the values for s, and unpacks into out only those of its wanted rows.
func (h *hybrid) pick(out []int32, s stretch) error {
	for row, wanted := s.at, s.wanted; row < s.end(); {
		n, err := h.run(s.end() - row)
		if err != nil {
			return err
		}
		for ; len(wanted) > 0 && int(wanted[0]) < row+n; wanted = wanted[1:] {
			out[wanted[0]] = h.peek(int(wanted[0]) - row)
		}
		h.consume(n)
		row += n
	}
	return nil
}

func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		n, err := h.run(len(out))
		if err != nil {
			return err
		}
		if h.packed == nil {
			value, repeats := h.value, out[:n]
			for i := range repeats {
				repeats[i] = value
			}
		} else {
			h.unpack(out[:n])
		}
		h.consume(n)
		out = out[n:]
	}
	return nil
}

func (h *hybrid) unpack(out []int32) {
	head := min(-h.at&7, len(out)) // every eighth value starts on a byte
	for i := range head {
		out[i] = h.peek(i)
	}
	if head < len(out) {
		bitpack.Unpack(out[head:], h.packed[(h.at+head)/8*int(h.width):], h.width)
	}
}

// skipOnes consumes n values if they are all in one run of ones, and reports whether it did.
func (h *hybrid) skipOnes(n int) bool {
	if h.packed != nil || h.value != 1 || h.left < n {
		return false
	}
	h.consume(n)
	return true
}

// readBits writes n values of one bit to out, and returns how many are set.
func (h *hybrid) readBits(out columnar.Bitmap, n int) (int, error) {
	for at := 0; at < n; {
		step, err := h.run(n - at)
		switch {
		case err != nil:
			return 0, err
		case h.packed != nil:
			out.CopyBits(at, columnar.Reinterpret[uint64](h.packed[:len(h.packed)+7]), h.at, step)
		case h.value == 0:
			out.CopyBits(at, noBits[:], 0, step)
		default:
			out.CopyBits(at, nil, 0, step)
		}
		h.consume(step)
		at += step
	}
	return out.Count(n), nil
}

// batchBits has a bit for each row of a batch.
type batchBits [columnar.BatchRows / 64]uint64

var noBits batchBits

// countOnes consumes n values of one bit and returns how many are set.
func (h *hybrid) countOnes(n int) (int, error) {
	if h.skipOnes(n) {
		return n, nil
	}
	var bits batchBits
	total := 0
	for ; n > 0; n -= columnar.BatchRows {
		ones, err := h.readBits(bits[:], min(n, columnar.BatchRows))
		if err != nil {
			return 0, err
		}
		total += ones
	}
	return total, nil
}
