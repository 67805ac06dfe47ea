package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An emitter writes one variant of a family. Its methods hide the differences
// between levels and lane widths, so that each family is written once.
type emitter struct {
	level  level
	width  int          // bytes per element in memory
	lane   int          // bytes per element in a register
	rows   reg.Register // a positive multiple of 64
	labels int
}

type (
	vector      = reg.VecVirtual
	instruction = func(...Op)
	// bySize lists the forms of an instruction for 1, 2, 4 and 8 bytes.
	bySize [4]instruction
)

func (forms bySize) of(size int) instruction { return forms[bits.TrailingZeros(uint(size))] }

// pick returns the choice for the emitter's level.
func pick[T any](e *emitter, forAVX2, forAVX512 T) T {
	if e.level == avx2 {
		return forAVX2
	}
	return forAVX512
}

func (e *emitter) lanes() int     { return pick(e, 32, 64) / e.lane }
func (e *emitter) vector() vector { return pick(e, YMM, ZMM)() }

func (e *emitter) newLabel(name string) LabelRef {
	e.labels++
	return LabelRef(fmt.Sprintf("%v_%d_%s%d", e.level, 8*e.width, name, e.labels))
}

// do emits an instruction whose last operand, the result, is a new vector.
func (e *emitter) do(op instruction, sources ...Op) vector {
	result := e.vector()
	op(append(sources, result)...)
	return result
}

func (e *emitter) load(m Mem) vector     { return e.do(e.move, m) }
func (e *emitter) store(v vector, m Mem) { e.move(v, m) }

func (e *emitter) move(ops ...Op) {
	if e.level == avx2 {
		VMOVDQU(ops[0], ops[1])
		return
	}
	VMOVDQU64(ops...)
}

// loadExtended loads elements and sign-extends each to a lane.
func (e *emitter) loadExtended(m Mem) vector {
	switch e.lane {
	case e.width:
		return e.load(m)
	case 4:
		return e.do(bySize{VPMOVSXBD, VPMOVSXWD}.of(e.width), m)
	}
	return e.do(bySize{VPMOVSXBQ, VPMOVSXWQ, VPMOVSXDQ}.of(e.width), m)
}

// splat copies the low bytes of r into every lane.
func (e *emitter) splat(r reg.Register) vector {
	x := XMM()
	VMOVQ(r, x)
	return e.do(bySize{VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ}.of(e.lane), x)
}

// constant copies c into every lane.
func (e *emitter) constant(c uint64) vector {
	r := GP64()
	MOVQ(U64(c), r)
	return e.splat(r)
}

// pattern repeats the eight bytes of c, whatever the lane width.
func (e *emitter) pattern(c uint64) vector {
	return (&emitter{level: e.level, lane: 8}).constant(c)
}

func (e *emitter) zero() vector {
	v := e.vector()
	e.bitwise(VPXOR, VPXORQ)(v, v, v)
	return v
}

func (e *emitter) bitwise(vex func(a, b, result Op), evex instruction) instruction {
	return pick(e, func(ops ...Op) { vex(ops[0], ops[1], ops[2]) }, evex)
}

func (e *emitter) and(a, b vector) vector { return e.do(e.bitwise(VPAND, VPANDQ), b, a) }
func (e *emitter) or(a, b vector) vector  { return e.do(e.bitwise(VPOR, VPORQ), b, a) }
func (e *emitter) xor(a, b vector) vector { return e.do(e.bitwise(VPXOR, VPXORQ), b, a) }

func (e *emitter) add(a, b vector) vector {
	return e.do(bySize{VPADDB, VPADDW, VPADDD, VPADDQ}.of(e.lane), b, a)
}

func (e *emitter) sub(a, b vector) vector {
	return e.do(bySize{VPSUBB, VPSUBW, VPSUBD, VPSUBQ}.of(e.lane), b, a)
}

func (e *emitter) shiftRight(a vector, n int) vector {
	return e.do(bySize{nil, VPSRLW, VPSRLD, VPSRLQ}.of(e.lane), U8(n), a)
}

// mul multiplies 64-bit lanes, which AVX2 must do by halves.
func (e *emitter) mul(a, b vector) vector {
	if e.level == avx512 {
		return e.do(VPMULLQ, b, a)
	}
	cross := e.add(e.do(VPMULUDQ, e.shiftRight(a, 32), b), e.do(VPMULUDQ, e.shiftRight(b, 32), a))
	return e.add(e.do(VPMULUDQ, a, b), e.do(VPSLLQ, U8(32), cross))
}

// blend takes the bytes of b where the top bit of choice is set, else those of a.
func (e *emitter) blend(choice, a, b vector) vector {
	result := e.vector()
	VPBLENDVB(choice, b, a, result)
	return result
}

// A cursor is the first row of one vector within a loop.
type cursor struct {
	row  reg.Register
	part int // which of the iteration's vectors this is
	skip int // rows in the parts before it
}

// in addresses the cursor's row in an array of elements of the given size.
func (c cursor) in(array reg.Register, size int) Mem {
	return Mem{Base: array, Index: c.row, Scale: uint8(size), Disp: c.skip * size}
}

// parts is the number of vectors in one iteration.
func (e *emitter) parts() int { return min(4, 64/e.lanes()) }

// loop repeats body, which handles step rows, until the rows are used up.
func (e *emitter) loop(step int, body func(row reg.Register)) {
	row, top := GP64(), e.newLabel("loop")
	XORQ(row, row)
	Label(string(top))
	body(row)
	ADDQ(I8(step), row)
	CMPQ(row, e.rows)
	JB(top)
}

// each loops over all vectors.
func (e *emitter) each(body func(cursor)) {
	e.loop(e.parts()*e.lanes(), func(row reg.Register) {
		for part := range e.parts() {
			body(cursor{row, part, part * e.lanes()})
		}
	})
}
