package hashtable

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// textCodes numbers the strings of one key column across all the dictionaries that it comes
// in. Each entry is looked up once, when a row first uses it.
type textCodes struct {
	mem     *columnar.Lease
	strings *Groups

	dict    *columnar.Dictionary
	numbers []int32 // by code; negative until looked up

	codes, flat, out *columnar.Scratch
	rows             []int32
	key              [1]*columnar.Vector
}

func newTextCodes(mem *columnar.Lease, t columnar.Type) *textCodes {
	s := columnar.NewScratches(mem, 3)
	return &textCodes{mem: mem, strings: NewGroups(mem, []columnar.Type{t}, 0), codes: &s[0], flat: &s[1], out: &s[2]}
}

// number returns the numbers of v's strings.
func (t *textCodes) number(v *columnar.Vector) *columnar.Vector {
	out := t.out.Reset(columnar.TypeBigInt, columnar.FormInt64, v.Len)
	numbers := out.Int64s()
	if v.Dict == nil {
		kernel.Widen(numbers, t.lookUp(v, nil))
	} else {
		t.translate(numbers, t.codes.Widen(v, nil))
	}
	out.Valid, out.Range = v.Valid, columnar.Between(0, int64(t.strings.Len()-1))
	return out
}

func (t *textCodes) lookUp(v *columnar.Vector, rows []int32) []int32 {
	flat := *t.flat.Flat(v, rows)
	flat.Valid = nil // a NULL's slot holds some string, and that may as well have a number
	t.key[0] = &flat
	ids, _ := t.strings.Assign(t.key[:])
	return ids
}

func (t *textCodes) translate(out []int64, v *columnar.Vector) {
	if t.dict != v.Dict {
		t.dict, t.numbers = v.Dict, columnar.Extend(t.mem, t.numbers[:0], len(v.Dict.Entries), -1)
	}
	codes, numbers := v.Int64s()[:len(out)], t.numbers
	var seen int32
	for i, code := range codes {
		number := numbers[code]
		out[i] = int64(number)
		seen |= number
	}
	if seen >= 0 {
		return
	}
	const pending = -2
	t.rows = columnar.Reuse(t.mem, t.rows, len(codes))[:0]
	for i, code := range codes {
		if numbers[code] == -1 {
			numbers[code], t.rows = pending, append(t.rows, int32(i))
		}
	}
	for i, id := range t.lookUp(v, t.rows) {
		numbers[codes[t.rows[i]]] = id
	}
	t.translate(out, v)
}
