package function

import (
	"sync"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// MaxTextBytes is the longest string that a function may produce.
const MaxTextBytes = 256 << 20

// TextTooLong is the error for passing MaxTextBytes.
func TextTooLong() error {
	return sqlerr.Errorf(sqlerr.Limit, sqlerr.NoPos, "the result would be a string of more than %d MiB", MaxTextBytes>>20)
}

func badArgument(format string, args ...any) error {
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, format, args...)
}

func neverFailing(k Kernel, result columnar.Type, params ...columnar.Type) Overload {
	return Overload{Params: params, Result: result, Traits: Infallible, Kernel: k}
}

func mayFail(k Kernel, result columnar.Type, params ...columnar.Type) Overload {
	return Overload{Params: params, Result: result, Kernel: k}
}

// knownArg is the value of a constant argument other than NULL, or nil.
func knownArg(arg Arg) *columnar.Value {
	if arg.Const == nil || arg.Const.Null {
		return nil
	}
	return arg.Const
}

// argRow is a cursor over the arguments of a call, with room for a function to work in.
type argRow struct {
	at      int
	args    []*columnar.Vector
	strings [][]columnar.String
	ints    [][]int64
	buffer  []byte
	cells   []int32
}

var argRows = sync.Pool{New: func() any { return new(argRow) }}

func openArgRow(args []*columnar.Vector) *argRow {
	r := argRows.Get().(*argRow)
	r.args, r.strings, r.ints = args, r.strings[:0], r.ints[:0]
	for _, v := range args {
		var strings []columnar.String
		var ints []int64
		switch v.Form {
		case columnar.FormString:
			strings = v.Strings()
		case columnar.FormInt64:
			ints = v.Int64s()
		}
		r.strings, r.ints = append(r.strings, strings), append(r.ints, ints)
	}
	return r
}

func (r *argRow) close() {
	const worthKeeping = 1 << 20
	if cap(r.buffer)+cap(r.cells) <= worthKeeping {
		r.args = nil
		argRows.Put(r)
	}
}

func (r *argRow) bytes(arg int) []byte { return r.strings[arg][r.at].Bytes() }
func (r *argRow) text(arg int) string  { return r.strings[arg][r.at].Text() }
func (r *argRow) int(arg int) int64    { return r.ints[arg][r.at] }

// intOr is an optional argument.
func (r *argRow) intOr(arg int, absent int64) int64 {
	if arg >= len(r.args) {
		return absent
	}
	return r.int(arg)
}

// rowValue makes a Kernel of a function of a row.
func rowValue[R columnar.Element](f func(*argRow) R) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		r, result := openArgRow(args), columnar.Values[R](&out.Vector)
		defer r.close()
		for r.at = range result {
			result[r.at] = f(r)
		}
		return nil
	}
}

func rowValueChecked[R columnar.Element](f func(*argRow) (R, error)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) (err error) {
		r, result := openArgRow(args), columnar.Values[R](&out.Vector)
		defer r.close()
		for r.at = range result {
			if result[r.at], err = f(r); err != nil {
				return err
			}
		}
		return nil
	}
}

// rowSlice is for a function that returns a part of an argument, which is then not copied.
func rowSlice(f func(*argRow) []byte) Kernel {
	return rowValue(func(r *argRow) columnar.String { return columnar.View(f(r)) })
}

// rowText is for a function that appends its result to an empty buffer. One whose result can
// be many times as long as its arguments must mind MaxTextBytes itself.
func rowText(f func(dst []byte, r *argRow) ([]byte, error)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) (err error) {
		r, result := openArgRow(args), out.Strings()
		defer r.close()
		for r.at = range result {
			if r.buffer, err = f(r.buffer[:0], r); err != nil {
				return err
			}
			if len(r.buffer) > MaxTextBytes && len(r.buffer) > r.longestArgument() {
				return TextTooLong()
			}
			result[r.at] = out.Arena.Copy(r.buffer)
		}
		return nil
	}
}

func (r *argRow) longestArgument() (n int) {
	for i, v := range r.args {
		if v.Form == columnar.FormString {
			n = max(n, len(r.bytes(i)))
		}
	}
	return n
}
