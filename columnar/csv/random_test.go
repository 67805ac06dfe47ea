package csv

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/columnartest"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

var randomTypes = []columnar.Type{
	columnar.TypeBigInt, columnar.TypeDouble, columnar.TypeVarchar, columnar.TypeDate, columnar.TypeBoolean,
	columnar.TypeTime, columnar.TypeTimestamp, columnar.TypeTimestampTZ,
}

func randomValue(r columnartest.Random, t columnar.Type) columnar.Value {
	switch t.Kind {
	case columnar.KindBigInt:
		return columnar.IntValue(t, int64(r.Uint64())>>r.IntN(64))
	case columnar.KindDouble:
		return columnar.DoubleValue(columnartest.Pick(r, r.NormFloat64()*math.Pow10(r.IntN(40)-20), float64(r.IntN(2e6)-1e6)/math.Pow10(r.IntN(6))))
	case columnar.KindBoolean:
		return columnar.BoolValue(r.IntN(2) == 0)
	case columnar.KindDate:
		return columnar.IntValue(t, r.Int64N(1e5)-5e4)
	case columnar.KindTime:
		return columnar.IntValue(t, r.Int64N(calendar.MicrosPerDay))
	case columnar.KindVarchar:
		text := ""
		for range r.IntN(6) {
			text += columnartest.Pick(r, "x", "é", `"`, ",", ";", "\n", "\r\n", "\r", " ", `\`, "a longer stretch")
		}
		return columnar.TextValue(text)
	}
	return columnar.IntValue(t, r.Int64N(4e15)-2e15)
}

// randomTable has no NULL in its first row, nor in the first column of its last.
func randomTable(r columnartest.Random, width, rows int) table {
	var tb table
	for i := range width {
		tb.fields = append(tb.fields, columnar.Field{Name: fmt.Sprint("c", i), Type: columnartest.Pick(r, randomTypes...)})
	}
	for n := range rows {
		var row []columnar.Value
		for i, f := range tb.fields {
			if row = append(row, randomValue(r, f.Type)); n > 0 && (i > 0 || n < rows-1) && r.IntN(5) == 0 {
				row[i] = columnar.NullValue(f.Type)
			}
		}
		tb.rows = append(tb.rows, row)
	}
	return tb
}

func (tb table) csv(r columnartest.Random) string {
	delimiter, end := columnartest.Pick(r, ",", ";", "\t", "|"), columnartest.Pick(r, "\n", "\r\n", "\r")
	var lines, cells []string
	for _, f := range tb.fields {
		cells = append(cells, f.Name)
	}
	lines = append(lines, strings.Join(cells, delimiter))
	for _, row := range tb.rows {
		for i, v := range row {
			if cells[i] = literal.Format(v); v.Null {
				cells[i] = ""
			} else if strings.TrimSpace(cells[i]) == "" || strings.ContainsAny(cells[i], "\",;\r\n") || r.IntN(10) == 0 {
				cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
			}
		}
		lines = append(lines, strings.Join(cells, delimiter))
	}
	return strings.Join(lines, end) + end
}

func TestRoundTrip(t *testing.T) {
	for seed := range 300 {
		r := columnartest.New(seed)
		want := randomTable(r, 1+r.IntN(6), 1+r.IntN(150))
		text := want.csv(r)
		if seed%10 == 0 {
			text = compress(t, columnartest.Pick(r, "gzip", "zstd"), text)
		}
		if got, err := load(write(t, text), 1+r.IntN(300)); err != nil || got.String() != want.String() {
			t.Fatalf("seed %d: %.500q gives %v and\n%.500v", seed, text, err, got)
		}
	}
}

func TestWantedRows(t *testing.T) {
	r := columnartest.New(1)
	want := randomTable(r, 20, 500)
	path := write(t, want.csv(r))
	layout, err := Survey(path, Options{}, twoWorkers)
	if err != nil {
		t.Fatal(err)
	}
	f, err := Open(path, layout)
	if err != nil {
		t.Fatal(err)
	}
	reader := f.Open(columnartest.Lease(t))
	wanted := slices.DeleteFunc(slices.Clone(columnar.Sequence(0, 400)), func(int32) bool { return r.IntN(3) > 0 })
	err = reader.Seek(0)
	for column := range want.fields {
		v, err := reader.Read(column, 100, 400, wanted)
		if err != nil {
			t.Fatal(err)
		}
		var values []columnar.Value
		for _, row := range wanted {
			values = append(values, want.rows[100+row][column])
		}
		columnartest.Check(t, v, wanted, values)
		if allocations := testing.AllocsPerRun(2, func() { _, _ = reader.Read(column, 100, 400, nil) }); allocations > 0 {
			t.Errorf("reading %s allocates %v times", v.Type, allocations)
		}
	}
	if err := errors.Join(err, f.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestPlainNumberAgreesWithStrconv(t *testing.T) {
	r, plain := columnartest.New(1), regexp.MustCompile(`^-?(0|[1-9]\d*|)(\.\d+)?$`)
	const alphabet = "00123456789123456789123456789.-/:\xff"
	for range 200_000 {
		text := make([]byte, 40)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		cell := string(text[:r.IntN(20)])
		want, err := strconv.ParseFloat(cell, 64)
		digits, places, ok := plainNumber(text, 0, int32(len(cell)), '.')
		isPlain := err == nil && plain.MatchString(cell)
		if ok && (!isPlain || float64(digits)/powersOfTen[places] != want) || !ok && isPlain && len(cell) < 16 && want != 0 {
			t.Fatalf("%q gives %d, %d, %v", cell, digits, places, ok)
		}
	}
}

// checkAnyText checks that text gives an error or a table, and the same table in splits of any size.
func checkAnyText(t *testing.T, path, text string, size int) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	whole, err := load(path, 4096)
	pieces, piecesErr := load(path, size)
	if _, own := errors.AsType[*sqlerr.Error](err); err != nil && (!own || errors.Is(err, errChanged) || strings.Contains(err.Error(), "option types")) {
		t.Fatalf("%q gives %v", text, err)
	}
	if (err == nil) != (piecesErr == nil) || err == nil && whole.String() != pieces.String() {
		t.Fatalf("%q gives %v\n%v\nbut in splits of %d: %v\n%v", text, err, whole, size, piecesErr, pieces)
	}
}

func TestDamagedText(t *testing.T) {
	path := write(t, "")
	scraps := []string{",", ";", ", ", "\t", "\n", "\r", "\r\n", `"`, `\`, " ", "a", "1", "0", "234", ".", "-", "NA", "1/2/2024", " 1:00", "e", "\xff", ",\n"}
	for seed := range 500 {
		r := columnartest.New(seed)
		text := columnartest.Pick(r, "", "a\n", "a;b\n1;", randomTable(r, 1+r.IntN(3), 3).csv(r))
		for range r.IntN(12) {
			at := columnartest.Pick(r, len(text), len(text), r.IntN(len(text)+1))
			text = text[:at] + columnartest.Pick(r, scraps...) + text[at:]
		}
		checkAnyText(t, path, text, 1+r.IntN(12))
	}
}

func FuzzRead(f *testing.F) {
	for seed := range 5 {
		r := columnartest.New(seed)
		f.Add(randomTable(r, 1+seed, 3).csv(r), uint8(seed))
	}
	f.Add("Title\n\na; b;\n1.234,5; \"1/2/2024 1:00 PM\";\n;;\n", uint8(3))
	path := write(f, "")
	f.Fuzz(func(t *testing.T, text string, size uint8) { checkAnyText(t, path, text, 1+int(size)) })
}

func BenchmarkSurvey(b *testing.B) {
	r := columnartest.New(1)
	var text strings.Builder
	for i := 0; text.Len() < 32<<20; i++ {
		fmt.Fprintf(&text, "%d,%d,%d.%02d,%s,a few words of text\n", i, r.IntN(1e4), r.IntN(1e5), r.IntN(100), literal.Format(randomValue(r, columnar.TypeDate)))
	}
	path := write(b, text.String())
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, err := Survey(path, Options{}, twoWorkers); err != nil {
			b.Fatal(err)
		}
	}
}
