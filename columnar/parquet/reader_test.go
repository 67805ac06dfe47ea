package parquet

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/volleysql/volley/columnar"
)

var pool columnar.Pool

// withReader lends a reader, and checks that nothing stays in the pool after it.
func withReader(t testing.TB, f *File, use func(columnar.Reader)) {
	t.Helper()
	mem := pool.Lease()
	r := f.Open(mem)
	defer func() {
		r.Close()
		if mem.Release(); pool.InUse() != 0 {
			t.Errorf("%d bytes are still in use", pool.InUse())
		}
	}()
	use(r)
}

// scan reads all of a column in whole batches.
func scan(f *File, r columnar.Reader, column int, visit func(*columnar.Vector)) error {
	for split := range f.Splits() {
		if err := r.Seek(split); err != nil {
			return err
		}
		for from, rows := 0, f.SplitRows(split); from < rows; from += columnar.BatchRows {
			v, err := r.Read(column, from, min(columnar.BatchRows, rows-from), nil)
			if err != nil {
				return err
			}
			visit(v)
		}
	}
	return nil
}

func readColumn(t testing.TB, f *File, column int) (values []columnar.Value, err error) {
	t.Helper()
	withReader(t, f, func(r columnar.Reader) {
		err = scan(f, r, column, func(v *columnar.Vector) {
			for i := range v.Len {
				values = append(values, v.Value(i))
			}
		})
	})
	return values, err
}

// same tells -0.0 from 0.0, but not one NaN from another.
func same(a, b columnar.Value) bool {
	floatsMatch := math.Float64bits(a.Float) == math.Float64bits(b.Float) || math.IsNaN(a.Float) && math.IsNaN(b.Float)
	a.Float, b.Float = 0, 0
	return floatsMatch && a == b
}

func randomWanted(rng *rand.Rand, n int) []int32 {
	share := []float64{-1, -1, 0, 0.003, 0.05, 0.2, 0.45, 0.9}[rng.IntN(8)]
	if share < 0 {
		return nil
	}
	wanted := []int32{}
	for row := range n {
		if rng.Float64() < share {
			wanted = append(wanted, int32(row))
		}
	}
	return wanted
}

// checkSkipping reads a column with random skips, batch sizes and wanted rows.
func checkSkipping(t *testing.T, rng *rand.Rand, f *File, column int, want []columnar.Value) {
	t.Helper()
	withReader(t, f, func(r columnar.Reader) {
		for split := range f.Splits() {
			if err := r.Seek(split); err != nil {
				t.Fatal(err)
			}
			rows := f.SplitRows(split)
			skip := func() int { return rng.IntN(2) * rng.IntN(1<<rng.IntN(13)) }
			for from := skip(); from < rows; from += skip() {
				n := min(1+rng.IntN(columnar.BatchRows)>>rng.IntN(4), rows-from)
				wanted := randomWanted(rng, n)
				v, err := r.Read(column, from, n, wanted)
				if err != nil {
					t.Fatal(err)
				}
				checkVector(t, v, want[from:from+n], wanted)
				from += n
			}
			want = want[rows:]
		}
	})
}

func checkVector(t *testing.T, v *columnar.Vector, want []columnar.Value, wanted []int32) {
	t.Helper()
	if v.Len != len(want) || len(v.Data) != v.Form.Size(v.Len) {
		t.Fatalf("got %d rows in %d bytes, want %d rows", v.Len, len(v.Data), len(want))
	}
	if wanted == nil {
		wanted = columnar.Sequence(0, v.Len)
	}
	for _, row := range wanted {
		got := v.Value(int(row))
		if !same(got, want[row]) {
			t.Fatalf("row %d of the batch is %+v, want %+v", row, got, want[row])
		}
		if x := got.Int.Int64(); v.Range.Known && v.Dict == nil && !got.Null && !columnar.Between(x, x).Within(v.Range) {
			t.Fatalf("%d is outside the range %+v", x, v.Range)
		}
	}
	if v.Dict != nil {
		for _, code := range columnar.Values[int32](v) {
			if code < 0 || int64(code) > v.Range.Max || int(code) >= len(v.Dict.Entries) {
				t.Fatalf("code %d is outside the dictionary or the range %+v", code, v.Range)
			}
		}
	}
}

// checkStats checks that pruning by the statistics would lose none of a column's values.
func checkStats(t *testing.T, f *File, column int, values []columnar.Value) {
	t.Helper()
	check := func(s columnar.Stats, values []columnar.Value) {
		for _, v := range values {
			outside := !v.Null && s.Bounded && (v.Compare(s.Min) < 0 || v.Compare(s.Max) > 0)
			if outside || v.Null && s.NoNulls || !v.Null && s.AllNulls {
				t.Fatalf("%+v contradicts %+v", v, s)
			}
		}
	}
	check(f.Stats(column), values)
	for split := range f.Splits() {
		check(f.SplitStats(split, column), values[:f.SplitRows(split)])
		values = values[f.SplitRows(split):]
	}
}

func checkFile(t *testing.T, rng *rand.Rand, contents []byte, samples []sample) {
	t.Helper()
	f := open(t, save(t, contents))
	got, err := readColumn(t, f, 0)
	if err != nil || len(got) != len(samples) {
		t.Fatalf("got %d rows and error %v, want %d rows", len(got), err, len(samples))
	}
	for i, s := range samples {
		if !same(got[i], s.want) {
			t.Fatalf("row %d is %+v, want %+v", i, got[i], s.want)
		}
	}
	checkStats(t, f, 0, got)
	for range 3 {
		checkSkipping(t, rng, f, 0, got)
	}
}

func TestRoundTrip(t *testing.T) {
	for i, tt := range testTypes {
		for j, e := range tt.encodings() {
			t.Run(tt.name+"/"+e.String(), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(uint64(i), uint64(j)))
				trials := 4
				if i < 2 { // the paths for fixed widths and for strings get more
					trials = 25
				}
				for range trials {
					contents, samples := randomFile(t, rng, tt, e, 1+rng.IntN(6000))
					checkFile(t, rng, contents, samples)
				}
			})
		}
	}
}

func textSamples(n int, text func(i int) string) []sample {
	samples := make([]sample, n)
	for i := range samples {
		samples[i] = sample{pq.ByteArrayValue([]byte(text(i))), columnar.TextValue(text(i))}
	}
	return samples
}

func TestLargeDictionaryAndHeaders(t *testing.T) {
	samples := textSamples(300, func(i int) string { return strings.Repeat(strconv.Itoa(i%250+100), 7000) })
	contents := write(t, pq.Encoded(pq.String(), &pq.RLEDictionary), samples, pq.DataPageStatistics(true), pq.Compression(&pq.Snappy))
	checkFile(t, rand.New(rand.NewPCG(1, 1)), contents, samples)
}

func TestCodesShareOneDictionary(t *testing.T) {
	samples := textSamples(9000, func(i int) string { return strconv.Itoa(i % 7) })
	f := open(t, save(t, write(t, pq.Optional(pq.Encoded(pq.String(), &pq.RLEDictionary)), samples, pq.PageBufferSize(3000))))
	seen := map[*columnar.Dictionary]bool{}
	withReader(t, f, func(r columnar.Reader) {
		err := scan(f, r, 0, func(v *columnar.Vector) {
			if seen[v.Dict] = true; v.Dict == nil || v.Valid != nil || v.Range != columnar.Between(0, 6) {
				t.Fatalf("got dictionary %v, validity %v and range %+v", v.Dict, v.Valid, v.Range)
			}
		})
		if err != nil || len(seen) != 1 {
			t.Fatalf("got %d dictionaries and error %v", len(seen), err)
		}
	})
	if s := f.Stats(0); !s.Bounded || s.Min.Text != "0" || s.Max.Text != "6" || !s.NoNulls || s.Distinct != 7 {
		t.Errorf("got statistics %+v", s)
	}
}

// regularFile has one row group of values that repeat often enough to compress.
func regularFile(t testing.TB, node pq.Node, rows int) *File {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	samples := make([]sample, rows)
	for i := range samples {
		x := rng.Int64N(10_000)
		if samples[i].stored = pq.Int64Value(x); node.Type().Kind() == pq.ByteArray {
			samples[i].stored = pq.ByteArrayValue([]byte("a string with the number " + strconv.FormatInt(x, 10)))
		}
	}
	return open(t, save(t, write(t, pq.Optional(node), samples, pq.Compression(&pq.Snappy), pq.PageBufferSize(1<<20))))
}

var commonNodes = map[string]pq.Node{
	"plain integers": pq.Encoded(pq.Int(64), &pq.Plain),
	"coded integers": pq.Encoded(pq.Int(64), &pq.RLEDictionary),
	"plain strings":  pq.Encoded(pq.String(), &pq.Plain),
	"coded strings":  pq.Encoded(pq.String(), &pq.RLEDictionary),
}

func TestBatchesDoNotAllocate(t *testing.T) {
	const batches = 20
	for name, node := range commonNodes {
		withReader(t, regularFile(t, node, (batches+1)*columnar.BatchRows), func(r columnar.Reader) {
			from := 0
			allocations := testing.AllocsPerRun(batches, func() {
				if _, err := r.Read(0, from, columnar.BatchRows, nil); err != nil {
					t.Fatal(err)
				}
				from += columnar.BatchRows
			})
			if allocations > 0 {
				t.Errorf("%s: %v allocations a batch", name, allocations)
			}
		})
	}
}

func BenchmarkScan(b *testing.B) {
	const rows = 1 << 18
	for name, node := range commonNodes {
		f := regularFile(b, node, rows)
		b.Run(name, func(b *testing.B) {
			withReader(b, f, func(r columnar.Reader) {
				for b.Loop() {
					if err := scan(f, r, 0, func(*columnar.Vector) {}); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
