package csv

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
)

const (
	maxZstdWindow = 128 << 20
	maxIdle       = 64 // streams kept for later reads
)

// coding is how a file's bytes become UTF-8 text. With the zero value they are that already.
type coding struct{ compression, encoding string }

// content is the text of an open file. It is safe for concurrent use.
type content struct {
	handle *os.File
	info   fs.FileInfo
	coding coding
	mu     sync.Mutex
	idle   []*stream
}

// stream decodes a file from its start. A zstd decoder without goroutines needs no closing.
type stream struct {
	io.Reader
	offset int64
}

func openContent(path string) (*content, error) {
	// Opening a pipe would wait for its writer, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return &content{handle: handle, info: info}, nil
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// detectCoding goes by the options, a compressor's magic number and a byte-order mark.
func (c *content) detectCoding(o *Options) error {
	var start [4]byte
	if _, err := c.readAt(start[:], 0); err != nil {
		return err
	}
	var found coding
	switch {
	case o.compression == "none":
	case o.compression == "gzip" || o.compression == "zstd":
		found.compression = o.compression
	case bytes.HasPrefix(start[:], []byte("\x1f\x8b")):
		found.compression = "gzip"
	case string(start[:]) == "\x28\xb5\x2f\xfd" || start[0]>>4 == 5 && string(start[1:]) == "\x2a\x4d\x18":
		found.compression = "zstd"
	}
	c.coding = found
	if _, err := c.readAt(start[:], 0); err != nil {
		return err
	}
	switch {
	case string(start[:2]) == "\xff\xfe":
		found.encoding = "utf-16le"
	case string(start[:2]) == "\xfe\xff":
		found.encoding = "utf-16be"
	case string(start[:3]) != byteOrderMark && o.encoding != "utf-8":
		found.encoding = o.encoding
	}
	c.coding, c.idle = found, nil
	return nil
}

// readAt fills b with the text at an offset, or with less at the end of the text.
func (c *content) readAt(b []byte, offset int64) (n int, err error) {
	if c.coding == (coding{}) {
		n, err = c.handle.ReadAt(b, offset)
	} else if n, err = c.decodeAt(b, offset); err != nil && !errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("its %s data is damaged or cut short: %w", cmp.Or(c.coding.compression, c.coding.encoding), err)
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

func (c *content) decodeAt(b []byte, offset int64) (n int, err error) {
	s := c.takeStream(offset)
	if s == nil {
		if s, err = c.newStream(); err != nil {
			return 0, err
		}
	}
	_, err = io.CopyN(io.Discard, s, offset-s.offset)
	// io.ReadFull would report the end of the text as it reports a truncated archive.
	for n < len(b) && err == nil {
		var got int
		got, err = s.Read(b[n:])
		n += got
	}
	if s.offset = offset + int64(n); err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.idle = append(c.idle[max(0, len(c.idle)-maxIdle):], s)
	}
	return n, err
}

// takeStream takes the idle stream that is nearest before offset, if there is one. Tasks move
// forward through a file, so each thread decodes it about once.
func (c *content) takeStream(offset int64) *stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	var nearest *stream
	for _, s := range c.idle {
		if s.offset <= offset && (nearest == nil || s.offset > nearest.offset) {
			nearest = s
		}
	}
	c.idle = slices.DeleteFunc(c.idle, func(s *stream) bool { return s == nearest })
	return nearest
}

func (c *content) newStream() (*stream, error) {
	var r io.Reader = bufio.NewReaderSize(io.NewSectionReader(c.handle, 0, c.info.Size()), 64<<10)
	var err error
	switch c.coding.compression {
	case "gzip":
		r, err = gzip.NewReader(r)
	case "zstd":
		r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	if err != nil || c.coding.encoding == "" {
		return &stream{Reader: r}, err
	}
	encoding, err := htmlindex.Get(c.coding.encoding)
	if err != nil {
		return nil, err
	}
	return &stream{Reader: encoding.NewDecoder().Reader(r)}, nil
}
