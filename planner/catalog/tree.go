package catalog

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// node is an immutable treap of entries, and nil an empty one. A change copies one path and
// shares the rest. Nodes count their references so that the last one can release their tables.
// Every method that returns a node returns a new reference to it.
type node struct {
	key
	entry       *Entry
	left, right *node
	refs        atomic.Int64
}

type key struct {
	name     string // in lower case
	priority uint64 // no less than any beneath it
}

var seed = maphash.MakeSeed()

func newKey(name string) key {
	name = strings.ToLower(name)
	return key{name, maphash.String(seed, name)}
}

// newNode takes over the references to left and right.
func newNode(k key, e *Entry, left, right *node) *node {
	if e.Data != nil {
		e.Data.Retain()
	}
	return (&node{key: k, entry: e, left: left, right: right}).retain()
}

func (n *node) retain() *node {
	if n != nil {
		n.refs.Add(1)
	}
	return n
}

func (n *node) release() {
	if n == nil || n.refs.Add(-1) > 0 {
		return
	}
	if n.entry.Data != nil {
		n.entry.Data.Release()
	}
	n.left.release()
	n.right.release()
}

func (n *node) find(name string) *Entry {
	for n != nil {
		switch {
		case name == n.name:
			return n.entry
		case name < n.name:
			n = n.left
		default:
			n = n.right
		}
	}
	return nil
}

func (n *node) appendTo(entries []*Entry) []*Entry {
	if n == nil {
		return entries
	}
	return n.right.appendTo(append(n.left.appendTo(entries), n.entry))
}

// with returns the tree that has e under k. A nil e removes k, which must be there.
func (n *node) with(k key, e *Entry) *node {
	switch {
	case n == nil || k.priority > n.priority:
		left, right := n.split(k.name)
		return newNode(k, e, left, right)
	case k.name < n.name:
		return newNode(n.key, n.entry, n.left.with(k, e), n.right.retain())
	case k.name > n.name:
		return newNode(n.key, n.entry, n.left.retain(), n.right.with(k, e))
	case e == nil:
		return join(n.left, n.right)
	}
	return newNode(k, e, n.left.retain(), n.right.retain())
}

// split returns the entries before and after a name that is not there.
func (n *node) split(name string) (left, right *node) {
	switch {
	case n == nil:
		return nil, nil
	case name < n.name:
		left, right = n.left.split(name)
		return left, newNode(n.key, n.entry, right, n.right.retain())
	}
	left, right = n.right.split(name)
	return newNode(n.key, n.entry, n.left.retain(), left), right
}

// join returns the entries of left, which all come first, and right.
func join(left, right *node) *node {
	switch {
	case left == nil:
		return right.retain()
	case right == nil:
		return left.retain()
	case left.priority > right.priority:
		return newNode(left.key, left.entry, left.left.retain(), join(left.right, right))
	}
	return newNode(right.key, right.entry, join(left, right.left), right.right.retain())
}
