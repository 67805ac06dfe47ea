package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
)

// A group's sketch begins as a short list of marks, which counts exactly and keeps the many
// small groups small. When that is full it becomes a HyperLogLog of byte registers.
const (
	registerBits = 11
	registers    = 1 << registerBits
	rankBits     = 6
	listSlots    = 16      // the first holds the number of marks, or says where the registers are
	hasRegisters = 1 << 31 // in the first slot, with the number of a set of registers
	markSize     = 4       // in bytes
)

func resolveSketch(args []function.Arg) (*Overload, error) {
	if len(args) != 1 {
		return nil, nil
	}
	return &Overload{
		Params: types(args[0].Type), Result: columnar.TypeBigInt, Traits: ZeroWhenEmpty | IgnoresDuplicates, State: types(columnar.TypeBlob),
		New: func(mem *columnar.Lease) Accumulator { return &sketches{mem: mem} },
	}, nil
}

type sketches struct {
	mem    *columnar.Lease
	lists  []uint32
	dense  []byte
	hashes []uint64
}

// markOf keeps a hash's leading bits, which begin with its register, and the rank of its trailing ones.
func markOf(hash uint64) uint32 {
	hash++ // or the value 0, whose hash is 0, would claim the highest rank
	return uint32(hash>>32)>>rankBits<<rankBits | uint32(bits.TrailingZeros64(hash|1<<(63-registerBits))+1)
}

func raise(set []byte, mark uint32) {
	register := &set[mark>>(32-registerBits)]
	*register = max(*register, byte(mark&(1<<rankBits-1)))
}

func (s *sketches) Resize(groups int) {
	if s.lists = resized(s.mem, s.lists, groups*listSlots, 0); groups == 0 {
		s.dense = s.dense[:0]
	}
}

// sketch returns a group's marks or else its registers.
func (s *sketches) sketch(group int) (marks []uint32, set []byte) {
	list := s.lists[group*listSlots:][:listSlots]
	if list[0] < hasRegisters {
		return list[1 : 1+list[0]], nil
	}
	return nil, s.dense[int(list[0]-hasRegisters)*registers:][:registers]
}

// registersOf gives the group registers if it has none.
func (s *sketches) registersOf(group int) []byte {
	marks, set := s.sketch(group)
	if set == nil {
		s.lists[group*listSlots] = hasRegisters + uint32(len(s.dense)/registers)
		s.dense = columnar.Extend(s.mem, s.dense, len(s.dense)+registers, 0)
		set = s.dense[len(s.dense)-registers:]
		for _, mark := range marks {
			raise(set, mark)
		}
	}
	return set
}

func (s *sketches) add(group int, mark uint32) {
	switch marks, set := s.sketch(group); {
	case set != nil:
		raise(set, mark)
	case slices.Contains(marks, mark):
	case len(marks) < listSlots-1:
		s.lists[group*listSlots]++
		s.lists[group*listSlots+1+len(marks)] = mark
	default:
		raise(s.registersOf(group), mark)
	}
}

func (s *sketches) Update(groups []int32, args []*columnar.Vector) error {
	s.hashes = columnar.Reuse(s.mem, s.hashes, len(groups))
	function.Hash(s.hashes, args[0])
	for i, hash := range s.hashes {
		s.add(int(groups[i]), markOf(hash))
	}
	return nil
}

func (s *sketches) Merge(groups []int32, states []*columnar.Vector) error {
	views := states[0].Strings()
	for i, g := range groups {
		state := views[i].Bytes()
		if len(state) < registers {
			for ; len(state) > 0; state = state[markSize:] {
				s.add(int(g), binary.NativeEndian.Uint32(state))
			}
			continue
		}
		set := s.registersOf(int(g))
		for r, rank := range state {
			set[r] = max(set[r], rank)
		}
	}
	return nil
}

func (s *sketches) Export(out []columnar.Scratch, from, n int) error {
	views := out[0].Reset(columnar.TypeBlob, columnar.FormString, n).Strings()
	for i := range views {
		marks, set := s.sketch(from + i)
		if set == nil {
			set = columnar.Reinterpret[byte](marks)
		}
		views[i] = columnar.View(set)
	}
	return nil
}

func (s *sketches) Result(out *columnar.Scratch, from, n int) error {
	counts := out.Reset(columnar.TypeBigInt, columnar.FormInt64, n).Int64s()
	for i := range counts {
		marks, set := s.sketch(from + i)
		if counts[i] = int64(len(marks)); set != nil {
			counts[i] = max(int64(math.Round(estimate(set))), listSlots)
		}
	}
	return nil
}

func estimate(set []byte) float64 {
	var sum float64
	empty := 0
	for _, rank := range set {
		sum += 1 / float64(uint64(1)<<rank)
		empty += columnar.Count(rank == 0)
	}
	// While many registers are empty, their number says more than the ranks do.
	if byEmpty := registers * math.Log(registers/float64(empty)); byEmpty < 2.75*registers {
		return byEmpty
	}
	return registers * registers / (2 * math.Ln2) / sum
}
