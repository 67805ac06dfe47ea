package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

func checkError(t *testing.T, err error, kind sqlerr.Kind, mentions ...string) {
	t.Helper()
	if e, ok := errors.AsType[*sqlerr.Error](err); !ok || e.Kind != kind {
		t.Fatalf("got error %v, want one of kind %v", err, kind)
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) && !strings.Contains(err.Error(), strings.ReplaceAll(mention, `\`, `\\`)) {
			t.Errorf("%q does not mention %q", err, mention)
		}
	}
}

func withFooter(data, footer []byte) []byte {
	return slices.Concat(data, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

func TestNotParquet(t *testing.T) {
	good := write(t, pq.String(), textSamples(10, func(int) string { return "x" }))
	for name, path := range map[string]string{
		"missing":      filepath.Join(t.TempDir(), "missing.parquet"),
		"directory":    t.TempDir(),
		"empty":        save(t, nil),
		"text":         save(t, []byte("a,b\n1,2\n3,4\n5,6\n")),
		"truncated":    save(t, good[:len(good)-1]),
		"huge footer":  save(t, []byte("PAR1....\xff\xff\xff\x7fPAR1")),
		"huge list":    save(t, withFooter([]byte(magic), []byte("\x29\xfc\xff\xff\xff\xff\x07\x00"))),
		"deep nesting": save(t, withFooter([]byte(magic), bytes.Repeat([]byte{0x1c}, 1<<20))),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Open(path)
			checkError(t, err, sqlerr.File, path)
		})
	}
}

func TestTruncatedWhileOpen(t *testing.T) {
	path := save(t, write(t, pq.String(), textSamples(10, func(int) string { return "x" })))
	f := open(t, path)
	if err := os.Truncate(path, 10); err != nil {
		t.Fatal(err)
	}
	_, err := readColumn(t, f, 0)
	checkError(t, err, sqlerr.File, path, `"v"`, "row group 0", "the file ends")
}

func TestValuesThatBreakTheirType(t *testing.T) {
	long := strings.Repeat("x", 0xA9) // its length would complete the character that the string before it starts
	for name, c := range map[string]struct {
		node    pq.Node
		values  []pq.Value
		kind    sqlerr.Kind
		mention string
	}{
		"text":     {pq.String(), []pq.Value{pq.ValueOf("a\xff")}, sqlerr.File, "UTF-8"},
		"cut text": {pq.String(), []pq.Value{pq.ValueOf("\xc3"), pq.ValueOf(long)}, sqlerr.File, "UTF-8"},
		"tinyint":  {pq.Int(8), []pq.Value{pq.Int32Value(128)}, sqlerr.File, "TINYINT"},
		"decimal":  {pq.Decimal(2, 10, pq.Int64Type), []pq.Value{pq.Int64Value(-1e10)}, sqlerr.File, "DECIMAL(10,2)"},
		"bytes":    {pq.Decimal(0, 38, pq.ByteArrayType), []pq.Value{pq.ValueOf(long)}, sqlerr.File, "DECIMAL(38,0)"},
		"time":     {pq.Time(pq.Microsecond), []pq.Value{pq.Int64Value(-1)}, sqlerr.File, "TIME"},
		"millis":   {pq.Timestamp(pq.Millisecond), []pq.Value{pq.Int64Value(math.MaxInt64 / 999)}, sqlerr.File, "TIMESTAMP"},
		"nanos":    {pq.Timestamp(pq.Nanosecond), []pq.Value{pq.Int64Value(1001)}, sqlerr.Unsupported, "nanoseconds"},
	} {
		t.Run(name, func(t *testing.T) {
			samples := make([]sample, len(c.values))
			for i, v := range c.values {
				samples[i].stored = v
			}
			for _, node := range []pq.Node{pq.Encoded(c.node, &pq.Plain), pq.Encoded(c.node, &pq.RLEDictionary)} {
				_, err := readColumn(t, open(t, save(t, write(t, node, samples))), 0)
				checkError(t, err, c.kind, `"v"`, c.mention)
			}
		})
	}
}

// pagesOf lists the headers of the pages in a valid file of one column, and where their bodies lie.
func pagesOf(t testing.TB, contents []byte) (headers []pageHeader, bodies []int64) {
	t.Helper()
	f := open(t, save(t, contents))
	pages := pageReader{file: f, mem: new(columnar.Lease), thrift: newThriftDecoder()}
	for split := range f.Splits() {
		if err := pages.start(f.chunk(split, &f.columns[0])); err != nil {
			t.Fatal(err)
		}
		for pages.next < pages.end {
			if err := pages.advance(); err != nil {
				t.Fatal(err)
			}
			headers, bodies = append(headers, pages.header), append(bodies, pages.body)
		}
	}
	return headers, bodies
}

// withoutChecksums lets damage reach the decoders. It gives each checksum's field another
// type of the same size, which a reader passes over.
func withoutChecksums(t testing.TB, contents []byte) []byte {
	t.Helper()
	const nextField = 1 << 4
	headers, _ := pagesOf(t, contents)
	for _, h := range headers {
		field := binary.AppendVarint([]byte{nextField | byte(thrift.I32)}, int64(h.Checksum.V))
		if at := bytes.Index(contents, field); h.Checksum.Valid && at >= 0 {
			contents[at] = nextField | byte(thrift.I64)
		}
	}
	return contents
}

func TestSkippedPagesAreNotRead(t *testing.T) {
	samples := textSamples(2000, func(i int) string { return strings.Repeat("x", i%20) })
	contents := write(t, pq.String(), samples, pq.PageBufferSize(1000), pq.Compression(&pq.Snappy))
	_, bodies := pagesOf(t, contents)
	for _, body := range bodies[1 : len(bodies)-1] {
		contents[body]++
	}
	f := open(t, save(t, contents))
	withReader(t, f, func(r columnar.Reader) {
		if v, err := r.Read(0, 0, 2000, []int32{1, 1999}); err != nil || v.Value(1999) != samples[1999].want {
			t.Errorf("the first and last page did not read, with error %v", err)
		}
	})
	_, err := readColumn(t, f, 0)
	checkError(t, err, sqlerr.File, "checksum")
}

func TestCodeOutsideDictionary(t *testing.T) {
	samples := textSamples(800, func(i int) string { return "abc"[i%3:] })
	contents := withoutChecksums(t, write(t, pq.Encoded(pq.String(), &pq.RLEDictionary), samples))
	_, bodies := pagesOf(t, contents)
	contents[bodies[1]+50] = 0xFF
	_, err := readColumn(t, open(t, save(t, contents)), 0)
	checkError(t, err, sqlerr.File, "outside the dictionary of 3")
}

func TestUntrustedBounds(t *testing.T) {
	one, two := []byte{1, 0, 0, 0}, []byte{2, 0, 0, 0}
	for name, c := range map[string]struct {
		node    pq.Node
		stats   format.Statistics
		bounded bool
	}{
		"old signed":   {pq.Int(32), format.Statistics{Min: one, Max: two}, true},
		"old unsigned": {pq.Uint(32), format.Statistics{Min: one, Max: two}, false},
		"old text":     {pq.String(), format.Statistics{Min: one, Max: two}, false},
		"new unsigned": {pq.Uint(32), format.Statistics{MinValue: one, MaxValue: two}, true},
		"reversed":     {pq.Int(32), format.Statistics{MinValue: two, MaxValue: one}, false},
		"short":        {pq.Int(32), format.Statistics{MinValue: one[:3], MaxValue: two}, false},
		"half":         {pq.String(), format.Statistics{MinValue: one}, false},
	} {
		contents := write(t, c.node, []sample{{stored: c.node.Type().Kind().Value(one)}})
		data := contents[:open(t, save(t, contents)).dataEnd]
		var meta format.FileMetaData
		if err := thrift.Unmarshal(new(thrift.CompactProtocol), contents[len(data):len(contents)-trailerSize], &meta); err != nil {
			t.Fatal(err)
		}
		meta.RowGroups[0].Columns[0].MetaData.Statistics = c.stats
		footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
		if err != nil {
			t.Fatal(err)
		}
		if s := open(t, save(t, withFooter(data, footer))).SplitStats(0, 0); s.Bounded != c.bounded {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}

// exercise uses all of a file that may be damaged. It may fail, but only in due form.
func exercise(t *testing.T, path string, contents []byte) {
	t.Helper()
	const maxRows = 3 * columnar.BatchRows // a few bytes can hold billions
	check := func(err error) bool {
		if e, ok := errors.AsType[*sqlerr.Error](err); ok && e.Kind == sqlerr.Unsupported {
			checkError(t, err, sqlerr.Unsupported, path)
		} else if err != nil {
			checkError(t, err, sqlerr.File, path)
		}
		return err == nil
	}
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if !check(err) {
		return
	}
	defer func() { check(f.Close()) }()
	rng := rand.New(rand.NewPCG(1, uint64(len(contents))))
	withReader(t, f, func(r columnar.Reader) {
		for column := range f.Fields() {
			f.Stats(column)
			for split := range f.Splits() {
				check(r.Seek(split))
				for from, rows := 0, min(f.SplitRows(split), maxRows); from < rows; from += rng.IntN(20) {
					n := min(1+rng.IntN(100), rows-from)
					v, err := r.Read(column, from, n, randomWanted(rng, n))
					if !check(err) {
						break
					}
					for row := range n {
						v.Value(row)
					}
					from += n
				}
			}
		}
	})
}

// smallFiles has each type in each of its encodings.
func smallFiles(t testing.TB, rng *rand.Rand) (files [][]byte) {
	t.Helper()
	for _, tt := range testTypes {
		for _, e := range tt.encodings() {
			contents, _ := randomFile(t, rng, tt, e, 150)
			files = append(files, withoutChecksums(t, contents))
		}
	}
	return files
}

func TestRandomDamage(t *testing.T) {
	rng, path := rand.New(rand.NewPCG(1, 2)), save(t, nil)
	for _, contents := range smallFiles(t, rng) {
		for range 40 {
			broken := slices.Clone(contents)
			for range 1 + rng.IntN(2) {
				broken[rng.IntN(min(len(broken), 32<<rng.IntN(10)))] ^= byte(1 + rng.IntN(255))
			}
			exercise(t, path, broken)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, contents := range smallFiles(f, rand.New(rand.NewPCG(3, 4))) {
		f.Add(contents)
	}
	path := save(f, nil)
	f.Fuzz(func(t *testing.T, contents []byte) { exercise(t, path, contents) })
}
