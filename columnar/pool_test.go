package columnar_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// churn allocates, grows and frees buffers at random. Each holds its own mark, which an overlap would spoil.
func churn(t *testing.T, r columnartest.Random, mem *columnar.Lease) {
	buffers, marks := make([][]uint32, 20), make([]uint32, 20)
	for range 2000 {
		i, n := r.IntN(len(buffers)), r.IntN(columnartest.Pick(r, 2, 300, 20_000))
		if slices.ContainsFunc(buffers[i], func(x uint32) bool { return x != marks[i] }) {
			t.Error("a buffer changed under its owner")
			return
		}
		switch r.IntN(4) {
		case 0:
			columnar.Free(mem, buffers[i])
			buffers[i], marks[i] = columnar.Zeroed[uint32](mem, n), 0
		case 1:
			marks[i] = r.Uint32()
			buffers[i] = columnar.Extend(mem, columnar.Reuse(mem, buffers[i], n)[:0], n, marks[i])
		case 2:
			n += len(buffers[i])
			buffers[i] = columnar.Extend(mem, buffers[i], n, marks[i])
		default:
			n /= 100
			buffers[i] = columnar.Grow(mem, buffers[i], min(n, len(buffers[i])))
			buffers[i] = columnar.Extend(mem, buffers[i], n, marks[i])
		}
		if len(buffers[i]) != n {
			t.Errorf("got %d elements, want %d", len(buffers[i]), n)
		}
	}
	for _, b := range buffers {
		columnar.Free(mem, b)
	}
}

func TestBuffersNeverOverlap(t *testing.T) {
	pool := columnartest.Pool(t)
	shared := pool.Lease()
	var wg sync.WaitGroup
	for seed, mem := range []*columnar.Lease{shared, shared, pool.Lease(), (*columnar.Pool)(nil).Lease()} {
		wg.Go(func() { churn(t, columnartest.New(seed), mem) })
	}
	wg.Wait()
	if shared.Size() != 0 {
		t.Errorf("the lease holds %d bytes after each buffer was freed", shared.Size())
	}
}

func TestLeasesAccountForThePool(t *testing.T) {
	r, pool := columnartest.New(1), columnartest.Pool(t)
	leases := []*columnar.Lease{pool.Lease(), pool.Lease(), pool.Lease()}
	for range 300 {
		mem, size := columnartest.Pick(r, leases...), columnartest.Pick(r, 2000, 5000, 1<<20)
		before := mem.Size()
		if r.IntN(10) == 0 {
			mem.Release()
			pool.Trim()
		} else if columnar.Alloc[byte](mem, size)[size-1] = 1; mem.Size()-before < int64(size) {
			t.Fatalf("%d bytes were counted as %d", size, mem.Size()-before)
		}
		if sum := leases[0].Size() + leases[1].Size() + leases[2].Size(); sum != pool.InUse() {
			t.Fatalf("the leases hold %d bytes and the pool says %d", sum, pool.InUse())
		}
	}
	for _, mem := range leases {
		mem.Release()
	}
}

func TestFreedNeighboursJoin(t *testing.T) {
	r, mem := columnartest.New(2), columnartest.Lease(t)
	buffers := make([][]byte, 50)
	for i := range buffers {
		buffers[i] = columnar.Alloc[byte](mem, 4096)
	}
	columnar.Alloc[byte](mem, 4096) // closes the gap from above
	for _, i := range r.Perm(len(buffers)) {
		columnar.Free(mem, buffers[i])
	}
	if whole := columnar.Alloc[byte](mem, len(buffers)*4096); &whole[0] != &buffers[0][0] {
		t.Error("the freed buffers did not serve one of their total size")
	}
}

func TestBufferLargerThanARegion(t *testing.T) {
	const size = 65<<20 + 1
	mem := columnartest.Lease(t)
	large, small := columnar.Alloc[byte](mem, size), columnar.Alloc[byte](mem, 4096)
	large[size-1] = 1
	if clear(small); large[size-1] != 1 || mem.Size() < size {
		t.Errorf("the buffer ends in %d and counts for %d bytes", large[size-1], mem.Size())
	}
}
