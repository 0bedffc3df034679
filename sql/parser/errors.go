package parser

import (
	"errors"
	"strings"

	cparser "github.com/pganalyze/pg_query_go/v5/parser"

	"github.com/tributarydb/tributary/sql/pgerr"
)

var errTooDeep = pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
	WithHint("Nest the statement less deeply, or replace a long chain of OR with IN.")

// codesByPhrase restores the SQLSTATEs that pg_query drops. The first match wins.
var codesByPhrase = []struct {
	phrase string
	code   pgerr.Code
}{
	{" at or near ", pgerr.SyntaxError}, // what follows is the client's text, which could match below
	{"LIMIT #,#", pgerr.SyntaxError},
	{"improper qualified name", pgerr.SyntaxError},
	{"invalid byte sequence", pgerr.CharacterNotInRepertoire},
	{"precision for type float", pgerr.InvalidParameterValue},
	{"column number must be in range", pgerr.InvalidParameterValue},
	{"unrecognized partitioning strategy", pgerr.InvalidParameterValue},
	{"unrecognized JSON encoding", pgerr.InvalidParameterValue},
	{"for hash partition provided more than once", pgerr.DuplicateObject},
	{"frame start", pgerr.WindowingError},
	{"frame end", pgerr.WindowingError},
	{"is reserved", pgerr.ReservedName},
	{"cannot be used as a role name", pgerr.ReservedName},
	{"not supported", pgerr.FeatureNotSupported},
	{"only supported", pgerr.FeatureNotSupported},
	{"no longer supported", pgerr.FeatureNotSupported},
	{"not implemented", pgerr.FeatureNotSupported},
	{"not yet implemented", pgerr.FeatureNotSupported},
	{"constraints cannot be marked", pgerr.FeatureNotSupported},
	{"cannot include schema elements", pgerr.FeatureNotSupported},
	{"current database cannot be changed", pgerr.FeatureNotSupported},
	{"aggregates cannot have output arguments", pgerr.FeatureNotSupported},
	{"out of memory", pgerr.OutOfMemory},
}

// translate gives one of pg_query's errors its SQLSTATE and its place in text.
func translate(err error, text string) error {
	cause, ok := errors.AsType[*cparser.Error](err)
	switch {
	case !ok && strings.Contains(err.Error(), "recursion depth"), ok && strings.HasPrefix(cause.Message, "memory exhausted"):
		return errTooDeep
	case !ok:
		return pgerr.Internal("could not read the parse tree: %v", err)
	}
	e := pgerr.New(codeOf(cause), "%s", cause.Message)
	if cause.Cursorpos > 0 {
		e.Offset = byteOffset(text, cause.Cursorpos-1) + 1
	}
	return e
}

func codeOf(cause *cparser.Error) pgerr.Code {
	if cause.Message == "invalid Unicode escape" && cause.Funcname != "str_udeescape" {
		return pgerr.InvalidEscapeSequence
	}
	for _, known := range codesByPhrase {
		if strings.Contains(cause.Message, known.phrase) {
			return known.code
		}
	}
	return pgerr.SyntaxError
}

// byteOffset is the length of the first n characters of text.
func byteOffset(text string, n int) int {
	for offset := range text {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(text)
}
