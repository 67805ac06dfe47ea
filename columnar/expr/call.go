package expr

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/internal/sqlerr"
)

// call runs a kernel, and keeps narrow forms, codes and NULLs out of its way.
type call struct {
	frame  *frame
	expr   *Expr
	args   []*node
	kernel function.Kernel

	out       *columnar.Scratch
	converted []columnar.Scratch
	inputs    []*columnar.Vector

	// For leaving NULLs out; made when first needed.
	valid     columnar.Bitmap
	rows      []int32
	compacted []columnar.Scratch
}

func (f *frame) call(e *Expr) func() (*columnar.Vector, error) {
	if e.Func.Is(function.Relabel) {
		arg, out := f.compile(e.Args[0]), new(columnar.Vector)
		return func() (*columnar.Vector, error) {
			v, err := arg.eval()
			if err == nil {
				*out = *v
				out.Type = e.Type
			}
			return out, err
		}
	}
	scratches := columnar.NewScratches(f.mem, len(e.Args)+1)
	c := &call{
		frame: f, expr: e, kernel: e.Func.Kernel,
		out: &scratches[0], converted: scratches[1:], inputs: make([]*columnar.Vector, len(e.Args)),
	}
	for _, arg := range e.Args {
		c.args = append(c.args, f.compile(arg))
	}
	return c.compute
}

// open is put off until a row arrives, since a bad constant is an error only then.
func (c *call) open() (err error) {
	consts := make([]*columnar.Value, len(c.args))
	for i, arg := range c.expr.Args {
		if !arg.IsNull() {
			consts[i] = arg.Value
		}
	}
	c.kernel, err = c.expr.Func.Open(c.frame.mem, consts)
	return err
}

func (c *call) compute() (*columnar.Vector, error) {
	f, hasNulls := c.expr.Func, false
	for i, arg := range c.args {
		v, err := arg.eval()
		if err != nil {
			return nil, err
		}
		if v.Dict != nil || !f.Is(function.AnyWidth) {
			v = c.converted[i].Full(v, nil)
		}
		c.inputs[i], hasNulls = v, hasNulls || v.Valid != nil
	}
	n := c.frame.batch.Len
	if !hasNulls || f.Is(function.SeesNulls) {
		return &c.out.Vector, c.run(n)
	}
	if f.Is(function.Infallible) || f.Is(function.AnyWidth) {
		if c.run(n) == nil {
			valid := c.out.Nullable()
			for _, v := range c.inputs {
				valid.And(v.Valid)
			}
			return &c.out.Vector, nil
		}
	}
	return c.runWithoutNulls(n)
}

func (c *call) run(n int) error {
	if c.kernel == nil {
		if err := c.open(); err != nil {
			return sqlerr.At(err, c.expr.Pos)
		}
	}
	form := c.expr.Type.Form()
	if c.expr.Type == columnar.TypeBoolean {
		form = columnar.FormBits
	}
	c.out.Reset(c.expr.Type, form, n)
	if err := c.kernel(c.out, c.inputs); err != nil {
		return sqlerr.At(err, c.expr.Pos)
	}
	return nil
}

func (c *call) runWithoutNulls(n int) (*columnar.Vector, error) {
	mem := c.frame.mem
	if c.compacted == nil {
		c.compacted = columnar.NewScratches(mem, len(c.args)+2)
	}
	widened, spread := &c.compacted[len(c.args)], &c.compacted[len(c.args)+1]
	c.valid = columnar.Reuse(mem, c.valid, columnar.Words(n))
	c.valid.Fill()
	for _, v := range c.inputs {
		c.valid.And(v.Valid)
	}
	if c.rows = columnar.Positions(mem, c.rows, c.valid, n); len(c.rows) == 0 {
		return spread.Repeat(columnar.NullValue(c.expr.Type), n), nil
	}
	for i, v := range c.inputs {
		c.inputs[i] = c.compacted[i].Take(v, c.rows)
		c.inputs[i].Valid = nil
	}
	if err := c.run(len(c.rows)); err != nil {
		return nil, err
	}
	result := widened.Flat(&c.out.Vector, nil)
	spread.ResetToNulls(result.Type, result.Form, n).Range = result.Range
	spread.Scatter(result, c.rows)
	return &spread.Vector, nil
}
