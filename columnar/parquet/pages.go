package parquet

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
)

const (
	// padding is the spare capacity after the bytes of a page, so that decoders may move
	// whole words at its end.
	padding = 64
	// readAhead is how much more is read than was asked for: the next header, or several tiny pages.
	readAhead = 4 << 10
)

// buffer is reusable memory with padding.
type buffer []byte

// resize returns n bytes that hold anything.
func (b *buffer) resize(mem *columnar.Lease, n int) []byte {
	*b = columnar.Reuse(mem, *b, n+padding)[:n]
	return *b
}

// pageReader steps through the pages of a column chunk. What it returns is valid until its next call.
type pageReader struct {
	file     *File
	mem      *columnar.Lease
	thrift   thriftDecoder
	expander *expander

	meta  *chunkMeta
	codec codec
	next  int64 // the offset of the next header
	end   int64 // of the chunk

	header pageHeader
	body   int64 // the offset of the page that header describes

	window   buffer // bytes of the file
	windowAt int64
	expanded buffer
}

func (p *pageReader) start(chunk *columnChunk) error {
	switch {
	case chunk.Crypto.Value != nil:
		return unsupported("encryption")
	case chunk.OtherFile != "":
		return unsupported("data in another file, %q,", chunk.OtherFile)
	case !chunk.Meta.Valid:
		return damaged("the footer does not describe it")
	}
	p.meta = &chunk.Meta.V
	var known bool
	if p.codec, known = codecs[p.meta.Codec]; !known {
		return unsupported("compression codec %d (%s)", int32(p.meta.Codec), p.meta.Codec)
	}
	p.next = p.meta.start()
	if p.next < int64(len(magic)) || p.meta.StoredSize < 0 || p.meta.StoredSize > p.file.dataEnd-p.next {
		return damaged("its %d bytes at offset %d lie outside the file's data", p.meta.StoredSize, p.next)
	}
	p.end = p.next + p.meta.StoredSize
	return nil
}

// fetch returns the file's bytes from offset on: at least n, which must lie before the footer.
func (p *pageReader) fetch(offset, n int64) ([]byte, error) {
	if offset < p.windowAt || offset+n > p.windowAt+int64(len(p.window)) {
		p.windowAt = offset
		size := min(n+readAhead, p.file.dataEnd-offset)
		if err := p.file.readAt(p.window.resize(p.mem, int(size)), offset); err != nil {
			p.window = p.window[:0]
			return nil, err
		}
	}
	return p.window[offset-p.windowAt:], nil
}

// advance reads the next page's header. A page must start within its chunk but may end
// after it, because an early writer left the dictionary's header out of the chunk's size.
func (p *pageReader) advance() error {
	if p.next >= p.end {
		return damaged("its pages hold fewer rows than the row group")
	}
	size, err := p.readHeader()
	if err != nil {
		return err
	}
	h := &p.header
	p.body = p.next + int64(size)
	if h.Size < 0 || h.StoredSize < 0 || int64(h.StoredSize) > p.file.dataEnd-p.body {
		return damaged("the page at offset %d claims %d bytes, stored in %d", p.next, h.Size, h.StoredSize)
	}
	p.next = p.body + int64(h.StoredSize)
	return nil
}

// readHeader tries ever more bytes, because nothing says how long a header is.
func (p *pageReader) readHeader() (int, error) {
	available := min(p.end-p.next, maxBuffer)
	for n := int64(1); ; {
		b, err := p.fetch(p.next, n)
		if err != nil {
			return 0, err
		}
		p.header = pageHeader{}
		size, err := p.thrift.decode(b, &p.header)
		if err == nil {
			return size, nil
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) || int64(len(b)) >= available {
			return 0, damaged("the page header at offset %d is damaged: %w", p.next, err)
		}
		n = min(2*int64(len(b)), available)
	}
}

// contents reads and decompresses the current page. Only a version 2 page has levels apart.
func (p *pageReader) contents() (levels, data []byte, err error) {
	h := &p.header
	stored, err := p.fetch(p.body, int64(h.StoredSize))
	if err != nil {
		return nil, nil, err
	}
	stored = stored[:h.StoredSize]
	if h.Checksum.Valid && crc32.ChecksumIEEE(stored) != uint32(h.Checksum.V) {
		return nil, nil, damaged("the page at offset %d does not match its checksum", p.body)
	}
	size, compressed := int64(h.Size), p.codec.expand != nil
	if h.Type == format.DataPageV2 {
		v2 := &h.V2.V
		from := int64(v2.RepetitionLevelsByteLength)
		to := from + int64(v2.DefinitionLevelsByteLength)
		if from < 0 || to < from || to > min(size, int64(len(stored))) {
			return nil, nil, damaged("the levels of the page at offset %d lie outside it", p.body)
		}
		levels, stored, size = stored[from:to], stored[to:], size-to
		compressed = compressed && (!v2.IsCompressed.Valid || v2.IsCompressed.V)
	}
	if !compressed {
		return levels, stored, nil
	}
	data, err = p.decompress(stored, size)
	return levels, data, err
}

func (p *pageReader) decompress(stored []byte, size int64) ([]byte, error) {
	const harmless = 1 << 20 // below this, a writer's sloppy total for the chunk is forgiven
	if size > min(p.codec.maxRatio*int64(len(stored)), max(p.meta.Size, harmless), maxBuffer) {
		return nil, damaged("the page at offset %d claims %d bytes, stored in %d", p.body, size, len(stored))
	}
	out := p.expanded.resize(p.mem, int(size))
	if size == 0 {
		return out, nil
	}
	if err := p.codec.expand(p.expander, out, stored); err != nil {
		return nil, damaged("the %s page at offset %d does not decompress: %w", p.meta.Codec, p.body, err)
	}
	return out, nil
}
