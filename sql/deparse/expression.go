package deparse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

var listedForms = map[expr.Op]string{
	expr.Coalesce: "COALESCE", expr.NullIf: "NULLIF", expr.Greatest: "GREATEST", expr.Least: "LEAST", expr.Row: "ROW",
}

// keywordCalls are the functions that are written without brackets.
var keywordCalls = map[string]string{
	transactionTime:  "CURRENT_TIMESTAMP",
	"current_user":   "CURRENT_USER",
	"session_user":   "SESSION_USER",
	"current_schema": "CURRENT_SCHEMA",
}

// CURRENT_DATE and its kin are bound as casts of this function.
const transactionTime = "transaction_timestamp"

var clockKeywords = map[string]string{
	"date":        "CURRENT_DATE",
	"timetz":      "CURRENT_TIME",
	"timestamptz": "CURRENT_TIMESTAMP",
	"time":        "LOCALTIME",
	"timestamp":   "LOCALTIMESTAMP",
}

func (p *printer) exprs(exprs []*expr.Expr) { list(p, exprs, ", ", p.expr) }

// expr prints an expression. Unless the style is pretty, an operation brings its own brackets.
func (p *printer) expr(e *expr.Expr) {
	switch shape := p.shapeOf(e); {
	case e.Spelling == expr.Unwritten:
		p.expr(e.Args[0])
	case e.Spelling == expr.FormatJSON:
		p.expr(e.Args[0])
		p.write(" FORMAT JSON")
	case p.jsonConstructor(e):
	case p.trace != nil && p.fromSyntax(e):
	case shape == cast:
		p.cast(e)
	case shape == atom:
		p.atom(e)
	default:
		p.bracketedIf(!p.Pretty, func() { p.operation(e) })
	}
}

func (p *printer) atom(e *expr.Expr) {
	switch e.Op {
	case expr.Const:
		p.constant(e)
	case expr.Column:
		if p.domain {
			p.write("VALUE")
		} else {
			p.name(p.table.ColumnOf(catalog.ColumnID(e.ID)).Name)
			p.writeIf(p.rows, ".*")
		}
	case expr.Param:
		p.argument(e.Index)
	case expr.Call:
		p.call(e)
	case expr.Case:
		p.branches(nil, e.Args)
	case expr.CaseOf:
		p.branches(e.Args[0], e.Args[1].Args)
	case expr.Array:
		p.write("ARRAY[")
		p.exprs(e.Args)
		p.write("]")
		p.writeIf(len(e.Args) == 0, "::", p.Type(e.Type))
	case expr.Subscript, expr.Slice:
		p.subscripts(e)
	case expr.Field:
		if row := e.Args[0]; p.rows && row.Op == expr.Column {
			p.write(p.table.Columns[row.ID-1].Name)
		} else {
			p.bracketedIf(row.Op != expr.Field && row.Op != expr.Subscript, func() { p.expr(row) })
		}
		p.write(".")
		p.name(e.Args[0].Type.Fields[e.Index].Name)
	default:
		p.write(listedForms[e.Op], "(")
		if e.Op == expr.Row {
			list(p, e.Args, ", ", p.entry)
		} else {
			p.exprs(e.Args)
		}
		p.write(")")
		p.writeIf(e.Op == expr.Row && e.Type.UserDefined(), "::", p.Type(e.Type))
	}
}

func (p *printer) literal(e *expr.Expr) string {
	return "'" + strings.ReplaceAll(string(e.Type.AppendText(nil, e.Value, p.Format)), "'", "''") + "'"
}

// constant leaves bare only what would be read back as a value of the same type.
func (p *printer) constant(e *expr.Expr) {
	t := e.Type
	if e.Value.Null {
		p.write("NULL")
	} else {
		text := p.literal(e)
		bare := text[1 : len(text)-1]
		switch unsigned := bare != "" && '0' <= bare[0] && bare[0] <= '9'; {
		case t.Same(types.Bool):
			p.write(strconv.FormatBool(e.Value.True()))
			return
		case unsigned && (t.Same(types.Int4) || t.Same(types.Numeric) && strings.Contains(bare, ".")):
			p.write(bare)
			return
		}
		p.write(text)
	}
	p.writeIf(!t.Is(types.Unknown), "::", p.Type(t))
}

func (p *printer) cast(e *expr.Expr) {
	from := e.Args[0]
	if from.Type.Same(e.Type) { // it only checks the value
		p.expr(from)
		return
	}
	if e.Op == expr.Fit && p.shapeOf(from) == cast && from.Type.Same(e.Type.Plain()) {
		from = from.Args[0] // one cast, made in two steps
	}
	switch keyword := clockKeywords[e.Type.Name]; {
	case keyword != "" && from.Op == expr.Call && from.Func.Name == transactionTime && from.Spelling != expr.AsCall && e.Type.Domain == nil:
		p.write(keyword)
		p.writeIf(e.Type.Mod != types.NoMod, "(", strconv.Itoa(int(e.Type.Mod)), ")")
		return
	case from.Op == expr.Const && !from.Value.Null && from.Type.Same(e.Type.Plain()) && !from.Type.Is(types.Numeric):
		p.write(p.literal(from))
	default:
		p.bracketedIf(!p.Pretty, func() { p.operand(from, e) })
	}
	p.write("::", p.Type(e.Type))
}

func (p *printer) call(e *expr.Expr) {
	name := e.Func.Name
	switch {
	case e.Func.Subscripts:
		p.subscripts(e)
	case e.Spelling == expr.SQLSyntax && p.sqlSyntax(e):
	case keywordCalls[name] != "" && e.Spelling != expr.AsCall:
		p.write(keywordCalls[name])
	case name == "extract" && e.Args[0].Op == expr.Const && isWord(e.Args[0].Value.Text()):
		p.write("EXTRACT(", e.Args[0].Value.Text(), " FROM ")
		p.expr(e.Args[1])
		p.write(")")
	default:
		p.functionName(e.Func)
		p.bracketed(func() { p.arguments(e.Func, e.Args) })
	}
}

func isWord(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (p *printer) functionName(f *builtin.Function) {
	if r := catalog.Get[*catalog.Routine](p.Names.Catalog, f.Routine); r != nil {
		p.write(p.Names.RoutineName(r))
		return
	}
	p.writeIf(strings.HasPrefix(f.Name, "_pg_"), "information_schema.")
	p.write(p.Qualifier(f.Extension))
	p.name(f.Name)
}

func (p *printer) arguments(f *builtin.Function, args []*expr.Expr) {
	spreads := f.Spreads
	if r := catalog.Get[*catalog.Routine](p.Names.Catalog, f.Routine); r != nil && len(args) > 0 {
		spreads = r.Arguments()[len(args)-1].Mode == catalog.Variadic
	}
	for i, arg := range args[:len(args)-f.Omitted] {
		p.writeIf(i > 0, ", ")
		p.writeIf(spreads && i == len(args)-1, "VARIADIC ")
		p.expr(arg)
	}
}

func (p *printer) branches(subject *expr.Expr, args []*expr.Expr) {
	p.line(0, "CASE")
	p.indent += itemIndent
	if subject != nil {
		p.write(" ")
		p.expr(subject)
	}
	for ; len(args) > 1; args = args[2:] {
		p.line(0, "WHEN ")
		if subject != nil {
			p.expr(args[0].Args[1])
		} else {
			p.expr(args[0])
		}
		p.write(" THEN ")
		p.expr(args[1])
	}
	p.line(0, "ELSE ")
	p.expr(args[0])
	p.indent -= itemIndent
	p.line(0, "END")
}

func (p *printer) subscripts(e *expr.Expr) {
	array := e.Args[0]
	p.bracketedIf(array.Op != expr.Field && (array.Op != expr.Column || p.trace != nil && p.trace.Columns[array].Name == ""),
		func() { p.expr(array) })
	width := 1
	if e.Op == expr.Slice {
		width = 2
	}
	for bounds := range slices.Chunk(e.Args[1:], width) {
		p.write("[")
		list(p, bounds, ":", func(bound *expr.Expr) {
			omitted := width == 2 && bound.Op == expr.Const && (bound.Value.Word == math.MinInt32 || bound.Value.Word == math.MaxInt32)
			if !omitted {
				p.expr(bound)
			}
		})
		p.write("]")
	}
}
