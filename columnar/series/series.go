// Package series is the source behind range and generate_series: evenly spaced integers or
// timestamps, made as they are read.
package series

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

const (
	splitRows = 1 << 16
	maxSplits = 1 << 12 // a longer series has longer splits
	maxRows   = math.MaxInt64 / 2
)

// Series is a columnar.Source of one column.
type Series struct {
	field       columnar.Field
	start, step int64
	months      columnar.Interval // the step instead, when that has months
	listed      []int64           // the values, in that case
	rows, split int
}

// Params is the types to which the arguments of a call are cast.
func Params(name string, args []function.Arg) ([]columnar.Type, error) {
	integer, instant := columnar.TypeBigInt, columnar.TypeTimestamp
	for _, params := range [][]columnar.Type{{integer}, {integer, integer}, {integer, integer, integer}, {instant, instant, columnar.TypeInterval}} {
		fits := len(args) == len(params)
		for i := 0; fits && i < len(args); i++ {
			fits = function.CanCoerce(args[i], params[i]) && (args[i].Type != columnar.TypeVarchar || params[i] != integer)
		}
		if fits {
			return params, nil
		}
	}
	return nil, function.Mismatch(name, name+"([start,] stop [, step]) of integers, or of timestamps and an interval", args)
}

// New makes a series from arguments of the types that Params gave. It is empty if one is NULL.
func New(name string, args []columnar.Value, inclusive bool) (*Series, error) {
	s := &Series{field: columnar.Field{Name: name, Type: args[0].Type}}
	return s, s.set(args, inclusive)
}

func (s *Series) set(args []columnar.Value, inclusive bool) error {
	*s = Series{field: s.field, listed: s.listed[:0], step: 1, split: splitRows}
	for _, arg := range args {
		if arg.Null {
			return nil
		}
	}
	stop := args[min(1, len(args)-1)].Int
	if len(args) > 1 {
		s.start = args[0].Int.Int64()
	}
	if len(args) > 2 {
		if err := s.setStep(args[2], stop.Int64()); err != nil {
			return err
		}
	}
	// last is the furthest value that the series may reach.
	direction := columnar.Wide(s.step>>63 | 1)
	last := stop
	if !inclusive {
		last = stop.Sub(direction)
	}
	span := last.Sub(columnar.Wide(s.start))
	if span.Compare(columnar.Int128{}) == -int(direction.Int64()) {
		return nil
	}
	steps, _ := span.QuoRem(columnar.Wide(s.step))
	if steps.Clamp64() >= maxRows {
		return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos, "%s would have more than %d rows", s.field.Name, maxRows)
	}
	if s.rows = int(steps.Int64()) + 1; s.months.Months != 0 {
		s.listMonths(last.Int64())
	}
	s.split = max(splitRows, s.rows/maxSplits+1)
	return nil
}

func (s *Series) setStep(step columnar.Value, stop int64) error {
	if s.step = step.Int.Int64(); step.Type == columnar.TypeInterval {
		v := step.Interval
		switch {
		case !calendar.IsFinite(s.start) || !calendar.IsFinite(stop):
			return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "%s cannot start or stop at infinity", s.field.Name)
		case min(int64(v.Months), int64(v.Days), v.Micros) < 0 && max(int64(v.Months), int64(v.Days), v.Micros) > 0:
			return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the step of %s has both positive and negative parts", s.field.Name)
		}
		s.step, s.months = v.Span().Clamp64(), v
	}
	if s.step == 0 {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "the step of %s cannot be zero", s.field.Name)
	}
	return nil
}

// listMonths steps through the calendar, where each value depends on the one before. The
// range of timestamps holds only a few million months.
func (s *Series) listMonths(last int64) {
	for at, ok := s.start, true; ok && (at == last || at < last == (s.step > 0)); at, ok = calendar.Add(at, s.months) {
		s.listed = append(s.listed, at)
	}
	s.rows = len(s.listed)
}

func (s *Series) at(row int) int64 {
	if len(s.listed) > 0 {
		return s.listed[row]
	}
	return s.start + int64(row)*s.step
}

func (s *Series) bounds(from, n int) columnar.Range {
	first, last := s.at(from), s.at(from+n-1)
	return columnar.Between(min(first, last), max(first, last))
}

func (s *Series) stats(from, n int) columnar.Stats {
	if n == 0 {
		return columnar.Stats{}
	}
	r := s.bounds(from, n)
	return columnar.Stats{
		Bounded: true, Min: columnar.IntValue(s.field.Type, r.Min), Max: columnar.IntValue(s.field.Type, r.Max),
		NoNulls: true, Sorted: s.step > 0, Unique: true, Distinct: int64(n),
	}
}

// Fields implements columnar.Source.
func (s *Series) Fields() []columnar.Field { return []columnar.Field{s.field} }

// Splits implements columnar.Source.
func (s *Series) Splits() int { return (s.rows + s.split - 1) / s.split }

// SplitRows implements columnar.Source.
func (s *Series) SplitRows(split int) int { return min(s.split, s.rows-split*s.split) }

// SplitStats implements columnar.Source.
func (s *Series) SplitStats(split, _ int) columnar.Stats {
	return s.stats(split*s.split, s.SplitRows(split))
}

// Stats implements columnar.Source.
func (s *Series) Stats(int) columnar.Stats { return s.stats(0, s.rows) }

// Resident implements columnar.Source.
func (s *Series) Resident() bool { return true }

// Open implements columnar.Source.
func (s *Series) Open(mem *columnar.Lease) columnar.Reader {
	return &reader{series: s, out: columnar.NewScratch(mem)}
}

type reader struct {
	series *Series
	first  int
	out    *columnar.Scratch
}

func (r *reader) Seek(split int) error {
	r.first = split * r.series.split
	return nil
}

func (r *reader) Read(_, from, n int, _ []int32) (*columnar.Vector, error) {
	s, row := r.series, r.first+from
	v := r.out.Reset(s.field.Type, columnar.FormInt64, n)
	if v.Range = s.bounds(row, n); len(s.listed) > 0 {
		copy(v.Int64s(), s.listed[row:])
		return v, nil
	}
	kernel.Widen(v.Int64s(), columnar.Sequence(0, n))
	kernel.Affine(v.Int64s(), v.Int64s(), s.step, s.at(row))
	return v, nil
}

func (*reader) Close() {}
