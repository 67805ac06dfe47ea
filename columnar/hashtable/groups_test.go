package hashtable

import (
	"math"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// groupsCheck runs a table beside a Go map.
type groupsCheck struct {
	*Groups
	t       *testing.T
	random  columnartest.Random
	mem     *columnar.Lease
	numbers map[string]int32
	firsts  keyColumns // by number
}

func newGroupsCheck(t *testing.T, r columnartest.Random, types []columnar.Type) *groupsCheck {
	mem := columnartest.Lease(t)
	c := &groupsCheck{Groups: NewGroups(mem, types, columnartest.Pick(r, 0, 1000, 1<<20)), t: t, random: r, mem: mem}
	c.numbers, c.firsts = map[string]int32{}, make(keyColumns, len(types))
	return c
}

func (c *groupsCheck) reset() {
	c.Reset()
	clear(c.numbers)
	clear(c.firsts)
}

func (c *groupsCheck) assign(keys keyColumns) {
	c.t.Helper()
	keys.visit(c.t, c.random, c.mem, func(from int, vectors []*columnar.Vector) {
		ids, fresh := c.Assign(vectors)
		for _, row := range fresh {
			id := keys.identity(from + int(row))
			if _, ok := c.numbers[id]; ok {
				c.t.Fatalf("key %s began a second group", id)
			}
			c.numbers[id] = int32(len(c.numbers))
			for i := range keys {
				c.firsts[i] = append(c.firsts[i], keys[i][from+int(row)])
			}
		}
		for i := range vectors[0].Len {
			if want, ok := c.numbers[keys.identity(from+i)]; !ok || ids[i] != want {
				c.t.Fatalf("row %d is in group %d, want %d (known: %t)", from+i, ids[i], want, ok)
			}
		}
	})
	if c.Len() != len(c.numbers) {
		c.t.Fatalf("%d groups, want %d", c.Len(), len(c.numbers))
	}
	for i, want := range c.firsts {
		columnartest.Check(c.t, c.Keys().Column(i), nil, want)
	}
}

func TestGroupsAgainstAMap(t *testing.T) {
	eachSeed(t, 100, func(t *testing.T, r columnartest.Random) {
		first := randomKeys(r, 1+r.IntN(3000))
		c := newGroupsCheck(t, r, first.types())
		c.assign(first)
		// Other ranges and dictionaries follow, and then the first keys again.
		other, rows := make(keyColumns, len(first)), 1+r.IntN(3000)
		for i, columnType := range first.types() {
			other[i] = r.Values(columnType, rows)
		}
		c.assign(other)
		if r.IntN(3) == 0 {
			c.reset()
		}
		c.assign(first)
	})
}

func TestGroupsKeepTheirNumbersAsKeysSpread(t *testing.T) {
	eachSeed(t, 8, func(t *testing.T, r columnartest.Random) {
		c := newGroupsCheck(t, r, []columnar.Type{columnar.TypeBigInt})
		centre := columnartest.Pick[int64](r, 0, -1<<40, math.MaxInt64-20, math.MinInt64+20)
		var seen []columnar.Value
		var direct []bool
		for bits := 2; bits <= 64; bits += 2 {
			seen = append(seen, integers(100, func(int) int64 { return centre + int64(r.Uint64())>>(64-bits) })...)
			if bits == 12 {
				seen = append(seen, columnar.NullValue(columnar.TypeBigInt))
			}
			c.assign(keyColumns{seen})
			direct = append(direct, c.IsDirect())
		}
		if !direct[0] || slices.Contains(direct[16:], true) {
			t.Errorf("only close keys should index an array, but got %v", direct)
		}
	})
}

func TestGroupsWithCollidingHashes(t *testing.T) {
	eachSeed(t, 8, func(t *testing.T, r columnartest.Random) {
		c := newGroupsCheck(t, r, []columnar.Type{columnar.TypeHugeInt})
		// This key may be packed at first, and has the same hash as the others.
		c.assign(keyColumns{{columnar.IntValue(columnar.TypeHugeInt, 7)}})
		c.assign(collidingKeys(t, r, 30))
		c.assign(collidingKeys(t, r, 3000))
		c.reset()
		c.assign(collidingKeys(t, r, 100))
	})
}
