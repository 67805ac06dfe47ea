package window

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/order"
)

// pollRows is the amount of work between two polls.
const pollRows = 1 << 15

// sheet is a sorted block, and the batch of it that is being computed.
type sheet struct {
	mem   *columnar.Lease
	block *columnar.Block
	keys  []order.Key
	order []int32 // the block's row at each position

	partitions *runs
	peers      *runs             // nil until findPeers
	peerKeys   []columnar.Int128 // nil until findPeerKeys

	from int32   // the batch's first position
	rows []int32 // its part of order

	poll func() error
	work int // since the last poll
}

func newSheet(mem *columnar.Lease, block *columnar.Block, partition []int, keys []order.Key, poll func() error) (*sheet, error) {
	s := &sheet{mem: mem, block: block, keys: keys, poll: poll}
	temporary := mem.Pool().Lease()
	defer temporary.Release()
	var err error
	if slices.ContainsFunc(partition, func(column int) bool { return block.Column(column).Form == columnar.FormString }) {
		if block, keys, err = s.numberPartitions(temporary, partition); err != nil {
			return nil, err
		}
		partition = []int{0}
	}
	var all []order.Key
	for _, column := range partition {
		all = append(all, order.Key{Column: column})
	}
	sorted, err := order.NewSorter(temporary, append(all, keys...)).Sort(block, poll)
	if err != nil {
		return nil, err
	}
	s.order = columnar.Alloc[int32](mem, block.Len)
	copy(s.order, sorted)
	firsts, err := order.Boundaries(mem, block, s.order, partition, poll)
	if err != nil {
		return nil, err
	}
	s.partitions = newRuns(mem, firsts, block.Len)
	return s, nil
}

// numberPartitions returns a block of each row's partition number and then its order keys.
// Partitions need only be together, and hashing text is several times as fast as sorting it.
func (s *sheet) numberPartitions(mem *columnar.Lease, partition []int) (*columnar.Block, []order.Key, error) {
	var columns []*columnar.Vector
	for _, column := range partition {
		columns = append(columns, s.block.Column(column))
	}
	ids, _, err := s.identify(columns, nil, s.block.Len)
	defer columnar.Free(s.mem, ids)
	if err != nil {
		return nil, nil, err
	}
	numbers := &columnar.Vector{Type: columnar.TypeInteger, Form: columnar.FormInt32, Len: len(ids), Data: columnar.Reinterpret[byte](ids)}
	types, batch, keys := []columnar.Type{numbers.Type}, columnar.Batch{Len: len(ids), Cols: []columnar.Column{{Vec: numbers}}}, slices.Clone(s.keys)
	for i, key := range s.keys {
		v := s.block.Column(key.Column)
		types, batch.Cols, keys[i].Column = append(types, v.Type), append(batch.Cols, columnar.Column{Vec: v}), i+1
	}
	block := columnar.NewBlock(types, mem, nil)
	block.Append(&batch)
	return block, keys, nil
}

func (s *sheet) findPeers() error {
	if s.peers != nil {
		return nil
	}
	var columns []int
	for _, key := range s.keys {
		columns = append(columns, key.Column)
	}
	firsts, err := order.Boundaries(s.mem, s.block, s.order, columns, s.poll)
	if err != nil {
		return err
	}
	for i := range firsts {
		firsts[i] |= s.partitions.bits[i]
	}
	s.peers = newRuns(s.mem, firsts, s.block.Len)
	return nil
}

// spend accounts for n rows of work, and polls when that is due.
func (s *sheet) spend(n int) error {
	if s.work += n; s.work < pollRows || s.poll == nil {
		return nil
	}
	s.work = 0
	return s.poll()
}

// pass accounts for one step of a walk over the members, at next to no cost.
func (s *sheet) pass(member int32) error {
	if member&(pollRows-1) != 0 {
		return nil
	}
	return s.spend(pollRows)
}

// steps cuts n rows into ranges of up to size, and accounts for each.
func (s *sheet) steps(n, size int, do func(from, to int) error) error {
	for from := 0; from < n; from += size {
		to := min(from+size, n)
		if err := s.spend(to - from); err != nil {
			return err
		}
		if err := do(from, to); err != nil {
			return err
		}
	}
	return nil
}

// buffer returns room for one number per row of any batch.
func (s *sheet) buffer() []int32 {
	return columnar.Alloc[int32](s.mem, min(s.block.Len, columnar.BatchRows))
}

// edges returns, in buffer, one side of the run of each row of the batch.
func (s *sheet) edges(buffer []int32, r *runs, at side) []int32 {
	buffer = buffer[:len(s.rows)]
	r.edges(buffer, s.from, at)
	return buffer
}

// input returns a function that reads the batch's rows of a column, flat.
func (s *sheet) input(column int) func() *columnar.Vector {
	scratch, v := columnar.NewScratch(s.mem), s.block.Column(column)
	return func() *columnar.Vector { return scratch.Flat(v, s.rows) }
}

// notNull marks the rows of the block that are NULL in none of the columns. It may return nil for all.
func (s *sheet) notNull(columns []int) columnar.Bitmap {
	var keep columnar.Bitmap
	for _, column := range columns {
		if valid := s.block.Column(column).Valid; valid != nil {
			keep = s.orAll(keep)
			keep.And(valid)
		}
	}
	return keep
}

// whereTrue returns keep less the rows in which a BOOLEAN column is not TRUE.
func (s *sheet) whereTrue(keep columnar.Bitmap, column int) (columnar.Bitmap, error) {
	v := s.block.Column(column)
	keep = s.orAll(keep)
	keep.And(v.Valid)
	return keep, s.steps(v.Len, pollRows, func(from, to int) error {
		for i, x := range v.Int64s()[from:to] {
			keep[(from+i)>>6] &^= uint64(columnar.Count(x == 0)) << ((from + i) & 63)
		}
		return nil
	})
}

// orAll returns keep or, if that is nil, a bitmap of every row.
func (s *sheet) orAll(keep columnar.Bitmap) columnar.Bitmap {
	if keep == nil {
		return columnar.Extend(s.mem, nil, columnar.Words(s.block.Len), ^uint64(0))
	}
	return keep
}

// subset returns the rows of the block that keep marks. A nil keep has all bits.
func (s *sheet) subset(keep columnar.Bitmap) (subset, error) {
	if keep == nil {
		return subset{rows: s.order}, nil
	}
	n, count := s.block.Len, 0
	marks, rows := columnar.Zeroed[uint64](s.mem, n/64+1), columnar.Alloc[int32](s.mem, keep.Count(n)+1)
	err := s.steps(n, pollRows, func(from, to int) error {
		for p := from; p < to; p++ {
			kept := keep.Bit(int(s.order[p]))
			marks[p>>6] |= kept << (p & 63)
			rows[count] = s.order[p]
			count += int(kept)
		}
		return nil
	})
	members := newCounter(s.mem, marks, n)
	return subset{&members, rows[:count]}, err
}
