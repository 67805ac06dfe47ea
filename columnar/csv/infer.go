package csv

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/internal/sqlerr"
)

// evidence is what some cells of a column say of its type.
type evidence struct {
	readings readings
	traits   traits
	doubt    *example // the first cell that is inDoubt
}

// example is a cell and where it is.
type example struct {
	split, line int
	text        string
}

func (e *evidence) merge(other evidence) {
	e.readings, e.traits = e.readings&other.readings, e.traits|other.traits
	if e.doubt == nil || other.doubt != nil && other.doubt.split < e.doubt.split {
		e.doubt = other.doubt
	}
}

// extent bounds the plain integers or dates of a column in one split.
type extent struct {
	min, max int64
	complete bool // there are no other values
	noNulls  bool
}

// observe narrows the evidence by a column of a piece. It returns the field that left it with no reading, or else -1.
func (e *evidence) observe(s *spelling, p *piece, column int32, split int) (x extent, misfit int32) {
	x = extent{min: math.MaxInt64, max: math.MinInt64, complete: true, noNulls: true}
	rows := p.rows
	for len(rows) > 0 {
		switch {
		case e.traits&hasValue == 0 || !s.allowsPlain(e.readings):
		case e.readings&asNumber != 0:
			rows = e.plainNumbers(p, rows, column, &x)
		case e.readings&asDate != 0:
			rows = e.plainDates(p, rows, column, &x)
		}
		if len(rows) == 0 {
			break
		}
		field := rows[0] + column
		rows = rows[1:]
		text, null := s.value(p, field)
		if e.traits |= when(text != "", hasText); null {
			x.noNulls = false
			continue
		}
		fit, found := s.narrow(e.readings, text)
		if found&inDoubt != 0 && e.doubt == nil {
			e.doubt = &example{split, countLines(p.text[:p.ends[field]+1]), strings.Clone(text)}
		}
		first := e.traits&hasValue == 0
		if e.readings, e.traits = fit, e.traits|found|hasValue; fit == 0 {
			return extent{}, field
		}
		if first { // now that the plain loop is known, let it bound this cell too
			rows = p.rows[len(p.rows)-len(rows)-1:]
		} else {
			x.complete = false
		}
	}
	return x, -1
}

// plainNumbers takes the leading rows that hold plain numbers, and returns the rest.
func (e *evidence) plainNumbers(p *piece, rows []int32, column int32, x *extent) []int32 {
	mark, lo, hi, anyPlaces, done := e.readings.decimalMark(), x.min, x.max, 0, len(rows)
	doubtful := -1
	if e.readings&asNumber == asNumber {
		doubtful = 3 // as many places as a group of thousands
	}
	for i, row := range rows {
		from, to := p.span(row + column)
		digits, places, ok := plainNumber(p.text, from, to, mark)
		if !ok || places == doubtful && anyPlaces == 0 {
			done = i
			break
		}
		lo, hi, anyPlaces = min(lo, digits), max(hi, digits), anyPlaces|places
	}
	if anyPlaces != 0 {
		e.readings &= when(mark == '.', asPoint) | when(mark == ',', asComma)
		e.traits |= fractional(mark)
	}
	x.min, x.max = lo, hi
	e.traits |= when(lo < -maxExact || hi > maxExact, pastDouble)
	return rows[done:]
}

// plainDates takes the leading rows that hold plain dates, and returns the rest.
func (e *evidence) plainDates(p *piece, rows []int32, column int32, x *extent) []int32 {
	lo, hi, done := x.min, x.max, len(rows)
	for i, row := range rows {
		from, to := p.span(row + column)
		date, ok := plainDate(p.text, from, to)
		if !ok {
			done = i
			break
		}
		lo, hi = min(lo, date), max(hi, date)
	}
	x.min, x.max = lo, hi
	e.traits |= when(done > 0, lacksZone)
	return rows[done:]
}

// readingsOf lists the readings that can make a type. It has none for those whose cells need no survey.
func readingsOf(t columnar.Type) readings {
	switch t.Kind {
	case columnar.KindDate, columnar.KindTimestamp, columnar.KindTimestampTZ:
		return asDate
	case columnar.KindTime:
		return asTime
	}
	return when(t.IsNumeric(), asNumber)
}

// inferredType is the narrowest type that changes none of the column's values.
func (e *evidence) inferredType() columnar.Type {
	has := func(t traits) bool { return e.traits&t != 0 }
	switch {
	case !has(hasValue) || e.readings == 0:
	case e.readings&asDate != 0:
		switch {
		case !has(hasClock):
			return columnar.TypeDate
		case !has(hasZone):
			return columnar.TypeTimestamp
		case !has(lacksZone):
			return columnar.TypeTimestampTZ
		}
	case e.readings == asBoolean:
		return columnar.TypeBoolean
	case e.readings == asTime:
		return columnar.TypeTime
	case has(isCode | pastHugeInt):
	case has(fractional(e.readings.decimalMark())):
		if !has(pastDouble) {
			return columnar.TypeDouble
		}
	case has(mayBeCode):
	case has(pastBigInt):
		return columnar.TypeHugeInt
	default:
		return columnar.TypeBigInt
	}
	return columnar.TypeVarchar
}

// ambiguity says why a column of type t cannot be read without a guess, or is nil. A point is
// a decimal point unless the file has decimal commas elsewhere.
func (e *evidence) ambiguity(t columnar.Type, decimalCommas bool) *fault {
	if e.doubt == nil {
		return nil
	}
	var advice string
	switch text := e.doubt.text; e.readings & readingsOf(t) {
	case asDate:
		mark := text[1+columnar.Count(isDigit(text[1]))]
		option, clock := "dateformat", ""
		if len(text) > len("dd/mm/yyyy") {
			option, clock = "timestampformat", " %H:%M"+":%S"[:3*columnar.Count(strings.Count(text, ":") > 1)]
		}
		advice = fmt.Sprintf("could have the day or the month first; set %s = '%%d%[2]c%%m%[2]c%%Y%[3]s' or '%%m%[2]c%%d%[2]c%%Y%[3]s'", option, mark, clock)
	case asNumber:
		if e.traits&commaFraction != 0 || decimalCommas {
			advice = "could have decimals or thousands; set decimal_separator = '.' or ','"
		}
	}
	if advice == "" {
		return nil
	}
	return &fault{kind: sqlerr.Data, line: e.doubt.line, message: fmt.Sprintf("%q %s", e.doubt.text, advice)}
}

// misfit is the fault of a field that is not of the type that the user declared.
func misfit(p *piece, field int32, c *column) *fault {
	text, _ := p.cell(field)
	option := cmp.Or(map[readings]string{asNumber: "decimal_separator", asDate: "dateformat or timestampformat"}[readingsOf(c.Type)], "all_varchar")
	return faultAt(sqlerr.Data, p.text, int(p.ends[field]+1), "%.60q is not a %s, or not without changing it; change the option types, or set nullstr or %s",
		text, c.Type, option).in(c.Name)
}
