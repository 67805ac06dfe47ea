package dagscheduler

import "sync"

// mailbox is the event loop's queue, on which senders never wait.
type mailbox struct {
	mu     sync.Mutex
	items  []message
	closed bool
	wake   chan struct{}
}

func newMailbox() *mailbox { return &mailbox{wake: make(chan struct{}, 1)} }

// put reports false if the receiver has gone.
func (m *mailbox) put(item message) bool {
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
func (m *mailbox) serve(handle func(message), finished func() bool) {
	var batch []message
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
