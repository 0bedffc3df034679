package deparse

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/quote"
)

// Qualifier is what goes before the name of an extension's member: its schema and a dot, or nothing if the path leads to it.
func (s Style) Qualifier(extension string) string {
	if schema := s.Names.MemberSchema(extension); schema != "" {
		return quote.QuoteIdent(schema) + "."
	}
	return ""
}

// operator spells that of a function, which may be nil, or another of the same extension.
func (s Style) operator(f *builtin.Function, op string) string {
	if f == nil || s.Qualifier(f.Extension) == "" {
		return op
	}
	return "OPERATOR(" + s.Qualifier(f.Extension) + op + ")"
}
