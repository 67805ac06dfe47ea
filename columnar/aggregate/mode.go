package aggregate

import (
	"math"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/columnar/kernel"
)

func frequencies() []Function {
	return []Function{
		{Name: "mode", Usage: "mode(x)", Doc: "The most frequent value; of several, the one that came first.", Resolve: resolveMode},
		{Name: "entropy", Usage: "entropy(x)", Doc: "The entropy of the values' frequencies, in bits.", Resolve: resolveEntropy},
		{
			Name: "approx_count_distinct", Usage: "approx_count_distinct(x)", Resolve: resolveSketch,
			Doc: "An estimate of the number of distinct values, usually within 3%, in at most 2 KiB for a group.",
		},
	}
}

func resolveMode(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	t := args[0].Type
	return &Overload{Params: types(t), Result: t, Traits: OrderMatters, New: func(mem *columnar.Lease) Accumulator { return &mode{tally: newTally(mem, t)} }}, nil
}

func resolveEntropy(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	t := args[0].Type
	return &Overload{
		Params: types(t), Result: columnar.TypeDouble, Traits: ZeroWhenEmpty,
		New: func(mem *columnar.Lease) Accumulator { return &entropy{tally: newTally(mem, t)} },
	}, nil
}

// tally counts each distinct pair of a group and a value. Pairs are numbered as they first occur.
type tally struct {
	mem     *columnar.Lease
	counter counter
	typ     columnar.Type
	pairs   *hashtable.Groups
	groups  int
	widened *columnar.Scratch
	settled bool // whether what was derived from the counts is up to date
}

func newTally(mem *columnar.Lease, t columnar.Type) tally {
	return tally{mem: mem, counter: counter{mem: mem}, typ: t, pairs: hashtable.NewGroups(mem, types(columnar.TypeInteger, t), 0), widened: columnar.NewScratch(mem)}
}

func (t *tally) Resize(groups int) {
	if t.groups, t.settled = groups, false; groups == 0 {
		t.pairs.Reset()
		t.counter.Resize(0)
	}
}

func (t *tally) Update(groups []int32, args []*columnar.Vector) error {
	owners := t.widened.Reset(columnar.TypeInteger, columnar.FormInt64, len(groups))
	kernel.Widen(owners.Int64s(), groups)
	ids, _ := t.pairs.Assign([]*columnar.Vector{owners, args[0]})
	t.counter.Resize(t.pairs.Len())
	t.settled = false
	return t.counter.Update(ids, nil)
}

// owners is the group of each pair.
func (t *tally) owners() []int64 { return t.pairs.Keys().Column(0).Int64s() }

type mode struct {
	tally
	commonest []int32 // each group's pair, or -1
}

func (m *mode) Result(out *columnar.Scratch, from, n int) error {
	if m.pairs.Len() == 0 {
		out.Repeat(columnar.NullValue(m.typ), n)
		return nil
	}
	if counts := m.counter.counts; !m.settled {
		m.commonest, m.settled = resized(m.mem, m.commonest[:0], m.groups, -1), true
		for pair, g := range m.owners() {
			if best := m.commonest[g]; best < 0 || counts[pair] > counts[best] {
				m.commonest[g] = int32(pair)
			}
		}
		for g, best := range m.commonest {
			m.commonest[g] = max(best, 0) // any value will do for a group that is NULL
		}
	}
	out.Flat(m.pairs.Keys().Column(1), m.commonest[from:from+n])
	return nil
}

type entropy struct {
	tally
	rows, bits []float64
}

func (e *entropy) Result(out *columnar.Scratch, from, n int) error {
	if counts := e.counter.counts; !e.settled {
		e.rows, e.bits, e.settled = resized(e.mem, e.rows[:0], e.groups, 0), resized(e.mem, e.bits[:0], e.groups, 0), true
		for pair, g := range e.owners() {
			e.rows[g] += float64(counts[pair])
		}
		for pair, g := range e.owners() {
			share := float64(counts[pair]) / e.rows[g]
			e.bits[g] -= share * math.Log2(share)
		}
	}
	emit(out, columnar.TypeDouble, e.bits[from:from+n])
	return nil
}
