package deparse

import (
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

type signature struct {
	name string
	args int
}

// sqlForms has the calls that SQL has syntax for. A digit stands for an argument, and one after # for the keyword that it holds.
var sqlForms = map[signature]string{
	{"timezone", 2}:         "(1 AT TIME ZONE 0)",
	{"overlaps", 4}:         "((0, 1) OVERLAPS (2, 3))",
	{"is_normalized", 1}:    "(0 IS NORMALIZED)",
	{"is_normalized", 2}:    "(0 IS #1 NORMALIZED)",
	{"normalize", 1}:        "NORMALIZE(0)",
	{"normalize", 2}:        "NORMALIZE(0, #1)",
	{"pg_collation_for", 1}: "COLLATION FOR (0)",
	{"overlay", 3}:          "OVERLAY(0 PLACING 1 FROM 2)",
	{"overlay", 4}:          "OVERLAY(0 PLACING 1 FROM 2 FOR 3)",
	{"position", 2}:         "POSITION((1) IN (0))",
	{"substring", 2}:        "SUBSTRING(0 FROM 1)",
	{"substring", 3}:        "SUBSTRING(0 FROM 1 FOR 2)",
	{"btrim", 1}:            "TRIM(BOTH FROM 0)",
	{"btrim", 2}:            "TRIM(BOTH 1 FROM 0)",
	{"ltrim", 1}:            "TRIM(LEADING FROM 0)",
	{"ltrim", 2}:            "TRIM(LEADING 1 FROM 0)",
	{"rtrim", 1}:            "TRIM(TRAILING FROM 0)",
	{"rtrim", 2}:            "TRIM(TRAILING 1 FROM 0)",
}

// sqlSyntax prints a call in its special syntax, and reports false if it has none.
func (p *printer) sqlSyntax(e *expr.Expr) bool {
	args := e.Args[:len(e.Args)-e.Func.Omitted]
	form := sqlForms[signature{e.Func.Name, len(args)}]
	switch byPattern := e.Func.Name == "substring" && len(args) > 1 && args[1].Type.Is(types.Text); {
	case e.Func.Name == "extract" && args[0].Op == expr.Const && isWord(args[0].Value.Text()):
		form = "EXTRACT(#0 FROM 1)"
	case byPattern && len(args) == 2:
		p.functionName(e.Func)
		p.bracketed(func() { list(p, args, ", ", p.withCast) })
		return true
	case byPattern:
		form = "SUBSTRING(0 SIMILAR 1 ESCAPE 2)"
	}
	for i, c := range form {
		switch {
		case c == '#':
		case c < '0' || c > '9':
			p.write(string(c))
		case form[i-1] == '#':
			p.write(args[c-'0'].Value.Text())
		case strings.HasPrefix(form, "(") && len(args) < 4: // between keywords that are operators
			p.operand(args[c-'0'], e)
		default:
			p.expr(args[c-'0'])
		}
	}
	return form != ""
}

// withCast prints an argument of a plain call, where even an implicit cast is shown.
func (p *printer) withCast(e *expr.Expr) {
	if e.Spelling == expr.Unwritten {
		p.cast(e)
	} else {
		p.expr(e)
	}
}
