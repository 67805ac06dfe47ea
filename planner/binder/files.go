package binder

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/files"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/sql"
)

// Files is the rows of the files that a query names.
type Files interface {
	columnar.Source
	// ColumnError says why a column cannot be read, or is nil if it can.
	ColumnError(column int) error
}

func fileStem(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	return stem
}

// file binds FROM 'path'.
func (b *binder) file(path string, at sql.Node) (relation, error) {
	return b.files(files.Request{Paths: []string{path}}, at)
}

// fileFunction binds read_csv and its like.
func (b *binder) fileFunction(t *sql.TableFunc) (relation, error) {
	request, err := files.RequestOf(t.Name)
	if err != nil {
		return relation{}, sqlerr.At(err, b.pos(t))
	}
	if len(t.Args) != 1 {
		return relation{}, b.errorf(sqlerr.Invalid, t, "%s takes one path, or a list of them such as ['a', 'b']", t.Name)
	}
	paths := t.Args
	if list, ok := paths[0].(*sql.Call); ok && list.Name == "list_value" {
		paths = list.Args
	}
	request.Paths, err = mapAll(paths, func(e sql.Expr) (string, error) {
		path, err := b.constant(e, columnar.TypeVarchar, "the path of "+t.Name)
		if err == nil && path.Null {
			err = b.errorf(sqlerr.Invalid, e, "the path of %s is NULL", t.Name)
		}
		return path.Text, err
	})
	if err == nil {
		err = b.setOptions(&request, t.Named)
	}
	if err != nil {
		return relation{}, err
	}
	return b.files(request, t)
}

func (b *binder) setOptions(request *files.Request, options []sql.NamedArg) error {
	given := map[string]bool{}
	for _, option := range options {
		name := strings.ToLower(option.Name.Name)
		if given[name] {
			return b.errorf(sqlerr.Invalid, option.Name, "the option %s is given twice", name)
		}
		given[name] = true
		if list, ok := option.Value.(*sql.Call); ok && list.Name == "list_value" {
			return b.unsupported(option.Name, "a list as the option "+name)
		}
		bound, err := b.standalone(option.Value, "the option "+name)
		if err != nil {
			return err
		}
		value, err := expr.Evaluate(bound)
		if err == nil {
			err = request.Set(name, value)
		}
		if err != nil {
			return sqlerr.At(err, b.pos(option.Name))
		}
	}
	return nil
}

func (b *binder) files(request files.Request, at sql.Node) (relation, error) {
	source, err := b.OpenFiles(request)
	if err != nil {
		return relation{}, sqlerr.At(err, b.pos(at))
	}
	r, err := b.filesOrCopy(request, source)
	for i, c := range r.Cols {
		if err := source.ColumnError(i); err != nil {
			b.unreadable[c.ID] = err
		}
	}
	return r, err
}

// scanName is what EXPLAIN calls the files.
func scanName(request files.Request) string {
	name := "'" + request.Paths[0] + "'"
	if more := len(request.Paths) - 1; more > 0 {
		name += " and " + strconv.Itoa(more) + " more"
	}
	return name
}
