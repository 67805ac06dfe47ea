// Package sqlerr holds the one error type that every layer of Volley returns.
// It imports no other part of the engine.
package sqlerr

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"unicode/utf8"
)

// Kind says what an error means to the caller.
type Kind uint8

// The kinds of error.
const (
	Internal    Kind = iota // a bug in Volley
	Syntax                  // the text is not SQL
	Unsupported             // valid SQL or a valid file that Volley does not handle
	Name                    // a table, column or function is unknown, ambiguous or taken
	Invalid                 // the statement parses but makes no sense, such as mismatched types
	Data                    // a value overflows, does not convert or breaks a constraint
	File                    // a file is missing, unreadable or damaged
	Limit                   // a stated limit of size, nesting or memory was passed
	Cancelled               // the context ended or the database closed
)

func (k Kind) String() string {
	return [...]string{"internal", "syntax", "unsupported", "name", "invalid", "data", "file", "limit", "cancelled"}[k]
}

// Pos is a place in SQL text: the byte offset plus one, so that zero means nowhere.
type Pos int32

// NoPos marks an error that belongs to no place in the text.
const NoPos Pos = 0

// Error is a failure with its kind and, where it has one, its place in the SQL text.
type Error struct {
	Kind Kind
	Pos  Pos
	// Line and Column count from one, in characters. Source is that line of the text.
	// All three are zero when the error has no place.
	Line, Column int
	Source       string

	cause error
}

// Errorf makes an error. The format may wrap a cause with %w.
func Errorf(kind Kind, pos Pos, format string, args ...any) error {
	return &Error{Kind: kind, Pos: pos, cause: fmt.Errorf(format, args...)}
}

// FromPanic turns a recovered value into an internal error. Call it in the deferred
// function, while the stack still shows the fault.
func FromPanic(recovered any) error {
	if e, ok := recovered.(*Error); ok {
		return e // the buffer pool unwinds this way when the system has no memory left
	}
	return Errorf(Internal, NoPos, "internal error: %v\n%s", recovered, debug.Stack())
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message()
	}
	return fmt.Sprintf("%s (line %d, column %d)", e.Message(), e.Line, e.Column)
}

// Message is the error's text without its place.
func (e *Error) Message() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// At gives err the place pos, unless it already has one.
func At(err error, pos Pos) error {
	var e *Error
	if !errors.As(err, &e) || e.Pos != NoPos {
		return err
	}
	return Move(err, pos)
}

// Move gives err the place pos in place of its own.
func Move(err error, pos Pos) error {
	var e *Error
	if !errors.As(err, &e) {
		return err
	}
	return &Error{Kind: e.Kind, Pos: pos, cause: e.cause}
}

// Locate fills in err's line, column and source line from the text that its Pos refers to.
func Locate(err error, text string) error {
	var e *Error
	if !errors.As(err, &e) || e.Pos == NoPos || e.Line != 0 || int(e.Pos) > len(text)+1 {
		return err
	}
	before := text[:e.Pos-1]
	start := strings.LastIndexByte(before, '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	located := *e
	located.Line = strings.Count(before, "\n") + 1
	located.Column = utf8.RuneCountInString(before[start:]) + 1
	located.Source = strings.TrimSuffix(line, "\r")
	return &located
}
