package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// rowKeys lets a partial aggregate group by the row of a join's table, in place of the text
// that it would fetch from there. Two rows with equal values then make two groups, which the
// final aggregate merges.
type rowKeys struct {
	mem     *columnar.Lease
	vectors []*columnar.Vector // by key: the table's column, or nil for a key that stands for itself
	slots   []int              // by key: its place among the reduced keys
	leaders []int              // by reduced key: the first key that it stands for
	numbers []columnar.Scratch // by reduced key
	rows    [][]int32          // by reduced key
	out     columnar.Batch
}

// newRowKeys looks at the keys' columns in a first batch, where a computed key has none.
// values estimates each key's distinct values. Without candidates, every key stands for itself.
func newRowKeys(mem *columnar.Lease, cols []columnar.Column, values []float64) *rowKeys {
	k := &rowKeys{mem: mem, vectors: make([]*columnar.Vector, len(values)), slots: make([]int, len(values))}
	for key, c := range cols {
		sameRows := func(other columnar.Column) bool { return c.Lasting && other.Lasting && &other.Rows[0] == &c.Rows[0] }
		if first := slices.IndexFunc(cols, sameRows); first >= 0 && first < key && k.vectors[first] != nil {
			k.vectors[key], k.slots[key] = c.Vec, k.slots[first]
			continue
		}
		hasText, combinations := false, 1.0
		for i, other := range cols {
			if sameRows(other) {
				hasText, combinations = hasText || other.Vec.Form == columnar.FormString, combinations*values[i]
			}
		}
		// It pays if the rows are not many more than their values.
		if hasText && 4*combinations >= float64(c.Vec.Len) {
			k.vectors[key] = c.Vec
		}
		k.slots[key], k.leaders = len(k.leaders), append(k.leaders, key)
	}
	k.numbers, k.rows = columnar.NewScratches(mem, len(k.leaders)), make([][]int32, len(k.leaders))
	return k
}

// fits reports whether a batch's keys still come from the same tables. An outer join's padding does not.
func (k *rowKeys) fits(cols []columnar.Column) bool {
	for key, v := range k.vectors {
		if v != nil && (cols[key].Vec != v || !cols[key].Lasting) {
			return false
		}
	}
	return true
}

func (k *rowKeys) types(keys []columnar.Type) []columnar.Type {
	types := pick(keys, k.leaders)
	for slot, key := range k.leaders {
		if k.vectors[key] != nil {
			types[slot] = columnar.TypeInteger
		}
	}
	return types
}

// reduce appends the reduced keys to out. evaluate computes a key that stands for itself.
func (k *rowKeys) reduce(out []*columnar.Vector, cols []columnar.Column, evaluate func(key int) (*columnar.Vector, error)) ([]*columnar.Vector, error) {
	for slot, key := range k.leaders {
		if k.vectors[key] == nil {
			v, err := evaluate(key)
			if err != nil {
				return nil, err
			}
			out = append(out, v)
			continue
		}
		v := k.numbers[slot].Reset(columnar.TypeInteger, columnar.FormInt64, len(cols[key].Rows))
		kernel.Widen(v.Int64s(), cols[key].Rows)
		v.Range, out = columnar.Between(0, int64(k.vectors[key].Len-1)), append(out, v)
	}
	return out, nil
}

// expand turns a batch of reduced keys and states back into one of keys and states.
func (k *rowKeys) expand(b *columnar.Batch) *columnar.Batch {
	k.out.Len, k.out.Cols = b.Len, k.out.Cols[:0]
	for key, slot := range k.slots {
		c := b.Cols[slot]
		if k.vectors[key] != nil {
			if k.leaders[slot] == key {
				k.rows[slot] = columnar.Reuse(k.mem, k.rows[slot], b.Len)
				kernel.Narrow(k.rows[slot], c.Vec.Int64s())
			}
			c = columnar.Column{Vec: k.vectors[key], Rows: k.rows[slot]}
		}
		k.out.Cols = append(k.out.Cols, c)
	}
	k.out.Cols = append(k.out.Cols, b.Cols[len(k.leaders):]...)
	return &k.out
}
