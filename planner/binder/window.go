package binder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/window"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

func (k *block) windowCall(c *sql.Call) (*expr.Expr, error) {
	if len(c.OrderBy) > 0 {
		return nil, k.unsupported(c, "ORDER BY among a window function's arguments")
	}
	over, err := k.resolveWindow(c.Over, len(k.namedWindows))
	if err != nil {
		return nil, err
	}
	w := &logical.Window{}
	if w.Partition, err = k.exprs(over.PartitionBy); err != nil {
		return nil, err
	}
	if w.Order, err = k.sortKeys(over.OrderBy); err != nil {
		return nil, err
	}
	call, err := k.windowFunction(c)
	if err != nil {
		return nil, err
	}
	if over.Frame != nil {
		if err := k.frame(over.Frame, w, &call, c); err != nil {
			return nil, err
		}
	}
	if err := k.forbidWindows("a window function", append(logical.Exprs(w), call.Args...)...); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(k.windows, func(other *logical.Window) bool {
		return slices.EqualFunc(w.Partition, other.Partition, (*expr.Expr).Equal) && slices.EqualFunc(w.Order, other.Order, logical.SortKey.Equal)
	})
	if at >= 0 {
		w = k.windows[at]
	} else {
		k.windows = append(k.windows, w)
	}
	call.Col = k.plan.NewColumn(c.Name+"()", call.Spec.Func.Result)
	w.Calls, k.callPlaces[call.Col.ID] = append(w.Calls, call), c.Place
	k.windowResults.Add(call.Col.ID)
	return call.Col, nil
}

func (k *block) windowFunction(c *sql.Call) (call logical.WindowCall, err error) {
	args, err := k.aggregateArgs(c)
	if err != nil {
		return call, err
	}
	call.Spec = &window.Spec{Frame: window.DefaultFrame, IgnoreNulls: c.IgnoreNulls, Distinct: c.Distinct, Filtered: c.Filter != nil}
	if call.Spec.Func, err = window.Resolve(c.Name, k.describe(args)); err == nil {
		err = call.Spec.Check()
	}
	if err != nil {
		return call, sqlerr.At(err, k.pos(c))
	}
	if call.Args, err = k.castTo(args, call.Spec.Func.Params, c); err != nil || c.Filter == nil {
		return call, err
	}
	filter, err := k.condition(c.Filter)
	call.Args = append(call.Args, filter)
	return call, err
}

// resolveWindow fills in what a window takes from one of the first so many named ones.
func (k *block) resolveWindow(w *sql.Window, visible int) (*sql.Window, error) {
	if w.Base.Name == "" {
		return w, nil
	}
	at := slices.IndexFunc(k.namedWindows[:visible], func(n sql.NamedWindow) bool { return strings.EqualFold(n.Name.Name, w.Base.Name) })
	if at < 0 {
		return nil, k.errorf(sqlerr.Name, w.Base, "no window %q", w.Base.Name)
	}
	base, err := k.resolveWindow(k.namedWindows[at].Window, at)
	if err != nil {
		return nil, err
	}
	if len(w.PartitionBy) > 0 && len(base.PartitionBy) > 0 || len(w.OrderBy) > 0 && len(base.OrderBy) > 0 || w.Frame != nil && base.Frame != nil {
		return nil, k.errorf(sqlerr.Invalid, w, "cannot replace a clause that window %q has", w.Base.Name)
	}
	return &sql.Window{
		PartitionBy: slices.Concat(base.PartitionBy, w.PartitionBy), OrderBy: slices.Concat(base.OrderBy, w.OrderBy),
		Frame: cmp.Or(w.Frame, base.Frame),
	}, nil
}

// frame adds the frame's offsets to the call's arguments.
func (k *block) frame(f *sql.Frame, w *logical.Window, call *logical.WindowCall, at sql.Node) error {
	call.Spec.Frame = window.Frame{Unit: window.Unit(f.Unit), Start: window.BoundKind(f.Start.Kind), End: window.BoundKind(f.End.Kind)}
	var offsets []*expr.Expr
	for _, bound := range []sql.FrameBound{f.Start, f.End} {
		if bound.Offset == nil {
			continue
		}
		offset, err := k.expr(bound.Offset)
		switch {
		case err != nil:
		case f.Unit != sql.RangeFrame:
			offset, err = k.cast(offset, columnar.TypeBigInt, bound.Offset)
		case len(w.Order) != 1:
			err = k.errorf(sqlerr.Invalid, bound.Offset, "a RANGE frame with an offset needs exactly one sort key")
		default:
			offset, err = k.rangeBoundary(w.Order[0], bound, offset)
		}
		if err != nil {
			return err
		}
		offsets = append(offsets, offset)
	}
	if f.Unit == sql.RangeFrame && len(offsets) > 0 {
		unified, err := k.unify(append(offsets, w.Order[0].Expr), function.Common, "a RANGE frame", at)
		if err != nil {
			return err
		}
		offsets, w.Order[0].Expr = unified[:len(offsets)], unified[len(offsets)]
	}
	call.Args = append(call.Args, offsets...)
	return nil
}

// rangeBoundary is the value of the sort key at which a RANGE frame starts or ends.
func (b *binder) rangeBoundary(key logical.SortKey, bound sql.FrameBound, offset *expr.Expr) (*expr.Expr, error) {
	if v := offset.Value; v != nil && (v.Null || v.Compare(columnar.Value{Type: v.Type}) < 0) {
		return nil, b.errorf(sqlerr.Invalid, bound.Offset, "a frame's offset cannot be negative or NULL")
	}
	if bound.Kind == sql.Preceding != key.Descending {
		return b.call("-", bound.Offset, key.Expr, offset)
	}
	return b.call("+", bound.Offset, key.Expr, offset)
}
