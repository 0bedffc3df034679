package deparse

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
)

func (p *printer) unsupported(node *pg.Node) {
	p.err = pgerr.Unsupported("printing a view with %s", syntax.Describe(node))
}

func (p *printer) number(n int) { p.write(strconv.Itoa(n)) }

// fromSyntax prints the parts of a view's expressions that binding has replaced by columns and plans.
// It reports false for any other expression.
func (p *printer) fromSyntax(e *expr.Expr) bool {
	node := p.trace.Syntax[e]
	call := p.trace.Calls[node.GetFuncCall()]
	column, isColumn := p.trace.Columns[e]
	switch {
	case p.trace.Settled[e] != nil:
		p.expr(p.trace.Settled[e])
	case isColumn && column.Name == "": // a whole row, whose bare name a column may come to have
		p.name(column.Source)
		p.write(".*")
	case isColumn:
		if p.qualify && column.Source != "" {
			p.name(column.Source)
			p.write(".")
		}
		p.name(column.Name)
	case node.GetSubLink() != nil:
		p.subLink(node.GetSubLink())
	case node.GetGroupingFunc() != nil:
		p.write("GROUPING")
		p.bracketed(func() { list(p, node.GetGroupingFunc().Args, ", ", p.node) })
	case node.GetFuncCall() != nil && (call == nil || call.Op == expr.Attempt):
		p.writtenCall(node.GetFuncCall())
	case call != nil && call != e:
		p.groupCall(node.GetFuncCall(), call)
	case e.Op == expr.Subquery && node.GetAExpr() != nil: // a row compared with a subquery
		comparison := node.GetAExpr()
		p.bracketed(func() {
			p.node(comparison.Lexpr)
			p.write(" ", syntax.Strings(comparison.Name)[len(comparison.Name)-1], " ")
			p.subLink(comparison.Rexpr.GetSubLink())
		})
	case e.Op == expr.Column || e.Op == expr.Outer || e.Op == expr.Subquery:
		p.err = pgerr.Unsupported("printing this view")
	default:
		return false
	}
	return true
}

func (p *printer) subLink(link *pg.SubLink) {
	p.writeIf(link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK, "ARRAY")
	p.write("(")
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		p.write("EXISTS ")
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		left, op := p.trace.Exprs[link.Testexpr], "="
		p.bracketedIf(p.Pretty && left != nil && p.shapeOf(left) > cast, func() { p.node(link.Testexpr) })
		if len(link.OperName) > 0 {
			op = syntax.Strings(link.OperName)[len(link.OperName)-1]
		}
		if f := p.trace.Tests[link.Testexpr]; f != nil {
			op = p.operator(f, op)
		}
		switch {
		case link.SubLinkType == pg.SubLinkType_ALL_SUBLINK:
			p.write(" ", op, " ALL ")
		case op == "=":
			p.write(" IN ")
		default:
			p.write(" ", op, " ANY ")
		}
	}
	tested := link.SubLinkType != pg.SubLinkType_ARRAY_SUBLINK && link.SubLinkType != pg.SubLinkType_EXPR_SUBLINK
	p.bracketedIf(tested, func() { p.subquery(link.Subselect, false) })
	p.write(")")
}

// entry prints an expression in a list where table.* would stand for the table's columns. A cast keeps a whole row in one piece.
func (p *printer) entry(e *expr.Expr) {
	p.expr(e)
	if p.trace != nil {
		column, isColumn := p.trace.Columns[e]
		p.writeIf(isColumn && column.Name == "", "::", p.Type(e.Type))
	}
}

// writtenCall prints a call that binding turned into something else.
func (p *printer) writtenCall(n *pg.FuncCall) {
	list(p, syntax.Strings(n.Funcname), ".", p.name)
	p.write("(")
	list(p, n.Args, ", ", func(arg *pg.Node) {
		if text := arg.GetAConst().GetSval(); text != nil {
			p.write(quote.QuoteLiteral(text.Sval))
		} else {
			p.node(arg)
		}
	})
	p.callEnding(n)
}

// groupCall prints a call of an aggregate, a window function or a set-returning function.
func (p *printer) groupCall(n *pg.FuncCall, call *expr.Expr) {
	p.functionName(call.Func)
	p.write("(")
	p.writeIf(n.AggDistinct, "DISTINCT ")
	p.writeIf(n.AggStar, "*")
	if n.AggWithinGroup {
		p.arguments(call.Func, call.Args[:len(n.Args)])
	} else {
		p.arguments(call.Func, call.Args)
	}
	p.callEnding(n)
}

// callEnding prints what follows a call's arguments.
func (p *printer) callEnding(n *pg.FuncCall) {
	p.writeIf(n.AggWithinGroup, ") WITHIN GROUP (ORDER BY ")
	p.writeIf(!n.AggWithinGroup && len(n.AggOrder) > 0, " ORDER BY ")
	p.orderBy(n.AggOrder, p.keyNode)
	p.write(")")
	p.filterAndWindow(n)
}

func (p *printer) filterAndWindow(n *pg.FuncCall) {
	if n.AggFilter != nil {
		p.write(" FILTER (WHERE ")
		p.node(n.AggFilter)
		p.write(")")
	}
	if n.Over != nil {
		p.write(" OVER ")
		if n.Over.Name != "" {
			p.name(n.Over.Name)
		} else {
			p.window(n.Over)
		}
	}
}
