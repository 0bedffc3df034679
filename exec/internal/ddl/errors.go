package ddl

import (
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func errSyntax(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, format, args...)
}

func errWrongType(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, format, args...)
}

func errFeature(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, format, args...)
}

func errParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func errDenied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}

// skipIf returns err, unless IF EXISTS or IF NOT EXISTS was given: then it reports it as a notice.
func (c *command) skipIf(given bool, err *pgerr.Error) error {
	if !given {
		return err
	}
	notice := pgerr.Notice("%s, skipping", err.Message)
	if strings.Contains(err.Message, "already exists") {
		notice.Code = err.Code
	}
	c.Notice(notice)
	return nil
}
