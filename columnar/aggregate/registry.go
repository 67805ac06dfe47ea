package aggregate

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Functions lists every aggregate function.
func Functions() []Function {
	return slices.Concat(totals(), compensatedTotals(), extremes(), folds(), statistics(), quantiles(), frequencies(), joins())
}

var registry = sync.OnceValue(func() map[string]Function {
	byName := map[string]Function{}
	for _, f := range Functions() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			byName[name] = f
		}
	}
	return byName
})

// Names lists every name and alias, sorted.
func Names() []string { return slices.Sorted(maps.Keys(registry())) }

// Exists reports whether there is an aggregate of this lower-case name.
func Exists(name string) bool { return registry()[name].Resolve != nil }

// Resolve picks the overload for a call. count(*) is count with no arguments.
func Resolve(name string, args []function.Arg) (*Overload, error) {
	f, ok := registry()[name]
	if !ok {
		return nil, sqlerr.Errorf(sqlerr.Name, sqlerr.NoPos, "no aggregate function %q", name)
	}
	o, err := f.Resolve(args)
	if err != nil {
		return nil, err
	}
	if o == nil {
		return nil, function.Mismatch(name, f.Usage, args)
	}
	o.Name = f.Name
	for _, arg := range args[len(args)-o.Consumed:] {
		o.Constants += ", " + strconv.Quote(literal.Format(*arg.Const)) + arg.Type.String()
	}
	return o, nil
}
