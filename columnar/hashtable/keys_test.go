package hashtable

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
	"github.com/volleysql/volley/columnar/kernel"
)

// keyColumns is rows of keys, by column.
type keyColumns [][]columnar.Value

func randomKeys(r columnartest.Random, rows int) keyColumns {
	keys := make(keyColumns, columnartest.Pick(r, 1, 1, 2, 3))
	for i := range keys {
		// The types that pack come up more often.
		t := columnartest.Pick(r, columnar.TypeBigInt, columnar.TypeBigInt, columnar.TypeVarchar, columnartest.Pick(r, columnartest.Types...))
		keys[i] = r.Values(t, rows)
	}
	return keys
}

func integers(n int, value func(i int) int64) []columnar.Value {
	values := make([]columnar.Value, n)
	for i := range values {
		values[i] = columnar.IntValue(columnar.TypeBigInt, value(i))
	}
	return values
}

// collidingKeys is n rows of a few dozen 128-bit keys that all have one hash.
func collidingKeys(t *testing.T, r columnartest.Random, n int) keyColumns {
	t.Helper()
	var distinct []columnar.Value
	for hi := range 80 {
		if x := (columnar.Int128{Hi: int64(hi), Lo: 7 ^ kernel.Hash(uint64(hi))}); x.Int64() >= 0 {
			if hashWide(x) != kernel.Hash(7) {
				t.Fatalf("%v does not collide", x)
			}
			distinct = append(distinct, columnar.Value{Type: columnar.TypeHugeInt, Int: x})
		}
	}
	values := make([]columnar.Value, n)
	for i := range values {
		values[i] = columnartest.Pick(r, distinct...)
	}
	return keyColumns{values}
}

func (k keyColumns) types() (types []columnar.Type) {
	for _, column := range k {
		types = append(types, column[0].Type)
	}
	return types
}

func (k keyColumns) slice(from, to int) keyColumns {
	part := slices.Clone(k)
	for i := range part {
		part[i] = part[i][from:to]
	}
	return part
}

// identity is the same for two rows exactly when GROUP BY would put them together.
func (k keyColumns) identity(row int) string {
	var id strings.Builder
	for _, column := range k {
		if v := column[row]; v.Null {
			id.WriteString("null;")
		} else {
			fmt.Fprintf(&id, "%x %x %x %x %x;", v.Int.Hi, v.Int.Lo, columnar.FloatKey(v.Float), v.Text, v.Interval.Span().String())
		}
	}
	return id.String()
}

// visit shows the keys in batches of random sizes and forms, with the number of each batch's first row.
func (k keyColumns) visit(t *testing.T, r columnartest.Random, mem *columnar.Lease, f func(from int, keys []*columnar.Vector)) {
	t.Helper()
	from, scratches := 0, columnar.NewScratches(mem, len(k))
	r.Push(t, k, func(b *columnar.Batch) error {
		vectors := make([]*columnar.Vector, len(k))
		for i, c := range b.Cols {
			if vectors[i] = c.Vec; c.Rows != nil {
				vectors[i] = scratches[i].Take(c.Vec, c.Rows)
			}
		}
		f(from, vectors)
		from += b.Len
		return nil
	})
}

// collect puts the keys in one vector per column, as a join's build side has them.
func (k keyColumns) collect(t *testing.T, r columnartest.Random, mem *columnar.Lease, types []columnar.Type) (vectors []*columnar.Vector) {
	t.Helper()
	block := columnar.NewBlock(types, mem, columnar.NewArena(mem))
	r.Push(t, k, func(b *columnar.Batch) error {
		block.Append(b)
		return nil
	})
	for i := range types {
		vectors = append(vectors, block.Column(i))
	}
	return vectors
}

// goroutines runs each part side by side. poll is every worker's Poll.
func goroutines(pool *columnar.Pool, count int, poll func() error) Workers {
	return Workers{Count: count, Run: func(parts int, work func(Worker) error) error {
		var running sync.WaitGroup
		errs := make([]error, parts)
		for part := range parts {
			running.Go(func() {
				mem := pool.Lease()
				defer mem.Release()
				errs[part] = work(Worker{Part: part, Mem: mem, Poll: poll})
			})
		}
		running.Wait()
		return errors.Join(errs...)
	}}
}

func carryOn() error { return nil }

func eachSeed(t *testing.T, seeds int, test func(*testing.T, columnartest.Random)) {
	t.Helper()
	if testing.Short() {
		seeds = (seeds + 3) / 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, columnartest.New(seed)) })
	}
}

func TestHashDependsOnValuesAlone(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, r columnartest.Random) {
		keys, mem := randomKeys(r, 1+r.IntN(3000)), columnartest.Lease(t)
		hasher, seen := NewHasher(mem, len(keys)), map[string]uint64{}
		for range 2 {
			keys.visit(t, r, mem, func(from int, vectors []*columnar.Vector) {
				for i, hash := range hasher.Hash(vectors, vectors[0].Len) {
					id := keys.identity(from + i)
					if earlier, ok := seen[id]; ok && earlier != hash {
						t.Fatalf("key %s hashed to %x and then to %x", id, earlier, hash)
					}
					seen[id] = hash
				}
			})
		}
	})
}
