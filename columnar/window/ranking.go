package window

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// numbering evaluates a call that gives every row a value, from where its partition starts.
func numbering[T int64 | float64](s *sheet, call Call, fill func(out []T, firsts []int32)) evaluator {
	out, firsts, t := columnar.NewScratch(s.mem), s.buffer(), call.Func.Result
	return func() (columnar.Column, error) {
		v := out.Reset(t, t.Form(), len(s.rows))
		fill(columnar.Values[T](v), s.edges(firsts, s.partitions, start))
		if call.Func.Ranks {
			v.Range = columnar.Between(1, int64(s.block.Len))
		}
		return columnar.Column{Vec: v}, nil
	}
}

func openRowNumber(s *sheet, call Call) (evaluator, error) {
	return numbering(s, call, func(out []int64, firsts []int32) {
		for i, first := range firsts {
			out[i] = int64(s.from-first) + int64(i) + 1
		}
	}), nil
}

func openRank(s *sheet, call Call) (evaluator, error) {
	peers := s.buffer()
	return numbering(s, call, func(out []int64, firsts []int32) {
		for i, peer := range s.edges(peers, s.peers, start) {
			out[i] = int64(peer-firsts[i]) + 1
		}
	}), s.findPeers()
}

func openDenseRank(s *sheet, call Call) (evaluator, error) {
	return numbering(s, call, func(out []int64, firsts []int32) {
		for i, first := range firsts {
			out[i] = int64(s.peers.number(s.from+int32(i))-s.peers.before(first)) + 1
		}
	}), s.findPeers()
}

func openPercentRank(s *sheet, call Call) (evaluator, error) {
	peers, ends := s.buffer(), s.buffer()
	return numbering(s, call, func(out []float64, firsts []int32) {
		s.edges(ends, s.partitions, end)
		for i, peer := range s.edges(peers, s.peers, start) {
			out[i] = float64(peer-firsts[i]) / float64(max(ends[i]-firsts[i]-1, 1))
		}
	}), s.findPeers()
}

func openCumeDist(s *sheet, call Call) (evaluator, error) {
	peers, ends := s.buffer(), s.buffer()
	return numbering(s, call, func(out []float64, firsts []int32) {
		s.edges(ends, s.partitions, end)
		for i, peer := range s.edges(peers, s.peers, end) {
			out[i] = float64(peer-firsts[i]) / float64(ends[i]-firsts[i])
		}
	}), s.findPeers()
}

func openNtile(s *sheet, call Call) (evaluator, error) {
	out, firsts, ends, input := columnar.NewScratch(s.mem), s.buffer(), s.buffer(), s.input(call.Inputs[0])
	return func() (columnar.Column, error) {
		counts, tiles := input(), out.Reset(columnar.TypeBigInt, columnar.FormInt64, len(s.rows)).Int64s()
		out.Valid = counts.Valid
		s.edges(firsts, s.partitions, start)
		s.edges(ends, s.partitions, end)
		for i, count := range counts.Int64s() {
			if count < 1 && !counts.IsNull(i) {
				return columnar.Column{}, sqlerr.Errorf(sqlerr.Data, sqlerr.NoPos, "ntile needs at least one bucket, not %d", count)
			}
			rows := ends[i] - firsts[i]
			tiles[i] = int64(tile(s.from+int32(i)-firsts[i], rows, int32(min(max(count, 1), int64(rows))))) + 1
		}
		return columnar.Column{Vec: &out.Vector}, nil
	}, nil
}

// tile is the bucket of a row, both counted from zero. The leading buckets share the remainder.
func tile(row, rows, buckets int32) int32 {
	size, larger := rows/buckets, rows%buckets
	if row < larger*(size+1) {
		return row / (size + 1)
	}
	return (row - larger) / size
}
