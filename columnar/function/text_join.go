package function

import (
	"slices"

	"github.com/volleysql/volley/columnar"
)

func textJoins() []Scalar {
	return []Scalar{
		{Name: "||", Usage: "x || y", Doc: "Joins two values as text, or two BLOBs. It is NULL if either is.", Resolve: resolveAppend},
		{Name: "concat", Usage: "concat(x, ...)", Doc: "Joins values as text, skipping NULLs.", Resolve: resolveConcat(false)},
		{
			Name: "concat_ws", Usage: "concat_ws(separator, x, ...)", Doc: "Joins values as text with a separator between them, skipping NULLs.",
			Resolve: resolveConcat(true),
		},
	}
}

func resolveAppend(_ *Env, args []Arg) (*Overload, error) {
	if len(args) != 2 {
		return nil, nil
	}
	t := columnar.TypeVarchar
	if args[0].Type == columnar.TypeBlob && args[1].Type == columnar.TypeBlob {
		t = columnar.TypeBlob
	}
	return new(mayFail(concatKernel(false), t, t, t)), nil
}

func resolveConcat(separated bool) func(*Env, []Arg) (*Overload, error) {
	return func(_ *Env, args []Arg) (*Overload, error) {
		text := columnar.TypeVarchar
		if len(args) <= columnar.Count(separated) || separated && !CanCoerce(args[0], text) {
			return nil, nil
		}
		return &Overload{Params: slices.Repeat(types(text), len(args)), Result: text, Traits: SeesNulls, Kernel: concatKernel(separated)}, nil
	}
}

func concatKernel(separated bool) Kernel {
	first := columnar.Count(separated)
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		r, result := openArgRow(args), out.Strings()
		defer r.close()
		var short [columnar.InlineLen]byte
		for r.at = range result {
			var separator []byte
			if separated {
				separator = r.bytes(0)
			}
			size := -len(separator)
			for i := first; i < len(args); i++ {
				if !args[i].IsNull(r.at) {
					size += len(separator) + r.strings[i][r.at].Len()
				}
			}
			joined := short[:0]
			switch {
			case separated && args[0].IsNull(r.at):
				out.SetNull(r.at)
				continue
			case size > MaxTextBytes:
				return TextTooLong()
			case size > len(short):
				joined = out.Arena.Alloc(size)[:0]
			}
			started := false
			for i := first; i < len(args); i++ {
				if !args[i].IsNull(r.at) {
					if started && separated {
						joined = append(joined, separator...)
					}
					joined, started = append(joined, r.bytes(i)...), true
				}
			}
			result[r.at] = columnar.View(joined)
		}
		return nil
	}
}
