package aggregate

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

func joins() []Function {
	return []Function{{
		Name: "string_agg", Aliases: []string{"group_concat", "listagg"}, Usage: "string_agg(x[, separator])",
		Doc: "The values as text, with a separator between them, by default a comma.", Resolve: resolveJoin,
	}}
}

func resolveJoin(args []function.Arg) (*Overload, error) {
	text := columnar.TypeVarchar
	if len(args) != 1 && (len(args) != 2 || !function.CanCoerce(args[1], text)) {
		return nil, nil
	}
	separator := columnar.TextValue(",")
	if len(args) == 2 {
		if args[1].Const == nil {
			return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the separator of string_agg must be a constant")
		}
		separator = *args[1].Const
	}
	return &Overload{
		Params: types(text), Consumed: len(args) - 1, Result: text, Traits: OrderMatters,
		New: func(mem *columnar.Lease) Accumulator { return &joiner{newCollection(mem, text), separator} },
	}, nil
}

type joiner struct {
	*collection
	separator columnar.Value
}

func (j *joiner) Result(out *columnar.Scratch, from, n int) error {
	results := out.ResetToNulls(columnar.TypeVarchar, columnar.FormString, n).Strings()
	if j.separator.Null {
		return nil
	}
	out.Valid = nil
	j.arrange()
	for i := range results {
		parts := members[columnar.String](j.collection, from+i)
		size := max(len(parts)-1, 0) * len(j.separator.Text)
		for _, part := range parts {
			size += part.Len()
		}
		if size > function.MaxTextBytes {
			return function.TextTooLong()
		}
		joined := out.Arena.Alloc(size)[:0]
		for k := range parts {
			if k > 0 {
				joined = append(joined, j.separator.Text...)
			}
			joined = append(joined, parts[k].Bytes()...)
		}
		results[i] = columnar.View(joined)
	}
	return nil
}
