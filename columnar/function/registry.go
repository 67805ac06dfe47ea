package function

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Family is a group of functions under one heading of the reference.
type Family struct {
	Title     string
	Functions []Scalar
}

// Families lists every scalar function.
func Families() []Family {
	return []Family{
		{"Comparison", comparisons()},
		{"Arithmetic", arithmetic()},
		{"Dates and times", dateFunctions()},
		{"Numbers", mathFunctions()},
		{"Bits", bitFunctions()},
		{"Text", textFunctions()},
		{"LIKE", likeOperators()},
		{"Regular expressions", regexpFunctions()},
		{"Formatting", formatFunctions()},
		{"Encodings", encodingFunctions()},
		{"Text similarity", distanceFunctions()},
		{"Hashes", hashFunctions()},
		{"From PostgreSQL and Spark", foreignFunctions()},
		{"Other", miscFunctions()},
	}
}

var registry = sync.OnceValue(func() map[string]*Scalar {
	byName := map[string]*Scalar{}
	for _, family := range Families() {
		for i := range family.Functions {
			f := &family.Functions[i]
			for j := range f.Overloads {
				f.Overloads[j].Name = f.Name
			}
			for _, name := range append([]string{f.Name}, f.Aliases...) {
				if byName[name] != nil {
					panic("function " + name + " is registered twice")
				}
				byName[name] = f
			}
		}
	}
	return byName
})

// Names lists every name and alias, sorted.
func Names() []string { return slices.Sorted(maps.Keys(registry())) }

// Exists reports whether there is a scalar function of this lower-case name.
func Exists(name string) bool { return registry()[name] != nil }

// Resolve picks the overload for a call. The caller casts each argument to its Param.
func Resolve(env *Env, name string, args []Arg) (*Overload, error) {
	f := registry()[name]
	if f == nil {
		return nil, sqlerr.Errorf(sqlerr.Name, sqlerr.NoPos, "no function %q", name)
	}
	if f.Resolve != nil {
		o, err := f.Resolve(env, args)
		if err != nil {
			return nil, err
		}
		if o != nil {
			named := *o
			named.Name = f.Name
			return &named, nil
		}
	}
	if o := cheapest(f.Overloads, args); o != nil {
		return o, nil
	}
	return nil, Mismatch(name, f.Usage, args)
}

// cheapest is the overload that args reach by the cheapest implicit casts, or nil.
func cheapest(overloads []Overload, args []Arg) *Overload {
	var best *Overload
	least := impossible
	for i := range overloads {
		o := &overloads[i]
		if len(args) != len(o.Params) && (!o.Variadic || len(args) < len(o.Params)) {
			continue
		}
		cost := 0
		for j, arg := range args {
			cost = min(cost+castCost(arg, o.Param(j)), impossible)
		}
		if cost < least {
			best, least = o, cost
		}
	}
	return best
}

// Mismatch is the error for a call whose arguments fit no overload.
func Mismatch(name, usage string, args []Arg) error {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type.String()
	}
	return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%q does not take (%s); it is used as %s, and a cast may help",
		name, strings.Join(names, ", "), usage)
}

func types(t ...columnar.Type) []columnar.Type { return t }
