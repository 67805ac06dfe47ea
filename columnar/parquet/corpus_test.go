package parquet

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// shared is the path of a file or folder that is kept beside the repository.
func shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the shared test files are absent: %v", err)
	}
	return path
}

func mustRead(t *testing.T, f *File, column int) []columnar.Value {
	t.Helper()
	values, err := readColumn(t, f, column)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func openCorpus(t *testing.T, name string) *File {
	t.Helper()
	return open(t, shared(t, "parquet-testing/"+name+".parquet"))
}

func TestCorpus(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(shared(t, "parquet-testing"), "*.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f, rng := open(t, path), rand.New(rand.NewPCG(1, 2))
			for column, field := range f.Fields() {
				values, err := readColumn(t, f, column)
				switch {
				case f.ColumnError(column) != nil:
					checkError(t, err, sqlerr.Unsupported, path, field.Name, "nested")
				case strings.Contains(path, "corrupt-checksum"):
					checkError(t, err, sqlerr.File, path, field.Name, "row group 0", "match its checksum")
				case err != nil:
					t.Fatal(err)
				default:
					checkStats(t, f, column, values)
					checkSkipping(t, rng, f, column, values)
				}
			}
		})
	}
}

func TestCorpusAgainstItsCSV(t *testing.T) {
	for _, name := range []string{"delta_binary_packed", "delta_byte_array", "delta_encoding_optional_column", "delta_encoding_required_column"} {
		text, err := os.ReadFile(shared(t, "parquet-testing/"+name+"_expect.csv"))
		if err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(string(text), "\n")
		records, err := csv.NewReader(strings.NewReader(body)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		f := openCorpus(t, name)
		for column := range f.Fields() {
			matches := slices.EqualFunc(mustRead(t, f, column), records, func(v columnar.Value, record []string) bool {
				if v.Type.IsInteger() && !v.Null {
					return v.Int.String() == record[column]
				}
				return v.Text == record[column]
			})
			if !matches {
				t.Errorf("column %d of %s differs", column, name)
			}
		}
	}
}

func TestCorpusTwins(t *testing.T) {
	check := func(f *File, i int, g *File, j int) {
		if !slices.EqualFunc(mustRead(t, f, i), mustRead(t, g, j), same) {
			t.Errorf("column %d of %s differs from column %d of %s", i, f.path, j, g.path)
		}
	}
	split := openCorpus(t, "byte_stream_split_extended.gzip")
	for column := 0; column < len(split.Fields()); column += 2 {
		check(split, column, split, column+1)
	}
	check(openCorpus(t, "hadoop_lz4_compressed_larger"), 0, openCorpus(t, "lz4_raw_compressed_larger"), 0)
	check(openCorpus(t, "hadoop_lz4_compressed"), 1, openCorpus(t, "non_hadoop_lz4_compressed"), 1)
	check(openCorpus(t, "byte_array_decimal"), 0, openCorpus(t, "int32_decimal"), 0)
}

func TestInt96BeyondNanoseconds(t *testing.T) {
	values := mustRead(t, openCorpus(t, "int96_from_spark"), 0)
	for row, want := range map[int]int{2: 9999, 5: 290000} {
		if got := time.UnixMicro(values[row].Int.Int64()).UTC(); got.Year() != want {
			t.Errorf("row %d is %v, want the year %d", row, got, want)
		}
	}
}

func TestBoundsAllowForNaN(t *testing.T) {
	f := open(t, shared(t, "awkward-files/nan_stats.parquet"))
	column := slices.IndexFunc(f.Fields(), func(field columnar.Field) bool { return field.Name == "v" })
	checkStats(t, f, column, mustRead(t, f, column))
	if s := f.SplitStats(0, column); !s.Bounded || !math.IsNaN(s.Max.Float) {
		t.Errorf("got %+v, want bounds up to NaN", s)
	}
	if s := openCorpus(t, "floating_orders_nan_count").SplitStats(0, 0); !s.Bounded || math.IsNaN(s.Max.Float) {
		t.Errorf("got %+v, want a number as the bound where the file counts no NaN", s)
	}
}
