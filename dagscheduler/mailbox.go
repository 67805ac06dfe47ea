package dagscheduler

import "sync"

// mailbox is a queue for one receiver, on which senders never wait.
type mailbox[T any] struct {
	mu     sync.Mutex
	items  []T
	closed bool
	wake   chan struct{}
}

func newMailbox[T any]() *mailbox[T] { return &mailbox[T]{wake: make(chan struct{}, 1)} }

// put reports false if the receiver has gone.
func (m *mailbox[T]) put(item T) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return false
	}
	m.items = append(m.items, item)
	select {
	case m.wake <- struct{}{}:
	default:
	}
	return true
}

// serve handles items in order. It returns when there are none and finished reports true.
func (m *mailbox[T]) serve(handle func(T), finished func() bool) {
	var batch []T
	for {
		m.mu.Lock()
		batch, m.items = m.items, batch[:0]
		closed := len(batch) == 0 && finished()
		m.closed = closed
		m.mu.Unlock()
		switch {
		case closed:
			return
		case len(batch) == 0:
			<-m.wake
		}
		for _, item := range batch {
			handle(item)
		}
		clear(batch)
	}
}
