package expr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
	"github.com/volleysql/volley/columnar/expr"
)

// eachBatch shows the columns in random forms, with the number of each batch's first row.
func (w *world) eachBatch(t *testing.T, visit func(from int, b *columnar.Batch)) {
	t.Helper()
	from := 0
	w.Push(t, w.values, func(b *columnar.Batch) error {
		visit(from, b)
		from += b.Len
		return nil
	})
}

func TestEvaluatorAgainstInterpreter(t *testing.T) {
	eachWorld(t, 400, func(t *testing.T, w *world) {
		var exprs []*expr.Expr
		for range 6 {
			exprs = append(exprs, w.expression(columnartest.Pick(w.Random, columnar.TypeBoolean, w.anyType()), 1+w.IntN(3)))
		}
		t.Log(expr.Join(exprs, "\n"))
		evaluator := expr.NewEvaluator(columnartest.Lease(t), expr.LayoutOf(w.columns), exprs...)
		for range 2 {
			w.eachBatch(t, func(from int, b *columnar.Batch) {
				evaluator.Load(b)
				// Checking comes afterwards, so that one result that overwrites another is caught.
				got, errs := make([]*columnar.Vector, len(exprs)), make([]error, len(exprs))
				for _, i := range w.Perm(len(exprs)) {
					got[i], errs[i] = evaluator.Eval(i)
				}
				for i, e := range exprs {
					want, fails := w.interpret(e, from, b.Len)
					if errors.Is(errs[i], errPicky) != fails {
						t.Fatalf("expression %d: got the error %v, want one: %t", i, errs[i], fails)
					} else if !fails {
						columnartest.Check(t, got[i], nil, want)
					}
				}
			})
		}
	})
}

// passing lists the rows for which every condition is TRUE, trying none after one that is not.
func (w *world) passing(conditions []*expr.Expr, from, n int) (rows []int32, failed bool) {
	in := interpreter{world: w}
	for row := range n {
		in.row = from + row
		if !slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return !isTrue(in.eval(c)) }) {
			rows = append(rows, int32(row))
		}
	}
	return rows, in.failed
}

func TestFilterAgainstInterpreter(t *testing.T) {
	eachWorld(t, 300, func(t *testing.T, w *world) {
		var conditions []*expr.Expr
		for range 1 + w.IntN(4) {
			c := w.expression(columnar.TypeBoolean, 1+w.IntN(3))
			if rows, _ := w.passing([]*expr.Expr{c}, 0, w.rows()); len(rows) == 0 {
				c = expr.Not(c) // so that later conditions get some rows
			}
			conditions = append(conditions, c)
		}
		t.Log(expr.Join(conditions, "\n"))
		filter := expr.NewFilter(columnartest.Lease(t), expr.LayoutOf(w.columns), conditions, nil)
		for range 4 { // enough batches for it to reorder the conditions
			w.eachBatch(t, func(from int, b *columnar.Batch) {
				want, mayFail := w.passing(conditions, from, b.Len)
				count, rows, err := filter.Rows(b)
				if mayFail && errors.Is(err, errPicky) {
					return
				}
				if err != nil || count != len(want) || count > 0 && count < b.Len && !slices.Equal(rows, want) {
					t.Fatalf("got %d rows %v and the error %v, want %v", count, rows, err, want)
				}
			})
		}
	})
}

// describe gives true statistics of some values, but may leave any of them out.
func (w *world) describe(values []columnar.Value) (s columnar.Stats) {
	present := slices.DeleteFunc(slices.Clone(values), func(v columnar.Value) bool { return v.Null })
	s.NoNulls, s.AllNulls = len(present) == len(values) && w.IntN(5) > 0, len(present) == 0 && w.IntN(5) > 0
	if len(present) > 0 && w.IntN(10) > 0 {
		s.Bounded, s.Min, s.Max = true, slices.MinFunc(present, columnar.Value.Compare), slices.MaxFunc(present, columnar.Value.Compare)
	}
	return s
}

func TestExcludesNoPassingRow(t *testing.T) {
	tried, excluded := 0, 0
	eachWorld(t, 200, func(t *testing.T, w *world) {
		for range 100 {
			from := w.IntN(w.rows())
			n := min(w.rows()-from, columnartest.Pick(w.Random, 1, 2, 5, 40))
			condition := w.expression(columnar.TypeBoolean, 1+w.IntN(3))
			tried++
			if !expr.Excludes(condition, func(id expr.ColumnID) columnar.Stats { return w.describe(w.values[id-1][from : from+n]) }) {
				continue
			}
			excluded++
			if values, failed := w.interpret(condition, from, n); !failed && slices.ContainsFunc(values, isTrue) {
				t.Fatalf("%s was excluded for %d rows from %d, but gives %v", condition, n, from, values)
			}
		}
	})
	if excluded < tried/20 {
		t.Errorf("only %d of %d conditions were excluded", excluded, tried)
	}
}
