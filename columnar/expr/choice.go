package expr

import "github.com/volleysql/volley/columnar"

// choice is CASE or COALESCE: each arm takes some of the rows that are still open, and
// computes a value for those alone.
type choice struct {
	frame *frame
	typ   columnar.Type
	arms  []arm

	mask        columnar.Bitmap
	open, other []int32 // swapped at each arm
	picked      []int32
	out         *columnar.Scratch
}

type arm struct {
	when  *branch // nil in a COALESCE, and for ELSE
	then  branch
	rows  []int32 // that took it
	value *columnar.Vector
	flat  []columnar.Scratch
}

func newChoice(f *frame, e *Expr) *choice {
	c := &choice{frame: f, typ: e.Type, out: columnar.NewScratch(f.mem)}
	for args := e.Args; len(args) > 0; args = args[1:] {
		a := arm{flat: columnar.NewScratches(f.mem, 2)}
		if e.Op == OpCase && len(args) > 1 {
			when := f.branch(args[0])
			a.when, args = &when, args[1:]
		}
		a.then = f.branch(args[0])
		c.arms = append(c.arms, a)
	}
	return c
}

func (c *choice) compute() (*columnar.Vector, error) {
	n := c.frame.batch.Len
	c.open = columnar.Reuse(c.frame.mem, c.open, n)
	copy(c.open, columnar.Sequence(0, n))
	used := 0
	for ; len(c.open) > 0; used++ {
		a := &c.arms[used]
		if err := c.take(a, used == len(c.arms)-1); err != nil {
			return nil, err
		}
		if len(a.rows) == n {
			return a.value, nil
		}
	}
	return c.assemble(c.arms[:used], n), nil
}

// take moves the rows that choose a from the open ones to a's, and computes their values.
func (c *choice) take(a *arm, last bool) (err error) {
	mem, batch := c.frame.mem, c.frame.batch
	if a.when != nil {
		condition, err := a.when.eval(batch, c.open)
		if err != nil {
			return err
		}
		c.mask = TrueRows(mem, c.mask, condition)
		c.split(a)
		if len(a.rows) > 0 {
			a.value, err = a.then.eval(batch, a.rows)
		}
		return err
	}
	if a.value, err = a.then.eval(batch, c.open); err != nil {
		return err
	}
	valid := a.value.Valid
	if last {
		valid = nil
	}
	c.mask = columnar.Reuse(mem, c.mask, columnar.Words(len(c.open)))
	c.mask.CopyBits(0, valid, 0, len(c.open))
	c.split(a)
	if len(a.rows) < a.value.Len {
		a.value = a.flat[0].Take(a.value, c.picked)
		a.value.Valid = nil
	}
	return nil
}

// split gives a the open rows whose bit is set, leaving their places among those in c.picked.
func (c *choice) split(a *arm) {
	mem, open := c.frame.mem, c.open
	c.picked = columnar.Positions(mem, c.picked, c.mask, len(open))
	a.rows = columnar.Reuse(mem, a.rows, len(c.picked))
	columnar.Gather(a.rows, open, c.picked)
	c.mask.Invert()
	c.other = columnar.Positions(mem, c.other, c.mask, len(open))
	if len(open) < c.frame.batch.Len {
		columnar.Gather(c.other, open, c.other)
	}
	c.open, c.other = c.other, open
}

func (c *choice) assemble(arms []arm, n int) *columnar.Vector {
	form, hasNulls := columnar.FormInt64, false
	for i := range arms {
		if a := &arms[i]; len(a.rows) > 0 {
			form, hasNulls = max(form, a.value.Form), hasNulls || a.value.Valid != nil
		}
	}
	if c.typ.Form() != columnar.FormInt128 {
		form = c.typ.Form()
	}
	if hasNulls {
		c.out.ResetToNulls(c.typ, form, n)
	} else {
		c.out.Reset(c.typ, form, n)
	}
	for i := range arms {
		switch a := &arms[i]; {
		case len(a.rows) == 0:
		case form == columnar.FormInt128:
			c.out.Scatter(a.flat[1].Wide(a.value, nil), a.rows)
		default:
			c.out.Scatter(a.flat[1].Flat(a.value, nil), a.rows)
		}
	}
	return &c.out.Vector
}
