package expr

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/volleysql/volley/columnar"
)

// Layout says where each column stands in a batch.
type Layout map[ColumnID]int

// LayoutOf is the layout of batches that hold the given columns in order.
func LayoutOf(columns []*Expr) Layout {
	layout := make(Layout, len(columns))
	for i, c := range columns {
		layout[c.ID] = i
	}
	return layout
}

// Evaluator computes expressions over batches, for one task. Equal subexpressions are
// computed once per batch.
//
// Kernels only ever see dense vectors: a column's surviving rows are gathered when it is
// first read, and a branch that only some rows take gets a batch of just those. So no
// kernel knows of selections, and none raises an error for a row that does not reach it.
type Evaluator struct {
	frame *frame
	roots []*node
}

// NewEvaluator prepares the expressions for batches of the given layout.
func NewEvaluator(mem *columnar.Lease, layout Layout, exprs ...*Expr) *Evaluator {
	e := &Evaluator{frame: &frame{mem: mem, layout: layout}}
	for _, root := range exprs {
		e.roots = append(e.roots, e.frame.compile(root))
	}
	return e
}

// Load makes b the batch that Eval works on, and ends the life of earlier results.
func (e *Evaluator) Load(b *columnar.Batch) { e.frame.load(b) }

// Eval computes expression i. The result is dense, but may be in a narrow form or be codes.
func (e *Evaluator) Eval(i int) (*columnar.Vector, error) { return e.roots[i].eval() }

// EvalAll loads b and appends every expression's result to out.
func (e *Evaluator) EvalAll(b *columnar.Batch, out []*columnar.Vector) ([]*columnar.Vector, error) {
	e.Load(b)
	for _, root := range e.roots {
		v, err := root.eval()
		if err != nil {
			return nil, err
		}
		out = append(out, v)
	}
	return out, nil
}

// Evaluate computes an expression that refers to no column.
func Evaluate(e *Expr) (columnar.Value, error) {
	if e.Op == OpConst {
		return *e.Value, nil
	}
	evaluator := NewEvaluator(new(columnar.Lease), nil, e)
	evaluator.Load(&columnar.Batch{Len: 1})
	v, err := evaluator.Eval(0)
	if err != nil {
		return columnar.Value{}, err
	}
	value := v.Value(0)
	runtime.KeepAlive(evaluator) // it owns the bytes behind v's strings
	return value, nil
}

// frame is a set of expressions that all see the same rows.
type frame struct {
	mem    *columnar.Lease
	layout Layout
	nodes  Map[*node]
	// perRow is set where trying a dictionary's entries is pointless, because it has been tried above.
	perRow bool

	batch *columnar.Batch
	epoch int
}

func (f *frame) load(b *columnar.Batch) {
	f.batch = b
	f.epoch++
}

// node is a compiled expression and its result for the frame's current batch.
type node struct {
	frame   *frame
	compute func() (*columnar.Vector, error)
	epoch   int
	result  *columnar.Vector
}

func (n *node) eval() (*columnar.Vector, error) {
	if n.epoch != n.frame.epoch {
		var err error
		if n.result, err = n.compute(); err != nil {
			return nil, err
		}
		n.epoch = n.frame.epoch
	}
	return n.result, nil
}

func (f *frame) compile(e *Expr) *node {
	n, ok := f.nodes.Get(e)
	if ok {
		return n
	}
	n = &node{frame: f}
	if column := f.soleTextColumn(e); column != nil {
		f.perRow = true
		n.compute = newPerEntry(f, e, column, f.computation(e)).compute
		f.perRow = false
	} else {
		n.compute = f.computation(e)
	}
	f.nodes.Put(e, n)
	return n
}

func (f *frame) computation(e *Expr) func() (*columnar.Vector, error) {
	switch e.Op {
	case OpColumn:
		at, out := f.position(e.ID), columnar.NewScratch(f.mem)
		return func() (*columnar.Vector, error) {
			c := f.batch.Cols[at]
			return out.Take(c.Vec, c.Rows), nil
		}
	case OpConst:
		return f.constant(*e.Value)
	case OpCall:
		return f.call(e)
	case OpAnd, OpOr:
		return newLogic(f, e).compute
	case OpCase, OpCoalesce:
		if canBlend(e) {
			return newBlend(f, e).compute
		}
		return newChoice(f, e).compute
	case OpIn:
		return newMembership(f, e).compute
	}
	panic(fmt.Sprintf("%s was not replaced before evaluation", e))
}

func (f *frame) position(id ColumnID) int {
	at, ok := f.layout[id]
	if !ok {
		panic(fmt.Sprintf("column %d is not in the batch", id))
	}
	return at
}

// constant fills a vector once, for the longest batch so far.
func (f *frame) constant(value columnar.Value) func() (*columnar.Vector, error) {
	s := columnar.NewScratches(f.mem, 2)
	filled, window := &s[0], &s[1]
	return func() (*columnar.Vector, error) {
		if n := f.batch.Len; n > filled.Len {
			filled.Repeat(value, min(max(n, 2*filled.Len), max(n, columnar.BatchRows)))
		}
		return window.Window(&filled.Vector, 0, f.batch.Len), nil
	}
}

// branch is an expression that is computed for only some rows of its parent's batch.
type branch struct {
	root     *node
	selector *columnar.Selector
}

func (f *frame) branch(e *Expr) branch {
	own := &frame{mem: f.mem, layout: f.layout, perRow: f.perRow}
	return branch{own.compile(e), columnar.NewSelector(f.mem)}
}

// eval computes the branch for the given rows of b, or for all if rows is nil.
func (br branch) eval(b *columnar.Batch, rows []int32) (*columnar.Vector, error) {
	switch {
	case rows == nil || len(rows) == b.Len:
		br.root.frame.load(b)
	default:
		br.root.frame.load(br.selector.Select(b, rows))
	}
	return br.root.eval()
}

// Fold computes e now if its arguments are constants. One that fails is left to fail when,
// and if, a row reaches it.
func Fold(e *Expr) *Expr {
	if e.Op <= OpDeferred || e.Volatile() || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Op != OpConst }) {
		return e
	}
	value, err := Evaluate(e)
	if err != nil {
		return e
	}
	value.Type = e.Type
	return Const(value)
}
