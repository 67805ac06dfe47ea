package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// inSmallBitmap holds a set of 256 bits in registers. The low byte of each lane
// looks up its byte of the set and its bit in that byte; the others are ignored.
func inSmallBitmap(e *emitter) {
	v, set := arg("v"), Mem{Base: arg("bits")}
	lo, within := e.splat(arg("lo")), e.atMost(e.splat(arg("span")))
	powers, lowByte := e.pattern(0x8040201008040201), e.constant(0xff)

	var lookUp func(d vector) (setByte, bit vector)
	if e.level == avx512 {
		table := e.do(VBROADCASTI64X4, set)
		lookUp = func(d vector) (vector, vector) {
			return e.do(VPERMB, table, e.do(VPSRLW, U8(3), d)), e.do(VPERMB, powers, d)
		}
	} else {
		low, high, nibble := YMM(), YMM(), e.pattern(0x0f0f0f0f0f0f0f0f)
		VBROADCASTI128(set, low)
		VBROADCASTI128(set.Offset(16), high)
		lookUp = func(d vector) (vector, vector) {
			index := e.and(e.do(VPSRLW, U8(3), d), nibble)
			setByte := e.blend(d, e.do(VPSHUFB, index, low), e.do(VPSHUFB, index, high))
			return setByte, e.do(VPSHUFB, e.and(d, nibble), powers)
		}
	}
	e.fillMask(func(c cursor) truth {
		d := e.sub(e.load(c.in(v, e.width)), lo)
		setByte, bit := lookUp(d)
		return e.both(within(d), e.hasAll(setByte, e.and(bit, lowByte)))
	})
}

// hasAll tests whether every bit of want is set in v.
func (e *emitter) hasAll(v, want vector) truth { return e.equal(e.and(v, want), want) }

// bitAt returns a function that gives 1 << (n % bits in a lane).
func (e *emitter) bitAt() func(n vector) vector {
	one := e.constant(1)
	if e.level == avx512 {
		return func(n vector) vector { return e.do(bySize{2: VPROLVD, 3: VPROLVQ}.of(e.lane), n, one) }
	}
	modulus := e.constant(uint64(8*e.lane - 1))
	return func(n vector) vector { return e.do(bySize{2: VPSLLVD, 3: VPSLLVQ}.of(e.lane), e.and(n, modulus), one) }
}

// gather loads array[index] in the wanted lanes and zero in the others, which
// touch no memory. It destroys wanted.
func (e *emitter) gather(array reg.Register, index vector, wanted truth) vector {
	op, m := VPGATHERQQ, Mem{Base: array, Index: index, Scale: uint8(e.lane)}
	if e.lane == 4 {
		op = VPGATHERDD
	}
	result := e.zero()
	if e.level == avx2 {
		op(wanted, m, result)
	} else {
		op(m, wanted, result)
	}
	return result
}

func inBitmap(e *emitter) {
	e.lane = max(e.width, 4)
	v, set, span := arg("v"), arg("bits"), arg("span")
	lo, within, bitAt := e.splat(arg("lo")), e.atMost(e.splat(span)), e.bitAt()
	shift := bits.TrailingZeros(uint(8 * e.lane))
	fetch := func(index vector, wanted truth) vector { return e.gather(set, index, wanted) }
	if e.level == avx512 {
		SHRQ(U8(shift), span)
		fetch = e.windowOrGather(set, span)
	}
	e.fillMask(func(c cursor) truth {
		d := e.sub(e.loadExtended(c.in(v, e.width)), lo)
		word := fetch(e.shiftRight(d, shift), within(d))
		return e.hasAll(word, bitAt(d))
	})
}

// windowOrGather is gather with a short cut for ascending keys: if all indexes
// lie within one vector's length of the first, one load and a shuffle will do.
func (e *emitter) windowOrGather(array, lastIndex reg.Register) func(vector, truth) vector {
	windowEnd := e.constant(uint64(e.lanes()))
	SUBQ(I8(e.lanes()-1), lastIndex)
	return func(index vector, wanted truth) vector {
		const notLess = U8(5)
		result, start, scattered, done := e.vector(), GP64(), e.newLabel("scattered"), e.newLabel("fetched")
		if e.lane == 4 {
			VMOVD(index.AsX(), start.As32())
		} else {
			VMOVQ(index.AsX(), start)
		}
		offset := e.sub(index, e.do(bySize{2: VPBROADCASTD, 3: VPBROADCASTQ}.of(e.lane), index.AsX()))
		far := e.compare(bySize{2: VPCMPUD, 3: VPCMPUQ}.of(e.lane), notLess, windowEnd, offset)
		KORTESTW(far, far)
		JNZ(scattered)
		CMPQ(start, lastIndex)
		JG(scattered)
		window := Mem{Base: array, Index: start, Scale: uint8(e.lane)}
		[...]func(m, index, k, result Op){4: VPERMD_Z, 8: VPERMQ_Z}[e.lane](window, offset, wanted, result)
		JMP(done)
		Label(string(scattered))
		e.move(e.gather(array, index, wanted), result)
		Label(string(done))
		return result
	}
}

func inBloom(e *emitter) {
	v, words, last, bitAt := arg("v"), arg("words"), e.splat(arg("last")), e.bitAt()
	e.fillMask(func(c cursor) truth {
		h := e.load(c.in(v, 8))
		word := e.gather(words, e.and(e.shiftRight(h, 24), last), e.equal(last, last))
		want := bitAt(h)
		for _, shift := range []int{6, 12, 18} {
			want = e.or(want, bitAt(e.shiftRight(h, shift)))
		}
		return e.hasAll(word, want)
	})
}
