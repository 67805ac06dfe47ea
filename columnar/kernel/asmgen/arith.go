package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// fillOut stores value in every vector of the out parameter, which it may read first.
func (e *emitter) fillOut(value func(c cursor, out Mem) vector) {
	out := arg("out")
	e.each(func(c cursor) { e.store(value(c, c.in(out, 8)), c.in(out, 8)) })
}

func binary(op func(e *emitter, a, b vector) vector) func(*emitter) {
	return func(e *emitter) {
		a, b := arg("a"), arg("b")
		e.fillOut(func(c cursor, _ Mem) vector { return op(e, e.load(c.in(a, 8)), e.load(c.in(b, 8))) })
	}
}

// scaled returns a function that gives a*mul + add.
func (e *emitter) scaled() func(cursor) vector {
	a, mul, add := arg("a"), e.splat(arg("mul")), e.splat(arg("add"))
	return func(c cursor) vector { return e.add(e.mul(e.load(c.in(a, 8)), mul), add) }
}

func affine(e *emitter) {
	scaled := e.scaled()
	e.fillOut(func(c cursor, _ Mem) vector { return scaled(c) })
}

func mulAdd(e *emitter) {
	scaled := e.scaled()
	e.fillOut(func(c cursor, out Mem) vector { return e.add(scaled(c), e.load(out)) })
}

// hashed returns a function that gives kernel.Hash of v.
func (e *emitter) hashed() func(cursor) vector {
	v, factor := arg("v"), e.splat(arg("factor"))
	fold := func(x vector) vector { return e.xor(x, e.shiftRight(x, 32)) }
	return func(c cursor) vector {
		return fold(e.mul(fold(e.mul(fold(e.load(c.in(v, 8))), factor)), factor))
	}
}

func hash(e *emitter) {
	hashed := e.hashed()
	e.fillOut(func(c cursor, _ Mem) vector { return hashed(c) })
}

func combine(e *emitter) {
	const swapHalves = U8(0b10_11_00_01)
	hashed, factor := e.hashed(), e.splat(arg("combineFactor"))
	e.fillOut(func(c cursor, out Mem) vector {
		return e.add(e.mul(e.do(VPSHUFD, swapHalves, out), factor), hashed(c))
	})
}

// A reduction folds v into the number that a parameter points to. That number
// starts every lane, so it must be neutral or op must be idempotent.
type reduction struct {
	param string
	op    func(a, b vector) vector
}

// reduce keeps an accumulator per part, so that the parts do not wait for each other.
func (e *emitter) reduce(reductions ...reduction) {
	v := arg("v")
	accumulators := make([][]vector, len(reductions))
	for i, r := range reductions {
		for range e.parts() {
			accumulators[i] = append(accumulators[i], e.do(VPBROADCASTQ, Mem{Base: arg(r.param)}))
		}
	}
	e.each(func(c cursor) {
		x := e.load(c.in(v, 8))
		for i, r := range reductions {
			e.move(r.op(accumulators[i][c.part], x), accumulators[i][c.part])
		}
	})
	const swapHalves = U8(0b01_00_11_10)
	for i, r := range reductions {
		x := accumulators[i][0]
		for _, other := range accumulators[i][1:] {
			x = r.op(x, other)
		}
		if e.level == avx512 {
			x = r.op(x, e.do(VSHUFI64X2, swapHalves, x, x))
		}
		x = r.op(x, e.do(VPERMQ, swapHalves, x))
		x = r.op(x, e.do(VPSHUFD, swapHalves, x))
		VMOVQ(x.AsX(), Mem{Base: arg(r.param)})
	}
}

func sum(e *emitter) { e.reduce(reduction{"sum", e.add}) }

func minMax(e *emitter) {
	least := func(a, b vector) vector { return e.do(VPMINSQ, a, b) }
	greatest := func(a, b vector) vector { return e.do(VPMAXSQ, a, b) }
	if e.level == avx2 {
		least = func(a, b vector) vector { return e.blend(e.greater(a, b).(vector), a, b) }
		greatest = func(a, b vector) vector { return e.blend(e.greater(b, a).(vector), a, b) }
	}
	e.reduce(reduction{"lo", least}, reduction{"hi", greatest})
}
