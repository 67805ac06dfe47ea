package parquet

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
	"github.com/volleysql/volley/internal/sqlerr"
)

// Sizes of stored values, in bytes.
const (
	int96Size    = 12
	intervalSize = 12
	decimalSize  = 16 // the most that a decimal needs
)

// A converter fills out with the values that PLAIN bytes of l's width stand for.
type converter func(l *layout, out, plain []byte) error

// measure checks data against the type, and returns its range if the check found it.
func (l *layout) measure(data []byte) (columnar.Range, error) {
	if !l.legal.Known || len(data) == 0 {
		return columnar.Range{}, nil
	}
	r := columnar.Between(kernel.MinMax(columnar.Reinterpret[int64](data)))
	if !r.Within(l.legal) {
		return r, l.errOutOfRange()
	}
	return r, nil
}

func (l *layout) errOutOfRange() error { return damaged("a value is out of range for %s", l.typ) }

// checkText checks the bytes of a string against the type.
func (l *layout) checkText(b []byte) error {
	if l.typ == columnar.TypeVarchar && !utf8.Valid(b) {
		return damaged("a string is not valid UTF-8")
	}
	return nil
}

func widen[To int64 | float64, From uint32 | float32](out, plain []byte) {
	to := columnar.Reinterpret[To](out)
	for i, x := range columnar.Reinterpret[From](plain) {
		to[i] = To(x)
	}
}

func fromInt32(_ *layout, out, plain []byte) error {
	kernel.Widen(columnar.Reinterpret[int64](out), columnar.Reinterpret[int32](plain))
	return nil
}

func fromUint32(_ *layout, out, plain []byte) error {
	widen[int64, uint32](out, plain)
	return nil
}

func fromFloat32(_ *layout, out, plain []byte) error {
	widen[float64, float32](out, plain)
	return nil
}

func fromUint64(_ *layout, out, plain []byte) error {
	wide := columnar.Reinterpret[columnar.Int128](out)
	for i, x := range columnar.Reinterpret[uint64](plain) {
		wide[i] = columnar.Int128{Lo: x}
	}
	return nil
}

func fromFloat16(_ *layout, out, plain []byte) error {
	floats := columnar.Reinterpret[float64](out)
	for i, half := range columnar.Reinterpret[uint16](plain) {
		exponent, fraction := uint64(half>>10&31), uint64(half&1023)
		var magnitude uint64
		switch exponent {
		case 0:
			magnitude = math.Float64bits(float64(fraction) * 0x1p-24)
		case 31:
			magnitude = 2047<<52 | fraction<<42
		default:
			magnitude = (exponent-15+1023)<<52 | fraction<<42
		}
		floats[i] = math.Float64frombits(uint64(half>>15)<<63 | magnitude)
	}
	return nil
}

func fromMillis(l *layout, out, plain []byte) error {
	const limit = math.MaxInt64 / 1000
	times := columnar.Reinterpret[int64](out)
	if l.width == 4 {
		kernel.Widen(times, columnar.Reinterpret[int32](plain))
	} else {
		copy(out, plain)
	}
	for i, t := range times {
		if t < -limit || t > limit {
			return l.errOutOfRange()
		}
		times[i] = t * 1000
	}
	return nil
}

func fromNanos(l *layout, out, plain []byte) error {
	times := columnar.Reinterpret[int64](out)
	for i, t := range columnar.Reinterpret[int64](plain) {
		if times[i] = t / 1000; t%1000 != 0 {
			return sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "a value has nanoseconds, which %s would lose: it holds microseconds", l.typ)
		}
	}
	return nil
}

// fromInt96 reads nanoseconds of the day and a Julian day, dropping parts of a microsecond.
func fromInt96(l *layout, out, plain []byte) error {
	const epoch = 2_440_588 * columnar.MicrosPerDay
	times := columnar.Reinterpret[int64](out)
	for i := range times {
		b := plain[i*int96Size:]
		nanos, day := int64(binary.LittleEndian.Uint64(b)), int32(binary.LittleEndian.Uint32(b[8:]))
		julian := columnar.Mul64(int64(day), columnar.MicrosPerDay).Add(columnar.Wide(nanos / 1000))
		// Spark adds the epoch in 64 bits, which turns its latest years into days before any
		// that it can hold. Taking the low bits of the difference restores them.
		t := julian.Sub(columnar.Wide(epoch))
		if !t.IsInt64() && !julian.IsInt64() {
			return l.errOutOfRange()
		}
		times[i] = t.Int64()
	}
	return nil
}

func fromInterval(_ *layout, out, plain []byte) error {
	intervals, parts := columnar.Reinterpret[columnar.Interval](out), columnar.Reinterpret[uint32](plain)
	for i := range intervals {
		intervals[i] = columnar.Interval{Months: int32(parts[3*i]), Days: int32(parts[3*i+1]), Micros: int64(parts[3*i+2]) * 1000}
	}
	return nil
}

func bigEndian128(b []byte) columnar.Int128 {
	return columnar.Int128{Hi: int64(binary.BigEndian.Uint64(b)), Lo: binary.BigEndian.Uint64(b[8:])}
}

func fromUUID(_ *layout, out, plain []byte) error {
	ids := columnar.Reinterpret[columnar.Int128](out)
	for i := range ids {
		ids[i] = bigEndian128(plain[16*i:])
		ids[i].Hi ^= math.MinInt64
	}
	return nil
}

func fromFixedBytes(l *layout, out, plain []byte) error {
	views := columnar.Reinterpret[columnar.String](out)
	for i := range views {
		b := plain[i*l.width:][:l.width]
		if err := l.checkText(b); err != nil {
			return err
		}
		views[i] = columnar.View(b)
	}
	return nil
}

// signExtend writes the big-endian integer b in decimalSize bytes and reports whether it fits.
func signExtend(out *[decimalSize]byte, b []byte) bool {
	excess := max(len(b)-decimalSize, 0)
	var sign byte
	if len(b) > 0 {
		sign = byte(int8(b[excess]) >> 7)
	}
	for _, x := range b[:excess] {
		if x != sign {
			return false
		}
	}
	for i := range out {
		out[i] = sign
	}
	copy(out[decimalSize-len(b)+excess:], b[excess:])
	return true
}

func fromBigEndian(l *layout, out, plain []byte) error {
	lo, hi := l.typ.Limits()
	words := columnar.Reinterpret[int64](out)
	for i := 0; len(plain) > 0; i, plain = i+1, plain[l.width:] {
		var x columnar.Int128
		switch {
		case l.width <= 8 && cap(plain) >= 8:
			x = columnar.Wide(int64(binary.BigEndian.Uint64(plain[:8])) >> (64 - 8*l.width))
		case l.width == decimalSize:
			x = bigEndian128(plain)
		default:
			var extended [decimalSize]byte
			if !signExtend(&extended, plain[:l.width]) {
				return l.errOutOfRange()
			}
			x = bigEndian128(extended[:])
		}
		switch {
		case x.Less(lo) || hi.Less(x):
			return l.errOutOfRange()
		case l.form == columnar.FormInt64:
			words[i] = x.Int64()
		default:
			words[2*i], words[2*i+1] = x.Int64(), x.Hi
		}
	}
	return nil
}
