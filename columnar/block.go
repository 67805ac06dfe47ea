package columnar

// Block is rows that have been copied out of batches, column by column, to outlive them.
type Block struct {
	Len  int
	cols []Builder
}

// NewBlock returns an empty block. mem and arena are as for NewBuilder.
func NewBlock(types []Type, mem *Lease, arena *Arena) *Block {
	b := &Block{cols: make([]Builder, len(types))}
	for i, t := range types {
		b.cols[i] = *NewBuilder(t, mem, arena)
	}
	return b
}

// Width is the number of columns.
func (b *Block) Width() int { return len(b.cols) }

// Column is all of column i. Its buffers may move at the next Append.
func (b *Block) Column(i int) *Vector { return b.cols[i].Vector() }

// Size is the bytes that the vectors take, without those behind long strings.
func (b *Block) Size() (bytes int64) {
	for i := range b.cols {
		v := b.Column(i)
		bytes += int64(len(v.Data) + 8*len(v.Valid))
	}
	return bytes
}

// Reserve makes room for that many rows in all.
func (b *Block) Reserve(rows int) {
	for i := range b.cols {
		b.cols[i].Reserve(rows)
	}
}

// Append copies in.
func (b *Block) Append(in *Batch) {
	for i := range b.cols {
		b.cols[i].Append(in.Cols[i].Vec, in.Cols[i].Rows)
	}
	b.Len += in.Len
}

// Reset empties the block and keeps its buffers. Its arena is its owner's to reset.
func (b *Block) Reset() {
	for i := range b.cols {
		b.cols[i].Reset()
	}
	b.Len = 0
}

// BlockReader cuts blocks into batches without copying.
type BlockReader struct {
	windows []Scratch
	batch   Batch
	step    int
}

// NewBlockReader returns a reader for blocks of the given width that makes batches of up to batchRows.
func NewBlockReader(mem *Lease, width, batchRows int) *BlockReader {
	return &BlockReader{NewScratches(mem, width), Batch{Cols: make([]Column, width)}, batchRows}
}

// Read pushes rows from to to of b.
func (r *BlockReader) Read(b *Block, from, to int, push Consumer) error {
	for ; from < to; from += r.step {
		r.batch.Len = min(r.step, to-from)
		for i := range r.windows {
			r.batch.Cols[i] = Column{Vec: r.windows[i].Window(b.Column(i), from, r.batch.Len)}
		}
		if err := push(&r.batch); err != nil {
			return err
		}
	}
	return nil
}
