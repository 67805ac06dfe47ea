package order

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

// samplesPerPart makes partitions differ in size by about a tenth.
const samplesPerPart = 128

// Splitter cuts the range of some keys into partitions of about equal size. Every row of a
// partition precedes every row of the next, so rows that tie are in the same one, and
// some may be empty. It is immutable, and valid while its lease is.
type Splitter struct{ bounds bounds }

// NewSplitter picks the bounds of the given number of partitions from a sample of blocks. It
// does not keep the blocks. The same blocks always give the same bounds.
func NewSplitter(mem *columnar.Lease, keys []Key, blocks []*columnar.Block, parts int) *Splitter {
	s := new(Splitter)
	if parts < 2 || len(blocks) == 0 {
		return s
	}
	sample := sampleKeys(mem, keys, blocks, parts*samplesPerPart)
	if sample.Len == 0 {
		return s
	}
	sampleOrder := make([]Key, len(keys))
	for i, key := range keys {
		sampleOrder[i] = Key{i, key.Descending, key.NullsFirst}
	}
	order, _ := NewSorter(mem, sampleOrder).Sort(sample, nil) // only a poll can fail
	rows := columnar.Alloc[int32](mem, parts-1)
	for i := range rows {
		rows[i] = order[int64(i+1)*int64(len(order))/int64(parts)]
	}
	s.bounds.set(columnar.NewScratch(mem), keys, sample.Column, rows)
	return s
}

// sampleKeys copies the key columns of about n rows: one at random from each of n equal
// stretches, which neither sorted nor periodic input can mislead.
func sampleKeys(mem *columnar.Lease, keys []Key, blocks []*columnar.Block, n int) *columnar.Block {
	types := make([]columnar.Type, len(keys))
	for i, key := range keys {
		types[i] = blocks[0].Column(key.Column).Type
	}
	var total int64
	for _, block := range blocks {
		total += int64(block.Len)
	}
	stride := max(1, total/int64(n))
	pick := func(stretch int64) int64 {
		return stretch*stride + int64(kernel.Hash(uint64(stretch+1))%uint64(stride))
	}

	sample := columnar.NewBlock(types, mem, columnar.NewArena(mem))
	batch := columnar.Batch{Cols: make([]columnar.Column, len(keys))}
	var rows []int32
	var start, stretch int64
	for _, block := range blocks {
		for rows = rows[:0]; pick(stretch) < start+int64(block.Len); stretch++ {
			rows = columnar.Extend(mem, rows, len(rows)+1, int32(pick(stretch)-start))
		}
		start += int64(block.Len)
		if batch.Len = len(rows); batch.Len > 0 {
			for i, key := range keys {
				batch.Cols[i] = columnar.Column{Vec: block.Column(key.Column), Rows: rows}
			}
			sample.Append(&batch)
		}
	}
	return sample
}

// NewAssigner returns one task's means of finding the partitions of rows.
func (s *Splitter) NewAssigner(mem *columnar.Lease) *Assigner { return newAssigner(mem, &s.bounds) }
