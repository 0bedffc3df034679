package deparse

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// outputRef prints an item of ORDER BY, GROUP BY or DISTINCT ON, which may name or number an entry of the select list.
func (p *printer) outputRef(q *pg.SelectStmt, node *pg.Node) {
	targets, e := p.trace.Targets[q], p.trace.Exprs[node]
	position := int(node.GetAConst().GetIval().GetIval())
	for i := len(targets) - 1; i >= 0 && node.GetAConst() == nil; i-- {
		if e == nil && targets[i].Name == syntax.ColumnName(node) || e != nil && targets[i].Value.Equal(e) {
			position = i + 1
		}
	}
	if position > 0 {
		e = targets[position-1].Value
	}
	column := p.trace.Columns[e]
	switch {
	case e == nil:
		p.unsupported(node)
	case position > 0 && (q.Op != pg.SetOperation_SETOP_NONE || len(q.ValuesLists) > 0 || e.Op == expr.Const):
		p.number(position)
	case column.Name != "":
		// A bare name would mean the select list's entry of that name.
		qualify := p.qualify
		for _, t := range targets {
			p.qualify = p.qualify || t.Name == column.Name && !t.Value.Equal(e)
		}
		p.expr(e)
		p.qualify = qualify
	default:
		p.sortKey(node, e)
	}
}

// sortKey brackets anything but a column, so that it is not taken for ROLLUP or the like.
func (p *printer) sortKey(node *pg.Node, e *expr.Expr) {
	switch {
	case e == nil:
		p.unsupported(node)
	case p.trace.Columns[e].Name != "" || e.Op == expr.Const:
		p.expr(e)
	default:
		p.bracketedIf(p.Pretty || p.shapeOf(e) == atom && e.Op != expr.Case || e.Op == expr.Call && p.shapeOf(e) == cast,
			func() { p.expr(e) })
	}
}

func (p *printer) keyNode(node *pg.Node) { p.sortKey(node, p.trace.Exprs[node]) }

var groupingWords = map[pg.GroupingSetKind]string{
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP",
	pg.GroupingSetKind_GROUPING_SET_CUBE:   "CUBE",
	pg.GroupingSetKind_GROUPING_SET_SETS:   "GROUPING SETS ",
}

func (p *printer) grouping(q *pg.SelectStmt, node *pg.Node) {
	var members []*pg.Node
	if set := node.GetGroupingSet(); set != nil {
		p.write(groupingWords[set.Kind])
		members = set.Content
	} else if row := node.GetRowExpr(); row != nil && p.trace.Exprs[node] == nil {
		members = row.Args
	} else {
		p.outputRef(q, node)
		return
	}
	p.bracketed(func() { list(p, members, ", ", func(member *pg.Node) { p.grouping(q, member) }) })
}

func (p *printer) orderBy(nodes []*pg.Node, key func(*pg.Node)) {
	list(p, nodes, ", ", func(node *pg.Node) {
		by := node.GetSortBy()
		key(by.Node)
		direction := binder.Direction(syntax.SortDirection(by), by.SortbyNulls)
		if op := syntax.Strings(by.UseOp); len(op) > 0 && len(op[len(op)-1]) > 1 {
			p.write(" USING ", op[len(op)-1], " NULLS ")
			p.writeIf(direction.NullsFirst, "FIRST")
			p.writeIf(!direction.NullsFirst, "LAST")
		} else {
			p.direction(direction)
		}
	})
}

func (p *printer) direction(d types.Direction) {
	p.writeIf(d.Descending, " DESC")
	p.writeIf(d.Descending && !d.NullsFirst, " NULLS LAST")
	p.writeIf(!d.Descending && d.NullsFirst, " NULLS FIRST")
}

var (
	lockWords = map[pg.LockClauseStrength]string{
		pg.LockClauseStrength_LCS_FORKEYSHARE: "KEY SHARE", pg.LockClauseStrength_LCS_FORSHARE: "SHARE",
		pg.LockClauseStrength_LCS_FORNOKEYUPDATE: "NO KEY UPDATE", pg.LockClauseStrength_LCS_FORUPDATE: "UPDATE",
	}
	waitWords = map[pg.LockWaitPolicy]string{pg.LockWaitPolicy_LockWaitSkip: " SKIP LOCKED", pg.LockWaitPolicy_LockWaitError: " NOWAIT"}
)

// ending prints the clauses that any kind of query may end with.
func (p *printer) ending(q *pg.SelectStmt) {
	if len(q.SortClause) > 0 {
		p.clause(1, " ORDER BY ")
		p.orderBy(q.SortClause, func(node *pg.Node) { p.outputRef(q, node) })
	}
	if q.LimitOffset != nil {
		p.clause(0, " OFFSET ")
		p.node(q.LimitOffset)
	}
	switch {
	case q.LimitCount == nil:
	case q.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES:
		p.clause(0, " FETCH FIRST ")
		p.bracketed(func() { p.node(q.LimitCount) })
		p.write(" ROWS WITH TIES")
	case q.LimitCount.GetAConst().GetIsnull():
		p.clause(0, " LIMIT ALL")
	default:
		p.clause(0, " LIMIT ")
		p.node(q.LimitCount)
	}
	for _, node := range q.LockingClause {
		lock := node.GetLockingClause()
		p.clause(0, " FOR "+lockWords[lock.Strength])
		p.writeIf(len(lock.LockedRels) > 0, " OF ")
		list(p, lock.LockedRels, ", ", func(table *pg.Node) { p.name(table.GetRangeVar().Relname) })
		p.write(waitWords[lock.WaitPolicy])
	}
}
