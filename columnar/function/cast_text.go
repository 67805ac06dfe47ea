package function

import (
	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

func (c caster) toText() Overload {
	return Overload{Traits: Infallible, Open: func(*columnar.Lease, []*columnar.Value) (Kernel, error) {
		var text []byte
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			result := out.Strings()
			for i := range result {
				text = literal.AppendRow(text[:0], args[0], i, c.zone)
				result[i] = out.Arena.Copy(text)
			}
			return nil
		}, nil
	}}
}

func (c caster) fromText() Kernel {
	switch c.to.Kind {
	case columnar.KindBoolean:
		return c.textToBoolean
	case columnar.KindBlob:
		return c.textToBlob
	case columnar.KindHugeInt:
		return castParsing(c, literal.ParseInt128)
	case columnar.KindDecimal:
		return castEachExact(c, func(s *columnar.String) (columnar.Int128, bool) { return literal.ParseDecimal(s.Text(), c.to) })
	case columnar.KindFloat:
		return castParsing(c, literal.ParseFloat)
	case columnar.KindDouble:
		return castParsing(c, literal.ParseDouble)
	case columnar.KindDate:
		return castParsing(c, literal.ParseDate)
	case columnar.KindTime:
		return castParsing(c, literal.ParseTime)
	case columnar.KindTimestamp:
		return castParsing(c, literal.ParseTimestamp)
	case columnar.KindTimestampTZ:
		return castEach(c, func(s *columnar.String) (int64, bool) { return literal.ParseTimestampTZ(s.Text(), c.zone) })
	case columnar.KindInterval:
		return castParsing(c, literal.ParseInterval)
	case columnar.KindUUID:
		return castParsing(c, literal.ParseUUID)
	}
	lo, hi := c.to.Limits()
	return castEach(c, func(s *columnar.String) (int64, bool) {
		x, ok := literal.ParseInt(s.Text())
		return x, ok && lo.Int64() <= x && x <= hi.Int64()
	})
}

func castParsing[R columnar.Element](c caster, parse func(string) (R, bool)) Kernel {
	return castEach(c, func(s *columnar.String) (R, bool) { return parse(s.Text()) })
}

func (c caster) textToBoolean(out *columnar.Scratch, args []*columnar.Vector) error {
	texts, result := args[0].Strings(), out.Bits()
	for i := range texts {
		value, ok := literal.ParseBool(texts[i].Text())
		if result.Put(i, value); ok {
			continue
		}
		if err := c.reject(out, args[0], i); err != nil {
			return err
		}
	}
	return nil
}

func (c caster) textToBlob(out *columnar.Scratch, args []*columnar.Vector) error {
	return castEach(c, func(s *columnar.String) (columnar.String, bool) {
		blob, ok := literal.ParseBlob(out.Arena.Alloc(s.Len())[:0], s.Text())
		return columnar.View(blob), ok
	})(out, args)
}
