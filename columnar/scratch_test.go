package columnar_test

import (
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// forColumns calls test with random columns of every type and form, and their values.
func forColumns(test func(r columnartest.Random, col columnar.Column, values []columnar.Value)) {
	for seed := range 1500 {
		r := columnartest.New(seed)
		values := r.Values(columnartest.Types[seed%len(columnartest.Types)], columnartest.Pick(r, 1, 64, 1+r.IntN(300)))
		test(r, randomColumn(r, values), values)
	}
}

func randomColumn(r columnartest.Random, values []columnar.Value) columnar.Column {
	if values[0].Type == columnar.TypeVarchar && r.IntN(2) == 0 {
		return r.Column(values, r.Coding(values))
	}
	return r.Column(values, nil)
}

func TestScratchConversionsKeepValues(t *testing.T) {
	s := columnar.NewScratch(columnartest.Lease(t))
	forColumns(func(_ columnartest.Random, col columnar.Column, values []columnar.Value) {
		in := col.Vec
		check := func(name string, got *columnar.Vector, form columnar.Form, dict *columnar.Dictionary) {
			if got.Form != form || got.Dict != dict {
				t.Fatalf("%s of %v in form %d gave form %d and dictionary %p", name, in.Type, in.Form, got.Form, got.Dict)
			}
			columnartest.Check(t, got, nil, values)
		}
		taken, wide, flat := in.Form, max(in.Form, columnar.FormInt64), max(in.Form, columnar.FormInt64)
		if col.Rows != nil {
			taken = wide
		}
		if in.Dict != nil {
			flat = columnar.FormString
		}
		check("Take", s.Take(in, col.Rows), taken, in.Dict)
		check("Widen", s.Widen(in, col.Rows), wide, in.Dict)
		check("Flat", s.Flat(in, col.Rows), flat, nil)
		check("Full", s.Full(in, col.Rows), in.Type.Form(), nil)
		if flat <= columnar.FormInt128 {
			check("Wide", s.Wide(in, col.Rows), columnar.FormInt128, nil)
		}
	})
}

func TestScratchWindow(t *testing.T) {
	s := columnar.NewScratches(columnartest.Lease(t), 2)
	forColumns(func(r columnartest.Random, col columnar.Column, values []columnar.Value) {
		if v := s[0].Take(col.Vec, col.Rows); v.Form != columnar.FormBits {
			from := r.IntN(v.Len) &^ columnartest.Pick(r, 0, 63)
			n := r.IntN(v.Len - from + 1)
			columnartest.Check(t, s[1].Window(v, from, n), nil, values[from:from+n])
		}
	})
}

func TestSetNullLeavesBorrowedValidityAlone(t *testing.T) {
	s := columnar.NewScratch(columnartest.Lease(t))
	forColumns(func(r columnartest.Random, col columnar.Column, values []columnar.Value) {
		out := s.Full(col.Vec, col.Rows)
		if out != &s.Vector {
			return
		}
		want := slices.Clone(values)
		for range r.IntN(3) {
			row := r.IntN(len(want))
			s.SetNull(row)
			want[row] = columnar.NullValue(out.Type)
		}
		s.DropFullValidity()
		columnartest.Check(t, out, nil, want)
		columnartest.Check(t, col.Vec, col.Rows, values)
		if hasNulls := slices.ContainsFunc(want, func(v columnar.Value) bool { return v.Null }); hasNulls != (out.Valid != nil) {
			t.Fatalf("NULLs: %v, but the validity is %x", hasNulls, out.Valid)
		}
	})
}

func TestScratchRepeat(t *testing.T) {
	s := columnar.NewScratch(columnartest.Lease(t))
	forColumns(func(_ columnartest.Random, _ columnar.Column, values []columnar.Value) {
		columnartest.Check(t, s.Repeat(values[0], len(values)), nil, slices.Repeat(values[:1], len(values)))
	})
}

func TestScratchScatter(t *testing.T) {
	s := columnar.NewScratches(columnartest.Lease(t), 2)
	forColumns(func(r columnartest.Random, col columnar.Column, values []columnar.Value) {
		in, n := s[0].Full(col.Vec, col.Rows), 2*len(values)+r.IntN(70)
		out, want := s[1].ResetToNulls(in.Type, in.Form, n), slices.Repeat([]columnar.Value{columnar.NullValue(in.Type)}, n)
		free := r.Perm(n)
		for range 2 {
			rows := make([]int32, len(values))
			for i, v := range values {
				rows[i], want[free[0]], free = int32(free[0]), v, free[1:]
			}
			s[1].Scatter(in, rows)
		}
		columnartest.Check(t, out, nil, want)
	})
}

func TestScratchFromValues(t *testing.T) {
	s := columnar.NewScratch(columnartest.Lease(t))
	forColumns(func(_ columnartest.Random, col columnar.Column, values []columnar.Value) {
		columnartest.Check(t, s.FromValues(col.Vec.Type, values), nil, values)
	})
}
