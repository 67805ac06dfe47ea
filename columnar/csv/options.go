package csv

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Options says what the user knows of a file. The zero value detects everything. Options compare with ==.
type Options struct {
	header                      optional[bool]
	skip                        optional[int]
	delimiter, quote, escape    optional[byte]
	comment, decimal, thousands optional[byte]
	null                        string
	dateFormat, timestampFormat string
	encoding, compression       string
	types                       string
	allText                     bool
}

type optional[T comparable] struct {
	value T
	given bool
}

func (o optional[T]) or(otherwise T) T {
	if o.given {
		return o.value
	}
	return otherwise
}

// choices is the value if it was given, and otherwise those to try.
func (o optional[T]) choices(otherwise ...T) []T {
	if o.given {
		return []T{o.value}
	}
	return otherwise
}

var optionNames = []string{
	"all_varchar", "comment", "compression", "dateformat", "decimal_separator", "delim", "encoding", "escape",
	"header", "nullstr", "quote", "sep", "skip", "thousands", "timestampformat", "types",
}

// Set sets the option of read_csv with the given name.
func (o *Options) Set(name string, value columnar.Value) error {
	name, text := strings.ToLower(name), literal.Format(value)
	if value.Null {
		return invalid("the CSV option %s cannot be NULL", name)
	}
	var (
		ok    bool
		takes string
		err   error
	)
	switch name {
	case "header":
		o.header.value, ok = literal.ParseBool(text)
		o.header.given, takes = true, "true or false"
	case "all_varchar":
		o.allText, ok = literal.ParseBool(text)
		takes = "true or false"
	case "skip":
		lines, err := strconv.Atoi(text)
		o.skip, ok, takes = optional[int]{lines, true}, err == nil && lines >= 0, "a number of lines"
	case "delim", "sep", "delimiter", "separator":
		return setCharacter(&o.delimiter, name, strings.ReplaceAll(text, `\t`, "\t"))
	case "quote":
		return setCharacter(&o.quote, name, text)
	case "escape":
		return setCharacter(&o.escape, name, text)
	case "comment":
		return setCharacter(&o.comment, name, text)
	case "decimal_separator":
		ok, takes = (text == "." || text == ",") && setCharacter(&o.decimal, name, text) == nil, "'.' or ','"
	case "thousands":
		ok, takes = strings.Trim(text, ".,' _") == "" && setCharacter(&o.thousands, name, text) == nil, "a point, comma, apostrophe, space or underscore"
	case "nullstr", "null":
		o.null, ok = text, true
	case "dateformat", "date_format":
		_, err = literal.NewLayout(text)
		o.dateFormat, ok = text, true
	case "timestampformat", "timestamp_format":
		_, err = literal.NewLayout(text)
		o.timestampFormat, ok = text, true
	case "encoding":
		o.encoding, ok = encodingName(text)
		takes = "the name of an encoding, such as 'utf-16', 'latin-1' or 'shift_jis'"
	case "compression":
		o.compression = strings.ToLower(text)
		ok, takes = slices.Contains([]string{"auto", "none", "gzip", "zstd"}, o.compression), "'auto', 'none', 'gzip' or 'zstd'"
	case "types", "dtypes", "column_types":
		_, err = parseTypes(text)
		o.types, ok = text, true
	default:
		return sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "the CSV option %q is not supported%s", name, sqlerr.Suggest(name, optionNames))
	}
	if !ok {
		return invalid("the CSV option %s takes %s, not %q", name, takes, text)
	}
	return err
}

// setCharacter takes the empty text as none, which is zero.
func setCharacter(option *optional[byte], name, text string) error {
	if len(text) > 1 || strings.ContainsAny(text, "\r\n") {
		return invalid("the CSV option %s takes one ASCII character other than a line break, not %q", name, text)
	}
	*option = optional[byte]{(text + "\x00")[0], true}
	return nil
}

func encodingName(text string) (string, bool) {
	encoding, err := htmlindex.Get(strings.Replace(strings.ToLower(text), "latin-", "latin", 1))
	if err != nil {
		return "", false
	}
	name, err := htmlindex.Name(encoding)
	return name, err == nil
}

// check refuses options that contradict each other.
func (o *Options) check() error {
	quote := o.quote.or('"')
	switch {
	case o.delimiter.value != 0 && (o.delimiter.value == quote || o.delimiter.value == o.escape.value):
		return invalid("the option delim must differ from quote and escape")
	case o.comment.value != 0 && (o.comment.value == quote || o.comment == o.delimiter):
		return invalid("the option comment must differ from delim and quote")
	case o.decimal.given && o.decimal == o.thousands:
		return invalid("the options decimal_separator and thousands must differ")
	}
	return nil
}

var declaration = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s",]+))\s+(\w[\w ]*?)\s*(?:\(\s*(\d{1,3})\s*(?:,\s*(\d{1,3})\s*)?\))?\s*(?:,|$)`)

// parseTypes reads a list such as `zip VARCHAR, "unit price" DECIMAL(9,2)`.
func parseTypes(text string) ([]columnar.Field, error) {
	var fields []columnar.Field
	for text != "" {
		parts := declaration.FindStringSubmatch(text)
		if parts == nil {
			return nil, invalid("the CSV option types takes a list such as 'zip VARCHAR, n BIGINT', not %q", text)
		}
		var modifiers []int
		for _, digits := range parts[4:] {
			if n, err := strconv.Atoi(digits); err == nil {
				modifiers = append(modifiers, n)
			}
		}
		typ, err := function.ParseType(strings.ToLower(parts[3]), modifiers)
		if err != nil {
			return nil, err
		}
		if typ.Kind == columnar.KindBlob || typ.Kind == columnar.KindInterval || typ.Kind == columnar.KindUUID {
			return nil, sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "the type %s is not supported in the CSV option types; read VARCHAR and cast it", typ)
		}
		fields = append(fields, columnar.Field{Name: strings.ReplaceAll(parts[1], `""`, `"`) + parts[2], Type: typ})
		text = text[len(parts[0]):]
	}
	return fields, nil
}
