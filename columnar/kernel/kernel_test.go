package kernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func supportedLevels() []Level {
	return []Level{Portable, AVX2, AVX512}[:cpuLevel()+1]
}

// A trial is one length at one level, with its own random numbers.
type trial struct {
	*testing.T
	*rand.Rand
	n int
}

func forAllLengths(t *testing.T, check func(trial)) {
	for _, level := range supportedLevels() {
		t.Run(level.String(), func(t *testing.T) {
			defer SetLevel(SetLevel(level))
			for n := range 301 {
				t.Run(strconv.Itoa(n), func(t *testing.T) { check(trial{t, rand.New(rand.NewPCG(7, uint64(n))), n}) })
			}
			check(trial{t, rand.New(rand.NewPCG(7, 7)), 2048})
		})
	}
}

// border returns a value at or near a limit of some integer width, or any value.
func border[T Int](t trial) T {
	if t.IntN(4) == 0 {
		return T(t.Uint64())
	}
	edges := []int64{0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, math.MinInt64}
	return T(edges[t.IntN(len(edges))]*(1-2*t.Int64N(2)) + t.Int64N(5) - 2)
}

func borders[T Int](t trial) []T {
	return fenced(t.T, fill(t.n, func() T { return border[T](t) }))
}

func maskOf(n int, marked func(i int) bool) []uint64 {
	mask := make([]uint64, (n+63)/64)
	for i := range n {
		if marked(i) {
			mask[i/64] |= 1 << (i % 64)
		}
	}
	return mask
}

// expect checks that run writes exactly want to the start of a longer slice.
func expect[T Int | uint64](t trial, name string, want []T, run func(out []T)) {
	t.Helper()
	const filler = 0x5a
	out := slices.Repeat([]T{filler}, len(want)+1)
	run(out)
	for i, w := range append(want, filler) {
		if out[i] != w {
			t.Fatalf("%s of %d rows: element %d of %d is %#x, want %#x", name, t.n, i, len(want), out[i], w)
		}
	}
}

func expectMask(t trial, name string, marked func(i int) bool, run func(mask []uint64)) {
	t.Helper()
	expect(t, name, maskOf(t.n, marked), run)
}

func expectEach[T Int | uint64](t trial, name string, value func(i int) T, run func(out []T)) {
	t.Helper()
	want := make([]T, t.n)
	for i := range want {
		want[i] = value(i)
	}
	expect(t, name, want, run)
}

func TestInt8(t *testing.T)  { forAllLengths(t, checkWidth[int8]) }
func TestInt16(t *testing.T) { forAllLengths(t, checkWidth[int16]) }
func TestInt32(t *testing.T) { forAllLengths(t, checkWidth[int32]) }
func TestInt64(t *testing.T) { forAllLengths(t, checkWidth[int64]) }

func checkWidth[T Int](t trial) {
	a, b, wide := borders[T](t), borders[T](t), borders[int64](t)
	for range 8 {
		x, y := border[T](t), border[T](t)
		lo, hi := min(x, y), max(x, y)
		expectMask(t, "InRange", func(i int) bool { return lo <= a[i] && a[i] <= hi }, func(m []uint64) { InRange(m, a, lo, hi) })
	}
	expectMask(t, "Less", func(i int) bool { return a[i] < b[i] }, func(m []uint64) { Less(m, a, b) })
	expectMask(t, "Equal", func(i int) bool { return a[i] == b[i] }, func(m []uint64) { Equal(m, a, b) })
	expectEach(t, "Widen", func(i int) int64 { return int64(a[i]) }, func(out []int64) { Widen(out, a) })
	expectEach(t, "Narrow", func(i int) T { return T(wide[i]) }, func(out []T) { Narrow(out, wide) })
	rows := fill(t.n, func() int32 { return t.Int32N(int32(t.n)) })
	expectEach(t, "Gather", func(i int) int64 { return int64(a[rows[i]]) }, func(out []int64) { Gather(out, a, rows) })
	for _, words := range []int{0, 1, 3, 4, 5, 8, 40, 1100} {
		checkBitmap[T](t, fenced(t.T, fill(words, t.Uint64)))
	}
}

func checkBitmap[T Int](t trial, set []uint64) {
	size, far := 64*int64(len(set)), borders[T](t)
	for _, base := range []int64{0, border[int64](t), int64(border[T](t)), int64(border[T](t)) - size/2} {
		near := fill(t.n, func() T { return T(base - 70 + t.Int64N(size+140)) })
		for _, v := range [][]T{far, near, slices.Sorted(slices.Values(near))} {
			expectMask(t, "InBitmap", func(i int) bool {
				d := uint64(int64(v[i]) - base)
				return d < uint64(size) && set[d/64]&(1<<(d%64)) != 0
			}, func(m []uint64) { InBitmap(m, v, base, set) })
		}
	}
}

func TestFloatInRange(t *testing.T) {
	special := []float64{math.NaN(), math.Inf(-1), -math.MaxFloat64, -1, math.Copysign(0, -1), 0, math.SmallestNonzeroFloat64, 1, math.Inf(1)}
	forAllLengths(t, func(t trial) {
		next := func() float64 { return special[t.IntN(len(special))] }
		v := fenced(t.T, fill(t.n, next))
		for range 8 {
			lo, hi := next(), next()
			expectMask(t, "FloatInRange", func(i int) bool { return lo <= v[i] && v[i] <= hi }, func(m []uint64) { FloatInRange(m, v, lo, hi) })
		}
	})
}

func TestPositions(t *testing.T) {
	forAllLengths(t, func(t trial) {
		for _, density := range []float64{0, 0.02, 0.07, 0.25, 0.6, 0.98, 1} {
			var want []int32
			mask := fenced(t.T, maskOf(t.n, func(i int) bool {
				marked := t.Float64() < density
				if marked {
					want = append(want, int32(i))
				}
				return marked
			}))
			out := fenced(t.T, make([]int32, 64*len(mask)))
			if got := out[:Positions(out, mask)]; !slices.Equal(got, want) {
				t.Fatalf("positions of %x are %v, want %v", mask, got, want)
			}
		}
	})
}

func TestArithmetic(t *testing.T) {
	forAllLengths(t, func(t trial) {
		a, b, mul, add := borders[int64](t), borders[int64](t), border[int64](t), border[int64](t)
		for _, op := range []struct {
			name  string
			value func(i int) int64
			run   func(out, a []int64)
		}{
			{"Add", func(i int) int64 { return a[i] + b[i] }, func(out, a []int64) { Add(out, a, b) }},
			{"Sub", func(i int) int64 { return b[i] - a[i] }, func(out, a []int64) { Sub(out, b, a) }},
			{"Mul", func(i int) int64 { return a[i] * b[i] }, func(out, a []int64) { Mul(out, a, b) }},
			{"Affine", func(i int) int64 { return a[i]*mul + add }, func(out, a []int64) { Affine(out, a, mul, add) }},
		} {
			expectEach(t, op.name, op.value, func(out []int64) { op.run(out, a) })
			expectEach(t, op.name+" in place", op.value, func(out []int64) { op.run(out, out[:copy(out, a)]) })
		}
		expectEach(t, "MulAdd", func(i int) int64 { return b[i] + a[i]*mul + add }, func(out []int64) {
			copy(out, b)
			MulAdd(out, a, mul, add)
		})
	})
}

func TestReductions(t *testing.T) {
	forAllLengths(t, func(t trial) {
		for _, v := range [][]int64{borders[int64](t), fill(t.n, t.Int64), fill(t.n, func() int64 { return -t.Int64() })} {
			var sum int64
			for _, x := range v {
				sum += x
			}
			if got := Sum(v); got != sum {
				t.Fatalf("Sum(%v) = %d, want %d", v, got, sum)
			}
			if len(v) == 0 {
				continue
			}
			if lo, hi := MinMax(v); lo != slices.Min(v) || hi != slices.Max(v) {
				t.Fatalf("MinMax(%v) = %d, %d", v, lo, hi)
			}
		}
	})
}

func TestHashes(t *testing.T) {
	forAllLengths(t, func(t trial) {
		v, seeds := borders[int64](t), fill(t.n, t.Uint64)
		expectEach(t, "HashInts", func(i int) uint64 { return Hash(uint64(v[i])) }, func(out []uint64) { HashInts(out, v) })
		expectEach(t, "CombineInts", func(i int) uint64 { return Combine(seeds[i], Hash(uint64(v[i]))) }, func(acc []uint64) {
			copy(acc, seeds)
			CombineInts(acc, v)
		})
	})
}

// Keys in steps of any power of two, alone or paired, must spread over both the
// top and the bottom bits: partitions use the first and table slots the second.
func TestHashSpreads(t *testing.T) {
	const keys, bucketBits = 1 << 14, 8
	for shift := range 50 {
		for name, hash := range map[string]func(k uint64) uint64{
			"Hash":    func(k uint64) uint64 { return Hash(k << shift) },
			"Combine": func(k uint64) uint64 { return Combine(Hash(k/128<<shift), Hash(k%128<<shift)) },
		} {
			var high, low [1 << bucketBits]int
			seen := map[uint64]bool{}
			for k := range uint64(keys) {
				h := hash(k)
				seen[h] = true
				high[h>>(64-bucketBits)]++
				low[h%(1<<bucketBits)]++
			}
			if fullest := max(slices.Max(high[:]), slices.Max(low[:])); fullest > 2*keys>>bucketBits || len(seen) != keys {
				t.Errorf("%s, steps of 2^%d: %d hashes for %d keys, %d in one bucket", name, shift, len(seen), keys, fullest)
			}
		}
	}
}

func TestBloom(t *testing.T) {
	forAllLengths(t, func(t trial) {
		hashes, words := fenced(t.T, fill(t.n, t.Uint64)), fenced(t.T, make([]uint64, 1<<t.IntN(6)))
		BloomAdd(words, hashes[:t.n/2])
		// A hash passes exactly if adding it would change nothing.
		expectMask(t, "InBloom", func(i int) bool {
			with := slices.Clone(words)
			BloomAdd(with, hashes[i:i+1])
			return i < t.n/2 || slices.Equal(with, words)
		}, func(m []uint64) { InBloom(m, hashes, words) })
	})
}

func TestBloomRejectsMostStrangers(t *testing.T) {
	const keys = 1 << 14
	hashes := make([]uint64, 2*keys)
	for i := range hashes {
		hashes[i] = Hash(uint64(i))
	}
	words, mask := make([]uint64, keys*16/64), make([]uint64, keys/64)
	BloomAdd(words, hashes[:keys])
	InBloom(mask, hashes[keys:], words)
	passed := 0
	for _, word := range mask {
		passed += bits.OnesCount64(word)
	}
	if passed > keys/100 {
		t.Errorf("%d of %d strangers pass a filter of 16 bits per key", passed, keys)
	}
}

func TestShortSlicesPanic(t *testing.T) {
	v, mask := make([]int64, 128), make([]uint64, 2)
	for name, run := range map[string]func(){
		"mask":      func() { InRange(mask[:1], v, 0, 0) },
		"operand":   func() { Less(mask, v, v[:127]) },
		"output":    func() { Add(v[:127], v, v) },
		"positions": func() { Positions(make([]int32, 127), mask) },
		"filter":    func() { InBloom(mask, make([]uint64, 128), nil) },
		"row":       func() { Gather(v, v[:5], slices.Repeat([]int32{5}, 128)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			run()
		})
	}
}

func TestNoAllocation(t *testing.T) {
	if allocations := testing.AllocsPerRun(10, func() {
		var (
			v    [128]int64
			rows [128]int32
			mask [2]uint64
		)
		InRange(mask[:], v[:], 0, 1)
		InBitmap(mask[:], rows[:], 0, []uint64{1})
		Positions(rows[:], mask[:])
		MinMax(v[:])
		Sum(v[:])
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSetLevel(t *testing.T) {
	defer SetLevel(SetLevel(Portable))
	for setting, want := range map[string]Level{"off": Portable, "avx2": min(AVX2, cpuLevel()), "": cpuLevel()} {
		SetLevel(levelNamed(setting))
		if got := SetLevel(Portable); got != want {
			t.Errorf("VOLLEY_SIMD=%s gives %v, want %v", setting, got, want)
		}
	}
}
