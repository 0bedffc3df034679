// Package deparse prints the catalog's definitions as PostgreSQL's pg_get_*def functions do, down to the
// brackets and the indentation, because clients parse and compare that text. It is not offered as API.
package deparse

import (
	"bytes"
	"strings"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Style is how one connection wants definitions printed.
type Style struct {
	// Names decides which names need their schema.
	Names  catalog.Resolver
	Format *types.Format
	// Binder makes one for each stored statement that is printed.
	Binder func() *binder.Binder
	// Pretty leaves out the brackets that precedence makes needless.
	Pretty bool
}

// printer gathers the text of one definition.
type printer struct {
	Style
	text   []byte
	indent int
	err    error

	// table has the columns of a stored expression, and trace those of a view.
	table *catalog.Table
	trace *binder.Trace
	// routine is the one whose body is being printed. withs has the names of the WITH queries so far.
	routine *catalog.Routine
	withs   []string
	// domain says that the table's one column is a domain's VALUE.
	domain bool
	// rows says that the table's columns are a trigger's OLD and NEW.
	rows bool
	// qualify puts each column's table before it. nested says that the query in hand is within another.
	qualify, nested bool
}

// The steps of indentation.
const (
	clauseIndent = 8
	itemIndent   = 4
)

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.text = append(p.text, part...)
	}
}

func (p *printer) writeIf(condition bool, parts ...string) {
	if condition {
		p.write(parts...)
	}
}

// line starts a line, at the present indentation plus shift.
func (p *printer) line(shift int, text string) {
	p.text = bytes.TrimRight(p.text, " ")
	p.write("\n", strings.Repeat(" ", max(p.indent+shift, 0)), text)
}

// clause starts a line that hangs left of its query's items.
func (p *printer) clause(shift int, text string) {
	p.line(max(-clauseIndent, -p.indent)+shift, text)
}

func (p *printer) bracketed(inside func()) { p.bracketedIf(true, inside) }

// bracketedIf prints something, within brackets if they are needed.
func (p *printer) bracketedIf(needed bool, inside func()) {
	p.writeIf(needed, "(")
	inside()
	p.writeIf(needed, ")")
}

func list[T any](p *printer, items []T, separator string, each func(T)) {
	for i, item := range items {
		p.writeIf(i > 0, separator)
		each(item)
	}
}

func (p *printer) name(name string) { p.write(quote.QuoteIdent(name)) }

func (p *printer) result() (string, error) { return string(p.text), p.err }

// Type spells a type with its modifier, and with its schema if the search path does not lead to it.
func (s Style) Type(t types.Type) string {
	switch owner := s.Names.TypeOwner(t.ID()); {
	case t.Domain == nil && t.Elem != nil && !t.IsVector():
		return s.Type(t.Element()) + "[]"
	case owner != nil && s.TypeVisible(owner):
		return quote.QuoteIdent(owner.Head().Name)
	case owner != nil:
		return s.Names.SQLName(owner)
	}
	return s.Qualifier(t.Extension) + expr.TypeName(t)
}

// TypeVisible reports whether the bare name of the type that an object defines leads to it.
func (s Style) TypeVisible(owner catalog.Object) bool {
	t, found := s.Names.LookupType(catalog.QualifiedName{Name: owner.Head().Name})
	return found && t.ID() == catalog.TypeOIDs(owner)[0]
}
