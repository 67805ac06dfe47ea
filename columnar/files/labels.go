package files

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// nullFolder is the value in the name of a folder that holds the rows whose key is NULL.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

var nullText = columnar.NullValue(columnar.TypeVarchar)

// addLabels adds the columns that have one value for each file: its path, and then the keys
// of its key=value folders in alphabetical order.
func (s *Set) addLabels(r Request) error {
	if r.filename != "" {
		if s.find(r.filename) != absent {
			return errorf(sqlerr.Invalid, "the files have a column %q already; give the path another name, as in filename = 'source'", r.filename)
		}
		paths := make([]columnar.Value, len(s.members))
		for i := range s.members {
			paths[i] = columnar.TextValue(s.members[i].path)
		}
		s.addLabel(s.addColumn(r.filename), paths)
	}
	if r.ignoreFolders {
		return nil
	}
	keys := s.folderKeys()
	for _, lower := range slices.Sorted(maps.Keys(keys)) {
		key, c := keys[lower], s.find(lower)
		if c == absent {
			c = s.addColumn(key.name)
		} else if s.columns[c].label != absent {
			return errorf(sqlerr.Invalid, "the folders give a column %q already; give the path another name, as in filename = 'source'", key.name)
		}
		if s.fields[c].Type != columnar.TypeVarchar {
			key.values = typed(key.values)
		}
		s.addLabel(c, key.values)
	}
	return nil
}

func (s *Set) find(name string) int {
	return slices.IndexFunc(s.fields, func(f columnar.Field) bool { return strings.EqualFold(f.Name, name) })
}

// addLabel gives column c a value for each member. A file that stores the column keeps its own values.
func (s *Set) addLabel(c int, values []columnar.Value) {
	s.columns[c].label = len(s.members[0].labels)
	for i, v := range values {
		if m := &s.members[i]; m.position(c) == absent && (!v.Null || s.fields[c].Type == columnar.TypeNull) {
			s.admit(c, v.Type, m.path)
		}
	}
	for i, v := range values {
		m, field := &s.members[i], s.fields[c]
		label, fits := columnar.NullValue(field.Type), true
		switch {
		case v.Null, m.position(c) != absent, s.columns[c].err != nil:
		case field.Type == columnar.TypeVarchar && v.Type != field.Type:
			label = columnar.TextValue(literal.Format(v))
		default:
			label, fits = widenValue(v, field.Type)
		}
		if !fits {
			s.refuse(c, s.errInexact(c, m, v))
		} else if !utf8.ValidString(label.Text) {
			s.refuse(c, errorf(sqlerr.File, "column %q cannot be read from the path %q, which is not UTF-8", field.Name, m.path))
		}
		m.labels = append(m.labels, label)
	}
}

type folderKey struct {
	name   string
	values []columnar.Value // by member
}

// folderKeys reads the members' folders, by the key in lower case. Of two with one key, the inner counts.
func (s *Set) folderKeys() map[string]folderKey {
	keys := map[string]folderKey{}
	for i := range s.members {
		for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(s.members[i].path)), "/") {
			name, value, ok := strings.Cut(folder, "=")
			if name = unescape(name); !ok || name == "" || !utf8.ValidString(name) {
				continue
			}
			key, known := keys[strings.ToLower(name)]
			if !known {
				key = folderKey{name, slices.Repeat([]columnar.Value{nullText}, len(s.members))}
				keys[strings.ToLower(name)] = key
			}
			if key.values[i] = nullText; value != nullFolder {
				key.values[i] = columnar.TextValue(unescape(value))
			}
		}
	}
	return keys
}

// unescape leaves alone a name in which % is not an escape, such as 50%.
func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return name
}

var folderTypes = []struct {
	columnar.Type
	parse func(string) (int64, bool)
}{
	{columnar.TypeBigInt, literal.ParseInt},
	{columnar.TypeDate, literal.ParseDate},
	{columnar.TypeTimestamp, literal.ParseTimestamp},
}

// typed converts texts to a type that prints every one of them as it is spelled, so 007 stays text.
func typed(texts []columnar.Value) []columnar.Value {
	if !slices.ContainsFunc(texts, func(v columnar.Value) bool { return !v.Null }) {
		return texts
	}
	for _, t := range folderTypes {
		var values []columnar.Value
		for _, text := range texts {
			x, ok := t.parse(text.Text)
			v := columnar.IntValue(t.Type, x)
			if text.Null {
				v = columnar.NullValue(t.Type)
			} else if !ok || literal.Format(v) != text.Text {
				break
			}
			values = append(values, v)
		}
		if len(values) == len(texts) {
			return values
		}
	}
	return texts
}
