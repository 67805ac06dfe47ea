package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// openRange locates a RANGE bound by searching the keys of the partition's peer groups.
func (b *bound) openRange() (locator, error) {
	if len(b.keys) != 1 {
		return nil, sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "RANGE with an offset needs exactly one ORDER BY key")
	}
	key, targets := b.block.Column(b.keys[0].Column), columnar.Alloc[columnar.Int128](b.mem, len(b.firsts))
	isNull := func(position int32) int32 { return int32(columnar.Count(key.IsNull(int(b.order[position])))) }
	var found int32
	return func(out []int32) error {
		v, peers := b.read(), b.peers
		ordinals(targets, v, b.keys[0].Descending)
		var lo, hi int32 // the partition's groups, but for that of NULL
		for i := range out {
			if i == 0 || b.firsts[i] != b.firsts[i-1] {
				lo, hi = peers.before(b.firsts[i])+isNull(b.firsts[i]), peers.before(b.ends[i])-isNull(b.ends[i]-1)
			}
			group := peers.number(b.from + int32(i))
			if group < lo || group >= hi || v.IsNull(i) { // nothing is any distance from NULL
				out[i] = peers.starts[group+int32(b.side)]
				continue
			}
			if own := b.peerKeys[group]; b.kind == Preceding && own.Less(targets[i]) || b.kind == Following && targets[i].Less(own) {
				return b.badOffset("negative")
			}
			found = lo + search(b.peerKeys[lo:hi], targets[i], b.side, found-lo)
			out[i] = peers.starts[found]
		}
		return nil
	}, b.findPeerKeys()
}

// search counts the keys below target or, for an end, not above it. It gallops from hint, so
// a bound that moves steadily costs a constant per row.
func search(keys []columnar.Int128, target columnar.Int128, at side, hint int32) int32 {
	counts := func(i int) bool { return keys[i].Less(target) || at == end && keys[i] == target }
	lo := min(max(int(hint), 0), len(keys))
	hi := lo
	for step := 1; lo > 0 && !counts(lo-1); step *= 2 {
		lo, hi = max(lo-step, 0), lo-1
	}
	for step := 1; hi < len(keys) && counts(hi); step *= 2 {
		lo, hi = hi+1, min(hi+step, len(keys))
	}
	for lo < hi {
		if mid := (lo + hi) / 2; counts(mid) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return int32(lo)
}

// findPeerKeys lists the ordinal of each peer group's order key.
func (s *sheet) findPeerKeys() error {
	if s.peerKeys != nil {
		return nil
	}
	key, scratch, rows := s.keys[0], columnar.NewScratch(s.mem), s.buffer()
	s.peerKeys = columnar.Alloc[columnar.Int128](s.mem, len(s.peers.starts)-1)
	return s.steps(len(s.peerKeys), len(rows), func(from, to int) error {
		columnar.Gather(rows, s.order, s.peers.starts[from:to])
		ordinals(s.peerKeys[from:], scratch.Flat(s.block.Column(key.Column), rows[:to-from]), key.Descending)
		return nil
	})
}

// ordinals maps numbers, times or intervals to integers that ascend in sorted order.
func ordinals(out []columnar.Int128, v *columnar.Vector, descending bool) {
	switch v.Form {
	case columnar.FormInt128:
		copy(out, v.Int128s())
	case columnar.FormFloat64:
		for i, x := range v.Float64s() {
			out[i] = columnar.Wide(columnar.FloatKey(x))
		}
	case columnar.FormInterval:
		for i, x := range v.Intervals() {
			out[i] = x.Span()
		}
	default:
		for i, x := range v.Int64s() {
			out[i] = columnar.Wide(x)
		}
	}
	if descending {
		for i, x := range out[:v.Len] {
			out[i] = columnar.Int128{Lo: ^x.Lo, Hi: ^x.Hi}
		}
	}
}
