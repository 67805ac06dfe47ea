package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// positions stores a fixed number of candidates for each mask word and then
// advances by the true count, so its only branch is between sparse and dense.
func positions(e *emitter) {
	e.lane = 4
	out, mask, n := arg("out"), arg("mask"), GP64()
	XORQ(n, n)
	next := Mem{Base: out, Index: n, Scale: 4}
	expand := pick(e, expandByTable, expandByCompress)(e, next)
	e.loop(64, func(row reg.Register) {
		word, count := GP64(), GP64()
		MOVQ(Mem{Base: mask}, word)
		POPCNTQ(word, count)
		expand(row, word, count)
		ADDQ(count, n)
		ADDQ(I8(8), mask)
	})
	MOVQ(n, Mem{Base: arg("count")})
}

// An expander stores row plus the position of each of the count set bits in word.
type expander func(row reg.Register, word, count reg.GPVirtual)

func expandByCompress(e *emitter, next Mem) expander {
	ramp := GLOBL("ramp", RODATA|NOPTR)
	for i := range 8 {
		DATA(8*i, U64(0x0706050403020100+0x0808080808080808*uint64(i)))
	}
	numbers := e.load(ramp)
	return func(row reg.Register, word, count reg.GPVirtual) {
		marked, packed, done := K(), ZMM(), e.newLabel("expanded")
		KMOVQ(word, marked)
		// Merging into a fresh copy avoids a false dependency of the zeroing form.
		e.move(numbers, packed)
		VPCOMPRESSB(numbers, marked, packed)
		base := e.splat(row)
		e.store(e.add(e.do(VPMOVZXBD, packed.AsX()), base), next)
		CMPQ(count, I8(16))
		JBE(done)
		for i := 1; i < 4; i++ {
			quarter := XMM()
			VEXTRACTI32X4(U8(i), packed, quarter)
			e.store(e.add(e.do(VPMOVZXBD, quarter), base), next.Offset(64*i))
		}
		Label(string(done))
	}
}

func expandByTable(e *emitter, next Mem) expander {
	const sparse = 4
	table, eight := arg("table"), e.constant(8)
	return func(row reg.Register, word, count reg.GPVirtual) {
		dense, done := e.newLabel("dense"), e.newLabel("expanded")
		CMPQ(count, I8(sparse))
		JA(dense)
		for i := range sparse {
			position := GP64()
			TZCNTQ(word, position)
			ADDQ(row, position)
			MOVL(position.As32(), next.Offset(4*i))
			BLSRQ(word, word)
		}
		JMP(done)

		Label(string(dense))
		base, to := e.splat(row), GP64()
		LEAQ(next, to)
		for range 8 {
			b := GP64()
			MOVBQZX(word.As8(), b)
			SHRQ(U8(8), word)
			e.store(e.add(e.do(VPMOVZXBD, Mem{Base: table, Index: b, Scale: 8}), base), Mem{Base: to})
			POPCNTQ(b, b)
			LEAQ(Mem{Base: to, Index: b, Scale: 4}, to)
			base = e.add(base, eight)
		}
		Label(string(done))
	}
}

func widen(e *emitter) {
	e.lane = 8
	v := arg("v")
	e.fillOut(func(c cursor, _ Mem) vector { return e.loadExtended(c.in(v, e.width)) })
}

func truncate(e *emitter) {
	e.lane = 8
	out, v := arg("out"), arg("v")
	e.each(func(c cursor) {
		bySize{VPMOVQB, VPMOVQW, VPMOVQD, VMOVDQU64}.of(e.width)(e.load(c.in(v, 8)), c.in(out, e.width))
	})
}
