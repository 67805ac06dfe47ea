package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/csv"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/parquet"
	"github.com/volleysql/volley/internal/sqlerr"
)

// file is one open file. All but its readers must go on working once it is closed.
type file interface {
	columnar.Source
	Close() error
}

// opening opens one file, as often as it is called.
type opening func() (file, error)

// format is a kind of file. One without prepare is only known well enough to be refused by name.
type format struct {
	name       string
	extensions []string
	functions  []string
	// text says that values are stored as their spelling, and that the whole file may be compressed.
	text bool
	// set takes an option of the format's own. It is nil if there are none.
	set func(r *Request, name string, value columnar.Value) error
	// prepare does the work that need not be repeated each time the file is opened.
	prepare func(at stamp, r Request, surveys *Surveys, workers hashtable.Workers) (opening, error)
}

var formats = []*format{
	{name: "Parquet", extensions: []string{".parquet"}, functions: []string{"read_parquet", "parquet_scan"}, prepare: prepareParquet},
	{
		name: "CSV", extensions: []string{".csv", ".tsv"}, functions: []string{"read_csv", "read_csv_auto"}, text: true,
		set: setCSV, prepare: prepareCSV,
	},
	{name: "JSON", extensions: []string{".json", ".jsonl", ".ndjson"}, functions: []string{"read_json", "read_json_auto", "read_ndjson"}, text: true},
	{name: "Arrow", extensions: []string{".arrow", ".arrows", ".feather"}, functions: []string{"read_arrow"}},
}

func prepareParquet(at stamp, _ Request, _ *Surveys, _ hashtable.Workers) (opening, error) {
	return func() (file, error) { return parquet.Open(at.path) }, nil
}

func setCSV(r *Request, name string, value columnar.Value) error {
	if strings.HasSuffix(name, "types") { // or one of its aliases
		r.csvTypes = value.Text
	}
	return r.csv.Set(name, value)
}

func prepareCSV(at stamp, r Request, surveys *Surveys, workers hashtable.Workers) (opening, error) {
	if r.textColumns != nil {
		types := r.csvTypes
		for _, name := range r.textColumns {
			types = strings.TrimRight(types, ", ") + `, "` + strings.ReplaceAll(name, `"`, `""`) + `" VARCHAR`
		}
		if err := r.csv.Set("types", columnar.TextValue(strings.TrimPrefix(types, ","))); err != nil {
			return nil, err
		}
	}
	layout, err := surveys.layout(at, r.csv, workers)
	return func() (file, error) { return csv.Open(at.path, layout) }, err
}

func findFormat(test func(*format) bool) *format {
	if at := slices.IndexFunc(formats, test); at >= 0 {
		return formats[at]
	}
	return nil
}

// formatOf goes by a path's extension. It is nil if that says nothing.
func formatOf(path string) *format {
	path = strings.ToLower(path)
	extension := filepath.Ext(path)
	compressed := extension == ".gz" || extension == ".zst"
	if compressed {
		extension = filepath.Ext(strings.TrimSuffix(path, extension))
	}
	return findFormat(func(f *format) bool { return slices.Contains(f.extensions, extension) && (f.text || !compressed) })
}

// HasExtension reports whether a name ends as the files of some format do.
func HasExtension(name string) bool { return formatOf(name) != nil }

// Functions lists the table functions that read files.
func Functions() (names []string) {
	for _, f := range formats {
		names = append(names, f.functions...)
	}
	return names
}

// commonFormat is the format of files for which the query names none.
func commonFormat(paths []stamp) (*format, error) {
	var common *format
	for _, at := range paths {
		f := formatOf(at.path)
		if f == nil && beginsAsParquet(at.path) {
			f = formats[0]
		}
		switch {
		case f == nil:
			return nil, errorf(sqlerr.File, "cannot tell the format of %q from its name; use read_csv or read_parquet, or a pattern that leaves it out", at.path)
		case common != nil && f != common:
			return nil, errorf(sqlerr.File, "%q is %s but %q is %s; use a pattern that picks one format", paths[0].path, common.name, at.path, f.name)
		}
		common = f
	}
	return common, common.refusal()
}

// beginsAsParquet recognises the files that some writers leave without an extension.
func beginsAsParquet(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // it was only read
	var magic [4]byte
	_, err = f.ReadAt(magic[:], 0)
	return err == nil && string(magic[:]) == "PAR1"
}

func (f *format) refusal() error {
	if f.prepare == nil {
		return errorf(sqlerr.Unsupported, "reading %s files is not supported", f.name)
	}
	return nil
}
