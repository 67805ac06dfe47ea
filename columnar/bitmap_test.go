package columnar_test

import (
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

func randomBitmap(r columnartest.Random, n int) columnar.Bitmap {
	b := make(columnar.Bitmap, columnar.Words(n))
	for w := range b {
		b[w] = columnartest.Pick(r, 0, ^uint64(0), r.Uint64(), r.Uint64())
	}
	return b
}

func bitsOf(b columnar.Bitmap, n int) []bool {
	bits := make([]bool, n)
	for i := range bits {
		bits[i] = b == nil || b[i/64]&(1<<(i%64)) != 0
	}
	return bits
}

func setRows(bits []bool) []int32 {
	rows := []int32{}
	for i, on := range bits {
		if on {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

func TestBitmapFollowsASliceOfBools(t *testing.T) {
	r, mem := columnartest.New(1), columnartest.Lease(t)
	var positions []int32
	for range 20_000 {
		n := columnartest.Pick(r, 1, 64, 128, 1+r.IntN(300))
		b, other := randomBitmap(r, n), columnartest.Pick(r, nil, randomBitmap(r, n), randomBitmap(r, n))
		want, others, at := bitsOf(b, n), bitsOf(other, n), r.IntN(n)
		each := func(f func(i int) bool) {
			for i := range want {
				want[i] = f(i)
			}
		}
		operation := r.IntN(7)
		switch operation {
		case 0:
			b.Set(at)
			want[at] = true
		case 1:
			b.Clear(at)
			want[at] = false
		case 2:
			b.Put(at, others[0])
			want[at] = others[0]
		case 3:
			b.Fill()
			each(func(int) bool { return true })
		case 4:
			b.Invert()
			each(func(i int) bool { return !want[i] })
		case 5:
			b.And(other)
			each(func(i int) bool { return want[i] && others[i] })
		default:
			from := r.IntN(n)
			count := min(n-at, n-from)
			b.CopyBits(at, other, from, count)
			want = append(want[:at], others[from:from+count]...)
			n = len(want)
		}
		rows := setRows(want)
		if !slices.Equal(bitsOf(b, n), want) || b.Count(n) != len(rows) || b.Get(at) != want[at] || (b.Bit(at) == 1) != want[at] {
			t.Fatalf("operation %d at bit %d of %d left %x, want bits %v", operation, at, n, b, rows)
		}
		if positions = columnar.Positions(mem, positions, b, n); !slices.Equal(positions, rows) {
			t.Fatalf("got positions %v, want %v", positions, rows)
		}
	}
}
