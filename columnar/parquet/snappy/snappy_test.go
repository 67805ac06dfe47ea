package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

// randomBlock writes elements of every kind, whether or not a compressor would choose them.
func randomBlock(rng *rand.Rand, size int) (block, contents []byte) {
	maxLength, maxOffset := 1+rng.IntN(64), 1<<rng.IntN(18)
	var elements []byte
	for len(contents) < size {
		length, offset := 1+rng.IntN(maxLength), 1+rng.IntN(max(min(maxOffset, len(contents)), 1))
		isLiteral := len(contents) == 0 || rng.IntN(3) == 0
		switch rare := rng.IntN(100) == 0; {
		case isLiteral && (rare || length > 60):
			extra := 1 + rng.IntN(4)
			length += rng.IntN(190)
			elements = append(elements, byte(59+extra)<<2)
			elements = append(elements, binary.LittleEndian.AppendUint32(nil, uint32(length-1))[:extra]...)
		case isLiteral:
			elements = append(elements, byte(length-1)<<2)
		case rare || offset >= 1<<16:
			elements = binary.LittleEndian.AppendUint32(append(elements, byte(length-1)<<2|copyOffset32), uint32(offset))
		case length >= 4 && length < 12 && offset < 1<<11:
			elements = append(elements, byte(offset>>8<<5|(length-4)<<2|copyOffset11), byte(offset))
		default:
			elements = binary.LittleEndian.AppendUint16(append(elements, byte(length-1)<<2|copyOffset16), uint16(offset))
		}
		for range length {
			if isLiteral {
				b := byte(rng.Uint32())
				elements, contents = append(elements, b), append(contents, b)
			} else {
				contents = append(contents, contents[len(contents)-offset])
			}
		}
	}
	return append(binary.AppendUvarint(nil, uint64(len(contents))), elements...), contents
}

// decodeFenced fails the test if decode writes outside its output.
func decodeFenced(t *testing.T, size int, decode func(out []byte) error) ([]byte, error) {
	t.Helper()
	fence := bytes.Repeat([]byte{0xA5}, 2048)
	memory := bytes.Join([][]byte{fence, make([]byte, size), fence}, nil)
	out := memory[len(fence):][:size:size]
	err := decode(out)
	if !bytes.HasPrefix(memory, fence) || !bytes.HasSuffix(memory, fence) {
		t.Fatal("wrote outside the output")
	}
	return out, err
}

func TestDecode(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		block, want := randomBlock(rng, rng.IntN(1<<(6+trial%13)))
		got, err := decodeFenced(t, len(want), func(out []byte) error { return Decode(out, block) })
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("trial %d: wrong contents, error %v", trial, err)
		}
		if Decode(make([]byte, len(want)+1), block) == nil || Decode(got, block[:len(block)-1]) == nil {
			t.Fatalf("trial %d: accepted a block of the wrong size", trial)
		}
		for range 10 {
			block[rng.IntN(len(block))] = byte(rng.Uint32())
			checkGroups(t, block)
		}
	}
}

// checkGroups compares grouped decoding with decoding one element at a time, and with s2.
func checkGroups(t *testing.T, block []byte) {
	t.Helper()
	size, header := binary.Uvarint(block)
	if header <= 0 || size > 1<<20 || !canGroup() {
		return
	}
	want := make([]byte, size)
	written, read, ok := 0, header, true
	for ok && read < len(block) {
		written, read, ok = decodeElement(want, block, written, read)
	}
	ok = ok && written == len(want)
	got, err := decodeFenced(t, len(want), func(out []byte) error { return decodeGrouped(out, block, header) })
	if ok != (err == nil) || ok && !bytes.Equal(got, want) {
		t.Fatalf("single elements decode: %v; groups differ, with error %v", ok, err)
	}
	if peer, err := s2.Decode(nil, block); ok && header <= 5 && (err != nil || !bytes.Equal(peer, want)) {
		t.Fatalf("s2 differs, with error %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		block, _ := randomBlock(rng, 3000)
		f.Add(block)
	}
	f.Fuzz(func(t *testing.T, block []byte) { checkGroups(t, block) })
}

func BenchmarkDecode(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	var out []byte
	for range 1 << 17 {
		out = binary.LittleEndian.AppendUint64(out, rng.Uint64N(200_000))
	}
	block := s2.EncodeSnappyBetter(nil, out)
	for name, decode := range map[string]func() error{
		"own": func() error { return Decode(out, block) },
		"s2":  func() error { _, err := s2.Decode(out, block); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(out)))
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
