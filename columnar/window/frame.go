package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// spans is a list of ranges, each from lo[i] up to but not including hi[i], which is no less.
type spans struct{ lo, hi []int32 }

func (s spans) slice(from, to int) spans { return spans{s.lo[from:to], s.hi[from:to]} }

// locator sets out to one side of the frame of each row of the batch.
type locator func(out []int32) error

// framer finds a call's frames.
type framer struct {
	sheet   *sheet
	members subset
	sides   [2]locator
	buffers spans
}

func newFramer(s *sheet, call Call, members subset) (*framer, error) {
	f := &framer{sheet: s, members: members, buffers: spans{s.buffer(), s.buffer()}}
	offsets := call.Inputs[len(call.Func.Params)+columnar.Count(call.Filtered):]
	for at, kind := range [...]BoundKind{start: call.Frame.Start, end: call.Frame.End} {
		b := bound{sheet: s, unit: call.Frame.Unit, kind: kind, side: side(at)}
		if kind.HasOffset() {
			b.input, offsets = s.input(offsets[0]), offsets[1:]
			b.firsts, b.ends = s.buffer(), s.buffer()
		}
		var err error
		if f.sides[at], err = b.open(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// frames returns the batch's frames as ranges of members. The caller may change them.
func (f *framer) frames() (spans, error) {
	n := len(f.sheet.rows)
	lo, hi := f.buffers.lo[:n], f.buffers.hi[:n]
	for at, out := range [...][]int32{start: lo, end: hi} {
		if err := f.sides[at](out); err != nil {
			return spans{}, err
		}
		f.members.narrow(out)
	}
	for i := range lo {
		lo[i] = min(lo[i], hi[i])
	}
	return spans{lo, hi}, nil
}

// bound is one side of a frame.
type bound struct {
	*sheet
	unit Unit
	kind BoundKind
	side side

	// Only a bound with an offset has these.
	input        func() *columnar.Vector
	firsts, ends []int32 // of each row's partition
}

func (b *bound) open() (locator, error) {
	switch {
	case b.kind == UnboundedPreceding:
		return b.edgeOf(b.partitions, start), nil
	case b.kind == UnboundedFollowing:
		return b.edgeOf(b.partitions, end), nil
	case b.unit == Rows && b.kind == CurrentRow:
		return b.atRow, nil
	case b.unit == Rows:
		return b.byRows, nil
	}
	err := b.findPeers()
	switch {
	case err != nil || b.kind == CurrentRow:
		return b.edgeOf(b.peers, b.side), err
	case b.unit == Groups:
		return b.byGroups, nil
	}
	return b.openRange()
}

func (b *bound) edgeOf(r *runs, at side) locator {
	return func(out []int32) error {
		r.edges(out, b.from, at)
		return nil
	}
}

func (b *bound) atRow(out []int32) error {
	for i := range out {
		out[i] = b.from + int32(i) + int32(b.side)
	}
	return nil
}

// read returns the batch's inputs, and finds its partitions.
func (b *bound) read() *columnar.Vector {
	b.edges(b.firsts, b.partitions, start)
	b.edges(b.ends, b.partitions, end)
	return b.input()
}

// distances sets out to the batch's offsets, negative if they precede. None exceeds the block's length.
func (b *bound) distances(out []int32) error {
	v, sign, limit := b.read(), int32(b.kind)-int32(CurrentRow), int64(b.block.Len)
	for i, offset := range v.Int64s() {
		switch null := v.IsNull(i); {
		case null && b.unit == Rows:
			return b.badOffset("NULL")
		case null:
			out[i] = 0
		case offset < 0:
			return b.badOffset("negative")
		default:
			out[i] = sign * int32(min(offset, limit))
		}
	}
	return nil
}

func (b *bound) badOffset(what string) error {
	return sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "the offset of %s … %s cannot be %s", b.unit, b.kind, what)
}

// moved is from+by, kept within lo and hi.
func moved(from, by, lo, hi int32) int32 { return from + min(max(by, lo-from), hi-from) }

func (b *bound) byRows(out []int32) error {
	if err := b.distances(out); err != nil {
		return err
	}
	from, firsts, ends := b.from+int32(b.side), b.firsts[:len(out)], b.ends[:len(out)]
	for i, by := range out {
		out[i] = moved(from+int32(i), by, firsts[i], ends[i])
	}
	return nil
}

func (b *bound) byGroups(out []int32) error {
	if err := b.distances(out); err != nil {
		return err
	}
	peers := b.peers
	for i, by := range out {
		group := peers.number(b.from+int32(i)) + int32(b.side)
		out[i] = peers.starts[moved(group, by, peers.before(b.firsts[i]), peers.before(b.ends[i]))]
	}
	return nil
}
