package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/volleysql/volley/columnar"
)

// sample is a value as it is written and as it should be read.
type sample struct {
	stored pq.Value
	want   columnar.Value
}

// testType is a Parquet type, the type that it is read as, and a maker of its values.
type testType struct {
	name string
	node pq.Node
	typ  columnar.Type
	draw func(*rand.Rand) sample
}

func int32s(lo, hi, scale int64) func(*rand.Rand) sample {
	return func(rng *rand.Rand) sample {
		x := lo + rng.Int64N(hi-lo+1)
		return sample{pq.Int32Value(int32(x)), columnar.Value{Int: columnar.Wide(x * scale)}}
	}
}

// signed is a number of at most the given bits, often far fewer.
func signed(rng *rand.Rand, bits int) int64 { return int64(rng.Uint64()) >> (63 - rng.IntN(bits)) }

func int64s(bits int, storedScale, scale int64) func(*rand.Rand) sample {
	return func(rng *rand.Rand) sample {
		x := signed(rng, bits)
		return sample{pq.Int64Value(x * storedScale), columnar.Value{Int: columnar.Wide(x * scale)}}
	}
}

func floats(single bool) func(*rand.Rand) sample {
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)}
	return func(rng *rand.Rand) sample {
		x := rng.NormFloat64()
		if rng.IntN(100) == 0 {
			x = special[rng.IntN(len(special))]
		}
		if single {
			return sample{pq.FloatValue(float32(x)), columnar.Value{Float: float64(float32(x))}}
		}
		return sample{pq.DoubleValue(x), columnar.Value{Float: x}}
	}
}

// decimals are stored in width bytes, or in as few as they need if width is zero.
func decimals(bits, width int) func(*rand.Rand) sample {
	return func(rng *rand.Rand) sample {
		x := columnar.Mul64(signed(rng, min(bits, 63)), 1+rng.Int64N(1<<max(bits-63, 0)))
		size := width
		if width == 0 {
			size = x.Big().BitLen()/8 + 1
		}
		b := new(big.Int).Mod(x.Big(), new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size))
		if width == 0 {
			return sample{pq.ByteArrayValue(b), columnar.Value{Int: x}}
		}
		return sample{pq.FixedLenByteArrayValue(b), columnar.Value{Int: x}}
	}
}

func randomBytes(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}

func drawText(rng *rand.Rand) sample {
	letters := []rune("aab é世")
	text := make([]rune, rng.IntN(1<<rng.IntN(8)))
	for i := range text {
		text[i] = letters[rng.IntN(len(letters))]
	}
	return sample{pq.ByteArrayValue([]byte(string(text))), columnar.Value{Text: string(text)}}
}

var testTypes = []testType{
	{"bigint", pq.Int(64), columnar.TypeBigInt, int64s(64, 1, 1)},
	{"text", pq.String(), columnar.TypeVarchar, drawText},
	{"boolean", pq.Leaf(pq.BooleanType), columnar.TypeBoolean, func(rng *rand.Rand) sample {
		b := rng.IntN(3) == 0
		return sample{pq.BooleanValue(b), columnar.BoolValue(b)}
	}},
	{"int8", pq.Int(8), columnar.TypeTinyInt, int32s(math.MinInt8, math.MaxInt8, 1)},
	{"int16", pq.Int(16), columnar.TypeSmallInt, int32s(math.MinInt16, math.MaxInt16, 1)},
	{"int32", pq.Int(32), columnar.TypeInteger, int32s(math.MinInt32, math.MaxInt32, 1)},
	{"uint8", pq.Uint(8), columnar.TypeSmallInt, int32s(0, math.MaxUint8, 1)},
	{"uint16", pq.Uint(16), columnar.TypeInteger, int32s(0, math.MaxUint16, 1)},
	{"uint32", pq.Uint(32), columnar.TypeBigInt, int32s(0, math.MaxUint32, 1)},
	{"uint64", pq.Uint(64), columnar.TypeHugeInt, func(rng *rand.Rand) sample {
		x := rng.Uint64()
		return sample{pq.Int64Value(int64(x)), columnar.Value{Int: columnar.Int128{Lo: x}}}
	}},
	{"float", pq.Leaf(pq.FloatType), columnar.TypeFloat, floats(true)},
	{"double", pq.Leaf(pq.DoubleType), columnar.TypeDouble, floats(false)},
	{"decimal32", pq.Decimal(2, 9, pq.Int32Type), columnar.Decimal(9, 2), int32s(-999_999_999, 999_999_999, 1)},
	{"decimal64", pq.Decimal(4, 18, pq.Int64Type), columnar.Decimal(18, 4), int64s(59, 1, 1)},
	{"decimal5", pq.Decimal(0, 11, pq.FixedLenByteArrayType(5)), columnar.Decimal(11, 0), decimals(36, 5)},
	{"decimal11", pq.Decimal(3, 25, pq.FixedLenByteArrayType(11)), columnar.Decimal(25, 3), decimals(82, 11)},
	{"decimal16", pq.Decimal(9, 38, pq.FixedLenByteArrayType(16)), columnar.Decimal(38, 9), decimals(125, 16)},
	{"decimalN", pq.Decimal(1, 38, pq.ByteArrayType), columnar.Decimal(38, 1), decimals(125, 0)},
	{"date", pq.Date(), columnar.TypeDate, int32s(-100_000, 100_000, 1)},
	{"timeMillis", pq.Time(pq.Millisecond), columnar.TypeTime, int32s(0, 86_400_000, 1000)},
	{"millis", pq.TimestampAdjusted(pq.Millisecond, false), columnar.TypeTimestamp, int64s(53, 1, 1000)},
	{"micros", pq.TimestampAdjusted(pq.Microsecond, true), columnar.TypeTimestampTZ, int64s(63, 1, 1)},
	{"nanos", pq.TimestampAdjusted(pq.Nanosecond, false), columnar.TypeTimestamp, int64s(53, 1000, 1)},
	{"int96", pq.Leaf(pq.Int96Type), columnar.TypeTimestamp, func(rng *rand.Rand) sample {
		day, nanos := rng.Int64N(6_000_000), rng.Int64N(1000*columnar.MicrosPerDay)
		stored := deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(day)}
		return sample{pq.Int96Value(stored), columnar.Value{Int: columnar.Wide((day-2_440_588)*columnar.MicrosPerDay + nanos/1000)}}
	}},
	{"blob", pq.Leaf(pq.ByteArrayType), columnar.TypeBlob, func(rng *rand.Rand) sample {
		b := randomBytes(rng, rng.IntN(30))
		return sample{pq.ByteArrayValue(b), columnar.Value{Text: string(b)}}
	}},
	{"fixed", pq.Leaf(pq.FixedLenByteArrayType(13)), columnar.TypeBlob, func(rng *rand.Rand) sample {
		b := randomBytes(rng, 13)
		return sample{pq.FixedLenByteArrayValue(b), columnar.Value{Text: string(b)}}
	}},
	{"uuid", pq.UUID(), columnar.TypeUUID, func(rng *rand.Rand) sample {
		hi, lo := rng.Uint64(), rng.Uint64()
		b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, hi), lo)
		return sample{pq.FixedLenByteArrayValue(b), columnar.Value{Int: columnar.Int128{Lo: lo, Hi: int64(hi - 1<<63)}}}
	}},
	{"interval", pq.IntervalNode(), columnar.TypeInterval, func(rng *rand.Rand) sample {
		months, days, millis := rng.Int32(), rng.Int32(), rng.Uint32()
		b, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(months), uint32(days), millis})
		want := columnar.Interval{Months: months, Days: days, Micros: 1000 * int64(millis)}
		return sample{pq.FixedLenByteArrayValue(b), columnar.Value{Interval: want}}
	}},
}

func (tt testType) encodings() []encoding.Encoding {
	return append([]encoding.Encoding{&pq.Plain, &pq.RLEDictionary}, map[pq.Kind][]encoding.Encoding{
		pq.Boolean:           {&pq.RLE},
		pq.Int32:             {&pq.DeltaBinaryPacked, &pq.ByteStreamSplit},
		pq.Int64:             {&pq.DeltaBinaryPacked, &pq.ByteStreamSplit},
		pq.Float:             {&pq.ByteStreamSplit},
		pq.Double:            {&pq.ByteStreamSplit},
		pq.ByteArray:         {&pq.DeltaLengthByteArray, &pq.DeltaByteArray},
		pq.FixedLenByteArray: {&pq.DeltaByteArray, &pq.ByteStreamSplit},
	}[tt.node.Type().Kind()]...)
}

var testCodecs = []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Brotli, &pq.Zstd, &pq.Lz4Raw}

// write returns a file of one column named v. A null stored value is a NULL.
func write(t testing.TB, node pq.Node, samples []sample, options ...pq.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	w := pq.NewWriter(&file, append(options, pq.NewSchema("test", pq.Group{"v": node}))...)
	for _, s := range samples {
		defined := columnar.Count(node.Optional() && !s.stored.IsNull())
		if _, err := w.WriteRows([]pq.Row{{s.stored.Level(0, defined, 0)}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// randomFile chooses values, NULLs, a codec and the sizes of pages and row groups.
func randomFile(t testing.TB, rng *rand.Rand, tt testType, e encoding.Encoding, rows int) ([]byte, []sample) {
	t.Helper()
	distinct := make([]sample, 1+rng.IntN(1<<rng.IntN(14)))
	for i := range distinct {
		distinct[i] = tt.draw(rng)
	}
	node, nullShare := pq.Encoded(tt.node, e), 0.0
	if rng.IntN(4) > 0 {
		node, nullShare = pq.Optional(node), []float64{0, 0, 0.002, 0.3, 0.3, 0.99, 1}[rng.IntN(7)]
	}
	samples := make([]sample, 0, rows)
	for len(samples) < rows {
		s := distinct[rng.IntN(len(distinct))]
		if rng.Float64() < nullShare {
			s = sample{want: columnar.Value{Null: true}}
		}
		s.want.Type = tt.typ
		for range min(1+columnar.Count(rng.IntN(200) == 0)*rng.IntN(300), rows-len(samples)) {
			samples = append(samples, s)
		}
	}
	codec, pageSize := testCodecs[rng.IntN(len(testCodecs))], 64<<rng.IntN(13)
	if codec == &pq.Gzip || codec == &pq.Brotli || codec == &pq.Lz4Raw {
		pageSize += 4096 // their writers are slow to start a page
	}
	return write(t, node, samples,
		pq.Compression(codec),
		pq.PageBufferSize(pageSize),
		pq.DataPageVersion(1+rng.IntN(2)),
		pq.DataPageStatistics(rng.IntN(2) == 0),
		pq.DictionaryMaxBytes(int64(rng.IntN(2)*rng.IntN(8000))),
		pq.MaxRowsPerRowGroup(int64(rows/4+1+rng.IntN(rows))),
	), samples
}

func save(t testing.TB, contents []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.parquet")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, path string) *File {
	t.Helper()
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	return f
}
