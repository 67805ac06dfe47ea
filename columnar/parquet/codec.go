package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/volleysql/volley/columnar/parquet/snappy"
)

// codec is a way to decompress pages.
type codec struct {
	// maxRatio is the most bytes that one stored byte can stand for.
	maxRatio int64
	// expand fills out exactly. Both slices have padding.
	expand func(e *expander, out, stored []byte) error
}

var codecs = map[format.CompressionCodec]codec{
	format.Uncompressed: {},
	format.Snappy:       {22, (*expander).snappy},
	format.Gzip:         {1032, (*expander).gzip},
	format.Brotli:       {1 << 22, (*expander).brotli},
	format.Lz4:          {255, (*expander).hadoopLZ4},
	format.Zstd:         {1 << 16, (*expander).zstd},
	format.Lz4Raw:       {255, (*expander).lz4},
}

// expander holds the state of the streaming codecs, to use it again from page to page.
type expander struct {
	input        bytes.Reader
	gzipReader   *gzip.Reader
	brotliReader *brotli.Reader
}

func errWrongSize() error { return damaged("its size is not what its header claims") }

func checkSize(out []byte, got int, err error) error {
	if err == nil && got != len(out) {
		return errWrongSize()
	}
	return err
}

func (*expander) snappy(out, stored []byte) error { return snappy.Decode(out, stored) }

// sharedZstd starts no goroutines for whole buffers, so it needs no closing.
var sharedZstd = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func (*expander) zstd(out, stored []byte) error {
	decoder, err := sharedZstd()
	if err != nil {
		return err
	}
	got, err := decoder.DecodeAll(stored, out[:0])
	if len(got) > 0 && &got[0] != &out[0] {
		copy(out, got)
	}
	return checkSize(out, len(got), err)
}

func (*expander) lz4(out, stored []byte) error {
	size, err := lz4.UncompressBlock(stored, out)
	return checkSize(out, size, err)
}

// hadoopLZ4 reads blocks that each follow their two sizes. Some writers mean one bare
// block by the same codec number.
func (e *expander) hadoopLZ4(out, stored []byte) error {
	free, rest := out, stored
	for len(rest) >= 8 {
		size, storedSize := int64(binary.BigEndian.Uint32(rest)), int64(binary.BigEndian.Uint32(rest[4:]))
		rest = rest[8:]
		if size > int64(len(free)) || storedSize > int64(len(rest)) || e.lz4(free[:size], rest[:storedSize]) != nil {
			break
		}
		if free, rest = free[size:], rest[storedSize:]; len(free) == 0 && len(rest) == 0 {
			return nil
		}
	}
	return e.lz4(out, stored)
}

func (e *expander) gzip(out, stored []byte) error {
	if e.gzipReader == nil {
		e.gzipReader = new(gzip.Reader)
	}
	e.input.Reset(stored)
	if err := e.gzipReader.Reset(&e.input); err != nil {
		return err
	}
	return drain(out, e.gzipReader)
}

func (e *expander) brotli(out, stored []byte) error {
	if e.brotliReader == nil {
		e.brotliReader = new(brotli.Reader)
	}
	e.input.Reset(stored)
	err := e.brotliReader.Reset(&e.input)
	if err == nil {
		err = drain(out, e.brotliReader)
	}
	if err != nil {
		e.brotliReader = nil // it may still hold some of this page's input
	}
	return err
}

// drain fills out and then reads on to the stream's end, where its own checksum is verified.
func drain(out []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, out); err != nil {
		return err
	}
	_, err := io.ReadFull(stream, out[len(out):len(out)+1])
	switch {
	case err == nil:
		return errWrongSize()
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}
