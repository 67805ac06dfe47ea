package window

import "github.com/volleysql/volley/columnar"

// What a function may pick instead of a member.
const (
	pickNull    = -1 - iota
	pickDefault // the row's third argument, or NULL without one
	pickOwn     // the row's own value, member or not
)

// picker evaluates the functions whose result is some row's first argument.
type picker struct {
	*sheet
	members  subset
	values   *columnar.Vector
	defaults *columnar.Vector // nil without a third argument
	out      []columnar.Scratch

	nulls, defaulted, sources []int32
}

func newPicker(s *sheet, call Call) (*picker, error) {
	p := &picker{
		sheet: s, values: s.block.Column(call.Inputs[0]), out: columnar.NewScratches(s.mem, 2),
		nulls: s.buffer(), defaulted: s.buffer(), sources: s.buffer(),
	}
	if len(call.Func.Params) == 3 {
		p.defaults = s.block.Column(call.Inputs[2])
	}
	var keep columnar.Bitmap
	if call.IgnoreNulls {
		keep = p.values.Valid
	}
	var err error
	p.members, err = s.subset(keep)
	return p, err
}

// counts returns a function that reads the batch's second argument, which is 1 if left out.
func (p *picker) counts(call Call) func() *columnar.Vector {
	if len(call.Func.Params) > 1 {
		return p.input(call.Inputs[1])
	}
	ones := columnar.NewScratch(p.mem).Repeat(columnar.IntValue(columnar.TypeBigInt, 1), len(p.nulls))
	return func() *columnar.Vector { return ones }
}

// fetch returns the values of what each row of the batch picked. It overwrites picks.
func (p *picker) fetch(picks []int32) columnar.Column {
	nulls, defaulted := p.nulls[:0], p.defaulted[:0]
	for i, pick := range picks {
		if pick >= 0 {
			picks[i] = p.members.rows[pick]
			continue
		}
		picks[i] = p.rows[i]
		if pick == pickDefault && p.defaults != nil {
			defaulted = append(defaulted, int32(i))
		} else if pick != pickOwn {
			nulls = append(nulls, int32(i))
		}
	}
	if len(nulls)+len(defaulted) == 0 {
		return columnar.Column{Vec: p.values, Rows: picks}
	}
	out := &p.out[0]
	if len(defaulted) == 0 {
		out.Take(p.values, picks)
	} else {
		out.Full(p.values, picks)
	}
	valid := out.Nullable()
	for _, i := range nulls {
		valid.Clear(int(i))
	}
	if len(defaulted) > 0 {
		for _, i := range defaulted {
			valid.Clear(int(i))
		}
		columnar.Gather(p.sources, p.rows, defaulted)
		out.Scatter(p.out[1].Full(p.defaults, p.sources[:len(defaulted)]), defaulted)
		out.Pinned, out.Range = false, columnar.Range{}
	}
	out.DropFullValidity()
	return columnar.Column{Vec: &out.Vector}
}

// openShift opens lag, whose direction is -1, or lead, whose direction is +1.
func openShift(direction int64) opener {
	return func(s *sheet, call Call) (evaluator, error) {
		p, err := newPicker(s, call)
		if err != nil {
			return nil, err
		}
		input, firsts, ends, buffer, limit := p.counts(call), s.buffer(), s.buffer(), s.buffer(), int64(s.block.Len)
		return func() (columnar.Column, error) {
			p.members.narrow(s.edges(firsts, s.partitions, start))
			p.members.narrow(s.edges(ends, s.partitions, end))
			offsets, picks := input(), buffer[:len(s.rows)]
			for i, offset := range offsets.Int64s()[:len(picks)] {
				by := direction * min(max(offset, -limit), limit)
				// Members ahead are counted from just after the row, which need not be one itself.
				ahead := int32(columnar.Count(by > 0))
				from := s.from + int32(i) + ahead
				if p.members.marks != nil {
					from = p.members.marks.before(from)
				}
				switch to := int64(from-ahead) + by; {
				case offsets.IsNull(i):
					picks[i] = pickNull
				case by == 0:
					picks[i] = pickOwn
				case to < int64(firsts[i]) || to >= int64(ends[i]):
					picks[i] = pickDefault
				default:
					picks[i] = int32(to)
				}
			}
			return p.fetch(picks), nil
		}, nil
	}
}

// openNth opens a function that counts into the frame from its first row, or from its last.
func openNth(fromLast bool) opener {
	return func(s *sheet, call Call) (evaluator, error) {
		p, err := newPicker(s, call)
		if err != nil {
			return nil, err
		}
		input := p.counts(call)
		framer, err := newFramer(s, call, p.members)
		return func() (columnar.Column, error) {
			frames, err := framer.frames()
			if err != nil {
				return columnar.Column{}, err
			}
			counts, picks := input(), frames.lo
			for i, n := range counts.Int64s()[:len(picks)] {
				switch {
				case n < 1 || n > int64(frames.hi[i]-frames.lo[i]) || counts.IsNull(i):
					picks[i] = pickNull
				case fromLast:
					picks[i] = frames.hi[i] - int32(n)
				default:
					picks[i] = frames.lo[i] + int32(n) - 1
				}
			}
			return p.fetch(picks), nil
		}, err
	}
}
