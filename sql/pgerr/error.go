// Package pgerr holds errors and notices as a PostgreSQL client sees them.
// An error gets its SQLSTATE where it arises; any other error reaches the client as XX000.
// It is not offered as API.
package pgerr

import (
	"errors"
	"fmt"
	"syscall"
)

// Severity is the level that a message is reported at.
type Severity string

// The severities that the server sends.
const (
	SeverityFatal   Severity = "FATAL"
	SeverityError   Severity = "ERROR"
	SeverityWarning Severity = "WARNING"
	SeverityNotice  Severity = "NOTICE"
	SeverityInfo    Severity = "INFO"
)

// Error is an error or a notice. The With methods return copies, so an Error may be shared.
type Error struct {
	Severity Severity
	Code     Code
	Message  string // a lowercase phrase
	Detail   string // facts, in full sentences
	Hint     string // advice, in full sentences
	Where    string // what was being done, innermost first
	// Offset is one more than the byte of the query text at fault, or 0 when unknown.
	Offset int
	// Position is the same place in characters. It is set last, by whoever has the text.
	Position int

	Schema, Table, Column, Constraint, DataType string
	// Routine names PostgreSQL's source function, for the few errors that drivers tell apart by it.
	Routine string
}

// New returns an error with the given SQLSTATE.
func New(code Code, format string, args ...any) *Error {
	return &Error{Severity: SeverityError, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the 0A000 error "<feature> is not supported".
func Unsupported(feature string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(feature, args...))
}

// Syntax returns an error with the code SyntaxError.
func Syntax(format string, args ...any) *Error { return New(SyntaxError, format, args...) }

// At points err, which may be nil, at a location in the statement, unless it has one.
func At(err error, location int32) error {
	if err == nil {
		return nil
	}
	return From(err).At(location)
}

// Internal reports a broken invariant.
func Internal(format string, args ...any) *Error { return New(InternalError, format, args...) }

// Notice returns a message for the client that does not end the statement.
func Notice(format string, args ...any) *Error {
	return New(SuccessfulCompletion, format, args...).WithSeverity(SeverityNotice)
}

// From returns the Error in err's chain, or err as an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Internal("%v", err)
}

// Is reports whether err carries the given SQLSTATE.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

func (e *Error) Error() string { return e.Message }

func (e *Error) clone() *Error {
	c := *e
	return &c
}

// WithSeverity changes the level.
func (e *Error) WithSeverity(s Severity) *Error {
	c := e.clone()
	c.Severity = s
	return c
}

// WithDetail adds facts.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := e.clone()
	c.Detail = fmt.Sprintf(format, args...)
	return c
}

// WithHint adds advice.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := e.clone()
	c.Hint = fmt.Sprintf(format, args...)
	return c
}

// WithWhere adds a line of context outside those already there.
func (e *Error) WithWhere(format string, args ...any) *Error {
	c := e.clone()
	if c.Where != "" {
		c.Where += "\n"
	}
	c.Where += fmt.Sprintf(format, args...)
	return c
}

// WithObject names the table at fault, and its column or constraint if there is one.
func (e *Error) WithObject(schema, table, column, constraint string) *Error {
	c := e.clone()
	c.Schema, c.Table, c.Column, c.Constraint = schema, table, column, constraint
	return c
}

// At points the error at a parse-tree location (bytes from 0; negative when unknown).
// The first location given is the most exact, and stays.
func (e *Error) At(location int32) *Error {
	if e.Offset != 0 || location < 0 {
		return e
	}
	c := e.clone()
	c.Offset = int(location) + 1
	return c
}

// TempFile reports a failure to use a temporary file.
func TempFile(err error) error {
	code := IOError
	if errors.Is(err, syscall.ENOSPC) {
		code = DiskFull
	}
	return New(code, "could not use a temporary file: %v", err)
}
