package function

import (
	"bytes"
	"math"
	"math/bits"
	"runtime"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

func textSearches() []Scalar {
	text := columnar.TypeVarchar
	return []Scalar{
		{
			Name: "contains", Usage: "contains(text, part)", Doc: "Whether part occurs in the text.",
			Overloads: literalTest(strings.Contains, func(mem *columnar.Lease, part string) textMarker { return markContaining(mem, []string{part}) }),
		},
		{
			Name: "starts_with", Aliases: []string{"prefix", "startswith", "^@"}, Usage: "starts_with(text, part)", Doc: "Whether the text begins with part.",
			Overloads: literalTest(strings.HasPrefix, func(_ *columnar.Lease, part string) textMarker { return markPrefix(part, math.MaxUint32) }),
		},
		{
			Name: "ends_with", Aliases: []string{"suffix", "endswith"}, Usage: "ends_with(text, part)", Doc: "Whether the text ends with part.",
			Overloads: literalTest(strings.HasSuffix, func(_ *columnar.Lease, part string) textMarker { return markSuffix(part) }),
		},
		{
			Name: "strpos", Aliases: []string{"instr", "position"}, Usage: "strpos(text, part)",
			Doc:       "The character at which part first occurs, counted from 1, or 0.",
			Overloads: []Overload{neverFailing(rowValue(charPosition), columnar.TypeBigInt, text, text)},
		},
	}
}

func charPosition(r *argRow) int64 {
	s := r.bytes(0)
	if at := bytes.Index(s, r.bytes(1)); at >= 0 {
		return int64(charCount(s[:at])) + 1
	}
	return 0
}

// textMarker writes one bit for each string, and zeros past them. It may belong to one task.
type textMarker func(mask columnar.Bitmap, views []columnar.String)

func (mark textMarker) kernel(out *columnar.Scratch, args []*columnar.Vector) error {
	mark(out.Bits(), args[0].Strings())
	return nil
}

// and narrows a marker to the strings that also pass a dearer test.
func (mark textMarker) and(test func(*columnar.String) bool) textMarker {
	return func(mask columnar.Bitmap, views []columnar.String) {
		mark(mask, views)
		for w, word := range mask {
			for rest := word; rest != 0; rest &= rest - 1 {
				bit := bits.TrailingZeros64(rest)
				word ^= uint64(columnar.Count(!test(&views[64*w+bit]))) << bit
			}
			mask[w] = word
		}
	}
}

func literalTest(test func(text, part string) bool, marker func(mem *columnar.Lease, part string) textMarker) []Overload {
	o := neverFailing(nil, columnar.TypeBoolean, columnar.TypeVarchar, columnar.TypeVarchar)
	o.Open = func(mem *columnar.Lease, consts []*columnar.Value) (Kernel, error) {
		if consts[1] != nil {
			return marker(mem, consts[1].Text).kernel, nil
		}
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			mask, views, parts := out.Bits(), args[0].Strings(), args[1].Strings()
			for i := range views {
				mask.Put(i, test(views[i].Text(), parts[i].Text()))
			}
			return nil
		}, nil
	}
	return []Overload{o}
}

// markPrefix marks the strings of at most longest bytes that begin with prefix. Most are
// decided by the length and the four bytes that the view itself holds.
func markPrefix(prefix string, longest uint32) textMarker {
	const held = 4
	var want, known uint64
	for i := range min(len(prefix), held) {
		want |= uint64(prefix[i]) << (32 + 8*i)
		known |= 0xFF << (32 + 8*i)
	}
	want |= uint64(len(prefix))
	known |= math.MaxUint32
	spare := uint64(longest) - uint64(len(prefix))
	mark := textMarker(func(mask columnar.Bitmap, views []columnar.String) {
		for w := range mask {
			var word uint64
			block := views[64*w : min(64*w+64, len(views))]
			for i := len(block) - 1; i >= 0; i-- {
				head, _ := block[i].Words()
				word = 2*word + uint64(columnar.Count(head&known-want <= spare))
			}
			mask[w] = word
		}
	})
	if len(prefix) <= held {
		return mark
	}
	return mark.and(func(s *columnar.String) bool { return strings.HasPrefix(s.Text(), prefix) })
}

func markSuffix(suffix string) textMarker {
	return markPrefix("", math.MaxUint32).and(func(s *columnar.String) bool { return strings.HasSuffix(s.Text(), suffix) })
}

// markContaining marks the strings in which the needles occur in order, without overlap.
func markContaining(mem *columnar.Lease, needles []string) textMarker {
	s := &needleSearch{mem: mem}
	for _, text := range needles {
		if text != "" {
			s.needles = append(s.needles, needle{text: text})
		}
	}
	if len(s.needles) == 0 {
		return markPrefix("", math.MaxUint32)
	}
	return s.mark
}

const (
	// searchRows keeps the bytes of a run in the first cache while it is passed over several times.
	searchRows = 256
	// shortestRun is the number of bytes below which it is quicker to search row by row.
	shortestRun = 256
)

// probedNeedles is how many needles are worth passes over every row. Few rows get past the
// first two, and without vector kernels bytes.Index is quicker.
var probedNeedles = 2 * columnar.Count(runtime.GOARCH == "amd64")

// needleSearch covers strings that lie end to end in memory with a few vector passes, and
// looks at rows only where those find something.
type needleSearch struct {
	mem     *columnar.Lease
	needles []needle
	probe   columnar.Bitmap
}

type needle struct {
	text string
	// starts marks the offsets in the current run where three of the needle's bytes are in
	// place. It is nil for a needle that is not probed.
	starts columnar.Bitmap
}

func (s *needleSearch) mark(mask columnar.Bitmap, views []columnar.String) {
	clear(mask)
	for row := 0; row < len(views); {
		n, joined := columnar.Run(views[row:min(row+searchRows, len(views))])
		if len(joined) >= shortestRun {
			s.markRun(mask, views, row, joined)
			row += n
			continue
		}
		for end := row + max(n, 1); row < end; row++ {
			mask.Put(row, s.occurIn(views[row].Bytes()))
		}
	}
}

func (s *needleSearch) occurIn(text []byte) bool {
	for i := range s.needles {
		var found bool
		if _, text, found = bytes.Cut(text, columnar.TextBytes(s.needles[i].text)); !found {
			return false
		}
	}
	return true
}

func (s *needleSearch) markRun(mask columnar.Bitmap, views []columnar.String, row int, joined []byte) {
	for i := range min(len(s.needles), probedNeedles) {
		s.findStarts(&s.needles[i], joined)
	}
	first, rowEnd := &s.needles[0], views[row].Len()
	for at := first.endOfNext(joined, 0); at >= 0; at = first.endOfNext(joined, rowEnd) {
		for rowEnd <= at-len(first.text) {
			row++
			rowEnd += views[row].Len()
		}
		for i := 1; i < len(s.needles) && at >= 0; i++ {
			at = s.needles[i].endOfNext(joined[:rowEnd], at)
		}
		mask.Put(row, at >= 0 && at <= rowEnd)
	}
}

func (s *needleSearch) findStarts(n *needle, joined []byte) {
	last, haystack := len(n.text)-1, columnar.Reinterpret[int8](joined)
	places := len(joined) - last
	if places <= 0 {
		return
	}
	n.starts = columnar.Reuse(s.mem, n.starts, columnar.Words(places))
	s.probe = columnar.Reuse(s.mem, s.probe, len(n.starts))
	kernel.InRange(n.starts, haystack[:places], int8(n.text[0]), int8(n.text[0]))
	for _, at := range [...]int{last / 2, last} {
		if at > 0 {
			kernel.InRange(s.probe, haystack[at:at+places], int8(n.text[at]), int8(n.text[at]))
			n.starts.And(s.probe)
		}
	}
}

// endOfNext is where the first occurrence at or after from ends, in a leading part of the run, or -1.
func (n *needle) endOfNext(run []byte, from int) int {
	last := len(run) - len(n.text)
	if from > last {
		return -1
	}
	if n.starts == nil {
		if at := bytes.Index(run[from:], columnar.TextBytes(n.text)); at >= 0 {
			return from + at + len(n.text)
		}
		return -1
	}
	starts, w := n.starts[:last>>6+1], from>>6
	for word := starts[w] >> (from & 63) << (from & 63); ; word = starts[w] {
		for ; word != 0; word &= word - 1 {
			if at := 64*w + bits.TrailingZeros64(word); at <= last && string(run[at:at+len(n.text)]) == n.text {
				return at + len(n.text)
			}
		}
		if w++; w >= len(starts) {
			return -1
		}
	}
}
