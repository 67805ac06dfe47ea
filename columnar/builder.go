package columnar

// Builder is a vector that grows. It holds flat forms, or codes for as long as all that is
// appended shares one dictionary.
type Builder struct {
	vec   Vector
	mem   *Lease
	arena *Arena
}

// NewBuilder returns an empty builder. It copies the bytes of strings that are not pinned
// into arena; with a nil arena, the caller keeps those bytes alive.
func NewBuilder(t Type, mem *Lease, arena *Arena) *Builder {
	form := t.Form()
	if form == FormInt128 {
		form = FormInt64
	}
	return &Builder{vec: Vector{Type: t, Form: form}, mem: mem, arena: arena}
}

// Vector is all that was appended. Its buffers may move at the next Append.
func (b *Builder) Vector() *Vector { return &b.vec }

// Reset empties the builder and keeps its buffers.
func (b *Builder) Reset() {
	Free(b.mem, b.vec.Valid)
	b.vec.Len, b.vec.Data, b.vec.Valid = 0, b.vec.Data[:0], nil
}

// Reserve makes room for n values in all, so that appends need not move what is there.
func (b *Builder) Reserve(n int) {
	b.vec.Data = Grow(b.mem, b.vec.Data, max(len(b.vec.Data), b.vec.Form.Size(n)))[:len(b.vec.Data)]
}

// Append adds the given rows of v, or all when rows is nil.
func (b *Builder) Append(v *Vector, rows []int32) {
	out, n := &b.vec, countRows(v, rows)
	switch {
	case n == 0:
		return
	case out.Len == 0:
		out.Form, out.Dict, out.Range, out.Pinned = max(v.Form, FormInt64), v.Dict, v.Range, true
	case out.Dict != nil && out.Dict != v.Dict:
		b.expand(FormString)
	case out.Form == FormInt64 && v.Form == FormInt128:
		b.expand(FormInt128)
	}
	from := out.Len
	out.Len += n
	out.Data = Grow(b.mem, out.Data, out.Form.Size(out.Len))
	out.Range = out.Range.Union(v.Range)
	takeInto(out.Data[out.Form.Size(from):], out.Form, v, rows)
	pinned := v.Pinned && v.Dict == nil
	out.Pinned = out.Pinned && pinned
	if out.Form == FormString && !pinned {
		b.adopt(from)
	}
	if v.Valid != nil && out.Valid == nil {
		out.Valid = Extend(b.mem, nil, Words(from), ^uint64(0))
	} else if out.Valid == nil {
		return
	}
	out.Valid = Grow(b.mem, out.Valid, Words(out.Len))
	takeValidity(out.Valid, from, v, rows, n)
}

func (b *Builder) adopt(from int) {
	if b.arena != nil {
		b.arena.Adopt(b.vec.Strings()[from:])
	}
}

// expand moves what is there to a 16-byte form.
func (b *Builder) expand(form Form) {
	old := b.vec
	b.vec.Form, b.vec.Dict, b.vec.Range = form, nil, Range{}
	b.vec.Data = Alloc[byte](b.mem, max(form.Size(old.Len), cap(old.Data)))[:form.Size(old.Len)]
	expand(b.vec.Data, form, &old, nil)
	Free(b.mem, old.Data)
	if form == FormString {
		b.adopt(0)
	}
}
