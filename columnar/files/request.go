package files

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/csv"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Request says which files to read, and how. With only Paths set, it goes by their extensions.
type Request struct {
	Paths []string // of files or folders, or patterns
	options
	textColumns []string // of a text file, to be read as they are spelled
}

// options compare with ==.
type options struct {
	format        *format
	csv           csv.Options
	csvTypes      string // the option types, which textColumns add to
	filename      string // the name of the column that holds the path, if one is wanted
	ignoreFolders bool   // that are named key=value
}

// RequestOf starts the request of one of the [Functions].
func RequestOf(function string) (Request, error) {
	f := findFormat(func(f *format) bool { return slices.Contains(f.functions, function) })
	return Request{options: options{format: f}}, f.refusal()
}

// Equal reports whether two requests are written alike.
func (r Request) Equal(other Request) bool {
	return r.options == other.options && slices.Equal(r.Paths, other.Paths)
}

// IsPlain reports whether the request has one path and no options.
func (r Request) IsPlain() bool { return len(r.Paths) == 1 && r.options == options{format: r.format} }

// Set sets an option, whose name is in lower case, of a request from [RequestOf].
func (r *Request) Set(name string, value columnar.Value) error {
	switch name {
	case "filename":
		if value.Type == columnar.TypeVarchar && value.Text != "" {
			r.filename = value.Text
			return nil
		}
		on, err := truth(name, value)
		if on {
			r.filename = name
		}
		return err
	case "hive_partitioning":
		on, err := truth(name, value)
		r.ignoreFolders = !on
		return err
	case "union_by_name":
		on, err := truth(name, value)
		if err == nil && !on {
			return errorf(sqlerr.Unsupported, "union_by_name = false is not supported: columns are always matched by name")
		}
		return err
	}
	if r.format.set == nil {
		return errorf(sqlerr.Unsupported, "the option %s of %s is not supported", name, r.format.functions[0])
	}
	return r.format.set(r, name, value)
}

func truth(option string, value columnar.Value) (bool, error) {
	on := value.Int == columnar.Wide(1)
	if value.Null || value.Type != columnar.TypeBoolean && !value.Type.IsInteger() || !on && value.Int != columnar.Wide(0) {
		return false, errorf(sqlerr.Invalid, "the option %s takes true or false", option)
	}
	return on, nil
}
