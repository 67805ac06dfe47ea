package parquet

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// maxThriftDepth is several times as deep as Parquet's structures nest.
const maxThriftDepth = 32

// thriftDecoder decodes one structure after another without allocating for itself.
type thriftDecoder struct {
	input   thrift.BytesReader
	decoder *thrift.Decoder
}

func newThriftDecoder() thriftDecoder {
	input := new(thrift.CompactProtocol).NewReaderFromBytes(nil)
	return thriftDecoder{input, thrift.NewDecoder(input)}
}

// decode fills the structure that out points to, which then borrows from b, and returns
// its encoded size. The error is io.ErrUnexpectedEOF if b ends first.
func (d thriftDecoder) decode(b []byte, out any) (int, error) {
	// The library allocates any list and follows any nesting that its input claims, so the
	// input is first shown to hold them.
	w := thriftWalker{rest: b}
	if w.value(thrift.STRUCT, 0); w.err != nil {
		return 0, w.err
	}
	size := len(b) - len(w.rest)
	d.input.ResetBytes(b[:size])
	return size, d.decoder.Decode(out)
}

// thriftWalker steps over values of the compact protocol. After an error it reads zeros.
type thriftWalker struct {
	rest []byte
	err  error
}

func (w *thriftWalker) fail(err error) {
	if w.rest = nil; w.err == nil {
		w.err = err
	}
}

func (w *thriftWalker) skip(n uint64) {
	if n > uint64(len(w.rest)) {
		w.fail(io.ErrUnexpectedEOF)
		return
	}
	w.rest = w.rest[n:]
}

func (w *thriftWalker) nibbles() (high, low byte) {
	if len(w.rest) > 0 {
		high, low = w.rest[0]>>4, w.rest[0]&15
	}
	w.skip(1)
	return high, low
}

func (w *thriftWalker) varint() uint64 {
	x, n := binary.Uvarint(w.rest)
	if n <= 0 {
		w.fail(io.ErrUnexpectedEOF)
		return 0
	}
	w.rest = w.rest[n:]
	return x
}

func (w *thriftWalker) value(t thrift.Type, depth int) {
	if depth > maxThriftDepth {
		w.fail(damaged("structures nest too deeply"))
		return
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		w.skip(1)
	case thrift.I16, thrift.I32, thrift.I64:
		w.varint()
	case thrift.DOUBLE:
		w.skip(8)
	case thrift.BINARY:
		w.skip(w.varint())
	case thrift.LIST, thrift.SET:
		w.list(depth + 1)
	case thrift.STRUCT:
		w.fields(depth + 1)
	default:
		w.fail(damaged("a field has type %d, which Parquet does not use", t))
	}
}

func (w *thriftWalker) list(depth int) {
	const sizeFollows = 15
	short, element := w.nibbles()
	size := uint64(short)
	if short == sizeFollows {
		size = w.varint()
	}
	for ; size > 0 && w.err == nil; size-- {
		w.value(thrift.Type(element), depth)
	}
}

func (w *thriftWalker) fields(depth int) {
	for {
		idDelta, low := w.nibbles()
		t := thrift.Type(low)
		if idDelta == 0 {
			if t == thrift.STOP {
				return
			}
			w.varint()
		}
		if t != thrift.TRUE && t != thrift.FALSE { // a boolean field's type is its value
			w.value(t, depth)
		}
	}
}
