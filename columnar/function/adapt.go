package function

import "github.com/volleysql/volley/columnar"

// These make a Kernel of a function on values. They cost a call per row, so the few
// operations that are cheaper than a call have loops of their own.

func unary[A, R columnar.Element](f func(A) R) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result := columnar.Values[R](&out.Vector)
		for i, a := range columnar.Values[A](args[0]) {
			result[i] = f(a)
		}
		return nil
	}
}

func unaryChecked[A, R columnar.Element](f func(A) (R, error)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) (err error) {
		result := columnar.Values[R](&out.Vector)
		for i, a := range columnar.Values[A](args[0]) {
			if result[i], err = f(a); err != nil {
				return err
			}
		}
		return nil
	}
}

func binary[A, B, R columnar.Element](f func(A, B) R) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) error {
		result, b := columnar.Values[R](&out.Vector), columnar.Values[B](args[1])
		for i, a := range columnar.Values[A](args[0]) {
			result[i] = f(a, b[i])
		}
		return nil
	}
}

func binaryChecked[A, B, R columnar.Element](f func(A, B) (R, error)) Kernel {
	return func(out *columnar.Scratch, args []*columnar.Vector) (err error) {
		result, b := columnar.Values[R](&out.Vector), columnar.Values[B](args[1])
		for i, a := range columnar.Values[A](args[0]) {
			if result[i], err = f(a, b[i]); err != nil {
				return err
			}
		}
		return nil
	}
}
