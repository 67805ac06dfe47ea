package columnar

// Scratch is a vector with buffers of its own, which are reused from batch to batch. The
// vector that a method returns is either its argument or the scratch itself, and is valid
// until the next call. An argument must not be the scratch's own vector.
type Scratch struct {
	Vector
	Arena Arena // for the bytes of the strings that are written here
	data  []byte
	valid Bitmap
}

// NewScratch returns a scratch that takes its memory from mem.
func NewScratch(mem *Lease) *Scratch { return &Scratch{Arena: Arena{mem: mem}} }

// NewScratches returns n of them.
func NewScratches(mem *Lease, n int) []Scratch {
	s := make([]Scratch, n)
	for i := range s {
		s[i].Arena.mem = mem
	}
	return s
}

// Lease is where the scratch takes its memory from.
func (s *Scratch) Lease() *Lease { return s.Arena.mem }

// Reset makes room for n values in the given form, none NULL and all yet to be written.
func (s *Scratch) Reset(t Type, form Form, n int) *Vector {
	s.data = Reuse(s.Arena.mem, s.data, form.Size(n))
	s.Arena.Reset()
	s.Vector = Vector{Type: t, Form: form, Len: n, Data: s.data}
	return &s.Vector
}

// Nullable gives the vector a validity of its own, with the same meaning, to be written to.
func (s *Scratch) Nullable() Bitmap {
	had := s.Valid
	if had == nil || len(had) > 0 && (len(s.valid) == 0 || &had[0] != &s.valid[0]) {
		s.ownValidity().CopyBits(0, had, 0, s.Len)
	}
	return s.Valid
}

func (s *Scratch) ownValidity() Bitmap {
	s.valid = Reuse(s.Arena.mem, s.valid, Words(s.Len))
	s.Valid = s.valid
	return s.valid
}

// SetNull makes row i NULL. It also zeroes a string's slot, which must not be left unwritten.
func (s *Scratch) SetNull(i int) {
	s.Nullable().Clear(i)
	if s.Form == FormString {
		s.Strings()[i] = String{}
	}
}

// Take returns the given rows of v side by side. Integers and codes come widened to
// FormInt64, and a dictionary stays. With nil rows it returns v as it is.
func (s *Scratch) Take(v *Vector, rows []int32) *Vector {
	if rows == nil {
		return v
	}
	return s.Widen(v, rows)
}

// Widen is Take that never returns a narrow form.
func (s *Scratch) Widen(v *Vector, rows []int32) *Vector {
	return s.convert(v, rows, max(v.Form, FormInt64))
}

// Flat is Widen that also replaces codes with their strings.
func (s *Scratch) Flat(v *Vector, rows []int32) *Vector {
	if v.Dict != nil {
		return s.convert(v, rows, FormString)
	}
	return s.Widen(v, rows)
}

// Full is Flat that always returns the form of v's type, so 128 bits for a wide type.
func (s *Scratch) Full(v *Vector, rows []int32) *Vector { return s.convert(v, rows, v.Type.Form()) }

// Wide is Flat that returns any integers in FormInt128.
func (s *Scratch) Wide(v *Vector, rows []int32) *Vector { return s.convert(v, rows, FormInt128) }

func (s *Scratch) convert(v *Vector, rows []int32, form Form) *Vector {
	if rows == nil && v.Form == form {
		return v
	}
	out := s.Reset(v.Type, form, countRows(v, rows))
	takeInto(out.Data, form, v, rows)
	out.Pinned = v.Pinned && v.Dict == nil
	if form == FormInt64 {
		out.Dict, out.Range = v.Dict, v.Range
	}
	out.Valid = v.Valid
	if v.Valid != nil && rows != nil {
		s.ownValidity().gather(0, v.Valid, rows)
	}
	return out
}

// Window returns n rows of v starting at from, without copying values. v is not of FormBits.
func (s *Scratch) Window(v *Vector, from, n int) *Vector {
	s.Vector = *v
	s.Len, s.Data = n, v.Data[v.Form.Size(from):v.Form.Size(from+n)]
	switch {
	case v.Valid == nil:
	case from&63 == 0:
		s.Valid = v.Valid[from>>6:][:Words(n)]
	default:
		s.ownValidity().CopyBits(0, v.Valid, from, n)
	}
	return &s.Vector
}

// Repeat returns n copies of value, in FormInt64 if it is an integer that fits.
func (s *Scratch) Repeat(value Value, n int) *Vector {
	form := value.Type.Form()
	if form == FormInt128 && value.Int.IsInt64() {
		form = FormInt64
	}
	out := s.Reset(value.Type, form, n)
	switch form {
	case FormInt64:
		fill(out.Int64s(), value.Int.Int64())
		out.Range = Between(value.Int.Int64(), value.Int.Int64())
	case FormInt128:
		fill(out.Int128s(), value.Int)
	case FormFloat64:
		fill(out.Float64s(), value.Float)
	case FormString:
		fill(out.Strings(), s.Arena.CopyText(value.Text))
	default:
		fill(out.Intervals(), value.Interval)
	}
	if value.Null {
		clear(s.ownValidity())
	}
	return out
}

func fill[T Element](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}

// ResetToNulls makes the scratch n NULLs of type t, to be filled in by Scatter.
func (s *Scratch) ResetToNulls(t Type, form Form, n int) *Vector {
	out := s.Reset(t, form, n)
	clear(out.Data)
	clear(s.ownValidity())
	return out
}

// Scatter writes v's values to the given rows, which were NULL, or unwritten if neither
// vector has NULLs. v has the scratch's flat form and keeps owning its strings' bytes.
func (s *Scratch) Scatter(v *Vector, rows []int32) {
	if s.Form.Size(1) == 8 {
		scatter(Values[int64](&s.Vector), Values[int64](v), rows)
	} else {
		scatter(Values[Int128](&s.Vector), Values[Int128](v), rows)
	}
	valid := s.Valid
	if valid == nil {
		return
	}
	for i, row := range rows {
		valid[row>>6] |= uint64(Count(!v.IsNull(i))) << (uint(row) & 63)
	}
}

func scatter[T Element](out, values []T, rows []int32) {
	values = values[:len(rows)]
	for i, row := range rows {
		out[row] = values[i]
	}
}

// DropFullValidity forgets the validity if no row is NULL, so that readers take their fast path.
func (s *Scratch) DropFullValidity() {
	if s.Valid != nil && s.Valid.Count(s.Len) == s.Len {
		s.Valid = nil
	}
}

// FromValues returns a vector of the given values of type t, in the form of that type.
func (s *Scratch) FromValues(t Type, values []Value) *Vector {
	out := s.Reset(t, t.Form(), len(values))
	for i, v := range values {
		switch out.Form {
		case FormInt64:
			out.Int64s()[i] = v.Int.Int64()
		case FormInt128:
			out.Int128s()[i] = v.Int
		case FormFloat64:
			out.Float64s()[i] = v.Float
		case FormString:
			out.Strings()[i] = s.Arena.CopyText(v.Text)
		default:
			out.Intervals()[i] = v.Interval
		}
		if v.Null {
			s.SetNull(i)
		}
	}
	return out
}
