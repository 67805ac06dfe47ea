package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A truth is a condition per lane: a mask register under AVX-512, and a vector
// whose lanes are all ones or all zeros under AVX2.
type truth = reg.Register

// compare emits an instruction whose result is a new truth.
func (e *emitter) compare(op instruction, sources ...Op) truth {
	if e.level == avx2 {
		return e.do(op, sources...)
	}
	result := K()
	op(append(sources, result)...)
	return result
}

func (e *emitter) equal(a, b vector) truth {
	return e.compare(bySize{VPCMPEQB, VPCMPEQW, VPCMPEQD, VPCMPEQQ}.of(e.lane), b, a)
}

func (e *emitter) greater(a, b vector) truth {
	return e.compare(bySize{VPCMPGTB, VPCMPGTW, VPCMPGTD, VPCMPGTQ}.of(e.lane), b, a)
}

func (e *emitter) both(a, b truth) truth {
	if e.level == avx2 {
		return e.and(a.(vector), b.(vector))
	}
	result := K()
	KANDQ(a, b, result)
	return result
}

// atMost returns a test for lanes that, read as unsigned, do not exceed limit.
func (e *emitter) atMost(limit vector) func(vector) truth {
	const lessOrEqual = U8(2)
	switch {
	case e.level == avx512:
		op := bySize{VPCMPUB, VPCMPUW, VPCMPUD, VPCMPUQ}.of(e.lane)
		return func(v vector) truth { return e.compare(op, lessOrEqual, limit, v) }
	case e.lane < 8:
		op := bySize{VPMINUB, VPMINUW, VPMINUD}.of(e.lane)
		return func(v vector) truth { return e.equal(v, e.do(op, limit, v)) }
	}
	// AVX2 compares 64-bit lanes only as signed; flipping the signs mends the order.
	sign, ones := e.constant(1<<63), e.constant(1<<64-1)
	flipped := e.xor(limit, sign)
	return func(v vector) truth { return e.xor(e.greater(e.xor(v, sign), flipped).(vector), ones) }
}

// fillMask writes the outcome of test for every vector to the mask parameter.
func (e *emitter) fillMask(test func(cursor) truth) {
	mask := arg("mask")
	var previous truth
	e.each(func(c cursor) {
		t := test(c)
		switch {
		case e.level == avx512:
			[...]func(k, m Op){1: KMOVQ, 2: KMOVD, 4: KMOVW, 8: KMOVB}[e.lane](t, Mem{Base: mask, Disp: c.skip / 8})
		case e.lane == 1 || e.lane == 4:
			storeSigns(t, e.lane, Mem{Base: mask, Disp: c.skip / 8})
		case c.part%2 == 1:
			// No instruction reads the signs of 16-bit lanes, and four lanes do
			// not fill a byte, so pairs of vectors are packed to half the width.
			packed := e.do(VPERMQ, U8(0b11_01_10_00), e.do(VPACKSSWB, t, previous))
			storeSigns(packed, e.lane/2, Mem{Base: mask, Disp: (c.skip - e.lanes()) / 8})
		}
		previous = t
		if c.part == e.parts()-1 {
			ADDQ(I8(e.parts()*e.lanes()/8), mask)
		}
	})
}

// storeSigns stores the top bit of each 1-byte or 4-byte lane.
func storeSigns(t truth, lane int, m Mem) {
	signs := GP32()
	if lane == 1 {
		VPMOVMSKB(t, signs)
		MOVL(signs, m)
		return
	}
	VMOVMSKPS(t, signs)
	MOVB(signs.As8(), m)
}

func inRange(e *emitter) {
	v, lo, within := arg("v"), e.splat(arg("lo")), e.atMost(e.splat(arg("span")))
	e.fillMask(func(c cursor) truth { return within(e.sub(e.load(c.in(v, e.width)), lo)) })
}

func floatInRange(e *emitter) {
	const lessOrEqual = U8(0x12) // false for NaN
	v, lo, hi := arg("v"), e.splat(arg("lo")), e.splat(arg("hi"))
	e.fillMask(func(c cursor) truth {
		x := e.load(c.in(v, 8))
		return e.both(e.compare(VCMPPD, lessOrEqual, x, lo), e.compare(VCMPPD, lessOrEqual, hi, x))
	})
}

func less(e *emitter) {
	a, b := arg("a"), arg("b")
	e.fillMask(func(c cursor) truth { return e.greater(e.load(c.in(b, e.width)), e.load(c.in(a, e.width))) })
}

func equal(e *emitter) {
	a, b := arg("a"), arg("b")
	e.fillMask(func(c cursor) truth { return e.equal(e.load(c.in(a, e.width)), e.load(c.in(b, e.width))) })
}
