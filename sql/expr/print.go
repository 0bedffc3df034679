package expr

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Printer writes expressions as SQL that binds to the same tree: fully parenthesised, with every cast spelled out.
type Printer struct {
	// Custom spells a node, or returns "" to leave it to the printer.
	// It must spell every Column, Outer and Subquery node.
	Custom func(*Expr) string
	// UserType, if set, spells the name of a type that is user-defined, or an extension's.
	UserType func(types.Type) string
	// Collation spells the name of a collation. Without it, COLLATE is left out.
	Collation func(*types.Collation) string
	// Schema, if set, gives what to write before the name of a function or an operator of an extension.
	Schema func(*builtin.Function) string
}

// exactFormat writes constants so that no setting changes how they are read back.
var exactFormat = &types.Format{ExtraFloatDigits: 3}

// TypeName spells a type for a cast.
func TypeName(t types.Type) string {
	switch {
	case t.UserDefined():
		return t.String()
	case t.Elem != nil && !t.IsVector():
		return TypeName(t.Element()) + "[]"
	case t.Is(types.Bit) && t.Mod == types.NoMod:
		return `"bit"` // without quotes it would mean bit(1)
	case t.Is(types.Bpchar) && t.Mod == types.NoMod:
		return t.Name // "character" would mean character(1)
	}
	return t.String()
}

func (p Printer) typeName(t types.Type) string {
	if t.Created() && p.UserType != nil {
		return p.UserType(t)
	}
	return TypeName(t)
}

// List spells expressions with a separator.
func (p Printer) List(exprs []*Expr, separator string) string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = p.SQL(e)
	}
	return strings.Join(parts, separator)
}

// forms has the nodes whose arguments are simply listed.
var forms = map[Op]struct{ open, separator, close string }{
	And:         {"(", " AND ", ")"},
	Or:          {"(", " OR ", ")"},
	Not:         {"(NOT ", "", ")"},
	IsNull:      {"(", "", " IS NULL)"},
	IsNotNull:   {"(", "", " IS NOT NULL)"},
	IsTrue:      {"(", "", " IS TRUE)"},
	Coalesce:    {"COALESCE(", ", ", ")"},
	NullIf:      {"NULLIF(", ", ", ")"},
	NotDistinct: {"(", " IS NOT DISTINCT FROM ", ")"},
	Greatest:    {"GREATEST(", ", ", ")"},
	Least:       {"LEAST(", ", ", ")"},
	Row:         {"ROW(", ", ", ")"},
}

// SQL spells an expression.
func (p Printer) SQL(e *Expr) string {
	if custom := p.Custom(e); custom != "" {
		return custom
	}
	if e.IsCollate() && p.Collation != nil {
		return "(" + p.SQL(e.Args[0]) + " COLLATE " + p.Collation(e.Type.Collation) + ")"
	} else if e.IsCollate() {
		return p.SQL(e.Args[0])
	}
	if e.Op == Row && e.Type.UserDefined() {
		return "ROW(" + p.List(e.Args, ", ") + ")::" + p.typeName(e.Type)
	}
	if form, ok := forms[e.Op]; ok {
		return form.open + p.List(e.Args, form.separator) + form.close
	}
	switch e.Op {
	case Const:
		return p.constant(e)
	case Param:
		return fmt.Sprintf("$%d", e.Index+1)
	case Call:
		return p.call(e)
	case Relabel, ViaText, Fit, MapArray, MapRow, Constrain:
		return p.cast(e)
	case Attempt:
		return fmt.Sprintf("pg_input_is_valid(%s, %s)", p.SQL(e.Args[0]), quote.QuoteLiteral(TypeName(e.Inner[0].Type)))
	case Case:
		return "CASE" + p.branches(e, p.SQL)
	case CaseOf:
		return "CASE " + p.SQL(e.Args[0]) + p.branches(e.Args[1], func(test *Expr) string { return p.SQL(test.Args[1]) })
	case In:
		return fmt.Sprintf("(%s IN (%s))", p.SQL(e.Args[0]), p.List(e.Args[1:], ", "))
	case AnyOf:
		return fmt.Sprintf("(%s %s ANY (%s))", p.SQL(e.Args[0]), p.operator(e.Func), p.SQL(e.Args[1]))
	case AllOf:
		return fmt.Sprintf("(%s %s ALL (%s))", p.SQL(e.Args[0]), p.operator(e.Func), p.SQL(e.Args[1]))
	case Array:
		return fmt.Sprintf("ARRAY[%s]::%s", p.List(e.Args, ", "), p.typeName(e.Type))
	case Subscript:
		return fmt.Sprintf("(%s)[%s]", p.SQL(e.Args[0]), p.List(e.Args[1:], "]["))
	case Slice:
		text := "(" + p.SQL(e.Args[0]) + ")"
		for bounds := e.Args[1:]; len(bounds) > 0; bounds = bounds[2:] {
			text += "[" + p.List(bounds[:2], ":") + "]"
		}
		return text
	case Field:
		return fmt.Sprintf("(%s).%s", p.SQL(e.Args[0]), quote.QuoteIdent(e.Args[0].Type.Fields[e.Index].Name))
	}
	return "?"
}

func (p Printer) constant(e *Expr) string {
	switch {
	case e.Value.Null:
		return "NULL::" + p.typeName(e.Type)
	case e.Type.Is(types.Bool):
		return fmt.Sprint(e.Value.True())
	}
	text := string(e.Type.AppendText(nil, e.Value, exactFormat))
	unsigned := text != "" && text[0] >= '0' && text[0] <= '9'
	if unsigned && (e.Type.Is(types.Int4) || e.Type.Is(types.Numeric) && e.Type.Mod == types.NoMod && strings.Contains(text, ".")) {
		return text
	}
	if e.Type.Is(types.Unknown) {
		return quote.QuoteLiteral(text)
	}
	return quote.QuoteLiteral(text) + "::" + p.typeName(e.Type)
}

func (p Printer) cast(e *Expr) string { return "(" + p.SQL(e.Args[0]) + ")::" + p.typeName(e.Type) }

func (p Printer) call(e *Expr) string {
	switch f := e.Func; {
	case f.Cast != builtin.NotACast:
		return p.cast(e)
	case f.Spreads:
		last := len(e.Args) - 1
		return f.Name + "(" + strings.TrimPrefix(p.List(e.Args[:last], ", ")+", VARIADIC ", ", ") + p.SQL(e.Args[last]) + ")"
	case f.Subscripts:
		return "(" + p.SQL(e.Args[0]) + ")[" + p.SQL(e.Args[1]) + "]"
	case f.Op == "":
		return p.qualifier(f) + quote.QuoteIdent(f.Name) + "(" + p.List(e.Args, ", ") + ")"
	case len(e.Args) == 1:
		return "(" + p.operator(f) + " " + p.SQL(e.Args[0]) + ")"
	}
	return "(" + p.List(e.Args, " "+p.operator(e.Func)+" ") + ")"
}

func (p Printer) qualifier(f *builtin.Function) string {
	if f.Extension == "" || p.Schema == nil {
		return ""
	}
	return quote.QuoteIdent(p.Schema(f)) + "."
}

func (p Printer) operator(f *builtin.Function) string {
	if schema := p.qualifier(f); schema != "" {
		return "OPERATOR(" + schema + f.Op + ")"
	}
	return f.Op
}

func (p Printer) branches(e *Expr, test func(*Expr) string) string {
	var text strings.Builder
	args := e.Args
	for ; len(args) > 1; args = args[2:] {
		fmt.Fprintf(&text, " WHEN %s THEN %s", test(args[0]), p.SQL(args[1]))
	}
	return text.String() + " ELSE " + p.SQL(args[0]) + " END"
}
