package columnar

import "unsafe"

// Element is a type without Go pointers, which alone may live in pooled memory.
type Element interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64 |
		Int128 | String | Interval | [2]uint64 | [3]uint64 | [4]uint64
}

func sizeOf[T Element]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// Reinterpret returns the memory of s as elements of another type.
func Reinterpret[To, From Element](s []From) []To {
	to, from := sizeOf[To](), sizeOf[From]()
	if cap(s)*from < to {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*from/to)[:len(s)*from/to]
}

func addressOf[T Element](s []T) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(s)))) }

// TextBytes returns the bytes of s, which must not be changed.
func TextBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (s *String) data() *byte {
	if s.IsInline() {
		return (*byte)(unsafe.Add(unsafe.Pointer(s), 4))
	}
	return *(**byte)(unsafe.Pointer(&s.tail))
}

// Bytes returns the bytes behind s. They are valid for as long as both s and their owner are.
func (s *String) Bytes() []byte { return unsafe.Slice(s.data(), s.Len()) }

// Text is Bytes as a string. Clone it to keep it.
func (s *String) Text() string { return unsafe.String(s.data(), s.Len()) }

// Run returns how many leading views are long ones that lie end to end in memory, and their
// bytes, so that a search can cover many rows in one call.
func Run(views []String) (rows int, joined []byte) {
	if len(views) == 0 || views[0].IsInline() {
		return 0, nil
	}
	end := views[0].tail
	for rows < len(views) && views[rows].tail == end && !views[rows].IsInline() {
		end += uint64(views[rows].Len())
		rows++
	}
	return rows, joinedBytes(&views[0], int(end-views[0].tail))
}

// joinedBytes may span neighbouring allocations, which the pointer checker would refuse.
//
//go:nocheckptr
//go:noinline
func joinedBytes(first *String, n int) []byte { return unsafe.Slice(first.data(), n) }
