package volley

import "github.com/volleysql/volley/internal/sqlerr"

// Error is the type of Volley's errors; find it with errors.As. Its Kind says what went wrong.
// If it has a place in the SQL text, Line and Column count from one and Source is that line.
// Message is its text without the place. It wraps its cause, such as context.Canceled.
type Error = sqlerr.Error

// ErrorKind says what an Error means to the caller.
type ErrorKind = sqlerr.Kind

// The kinds of Error.
const (
	InternalError    = sqlerr.Internal    // a bug in Volley
	SyntaxError      = sqlerr.Syntax      // the text is not SQL
	UnsupportedError = sqlerr.Unsupported // valid SQL or a valid file that Volley does not handle
	NameError        = sqlerr.Name        // a table, column or function is unknown, ambiguous or taken
	InvalidError     = sqlerr.Invalid     // the request makes no sense, such as mismatched types
	DataError        = sqlerr.Data        // a value overflows, does not convert or breaks a constraint
	FileError        = sqlerr.File        // a file is missing, unreadable or damaged
	LimitError       = sqlerr.Limit       // a stated limit of size, nesting or memory was passed
	CancelledError   = sqlerr.Cancelled   // the context ended or the database closed
)

// errorf makes an error that has no place in the SQL text.
func errorf(kind ErrorKind, format string, args ...any) error {
	return sqlerr.Errorf(kind, sqlerr.NoPos, format, args...)
}
