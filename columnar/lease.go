package columnar

import "sync"

// heapLimit is the size up to which a buffer comes from the Go heap, which is quicker for small ones.
const heapLimit = 1 << 10

// Lease owns a set of buffers and frees them together. A task, a shuffle output, a join
// table and a table segment each have one, so what is built on a lease needs no clean-up
// of its own. It is safe for concurrent use.
type Lease struct {
	pool   *Pool
	mu     sync.Mutex
	pieces map[uint64]piece // by address
	size   int64
}

// Lease returns an empty lease. On a nil pool it is a lease whose buffers are on the Go
// heap and need no Release. A String does not keep such a buffer alive, so its Arena must stay referenced.
func (p *Pool) Lease() *Lease { return &Lease{pool: p} }

// Pool is the pool that the lease draws on.
func (l *Lease) Pool() *Pool { return l.pool }

// Size is the number of pooled bytes that the lease holds.
func (l *Lease) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// Release frees every buffer. The lease may be used again.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.pieces {
		l.pool.put(p)
	}
	l.pieces, l.size = nil, 0
}

func (l *Lease) alloc(size int) []byte {
	if size <= heapLimit || l.pool == nil {
		return Reinterpret[byte](make([]uint64, (size+7)/8))[:size]
	}
	p := l.pool.take(size)
	if l.pool.Allocated != nil {
		l.pool.Allocated()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pieces == nil {
		l.pieces = map[uint64]piece{}
	}
	l.pieces[addressOf(p.bytes())] = p
	l.size += int64(p.size)
	return p.bytes()[:size:size]
}

// Alloc returns n elements that hold anything.
func Alloc[T Element](l *Lease, n int) []T { return Reinterpret[T](l.alloc(n * sizeOf[T]()))[:n] }

// Zeroed returns n zeros.
func Zeroed[T Element](l *Lease, n int) []T {
	s := Alloc[T](l, n)
	clear(s)
	return s
}

// Free gives back one buffer early. s must start where the buffer does, or be nil.
func Free[T Element](l *Lease, s []T) {
	if cap(s)*sizeOf[T]() < heapLimit/2 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p, ok := l.pieces[addressOf(s)]; ok {
		delete(l.pieces, addressOf(s))
		l.size -= int64(p.size)
		l.pool.put(p)
	}
}

// Grow returns s with length n and its old elements. New ones hold anything. Growth is amortised.
func Grow[T Element](l *Lease, s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := Alloc[T](l, max(n, 2*cap(s)))
	copy(grown, s)
	Free(l, s)
	return grown[:n]
}

// Extend is Grow with the new elements set to fill. n must not be less than len(s).
func Extend[T Element](l *Lease, s []T, n int, fill T) []T {
	old := len(s)
	s = Grow(l, s, n)
	for i := old; i < n; i++ {
		s[i] = fill
	}
	return s
}

// Reuse returns n elements that hold anything, in s's memory if it is large enough.
func Reuse[T Element](l *Lease, s []T, n int) []T { return Grow(l, s[:0], n) }
