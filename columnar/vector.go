package columnar

import "github.com/volleysql/volley/columnar/kernel"

// Vector is a run of values of one column. It borrows its buffers.
//
// The slot of a NULL holds some harmless value of the form: any number, a view of live
// bytes, a code within the dictionary. Kernels may therefore run over NULLs blindly.
type Vector struct {
	Type Type
	Form Form
	// Pinned says that the bytes behind the Strings outlive the query, so whoever keeps
	// a view for the query's sake need not copy them.
	Pinned bool
	Len    int
	Data   []byte
	Valid  Bitmap      // nil when no value is NULL
	Dict   *Dictionary // when not nil, Data holds integer codes into it
	Range  Range       // of the integers or codes in Data that are not NULL
}

// Range bounds a set of integers, not always tightly. The zero value says nothing.
type Range struct {
	Min, Max int64
	Known    bool
}

// Between is the range from lo to hi.
func Between(lo, hi int64) Range { return Range{lo, hi, true} }

// Union bounds the members of both.
func (r Range) Union(s Range) Range {
	return Range{min(r.Min, s.Min), max(r.Max, s.Max), r.Known && s.Known}
}

// Within reports whether r is known to lie in s.
func (r Range) Within(s Range) bool { return r.Known && s.Known && s.Min <= r.Min && r.Max <= s.Max }

// Span is Max-Min, which cannot overflow as an unsigned number.
func (r Range) Span() uint64 { return uint64(r.Max) - uint64(r.Min) }

// Dictionary is an immutable, non-empty list of strings. Its address is its identity: codes
// compare only within one dictionary. Entries may repeat and are in no order.
// It lives on the Go heap, so a reference keeps it valid; its makers bound its size.
type Dictionary struct {
	Entries []String
	arena   *Arena
}

// NewDictionary copies entries into a new dictionary.
func NewDictionary(entries []String) *Dictionary {
	d := &Dictionary{Entries: append([]String(nil), entries...), arena: NewArena(new(Lease))}
	d.arena.Adopt(d.Entries)
	return d
}

// Values is v's data as a slice of T, which must match its form.
func Values[T Element](v *Vector) []T { return Reinterpret[T](v.Data)[:v.Len] }

// Int64s is the data of a vector of FormInt64.
func (v *Vector) Int64s() []int64 { return Values[int64](v) }

// Int128s is the data of a vector of FormInt128.
func (v *Vector) Int128s() []Int128 { return Values[Int128](v) }

// Float64s is the data of a vector of FormFloat64.
func (v *Vector) Float64s() []float64 { return Values[float64](v) }

// Strings is the data of a vector of FormString.
func (v *Vector) Strings() []String { return Values[String](v) }

// Intervals is the data of a vector of FormInterval.
func (v *Vector) Intervals() []Interval { return Values[Interval](v) }

// Bits is the data of a vector of FormBits.
func (v *Vector) Bits() Bitmap { return Reinterpret[uint64](v.Data)[:Words(v.Len)] }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Valid != nil && !v.Valid.Get(i) }

// ValidWord is word i of the validity, also when there is none.
func (v *Vector) ValidWord(i int) uint64 {
	if v.Valid == nil {
		return ^uint64(0)
	}
	return v.Valid[i]
}

// Bounds is the range of a non-empty vector of FormInt64, measured if it is not known.
func (v *Vector) Bounds() Range {
	if v.Range.Known {
		return v.Range
	}
	return v.Measure()
}

// Measure is the range of every slot in a non-empty vector of FormInt64, NULLs' too.
func (v *Vector) Measure() Range { return Between(kernel.MinMax(v.Int64s())) }

// Value boxes row i. It is for constants, statistics and messages, not for loops.
func (v *Vector) Value(i int) Value {
	value := Value{Type: v.Type, Null: v.IsNull(i)}
	if value.Null {
		return value
	}
	switch v.Form {
	case FormFloat64:
		value.Float = v.Float64s()[i]
	case FormString:
		value.Text = string(v.Strings()[i].Bytes())
	case FormInterval:
		value.Interval = v.Intervals()[i]
	case FormInt128:
		value.Int = v.Int128s()[i]
	default:
		var one [1]int64
		takeInts(one[:], v, []int32{int32(i)})
		if v.Dict != nil {
			value.Text = string(v.Dict.Entries[one[0]].Bytes())
		} else {
			value.Int = Wide(one[0])
		}
	}
	return value
}
