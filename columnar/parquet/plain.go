package parquet

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/volleysql/volley/columnar"
)

// plainValues is the unread PLAIN values of a page.
type plainValues struct {
	*layout
	rest []byte
}

func (p *plainValues) skip(n int) error {
	if p.width > 0 {
		_, err := p.take(n)
		return err
	}
	data, at := p.rest, 0
	for ; n > 0 && at <= len(data)-4; n-- {
		at += 4 + int(binary.LittleEndian.Uint32(data[at:at+4]))
	}
	if n > 0 || at > len(data) {
		return errValuesEnd()
	}
	p.rest = data[at:]
	return nil
}

// take consumes n values of fixed width.
func (p *plainValues) take(n int) ([]byte, error) {
	size := n * p.width
	if size > len(p.rest) {
		return nil, errValuesEnd()
	}
	taken := p.rest[:size]
	p.rest = p.rest[size:]
	return taken, nil
}

// inPlace reports whether the page's bytes can serve as a vector's.
func (p *plainValues) inPlace() bool { return p.width > 0 && p.convert == nil }

// read fills out with the next n values. Strings borrow from the page.
func (p *plainValues) read(out []byte, n int) error {
	if p.width == 0 {
		return p.readStrings(columnar.Reinterpret[columnar.String](out))
	}
	plain, err := p.take(n)
	switch {
	case err != nil:
		return err
	case p.convert != nil:
		return p.convert(p.layout, out, plain)
	}
	copy(out, plain)
	return nil
}

// pick consumes the values for s, and writes to the batch's data those of its wanted rows.
func (p *plainValues) pick(data []byte, s stretch) error {
	next, size := s.at, p.form.Size(1)
	for _, wanted := range s.wanted {
		row := int(wanted)
		if err := p.skip(row - next); err != nil {
			return err
		}
		if err := p.read(data[row*size:][:size], 1); err != nil {
			return err
		}
		next = row + 1
	}
	return p.skip(s.end() - next)
}

func (p *plainValues) readStrings(views []columnar.String) error {
	data, at, lengthBits := p.rest, 0, 0
	for i := range views {
		if at > len(data)-4 {
			return errValuesEnd()
		}
		length := int(binary.LittleEndian.Uint32(data[at : at+4]))
		if at += 4 + length; at > len(data) {
			return errValuesEnd()
		}
		views[i] = columnar.View(data[at-length : at])
		lengthBits |= length
	}
	p.rest = data[at:]
	if lengthBits < utf8.RuneSelf {
		// The lengths are themselves ASCII, so the whole is valid exactly when each string is.
		return p.checkText(data[:at])
	}
	for i := range views {
		if err := p.checkText(views[i].Bytes()); err != nil {
			return err
		}
	}
	return nil
}
