package deparse

import (
	"bytes"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// View prints a view's query. The clauses come from its parse tree, and the names and casts from what that was bound to.
func (s Style) View(view *catalog.Table, b *binder.Binder) (string, error) {
	trace, err := b.TraceView(view)
	if err != nil {
		return "", err
	}
	p := &printer{Style: s, trace: trace}
	p.query(trace.Statement.GetSelectStmt(), heading{columns: trace.Output, named: true, ofView: true})
	p.write(";")
	return p.result()
}

// heading is what a query's reader wants of its select list.
type heading struct {
	// columns, if known, override the names of the entries and give the types of bare literals.
	columns []plan.Output
	// named is set if the names can be seen from outside.
	named bool
	// ofView is set if they are the view's own, which every branch of a set operation repeats.
	ofView bool
	// merged is set if a bare literal takes its type from the other branches of a set operation.
	merged bool
}

func (p *printer) node(node *pg.Node) {
	if e := p.trace.Exprs[node]; e != nil {
		p.expr(e)
	} else if row := node.GetRowExpr(); row != nil { // its fields were compared one by one
		p.bracketed(func() { list(p, row.Args, ", ", p.node) })
	} else {
		p.unsupported(node)
	}
}

func (p *printer) subquery(q *pg.Node, named bool) {
	nested := p.nested
	p.nested = true
	p.statement(q, heading{named: named})
	p.nested = nested
}

func (p *printer) query(q *pg.SelectStmt, h heading) {
	indent, qualify := p.indent, p.qualify
	p.qualify = p.nested || len(q.FromClause) != 1 || q.FromClause[0].GetJoinExpr() != nil
	p.with(q.WithClause)
	switch {
	case q.Op != pg.SetOperation_SETOP_NONE:
		nested := p.nested
		p.nested, h.merged = true, true
		p.setOperation(q, h)
		p.nested = nested
	case len(q.ValuesLists) > 0:
		p.indent += clauseIndent
		p.write(" VALUES ")
		list(p, q.ValuesLists, ", ", func(row *pg.Node) { p.values(row.GetList().Items, p.trace.Targets[q]) })
	default:
		p.indent += clauseIndent
		p.selection(q, h)
	}
	p.ending(q)
	p.indent, p.qualify = indent, qualify
}

func (p *printer) values(row []*pg.Node, targets []binder.Target) {
	for i, node := range row {
		p.writeIf(i == 0, "(")
		p.writeIf(i > 0, ",")
		p.typed(p.trace.Exprs[node], targets[i].Value.Type)
	}
	p.write(")")
}

// typed prints an expression whose context gives it a type if it is a bare literal.
func (p *printer) typed(e *expr.Expr, t types.Type) {
	p.entry(e)
	p.writeIf(e.Type.Is(types.Unknown) && p.trace.Settled[e] == nil && !t.Is(types.Unknown), "::", p.Type(t.Plain()))
}

func (p *printer) with(with *pg.WithClause) {
	if with == nil {
		return
	}
	p.indent += clauseIndent
	p.write(" WITH ")
	p.writeIf(with.Recursive, "RECURSIVE ")
	for _, node := range with.Ctes {
		p.withs = append(p.withs, node.GetCommonTableExpr().Ctename)
	}
	list(p, with.Ctes, ", ", func(node *pg.Node) {
		cte := node.GetCommonTableExpr()
		p.name(cte.Ctename)
		p.nameList(cte.Aliascolnames)
		p.write(" AS ")
		p.writeIf(cte.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever, "NOT ")
		p.writeIf(cte.Ctematerialized > pg.CTEMaterialize_CTEMaterializeDefault, "MATERIALIZED ")
		p.write("(")
		p.line(0, "")
		p.subquery(cte.Ctequery, true)
		p.line(0, ")")
		p.traversal(cte.SearchClause, cte.CycleClause)
	})
	p.indent -= clauseIndent
	p.line(0, "")
}

func (p *printer) traversal(search *pg.CTESearchClause, cycle *pg.CTECycleClause) {
	if search != nil {
		p.write(" SEARCH ", map[bool]string{true: "BREADTH", false: "DEPTH"}[search.SearchBreadthFirst], " FIRST BY ")
		list(p, syntax.Strings(search.SearchColList), ", ", p.name)
		p.write(" SET ")
		p.name(search.SearchSeqColumn)
	}
	if cycle == nil {
		return
	}
	p.write(" CYCLE ")
	list(p, syntax.Strings(cycle.CycleColList), ", ", p.name)
	p.write(" SET ")
	p.name(cycle.CycleMarkColumn)
	if !cycle.CycleMarkValue.GetAConst().GetBoolval().GetBoolval() || cycle.CycleMarkDefault.GetAConst().GetBoolval() == nil {
		p.write(" TO ")
		p.node(cycle.CycleMarkValue)
		p.write(" DEFAULT ")
		p.node(cycle.CycleMarkDefault)
	}
	p.write(" USING ")
	p.name(cycle.CyclePathColumn)
}

func (p *printer) nameList(names []*pg.Node) {
	p.bracketedIf(len(names) > 0, func() { list(p, syntax.Strings(names), ", ", p.name) })
}

func (p *printer) setOperation(q *pg.SelectStmt, h heading) {
	branch := func(side *pg.SelectStmt, chained bool) {
		own := side.WithClause != nil || len(side.SortClause) > 0 ||
			side.LimitCount != nil || side.LimitOffset != nil || len(side.LockingClause) > 0
		if own || side.Op == pg.SetOperation_SETOP_NONE || chained {
			p.bracketedIf(own, func() { p.query(side, h) })
			return
		}
		p.write("(")
		p.indent += clauseIndent
		p.line(0, "")
		p.query(side, h)
		p.indent -= clauseIndent
		p.line(0, ")")
	}
	if h.columns == nil {
		for _, t := range p.trace.Targets[q] {
			h.columns = append(h.columns, plan.Output{Var: expr.Var{Type: t.Value.Type}, Name: t.Name})
		}
	}
	branch(q.Larg, q.Larg.Op == q.Op && q.Larg.All == q.All)
	if bytes.HasSuffix(bytes.TrimRight(bytes.TrimSuffix(p.text, []byte(")")), " "), []byte("\n")) {
		p.write(" ") // after a bracket that has a line to itself
	} else {
		p.line(0, "")
	}
	p.write(strings.TrimPrefix(q.Op.String(), "SETOP_"))
	p.writeIf(q.All, " ALL")
	p.line(0, "")
	h.named = false
	branch(q.Rarg, false)
}

func (p *printer) selection(q *pg.SelectStmt, h heading) {
	p.write(" SELECT")
	if distinct := q.DistinctClause; len(distinct) > 0 {
		p.write(" DISTINCT")
		if distinct[0].GetNode() != nil {
			p.write(" ON ")
			p.bracketed(func() { list(p, distinct, ", ", func(node *pg.Node) { p.outputRef(q, node) }) })
		}
	}
	for i, target := range p.trace.Targets[q] {
		p.writeIf(i > 0, ",")
		p.item(i > 0, func() { p.target(target, i, h) })
	}
	for i, node := range q.FromClause {
		if i == 0 {
			p.clause(2, " FROM")
		}
		p.writeIf(i > 0, ",")
		p.item(i > 0, func() { p.fromItem(node) })
	}
	if q.WhereClause != nil {
		p.clause(1, " WHERE ")
		p.node(q.WhereClause)
	}
	if len(q.GroupClause) > 0 {
		p.clause(1, " GROUP BY ")
		p.writeIf(q.GroupDistinct, "DISTINCT ")
		list(p, q.GroupClause, ", ", func(node *pg.Node) { p.grouping(q, node) })
	}
	if q.HavingClause != nil {
		p.clause(0, " HAVING ")
		p.node(q.HavingClause)
	}
	p.windows(q.WindowClause)
}

// item prints an entry of a list, on a new line if asked, unless it begins one itself.
func (p *printer) item(newLine bool, content func()) {
	before := p.text
	p.text = nil
	content()
	text := p.text
	p.text = before
	switch {
	case bytes.HasPrefix(text, []byte("\n")):
	case newLine:
		p.clause(itemIndent, "")
	default:
		p.write(" ")
	}
	p.text = append(p.text, text...)
}

func (p *printer) target(target binder.Target, i int, h heading) {
	name, t := target.Name, types.Text
	if i < len(h.columns) {
		t = h.columns[i].Type
		if h.named || h.ofView {
			name = h.columns[i].Name
		}
	} else if h.merged {
		t = types.Unknown
	}
	p.typed(target.Value, t)
	own := p.trace.Columns[target.Value].Name
	if own == "" && !h.named {
		own = "?column?"
	}
	if name != own {
		p.write(" AS ")
		p.name(name)
	}
}
