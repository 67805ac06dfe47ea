package expr

import (
	"iter"
	"math/bits"
	"slices"
)

// WithArgs is e with other arguments.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	switch e.Op {
	case OpAnd:
		return And(args...)
	case OpOr:
		return Or(args...)
	}
	changed := *e
	changed.Args = args
	return seal(changed)
}

// MapArgs applies f to each argument. It returns e itself if none changed.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		if mapped := f(arg); mapped != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = mapped
		}
	}
	if args == nil {
		return e
	}
	return e.WithArgs(args)
}

// Rewrite applies f to every node, arguments first.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(f) }))
}

// Substitute replaces the columns that are in with.
func (e *Expr) Substitute(with map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if replacement := with[node.ID]; node.Op == OpColumn && replacement != nil {
			return replacement
		}
		return node
	})
}

// Walk calls visit for e and every node beneath it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// ColumnsOf is the set of columns that the expressions refer to. Nil ones are skipped.
func ColumnsOf(exprs ...*Expr) ColumnSet {
	var set ColumnSet
	for _, e := range exprs {
		if e != nil {
			e.Walk(func(node *Expr) {
				if node.Op == OpColumn {
					set.Add(node.ID)
				}
			})
		}
	}
	return set
}

// ColumnSet is a set of columns. The zero value is empty.
type ColumnSet []uint64

// Add puts id in the set, in place.
func (s *ColumnSet) Add(id ColumnID) {
	if need := int(id>>6) + 1; need > len(*s) {
		*s = append(*s, make([]uint64, need-len(*s))...)
	}
	(*s)[id>>6] |= 1 << (id & 63)
}

// Has reports whether id is in the set.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id>>6))>>(id&63)&1 != 0 }

func (s ColumnSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Union is a new set of the columns in either.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	union := make(ColumnSet, max(len(s), len(other)))
	for i := range union {
		union[i] = s.word(i) | other.word(i)
	}
	return union
}

// Minus is a new set of the columns that are not in other.
func (s ColumnSet) Minus(other ColumnSet) ColumnSet {
	rest := make(ColumnSet, len(s))
	for i, w := range s {
		rest[i] = w &^ other.word(i)
	}
	return rest
}

// Within reports whether every column is in other too.
func (s ColumnSet) Within(other ColumnSet) bool {
	for i, w := range s {
		if w&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Overlaps reports whether some column is in both.
func (s ColumnSet) Overlaps(other ColumnSet) bool {
	for i, w := range s {
		if w&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// Len is the number of columns.
func (s ColumnSet) Len() int {
	n := 0
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}

// All yields the columns in ascending order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, w := range s {
			for ; w != 0; w &= w - 1 {
				if !yield(ColumnID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}
