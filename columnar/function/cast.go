package function

import (
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Cast is the overload that converts values of one type to another. With try, a value that
// does not convert becomes NULL, and so does every value if there is no such cast.
func Cast(env *Env, from, to columnar.Type, try bool) (*Overload, error) {
	c := caster{from: from, to: to, try: try, zone: env.Zone}
	o, ok := c.overload()
	if !ok && !try {
		return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "cannot cast %s to %s", from, to)
	}
	if !ok {
		o = Overload{Traits: Infallible | SeesNulls, Kernel: castToNulls}
	}
	o.Name, o.Params, o.Result = "cast", types(from), to
	if try {
		if o.Name = "try_cast"; !o.Is(Infallible) {
			o.Traits = o.Traits&^Monotonic | Infallible // its NULLs are outside any order
		}
	}
	return &o, nil
}

// caster builds the kernel and traits of one cast.
type caster struct {
	from, to columnar.Type
	try      bool
	zone     *time.Location
}

const relabelling = Relabel | Infallible | Monotonic

func (c caster) overload() (Overload, bool) {
	countable := func(t columnar.Type) bool { return t.IsNumeric() || t == columnar.TypeBoolean }
	switch from, to := c.from, c.to; {
	case from == to, from == columnar.TypeNull && to.Form() <= columnar.FormInt128:
		return Overload{Traits: relabelling}, true
	case from == columnar.TypeNull:
		return Overload{Traits: Infallible | SeesNulls, Kernel: castToNulls}, true
	case to == columnar.TypeNull:
		return Overload{}, false
	case to == columnar.TypeVarchar:
		return c.toText(), true
	case from == columnar.TypeVarchar:
		return Overload{Kernel: c.fromText()}, true
	case countable(from) && countable(to):
		return c.number(), true
	case isInstant(from) && isInstant(to), from == columnar.TypeTimestamp && to == columnar.TypeTime:
		return c.temporal(), true
	case from == columnar.TypeUUID && to == columnar.TypeBlob:
		return Overload{Traits: Infallible | Monotonic, Kernel: castUUIDToBlob}, true
	case from == columnar.TypeBlob && to == columnar.TypeUUID:
		return Overload{Traits: Monotonic, Kernel: castEach(c, castBlobToUUID)}, true
	}
	return Overload{}, false
}

// reject deals with a row that does not convert.
func (c caster) reject(out *columnar.Scratch, in *columnar.Vector, row int) error {
	if c.try {
		out.SetNull(row)
		return nil
	}
	const longest = 200
	shown := literal.Format(in.Value(row))
	if c.from.Form() == columnar.FormString {
		return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "cannot convert '%.*s' to %s", longest, shown, c.to)
	}
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "cannot convert the %s %s to %s: it is out of range", c.from, shown, c.to)
}

// castEach makes a kernel of a conversion. That takes a pointer because the bytes of a short
// string lie in its view, and a copy of the view would be moved to the heap.
func castEach[A, R columnar.Element](c caster, convert func(*A) (R, bool)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		values, result := columnar.Values[A](args[0]), columnar.Values[R](&out.Vector)
		for i := range values {
			var ok bool
			if result[i], ok = convert(&values[i]); ok {
				continue
			}
			if err := c.reject(out, args[0], i); err != nil {
				return err
			}
		}
		return nil
	}
}

// castEachExact is castEach to an integer or a DECIMAL, whose limits it checks.
func castEachExact[A columnar.Element](c caster, convert func(*A) (columnar.Int128, bool)) Kernel {
	lo, hi := c.to.Limits()
	if c.to.Form() == columnar.FormInt128 {
		return castEach(c, func(a *A) (columnar.Int128, bool) {
			x, ok := convert(a)
			return x, ok && !x.Less(lo) && !hi.Less(x)
		})
	}
	return castEach(c, func(a *A) (int64, bool) {
		x, ok := convert(a)
		return x.Int64(), ok && !x.Less(lo) && !hi.Less(x)
	})
}

func castToNulls(out *columnar.Scratch, _ []*columnar.Vector) error {
	out.ResetToNulls(out.Type, out.Form, out.Len)
	return nil
}

func castUUIDToBlob(out *columnar.Scratch, args []*columnar.Vector) error {
	result := out.Strings()
	for i, x := range args[0].Int128s() {
		b := literal.UUIDBytes(x)
		own := out.Arena.Alloc(len(b))
		copy(own, b[:])
		result[i] = columnar.View(own)
	}
	return nil
}

func castBlobToUUID(blob *columnar.String) (columnar.Int128, bool) {
	var b [16]byte
	copy(b[:], blob.Bytes())
	return literal.UUIDFromBytes(b), blob.Len() == len(b)
}
