package hashtable

import (
	"math/bits"
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
)

const (
	// Integer keys get a bitmap if that has no more bits than either of these allows.
	bitmapBits       = 1 << 23
	bitmapBitsPerKey = 256

	keysPerBloomWord = 4
)

// KeyFilter tells which values may be in a column: exactly, by a bitmap, for integers that
// lie close enough together, and otherwise by a Bloom filter. It is read-only once built.
type KeyFilter struct {
	// Range bounds the keys, if they are integers of up to 64 bits.
	Range  columnar.Range
	bitmap columnar.Bitmap
	bloom  []uint64
}

func suitsBitmap(r columnar.Range, keys int) bool {
	return r.Known && r.Span() < uint64(max(bitmapBits, bitmapBitsPerKey*keys))
}

// integerRange measures a column of a type of up to 64 bits. It is unknown for any other.
func integerRange(v *columnar.Vector) columnar.Range {
	if v.Type.Form() != columnar.FormInt64 || v.Len == 0 {
		return columnar.Range{}
	}
	return v.Measure()
}

func newKeyFilter(mem *columnar.Lease, ws Workers, keys *columnar.Vector, r columnar.Range) (*KeyFilter, error) {
	f := &KeyFilter{Range: r}
	if suitsBitmap(r, keys.Len) {
		return f, f.fillBitmap(mem, ws, keys)
	}
	return f, f.fillBloom(mem, ws, keys)
}

func (f *KeyFilter) fillBitmap(mem *columnar.Lease, ws Workers, keys *columnar.Vector) error {
	size := int(f.Range.Span()) + 1
	f.bitmap = columnar.Alloc[uint64](mem, columnar.Words(size))
	return byTarget(ws, keys.Len, size, func(w Worker) targetWork[int64] {
		bitmap, window := f.bitmap, columnar.NewScratch(w.Mem)
		offsets := columnar.Alloc[int64](w.Mem, min(keys.Len, columnar.BatchRows))
		return targetWork[int64]{
			clear: func(from, n int) { clear(bitmap[from>>6 : columnar.Words(from+n)]) },
			targets: func(from, n int) []int64 {
				v := window.Window(keys, from, n)
				kernel.Affine(offsets, v.Int64s(), 1, -f.Range.Min)
				replaceNulls(offsets[:n], v.Valid, -1)
				return offsets[:n]
			},
			write: func(_ int, rows []int32, offsets []int64) {
				for _, row := range rows {
					bitmap.Set(int(offsets[row]))
				}
			},
		}
	})
}

// fillBloom gives each worker a filter of its own, and then merges them.
func (f *KeyFilter) fillBloom(mem *columnar.Lease, ws Workers, keys *columnar.Vector) error {
	size := 1 << bits.Len(uint(keys.Len/keysPerBloomWord))
	f.bloom = columnar.Alloc[uint64](mem, size)
	err := ws.byRows(size, func(Worker) func(from, n int) {
		return func(from, n int) { clear(f.bloom[from : from+n]) }
	})
	if err != nil {
		return err
	}
	var merging sync.Mutex
	step := share(keys.Len, ws.Count, columnar.BatchRows)
	return ws.Run(ws.Count, func(w Worker) error {
		own, hasher, window := columnar.Alloc[uint64](w.Mem, size), NewHasher(w.Mem, 1), columnar.NewScratch(w.Mem)
		if err := w.batches(0, size, func(from, n int) { clear(own[from : from+n]) }); err != nil {
			return err
		}
		key := []*columnar.Vector{&window.Vector}
		err := w.batches(w.Part*step, min(keys.Len, (w.Part+1)*step), func(from, n int) {
			window.Window(keys, from, n)
			kernel.BloomAdd(own, hasher.Hash(key, n))
		})
		if err != nil {
			return err
		}
		return w.batches(0, size, func(from, n int) {
			merging.Lock()
			defer merging.Unlock()
			for i, word := range own[from : from+n] {
				f.bloom[from+i] |= word
			}
		})
	})
}

// IsExact reports whether the filter passes nothing but its keys.
func (f *KeyFilter) IsExact() bool { return f.bitmap != nil }

// Kernel returns one task's test. Its argument may be of any width.
func (f *KeyFilter) Kernel(mem *columnar.Lease) function.Kernel {
	if f.bitmap != nil {
		widened := columnar.NewScratch(mem)
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			v := args[0]
			if v.Form == columnar.FormBits {
				v = widened.Widen(v, nil)
			}
			function.InBitmap(out.Bits(), v, f.Range.Min, f.bitmap)
			return nil
		}
	}
	hasher := NewHasher(mem, 1)
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		kernel.InBloom(out.Bits(), hasher.Hash(args, out.Len), f.bloom)
		return nil
	}
}
