//go:build !unix

package kernel

import "testing"

// fenced guards the end of v only on Unix.
func fenced[T any](_ *testing.T, v []T) []T { return v }
