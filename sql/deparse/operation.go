package deparse

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// shape is what decides where an expression needs brackets.
type shape uint8

const (
	atom shape = iota // such as a column or a call
	cast
	operator
	test // such as IS NULL
	quantified
	logic
	collated
)

var rowTests = map[string]string{"record_is_null": " IS NULL", "record_is_not_null": " IS NOT NULL"}

// negated returns what a NOT denies, if the two are written as one test, or else nil.
func negated(e *expr.Expr) *expr.Expr {
	if e.Op == expr.Not && slices.Contains([]expr.Op{expr.In, expr.NotDistinct, expr.IsTrue}, e.Args[0].Op) {
		return e.Args[0]
	}
	return nil
}

// written skips a cast that is not printed.
func written(e *expr.Expr) *expr.Expr {
	if e.Spelling == expr.Unwritten {
		return e.Args[0]
	}
	return e
}

func (p *printer) shapeOf(e *expr.Expr) shape {
	e = written(e)
	if p.trace != nil && p.trace.Syntax[e].GetSubLink() != nil {
		return test
	}
	if p.trace != nil && p.trace.Syntax[e].GetFuncCall().GetAggWithinGroup() {
		return atom
	}
	if e.Spelling == expr.Returning {
		return atom
	} else if e.IsCollate() {
		return collated
	}
	if inner := negated(e); inner != nil {
		if inner.Op == expr.In {
			return quantified
		}
		return test
	}
	switch e.Op {
	case expr.Const, expr.Param, expr.Column, expr.Outer, expr.Case, expr.CaseOf, expr.Array, expr.Subscript, expr.Slice, expr.Field:
		return atom
	case expr.IsNull, expr.IsNotNull, expr.IsTrue:
		return test
	case expr.In, expr.AnyOf, expr.AllOf:
		return quantified
	case expr.And, expr.Or, expr.Not, expr.NotDistinct:
		return logic
	case expr.Call:
		switch {
		case e.Func.Cast != builtin.NotACast:
			return cast
		case rowTests[e.Func.Name] != "" || isJSONTest(e):
			return test
		case e.Func.Op != "" || e.Func.Operator != 0:
			return operator
		}
		return atom
	}
	if listedForms[e.Op] != "" {
		return atom
	}
	return cast
}

// arithmeticRank orders the operators whose precedence the pretty style relies on. It is 0 for the rest.
func arithmeticRank(e *expr.Expr) int {
	if len(e.Args) != 2 {
		return 0
	}
	return map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}[e.Func.Op]
}

// standsAlone reports whether e needs no brackets as an operand of parent.
func (p *printer) standsAlone(e, parent *expr.Expr) bool {
	e = written(e)
	switch own, outer := p.shapeOf(e), p.shapeOf(parent); {
	case own == atom:
		return true
	case own == cast:
		return e.Op == expr.Call || e.Op == expr.Fit || p.standsAlone(e.Args[0], e)
	case own == operator && outer == operator:
		rank, outerRank := arithmeticRank(e), arithmeticRank(parent)
		return outerRank > 0 && (rank > outerRank || rank == outerRank && e == parent.Args[0])
	case own == logic:
		return parent.Op == expr.Or || parent.Op == expr.And && e.Op != expr.Or
	default:
		return own != quantified && own != collated && outer == logic && parent.Op != expr.NotDistinct
	}
}

func (p *printer) operand(e, parent *expr.Expr) {
	p.bracketedIf(p.Pretty && !p.standsAlone(e, parent), func() { p.expr(e) })
}

func (p *printer) operation(e *expr.Expr) {
	whole, not := e, false
	if inner := negated(e); inner != nil {
		e, not = inner, true
	}
	if isJSONTest(e) {
		p.operand(e.Args[0], whole)
		p.jsonTest(e)
		return
	}
	operands := func(separator string) { list(p, e.Args, separator, func(arg *expr.Expr) { p.operand(arg, whole) }) }
	switch e.Op {
	case expr.Relabel:
		operands("")
		p.collate(e)
	case expr.And:
		operands(" AND ")
	case expr.Or:
		operands(" OR ")
	case expr.Not:
		p.write("NOT ")
		operands("")
	case expr.NotDistinct:
		p.writeIf(!not, "NOT ")
		p.bracketedIf(!not && !p.Pretty, func() { operands(" IS DISTINCT FROM ") })
	case expr.IsNull, expr.IsNotNull:
		operands("")
		p.is(e.Op == expr.IsNotNull, "NULL")
	case expr.IsTrue:
		subject, truth := e.Args[0], "TRUE"
		if subject.Op == expr.Not {
			subject, truth = subject.Args[0], "FALSE"
		}
		p.operand(subject, whole)
		p.is(not, truth)
	case expr.In:
		if not {
			p.quantified(whole, e.Args[0], p.operator(e.Func, "<>")+" ALL", arrayOf(e.Args[1:]))
		} else {
			p.quantified(whole, e.Args[0], p.operator(e.Func, "=")+" ANY", arrayOf(e.Args[1:]))
		}
	case expr.AnyOf:
		p.quantified(whole, e.Args[0], p.operator(e.Func, e.Func.Op)+" ANY", e.Args[1])
	case expr.AllOf:
		p.quantified(whole, e.Args[0], p.operator(e.Func, e.Func.Op)+" ALL", e.Args[1])
	default:
		symbol := p.operator(e.Func, e.Func.Op)
		if o := catalog.Get[*catalog.Operator](p.Names.Catalog, e.Func.Operator); o != nil {
			if symbol = p.OperatorName(o); symbol != o.Name {
				symbol = "OPERATOR(" + symbol + ")"
			}
		}
		p.writeIf(len(e.Args) == 1 && rowTests[e.Func.Name] == "", symbol, " ")
		operands(" " + symbol + " ")
		p.write(rowTests[e.Func.Name])
	}
}

func (p *printer) collate(e *expr.Expr) {
	p.write(" COLLATE ", p.Names.CollationName(p.Names.Collation(e.Type.Collation.OID)))
}

func (p *printer) is(not bool, what string) {
	p.write(" IS ")
	p.writeIf(not, "NOT ")
	p.write(what)
}

func (p *printer) quantified(whole, left *expr.Expr, comparison string, array *expr.Expr) {
	p.operand(left, whole)
	p.write(" ", comparison, " (")
	p.operand(array, whole)
	p.write(")")
	// Without the cast, ANY would take the subquery for its rows.
	if p.trace != nil && p.trace.Syntax[array].GetSubLink() != nil {
		p.text = p.text[:len(p.text)-1]
		p.write("::", p.Type(array.Type), ")")
	}
}

// arrayOf gathers the items of IN. Where all were relabelled alike, the array is cast in their place.
func arrayOf(items []*expr.Expr) *expr.Expr {
	t, _ := types.ArrayOf(items[0].Type)
	var inner []*expr.Expr
	for _, item := range items {
		if item.Op != expr.Relabel || !item.Type.Is(types.Text) || !item.Args[0].Type.Is(types.Varchar) {
			return expr.New(expr.Array, t, items...)
		}
		inner = append(inner, item.Args[0])
	}
	return expr.New(expr.MapArray, t, arrayOf(inner))
}

// OperatorName spells that of a user's operator, with its schema if the search path does not lead to it.
func (s Style) OperatorName(o *catalog.Operator) string {
	if s.Names.OperatorVisible(o) {
		return o.Name
	}
	return quote.QuoteIdent(s.Names.SchemaName(o)) + "." + o.Name
}

// OperatorSignature spells a user's operator as regoperator does.
func (s Style) OperatorSignature(o *catalog.Operator) string {
	left := "NONE"
	if len(o.Args) == 2 {
		left = s.Type(o.Args[0])
	}
	return s.OperatorName(o) + "(" + left + "," + s.Type(o.Args[len(o.Args)-1]) + ")"
}
