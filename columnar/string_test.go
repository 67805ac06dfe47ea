package columnar_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/columnartest"
)

// randomBytes returns mostly zeros, so that strings share prefixes and look like padding.
// Other bytes may follow within the capacity.
func randomBytes(r columnartest.Random, n int) []byte {
	b := bytes.Repeat([]byte{0xAA}, n+r.IntN(16))
	clear(b[:n])
	if n > 0 && r.IntN(3) > 0 {
		b[r.IntN(n)] = columnartest.Pick[byte](r, 1, 0xFF)
	}
	return b[:n:len(b)]
}

func TestViewsBehaveAsTheirBytes(t *testing.T) {
	r := columnartest.New(1)
	for range 50_000 {
		x := randomBytes(r, r.IntN(18))
		y := randomBytes(r, columnartest.Pick(r, len(x), r.IntN(18)))
		a, b := columnar.View(x), columnar.View(y)
		prefix := binary.BigEndian.Uint32(slices.Concat(x, make([]byte, 4)))
		if a.Text() != string(x) || a.Len() != len(x) || a.IsInline() != (len(x) <= columnar.InlineLen) || a.Prefix() != prefix {
			t.Fatalf("the view of %q is %q with prefix %x", x, a.Text(), a.Prefix())
		}
		if a.Compare(&b) != bytes.Compare(x, y) || a.Equal(&b) != bytes.Equal(x, y) || a.IsInline() && (a == b) != bytes.Equal(x, y) {
			t.Fatalf("%q and %q compare wrongly", x, y)
		}
		runtime.KeepAlive([][]byte{x, y})
	}
}

func TestArenaKeepsCopiesUntilReset(t *testing.T) {
	r, arena := columnartest.New(2), columnar.NewArena(columnartest.Lease(t))
	for range 20 {
		arena.Reset()
		views, want := make([]columnar.String, 200), make([]string, 200)
		for i := range views {
			b := randomBytes(r, r.IntN(columnartest.Pick(r, 20, 20, 500, 10_000)))
			if want[i] = string(b); r.IntN(2) == 0 {
				views[i] = arena.Copy(b)
			} else {
				views[i] = columnar.View(b)
				arena.Adopt(views[i : i+1])
			}
			copy(b, "overwritten")
		}
		dict := columnar.NewDictionary(views)
		for i := range views {
			if views[i].Text() != want[i] {
				t.Fatalf("string %d changed in the arena", i)
			}
			copy(views[i].Bytes(), "overwritten")
		}
		runtime.GC()
		for i := range views {
			if dict.Entries[i].Text() != want[i] {
				t.Fatalf("entry %d changed with the string that it was copied from", i)
			}
		}
	}
}

func TestRunCoversAdjacentLongStrings(t *testing.T) {
	r := columnartest.New(3)
	buffer := columnar.Alloc[byte](columnartest.Lease(t), 4096)
	for i := range buffer {
		buffer[i] = byte(r.Uint32())
	}
	for range 2000 {
		views := make([]columnar.String, r.IntN(8))
		at, wantRows, wantEnd := 0, 0, 0
		for i := range views {
			n := 10 + r.IntN(30)
			if i > 0 && r.IntN(8) == 0 {
				at++
			}
			if wantRows == i && at == wantEnd && n > columnar.InlineLen {
				wantRows, wantEnd = i+1, at+n
			}
			views[i], at = columnar.View(buffer[at:at+n]), at+n
		}
		if rows, joined := columnar.Run(views); rows != wantRows || !bytes.Equal(joined, buffer[:wantEnd]) {
			t.Fatalf("got %d rows of %d bytes, want %d of %d", rows, len(joined), wantRows, wantEnd)
		}
	}
}
