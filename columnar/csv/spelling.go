package csv

import (
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/literal"
)

// readings is a set of ways to read text as a value. A column keeps those that fit all its cells.
type readings uint8

const (
	asBoolean readings = 1 << iota
	asPoint            // a number with a decimal point
	asComma            // a number with a decimal comma
	asDayFirst
	asMonthFirst
	asTime

	asNumber   = asPoint | asComma
	asDate     = asDayFirst | asMonthFirst
	anyReading = asBoolean | asNumber | asDate | asTime
)

// decimalMark is the mark of the first reading as a number.
func (r readings) decimalMark() byte { return ".,"[columnar.Count(r&asPoint == 0)] }

// traits is a set of things that some cell of a column showed.
type traits uint16

const (
	hasValue traits = 1 << iota
	hasText         // even if it only says that the value is missing
	pointFraction
	commaFraction
	pastBigInt
	pastHugeInt
	pastDouble // an integer that a DOUBLE would change
	isCode     // such as 0042
	mayBeCode  // such as 555 123 456 or 192.168.100.200
	hasClock
	hasZone
	lacksZone
	inDoubt // two readings give different values
)

func when[T readings | traits](condition bool, set T) T { return set * T(columnar.Count(condition)) }

func fractional(decimal byte) traits {
	return when(decimal == '.', pointFraction) | when(decimal == ',', commaFraction)
}

// spelling reads the cells that the plain loops leave. Each goroutine has its own copy.
type spelling struct {
	readings                    readings // that the options allow
	null                        string
	thousands                   optional[byte]
	dateFormat, timestampFormat *literal.Layout

	buffer     []byte
	cell, view columnar.String
}

func newSpelling(o *Options) (s spelling, err error) {
	s = spelling{readings: anyReading, null: o.null, thousands: o.thousands}
	if o.decimal.value == ',' || o.thousands.value == '.' {
		s.readings &^= asPoint
	} else if o.decimal.value == '.' || o.thousands.value == ',' {
		s.readings &^= asComma
	}
	if o.dateFormat != "" {
		s.dateFormat, err = literal.NewLayout(o.dateFormat)
	}
	if o.timestampFormat != "" && err == nil {
		s.timestampFormat, err = literal.NewLayout(o.timestampFormat)
	}
	return s, err
}

// allowsPlain reports whether a cell that looks like a plain number or date is sure to be one,
// in a column with the given readings.
func (s *spelling) allowsPlain(r readings) bool {
	return !strings.ContainsAny(s.null, "0123456789") && (r&asDate == 0 || s.dateFormat == nil && s.timestampFormat == nil)
}

// value is the trimmed text of a field outside a text column, valid until the next call.
func (s *spelling) value(p *piece, field int32) (text string, null bool) {
	cell, _ := p.cell(field)
	s.cell = columnar.View(cell)
	text = strings.TrimSpace(s.cell.Text())
	return text, text == "" || string(cell) == s.null || isMissing(text)
}

func isMissing(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "#N/A", "NULL", "null", `\N`:
		return true
	}
	return false
}

// classify finds which of s.readings fit text.
func (s *spelling) classify(text string) (readings, traits) { return s.narrow(s.readings, text) }

// narrow finds which of the given readings fit text.
func (s *spelling) narrow(open readings, text string) (fit readings, found traits) {
	if open&asBoolean != 0 && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		return asBoolean, 0
	}
	for _, reading := range [...]readings{asPoint, asComma} {
		if open&reading != 0 {
			if _, shown, ok := s.respell(text, reading.decimalMark()); ok {
				fit, found = fit|reading, found|shown
			}
		}
	}
	found |= when(fit == asNumber && strings.ContainsAny(text, ".,"), inDoubt)
	if open&asDate != 0 {
		if m := s.moment(text); m.readings&open != 0 {
			fit, found = fit|m.readings&open, found|m.traits
		}
	}
	if open&asTime != 0 {
		_, rest, ok := cutClock(text)
		fit |= when(ok && rest == "", asTime)
	}
	return fit, found
}
