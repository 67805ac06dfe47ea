package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

const benchRows = 2048

func benchLevels(b *testing.B, name string, run func()) {
	for _, level := range supportedLevels() {
		b.Run(fmt.Sprintf("%s/%v", name, level), func(b *testing.B) {
			defer SetLevel(SetLevel(level))
			for b.Loop() {
				run()
			}
		})
	}
}

func fill[T any](n int, next func() T) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = next()
	}
	return v
}

func benchWidth[T Int](b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	below := func(n int) []T { return fill(benchRows, func() T { return T(rng.IntN(n)) }) }
	x, y, keys := below(100), below(100), below(min(1<<20, 1<<min(8*width[T]()-1, 30)))
	sorted := slices.Sorted(slices.Values(below(benchRows)))
	set := fill(1<<14, rng.Uint64)
	mask, wide := make([]uint64, benchRows/64), make([]int64, benchRows)
	rows := fill(benchRows, func() int32 { return rng.Int32N(benchRows) })
	benchLevels(b, "InRange", func() { InRange(mask, x, 10, 60) })
	benchLevels(b, "Less", func() { Less(mask, x, y) })
	benchLevels(b, "InBitmapSmall", func() { InBitmap(mask, x, 0, set[:2]) })
	benchLevels(b, "InBitmapScattered", func() { InBitmap(mask, keys, 0, set) })
	benchLevels(b, "InBitmapSorted", func() { InBitmap(mask, sorted, 0, set) })
	benchLevels(b, "Widen", func() { Widen(wide, x) })
	benchLevels(b, "Gather", func() { Gather(wide, x, rows) })
	benchLevels(b, "Narrow", func() { Narrow(y, wide) })
}

func BenchmarkInt8(b *testing.B)  { benchWidth[int8](b) }
func BenchmarkInt16(b *testing.B) { benchWidth[int16](b) }
func BenchmarkInt32(b *testing.B) { benchWidth[int32](b) }
func BenchmarkInt64(b *testing.B) { benchWidth[int64](b) }

func BenchmarkWords(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, y, out := fill(benchRows, rng.Int64), fill(benchRows, rng.Int64), make([]int64, benchRows)
	floats, hashes, filter := fill(benchRows, rng.Float64), fill(benchRows, rng.Uint64), fill(1<<14, rng.Uint64)
	mask := make([]uint64, benchRows/64)
	benchLevels(b, "FloatInRange", func() { FloatInRange(mask, floats, 0.2, 0.7) })
	benchLevels(b, "InBloom", func() { InBloom(mask, hashes, filter) })
	benchLevels(b, "MinMax", func() { MinMax(x) })
	benchLevels(b, "Sum", func() { Sum(x) })
	benchLevels(b, "Add", func() { Add(out, x, y) })
	benchLevels(b, "Mul", func() { Mul(out, x, y) })
	benchLevels(b, "Affine", func() { Affine(out, x, 3, 4) })
	benchLevels(b, "MulAdd", func() { MulAdd(out, x, 3, 4) })
	benchLevels(b, "HashInts", func() { HashInts(hashes, x) })
	benchLevels(b, "CombineInts", func() { CombineInts(hashes, x) })
}

func BenchmarkPositions(b *testing.B) {
	const words, batches = benchRows / 64, 1024 // too many masks for the branch predictor to learn
	rng := rand.New(rand.NewPCG(1, 2))
	out := make([]int32, benchRows)
	for _, density := range []float64{0.001, 0.02, 0.2, 0.5, 0.98} {
		masks, batch := maskOf(64*words*batches, func(int) bool { return rng.Float64() < density }), 0
		benchLevels(b, fmt.Sprint(density), func() {
			Positions(out, masks[batch*words:][:words])
			batch = (batch + 1) % batches
		})
	}
}
