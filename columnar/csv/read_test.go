package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

func workers(count int, poll func() error) hashtable.Workers {
	return hashtable.Workers{Count: count, Run: func(parts int, work func(hashtable.Worker) error) error {
		var group errgroup.Group
		for part := range parts {
			group.Go(func() error { return work(hashtable.Worker{Part: part, Mem: lastingPool.Lease(), Poll: poll}) })
		}
		return group.Wait()
	}}
}

var twoWorkers = workers(2, func() error { return nil })

func write(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// table is all that a file holds.
type table struct {
	fields []columnar.Field
	rows   [][]columnar.Value
}

// String has a line such as "a BIGINT|b VARCHAR", and a line like it for each row.
func (tb table) String() string {
	var lines, cells []string
	for _, f := range tb.fields {
		cells = append(cells, f.Name+" "+f.Type.String())
	}
	lines = append(lines, strings.Join(cells, "|"))
	for _, row := range tb.rows {
		for i, v := range row {
			if cells[i] = literal.Format(v); v.Null {
				cells[i] = "∅"
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

// load reads a file in splits of the given size, with options such as "header=false".
func load(path string, size int, options ...string) (table, error) {
	var o Options
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if err := o.Set(name, columnar.TextValue(value)); err != nil {
			return table{}, err
		}
	}
	layout, err := surveyInSplits(path, &o, twoWorkers, size)
	if err != nil {
		return table{}, err
	}
	f, err := Open(path, layout)
	if err != nil {
		return table{}, err
	}
	tb, err := readAll(f)
	return tb, errors.Join(err, f.Close())
}

// readAll also holds every value to the statistics.
func readAll(f *File) (table, error) {
	tb, r := table{fields: f.Fields()}, f.Open(lastingPool.Lease())
	defer r.Close()
	for split := range f.Splits() {
		if err := r.Seek(split); err != nil {
			return tb, err
		}
		for from := 0; from < f.SplitRows(split); from += columnar.BatchRows {
			rows := make([][]columnar.Value, min(columnar.BatchRows, f.SplitRows(split)-from))
			for column := range tb.fields {
				v, err := r.Read(column, from, len(rows), nil)
				if err != nil {
					return tb, err
				}
				s := f.SplitStats(split, column)
				for i := range rows {
					x := v.Value(i)
					if x.Null && s.NoNulls || !x.Null && s.Bounded && (x.Compare(s.Min) < 0 || x.Compare(s.Max) > 0) {
						return tb, fmt.Errorf("%v is outside %+v", x, s)
					}
					rows[i] = append(rows[i], x)
				}
			}
			tb.rows = append(tb.rows, rows...)
		}
	}
	return tb, nil
}

// expect reads text whole and in tiny splits. A want that starts with "error: " is a part of the message.
func expect(t *testing.T, text, want string, options ...string) {
	t.Helper()
	path := write(t, text)
	for _, size := range []int{0, 1, 19} {
		tb, err := load(path, size, options...)
		if part, fails := strings.CutPrefix(want, "error: "); fails {
			if _, own := errors.AsType[*sqlerr.Error](err); !own || !strings.Contains(err.Error(), part) {
				t.Errorf("%.200q in splits of %d: got %v and\n%.300v\nwant %s", text, size, err, tb, want)
				return
			}
		} else if err != nil || tb.String() != want {
			t.Errorf("%.200q in splits of %d: got %v and\n%.300v\nwant\n%.300s", text, size, err, tb, want)
			return
		}
	}
}

func compress(t testing.TB, codec, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if codec == "zstd" {
		w, _ = zstd.NewWriter(&out) // only options can fail
	}
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return out.String()
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text) // it can encode anything
	return encoded
}

func TestVariantsGiveTheCleanResult(t *testing.T) {
	const (
		header = "id,name,kg,day\n"
		rows   = "1,Zoë,1234.5,2024-01-31\n2,Bo b,-0.25,2023-12-05\n"
		clean  = header + rows
		want   = "id BIGINT|name VARCHAR|kg DOUBLE|day DATE\n1|Zoë|1234.5|2024-01-31\n2|Bo b|-0.25|2023-12-05"
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	dated := func(a, b string) string { return with("2024-01-31", a, "2023-12-05", b) }
	for _, text := range []string{
		clean, with(",", ";"), with(",", "\t"), with(",", "|"),
		with("\n", "\r\n"), with("\n", "\r"), with("day\n", "day\r", "31\n", "31\r\n"), strings.TrimSpace(clean),
		byteOrderMark + clean, utf16(unicode.LittleEndian, unicode.UseBOM, clean), utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"sep=:\r\n" + with(",", ":"), byteOrderMark + "\"sep=;\"\n" + with(",", ";"),
		"\n \n" + with("\n", "\n\n   \r\n"), clean + ",,,\n,,,\r\n,,,", clean + ",\n",
		with("\n", ",\n"), with("day\n", "day,\n"), header + strings.ReplaceAll(rows, "\n", ",\n"), with("\n", ",\n") + ",,,,\n",
		with("id,name,", " id , name ,"), with(",", ", "), with("Zoë", `"Zoë"`, ",", ", "),
		`"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`),
		"Weights\n" + clean, "Weights; all of them\n\n" + clean, "Weights,,,\n,,,\n" + clean, "Export\nBy,Jo\nOn,2024-02-01\n\n" + clean,
		"Who,,What,\n" + clean, strings.Replace(with(",", ", "), ", Zoë", `,"Zoë"`, 1),
		"Weights, net\n" + with(",", ";"),
		with(",", ";", ".", ","), with("1234.5", `"1,234.5"`), with(",", ";", "1234.5", "1.234,5", ".", ","),
		with(",", ";", "1234.5", "1\u00a0234,5", ".", ","), with("1234.5", "1'234.5"), with("1234.5", " 1.2345e3 ", "-0.25", "\u22120.25"),
		dated("31/01/2024", "05/12/2023"), dated("1/31/2024", "12/5/2023"), dated("31.01.2024", "5.12.2023"), dated("2024/01/31", "2023/12/5"),
		dated("31 Jan 2024", "05-DEC-2023"), dated(`"January 31, 2024"`, "Dec 5 2023"),
		compress(t, "gzip", clean), compress(t, "zstd", clean), compress(t, "gzip", header) + compress(t, "gzip", rows),
		compress(t, "gzip", utf16(unicode.LittleEndian, unicode.UseBOM, clean)),
	} {
		expect(t, text, want)
	}
	expect(t, with("ë", "\xeb"), want, "encoding=latin-1")
	expect(t, utf16(unicode.LittleEndian, unicode.IgnoreBOM, clean), want, "encoding=utf-16")
	expect(t, "a,b,c,d\n\"\n"+clean, want, "skip=2")
	expect(t, "# it is 5,\"6\n"+with("31\n", "31\n#a,b,c,d\n"), want, "comment=#")
	expect(t, with("Zoë", "'Zoë'", ",", "~"), want, "quote='", "delim=~")
	expect(t, dated("240131", "231205"), want, "dateformat=%y%m%d")
}

func TestTypes(t *testing.T) {
	// Each has a column's cells, then its type and values, then options.
	for _, c := range [][]string{
		{"1|-20|+3| 4 |\"5\"|9223372036854775807", "BIGINT|1|-20|3|4|5|9223372036854775807"},
		{"1|NA|n/a|NULL||\"\"", "BIGINT|1|∅|∅|∅|∅|∅"},
		{"x|NA||\"\"| y ", "VARCHAR|x|NA|∅|| y "},
		{"NA|NULL", "VARCHAR|NA|NULL"},
		{"1|9223372036854775808", "HUGEINT|1|9223372036854775808"},
		{"1|" + strings.Repeat("9", 40), "VARCHAR|1|" + strings.Repeat("9", 40)},
		{"0.5|9007199254740993", "VARCHAR|0.5|9007199254740993"},
		{"9007199254740993|0.5", "VARCHAR|9007199254740993|0.5"},
		{"1|.5|-0.0|1e3|NaN|-inf|1.234", "DOUBLE|1.0|0.5|-0.0|1000.0|nan|-inf|1.234"},
		{"1|1e999", "VARCHAR|1|1e999"},
		{"1|007", "VARCHAR|1|007"},
		{"1|-07", "VARCHAR|1|-07"},
		{"+4915112345678", "VARCHAR|+4915112345678"},
		{"192.168.100.200", "VARCHAR|192.168.100.200"},
		{"555 123 456", "VARCHAR|555 123 456"},
		{"1.234|2.500", "DOUBLE|1.234|2.5"},
		{"1.234|2.500.000", "BIGINT|1234|2500000"},
		{"1,234|2,500,000", "BIGINT|1234|2500000"},
		{"1,234|2,5", "DOUBLE|1.234|2.5"},
		{"1,5|2.5", "VARCHAR|1,5|2.5"},
		{"1|1,234", `error: line 3, column "v": "1,234" could have decimals or thousands; set decimal_separator`},
		{"1,234", "DOUBLE|1.234", "decimal_separator=,"},
		{"1,234", "BIGINT|1234", "thousands=,"},
		{"true|FALSE|", "BOOLEAN|true|false|∅"},
		{"1|true", "VARCHAR|1|true"},
		{"9:05|11:59:01.25 PM", "TIME|09:05:00|23:59:01.25"},
		{"2024-02-29|2024-03-01T10:00:05.5", "TIMESTAMP|2024-02-29 00:00:00|2024-03-01 10:00:05.5"},
		{"2024-03-01 10:00Z|2024-03-01 10:00:00-05:30", "TIMESTAMP WITH TIME ZONE|2024-03-01 10:00:00+00|2024-03-01 15:30:00+00"},
		{"2024-03-01 10:00Z|2024-03-01", "VARCHAR|2024-03-01 10:00Z|2024-03-01"},
		{"2024-03-01 10:00:00.123456789", "VARCHAR|2024-03-01 10:00:00.123456789"},
		{"2024-02-28|2023-02-29", "VARCHAR|2024-02-28|2023-02-29"},
		{"1/31/2024 1:00 AM|2/1/2024 12:00 AM", "TIMESTAMP|2024-01-31 01:00:00|2024-02-01 00:00:00"},
		{"01/01/2024|01/02/2024", `error: line 3, column "v": "01/02/2024" could have the day or the month first; set dateformat = '%d/%m/%Y' or '%m/%d/%Y'`},
		{"1.2.2024 10:00", "error: timestampformat = '%d.%m.%Y %H:%M' or"},
		{"01/02/2024", "DATE|2024-01-02", "dateformat=%m/%d/%Y"},
		{"01/02/2024|13/02/2024", "VARCHAR|01/02/2024|13/02/2024", "dateformat=%m/%d/%Y"},
		{"1.2.2024 10:00", "TIMESTAMP|2024-02-01 10:00:00", "timestampformat=%d.%m.%Y %H:%M"},
		{"13/01/2024|01/13/2024", "VARCHAR|13/01/2024|01/13/2024"},
		{"1|-999|2", "BIGINT|1|∅|2", "nullstr=-999"},
		{"007|2.0", "INTEGER|7|2", "types=V int"},
		{"1,5|2", "DECIMAL(4,2)|1.50|2.00", `types="v" DECIMAL(4, 2), k BIGINT`},
		{"1|2.6", `error: line 3, column "v": "2.6" is not a BIGINT`, "types=v BIGINT"},
		{"1|x", `error: line 3, column "v": "x" is not a DOUBLE`, "types=v DOUBLE"},
		{"300", "error: is not a TINYINT", "types=v TINYINT"},
		{"1", `error: no column "w"`, "types=w BIGINT"},
	} {
		want := c[1]
		if !strings.HasPrefix(want, "error: ") {
			want = "k BIGINT|v " + strings.ReplaceAll(want, "|", "\n1|")
		}
		expect(t, "k;v\n1;"+strings.ReplaceAll(c[0], "|", "\n1;")+"\n", want, c[2:]...)
	}
	expect(t, "a;b\n1,5;1.234\n", `error: column "b": "1.234" could have decimals or thousands`)
}

func TestShapes(t *testing.T) {
	// Each has a file, what it holds, and options.
	for _, c := range [][]string{
		{"1,a\n2,b\n", "column0 BIGINT|column1 VARCHAR\n1|a\n2|b"},
		{"1,5;2,5;\n3,5;4,5;\n", "column0 DOUBLE|column1 DOUBLE\n1.5|2.5\n3.5|4.5"},
		{"a,\nb,2\n", "column0 VARCHAR|column1 BIGINT\na|∅\nb|2"},
		{"a,b\nc,d\n", "column0 VARCHAR|column1 VARCHAR\na|b\nc|d", "header=false"},
		{"a,2024\nc,5\n", "a VARCHAR|2024 BIGINT\nc|5", "header=true"},
		{"a,b", "a VARCHAR|b VARCHAR"},
		{",a,A,a\n1,2,3,4\n", "column0 BIGINT|a BIGINT|A_1 BIGINT|a_2 BIGINT\n1|2|3|4"},
		{"a,b\n,\n1,x\n,\n2,\n", "a BIGINT|b VARCHAR\n∅|∅\n1|x\n∅|∅\n2|∅"},
		{"a,b\n1,x\n,\n,\n\n", "a BIGINT|b VARCHAR\n1|x\n∅|∅\n∅|∅"},
		{"a\r\n\r\n1\r\n\r\n", "a BIGINT\n∅\n1\n∅"},
		{"a\nx|y\nz|w\n", "a VARCHAR\nx|y\nz|w"},
		{"a,b\n1, x\n2,y \n", "a BIGINT|b VARCHAR\n1| x\n2|y "},
		{"a,b\n1,5\" nail\n2,\"x\"\"\r\n,\"\n", "a BIGINT|b VARCHAR\n1|5\" nail\n2|x\"\r\n,"},
		{`a,b` + "\n" + `1,"x\"y\\"`, "a BIGINT|b VARCHAR\n" + `1|x"y\`},
		{"a\tb\n1\t\"x\" y\n", "a BIGINT|b VARCHAR\n1|\"x\" y", "quote="},
		{"Staff\n\nname;town\nJo;Ely\n", "name VARCHAR|town VARCHAR\nJo|Ely"},
		{"a,b\n1,2.0\n", "a VARCHAR|b BIGINT\n1|2", "all_varchar=true", "types=b BIGINT"},
		{"# Staff\nname,town\nJo,Ely\n", "name VARCHAR|town VARCHAR\nJo|Ely"},
		{"", "error: it is empty"},
		{"a,b\r\n1,\"x\ny\"\r\n2\r\n3,z\r\n", "error: line 4: the number of fields is 1 where the first row has 2"},
		{"a,b\n1,2\n3,4,\n", "error: line 3: the number of fields is 3"},
		{"a,b\n1,2\nx,y,z\n1,2,3\n", "error: line 3: the number of fields is 3"},
		{"a;b;c\n1;2\n3;4\n", "error: line 2: the number of fields is 2"},
		{"a,b\n" + strings.Repeat("1,2,\n", 200) + "1,2,3\n", "error: line 202: the number of fields is 3"},
		{"a,b\n1,x\n2,\"y\n3,z\n", "error: line 3: a quote opens and never closes"},
		{"a,b\n1,\"x\"y\n", "error: line 2: text follows the closing quote"},
		{"a,b\n1,x\n2,caf\xe9\n", `error: line 3, column "b": the text is not valid UTF-8; name the file's encoding`},
		{"\xe9,b\n1,x\n", "error: line 1: the text is not valid UTF-8"},
		{utf16(unicode.LittleEndian, unicode.IgnoreBOM, "a,b\n1,2\n"), "error: encoding = 'utf-16'"},
		{utf16(unicode.LittleEndian, unicode.UseBOM, "a,b\n1,x") + "y", "error: not valid utf-16le"},
		{"a\n", `error: "delimm" is not supported; did you mean "delim"?`, "delimm=,"},
		{"a\n", "error: takes one ASCII character", "delim=::"},
		{"a\n", "error: the name of an encoding", "encoding=morse"},
		{"a\n", "error: must differ", `delim="`},
	} {
		expect(t, c[0], c[1], c[2:]...)
	}
}

func TestAwkwardFiles(t *testing.T) {
	for name, want := range map[string]string{
		"codes":        "depot VARCHAR|score BIGINT\n0042|8\n42|70\n0420|600",
		"long_ids":     "parcel HUGEINT|kg BIGINT\n70000000000000000001|1\n70000000000000000002|2",
		"stray_pipe":   "colour VARCHAR\nteal\nochre\nred|blue",
		"short_header": `error: f.csv", line 2:`,
	} {
		text, err := os.ReadFile("../../tests/testdata/awkward/" + name + ".csv")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, string(text), want)
	}
	expect(t, "part,qty\n"+strings.Repeat("bolt,4\n", 25000)+"wire,2.6\n", "part VARCHAR|qty DOUBLE\n"+strings.Repeat("bolt|4.0\n", 25000)+"wire|2.6")
	var text, want strings.Builder
	for n := 1; n <= 3000; n++ {
		fmt.Fprintf(&text, "%d,\"top\n0,fake row\nend\"\n", n)
		fmt.Fprintf(&want, "\n%d|top\n0,fake row\nend", n)
	}
	expect(t, "n,memo\n"+text.String(), "n BIGINT|memo VARCHAR"+want.String())
}

func TestLongRows(t *testing.T) {
	long := strings.Repeat("x", 3*splitBytes)
	if tb, err := load(write(t, "a,b\n1,"+long+"\n"), 0); err != nil || tb.rows[0][1].Text != long {
		t.Errorf("a long field is misread: %v", err)
	}
	_, err := load(write(t, "a,b\n1,\""+strings.Repeat("a long line of text\n", maxLine/20+1)), 0)
	if own, ok := errors.AsType[*sqlerr.Error](err); !ok || own.Kind != sqlerr.Limit || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a row past the limit gives %v", err)
	}
}

func TestTruncatedArchives(t *testing.T) {
	for _, codec := range []string{"gzip", "zstd"} {
		whole := compress(t, codec, "a,b\n"+strings.Repeat("1,2\n3,4\n", 20000))
		for size := 4; size < len(whole); size += 1 + size/8 {
			if _, err := load(write(t, whole[:size]), 0); err == nil || !strings.Contains(err.Error(), codec) {
				t.Errorf("%d of %d bytes of %s give %v", size, len(whole), codec, err)
			}
		}
	}
}

func TestChangedFile(t *testing.T) {
	for _, changed := range []string{"a,b\n1,3\n", "a,b\n"} {
		path := write(t, "a,b\n1,2\n")
		layout, err := Survey(path, Options{}, twoWorkers)
		if err != nil {
			t.Fatal(err)
		}
		f, err := Open(path, layout)
		if err := errors.Join(err, os.WriteFile(path, []byte(changed), 0o600)); err != nil {
			t.Fatal(err)
		}
		if _, err := readAll(f); !errors.Is(errors.Join(err, f.Close()), errChanged) {
			t.Errorf("a change to %q gives %v", changed, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	stop := errors.New("stop")
	if _, err := Survey(write(t, "a\n1\n"), Options{}, workers(2, func() error { return stop })); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}
