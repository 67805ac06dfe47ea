package window

import "github.com/volleysql/volley/columnar"

// fanout is how many items of one level of a tree make an item of the next.
const fanout = 8

// level is one level of a segment tree of partial states. The lowest has the members for items.
//
// A range is its ragged head, then whole items of the level above, then its ragged tail, in
// that order, so any aggregate with a state will do. Neighbouring rows mostly ask the level
// above for the same range, which it folds once: a frame that moves steadily costs a
// constant per row, and any other the logarithm of its width.
type level struct {
	owner  *aggregation
	source source
	count  int // of items
	feeder *feeder
	above  *level // nil until a range is wide enough to need it

	heads, tails []int32 // where each range's head ends and its tail starts
	asked        spans   // the distinct ranges for the level above
	answers      spans   // for each range, the one of those that is its middle, or none
}

func (a *aggregation) newTree() (index, error) {
	leaves := a.newLevel(a.arguments(), len(a.members.rows))
	return func(frames spans) (bool, error) {
		if err := leaves.fold(frames); err != nil {
			return false, err
		}
		return a.deliver(leaves.feeder.result())
	}, nil
}

func (a *aggregation) newLevel(src source, count int) *level {
	return &level{
		owner: a, source: src, count: count, feeder: newFeeder(a.sheet, a.overload),
		heads: a.buffer(), tails: a.buffer(), asked: spans{a.buffer(), a.buffer()}, answers: spans{a.buffer(), a.buffer()},
	}
}

// fold leaves one group for each range in the level's feeder.
func (l *level) fold(ranges spans) error {
	n, asked := len(ranges.lo), 0
	for i, lo := range ranges.lo {
		hi := ranges.hi[i]
		first, last := (lo+fanout-1)/fanout, hi/fanout
		if first >= last {
			l.heads[i], l.tails[i], l.answers.lo[i], l.answers.hi[i] = hi, hi, 0, 0
			continue
		}
		if asked == 0 || l.asked.lo[asked-1] != first || l.asked.hi[asked-1] != last {
			l.asked.lo[asked], l.asked.hi[asked] = first, last
			asked++
		}
		l.heads[i], l.tails[i], l.answers.lo[i], l.answers.hi[i] = first*fanout, last*fanout, int32(asked-1), int32(asked)
	}
	l.feeder.begin(n)
	if err := l.feeder.feed(l.source, spans{ranges.lo, l.heads[:n]}); err != nil || asked == 0 {
		return err
	}
	middles, err := l.ask(l.asked.slice(0, asked))
	if err != nil {
		return err
	}
	if err := l.feeder.feed(middles, l.answers.slice(0, n)); err != nil {
		return err
	}
	return l.feeder.feed(l.source, spans{l.tails[:n], ranges.hi})
}

// ask returns the states of ranges of the level above.
func (l *level) ask(ranges spans) (source, error) {
	if l.above == nil {
		if err := l.buildAbove(); err != nil {
			return source{}, err
		}
	}
	if err := l.above.fold(ranges); err != nil {
		return source{}, err
	}
	return l.above.feeder.export()
}

func (l *level) buildAbove() error {
	a, types := l.owner, l.owner.overload.State
	states, batch := columnar.NewBlock(types, a.mem, columnar.NewArena(a.mem)), columnar.Batch{Cols: make([]columnar.Column, len(types))}
	l.above = a.newLevel(source{isStates: true}, l.count/fanout)
	feeder, children := l.above.feeder, l.above.asked
	err := a.steps(l.above.count, len(children.lo), func(from, to int) error {
		batch.Len = to - from
		for i := range batch.Len {
			children.lo[i], children.hi[i] = int32((from+i)*fanout), int32((from+i+1)*fanout)
		}
		feeder.begin(batch.Len)
		if err := feeder.feed(l.source, children.slice(0, batch.Len)); err != nil {
			return err
		}
		exported, err := feeder.export()
		if err != nil {
			return err
		}
		for i, v := range exported.columns {
			batch.Cols[i].Vec = v
		}
		states.Append(&batch)
		return nil
	})
	for i := range types {
		l.above.source.columns = append(l.above.source.columns, states.Column(i))
	}
	return err
}
