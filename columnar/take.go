package columnar

import "github.com/volleysql/volley/columnar/kernel"

// Throughout this file, nil rows stand for all rows in order.

func takeNarrow[T int8 | int16 | int32 | int64](out []int64, v *Vector, rows []int32) {
	if rows == nil {
		kernel.Widen(out, Values[T](v))
	} else {
		kernel.Gather(out, Values[T](v), rows)
	}
}

// takeInts widens v's integers or codes.
func takeInts(out []int64, v *Vector, rows []int32) {
	switch v.Form {
	case FormBits:
		bits := v.Bits()
		if rows == nil {
			for i := range out {
				out[i] = int64(bits.Bit(i))
			}
		}
		for i, row := range rows {
			out[i] = int64(bits.Bit(int(row)))
		}
	case FormInt8:
		takeNarrow[int8](out, v, rows)
	case FormInt16:
		takeNarrow[int16](out, v, rows)
	case FormInt32:
		takeNarrow[int32](out, v, rows)
	default:
		takeNarrow[int64](out, v, rows)
	}
}

// Gather sets out[i] to values[rows[i]].
func Gather[T Element](out, values []T, rows []int32) {
	out = out[:len(rows)]
	for i, row := range rows {
		out[i] = values[row]
	}
}

// takeInto fills out with v's values in the given flat form, which is the widened form
// of v's own, FormInt128 for its integers, or FormString for its codes.
func takeInto(out []byte, form Form, v *Vector, rows []int32) {
	switch {
	case form == FormInt64 || form == FormFloat64:
		takeInts(Reinterpret[int64](out), v, rows)
	case form != v.Form:
		expand(out, form, v, rows)
	case rows == nil:
		copy(out, v.Data)
	default:
		Gather(Reinterpret[Int128](out), Values[Int128](v), rows)
	}
}

// expand turns integers into 16-byte values. They wait in the upper half of out, where
// each is read before it is overwritten.
func expand(out []byte, form Form, v *Vector, rows []int32) {
	ints := Reinterpret[int64](out[len(out)/2:])
	takeInts(ints, v, rows)
	if form == FormString {
		views, entries := Reinterpret[String](out)[:len(ints)], v.Dict.Entries
		for i, code := range ints {
			views[i] = entries[code]
		}
		return
	}
	wide := Reinterpret[Int128](out)[:len(ints)]
	for i, x := range ints {
		wide[i] = Wide(x)
	}
}

// takeValidity copies the validity of n rows of v into out, starting at bit to.
func takeValidity(out Bitmap, to int, v *Vector, rows []int32, n int) {
	if rows == nil || v.Valid == nil {
		out.CopyBits(to, v.Valid, 0, n)
	} else {
		out.gather(to, v.Valid, rows)
	}
}

func countRows(v *Vector, rows []int32) int {
	if rows == nil {
		return v.Len
	}
	return len(rows)
}
