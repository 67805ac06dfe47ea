package table

// Concat returns a snapshot whose splits are those of parts, in order. Each part must have been
// made by appending to t, which is empty, so that all share its dictionaries. Nil parts are skipped.
func (t *Table) Concat(parts []*Table) *Table {
	var segments []*segment
	for _, part := range parts {
		if part != nil {
			segments = retainAll(retainAll(segments, part.body.segments), part.tail)
		}
	}
	return t.snapshot(newBody(segments), nil, nil)
}

// Size is the bytes of pooled memory that the rows take.
func (t *Table) Size() (size int64) {
	for split := range t.Splits() {
		for _, c := range t.segment(split).columns {
			size += c.mem.Size()
		}
	}
	return size
}
