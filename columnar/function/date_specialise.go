package function

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
)

// specialised is an overload with one text argument, such as a unit, a format or a zone, that
// says what is to be done. build makes a task's kernel for one text, and that kernel takes
// the other arguments.
func specialised(params []columnar.Type, result columnar.Type, at int, build func(text string) (Kernel, error)) Overload {
	return Overload{Params: params, Result: result, Open: func(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error) {
		s := &specialiser{at: at, build: build}
		if consts[at] == nil {
			s.built, s.windows, s.piece = map[string]Kernel{}, columnar.NewScratches(mem, len(params)), columnar.NewScratch(mem)
			return s.byRuns, nil
		}
		kernel, err := build(consts[at].Text)
		if err != nil {
			return nil, err
		}
		return func(out *columnar.Scratch, args []*columnar.Vector) error { return kernel(out, s.others(args)) }, nil
	}}
}

type specialiser struct {
	at      int
	build   func(string) (Kernel, error)
	args    []*columnar.Vector
	built   map[string]Kernel
	windows []columnar.Scratch
	piece   *columnar.Scratch
}

func (s *specialiser) others(args []*columnar.Vector) []*columnar.Vector {
	s.args = slices.Delete(append(s.args[:0], args...), s.at, s.at+1)
	return s.args
}

// byRuns serves a text that varies, with one call for each run of rows that share it.
func (s *specialiser) byRuns(out *columnar.Scratch, args []*columnar.Vector) error {
	texts := args[s.at].Strings()
	for from, to := 0, 0; from < len(texts); from = to {
		for to < len(texts) && texts[to].Equal(&texts[from]) {
			to++
		}
		kernel, err := s.kernelFor(texts[from].Text())
		if err != nil {
			return err
		}
		others := s.others(args)
		for i, arg := range others {
			others[i] = s.windows[i].Window(arg, from, to-from)
		}
		piece := s.piece.Reset(out.Type, out.Form, to-from)
		if err := kernel(s.piece, others); err != nil {
			return err
		}
		if copy(out.Data[out.Form.Size(from):], piece.Data); out.Form == columnar.FormString {
			out.Arena.Adopt(out.Strings()[from:to])
		}
		for i := range piece.Len {
			if piece.IsNull(i) {
				out.SetNull(from + i)
			}
		}
	}
	return nil
}

func (s *specialiser) kernelFor(text string) (Kernel, error) {
	const mostKept = 1024
	if kernel := s.built[text]; kernel != nil {
		return kernel, nil
	}
	if len(s.built) == mostKept {
		clear(s.built)
	}
	text = strings.Clone(text)
	kernel, err := s.build(text)
	s.built[text] = kernel
	return kernel, err
}
