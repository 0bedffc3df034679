package deparse

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
)

func (p *printer) unsupported(node *pg.Node) {
	p.err = pgerr.Unsupported("printing a view with %s", binder.Describe(node))
}

func (p *printer) number(n int) { p.write(strconv.Itoa(n)) }

// fromSyntax prints the parts of a view's expressions that binding has replaced by columns and plans.
// It reports false for any other expression.
func (p *printer) fromSyntax(e *expr.Expr) bool {
	node := p.trace.Syntax[e]
	call := p.trace.Calls[node.GetFuncCall()]
	column, isColumn := p.trace.Columns[e]
	switch {
	case isColumn:
		if p.qualify && column.Source != "" {
			p.name(column.Source)
			p.write(".")
		}
		p.name(column.Name)
	case node.GetColumnRef() != nil:
		p.wholeRow(node.GetColumnRef())
	case node.GetSubLink() != nil:
		p.subLink(node.GetSubLink())
	case node.GetGroupingFunc() != nil:
		p.write("GROUPING")
		p.bracketed(true, func() { list(p, node.GetGroupingFunc().Args, ", ", p.node) })
	case call != nil && call != e:
		p.groupCall(node.GetFuncCall(), call)
	case e.Op == expr.Subquery && node.GetAExpr() != nil: // a row compared with a subquery
		comparison := node.GetAExpr()
		p.bracketed(true, func() {
			p.node(comparison.Lexpr)
			p.write(" ", binder.Strings(comparison.Name)[len(comparison.Name)-1], " ")
			p.subLink(comparison.Rexpr.GetSubLink())
		})
	case e.Op == expr.Column || e.Op == expr.Outer || e.Op == expr.Subquery:
		p.err = pgerr.Unsupported("printing this view")
	default:
		return false
	}
	return true
}

func (p *printer) wholeRow(ref *pg.ColumnRef) {
	last := len(ref.Fields) - 1
	if ref.Fields[last].GetAStar() != nil {
		last--
	}
	p.name(ref.Fields[last].GetString_().GetSval())
	p.writeIf(last < len(ref.Fields)-1, ".*")
}

func (p *printer) subLink(link *pg.SubLink) {
	p.writeIf(link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK, "ARRAY")
	p.write("(")
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		p.write("EXISTS ")
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		left, op := p.trace.Exprs[link.Testexpr], "="
		p.bracketed(p.Pretty && left != nil && p.shapeOf(left) > cast, func() { p.node(link.Testexpr) })
		if len(link.OperName) > 0 {
			op = binder.Strings(link.OperName)[len(link.OperName)-1]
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
	p.bracketed(tested, func() { p.subquery(link.Subselect, false) })
	p.write(")")
}

// groupCall prints a call of an aggregate, a window function or a set-returning function.
func (p *printer) groupCall(n *pg.FuncCall, call *expr.Expr) {
	p.functionName(call.Func)
	p.write("(")
	p.writeIf(n.AggDistinct, "DISTINCT ")
	p.writeIf(n.AggStar, "*")
	if n.AggWithinGroup {
		p.arguments(call.Func, call.Args[:len(n.Args)])
		p.write(") WITHIN GROUP (ORDER BY ")
	} else {
		p.arguments(call.Func, call.Args)
		p.writeIf(len(n.AggOrder) > 0, " ORDER BY ")
	}
	p.orderBy(n.AggOrder, p.keyNode)
	p.write(")")
	if n.AggFilter != nil {
		p.write(" FILTER (WHERE ")
		p.node(n.AggFilter)
		p.write(")")
	}
	if n.Over != nil {
		if p.write(" OVER "); n.Over.Name != "" {
			p.name(n.Over.Name)
		} else {
			p.window(n.Over)
		}
	}
}

// windows prints a WINDOW clause. A window that no call uses was never bound, and is left out.
func (p *printer) windows(nodes []*pg.Node) {
	first := true
	for _, node := range nodes {
		def, attempt := node.GetWindowDef(), *p
		attempt.text, attempt.err = nil, nil
		if attempt.window(def); attempt.err != nil {
			continue
		}
		if p.writeIf(!first, ", "); first {
			p.clause(1, " WINDOW ")
		}
		p.name(def.Name)
		p.write(" AS ", string(attempt.text))
		first = false
	}
}

// The bits of a window's frame options, as the parser sets them.
const (
	frameGiven = 1 << iota
	frameRange
	frameRows
	frameGroups
	frameBetween
	frameStartUnbounded
	_
	_
	frameEndUnbounded
	frameStartCurrent
	frameEndCurrent
	frameStartPreceding
	frameEndPreceding
	frameStartFollowing
	frameEndFollowing
	frameExcludeCurrent
	frameExcludeGroup
	frameExcludeTies
)

var frameWords = map[int32]string{
	frameRange: "RANGE ", frameRows: "ROWS ", frameGroups: "GROUPS ",
	frameStartUnbounded: "UNBOUNDED PRECEDING", frameStartCurrent: "CURRENT ROW", frameStartPreceding: " PRECEDING", frameStartFollowing: " FOLLOWING",
	frameEndUnbounded: "UNBOUNDED FOLLOWING", frameEndCurrent: "CURRENT ROW", frameEndPreceding: " PRECEDING", frameEndFollowing: " FOLLOWING",
	frameExcludeCurrent: " EXCLUDE CURRENT ROW", frameExcludeGroup: " EXCLUDE GROUP", frameExcludeTies: " EXCLUDE TIES",
}

func (p *printer) window(def *pg.WindowDef) {
	p.write("(")
	start := len(p.text)
	part := func(words string) {
		p.writeIf(len(p.text) > start, " ")
		p.write(words)
	}
	if def.Refname != "" {
		p.name(def.Refname)
	}
	if len(def.PartitionClause) > 0 {
		part("PARTITION BY ")
		list(p, def.PartitionClause, ", ", p.keyNode)
	}
	if len(def.OrderClause) > 0 {
		part("ORDER BY ")
		p.orderBy(def.OrderClause, p.keyNode)
	}
	options := def.FrameOptions
	bound := func(offset *pg.Node, bits int32) {
		if offset != nil {
			p.node(offset)
		}
		p.write(frameWords[options&bits])
	}
	if options&frameGiven != 0 {
		part(frameWords[options&(frameRange|frameRows|frameGroups)])
		p.writeIf(options&frameBetween != 0, "BETWEEN ")
		bound(def.StartOffset, frameStartUnbounded|frameStartCurrent|frameStartPreceding|frameStartFollowing)
		if options&frameBetween != 0 {
			p.write(" AND ")
			bound(def.EndOffset, frameEndUnbounded|frameEndCurrent|frameEndPreceding|frameEndFollowing)
		}
		bound(nil, frameExcludeCurrent|frameExcludeGroup|frameExcludeTies)
	}
	p.write(")")
}
